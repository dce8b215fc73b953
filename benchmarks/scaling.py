"""Train within a memory budget and on Dask; and with --only, on much larger inputs."""

import argparse
import logging
import string
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, nullcontext
from filecmp import cmp
from itertools import repeat
from pathlib import Path

import numpy as np
import psutil
from measure import WORDSPECTRA, print_table, process_cost

import wordspectra as ws
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.window import Window
from wordspectra.runtime.workers import LocalWorkers

LETTERS = string.ascii_lowercase.encode()
BUDGET = "450MB"


def train(corpus, output, *options):
    """Seconds, peak GB, and MB sent on any network interface."""
    sent = psutil.net_io_counters().bytes_sent
    cost = process_cost(WORDSPECTRA, "train", corpus, "-o", output, "--min-count", 10, *options)
    return cost.seconds, cost.peak_bytes / 1e9, (psutil.net_io_counters().bytes_sent - sent) / 1e6


@contextmanager
def cluster_of(workers):
    """The options for a new cluster of one-thread workers. The client gets as many threads."""
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        options = {"dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
        scheduler = stack.enter_context(LocalCluster(n_workers=0, host="127.0.0.1", **options))
        client, address = stack.enter_context(Client(scheduler)), scheduler.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard"]
        for _ in range(workers):
            worker = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(worker.kill)
        client.wait_for_workers(workers)
        client.run(exec, "import wordspectra.training.pipeline")  # as in a cluster that is in use
        yield ["--cluster", address, "--threads", workers]


def budget_and_cluster(args):
    """Medians of runs taken in turn."""
    ways = {
        "no option": lambda: nullcontext([]),
        f"`--memory {BUDGET}`": lambda: nullcontext(["--memory", BUDGET]),
        "one worker": lambda: cluster_of(1),
        "two workers": lambda: cluster_of(2),
    }
    outputs = [args.work / f"{number}.safetensors" for number in range(len(ways))]

    def run(way, output):
        with way() as options:
            return train(args.corpus, output, *options)

    rounds = [list(map(run, ways.values(), outputs, strict=True)) for _ in range(args.rounds)]
    medians = np.median(rounds, axis=0)
    local, _, one, two = medians[:, 0]
    same = [cmp(outputs[0], output, shallow=False) for output in outputs]
    print_table(
        ["run", "seconds", "times the first", "peak GB", "MB sent", "same bytes"],
        [
            [name, f"{seconds:.1f}", f"{seconds / local:.2f}", f"{peak:.3f}", f"{sent:.0f}", alike]
            for name, (seconds, peak, sent), alike in zip(ways, medians, same, strict=True)
        ],
    )
    print(f"Two workers are {one / two:.2f} times as fast as one.\n")


def report(corpus, args, memory):
    output = args.work / "vectors.safetensors"
    seconds, peak, _ = train(corpus, output, "--memory", memory)
    vectors = ws.load(output)
    sizes = vectors.settings["corpus_words"], len(vectors), vectors.settings["cells"]
    row = [memory, *(f"{size:,}" for size in sizes), f"{seconds:.1f}", f"{peak:.2f}"]
    print_table(["--memory", "words", "vocabulary", "non-zeros", "seconds", "peak GB"], [row])


def write_varied_copies(corpus, path):
    """Each copy deals every line's words into another order, which makes new pairs, and puts one
    line in ten through a cipher of its own, which makes new words."""
    with path.open("wb") as out:
        for copy in range(1, 11):
            cipher = bytes.maketrans(LETTERS, LETTERS[copy:] + LETTERS[:copy])
            with corpus.open("rb") as lines:
                for number, line in enumerate(lines):
                    words = (line.translate(cipher) if number % 10 == copy - 1 else line).split()
                    out.write(b" ".join(b" ".join(words[i::copy]) for i in range(copy)) + b"\n")


def tenfold(args):
    path = args.tenfold or args.work / "tenfold.txt"
    if not path.exists():
        write_varied_copies(args.corpus, path)
    report(path, args, "4GB")


def long_tail(args):
    """50 MB of the corpus, and 30M distinct ids."""
    path = args.work / "tail.txt"
    random = np.random.default_rng(0)
    with path.open("wb") as out:
        with args.corpus.open("rb") as lines:
            out.writelines(lines.readlines(50_000_000))
        for _ in range(300):
            out.write(random.bytes(600_000).hex(" ", 6).encode() + b"\n")
    report(path, args, "1GB")


def past_31_bits(_):
    """One word, and one cell, pass 2^31 as well. The counts must be one text's times the copies."""
    text, copies = ("a " * 61 + "b a c\n") * 1024, 36_000

    def counted(texts):
        corpus = ws.encode(texts, workers=LocalWorkers(memory="2GB"))
        words = tally_words(corpus, min_count=1)
        cells = count(corpus, words, Window()).to_scipy().toarray()
        return np.concatenate([[corpus.word_count], words.counts, cells.ravel()], dtype=np.int64)

    found, expected = counted(repeat(text, copies)), counted([text]) * copies
    row = [f"{found[0]:,}", f"{found[4:].max():,}", np.array_equal(found, expected)]
    print_table(["tokens streamed", "largest cell", "every total exact"], [row])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (budget_and_cluster, long_tail, tenfold, past_31_bits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=["budget_and_cluster"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--tenfold", type=Path, help="where to keep the ten copies between runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        args.work = Path(folder)
        for name in args.only:
            parts[name](args)
