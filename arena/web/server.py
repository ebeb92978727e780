"""The web server. It listens only on this machine's loopback address, until Ctrl-C."""

import contextlib
import logging
import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from waitress.server import create_server

from arena.api.offered import GivenGame, Offered
from arena.api.watching import WatchedRun
from arena.core.errors import UnfinishedError
from arena.plugins.watchdog import WATCHDOG
from arena.web.app import create_app
from arena.web.site import MOST_SEARCHES, Site

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8357
THREADS = MOST_SEARCHES + 8
"""How many threads answer requests: enough to serve pages while the most searches are running."""


def serve(
    subject: str | None, port: int | None, agents: Sequence[str], say: Callable[[str], None]
) -> None:
    """Run the web app until Ctrl-C.

    `subject` is the folder of a run to show, or else a game to play or a config that names one.
    `agents` are extra agents to offer as opponents. `say` is called to tell the user the address.
    """
    listener = _listen(port)  # The server's thread keeps it open until the process ends.
    given = GivenGame(subject) if subject and GivenGame.is_meant_by(subject) else None
    run = WatchedRun(Path(subject)) if subject and not given else None
    offered = Offered(run.plan if run else None, agents, given)
    with contextlib.closing(Site(run, offered)) as site:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        token = secrets.token_hex(24)
        server = create_server(
            create_app(site, token),
            sockets=[listener],
            threads=THREADS,
            channel_request_lookahead=1,  # So that it notices when a page stops waiting.
        )
        say(f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}")
        say("Open that address in a browser. Ctrl-C stops the server.")
        WATCHDOG.make_calls_for(threading.Thread(target=server.run, daemon=True))


def _listen(port: int | None) -> socket.socket:
    """Open the server's socket. With no `port`, use the usual one, or any if that is taken."""
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise UnfinishedError(
            f"Port {port} is busy or closed to you ({str(error.strerror).partition(' (')[0]}). "
            "Choose another, or --port 0 for any that is free."
        ) from None
