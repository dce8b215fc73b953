"""Opening the page in the user's browser."""

import html
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def has_desktop() -> bool:
    """Without one, `webbrowser` would hand the terminal to a text browser."""
    return sys.platform != "linux" or not {"DISPLAY", "WAYLAND_DISPLAY"}.isdisjoint(os.environ)


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """Open `address` by way of a private file, which lasts until the block ends.

    The address holds the secret, and every user of a machine can read a browser's command line.
    """
    with TemporaryDirectory(prefix="wordspectra-") as folder:
        page = Path(folder, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">')
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield
