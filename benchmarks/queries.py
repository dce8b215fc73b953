"""Time single queries beside gensim's, and `nearest --all` beside its matrix product."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import WORDSPECTRA, best_seconds, print_table, process_cost

import wordspectra as ws
from wordspectra.runtime.threads import blocks, ordered_map, single_threaded_blas


def resized(vectors: ws.Embeddings, count: int) -> ws.Embeddings:
    """The first `count` vectors. Where there are too few, they repeat with columns shuffled."""
    random = np.random.default_rng(0)
    copies = [vectors.matrix[:count]]
    while len(copies) * len(vectors) < count:
        copies.append(vectors.matrix.take(random.permutation(vectors.dim), axis=1))
    return ws.Embeddings([f"w{n}" for n in range(count)], np.concatenate(copies)[:count])


def single_queries(vectors: ws.Embeddings, calls: int) -> list[object]:
    words = vectors.words[:: len(vectors) // calls][:calls]
    keyed = vectors.to_gensim()
    vectors.nearest(words[0]), keyed.most_similar(words[0])
    first = best_seconds(lambda: [vectors.nearest(word) for word in words], 1)
    ours = best_seconds(lambda: [vectors.nearest(word) for word in words])
    theirs = best_seconds(lambda: [keyed.most_similar(word) for word in words])
    agree = [vectors.nearest(w).words == [n for n, _ in keyed.most_similar(w)] for w in words]
    microseconds = [round(seconds / calls * 1e6) for seconds in (first, ours, theirs)]
    shape = f"{len(vectors):,} x {vectors.dim}"
    return [shape, *microseconds, f"{theirs / ours:.1f}", f"{sum(agree)} of {calls}"]


def every_word(vectors: ws.Embeddings) -> Iterator[list[object]]:
    """The product is made at its fastest: in tiles that stay in cache, and are thrown away."""
    matrix = vectors.matrix

    def multiply(block: slice) -> None:
        for tile in blocks(len(matrix), 1024):
            matrix[block] @ matrix[tile].T

    with tempfile.TemporaryDirectory() as folder:
        vectors.save(path := Path(folder, "v.safetensors"))
        cost = process_cost(WORDSPECTRA, "nearest", path, "--all", "-o", f"{folder}/near.parquet")
    started = time.process_time()
    with single_threaded_blas():
        product = best_seconds(lambda: list(ordered_map(multiply, blocks(len(matrix), 512))), 1)
    cpu_ratio = cost.cpu_seconds / (time.process_time() - started)
    times = [f"{value:.2f}" for value in (cost.seconds, product, cost.seconds / product, cpu_ratio)]
    yield [f"{len(vectors):,} x {vectors.dim}", *times, cost.peak_bytes >> 20]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--only", choices=["single", "all"])
    args = parser.parse_args()
    vectors = ws.load(args.vectors)
    if args.only != "all":
        print_table(
            [
                "vectors",
                "first calls, µs",
                "later, µs",
                "gensim, µs",
                "times as fast",
                "same lists",
            ],
            (single_queries(resized(vectors, n), c) for n, c in [(10_000, 1000), (400_000, 100)]),
        )
    if args.only != "single":
        header = ["vectors", "nearest --all, s", "product, s", "ratio", "of CPU time", "peak MB"]
        print_table(header, every_word(resized(vectors, 100_000)))


if __name__ == "__main__":
    main()
