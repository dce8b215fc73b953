"""Figures as PNG, SVG or PDF files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordspectra.errors import WordspectraError, require_extra
from wordspectra.runtime.atomic import atomic_write
from wordspectra.runtime.outputs import Kind, PathLike

# No date or version goes into the file, so that the same result gives the same bytes.
_METADATA = {".png": {"Software": None}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_SIGNATURES = {".png": b"\x89PNG", ".svg": b"<svg", ".pdf": b"%PDF"}
_STYLE: Any = {
    "text.parse_math": False,  # or a word between dollar signs would be read as TeX
    "svg.hashsalt": "wordspectra",
    "font.size": 9,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}


def _check_name(path: PathLike) -> None:
    require_extra("plot", "matplotlib")
    if Path(path).suffix.lower() not in _METADATA:
        raise WordspectraError(f"the name of the figure {path} must end in {', '.join(_METADATA)}")


def _is_figure(path: Path) -> bool:
    with path.open("rb") as file:
        return _SIGNATURES[path.suffix.lower()] in file.read(1000)


FIGURE = Kind("a figure", _is_figure, _check_name)


@contextmanager
def figure_file(path: PathLike, inches: tuple[float, float]) -> Iterator[Any]:
    """A matplotlib figure, which is written when the block ends."""
    _check_name(path)
    import matplotlib
    from matplotlib.figure import Figure

    suffix = Path(path).suffix.lower()
    with matplotlib.rc_context(_STYLE):
        figure = Figure(inches, dpi=300, layout="constrained")
        yield figure
        with atomic_write(path, FIGURE) as file:
            figure.savefig(file, format=suffix[1:], metadata=_METADATA[suffix])
