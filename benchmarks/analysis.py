"""Measure `concordance`, `why`, `compare` and `axis`: their calibration, and their speed.

NOVELS is a table with the columns year, author and text.
"""

import argparse
import random
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from measure import WORDSPECTRA, process_cost
from scipy.stats import spearmanr

import wordspectra as ws
from wordspectra.analysis.comparison import estimate_changes
from wordspectra.analysis.estimation.significance import false_discovery_rates
from wordspectra.analysis.sampling.measurements import Study
from wordspectra.corpus.tally import tally_words
from wordspectra.tokens import Tokenizer

POLES = {
    "3 seeds": ("he,him,man", "she,her,woman"),
    "8 seeds": (
        "he,him,himself,man,father,son,brother,boy",
        "she,her,herself,woman,mother,daughter,sister,girl",
    ),
    "rich and poor": ("rich,wealthy,wealth,luxury", "poor,poverty,beggar"),
}
PERIODS = ("--by", "year", "--bins", "1860,1880,1900", "--unit", "author")
SWAPPED, TOP = 20, 25


def dealt(study: Study, groups: int, seed: int) -> Study:
    """The samples of an undivided study, dealt at random into groups.

    A sample's vectors do not depend on its group, so this spares training again for each deal.
    """
    order = np.random.default_rng(seed).permutation(len(study.sample_groups))
    hands = np.array_split(order, groups)
    counts = np.zeros((len(study.space), groups), int)
    for rows, block in zip(study.rows, study.blocks, strict=True):
        for group, hand in enumerate(hands):
            for uses in (block[sample].read() for sample in hand):
                counts[rows.start + uses.rows, group] += uses.counts
    return replace(
        study,
        by="deal",
        groups=[replace(study.groups[0], name=str(group)) for group in range(groups)],
        sample_groups=np.repeat(range(groups), list(map(len, hands))),
        counts=counts,
        documents=counts,
        blocks=[[block[sample] for sample in order] for block in study.blocks],
        alignment=study.alignment._replace(origins=study.alignment.origins[order]),
    )


def deals(args: argparse.Namespace) -> None:
    """Deal the authors at random: nothing should be flagged, and intervals should hold zero."""
    study = ws.study(args.novels, unit="author", threads=args.threads)
    flagged, compared = [], []
    for seed in range(10):
        p = estimate_changes(dealt(study, 4, seed), min_count=10).p
        flagged.append(int(np.sum(false_discovery_rates(p) <= 0.05)))
        compared.append(len(p))
    print(
        f"four groups: {flagged} flagged, {sum(flagged) / sum(compared):.4%} of {sum(compared):,}"
    )

    spread = np.flatnonzero(study.documents[:, 0] >= 40)
    for name, poles in POLES.items():
        held = []
        for seed in range(args.deals):
            rows = random.Random(seed).sample(spread[100:].tolist(), 50)
            axis = ws.axis(dealt(study, 2, seed), study.space.vocabulary.at(rows), poles=poles)
            held += [each.low <= 0 <= each.high for each in axis.differences]
        print(f"two groups, {name}: {np.mean(held):.1%} of {len(held):,} intervals hold zero")


def planted(args: argparse.Namespace) -> None:
    """Deal the authors into four groups, and exchange ten pairs of words in one of them."""
    table, pattern = pl.read_csv(args.novels), Tokenizer().pattern
    by_rank = tally_words(ws.encode(table), min_count=10).words[slice(*args.ranks)]
    for seed in range(args.deals):
        draw = random.Random(seed)
        authors = sorted(set(table["author"]))
        group_of = {
            name: "abcd"[n % 4] for n, name in enumerate(draw.sample(authors, len(authors)))
        }
        swapped: list[str] = []
        while len(swapped) < SWAPPED:  # words that 20 novels use in lower case, and so no names
            word = draw.choice(by_rank)
            if word not in swapped and table["text"].str.contains(f" {word} ").sum() >= 20:
                swapped.append(word)
        partner = dict(zip(swapped, swapped[::-1], strict=True))
        groups = [group_of[author] for author in table["author"]]
        texts = [
            pattern.sub(lambda m, p=partner: p.get(m[0].lower(), m[0]), text) if g == "a" else text
            for g, text in zip(groups, table["text"], strict=True)
        ]
        changed = table.with_columns(group=pl.Series(groups), text=pl.Series(texts))
        result = ws.compare(changed, by="group", unit="author", threads=args.threads)
        found = [entry for entry in result.words[:TOP] if entry.word in partner]
        print(
            f"{len(found)} of {SWAPPED} in the top {TOP}, {sum(e.flagged for e in found)} flagged; "
            f"{len(result.flagged)} flagged in all; missed:",
            *sorted(partner.keys() - {entry.word for entry in found}),
        )


