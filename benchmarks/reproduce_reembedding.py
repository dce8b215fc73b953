"""Rebuild the results of Hasan and Curry (2017) from any files of vectors.

Prints Table 1 (the baseline against LLE, averaged over window starts) for every file, and draws the
four studies of Figures 3 to 6 for the files given to --sweep.
"""

import argparse
from pathlib import Path

import wordspectra as ws
from wordspectra.formats.figures import FIGURE
from wordspectra.refinement.defaults import STUDIES, SWEEP_SETS
from wordspectra.refinement.figures import draw_sweep
from wordspectra.runtime.outputs import check_outputs


def main(args: argparse.Namespace) -> None:
    figures = {path: args.figures / f"reembedding-{path.stem}.png" for path in args.sweep}
    check_outputs(*((figure, FIGURE) for figure in figures.values()), inputs=[], force=False)
    print("| vectors | dim | set | pairs | input | baseline | LLE | LLE - baseline | LLE - input |")
    print("| --- " * 9 + "|")
    for path in dict.fromkeys([*args.sweep, *args.vectors]):
        result = ws.sweep(path, on=args.on, study=STUDIES if path in figures else "average")
        for name, average in result.average.items():
            cells = [path.stem, result.settings["dim"], name, result.covered[name][0]]
            cells += [f"{x:.1f}" for x in (result.input[name], result.minmax[name], average.score)]
            for gain in (average.over_minmax, average.over_input):
                cells.append(f"**{gain:+}**" if gain.excludes_zero else f"{gain:+}")
            print("|", " | ".join(map(str, cells)), "|", flush=True)
        if path in figures:
            draw_sweep(result, figures[path])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, nargs="*", help="any format that `load` reads")
    parser.add_argument("--sweep", type=Path, action="append", default=[], metavar="VECTORS")
    parser.add_argument("--figures", type=Path, default=Path(), metavar="FOLDER")
    parser.add_argument("--on", nargs="+", default=SWEEP_SETS, metavar="SET")
    try:
        main(parser.parse_args())
    except ws.WordspectraError as error:
        parser.exit(1, f"{error}\n")
