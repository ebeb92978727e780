"""Calling a server that speaks the OpenAI chat protocol, and waiting out its failures.

This is the only module that imports `openai`, which is optional and slow to import.
"""

import json
import random
from dataclasses import dataclass
from functools import cache
from time import perf_counter, sleep
from typing import Any, TypeAlias

import httpx2
import openai
from openai.resources.chat import Completions
from openai.types.chat import ChatCompletionMessageParam

from arena.core.decision import LARGEST_COUNT
from arena.core.errors import InputError, Unavailable, printable
from arena.core.secrets import Secrets

Message: TypeAlias = ChatCompletionMessageParam

MAX_REPLY_MEGABYTES = 4
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0
"""The seconds between the tries of a call that fails. Each pause is twice the one before."""

_ssl_context = cache(httpx2.create_ssl_context)
"""Gives the one context that all connections share, as each is slow to make."""
_PASSING_STATUSES = (408, 409, 425, 429)
"""The HTTP statuses below 500 after which the same request may yet succeed."""
_ADVICE = {
    401: 'Check the key, and that "key_env" names the variable that holds it.',
    403: 'Check that the key in the variable that "key_env" names may use this model.',
    404: 'Check "model", and "url", which usually ends in /v1.',
}


@dataclass(frozen=True)
class Reply:
    """What a model wrote. A count of tokens is None if the server did not give it."""

    text: str
    reasoning: str
    """The model's thinking, if the server sends that apart from its answer."""
    is_cut_off: bool
    """Whether the model was stopped by a limit on its tokens."""
    input_tokens: int | None
    output_tokens: int | None
    seconds: float
    """How long the call took, without any earlier tries that failed."""


class OutageError(Unavailable):
    """A call failed in a way that may pass. `pause` is how long the server asks us to wait."""

    pause = 0.0


class RefusedError(InputError):
    """The server refused this request, though it may accept others: the prompt is too long, say."""


class Chat:
    """A connection to one model on one server. With no `url`, the server is OpenAI's."""

    def __init__(
        self, model: str, url: str | None, key: str | None, options: dict[str, Any], timeout: float
    ) -> None:
        self._model, self._options, self._timeout = model, options, timeout
        self.secrets = Secrets([{"api_key": key, "url": url}])
        """Hides the key in any text from the server, which may echo it."""
        self._client = openai.OpenAI(
            base_url=url,
            api_key=key or "none",  # Without one, the client would take OPENAI_API_KEY.
            timeout=timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(verify=_ssl_context(), follow_redirects=False),
        )
        self._completions = Completions(self._client).with_streaming_response
        self._headers: dict[str, str | openai.Omit] = {}
        if url:
            # The client fills its headers from OPENAI_ variables, which are meant only for OpenAI.
            self._headers = dict.fromkeys(self._client.default_headers, openai.omit)
            self._headers |= {
                "Accept": "application/json",
                "Content-Type": "application/json",
                "User-Agent": "arena",
                "Authorization": f"Bearer {key}" if key else openai.omit,
            }

    def close(self) -> None:
        self._client.close()

    def reply_to(self, messages: list[Message], patience: float) -> Reply:
        """Return the model's reply, trying again for `patience` seconds after the first failure.

        Raise `Unavailable` if there is still none, and `InputError` if the request is refused.
        """
        pause, give_up_at = FIRST_PAUSE, None
        while True:
            try:
                return self._call(messages)
            except OutageError as outage:
                give_up_at = give_up_at or perf_counter() + patience
                # The random part keeps games that failed together from all trying again together.
                wait = max(outage.pause, pause * random.uniform(0.5, 1))
                if perf_counter() + wait > give_up_at:
                    raise Unavailable(outage.cause) from None
            sleep(wait)
            pause = min(2 * pause, LONGEST_PAUSE)

    def _call(self, messages: list[Message]) -> Reply:
        began = perf_counter()
        try:
            body = self._download(messages, began + self._timeout)
        except openai.APIStatusError as error:
            raise self._error_for(error.response) from None
        except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            raise OutageError(f"the server gave no reply in {self._timeout:g} seconds") from None
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            cause = self._shown(str(error.__cause__ or error))
            raise OutageError(f"the connection to the server failed: {cause}") from None
        try:
            return _read_reply(json.loads(body), perf_counter() - began)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            sent = self._shown(body.decode(errors="replace")) or "nothing"
            raise OutageError(f"the server sent no chat completion, but {sent}") from None

    def _download(self, messages: list[Message], deadline: float) -> bytearray:
        """Make one call, and return the body of the response, unless it is too large or slow."""
        body = bytearray()
        with self._completions.create(
            model=self._model,
            messages=messages,
            extra_body=self._options,
            extra_headers=self._headers,
        ) as response:
            for piece in response.iter_bytes():
                body += piece
                if len(body) > MAX_REPLY_MEGABYTES * 2**20:
                    raise Unavailable(f"the server's reply is over {MAX_REPLY_MEGABYTES} MB")
                if perf_counter() > deadline:
                    raise TimeoutError
        return body

    def _error_for(self, response: httpx2.Response) -> Exception:
        """Return the error that says what an HTTP status means for the game."""
        status = response.status_code
        said = f"the server answered {status} ({self._shown(_error_message(response))})"
        if status == 402 or "insufficient_quota" in response.text:
            return Unavailable(said)  # The account is out of credit, which waiting will not mend.
        if status >= 500 or status in _PASSING_STATUSES:
            outage = OutageError(said)
            asked = response.headers.get("Retry-After", "")
            outage.pause = float(asked) if asked.replace(".", "", 1).isdecimal() else 0.0
            return outage
        advice = _ADVICE.get(status, 'Check "model", "url" and "options".')
        return (InputError if status in (401, 404) else RefusedError)(f"{said}. {advice}")

    def _shown(self, text: str) -> str:
        """Return the start of a text from the server, made fit for a message."""
        return printable(" ".join(self.secrets.hide(text[:10_000]).split()), 160)


def _error_message(response: httpx2.Response) -> str:
    """Return the message of an error response, or all its text if it is not in the usual form."""
    try:
        return str(response.json()["error"]["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return response.text or response.reason_phrase


def _read_reply(completion: Any, seconds: float) -> Reply:
    """Read a chat completion. JSON of any other shape raises whatever error it runs into."""
    choice = completion["choices"][0]
    message, ending = choice["message"], choice.get("finish_reason")
    if ending in ("error", "content_filter"):
        raise ValueError("the server, and not the model, ended the reply")
    usage = completion.get("usage") or {}
    read, written, total = (
        _count(usage.get(f"{name}_tokens")) for name in ("prompt", "completion", "total")
    )
    if read is not None and total is not None:
        written = max(written or 0, total - read)  # Some servers count thinking only in the total.
    return Reply(
        text=_text_of(message.get("content") or message.get("refusal")),
        reasoning=_text_of(message.get("reasoning_content") or message.get("reasoning")),
        is_cut_off=ending == "length",
        input_tokens=read,
        output_tokens=written,
        seconds=seconds,
    )


def _text_of(content: Any) -> str:
    """Return a message's content, which may be missing or in parts, as valid Unicode."""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    return str.encode(content or "", errors="replace").decode()


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value <= LARGEST_COUNT else None
