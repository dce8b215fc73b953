"""Train one of gensim's models on tokenised text: the process that other benchmarks time."""

import argparse
import json
import re
import sys
import tempfile
import time
from pathlib import Path

from measure import Cost, process_cost

WINDOW = 5
SUBSAMPLE = 1e-4
NAMES = {"cbow": "CBOW", "skipgram": "skip-gram", "fasttext": "fastText"}


def write_tokens(corpus: Path, path: Path) -> Path:
    """Lower-cased runs of letters and digits, unless an earlier run has left them there."""
    if not path.exists():
        partial = path.with_suffix(".partial")
        with corpus.open(encoding="utf-8") as lines, partial.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(re.findall(r"\w+", line.lower())) + "\n" for line in lines)
        partial.replace(path)
    return path


def peer_cost(system: str, tokens: Path, *options: object) -> Cost:
    """The cost of this script. With --part, that of the training it left out is added."""
    with tempfile.TemporaryFile("w+") as printed:
        cost = process_cost(sys.executable, __file__, system, tokens, *options, stdout=printed)
        printed.seek(0)
        seconds, cpu_seconds = json.loads(printed.read() or "[0, 0]")
    return Cost(cost.seconds + seconds, cost.cpu_seconds + cpu_seconds, cost.peak_bytes)


def train(args: argparse.Namespace) -> None:
    from gensim.models import FastText, Word2Vec

    kind = FastText if args.system == "fasttext" else Word2Vec
    objective = {} if args.system == "cbow" else {"sg": 1, "sample": SUBSAMPLE}
    sizes = {"vector_size": args.dim, "window": WINDOW, "min_count": args.min_count}
    model = kind(workers=args.threads, **sizes, **objective)
    # corpus_file is gensim's fastest input: its workers read the file without the GIL.
    tokens = str(args.tokens)
    model.build_vocab(corpus_file=tokens)
    words = model.corpus_total_words
    if args.part:
        wall, cpu = time.perf_counter(), time.process_time()
        _, read = model.train(corpus_file=tokens, total_words=words // args.part, epochs=1)
        left = args.epochs * words / read - 1
        print(json.dumps([left * (time.perf_counter() - wall), left * (time.process_time() - cpu)]))
    else:
        model.train(corpus_file=tokens, total_words=words, epochs=args.epochs)
    if args.output:
        model.wv.save_word2vec_format(str(args.output), binary=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=NAMES)
    parser.add_argument("tokens", type=Path)
    parser.add_argument("--output", type=Path)
    parser.add_argument("--dim", type=int, default=200)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--min-count", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument(
        "--part",
        type=int,
        help="train on 1/PART of one epoch, and print the wall and CPU seconds that were saved",
    )
    train(parser.parse_args())
