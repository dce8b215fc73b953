"""`tune` beside fastText's classifier: accuracy, and the cost of training and testing.

Each is timed as a whole process. fastText is given text that has been shuffled, lower-cased and had
its punctuation set apart, as its tutorial advises.
"""

import argparse
import json
import random
import re
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from measure import WORDSPECTRA, print_table, process_cost

from wordspectra.formats.sets.labelled import read_labelled

MARKS = re.compile(r"([.!?,'/()])")
FASTTEXT = """
import json, sys, fasttext
train, test, threads, seed = sys.argv[1:]
model = fasttext.train_supervised(
    train, epoch=25, wordNgrams=2, lr=1.0, thread=int(threads), seed=int(seed), verbose=0
)
print(json.dumps({"score": 100 * model.test(test)[1]}))
"""


def for_fasttext(source, path):
    examples = read_labelled(source)
    random.Random(0).shuffle(examples)  # fastText does not, and loses much on a sorted file
    with path.open("w") as file:
        for text, label in examples:
            words = " ".join(MARKS.split(text.lower())).split()
            print(f"__label__{label.replace(' ', '_')}", *words, file=file)
    return path


def measure(command, seeds, work):
    scores, costs = [], []
    for seed in range(seeds):
        with (work / "printed").open("w+") as printed:
            costs.append(process_cost(*command, seed, stdout=printed))
            printed.seek(0)
            scores.append(json.load(printed)["score"])
    return [
        f"{mean(scores):.2f} ({', '.join(f'{score:.2f}' for score in scores)})",
        f"{min(cost.seconds for cost in costs):.1f}",
        f"{min(cost.cpu_seconds for cost in costs):.1f}",
        f"{max(cost.peak_bytes for cost in costs) / 1e9:.1f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors")
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--only", choices=["wordspectra", "fastText"])
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        work = Path(folder)
        files = [for_fasttext(getattr(options, name), work / name) for name in ("train", "test")]
        ours = [WORDSPECTRA, "tune", options.vectors, "--task", "sentiment", "--json"]
        ours += ["--train", options.train, "--test", options.test, "--threads", options.threads]
        commands = {
            "wordspectra": [*ours, "--seed"],
            "fastText": [sys.executable, "-c", FASTTEXT, *files, options.threads],
        }
        rows = (
            [name, *measure(command, options.seeds, work)]
            for name, command in commands.items()
            if options.only in (None, name)
        )
        print_table(["", "accuracy", "seconds", "CPU seconds", "peak GB"], rows)


if __name__ == "__main__":
    main()
