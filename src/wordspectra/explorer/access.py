"""Who may use the explorer: a browser on this machine that has been given the run's secret."""

import hmac
from urllib.parse import urlencode

from flask import Flask, Response, abort, redirect, request
from werkzeug import Response as Redirect

LOOPBACK = "127.0.0.1"
_SECRET_PARAMETER = "token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",  # passages stay off the disk, and the next run may hold others
}
_NO_SECRET = (
    "This explorer is private. Open the whole address that wordspectra explore printed: "
    "it is new each time the command runs."
)


def private_address(port: int, secret: str) -> str:
    return f"http://{LOOPBACK}:{port}/?{_SECRET_PARAMETER}={secret}"


def restrict(app: Flask, secret: str) -> None:
    """Refuse every request without `secret`, which comes once in an address and then as a cookie.

    The page's scripts and styles are open to all: they hold nothing of the user's.
    """
    # Any other name that leads here is a web site's, pointed at loopback to read the corpus.
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]

    def is_secret(given: str) -> bool:
        return hmac.compare_digest(given.encode(), secret.encode())

    @app.before_request
    def admit() -> Redirect | None:
        if request.endpoint == "static":
            return None
        # Cookies ignore ports, so two explorers need two names.
        cookie = f"wordspectra-{request.host.rpartition(':')[2]}"
        given = request.args.get(_SECRET_PARAMETER)
        if not (is_secret(given or "") or is_secret(request.cookies.get(cookie, ""))):
            abort(403, _NO_SECRET)
        if given is not None:
            response = redirect(_without_secret())
            response.set_cookie(cookie, secret, httponly=True, samesite="Lax")
            return response
        # A link from elsewhere may open the page, but only the page may set work going.
        sender = request.headers.get("Sec-Fetch-Site", "none")
        if request.path.startswith("/api/") and sender not in ("none", "same-origin"):
            abort(403, "Only the explorer's own page may ask.")
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _without_secret() -> str:
    query = urlencode({k: v for k, v in request.args.items() if k != _SECRET_PARAMETER})
    return f"{request.base_url}?{query}" if query else request.base_url
