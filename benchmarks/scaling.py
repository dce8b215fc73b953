"""Train within a memory budget, on ten times a corpus, on Dask, and past 2^31 tokens."""

import argparse
import string
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from itertools import chain, repeat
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
HEADER = [
    "run",
    "words",
    "vocabulary",
    "non-zeros",
    "seconds",
    "peak GB",
    "same vectors",
    "MB moved",
]


def train(name, corpus, args, *options):
    output, first = args.work / "vectors.safetensors", args.work / "first.safetensors"
    moved = -psutil.net_io_counters().bytes_sent
    cost = process_cost(WORDSPECTRA, "train", corpus, "-o", output, "--min-count", 10, *options)
    moved += psutil.net_io_counters().bytes_sent
    vectors = ws.load(output)
    sizes = vectors.settings["corpus_words"], len(vectors), vectors.settings["cells"]
    if not first.exists():
        first.write_bytes(output.read_bytes())
    same = first.read_bytes() == output.read_bytes() if corpus == args.corpus else ""
    spent = f"{cost.seconds:.1f}", f"{cost.peak_bytes / 1e9:.2f}"
    return [name, *(f"{size:,}" for size in sizes), *spent, same, f"{moved / 1e6:.0f}"]


def budget(args):
    yield train("`--memory 1GB`", args.corpus, args, "--memory", "1GB")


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
    yield train("ten varied copies, `--memory 4GB`", path, args, "--memory", "4GB")


def long_tail(args):
    path = args.work / "tail.txt"
    random = np.random.default_rng(0)
    with path.open("wb") as out:
        with args.corpus.open("rb") as lines:
            out.writelines(lines.readlines(50_000_000))
        for _ in range(300):
            out.write(random.bytes(600_000).hex(" ", 6).encode() + b"\n")
    yield train("50 MB and 30M distinct ids, `--memory 1GB`", path, args, "--memory", "1GB")


def cluster(args):
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        scheduler = stack.enter_context(LocalCluster(n_workers=0, dashboard_address="127.0.0.1:0"))
        client, address = stack.enter_context(Client(scheduler)), scheduler.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard"]
        for workers in (1, 2):
            worker = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(worker.kill)
            client.wait_for_workers(workers)
            options = "--cluster", address, "--threads", workers
            yield train(f"{workers} one-thread worker(s)", args.corpus, args, *options)


def past_31_bits():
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
    parts = {part.__name__: part for part in (budget, cluster, long_tail, tenfold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*parts, "past_31_bits"])
    parser.add_argument("--tenfold", type=Path, help="where to keep the ten copies between runs")
    args = parser.parse_args()
    if chosen := [part for name, part in parts.items() if name in (args.only or parts)]:
        with tempfile.TemporaryDirectory() as folder:
            args.work = Path(folder)
            first = train("default", args.corpus, args)
            print_table(HEADER, chain([first], *(part(args) for part in chosen)))
    if not args.only or "past_31_bits" in args.only:
        past_31_bits()
