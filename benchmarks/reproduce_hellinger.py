"""Rebuild the results of Lebret and Collobert 2014, and print them as Markdown beside the paper's.

Finished runs are kept in the work folder and reused until their options or input files change.
Empty that folder after changing wordspectra itself.
"""

import argparse
import hashlib
import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean, stdev

from matplotlib.figure import Figure
from measure import WORDSPECTRA, print_table, process_cost

import wordspectra as ws

NAMES = {"hpca": "H-PCA", "epca": "E-PCA", "glove": "GloVe", "spectra": "Default"}
TASKS = {"ner": "CoNLL-2003 F1", "sentiment": "IMDB accuracy"}
# Frozen and tuned, from the authors' slides.
PAPER = {
    ("hpca", "ner"): (87.9, 89.2),
    ("epca", "ner"): (84.3, 87.1),
    ("hpca", "sentiment"): (84.1, 89.9),
    ("epca", "sentiment"): (73.3, 89.6),
}
PAPER_DIM = 50
WORDS = ("boring", "bad", "awesome")


@dataclass(frozen=True)
class Cell:
    vectors: str
    task: str
    freeze: bool = False
    network: str = "paper"


GRID = [Cell(name, task, freeze) for name in NAMES for task in TASKS for freeze in (True, False)]
EXTENDED = [
    Cell("glove", "ner", network="extended"),
    Cell("spectra", "sentiment", network="extended"),
]
HEADLINE = {
    Cell("glove", "ner", network="extended"),
    Cell("spectra", "sentiment", network="extended"),
    Cell("glove", "ner"),
    Cell("glove", "ner", freeze=True),
    Cell("spectra", "sentiment"),
    Cell("hpca", "sentiment"),
}


def run_once(options, name, command, output_option, suffix):
    """Run `wordspectra COMMAND` unless it has been. Gives any JSON with its cost, and its file."""
    files = [(p.stat().st_size, p.stat().st_mtime_ns) for p in command if isinstance(p, Path)]
    digest = hashlib.sha256(repr([command, files]).encode()).hexdigest()[:8]
    record, printed, output = (
        options.work / f"{name}-{digest}{end}" for end in (".json", ".out", suffix)
    )
    if not (record.exists() and output.exists()):
        print(f"running {name}", file=sys.stderr)
        extra = [output_option, output, "--threads", options.threads]
        with printed.open("w") as file:
            cost = process_cost(WORDSPECTRA, *command, *extra, stdout=file)
        result = json.loads(printed.read_text() or "{}")
        printed.write_text(json.dumps({**result, "cost": asdict(cost)}))
        printed.replace(record)
    return json.loads(record.read_text()), output


def train(method, options):
    sizes = ["--min-count", 10] if method == "spectra" else ["--dim", PAPER_DIM]
    command = ["train", options.corpus, "--method", method, *sizes]
    return run_once(options, method, command, "-o", ".safetensors")


def tune(cell, vectors, seed, options):
    command = ["tune", vectors, "--task", cell.task, "--network", cell.network]
    command += ["--seed", seed, "--json"]
    if cell.task == "ner":
        for split, file in zip(("train", "dev", "test"), options.conll, strict=True):
            command += [f"--{split}", file]
    else:
        command += ["--train", "imdb"]
        command += [part for word in WORDS for part in ("--neighbors-of", word)]
    command += ["--freeze"] * cell.freeze
    name = (
        f"{cell.vectors}-{cell.task}-{'frozen' if cell.freeze else 'tuned'}-{cell.network}-{seed}"
    )
    return run_once(options, name, command, "--predictions", ".txt")[0]


def summary(runs):
    scores = [run["score"] for run in runs]
    return f"{mean(scores):.2f}" + (f" ± {stdev(scores):.2f}" if len(scores) > 1 else "")


