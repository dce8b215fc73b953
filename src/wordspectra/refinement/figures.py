"""A sweep as a figure: a row for each set, a column for each study."""

from pathlib import Path
from typing import Any

from wordspectra.errors import WordspectraError, require_extra
from wordspectra.formats.atomic import PathLike, atomic_write, check_writable
from wordspectra.refinement.sweeping import Sweep

# No date or version goes into the file, so that the same sweep gives the same bytes.
_METADATA = {".png": {"Software": None}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_LABELS = {
    "dim": "dimensions",
    "length": "window length",
    "start": "window start (frequency rank)",
    "neighbors": "neighbours (window one longer)",
}
_STYLE: Any = {"text.parse_math": False, "svg.hashsalt": "wordspectra", "font.size": 9}


def check_figure(path: PathLike) -> None:
    """Fail now if the figure could not be written later."""
    require_extra("plot", "matplotlib")
    if Path(path).suffix.lower() not in _METADATA:
        raise WordspectraError(f"--figure {path} must end in {', '.join(_METADATA)}")
    check_writable(path)


def draw_sweep(sweep: Sweep, path: PathLike) -> None:
    """Write the studies, with both baselines drawn in, as PNG, SVG or PDF."""
    check_figure(path)
    if not sweep.studies:
        raise WordspectraError("there is no curve to draw: add a --study other than average")
    import matplotlib
    from matplotlib.figure import Figure

    rows, columns = len(sweep.input), len(sweep.studies)
    with matplotlib.rc_context(_STYLE):
        figure = Figure((max(2.7 * columns, 6), 2 * rows + 0.7), dpi=100, layout="constrained")
        panels = figure.subplots(rows, columns, sharex="col", sharey="row", squeeze=False)
        for name, row in zip(sweep.input, panels, strict=True):
            row[0].set_ylabel(Path(name).name)
            for points, panel in zip(sweep.studies.values(), row, strict=True):
                scores = [point[name] for point in points.values()]
                panel.plot(list(points), scores, ".-", label=sweep.settings["method"])
                panel.axhline(sweep.input[name], color="0.2", ls="--", lw=1, label="input")
                label = "input, minmax (the paper's baseline)"
                panel.axhline(sweep.minmax[name], color="C1", ls=":", label=label)
                panel.spines[["top", "right"]].set_visible(False)
        for study, panel in zip(sweep.studies, panels[-1], strict=True):
            panel.set_xlabel(_LABELS[study])
            panel.locator_params(axis="x", nbins=4)
        figure.legend(
            handles=panels[0, 0].lines, loc="outside upper center", ncols=3, frameon=False
        )
        suffix = Path(path).suffix.lower()
        with atomic_write(path) as file:
            figure.savefig(file, format=suffix[1:], metadata=_METADATA[suffix])
