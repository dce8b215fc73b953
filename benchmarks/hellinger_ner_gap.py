"""Why H-PCA scores lower on CoNLL-2003 here than in Lebret and Collobert 2014.

Varies the size of the corpus, how it is cut, whether it holds news, and what is counted.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np
import polars as pl
from measure import print_table

import wordspectra as ws
from wordspectra.formats.sets.conll import read_conll
from wordspectra.formats.sets.entity_tags import mentions_of
from wordspectra.tasks.lexicon import Lexicon

# Initials, numbers, compounds, the possessive and each mark, as CoNLL has them.
TOKEN = r"(?:\p{L}\.){2,}|\d+(?:[.,:/]\d+)+|\w+(?:[-&]\w+)*|'s\b|\S"
PAPER_DIM, PAPER_MIN_COUNT = 50, 100


@dataclass(frozen=True)
class Variant:
    every: int = 1  # every nth line of the corpus is read
    punctuation: bool = False
    fold_digits: bool = False
    news: bool = False
    two_sided: bool = False


AS_CONLL = {"punctuation": True, "fold_digits": True}
VARIANTS = {
    **{f"1/{n} of the lines": Variant(n) for n in (8, 4, 2, 1)},
    "punctuation kept": Variant(punctuation=True),
    "digits folded": Variant(fold_digits=True),
    "cut as CoNLL": Variant(**AS_CONLL),
    "with CoNLL's training text": Variant(news=True),
    "cut as CoNLL, with its training text": Variant(news=True, **AS_CONLL),
    "cut as CoNLL, with its text, both neighbours": Variant(news=True, two_sided=True, **AS_CONLL),
}


def sentences_of(path):
    return [sentence for document in read_conll(path) for sentence in document]


def cut_as_conll(corpus, path):
    lines = pl.scan_lines(corpus).select(
        pl.first().str.replace_all("’", "'").str.extract_all(TOKEN).list.join(" ")
    )
    lines.sink_csv(path, include_header=False, quote_style="never")


def train(variant, corpus, news, work):
    if variant.punctuation:
        if not (cut := work / "cut.txt").exists():
            cut_as_conll(corpus, cut)
        corpus = cut
    if variant.every > 1:
        with corpus.open("rb") as lines, (corpus := work / "part.txt").open("wb") as part:
            part.writelines(line for n, line in enumerate(lines) if n % variant.every == 0)
    return ws.train(
        [corpus, *[news] * variant.news],
        method="hpca",
        dim=PAPER_DIM,
        two_sided=variant.two_sided,
        pretokenized=variant.punctuation,
        lowercase=True,
        fold_digits=variant.fold_digits,
    )


def counts_of(tokens, lexicon):
    rows = lexicon.vectors.vocabulary.rows([*map(lexicon.word, tokens)])
    return np.where(rows >= 0, lexicon.vectors.counts[rows], 0)


def measure(name, vectors, sets, seeds):
    sentences = sentences_of(sets["test"])
    tokens = (token for s in sentences for a, b, _ in s.mentions for token in s.tokens[a:b])
    scores = [ws.tune(vectors, task="ner", seed=seed, **sets).score for seed in range(seeds)]
    return [
        name,
        f"{vectors.settings['corpus_words'] / 1e6:.0f}M",
        f"{np.mean(counts_of(tokens, Lexicon(vectors)) >= PAPER_MIN_COUNT):.0%}",
        f"{mean(scores):.1f}",
    ]


def print_misses(hpca, glove, sets):
    """The test entities that each set of vectors misses, by how well our corpus knows them."""
    lexicon, misses = Lexicon(hpca), defaultdict(list)
    runs = [ws.tune(vectors, task="ner", **sets).predictions for vectors in (hpca, glove)]
    for sentence, *tags in zip(sentences_of(sets["test"]), *runs, strict=True):
        for mention in sentence.mentions:
            rarest = counts_of(sentence.tokens[slice(*mention[:2])], lexicon).min()
            band = max(least for least in (0, 5, PAPER_MIN_COUNT) if least <= rarest)
            misses[band].append([mention not in mentions_of(found) for found in tags])
    rows = ([band, len(misses[band]), *np.sum(misses[band], 0)] for band in sorted(misses))
    print_table(["uses of its rarest word, from", "entities", "H-PCA misses", "GloVe misses"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text, a paragraph a line")
    parser.add_argument("--glove", type=Path, required=True, help="glove.6B.50d.txt")
    parser.add_argument("--conll", type=Path, nargs=3, required=True, help="train, dev and test")
    parser.add_argument("--work", type=Path, required=True, help="a folder for copies of the text")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    sets = dict(zip(("train", "dev", "test"), options.conll, strict=True))
    news = options.work / "news.txt"
    news.write_text("".join(" ".join(s.tokens) + "\n" for s in sentences_of(sets["train"])))
    rows = (
        measure(name, train(variant, options.corpus, news, options.work), sets, options.seeds)
        for name, variant in VARIANTS.items()
    )
    print_table(["corpus", "tokens", "entity tokens seen 100 times", "F1"], rows)
    print_misses(train(Variant(), options.corpus, news, options.work), options.glove, sets)


if __name__ == "__main__":
    main()
