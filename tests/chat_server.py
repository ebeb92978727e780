"""A server on the loopback that speaks the OpenAI chat protocol, and answers as a test says."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10
"""The usage that the server reports with every reply."""


@dataclass
class Request:
    """One call that the server has received. The names of its headers are in lower case."""

    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def legal_moves(self):
        return re.search(r"Legal moves: (.*)", self.prompt)[1].split()


@dataclass
class Response:
    """An HTTP response. A `body` that is not bytes is sent as JSON."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **more):
    """Return the response of a model that has written `content`."""
    message = {"role": "assistant", "content": content, **more}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return Response(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def refusal(status, message="no", code=None, wait="0"):
    """Return an error response, which asks the client to try again after `wait` seconds."""
    return Response(status, {"error": {"message": message, "code": code}}, {"Retry-After": wait})


def first_legal_move(request):
    return f"Let me think.\nMove: {request.legal_moves[0]}"


class ChatServer(ThreadingHTTPServer):
    """Use this in a `with` statement, and give its `url` to an `llm` agent.

    `answer` takes a `Request`, and returns the model's text or a `Response`. Each answer takes
    `seconds`. `requests` lists the calls so far, and `most_at_once` is the most that overlapped.
    """

    request_queue_size = 256

    def __init__(self, answer=first_legal_move, seconds=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.seconds = answer, seconds
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.in_progress = self.most_at_once = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        with server.lock:
            server.requests.append(request)
            server.in_progress += 1
            server.most_at_once = max(server.most_at_once, server.in_progress)
        time.sleep(server.seconds)
        answer = server.answer(request)
        with server.lock:
            server.in_progress -= 1
        with suppress(ConnectionError):  # The client may have given up, or been killed.
            self._send(completion(answer) if isinstance(answer, str) else answer)

    def _send(self, response):
        body = response.body
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(content)}
        self.send_response(response.status)
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        return
