"""Why H-PCA scores lower on CoNLL-2003 here than in Lebret and Collobert 2014.

Varies the size of the corpus, how it is cut, whether it holds news, and what is counted.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np
import polars as pl
from measure import print_table

import wordspectra as ws
from wordspectra.formats.sets.conll import read_conll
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


def well_counted(vectors, sentences):
    """The percentage of tokens in entities that the corpus holds as often as the paper asks."""
    tokens = (token for s in sentences for a, b, _ in s.mentions for token in s.tokens[a:b])
    rows = vectors.vocabulary.rows([*map(Lexicon(vectors).word, tokens)])
    return 100 * np.mean((rows >= 0) & (vectors.counts[rows] >= PAPER_MIN_COUNT))


def measure(name, options):
    sets = dict(zip(("train", "dev", "test"), options.conll, strict=True))
    vectors = train(VARIANTS[name], options.corpus, options.work / "news.txt", options.work)
    scores = [ws.tune(vectors, task="ner", seed=n, **sets).score for n in range(options.seeds)]
    return [
        name,
        f"{vectors.settings['corpus_words'] / 1e6:.0f}M",
        f"{well_counted(vectors, sentences_of(sets['test'])):.0f}%",
        f"{mean(scores):.1f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text, a paragraph a line")
    parser.add_argument("--conll", type=Path, nargs=3, required=True, help="train, dev and test")
    parser.add_argument("--work", type=Path, required=True, help="a folder for copies of the text")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    news = (" ".join(sentence.tokens) + "\n" for sentence in sentences_of(options.conll[0]))
    (options.work / "news.txt").write_text("".join(news))
    header = ["corpus", "tokens", "entity tokens seen 100 times", "F1"]
    print_table(header, (measure(name, options) for name in VARIANTS))


if __name__ == "__main__":
    main()
