"""Figures as PNG, SVG or PDF files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordspectra.errors import WordspectraError, require_extra
from wordspectra.runtime.atomic import PathLike, atomic_write, check_writable

# No date or version goes into the file, so that the same result gives the same bytes.
_METADATA = {".png": {"Software": None}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
# Without the first, a word between dollar signs would be read as TeX.
_STYLE: Any = {"text.parse_math": False, "svg.hashsalt": "wordspectra", "font.size": 9}


def check_figure(path: PathLike) -> None:
    """Fail now if the figure could not be written later."""
    require_extra("plot", "matplotlib")
    if Path(path).suffix.lower() not in _METADATA:
        raise WordspectraError(f"--figure {path} must end in {', '.join(_METADATA)}")
    check_writable(path)


@contextmanager
def figure_file(path: PathLike, inches: tuple[float, float]) -> Iterator[Any]:
    """A matplotlib figure, which is written when the block ends."""
    check_figure(path)
    import matplotlib
    from matplotlib.figure import Figure

    suffix = Path(path).suffix.lower()
    with matplotlib.rc_context(_STYLE):
        figure = Figure(inches, dpi=100, layout="constrained")
        yield figure
        with atomic_write(path) as file:
            figure.savefig(file, format=suffix[1:], metadata=_METADATA[suffix])
