"""Which words are used differently in two corpora."""

import os
from typing import Any, Unpack

import numpy as np

from wordspectra.analysis import defaults
from wordspectra.analysis.change import (
    FEWEST_SAMPLES,
    Estimates,
    align,
    estimate_changes,
    false_discovery_rates,
)
from wordspectra.analysis.ranking import Comparison, Side, WordChange
from wordspectra.analysis.samples import Samples, UseFinder, cut_samples
from wordspectra.arrays import Floats
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.reading import encode, joined
from wordspectra.corpus.sources import as_paths, list_files
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.factorization.spectra import ContextModel
from wordspectra.formats.text.tables import is_table
from wordspectra.linalg.gathers import as_table
from wordspectra.linalg.norms import unit_rows
from wordspectra.options import Options, Resources, Text, only, takes_options
from wordspectra.runtime.progress import advancing, showing_progress, stage
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.runtime.workers import LocalWorkers
from wordspectra.training.defaults import BY_METHOD
from wordspectra.training.methods import Method
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary

_WORDS_PER_DIMENSION = 4


@takes_options
def compare(
    a: Text,
    b: Text,
    *,
    min_count: int = defaults.MIN_COUNT,
    false_discovery_rate: float = defaults.FALSE_DISCOVERY_RATE,
    dim: int = defaults.DIM,
    window: int = defaults.WINDOW,
    **options: Unpack[Options],
) -> Comparison:
    """Rank the words of two corpora by how much their contexts differ.

    One space is trained on both. Each corpus is cut into samples, and a word's change is judged
    against how much its contexts vary from sample to sample. Spelling plays no part.

    Args:
        a, b: Each is anything that `encode` takes.
        min_count: Compare the words that each corpus uses this often.
        false_discovery_rate: The share of the flagged words that may be there by chance.
        dim: The most dimensions that the space has. A small vocabulary gets fewer.
        window: As for `train`.
    """
    require_at_least(1, min_count=min_count, dim=dim)
    if not 0 < false_discovery_rate < 1:
        raise WordspectraError(
            f"--false-discovery-rate must lie between 0 and 1, not {false_discovery_rate}"
        )
    method = Method(window=window, exponent=BY_METHOD["spectra"].exponent, spelling=False)
    workers = LocalWorkers(**only(Resources, options))
    with showing_progress(options.get("progress", False)):
        corpora = _encoded((a, b), workers=workers, **options)
        both = joined(corpora, "the corpus")
        # Rarer words still serve as contexts and neighbours when only common ones are compared.
        fewest = min(min_count, defaults.MIN_COUNT)
        own_words = [tally_words(corpus, min_count=fewest) for corpus in corpora]
        words = tally_words(both, min_count=fewest)
        own_rows = [words.rows(own.words) for own in own_words]
        common_a, common_b = (np.asarray(own.counts) >= min_count for own in own_words)
        shared = np.intersect1d(own_rows[0][common_a], own_rows[1][common_b])
        known_to_both = np.intersect1d(own_rows[0], own_rows[1])
        if not len(shared):
            raise _nothing_shared(min_count)

        dim = min(dim, max(len(words) // _WORDS_PER_DIMENSION, 1))
        space = method.fit(both, words, dim)
        shape, model = Window(**space.settings["window"]), ContextModel(**space.projection)
        samples = cut_samples(corpora)
        finder = UseFinder(words, shape, as_table(space.matrix[: shape.contexts]), shared)
        if not (found := _estimates(corpora, samples, finder)):
            raise _nothing_shared(min_count)

        sides = []
        for i, (text, corpus) in enumerate(zip((a, b), corpora, strict=True)):
            matrix = model.project(count(corpus, words, shape))
            matrix = _centred(matrix[own_rows[i]], matrix[known_to_both])
            settings = {**space.settings, "min_count": fewest, "corpus_words": corpus.word_count}
            vectors = Embeddings(own_words[i], matrix, settings=settings)
            size, whole = len(samples[i].edges) - 1, samples[i].whole_documents
            sides.append(Side(_name(text, "AB"[i]), corpus.word_count, size, whole, vectors))
    estimates = Estimates(*map(np.concatenate, zip(*found, strict=True)))
    compared = words.at(shared[estimates.rows].tolist())
    ranked = _ranked(compared, estimates, own_words, false_discovery_rate)
    return Comparison(sides[0], sides[1], ranked, false_discovery_rate)


def _encoded(texts: tuple[Any, Any], column: str | None = None, **reading: Any) -> list[Corpus]:
    """Where a table is set against plain text, `column` is for the table alone."""
    files = ((file for path in as_paths(text) or [] for file in list_files(path)) for text in texts)
    tabular = [any(map(is_table, each)) for each in files]
    a, b = (
        encode(text, column=column if has_table or not any(tabular) else None, **reading)
        for text, has_table in zip(texts, tabular, strict=True)
    )
    if a.tokenizer != b.tokenizer:
        raise WordspectraError(
            f"one corpus was cut into words by {a.tokenizer} and the other by {b.tokenizer}: "
            "encode both with the same options"
        )
    return [a, b]


def _estimates(corpora: list[Corpus], samples: list[Samples], finder: UseFinder) -> list[Estimates]:
    workers = corpora[0].workers
    calls = [list(cut.calls(corpus)) for cut, corpus in zip(samples, corpora, strict=True)]
    with single_threaded_blas():
        total = len(calls[0]) + len(calls[1])
        with stage("Sampling", total, "samples") as advance:
            uses = workers.split(finder, advancing(calls[0] + calls[1], advance, total))
        split = len(calls[0])
        pairs = [(list(block[:split]), list(block[split:])) for block in zip(*uses, strict=True)]
        (alignment,) = workers.fetch(align, pairs[:1])
        with stage("Resampling", len(finder.rows), "words") as advance:
            tests = advancing([(*pair, alignment) for pair in pairs], advance, len(finder.rows))
            return [batch for block in workers.fetch(estimate_changes, tests) for batch in block]


def _centred(matrix: Floats, shared: Floats) -> Floats:
    """Less what the shared words have in common in this corpus, which is its genre."""
    return unit_rows(matrix - shared.mean(axis=0)) * matrix.any(axis=1, keepdims=True)


def _ranked(
    words: list[str], estimates: Estimates, own_words: list[Vocabulary], rate: float
) -> list[WordChange]:
    rates = false_discovery_rates(estimates.statistic, estimates.shuffled)
    flagged = rates <= rate
    change, margin = estimates.change, estimates.margin
    columns = [
        flagged,
        *np.maximum([change, change - margin, change + margin], 0),
        rates,
        *(np.asarray(own.counts)[own.rows(words)] for own in own_words),
    ]
    entries = list(map(WordChange, words, *(column.tolist() for column in columns)))
    return [entries[i] for i in np.lexsort((estimates.rows, margin - change, ~flagged)).tolist()]


def _name(text: Any, fallback: str) -> str:
    paths = as_paths(text) or []
    return os.path.normpath(paths[0]) if len(paths) == 1 else fallback


def _nothing_shared(min_count: int) -> WordspectraError:
    return WordspectraError(
        f"no word occurs {min_count} times, and in {FEWEST_SAMPLES} different places, in each "
        "corpus: lower --min-count, or give more text"
    )
