"""Time reading, writing and querying vectors beside gensim, and print a Markdown table."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from measure import WORDSPECTRA, best_seconds, process_cost

import wordspectra as ws

Call = Callable[[], object]
Job = tuple[str, Call, Call]


class Jobs:
    """Each method yields the name of a job, our call and gensim's."""

    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args, self.folder = args, folder
        self.ours = ws.load(args.vectors, limit=args.limit)
        self.words = self.ours.words[:: max(len(self.ours) // 1000, 1)][:1000]

    @cached_property
    def theirs(self) -> KeyedVectors:
        keyed = self.ours.to_gensim()
        keyed.expandos["count"] = np.arange(len(keyed), 0, -1)
        keyed.fill_norms()
        return keyed

    def read_text(self) -> Iterator[Job]:
        yield self._read("read text", "v.txt", binary=False)

    def write_text(self) -> Iterator[Job]:
        yield self._write("write text", "v.txt", binary=False)

    def binary(self) -> Iterator[Job]:
        yield self._read("read binary", "v.bin", binary=True)
        yield self._write("write binary", "v.bin", binary=True)

    def queries(self) -> Iterator[Job]:
        ours, theirs, words = self.ours, self.theirs, self.words
        yield (
            f"neighbours of {len(words):,} words",
            lambda: ours.nearest(words),
            lambda: [theirs.most_similar(word) for word in words],
        )

    def native(self) -> Iterator[Job]:
        path, pickled = self._saved("v.safetensors", self.ours, self.theirs)
        word = self.words[1]
        script = (
            "import sys; from gensim.models import KeyedVectors as K;"
            "print(K.load(sys.argv[1], mmap='r').most_similar(sys.argv[2]))"
        )
        yield (
            "`nearest` on a native file, whole process",
            partial(process_cost, WORDSPECTRA, "nearest", path, "--", word),
            partial(process_cost, sys.executable, "-c", script, pickled, word),
        )
        words = [f"word{number}" for number in range(2_000_000)]
        large = ws.Embeddings(words, np.ones((len(words), self.ours.dim), np.float32))
        path, pickled = self._saved("large.safetensors", large, large.to_gensim())
        yield (
            "open a native file of 2M words and look up the last",
            lambda: ws.load(path)[words[-1]],
            lambda: KeyedVectors.load(pickled, mmap="r")[words[-1]],
        )

    def texts(self) -> Iterator[Job]:
        if self.args.texts:
            with self.args.texts.open(encoding="utf-8") as file:
                texts = [line for line in islice(file, 20_000) if line.strip()]
            theirs = self.theirs
            yield (
                f"a vector for each of {len(texts):,} texts",
                lambda: self.ours.embed(texts),
                lambda: [
                    theirs.get_mean_vector(t.lower().split(), pre_normalize=False) for t in texts
                ],
            )

    def _read(self, job: str, name: str, binary: bool) -> Job:
        path = self.folder / name
        self.ours.save(path)
        theirs = partial(KeyedVectors.load_word2vec_format, path, binary=binary)
        return job, partial(ws.load, path), theirs

    def _write(self, job: str, name: str, binary: bool) -> Job:
        path = self.folder / name
        theirs = partial(self.theirs.save_word2vec_format, path, binary=binary)
        return job, partial(self.ours.save, path), theirs

    def _saved(self, name: str, ours: ws.Embeddings, theirs: KeyedVectors) -> tuple[Path, str]:
        path = self.folder / name
        ours.save(path)
        theirs.save(f"{path}.kv")
        return path, f"{path}.kv"


def main() -> None:
    groups = ["read_text", "write_text", "binary", "queries", "native", "texts"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, help="such as glove.6B.50d.txt")
    parser.add_argument("--texts", type=Path, help="a text on each line")
    parser.add_argument("--limit", type=int, help="use only the first words, for a small input")
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        jobs = Jobs(args, Path(folder))
        print(
            f"| {len(jobs.ours):,} x {jobs.ours.dim} | wordspectra, s | gensim, s | times as fast |"
        )
        print("| --- | --- | --- | --- |")
        for group in args.only:
            for name, our_call, their_call in getattr(jobs, group)():
                ours, theirs = best_seconds(our_call), best_seconds(their_call, 1)
                if theirs < 3:  # short enough for noise to matter, and to repeat as ours was
                    theirs = min(theirs, best_seconds(their_call, 2))
                print(f"| {name} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
