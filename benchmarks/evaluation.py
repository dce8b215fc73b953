"""Time `evaluate` beside gensim, on vectors in memory, and check that the scores agree.

wordspectra's times include 3CosMul and the bootstrap, which gensim does not compute.
"""

import argparse
import tempfile
import time
from pathlib import Path

from gensim.models import KeyedVectors
from measure import WORDSPECTRA, best_seconds, process_cost

import wordspectra as ws
from wordspectra.evaluation.datasets import dataset_path
from wordspectra.evaluation.defaults import SIMILARITY_SETS


def row(task: str, vectors: ws.Embeddings, path: Path, sets: list[str], top: int, peer: float):
    options = [part for name in sets for part in ("--on", name)]
    command = process_cost(WORDSPECTRA, "evaluate", path, *options, "--top", top).seconds
    ours = best_seconds(lambda: ws.evaluate(vectors, on=sets, top=top), 2)
    print(f"| {task} | {ours:.2f} | {command:.2f} | {peer:.2f} | {peer / ours:.1f}x |", flush=True)


def main(args: argparse.Namespace) -> None:
    vectors = ws.load(args.vectors)
    peer = KeyedVectors(vectors.dim)
    peer.add_vectors(vectors.words, vectors.matrix)
    peer.fill_norms()
    print(f"{args.vectors.name}, {len(vectors):,} x {vectors.dim}\n")
    print("| task | Python, s | command, with loading, s | gensim, s | ratio, in Python |")
    print("| --- | --- | --- | --- | --- |")

    started = time.perf_counter()
    theirs = {
        name: peer.evaluate_word_pairs(dataset_path(name), restrict_vocab=len(vectors))[1][0]
        for name in SIMILARITY_SETS
    }
    seconds = time.perf_counter() - started
    row("seven similarity sets", vectors, args.vectors, list(SIMILARITY_SETS), args.top, seconds)
    report = ws.evaluate(vectors, on=SIMILARITY_SETS)
    scores = {name: (report.value(name), 100 * theirs[name]) for name in SIMILARITY_SETS}

    lines = dataset_path("google").read_text().splitlines()
    questions = [line for line in lines if not line.startswith(":")]
    with tempfile.TemporaryDirectory() as folder:
        sample = str(Path(folder, "sample.txt"))
        Path(sample).write_text("\n".join([": sample", *questions[:: args.every]]))
        started = time.perf_counter()
        accuracy, _ = peer.evaluate_word_analogies(sample, restrict_vocab=args.top)
        seconds = (time.perf_counter() - started) * args.every
        ours = ws.evaluate(vectors, on=sample, top=args.top).value(sample)
    scores[f"google, 1 question in {args.every}"] = ours, 100 * accuracy
    scaled = f" (gensim scaled from 1 question in {args.every})" if args.every > 1 else ""
    row(f"Google, top {args.top:,}{scaled}", vectors, args.vectors, ["google"], args.top, seconds)

    print("\n| set | wordspectra | gensim |\n| --- | --- | --- |")
    for name, (ours, gensims) in scores.items():
        print(f"| {name} | {ours:.3f} | {gensims:.3f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--top", type=int, default=300_000)
    parser.add_argument("--every", type=int, default=1, help="time gensim on 1 question in N")
    main(parser.parse_args())
