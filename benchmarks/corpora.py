"""What reading costs, and how far footers and wrapped lines move the vectors."""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import textwrap
from itertools import starmap
from pathlib import Path

import numpy as np
from measure import print_table, process_cost

import wordspectra as ws
from wordspectra.tokens import Tokenizer

FOOTER = (
    "You are receiving this newsletter because you signed up for food and travel offers on our "
    "website. We never sell your address or ask for money. To subscribe to other lists, change "
    "your preferences or stop these messages, follow the link below or write to our support team, "
    "who will answer within two working days."
)
FOOTERS = {
    "on a line": lambda line, n: f"{line}\n{FOOTER}",
    "wrapped": lambda line, n: f"{line}\n{textwrap.fill(FOOTER)}",
    "glued to the line": lambda line, n: f"{line} {FOOTER}",
    "with a name and a date": lambda line, n: (
        f"{line}\nDear user{n}, {FOOTER.replace('website', f'website on {n % 28 + 1} May')}"
    ),
}
READ = """
import subprocess
import sys
from wordspectra.corpus import reading
read = getattr(reading, "read_corpus", lambda path, _: reading.encode(path))
read(sys.argv[1], {})
"""


def time(args):
    """Whole processes, in turn. `encode` writes to the temporary folder."""
    sources = {"this": Path(ws.__file__).parents[1], "other": args.other}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "corpus.safetensors")
        jobs = {
            "reading, as `train` does": ["-c", READ, args.corpus],
            "`encode`": ["-m", "wordspectra", "encode", args.corpus, "-o", output],
        }
        costs = {(job, name): [] for job in jobs for name in sources}
        for _ in range(args.rounds):
            for job, name in costs:
                os.environ["PYTHONPATH"] = str(sources[name])
                costs[job, name].append(process_cost(sys.executable, *jobs[job]))
                output.unlink(missing_ok=True)
    print_table(
        ["job", "release", "seconds", "CPU seconds", "peak MB"],
        (
            [
                *key,
                f"{statistics.median(cost.seconds for cost in each):.2f}",
                f"{statistics.median(cost.cpu_seconds for cost in each):.2f}",
                max(cost.peak_bytes for cost in each) // 10**6,
            ]
            for key, each in costs.items()
        ),
    )


def trained(text, **options):
    with tempfile.TemporaryDirectory() as folder:
        for number, each in enumerate([text] if isinstance(text, str) else text):
            Path(folder, f"{number}.txt").write_text(each, encoding="utf-8")
        return ws.train(folder, min_count=10, **options)


def shared_neighbors(one, other, words):
    tops = ([{n.word for n in v.nearest(word, top=10)} for word in words] for v in (one, other))
    return f"{10 * np.mean([len(a & b) for a, b in zip(*tops, strict=True)]):.1f}%"


def similarity(vectors, sets):
    return f"{ws.evaluate(vectors, on=sets).value('mean'):.2f}"


def footers(args):
    """A footer after every 100th line of the corpus's first 24 MB."""
    with args.corpus.open(encoding="utf-8") as file:
        lines = [line.rstrip("\n") for line in file.readlines(24_000_000)]
    clean = trained("\n".join(lines))
    words = [word for word in set(Tokenizer()(FOOTER)) if word in clean]

    def row(name, add, **options):
        text = (add(line, n) if n % 100 == 99 else line for n, line in enumerate(lines))
        vectors = trained("\n".join(text), **options)
        return name, shared_neighbors(clean, vectors, words), similarity(vectors, args.sets)

    rows = [("none", "100%", similarity(clean, args.sets))]
    rows += [row(name, add) for name, add in FOOTERS.items()]
    rows.append(row("on a line, with `--keep-repeats`", FOOTERS["on a line"], keep_repeats=True))
    print_table(["footer", "neighbours that its words keep", "mean similarity"], rows)


def wrapped(args):
    """The texts of a table, as they are and at 70 columns."""
    csv.field_size_limit(1 << 30)
    with args.table.open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    plain = trained(texts)

    def row(name, wrap):
        folded = trained([wrap(text) for text in texts])
        return name, shared_neighbors(plain, folded, [w for w in plain.words[::10] if w in folded])

    wrappers = {
        "Python's `textwrap`": lambda text: "\n".join(map(textwrap.fill, text.split("\n"))),
        "`fmt -w 70`": lambda text: subprocess.check_output(
            ["fmt", "-w", "70"], input=text, encoding="utf-8"
        ),
    }
    print_table(["wrapped by", "top-ten neighbours shared"], starmap(row, wrappers.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    timing, footing, wrapping = (
        commands.add_parser(job.__name__, help=job.__doc__) for job in (time, footers, wrapped)
    )
    timing.add_argument("corpus", type=Path)
    timing.add_argument("other", type=Path, help="the src folder of another release")
    timing.add_argument("--rounds", type=int, default=5)
    timing.set_defaults(run=time)
    footing.add_argument("corpus", type=Path)
    footing.add_argument("sets", nargs="+", type=Path, help="files of word pairs with scores")
    footing.set_defaults(run=footers)
    wrapping.add_argument("table", type=Path)
    wrapping.set_defaults(run=wrapped)
    arguments = parser.parse_args()
    arguments.run(arguments)
