"""The figures of docs/building-on.md, docs/recipes.md and the thesaurus in docs/refining.md.

The named sets come from WORDSPECTRA_DATA or the cache, as for `evaluate`.
"""

import argparse
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from measure import WORDSPECTRA, print_table, process_cost
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import wordspectra as ws
from wordspectra.evaluation.defaults import SIMILARITY_SETS
from wordspectra.evaluation.sets import load_sets
from wordspectra.refinement.refining import describe

HELD_OUT = 5


def fields(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").split("\n") if line]


def scores(*spaces: ws.Embeddings) -> list[str]:
    """Mean similarity and Google's analogies, on the items that all of the spaces cover."""
    report = ws.evaluate(spaces, on=[*SIMILARITY_SETS, "google"])
    return [
        f"{report.value('mean', vectors=n):.1f} / {report.value('google', vectors=n):.1f}"
        for n in range(len(spaces))
    ]


def wordnet(folder: Path) -> tuple[list[list[str]], list[tuple[str, str]]]:
    """Its synsets and its pairs of antonyms, from the `data.*` files."""
    synsets, pointers = {}, []
    for letter, name in zip("nvar", ("noun", "verb", "adj", "adv"), strict=True):
        for line in (folder / f"data.{name}").read_text().splitlines():
            if not line.startswith(" "):
                cells = line.partition("|")[0].split()
                end = 4 + 2 * int(cells[3], 16)
                words = [re.sub(r"\(.*", "", word).replace("_", " ") for word in cells[4:end:2]]
                synsets[letter, cells[0]] = words
                for match in re.finditer(r"! (\d{8}) (\w) (\w\w)(\w\w)", " ".join(cells[end:])):
                    target = match[2].replace("s", "a"), match[1]
                    pointers.append((words[int(match[3], 16) - 1], target, int(match[4], 16) - 1))
    pairs = {tuple(sorted((word, synsets[target][place]))) for word, target, place in pointers}
    return [words for words in synsets.values() if len(words) > 1], sorted(pairs)


def thesaurus(args: argparse.Namespace) -> None:
    synonyms, antonyms = wordnet(args.wordnet)
    with tempfile.TemporaryDirectory() as folder:
        options, output = [], Path(folder, "refined.safetensors")
        for name, groups in (("synonyms", synonyms), ("antonyms", antonyms)):
            Path(folder, name).write_text("".join(", ".join(group) + "\n" for group in groups))
            options += [f"--{name}", Path(folder, name)]
            cost = process_cost(WORDSPECTRA, "refine", args.vectors, "-o", output, *options)
            print(f"{describe(ws.load(output))}\nThe command took {cost.seconds:.1f} s\n")

    sets = ["simlex999", "simverb3500"]
    tested = {word for each in load_sets(sets) for word in each.words()}
    lists = {
        "synonyms": [[word for word in group if word.lower() not in tested] for group in synonyms],
        "antonyms": [pair for pair in antonyms if not tested & {word.lower() for word in pair}],
    }
    print("With the words of both sets taken out of the lists:")
    print(describe(ws.refine(args.vectors, on=sets, **lists)))


def ndcg(similarities: np.ndarray, relevant: np.ndarray) -> float:
    discounts = 1 / np.log2(np.arange(2, 12))
    found = np.take_along_axis(relevant, np.argsort(-similarities)[:, :10], axis=1)
    return 100 * np.mean(found @ discounts / (-np.sort(-relevant)[:, :10] @ discounts))


def bm25(documents: list[str], queries: list[str]) -> np.ndarray:
    words = CountVectorizer(token_pattern=r"\w+")
    counts = words.fit_transform(documents).toarray()
    holding, lengths = (counts > 0).sum(axis=0), counts.sum(axis=1, keepdims=True)
    rarity = np.log(1 + (len(counts) - holding + 0.5) / (holding + 0.5))
    weights = rarity * counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
    return words.transform(queries) @ weights.T


def prior(args: argparse.Namespace) -> None:
    documents, queries = (
        [row[-1] for row in fields(args.cranfield / f"{name}.tsv")] for name in ("docs", "queries")
    )
    relevant = np.zeros((len(queries), len(documents)))
    for query, document, grade in fields(args.cranfield / "qrels.tsv"):
        relevant[int(query) - 1, int(document) - 1] = int(grade) > 0
    train, test = (fields(args.imdb / f"{name}.tsv") for name in ("train", "test"))
    labels, reviews = zip(*random.Random(1).sample(train, 2000), strict=True)
    test_labels, test_reviews = zip(*test, strict=True)
    matching = bm25(documents, queries)
    print(f"BM25: {ndcg(matching, relevant):.1f}\n")

    def search(vectors: ws.Embeddings) -> list[str]:
        cosines = normalize(vectors.embed(queries)) @ normalize(vectors.embed(documents)).T
        both = cosines + matching / matching.max(axis=1, keepdims=True)
        return [f"{ndcg(each, relevant):.1f}" for each in (cosines, both)]

    def sentiment(vectors: ws.Embeddings) -> str:
        model = LogisticRegression(alpha=0.1).fit(normalize(vectors.embed(reviews)), labels)
        return f"{100 * model.score(normalize(vectors.embed(test_reviews)), test_labels):.1f}"

    def similarity(vectors: ws.Embeddings, base: ws.Embeddings) -> str:
        return f"{ws.evaluate([vectors, base], on=SIMILARITY_SETS).value('mean'):.1f}"

    def rows(base: ws.Embeddings):
        alone = [ws.train(texts, dim=base.dim) for texts in (documents, reviews)]
        adapted = [ws.train(texts, prior=base) for texts in (documents, reviews)]
        yield "the prior", *search(base), sentiment(base), *[similarity(base, base)] * 2
        yield "the corpus", *search(alone[0]), sentiment(alone[1]), "", ""
        yield (
            "both",
            *search(adapted[0]),
            sentiment(adapted[1]),
            *(similarity(v, base) for v in adapted),
        )

    for path in args.priors:
        header = ["nDCG@10", "with BM25", "IMDB", "similarity, Cranfield", "similarity, IMDB"]
        print_table([path.name, *header], rows(ws.load(path)))


def daily(args: argparse.Namespace) -> None:
    """Each day adds 1% more lines. From the first, the new lines write `music` as `river`."""
    lines = args.corpus.read_text("utf-8").splitlines()
    random.Random(0).shuffle(lines)
    ends = [round(len(lines) / 1.01 ** (args.days - day)) for day in range(args.days + 1)]
    lines[ends[0] :] = [re.sub(r"\bmusic\b", "river", line) for line in lines[ends[0] :]]
    first = current = ws.train(lines[: ends[0]])

    def rows():
        nonlocal current
        for day, end in enumerate(ends[1:], 1):
            corpus = ws.encode(lines[:end])
            started = time.process_time()
            current = ws.train(corpus, align_to=current)
            middle = time.process_time()
            if day in (1, args.days):
                fresh = ws.train(corpus)
                seconds = f"{middle - started:.2f} / {time.process_time() - middle:.2f}"
                senses = (each.similarity("river", "music") for each in (first, current, fresh))
                yield (
                    day,
                    current.settings["alignment"]["mean_cosine"],
                    *scores(current, fresh),
                    seconds,
                    " / ".join(f"{cosine:.2f}" for cosine in senses),
                )

    header = ["day", "cosine with the day before", "aligned", "fresh", "CPU s, aligned / fresh"]
    print_table([*header, "river and music: day 0 / aligned / fresh"], rows())


def recommender(args: argparse.Namespace) -> None:
    """Each user's last five items are held out, and each is predicted from those before it."""
    events = pl.read_csv(args.ratings).sort("userId", "timestamp", maintain_order=True)
    known = events.filter(pl.int_range(pl.len(), 0, -1).over("userId") > HELD_OUT)
    sessions = events.group_by("userId", maintain_order=True).agg(pl.col("movieId").cast(str))
    cases = [(s[:-n], s[-n]) for s in sessions["movieId"].to_list() for n in range(1, HELD_OUT + 1)]
    popular = [item for item, _ in Counter(known["movieId"].cast(str)).most_common()]

    def hits(recommend) -> str:
        return f"{100 * np.mean([item in recommend(seen) for seen, item in cases]):.1f}"

    def by_popularity(seen: list[str]) -> list[str]:
        left_out = set(seen)
        return [item for item in popular[: len(seen) + 10] if item not in left_out][:10]

    def rows(name: str, vectors: ws.Embeddings):
        for last, popularity in ((1, 0), (3, 0), (3, 0.1), (3, 1)):
            options = {"together": True, "skip_unknown": True, "popularity": popularity}

            def recommend(seen: list[str], last=last, options=options) -> list[str]:
                return vectors.nearest(seen[-last:], exclude=seen, **options).words

            yield name, last, popularity, hits(recommend)

    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "ratings.csv")
        options = {"group_by": "userId", "order_by": "timestamp"}
        known.sort("timestamp", maintain_order=True).head(len(known) * 99 // 100).write_csv(log)
        yesterday = ws.train(log, **options)
        known.write_csv(log)
        fresh, today = ws.train(log, **options), ws.train(log, align_to=yesterday, **options)
    table = [
        ("popularity", "", "", hits(by_popularity)),
        *rows("fresh", fresh),
        *rows("aligned", today),
    ]
    print_table(["", "last items", "popularity", "hits in ten, %"], table)
    print("Mean cosine with the day before:", today.settings["alignment"]["mean_cosine"])


def baskets(args: argparse.Namespace) -> None:
    """The last fifth is held out, and one item of each basket is predicted from the others."""
    lines = args.groceries.read_text("utf-8").splitlines()
    split, draw = len(lines) * 4 // 5, random.Random(0)
    held_out = [[item.strip() for item in line.split(",")] for line in lines[split:]]
    cases = [draw.sample(basket, len(basket)) for basket in held_out if len(basket) > 2]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "baskets.csv").write_text("\n".join(lines[:split]), "utf-8")
        vectors = ws.train(Path(folder, "baskets.csv"), separator=",")
    suggestions = {"popularity": [[w for w in vectors if w not in b[1:]][:10] for b in cases]}
    for power in (0, 0.1, 1):
        options = {"together": True, "skip_unknown": True, "popularity": power}
        found = vectors.nearest([basket[1:] for basket in cases], **options)
        suggestions[f"vectors, popularity {power}"] = [each.words for each in found]
    for name, lists in suggestions.items():
        hits = [basket[0] in each for basket, each in zip(cases, lists, strict=True)]
        print(f"{name}: {100 * np.mean(hits):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for run, paths in (
        (thesaurus, ["vectors", "wordnet"]),
        (prior, ["cranfield", "imdb"]),
        (daily, ["corpus"]),
        (recommender, ["ratings"]),
        (baskets, ["groceries"]),
    ):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        for name in paths:
            command.add_argument(name, type=Path)
    commands.choices["prior"].add_argument("priors", type=Path, nargs="+")
    commands.choices["daily"].add_argument("--days", type=int, default=30)
    args = parser.parse_args()
    args.run(args)
