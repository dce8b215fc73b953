"""Measure `compare`, `why` and the explorer, each through the command as a user runs it."""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from itertools import accumulate, pairwise
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import polars as pl
from measure import WORDSPECTRA, process_cost

import wordspectra as ws
from wordspectra.corpus.tally import tally_words
from wordspectra.tokens import Tokenizer

PAIRS, TOP = 20, 50


def run_compare(a: Path, b: Path, *options: object) -> dict:
    with tempfile.TemporaryFile("w+") as output:
        cost = process_cost(WORDSPECTRA, "compare", a, b, "--json", *options, stdout=output)
        output.seek(0)
        result = json.load(output)
    print(
        f"{result['a']['word_count']:,} and {result['b']['word_count']:,} words: "
        f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s; "
        f"{result['flagged']:,} of {result['compared']:,} words flagged "
        f"({result['flagged'] / result['compared']:.2%})"
    )
    return result


def split_articles(args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """The lines of two parts of the corpus."""
    lines = args.corpus.read_text(encoding="utf-8").split("\n")
    rows = args.articles.read_text(encoding="utf-8").splitlines()
    bounds = list(pairwise(accumulate((int(row.split("\t")[2]) for row in rows), initial=0)))
    bounds = bounds[:: args.every]
    if not args.in_order:
        random.Random(args.seed).shuffle(bounds)
    cut = int(len(bounds) * args.share)
    a, b = (
        [line for start, stop in sorted(part) for line in lines[start:stop]]
        for part in (bounds[:cut], bounds[cut:])
    )
    return a, b


def swap_words(lines: list[str], words: list[str]) -> list[str]:
    """Exchange the first of `words` with the last, and so on inwards."""
    partner, word = dict(zip(words, words[::-1], strict=True)), Tokenizer().pattern
    touched = pl.Series(lines).str.contains_any(words, ascii_case_insensitive=True)
    return [
        word.sub(lambda found: partner.get(found[0].lower(), found[0]), line) if swap else line
        for line, swap in zip(lines, touched, strict=True)
    ]


def planted(args: argparse.Namespace) -> None:
    """Split a corpus by article, and compare the parts as they are, or with words swapped in one.

    Each part is one plain file, so `compare` is not told where the articles end.
    """
    lines_a, lines_b = split_articles(args)
    with tempfile.TemporaryDirectory() as folder:
        a, b = Path(folder, "a.txt"), Path(folder, "b.txt")
        a.write_text("\n".join(lines_a), encoding="utf-8")
        if args.null:
            b.write_text("\n".join(lines_b), encoding="utf-8")
            first = run_compare(a, b, "--top", 10)["words"]
            print("first:", *(f"{entry['word']} ({entry['change']:.2f})" for entry in first))
            return
        middling = tally_words(ws.encode(a), min_count=1).words[slice(*args.ranks)]
        usable = [word for word in middling if word.isascii() and word.isalpha()]
        swapped = random.Random(args.seed).sample(usable, 2 * PAIRS)
        b.write_text("\n".join(swap_words(lines_b, swapped)), encoding="utf-8")
        first = run_compare(a, b, "--top", TOP)["words"]
    found = [entry for entry in first if entry["word"] in swapped]
    flagged = sum(entry["flagged"] for entry in found)
    print(f"{len(found)} of {len(swapped)} swapped words are in the top {TOP}; {flagged} flagged")
    print("missed:", *sorted(set(swapped) - {entry["word"] for entry in found}))


def compare(args: argparse.Namespace) -> None:
    """Time a comparison, with every word and its neighbours written as JSON."""
    for entry in run_compare(args.a, args.b)["words"][:TOP]:
        near = (", ".join(entry[f"neighbors_{side}"]) for side in "ab")
        figures = (entry[name] for name in ("word", "change", "low", "high", "count_a", "count_b"))
        print(*figures, *near, sep=" | ")


def why(args: argparse.Namespace) -> None:
    """Time the whole command on a saved corpus, best of three."""
    costs = [process_cost(WORDSPECTRA, "why", args.corpus, args.a, args.b) for _ in range(3)]
    print(f"why {args.a} {args.b}: {min(cost.seconds for cost in costs):.2f} s")


def explorer(args: argparse.Namespace) -> None:
    """Time each kind of request over HTTP, from the first one on."""
    words = random.Random(0).sample(ws.load(args.vectors).words, 30)
    requests = {
        "completion": [("complete", {"prefix": word[:2]}) for word in words],
        "neighbours and map": [("view", {"word": word}) for word in words],
        "analogy": [("view", {"a": words[0], "b": words[1], "c": word}) for word in words],
        "misspelt word": [("view", {"word": f"{word}qx"}) for word in words],
    }
    command = [WORDSPECTRA, "explore", args.vectors, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, client = server.stdout.readline().strip(), build_opener(ProxyHandler({}))
            for name, each in requests.items():
                times = []
                for path, query in each:
                    started = time.perf_counter()
                    client.open(f"{address}api/{path}?{urlencode(query)}").read()
                    times.append(1000 * (time.perf_counter() - started))
                print(f"{name}: median {statistics.median(times):.0f} ms, most {max(times):.0f} ms")
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    subparsers = parser.add_subparsers(required=True)

    def add(function, *paths):
        command = subparsers.add_parser(function.__name__, description=function.__doc__)
        command.set_defaults(function=function)
        for name in paths:
            command.add_argument(name, type=Path)
        return command

    command = add(planted, "corpus")
    command.add_argument("articles", type=Path, help="TSV; column 3 has each article's line count")
    command.add_argument("--null", action="store_true", help="swap nothing")
    command.add_argument("--in-order", action="store_true", help="cut once, not at random")
    command.add_argument("--share", type=float, default=0.5, help="of the articles, in part A")
    command.add_argument("--every", type=int, default=1, help="use 1 article in N")
    command.add_argument("--ranks", type=int, nargs=2, default=(2_000, 10_000), help="to swap")
    command.add_argument("--seed", type=int, default=0)
    add(compare, "a", "b")
    command = add(why, "corpus")
    command.add_argument("a")
    command.add_argument("b")
    add(explorer, "vectors")
    arguments = parser.parse_args()
    arguments.function(arguments)
