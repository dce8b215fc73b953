"""The wall time and peak memory of `train`, beside an older checkout and beside gensim.

Each run is a whole process on every core, from raw text, with a minimum count of 10. Runs that are
compared take turns, and the figures are their medians.
"""

import argparse
import filecmp
import random
import sys
import tempfile
from functools import partial
from itertools import accumulate
from pathlib import Path

from measure import median_costs, print_table, process_cost
from peers import peer_cost, write_tokens

from wordspectra.runtime.threads import thread_count

MIN_COUNT = 10
BUDGET = "450MB"
SMALL_WORDS = 100_000
SESSIONS, ITEMS = 400_000, 50_000
EPOCH_PART = 40
SCAN = "import sys, gensim; gensim.models.Word2Vec().scan_vocab(corpus_file=sys.argv[1])"


def train(corpus, output, *options, source=None):
    """`source` is the src folder of another checkout."""
    output.unlink(missing_ok=True)
    python = ["env", f"PYTHONPATH={source}", sys.executable] if source else [sys.executable]
    command = ["-m", "wordspectra", "train", corpus, "-o", output, "--min-count", MIN_COUNT]
    return process_cost(*python, *command, *options)


def write_start(corpus, path):
    with corpus.open(encoding="utf-8") as lines, path.open("w", encoding="utf-8") as file:
        words = 0
        while words < SMALL_WORDS and (line := lines.readline()):
            words += len(line.split())
            file.write(line)
    return path


def write_sessions(path):
    """Lines of 2 to 8 ids. Each is drawn by Zipf's law, from a shelf that its line has chosen."""
    draw, shelves = random.Random(0), ITEMS // 100
    zipf = list(accumulate(1 / rank for rank in range(1, 101)))
    with path.open("w") as file:
        for _ in range(SESSIONS):
            shelf = range(draw.randrange(shelves), ITEMS, shelves)
            items = draw.choices(shelf, cum_weights=zipf, k=draw.randint(2, 8))
            print(*(f"p{item}" for item in items), file=file)
    return path


def compared(name, ours, other, theirs):
    seconds = [f"{cost.seconds:,.2f}" for cost in (ours, theirs)]
    peaks = [f"{cost.peak_bytes / 1e9:.2f}" for cost in (ours, theirs)]
    ratio = f"{theirs.seconds / ours.seconds:.2f}"
    return [name, seconds[0], peaks[0], other, seconds[1], peaks[1], ratio]


def against_older(args, folder):
    def both(corpus):
        run = partial(train, corpus, folder / "v.safetensors")
        return [run, partial(run, source=args.older)]

    start = write_start(args.corpora[0], folder / f"{SMALL_WORDS}-words.txt")
    median_costs(both(start), 1)  # so that both have compiled their kernels
    for corpus in [*args.corpora, start, write_sessions(folder / "ids.txt")]:
        ours, older = median_costs(both(corpus), args.rounds)
        yield compared(corpus.name, ours, "the older checkout", older)


def options(args, folder):
    corpus, usual = args.corpora[0], folder / "usual.safetensors"
    fewer = [2**n for n in range(10) if 2**n < thread_count(None)]
    names = [f"--memory {BUDGET}", *(f"--threads {count}" for count in fewer), "--phrases"]
    outputs = [folder / f"{n}.safetensors" for n in range(len(names))]
    runs = [partial(train, corpus, o, *n.split()) for n, o in zip(names, outputs, strict=True)]
    plain, *costs = median_costs([partial(train, corpus, usual), *runs], args.rounds)
    for name, output, cost in zip(names, outputs, costs, strict=True):
        same = ", the same bytes" * filecmp.cmp(usual, output, shallow=False)
        yield compared(f"`{name}`{same}", cost, "no option", plain)


def against_gensim(args, folder):
    corpus, output = args.corpora[0], folder / "v.safetensors"
    tokens = args.tokens or write_tokens(corpus, folder / "tokens.txt")
    settings = "--min-count", MIN_COUNT, "--threads", thread_count(None), "--part", EPOCH_PART
    runs = [
        partial(train, corpus, output),
        partial(peer_cost, "skipgram", tokens, *settings),
        partial(train, corpus, output, "--method", "hpca", "--dim", 50),
        partial(process_cost, sys.executable, "-c", SCAN, tokens),
    ]
    ours, skipgram, hpca, scan = median_costs(runs, args.rounds)
    yield compared(corpus.name, ours, f"skip-gram, scaled from 1/{EPOCH_PART} epoch", skipgram)
    yield compared("`--method hpca --dim 50`", hpca, "gensim's vocabulary scan", scan)


if __name__ == "__main__":
    tables = {"older": against_older, "options": options, "gensim": against_gensim}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("corpora", type=Path, nargs="+", help="only `older` reads past the first")
    parser.add_argument("--older", type=Path, help="the src folder of the older checkout")
    parser.add_argument("--tokens", type=Path, help="the first corpus as tokens, if they are made")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if args.table == "older" and not args.older:
        parser.error("`older` needs --older")
    header = ["train", "seconds", "peak GB", "against", "its seconds", "its GB", "times as fast"]
    with tempfile.TemporaryDirectory() as name:
        print_table(header, tables[args.table](args, Path(name)))
