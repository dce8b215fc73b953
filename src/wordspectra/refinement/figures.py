"""A sweep as a figure: a row for each set, a column for each study."""

from pathlib import Path

from wordspectra.errors import WordspectraError
from wordspectra.formats.figures import figure_file
from wordspectra.refinement.sweeping import Sweep
from wordspectra.runtime.outputs import Output, PathLike

_LABELS = {
    "dim": "dimensions",
    "length": "window length",
    "start": "window start (frequency rank)",
    "neighbors": "neighbours (window one longer)",
}


def draw_sweep(sweep: Sweep, path: PathLike, *, force: bool = False) -> None:
    """Write the studies, with both baselines drawn in, as PNG, SVG or PDF."""
    if not sweep.studies:
        raise WordspectraError("there is no curve to draw: add a --study other than average")
    rows, columns = len(sweep.input), len(sweep.studies)
    with figure_file(Output(path, force=force), (max(2.7 * columns, 6), 2 * rows + 0.7)) as figure:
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
