"""Train one peer on tokenised text and save its vectors: the process that `training.py` times."""

import argparse
from pathlib import Path

WINDOW = 5
SUBSAMPLE = 1e-4


def train_gensim(args: argparse.Namespace) -> None:
    from gensim.models import Word2Vec

    # corpus_file is gensim's fastest input: its workers read the file without the GIL.
    model = Word2Vec(
        corpus_file=str(args.tokens),
        sg=args.system == "skipgram",
        sample=SUBSAMPLE if args.system == "skipgram" else 1e-3,
        vector_size=args.dim,
        window=WINDOW,
        min_count=args.min_count,
        epochs=args.epochs,
        workers=args.threads,
    )
    model.wv.save_word2vec_format(str(args.output), binary=True)


def train_fasttext(args: argparse.Namespace) -> None:
    import fasttext
    from gensim.models import KeyedVectors

    model = fasttext.train_unsupervised(
        str(args.tokens),
        model="skipgram",
        dim=args.dim,
        ws=WINDOW,
        t=SUBSAMPLE,
        minCount=args.min_count,
        epoch=args.epochs,
        thread=args.threads,
        verbose=0,
    )
    vectors = KeyedVectors(args.dim)
    vectors.add_vectors(model.words, [model[word] for word in model.words])
    for word, count in zip(*model.get_words(include_freq=True), strict=True):
        vectors.set_vecattr(word, "count", count)
    vectors.save_word2vec_format(str(args.output), binary=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=["cbow", "skipgram", "fasttext"])
    parser.add_argument("tokens", type=Path)
    parser.add_argument("output", type=Path)
    for option in ("--dim", "--min-count", "--epochs", "--threads"):
        parser.add_argument(option, type=int, required=True)
    args = parser.parse_args()
    (train_fasttext if args.system == "fasttext" else train_gensim)(args)
