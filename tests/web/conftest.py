import json
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from typing import NamedTuple

import pytest

from tests.helpers import ARENA


def new_client():
    """Like a browser, it keeps cookies. It uses no proxy."""
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    return urllib.request.build_opener(*handlers)


class Answer(NamedTuple):
    status: int
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Server:
    """A real `arena serve`, on a free port."""

    def __init__(self, *words, cwd=None):
        command = [*ARENA, "serve", *map(str, words), "--port", "0"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd)
        self.address, _, self.token = self.process.stdout.readline().strip().partition("/?token=")
        assert self.address.startswith("http://127.0.0.1:")
        self.client = new_client()
        assert self.get("/static/app.css", token=self.token).status == 200

    def get(self, path, headers=(), **query):
        return self._ask(f"{path}?{urllib.parse.urlencode(query)}", None, headers)

    def post(self, path, headers=(), **fields):
        return self._ask(path, urllib.parse.urlencode(fields).encode(), headers)

    def _ask(self, path, data, headers):
        request = urllib.request.Request(self.address + path, data, dict(headers))
        try:
            response = self.client.open(request, timeout=200)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return Answer(response.status, response.read().decode())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=60)


@pytest.fixture(scope="session")
def server():
    """With no run."""
    with Server() as started:
        yield started


@pytest.fixture
def visit(browser):
    """Open a page on a phone. A script's error, an alert or a request elsewhere fails the test."""
    page, trouble = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.set_default_timeout(90_000)
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append("alert"), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or trouble.append(r.url))

    def visit(server, path, **query):
        query["token"] = server.token
        page.goto(f"{server.address}{path}?{urllib.parse.urlencode(query)}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        return page

    yield visit
    page.close()
    assert trouble == []
