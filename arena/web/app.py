"""The Flask app: its screens, who may ask for them, and what an error looks like."""

import secrets
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, abort, after_this_request, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from arena.core.errors import ArenaError, InputError
from arena.views import html
from arena.web import play, runs, search
from arena.web.site import Site

SCREENS = (runs.screens, play.screens, search.screens)
OWN_HOSTS = ("127.0.0.1", "localhost", "::1")
LONGEST_REQUEST = 1 << 20
NO_TOKEN = "Open the address that `arena serve` printed, with its token. Then this one will work."
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # The first address holds the token.
    "Cache-Control": "no-cache",
}


def create_app(site: Site, token: str) -> Flask:
    """Create the Flask app of `arena serve`. It answers only requests that carry `token`."""
    app = Flask(__package__)
    app.extensions["arena"] = site
    app.config["MAX_CONTENT_LENGTH"] = LONGEST_REQUEST
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals["has_run"] = site.run is not None
    # The offline report's styles and scripts serve here too.
    shared = Blueprint("shared", __name__, Path(html.__file__).parent, "/shared")
    for blueprint in (shared, *SCREENS):
        app.register_blueprint(blueprint)
    app.before_request(_refuse_strangers)
    app.before_request(partial(_demand_token, token))
    app.after_request(_add_headers)
    app.register_error_handler(ArenaError, _show_error)
    app.register_error_handler(HTTPException, _show_error)
    return app


def _refuse_strangers() -> None:
    """Refuse a request that comes from another site, or is addressed to another host name.

    Any page that is open in the browser can send requests to this port.
    """
    host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
    is_own_host = urlsplit(f"//{request.host}").hostname in OWN_HOSTS and bool(host)
    is_from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    is_a_link = request.headers.get("Sec-Fetch-Dest") == "document"
    if not is_own_host or origin not in (None, f"http://{host}"):
        abort(Response("Arena answers only its own pages, at its own address.\n", 403))
    if is_from_elsewhere and not is_a_link:
        abort(Response("Another site may link to Arena, but not call it.\n", 403))


def _demand_token(token: str) -> None:
    """Refuse a request that lacks the secret token in the address that `arena serve` printed.

    The token is needed because every account on this machine can reach the port. A browser brings
    it once in the address, and then in a cookie. Browsers share a host's cookies among all its
    ports, so each port has a cookie of its own name.
    """
    cookie = f"arena-token-{request.host.rpartition(':')[2]}"

    def is_token(given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), token.encode())

    def remember(response: Response) -> Response:
        response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response

    if is_token(request.args.get("token", "")):
        after_this_request(remember)
    elif not is_token(request.cookies.get(cookie, "")):
        if request.path.startswith("/api/"):
            abort(403, NO_TOKEN)
        abort(Response(f"{NO_TOKEN}\n", 403, mimetype="text/plain"))


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _show_error(error: ArenaError | HTTPException) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        message, status = error.description, error.code or 500
    else:
        message, status = str(error), 400 if isinstance(error, InputError) else 422
    if request.path.startswith("/api/"):
        return {"error": message}, status
    return render_template("error.html", message=message), status