def repeats(args: argparse.Namespace) -> None:
    """Random halves of a text's lines, with 5% of one half's lines repeated five more times."""
    draw, lines = random.Random(0), args.text.read_text(encoding="utf-8").splitlines()
    draw.shuffle(lines)
    a, b = lines[::2], lines[1::2]
    b += draw.sample(b, len(b) // 20) * 5
    draw.shuffle(b)
    print(ws.compare(["\n".join(a)], ["\n".join(b)], threads=args.threads))


def semeval(args: argparse.Namespace) -> None:
    """Spearman's correlation with graded change. The folder has old.txt, new.txt and gold.tsv."""
    old, new, gold = (args.folder / name for name in ("old.txt", "new.txt", "gold.tsv"))
    result = ws.compare(old, new, threads=args.threads)
    change = {entry.word: entry.change for entry in result.words}
    rows = [line.split("\t") for line in gold.read_text(encoding="utf-8").splitlines()]
    pairs = [(change[row[0].lower()], float(row[1])) for row in rows if row[0].lower() in change]
    score = spearmanr(*zip(*pairs, strict=True)).statistic
    print(f"{score:.2f} on {len(pairs)} of {len(rows)} words")


def speed(args: argparse.Namespace) -> None:
    """Time each whole command on the saved corpus, as a median."""
    with tempfile.TemporaryDirectory() as folder:
        corpus, kept = Path(folder, "corpus.safetensors"), Path(folder, "kept.safetensors")
        process_cost(WORDSPECTRA, "encode", args.novels, "-o", corpus)
        words = tally_words(ws.encode(corpus), min_count=10).words[500:1000:10]
        commands = {
            "concordance": ("concordance", corpus, "railway"),
            "why": ("why", corpus, "railway", "coach"),
            "compare": ("compare", corpus, *PERIODS, "-o", kept),
            "compare, every word as JSON": ("compare", corpus, *PERIODS, "--json"),
            "compare, a second word": ("compare", kept, "--word", words[0]),
            "axis, 50 words": ("axis", corpus, *words, "--poles", *POLES["3 seeds"], *PERIODS),
        }
        budget = ("--memory", args.memory) if args.memory else ()
        for name, command in commands.items():
            costs = [process_cost(WORDSPECTRA, *command, *budget) for _ in range(args.runs)]
            seconds = statistics.median(cost.seconds for cost in costs)
            print(f"{name}: {seconds:.2f} s, {max(c.peak_bytes for c in costs) / 1e6:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int)
    subparsers = parser.add_subparsers(required=True)

    def add(function, path):
        command = subparsers.add_parser(function.__name__, description=function.__doc__)
        command.set_defaults(function=function)
        command.add_argument(path, type=Path)
        return command

    add(deals, "novels").add_argument("--deals", type=int, default=40, help="for the axes")
    command = add(planted, "novels")
    command.add_argument("--ranks", type=int, nargs=2, default=(500, 3_000), help="to swap")
    command.add_argument("--deals", type=int, default=3)
    add(repeats, "text")
    add(semeval, "folder")
    command = add(speed, "novels")
    command.add_argument("--memory")
    command.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    arguments.function(arguments)
