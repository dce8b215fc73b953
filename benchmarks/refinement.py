"""Time LLE beside scikit-learn's, and every method of `refine` through Python and the command.

scikit-learn fits the window once and maps a sample of words at each thread count. Its best time a
word is scaled to the whole matrix. It gets float32, which is its faster type.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import WORDSPECTRA, best_seconds, process_cost
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

import wordspectra as ws
from wordspectra.refinement.defaults import START
from wordspectra.refinement.maps import fit
from wordspectra.refinement.settings import METHODS
from wordspectra.runtime.threads import thread_count

SETTINGS = ["1001,1000,300", "1001,1000,100", "1001,500,300", "1001,100,300", "1001,10,300"]
SAMPLE_WORDS = 200
SAMPLE_NEIGHBORS = 20_000  # more words where each is quick


def synthetic(words: int, dim: int) -> np.ndarray:
    """Off centre and with a decaying spectrum, like word vectors."""
    matrix = np.random.default_rng(0).standard_normal((words, dim), np.float32)
    matrix *= np.arange(1, dim + 1, dtype=np.float32) ** -0.4
    matrix += 0.05
    return matrix


def beside_scikit_learn(matrix: np.ndarray, length: int, neighbors: int, dim: int) -> str:
    settings = {"length": length, "neighbors": neighbors, "dim": dim}
    fit(matrix, "lle", **settings).transform(matrix[:1])  # compiles any kernel
    ours = best_seconds(lambda: fit(matrix, "lle", **settings).transform(matrix), 2)

    peer = LocallyLinearEmbedding(n_neighbors=neighbors, n_components=dim, eigen_solver="dense")
    started = time.perf_counter()
    with threadpool_limits(1):
        peer.fit(normalize(matrix[START : START + length]))
    fitting = time.perf_counter() - started
    sample = normalize(matrix[: max(SAMPLE_WORDS, SAMPLE_NEIGHBORS // neighbors)])
    per_word = {}
    for threads in sorted({1, thread_count(None)}):
        with threadpool_limits(threads):
            per_word[threads] = best_seconds(lambda: peer.transform(sample), 1) / len(sample)
    best = min(per_word, key=per_word.get)
    theirs = fitting + per_word[best] * len(matrix)
    return (
        f"| {length} | {neighbors} | {dim} | {ours:.2f} | {theirs:,.0f} ({fitting:.1f} s + "
        f"{per_word[best] * 1e3:.2f} ms a word on {best} thread(s)) | {theirs / ours:,.0f}x |"
    )


def compare(args: argparse.Namespace) -> None:
    matrix = synthetic(args.words, args.dim)
    print(f"LLE, fit and transform, {args.words:,} x {args.dim}\n")
    print("| length | neighbours | dim | wordspectra, s | scikit-learn, s (scaled) | ratio |")
    print("| --- | --- | --- | --- | --- | --- |")
    for setting in args.settings:
        print(beside_scikit_learn(matrix, *map(int, setting.split(","))), flush=True)


def methods(args: argparse.Namespace) -> None:
    vectors = ws.load(args.vectors)
    print(f"{args.vectors.name}, {len(vectors):,} x {vectors.dim}\n")
    print("| method | Python, s | command, s | command, peak MB |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "refined.safetensors")
        for method in args.methods:
            cost = process_cost(
                WORDSPECTRA, "refine", args.vectors, "-o", output, "--method", method
            )
            seconds = best_seconds(lambda method=method: ws.refine(vectors, method=method), 1)
            print(
                f"| {method} | {seconds:.2f} | {cost.seconds:.2f} | {cost.peak_bytes / 1e6:.0f} |"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    peer = commands.add_parser("lle", help="beside scikit-learn, on synthetic vectors")
    peer.add_argument("--words", type=int, default=400_000)
    peer.add_argument("--dim", type=int, default=300)
    peer.add_argument("--settings", nargs="+", default=SETTINGS, metavar="LENGTH,NEIGHBORS,DIM")
    peer.set_defaults(run=compare)
    each = commands.add_parser("methods", help="each method, on a file of vectors")
    each.add_argument("vectors", type=Path)
    each.add_argument("--methods", nargs="+", default=["auto", *METHODS])
    each.set_defaults(run=methods)
    args = parser.parse_args()
    args.run(args)