def print_scores(results, names):
    rows = []
    for name in names:
        rows.append([NAMES[name], *(summary(results[c]) for c in GRID if c.vectors == name)])
        if (name, "ner") in PAPER:
            rows.append([f"{NAMES[name]}, paper", *PAPER[name, "ner"], *PAPER[name, "sentiment"]])
    print_table(["vectors", "NER frozen", "NER tuned", "IMDB frozen", "IMDB tuned"], rows)


def print_runs(results):
    rows = [
        [
            TASKS[cell.task],
            NAMES[cell.vectors],
            cell.network + ", frozen" * cell.freeze,
            summary(runs),
            f"{mean(run['cost']['cpu_seconds'] for run in runs):.0f}",
            f"{max(run['cost']['peak_bytes'] for run in runs) / 1e9:.1f}",
        ]
        for cell, runs in results.items()
        if cell in HEADLINE or cell in EXTENDED
    ]
    print_table(["task", "vectors", "network", "score", "CPU seconds", "peak GB"], sorted(rows))


def print_training(trained):
    rows = []
    for method, (record, path) in trained.items():
        vectors, cost = ws.load(path), record["cost"]
        spent = f"{cost['cpu_seconds']:.0f}", f"{cost['peak_bytes'] / 1e9:.1f}"
        rows.append([NAMES[method], f"{len(vectors):,}", vectors.dim, *spent])
    print_table(["vectors", "words", "dimensions", "CPU seconds", "peak GB"], rows)


def print_neighbors(name, run):
    columns = {
        f"{entry['query']}, {when}": entry[when]
        for entry in run["neighbors"]
        for when in ("before", "after")
    }
    print(f"{NAMES[name]}:\n")
    print_table(list(columns), zip(*columns.values(), strict=True))


def draw(results, names, path):
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, (task, title) in zip(figure.subplots(1, 2, sharey=True), TASKS.items(), strict=True):
        pairs = {}
        for name in names:
            cells = (Cell(name, task, freeze) for freeze in (True, False))
            pairs[NAMES[name]] = [mean(run["score"] for run in results[cell]) for cell in cells]
            if (name, task) in PAPER:
                pairs[f"{NAMES[name]}, paper"] = PAPER[name, task]
        for label, (frozen, tuned) in pairs.items():
            colour = "grey" if label.endswith("paper") else "tab:blue"
            axes.plot([frozen, tuned], [label] * 2, color=colour)
            hollow = axes.plot(frozen, label, "o", color=colour, markerfacecolor="white")
            filled = axes.plot(tuned, label, "o", color=colour)
        axes.set_title(title)
        axes.grid(axis="x", alpha=0.3)
    axes.invert_yaxis()
    figure.legend([*hollow, *filled], ["frozen", "tuned"], loc="outside right upper")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text to train vectors on")
    parser.add_argument("--glove", type=Path, required=True, help="glove.6B.50d.txt")
    parser.add_argument("--conll", type=Path, nargs=3, required=True, help="train, dev and test")
    parser.add_argument("--work", type=Path, required=True, help="a folder for runs and the figure")
    parser.add_argument("--seeds", type=int, default=3, help="for headline cells; others get one")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--vectors", nargs="+", choices=NAMES, default=list(NAMES))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)

    trained = {name: train(name, options) for name in options.vectors if name != "glove"}
    paths = {"glove": options.glove} | {name: path for name, (_, path) in trained.items()}
    results = {
        cell: [
            tune(cell, paths[cell.vectors], seed, options)
            for seed in range(options.seeds if cell in HEADLINE else 1)
        ]
        for cell in GRID + EXTENDED
        if cell.vectors in options.vectors
    }
    print_scores(results, options.vectors)
    print_runs(results)
    print_training(trained)
    for name in options.vectors:
        print_neighbors(name, results[Cell(name, "sentiment")][0])
    draw(results, options.vectors, options.work / "hellinger-tasks.png")


if __name__ == "__main__":
    main()
