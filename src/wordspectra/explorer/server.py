"""The explorer's web server. It reads no file but its own page."""

import os
import socket
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from flask import Flask, Response, abort, jsonify, render_template, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from wordspectra.errors import WordspectraError
from wordspectra.explorer.access import LOOPBACK, restrict
from wordspectra.explorer.axes import placed
from wordspectra.explorer.neighborhoods import neighborhoods
from wordspectra.explorer.panels import Json, Panel, completions

if TYPE_CHECKING:
    from wordspectra.explorer.questions import Questions

_NEIGHBORS, _MOST_NEIGHBORS = 40, 100
_PASSAGES, _MOST_PASSAGES = 20, 1_000
_LONGEST_FIELD = 2_000


def create_app(panels: Sequence[Panel], secret: str) -> Flask:
    """Each route under /api/ but `complete` answers with a list, of an item for each panel."""
    app = Flask(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]  # metadata keeps its columns' order
    restrict(app, secret)

    def of_each(answer: Callable[[Panel], Json | None]) -> Response:
        """One panel's refusal leaves the other's answer standing."""

        def attempt(panel: Panel) -> Json | None:
            try:
                return answer(panel)
            except WordspectraError as error:
                return {"error": str(error)}

        return jsonify(list(map(attempt, panels)))

    def of_each_corpus(answer: "Callable[[Questions], Json]") -> Response:
        return of_each(lambda panel: answer(panel.questions) if panel.questions else None)

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[Response | str, int]:
        if request.path.startswith("/api/"):
            return jsonify(error=error.description), error.code or 500
        return render_template("refusal.html", error=error), error.code or 500

    @app.errorhandler(WordspectraError)
    def mistake(error: WordspectraError) -> tuple[Response, int]:
        return jsonify(error=str(error)), 400

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/about")
    def about() -> Response:
        return of_each(Panel.about)

    @app.get("/api/complete")
    def complete() -> Response:
        return jsonify(completions(panels, *_fields("prefix")))

    @app.get("/api/view")
    def view() -> Response:
        typed = _fields("word") if "word" in request.args else _fields("a", "b", "c")
        return jsonify(neighborhoods(panels, typed, _top(_NEIGHBORS, _MOST_NEIGHBORS)))

    @app.get("/api/why")
    def evidence() -> Response:
        return of_each_corpus(lambda questions: questions.why(*_fields("a", "b")))

    @app.get("/api/concordance")
    def concordance() -> Response:
        (word,), top = _fields("word"), _top(_PASSAGES, _MOST_PASSAGES)
        return of_each_corpus(lambda questions: questions.concordance(word, top))

    @app.get("/api/course")
    def course() -> Response:
        word, grouping = request.args.get("word"), _grouping()
        return of_each_corpus(lambda questions: questions.course(word, *grouping))

    @app.get("/api/axis")
    def axis() -> Response:
        words, *poles = _fields("words", "from", "to")
        return of_each(lambda panel: placed(panel, words, poles, _grouping()))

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


def create_server(app: Flask, listener: socket.socket) -> BaseWSGIServer:
    """Call `serve_forever` on the result."""
    host, port = listener.getsockname()
    return make_server(host, port, app, True, request_handler=_Unlogged, fd=listener.fileno())


class _Unlogged(WSGIRequestHandler):
    def log_request(self, *_: Any, **__: Any) -> None:
        """Addresses hold the secret and the user's queries, so none is logged."""


def _fields(*names: str) -> list[str]:
    for name in names:
        if not 0 < len(request.args.get(name, "")) <= _LONGEST_FIELD:
            abort(400, f"{name} must hold from 1 to {_LONGEST_FIELD:,} characters")
    return [request.args[name] for name in names]


def _top(default: int, most: int) -> int:
    """The nearest length that the page can show."""
    return min(max(request.args.get("top", default, int), 1), most)


def _grouping() -> list[str | None]:
    return [request.args.get(name) or None for name in ("by", "bins", "unit")]
