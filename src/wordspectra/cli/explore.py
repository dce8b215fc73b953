"""`wordspectra explore`."""

import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.options import NONE_GIVEN, CorpusPath, Files, corpus_paths
from wordspectra.cli.output import note, on_terminal, show
from wordspectra.errors import WordspectraError
from wordspectra.explorer.defaults import PORT
from wordspectra.formats.text.textfile import ENCODING


def run(
    vectors: str,
    other: str | None = None,
    /,
    *,
    corpus: list[CorpusPath] | None = None,
    other_corpus: list[CorpusPath] | None = None,
    port: int = PORT,
    browser: Annotated[bool, Parameter(negative="--no-browser")] = True,
    limit: int | None = None,
    files: Files = NONE_GIVEN,
) -> None:
    """Look at vectors in the browser. The page is served to this machine alone, until Ctrl-C.

    Parameters
    ----------
    vectors
        A file of vectors, in any format.
    other
        A second file, to show beside the first.
    corpus
        The text behind VECTORS, for the evidence: a file, folder or saved corpus. May be repeated.
    other_corpus
        The text behind OTHER.
    port
        The port to serve on. 0 takes any free one.
    browser
        Open the page, when run from a terminal on a desktop.
    limit
        Read only the first this many words of the vectors.
    """
    if other_corpus and other is None:
        raise WordspectraError("--other-corpus needs a second file of vectors: or use --corpus")
    from wordspectra.explorer.panels import Panel
    from wordspectra.explorer.server import LOOPBACK, create_server, listen
    from wordspectra.runtime.progress import showing_progress
    from wordspectra.vectors.embeddings import load

    def panel(path: str, texts: list[str] | None) -> Panel:
        loaded = load(path, limit=limit, encoding=files.get("encoding", ENCODING))
        name = path if other and Path(vectors).name == Path(other).name else Path(path).name
        if not texts:
            return Panel(name, loaded)
        from wordspectra.corpus.reading import encode

        rules = vars(loaded.tokenizer) if "tokenizer" in loaded.settings else {}
        return Panel(name, loaded, encode(corpus_paths(texts), **rules, **files))

    with listen(port) as listener:
        with showing_progress(on_terminal()):
            sides = ((vectors, corpus), (other, other_corpus))
            panels = [panel(path, texts) for path, texts in sides if path is not None]
        server = create_server(panels, listener)
        address = f"http://{LOOPBACK}:{server.port}/"
        show(address)
        sys.stdout.flush()
        note("Serving until Ctrl-C.")
        if browser and on_terminal() and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()


def _has_desktop() -> bool:
    """Without one, `webbrowser` would hand the terminal to a text browser."""
    return sys.platform != "linux" or not {"DISPLAY", "WAYLAND_DISPLAY"}.isdisjoint(os.environ)
