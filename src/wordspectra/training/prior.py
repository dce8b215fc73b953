"""`--prior`: pretrained vectors, moved toward how a corpus uses their words."""

from dataclasses import asdict
from typing import cast

import numpy as np

from wordspectra.arrays import Floats
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.tally import tally_words
from wordspectra.errors import WordspectraError, warn
from wordspectra.evaluation.frequency import warn_if_unranked
from wordspectra.linalg.norms import unit_rows
from wordspectra.options import Options, Words, only
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.training.blending import blend
from wordspectra.training.movement import movement
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.segmenting import CLITICS, token_spans
from wordspectra.vectors.vocabulary import Vocabulary

_CASE_SAMPLE, _CASED_SHARE = 10_000, 0.01
_KNOWN_WORD_COUNT = 2
_FEWEST_SHARED = 10
_ASSUMED_WORDS = 1e9
_CORPUS_SHARE = 0.1


def options_of_prior(prior: Embeddings, options: Options) -> Options:
    """`options`, with the text cut into words as the prior's was."""
    if "tokenizer" in prior.settings:
        rules = only(Words, asdict(prior.tokenizer))
        if prior.tokenizer.custom and options.get("tokenizer") is None:
            warn(
                "the text of --prior was cut by a function, which is not stored: pass it as "
                "tokenizer= in Python, unless this text is already cut in that way"
            )
    else:
        words = prior.vocabulary.at(range(min(len(prior), _CASE_SAMPLE)))
        cased = sum(word != word.lower() for word in words) > _CASED_SHARE * len(words)
        has_letters = any(word.lower() != word.upper() for word in words)
        rules = {"lowercase": not cased} if has_letters else {}
    for name, value in only(Words, options).items():
        if rules.get(name, value) != value:
            option = f"--{'' if value else 'no-'}{name.replace('_', '-')}"
            raise WordspectraError(
                f"{option} would spell words differently from the vectors of --prior: leave it out"
            )
    return cast(Options, {**options, **rules})


def words_to_train(corpus: Corpus, prior: Embeddings, min_count: int) -> Vocabulary:
    """New words need `min_count` uses. A word that has a prior can learn from fewer."""
    seen = tally_words(corpus, min_count=min(min_count, _KNOWN_WORD_COUNT))
    assert seen.counts is not None
    rows = prior.vocabulary.rows(seen.words)
    known = rows >= 0
    if prior.matrix[rows[known]].any(axis=1).sum() < min(_FEWEST_SHARED, len(prior)):
        raise WordspectraError(
            f"the vectors of --prior have only {known.sum()} of this text's {len(seen):,} repeated "
            "words: give a prior in the same language, or more text"
        )
    kept = known | (seen.counts >= min_count)
    if "tokenizer" not in prior.settings and all(each in prior.vocabulary for each in CLITICS):
        for row in np.flatnonzero(kept & ~known):  # GloVe has `did` and `n't`, and so no `didn't`
            word = seen.words[row]
            parts = [word[start:end] for start, end in token_spans(word, clitics=True)]
            kept[row] = "'" not in word or not all(part in prior.vocabulary for part in parts)
    return Vocabulary(seen.at(np.flatnonzero(kept).tolist()), seen.counts[kept])


def on_prior(fresh: Embeddings, prior: Embeddings, threads: int | None) -> Embeddings:
    """The words of both, in the prior's space. Those that the corpus lacks keep their vectors."""
    assert fresh.counts is not None
    warn_if_unranked(prior, "it is not known which of them this text favours")
    rows = prior.vocabulary.rows(fresh.words)
    new = np.flatnonzero(rows < 0)
    rows[new] = len(prior) + np.arange(len(new))
    matrix = np.vstack([prior.matrix, np.zeros((len(new), prior.dim), np.float32)])
    lengths = np.linalg.norm(matrix[rows], axis=1)
    shared = np.flatnonzero(lengths)
    lengths[lengths == 0] = np.median(lengths[shared])

    counts = np.append(_counts(prior), np.zeros(len(new)))
    relative_size = fresh.settings["corpus_words"] / counts.sum()
    before = unit_rows(matrix[rows[shared]])
    with single_threaded_blas():
        after = blend(fresh, shared, before, counts[rows[shared]], relative_size, threads)
    matrix[rows] = after * lengths[:, None]

    # However small the corpus, its own common words must count as common, as in `embed`.
    counts[rows] += fresh.counts * max(1, _CORPUS_SHARE / relative_size)
    order = np.argsort(-counts, kind="stable")
    words = prior.words + fresh.vocabulary.at(new.tolist())
    vocabulary = Vocabulary(
        [words[row] for row in order.tolist()],
        None if prior.counts is None else np.rint(counts[order]).astype(np.int64),
    )
    record = movement(fresh.vocabulary, shared, (before * after[shared]).sum(axis=1))
    settings = fresh.settings | {"prior": record | {"unchanged": len(matrix) - len(rows)}}
    if "tokenizer" in prior.settings:
        settings["tokenizer"] = prior.settings["tokenizer"]
    elif not (fresh.tokenizer.pretokenized or fresh.tokenizer.fold_digits):
        del settings["tokenizer"]  # so that texts are cut as for the prior itself
    result = Embeddings(vocabulary, matrix[order], settings=settings, spelling=prior.spelling)
    result.inputs = prior.inputs
    return result


def _counts(prior: Embeddings) -> Floats:
    """How often the prior saw each word: estimated, where that was not stored."""
    if prior.counts is not None and prior.counts.any():
        return prior.counts.astype(np.float64)
    shares = prior.vocabulary.frequencies()
    return _ASSUMED_WORDS * (np.full(len(prior), 1 / len(prior)) if shares is None else shares)
