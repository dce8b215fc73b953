"""Train wordspectra, skip-gram and fastText on one corpus, and compare time, memory and scores.

All get the same tokens, and each is timed as a whole process. A peer's cost and scores are kept in
the work folder and reused, so a second run trains wordspectra alone.

The named sets come from WORDSPECTRA_DATA or the cache, as for `evaluate`. SETS is a folder of the
others, each as a TSV file. A column is left out if it has no file:

    similarity/LANGUAGE/*       rated pairs, for languages other than English
    meaning/thesaurus-LANGUAGE  a word and its synonyms
    meaning/categories-*        a category and a word, in English
    sts/stsb-LANGUAGE-dev       two sentences and a rating
"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from measure import WORDSPECTRA, Cost, median_costs, print_table, process_cost
from peers import NAMES, peer_cost, write_tokens

import wordspectra as ws
from wordspectra.evaluation.defaults import SIMILARITY_SETS

CHARTED = {
    "similarity": "word similarity",
    "semantic": "analogies of meaning",
    "syntactic": "analogies of form",
    "synonyms": "a synonym in the top ten",
}


class Column(NamedTuple):
    """The mean over `sets` of one of `evaluate`'s scores."""

    sets: list
    measure: str
    section: str = ""


class Result(NamedTuple):
    name: str
    cost: Cost
    scores: dict[str, float]


def scorecard(folder, language):
    def files(pattern):
        return sorted(folder.glob(f"{pattern}.tsv"))

    def english(sets):
        return list(sets) if language == "en" else []

    pairs = english(SIMILARITY_SETS) or files(f"similarity/{language}/*")
    columns = {
        "similarity": Column(pairs, "spearman"),
        "semantic": Column(english(["google"]), "3cosadd", "semantic"),
        "syntactic": Column(english(["google"]), "3cosadd", "syntactic"),
        "MSR": Column(english(["msr"]), "3cosadd"),
        "synonyms": Column(files(f"meaning/thesaurus-{language}"), "other-stem-hit@10"),
        "categories": Column(english(files("meaning/categories-*")), "precision@5"),
        "sentences": Column(files(f"sts/stsb-{language}-dev"), "sif-spearman"),
    }
    return {name: column for name, column in columns.items() if column.sets}


def scores(path, args):
    columns = scorecard(args.sets, args.language)
    sets = dict.fromkeys(each for column in columns.values() for each in column.sets)
    report = ws.evaluate(path, on=list(sets), threads=args.threads)
    return {
        name: fmean(report.value(each, section, measure=measure) for each in sets)
        for name, (sets, measure, section) in columns.items()
    }


def shared_options(args):
    return ["--dim", args.dim, "--min-count", args.min_count, "--threads", args.threads]


def kept(path, make):
    if not path.exists():
        path.write_text(json.dumps(make()))
    return json.loads(path.read_text())


def train_peer(peer, args):
    """`skipgram-5` is five epochs. `skipgram-5-20` is their cost, scaled from 1/20 of one."""
    system, epochs, *part = peer.split("-")
    output = ["--part", *part] if part else ["--output", args.work / f"{peer}.bin"]

    def train():
        print(f"running {peer}", file=sys.stderr)
        options = ["--epochs", epochs, *output, *shared_options(args)]
        return asdict(peer_cost(system, args.tokens, *options))

    name = NAMES[system] + f", {epochs} epochs" * (epochs != "5") + " (time scaled)" * bool(part)
    return name, Cost(**kept(args.work / f"{peer}.json", train))


def score_peer(peer, args):
    vectors = args.work / f"{peer}.bin"
    record = vectors.with_suffix(".scores.json")
    return kept(record, lambda: scores(vectors, args) if vectors.exists() else {})


def draw(results, path):
    from matplotlib.figure import Figure

    columns = [column for column in CHARTED if column in results[0].scores]
    figure = Figure(figsize=(2.4 * len(columns), 3.1), layout="constrained")
    panels = figure.subplots(1, len(columns), sharex=True, squeeze=False)[0]
    for axes, column in zip(panels, columns, strict=True):
        for (name, cost, score), marker in zip(results, "*osD^vP", strict=False):
            if score:
                size = 16 if marker == "*" else 8
                axes.plot(cost.cpu_seconds, score[column], marker, markersize=size, label=name)
        axes.set(title=CHARTED[column], xscale="log", xlabel="CPU seconds to train")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.margins(0.15)
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("score")
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    figure.savefig(path, dpi=110)


def main(args):
    args.work /= f"{args.corpus.stem}-{args.dim}-{args.min_count}-{args.threads}"
    args.work.mkdir(parents=True, exist_ok=True)
    args.tokens = write_tokens(args.corpus, args.work / "tokens.txt")
    output = args.work / "wordspectra.safetensors"
    command = [WORDSPECTRA, "train", args.tokens, "--pretokenized", "-o", output, "--force"]
    trained = [train_peer(peer, args) for peer in args.peers]
    [ours] = median_costs([lambda: process_cost(*command, *shared_options(args))], args.rounds)
    results = [Result("wordspectra", ours, scores(output, args))]
    for peer, (name, cost) in zip(args.peers, trained, strict=True):
        results.append(Result(name, cost, score_peer(peer, args)))
    columns = list(results[0].scores)
    rows = [
        [
            name,
            f"{cost.cpu_seconds:,.1f}",
            f"{cost.cpu_seconds / ours.cpu_seconds:.0f}",
            f"{cost.peak_bytes / 1e9:.2f}",
            *(f"{score[column]:.1f}" if score else "" for column in columns),
        ]
        for name, cost, score in results
    ]
    print_table([args.corpus.name, "CPU seconds", "times ours", "peak GB", *columns], rows)
    draw(results, args.work / "quality-time.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="text in UTF-8, a paragraph a line")
    parser.add_argument("sets", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--work", type=Path, default=Path(__file__).with_name("runs"))
    parser.add_argument(
        "--peers",
        nargs="*",
        default=["skipgram-5", "fasttext-5"],
        metavar="SYSTEM-EPOCHS[-PART]",
        help="with PART, the time is scaled from 1/PART of one epoch, and there are no scores",
    )
    parser.add_argument("--dim", type=int, default=200)
    parser.add_argument("--min-count", type=int, default=10)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="runs of wordspectra, for a median")
    main(parser.parse_args())
