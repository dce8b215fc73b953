"""`wordspectra explore`."""

import secrets
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from wordspectra.analysis.defaults import WINDOW
from wordspectra.cli.neighbor_output import notes_in_results
from wordspectra.cli.options import NONE_GIVEN, CorpusPath, Reading, Resources, corpus_paths
from wordspectra.cli.output import note, on_terminal, show
from wordspectra.errors import WordspectraError
from wordspectra.explorer.defaults import PORT
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.options import Words, only

if TYPE_CHECKING:
    from wordspectra.explorer.panels import Panel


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
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """Look at vectors and their corpus in the browser, on a private page, until Ctrl-C.

    Parameters
    ----------
    vectors
        A file of vectors, in any format.
    other
        A second file, to show beside the first.
    corpus
        The text behind VECTORS, for passages, groups and axes: a file, folder, table or saved
        corpus. May be repeated.
    other_corpus
        The text behind OTHER. May be repeated.
    port
        The port to serve on. 0 takes any free one.
    browser
        Open the page, when run from a terminal on a desktop.
    limit
        Read only the first this many words of the vectors.
    """
    if other_corpus and other is None:
        raise WordspectraError("--other-corpus needs a second file of vectors: or use --corpus")
    from wordspectra.explorer.access import private_address
    from wordspectra.explorer.launch import has_desktop, opened_in_browser
    from wordspectra.explorer.server import create_app, create_server, listen
    from wordspectra.runtime.progress import showing_progress

    sides = [(vectors, corpus), *([(other, other_corpus)] if other else [])]
    names = _short_names([[path] for path, _ in sides])
    corpus_names = _short_names([texts or [] for _, texts in sides])
    with listen(port) as listener:
        with showing_progress(on_terminal()):
            panels = [
                _panel(path, name, texts, corpus_name, limit, reading, resources)
                for (path, texts), name, corpus_name in zip(sides, names, corpus_names, strict=True)
            ]
        secret = secrets.token_urlsafe(24)
        server = create_server(create_app(panels, secret), listener)
        address = private_address(server.port, secret)
        show(address)
        sys.stdout.flush()
        note("Serving until Ctrl-C. The address is the key to the page: keep it to yourself.")
        may_open = browser and on_terminal() and has_desktop()
        with opened_in_browser(address) if may_open else nullcontext(), notes_in_results():
            server.serve_forever()


def _panel(
    path: str,
    name: str,
    texts: list[str] | None,
    corpus_name: str,
    limit: int | None,
    reading: Reading,
    resources: Resources,
) -> "Panel":
    """The corpus is cut and windowed as the vectors' was, where they record it."""
    from wordspectra.explorer.panels import Panel
    from wordspectra.vectors.embeddings import load

    vectors = load(path, limit=limit, encoding=reading.get("encoding", ENCODING))
    if not texts:
        return Panel(name, vectors)
    from wordspectra.corpus.reading import encode
    from wordspectra.explorer.questions import Questions

    rules = only(Words, vars(vectors.tokenizer)) if "tokenizer" in vectors.settings else {}
    corpus = encode(corpus_paths(texts), **{**rules, **reading}, **resources)
    window = vectors.settings.get("window", {}).get("after", WINDOW)
    return Panel(name, vectors, Questions(corpus_name, corpus, window, resources))


def _short_names(sides: list[list[str]]) -> list[str]:
    """A name for each side's paths: without their folders, unless that makes two sides alike."""
    short = [", ".join(Path(path).name or path for path in paths) for paths in sides]
    return short if len(set(short)) == len(short) else [", ".join(paths) for paths in sides]
