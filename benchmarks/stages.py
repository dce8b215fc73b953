"""Where the time of `train` goes, how near its kernel comes to GEMM, and what its options cost."""

import argparse
import logging
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import WORDSPECTRA, best_seconds, print_table, process_cost
from training import tokenized

import wordspectra as ws
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.window import Window
from wordspectra.linalg.gathers import aligned_zeros
from wordspectra.linalg.least_squares import Contexts, improve
from wordspectra.runtime.threads import single_threaded_blas

MIN_COUNT = 10
ROUNDS = 5


def stages(args):
    rows = []
    handler = logging.Handler()
    handler.emit = lambda record: rows.append([record.args[0], f"{record.args[1]:.1f}"])
    handler.addFilter(lambda record: record.name == "wordspectra")
    logging.getLogger("wordspectra").setLevel(logging.INFO)
    logging.getLogger("wordspectra").addHandler(handler)
    vectors = ws.train(args.corpus, min_count=MIN_COUNT)
    print_table(["stage", "seconds"], rows)
    kernel(vectors, ws.encode(args.corpus))


def kernel(vectors, corpus):
    """One step on every tenth block. A cell takes a dot product and a scaled sum of one row."""
    window = Window(**vectors.settings["window"])
    counts = count(corpus, tally_words(corpus, min_count=MIN_COUNT), window)
    contexts = Contexts(vectors.projection["table"], vectors.projection["terms"])
    width = 2 * contexts.table.shape[1]
    cells = seconds = 0
    for block in (handle.read() for handle in counts.blocks[::10]):
        totals, steps = block.row_sums(), np.ones(block.height, int)
        rows = aligned_zeros(block.height, width)
        started = time.perf_counter()
        improve(block, totals, contexts, 0.5, steps, rows)
        seconds += time.perf_counter() - started
        cells += len(block.columns)
    square, large = np.ones((2048, 2048), np.float32), np.ones(1 << 27, np.float32)
    with single_threaded_blas():
        gemm = 2 * len(square) ** 3 / best_seconds(lambda: square @ square)
        stream = large.nbytes / best_seconds(lambda: large @ large)
    rate = cells / seconds
    print_table(
        ["on one core", "GFLOPS", "GB/s"],
        [
            ["the kernel", f"{4 * width * rate / 1e9:.1f}", f"{2 * width * rate / 1e9:.1f}"],
            ["GEMM; reading memory in order", f"{gemm / 1e9:.1f}", f"{stream / 1e9:.1f}"],
        ],
    )


def train(args, *options):
    output = args.work / "vectors.safetensors"
    command = ["train", args.corpus, "-o", output, "--min-count", MIN_COUNT, *options]
    return process_cost(WORDSPECTRA, *command)


def options(args):
    """Medians of runs taken in turn: the machine's speed drifts by as much as these differ."""
    names = ["", "--threads 1", "--phrases"]
    rounds = [[train(args, *name.split()).seconds for name in names] for _ in range(ROUNDS)]
    seconds = np.median(rounds, axis=0)
    rows = [
        [name or "none", f"{each:.1f}", f"{each / seconds[0]:.2f}"]
        for name, each in zip(names, seconds, strict=True)
    ]
    print_table(["option", "seconds", "times the default"], rows)


def hpca(args):
    """Beside the first thing that gensim does: its scan of the vocabulary, from ready tokens."""
    from gensim.models import Word2Vec

    tokens = str(tokenized(args))
    rounds = []
    for _ in range(ROUNDS):
        cost = train(args, "--method", "hpca", "--dim", 50)
        scan = best_seconds(lambda: Word2Vec().scan_vocab(corpus_file=tokens), 1)
        rounds.append([cost.seconds, cost.peak_bytes / 1e9, scan])
    ours, peak, scan = np.median(rounds, axis=0)
    print_table(
        ["hpca, s", "peak GB", "gensim's scan, s", "ratio"],
        [[f"{x:.2f}" for x in (ours, peak, scan, scan / ours)]],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (hpca, options, stages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--tokens", type=Path, help="the corpus as tokens, if that has been made")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        args.work = Path(folder)
        if args.tokens:
            (args.work / "tokens.txt").symlink_to(args.tokens.resolve())
        for name in args.only:
            parts[name](args)
