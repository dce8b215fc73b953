"""The explorer's web server. It answers this machine alone, and reads no file but its own page."""

import os
import socket
from collections.abc import Sequence
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from wordspectra.errors import WordspectraError
from wordspectra.explorer.panels import Panel, completions, views

LOOPBACK = "127.0.0.1"
_TOP, _MOST = 40, 100
_LONGEST_WORD = 1_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # the next server on this port may hold other vectors
}


def create_app(panels: Sequence[Panel]) -> Flask:
    app = Flask(__name__)
    # Any other name that leads here is a web site's, pointed at loopback to read the corpus.
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]

    @app.before_request
    def refuse_other_sites() -> None:
        """A link from elsewhere may open the page, but only the page may set work going."""
        sender = request.headers.get("Sec-Fetch-Site", "none")
        if request.path.startswith("/api/") and sender not in ("none", "same-origin"):
            abort(403, "only the explorer's own page may ask")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[Response, int]:
        return jsonify(error=error.description), error.code or 500

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/about")
    def about() -> Response:
        return jsonify([panel.about() for panel in panels])

    @app.get("/api/complete")
    def complete() -> Response:
        return jsonify(completions(panels, *_words("prefix")))

    @app.get("/api/view")
    def view() -> Response:
        typed = _words("word") if "word" in request.args else _words("a", "b", "c")
        top = request.args.get("top", _TOP, int)
        if not 1 <= top <= _MOST:
            abort(400, f"top must lie between 1 and {_MOST}")
        return jsonify(views(panels, typed, top))

    @app.get("/api/why")
    def evidence() -> Response:
        return jsonify([panel.evidence(*_words("a", "b")) for panel in panels])

    return app


def listen(port: int) -> socket.socket:
    """Take a port of loopback; any free one for 0."""
    if not 0 <= port < 1 << 16:
        raise WordspectraError(f"--port must lie between 0 and 65535, not {port}")
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise WordspectraError(
            f"cannot use port {port} ({os.strerror(error.errno or 0)}): name another with --port"
        ) from None


def create_server(panels: Sequence[Panel], listener: socket.socket) -> BaseWSGIServer:
    """Call `serve_forever` on the result."""
    host, port = listener.getsockname()
    app = create_app(panels)
    return make_server(host, port, app, True, request_handler=_Unlogged, fd=listener.fileno())


class _Unlogged(WSGIRequestHandler):
    def log_request(self, *_: Any, **__: Any) -> None:
        """What someone looks up is no news to them, and nobody else's business."""


def _words(*names: str) -> list[str]:
    for name in names:
        if not 0 < len(request.args.get(name, "")) <= _LONGEST_WORD:
            abort(400, f"{name} must hold from 1 to {_LONGEST_WORD:,} characters")
    return [request.args[name] for name in names]
