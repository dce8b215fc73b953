import textwrap
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import naive_counts, topic_lines

import wordspectra as ws
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.rows import sum_pieces
from wordspectra.counting.sequences import frequent_sequences, given_sequences, sequence_names
from wordspectra.counting.window import Window
from wordspectra.linalg.sparse import SparseRows
from wordspectra.runtime.workers import LocalWorkers

WINDOWS = [
    Window(),
    Window(after=3, contexts=20),
    Window(before=5, after=5, contexts=100, tapered=True),
    Window(before=2, after=1, contexts=30),
]


def expected_matrix(lines, vocabulary, window, targets=None):
    contexts = {word: i for i, word in enumerate(vocabulary.words[: window.contexts])}
    rows = {target: i for i, target in enumerate(targets or vocabulary.words)}
    weights = (
        [(window.width + 2) // d for d in range(1, window.width + 1)] if window.tapered else None
    )
    counts = naive_counts(lines, contexts, window.before, window.after, weights, targets)
    matrix = np.zeros((len(rows), len(contexts)), np.int64)
    for (target, word), amount in counts.items():
        if target in rows:
            matrix[rows[target], contexts[word]] += amount
    return matrix


def counted(text, window, **options):
    corpus = ws.encode(text, **options)
    vocabulary = tally_words(corpus, min_count=3)
    return count(corpus, vocabulary, window).to_scipy().toarray(), vocabulary


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("joiner", ["\n", " "])
@pytest.mark.parametrize("size", [12, 500, 1 << 20])
def test_counts_equal_a_naive_counter_across_shard_boundaries(shard_bytes, window, joiner, size):
    shard_bytes(size)
    text = joiner.join(topic_lines(12 if size < 100 else 300))
    matrix, vocabulary = counted([text], window)
    lines = [line.split() for line in text.split("\n")]
    assert matrix.any()
    assert np.array_equal(matrix, expected_matrix(lines, vocabulary, window))


@given(
    st.lists(st.lists(st.sampled_from("abcdef"), max_size=12), max_size=12),
    st.integers(0, 4),
    st.integers(1, 4),
    st.integers(1, 7),
    st.booleans(),
)
def test_any_window_on_any_text(lines, before, after, contexts, tapered):
    lines = [*lines, ["a"] * 3]
    window = Window(before, after, contexts, tapered)
    matrix, vocabulary = counted(lines, window)
    assert np.array_equal(matrix, expected_matrix(lines, vocabulary, window))


def test_more_contexts_than_16_bits_can_number():
    words = [f"w{i}" for i in range(70_000)]
    corpus = ws.encode([words])
    vocabulary = tally_words(corpus, min_count=1)
    matrix = count(corpus, vocabulary, Window(contexts=10**6)).to_scipy()
    rows = vocabulary.rows(words)
    assert matrix.sum() == len(words) - 1
    assert (matrix[rows[:-1], rows[1:]] == 1).all()


@pytest.mark.parametrize("joiner", ["\n", " "])
def test_subsampled_counts_ignore_shards_segments_blocks_and_spilling(
    shard_bytes, monkeypatch, joiner
):
    text = [joiner.join(topic_lines(400))]
    window = Window(3, 3, 100, tapered=True, subsample=1e-3)
    whole, _ = counted(text, window)
    assert 0 < whole.sum() < counted(text, Window(3, 3, 100, tapered=True))[0].sum() / 2
    shard_bytes(2000)
    monkeypatch.setattr("wordspectra.counting.cooccurrences._BLOCK_CELLS", 1000)
    assert np.array_equal(counted(text, window, workers=LocalWorkers(memory="360MB"))[0], whole)


def test_paragraphs_give_wrapped_prose_the_counts_of_unwrapped(shard_bytes):
    shard_bytes(400)
    lines = topic_lines(300)
    wrapped = "\n\n".join(textwrap.fill(line, 30) for line in lines)
    matrix, _ = counted([wrapped], Window(2, 2, paragraphs=True))
    assert np.array_equal(matrix, counted(lines, Window(2, 2))[0])
    assert matrix.sum() > counted([wrapped], Window(2, 2))[0].sum()


@pytest.mark.parametrize("joiner", ["\n", " "])
def test_frequent_sequences_and_their_contexts(shard_bytes, joiner):
    shard_bytes(700)
    text = joiner.join(topic_lines(500, topics=2, size=5))
    lines = [line.split() for line in text.split("\n")]
    corpus = ws.encode([text])
    vocabulary = tally_words(corpus, min_count=5)
    sequences = frequent_sequences(corpus, vocabulary, longest=4, min_count=5)
    names = [tuple(name.split("_")) for name in sequence_names(sequences, vocabulary)]
    grams = Counter(
        tuple(line[i : i + n])
        for line in lines
        for n in (2, 3, 4)
        for i in range(len(line) - n + 1)
    )
    frequent = {gram: n for gram, n in grams.items() if n >= 5}
    assert dict(zip(names, sequences.counts, strict=True)) == frequent
    window = Window(2, 2, 8)
    matrix = count(corpus, vocabulary, window, sequences=sequences).to_scipy().toarray()
    assert np.array_equal(matrix, expected_matrix(lines, vocabulary, window, names))


def test_given_sequences_may_hold_words_outside_the_vocabulary():
    lines = [["a", "b", "a", "b", "rare", "a", "b", "b", "a"], ["a", "rare"]]
    corpus = ws.encode(lines)
    vocabulary = tally_words(corpus, min_count=3)
    targets = [("rare",), ("b", "rare", "a"), ("absent",), ("a",)]
    sequences = given_sequences(targets, corpus, vocabulary, False)
    assert sequences.counts.tolist() == [2, 1, 0, 5]
    counts = count(corpus, vocabulary, Window(2, 2), sequences=sequences)
    expected = expected_matrix(lines, vocabulary, Window(2, 2), targets)
    assert np.array_equal(counts.to_scipy().toarray(), expected)


def test_sums_of_pieces_pass_32_bits():
    piece = SparseRows(np.array([0, 1]), np.array([7], np.uint16), np.array([2**32 - 1], np.uint32))
    assert sum_pieces([piece] * 3, 10).values.tolist() == [3 * (2**32 - 1)]
