"""How nearly wrapped copies of the novels give the lines and the neighbours of the originals.

python benchmarks/wrapping.py novels.csv [--neighbors WRAPPER...]
"""

import argparse
import csv
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import wordspectra as ws
from wordspectra.corpus.sources import read, survey

WRAPPERS = {
    "none": "cat",
    "fmt": "fmt -s -w 70",
    "fold -s": "fold -s -w 72",
    "no blank lines": "grep . | fold -s -w 72",
    "indented": "grep . | sed 's/^/    /' | fold -s -w 72",
}


def lines(folder: Path) -> Counter[bytes]:
    text = b"".join(piece.text for piece in read(survey(folder, {}), {}))
    return Counter(b"".join(line.split()) for line in text.replace(b"\xff", b"\n").split(b"\n"))


def neighbors(folder: Path) -> dict[str, set[str]]:
    vectors = ws.train(folder)
    words = list(vectors.words)
    rows = np.linspace(0, len(words) - 1, 2000).astype(int)
    return {words[row]: {word for word, _ in vectors.nearest(words[row])} for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels")
    parser.add_argument("--neighbors", nargs="*", default=[], choices=WRAPPERS)
    arguments = parser.parse_args()
    csv.field_size_limit(1 << 30)
    with Path(arguments.novels).open(encoding="utf-8", newline="") as file:
        texts = [row["text"].encode() for row in csv.DictReader(file)]
    for name in ("none", *(arguments.neighbors or list(WRAPPERS)[1:])):
        with tempfile.TemporaryDirectory() as folder:
            for number, text in enumerate(texts):
                with Path(folder, f"{number:03}.txt").open("wb") as file:
                    # `fold` counts bytes, and may cut a character of a very long word in two.
                    valid = f"{WRAPPERS[name]} | iconv -c -f utf-8 -t utf-8"
                    subprocess.run(valid, shell=True, input=text, stdout=file, check=False)
            started = time.process_time()
            sum(1 for _ in read(survey(folder, {}), {}))
            seconds = time.process_time() - started
            found = lines(Path(folder))
            del found[b""]
            if name == "none":
                original = found
                expected = neighbors(Path(folder)) if arguments.neighbors else {}
            same = (found & original).total() / original.total()
            report = f"{name:16} {seconds:.2f} s, {same:.2%} of lines"
            if name in arguments.neighbors:
                near = neighbors(Path(folder))
                shared = [len(near.get(word, set()) & each) for word, each in expected.items()]
                report += f", {np.mean(shared) / 10:.2%} of neighbours"
            print(report, flush=True)


if __name__ == "__main__":
    main()
