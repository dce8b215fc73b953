import textwrap
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import count_rows_of, naive_counts, topic_lines

import wordspectra as ws
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.cooccurrences import Sequences, count
from wordspectra.counting.draws import WHOLE_LINE
from wordspectra.counting.rows import sum_pieces
from wordspectra.counting.sequences import frequent_sequences, given_sequences, sequence_names
from wordspectra.counting.window import Window
from wordspectra.linalg.sparse import LARGE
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
    for room in (1, 5000, 10**6):  # a segment for each shard, for a few, and for all
        workers = LocalWorkers()
        workers.working_bytes = room
        assert np.array_equal(counted(text, window, workers=workers)[0], whole)


def test_paragraphs_give_wrapped_prose_the_counts_of_unwrapped(shard_bytes):
    shard_bytes(400)
    lines = topic_lines(300)
    wrapped = "\n\n".join(textwrap.fill(line, 30) for line in lines)
    matrix, _ = counted([wrapped], Window(2, 2), paragraphs=True)
    assert np.array_equal(matrix, counted(lines, Window(2, 2))[0])
    assert matrix.sum() > counted([wrapped], Window(2, 2), paragraphs=False)[0].sum()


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
    sequences = given_sequences(targets, corpus, vocabulary)
    assert sequences.counts.tolist() == [2, 1, 0, 5]
    counts = count(corpus, vocabulary, Window(2, 2), sequences=sequences)
    expected = expected_matrix(lines, vocabulary, Window(2, 2), targets)
    assert np.array_equal(counts.to_scipy().toarray(), expected)


def test_sums_of_pieces_pass_32_bits():
    piece = count_rows_of([[0] * 7 + [2**32 - 1, LARGE - 1]])
    assert sum_pieces([piece] * 9, 10).expanded().values.tolist() == [9 * (2**32 - 1), 9 * 254]


def test_sides_are_counted_apart_in_a_symmetric_matrix():
    lines = [line.split() for line in topic_lines(300)]
    matrix, vocabulary = counted(lines, Window(1, 1, 50, sided=True))
    assert np.array_equal(matrix[::2, 1::2], expected_matrix(lines, vocabulary, Window(1, 0, 50)))
    assert np.array_equal(matrix[1::2, ::2], expected_matrix(lines, vocabulary, Window(0, 1, 50)))
    assert np.array_equal(matrix[:100], matrix[:100].T)


@pytest.mark.parametrize("joiner", ["\n", " "])
def test_partners_are_the_words_across_a_conjunction(shard_bytes, joiner):
    shard_bytes(300)
    text = joiner.join(topic_lines(300))
    matrix, vocabulary = counted([text], Window(across=(0, 1)))
    expected = np.zeros_like(matrix)
    for line in text.split("\n"):
        ranks = vocabulary.rows(line.split())
        for x, middle, y in zip(ranks, ranks[1:], ranks[2:], strict=False):
            if middle in (0, 1) and min(x, y) >= 0:
                expected[x, y] += 1
                expected[y, x] += 1
    assert expected.any()
    assert np.array_equal(matrix, expected)


def test_a_phrase_has_the_partners_beyond_its_ends(shard_bytes):
    shard_bytes(300)
    tokens = np.random.default_rng(0).choice(list("abcdefg"), 20_000).tolist()
    corpus = ws.encode([" ".join(tokens)])
    vocabulary = tally_words(corpus, min_count=1)
    ranks, phrases = vocabulary.rows(tokens).tolist(), [[1, 2, 3], [4, 0], [5]]
    numbers = np.array([[*phrase, -1, -1][:3] for phrase in phrases])
    sequences = Sequences(numbers, np.ones(3, np.int64))
    counts = count(corpus, vocabulary, Window(across=(0,)), sequences=sequences)
    expected = np.zeros(counts.shape)
    for row, phrase in enumerate(phrases):
        for start in range(len(ranks) - len(phrase) - 1):
            run = ranks[start : start + len(phrase) + 2]
            expected[row, run[-1]] += run[:-1] == [*phrase, 0]
            expected[row, run[0]] += run[1:] == [0, *phrase]
    assert expected.sum(axis=1).all()
    assert np.array_equal(counts.to_scipy().toarray(), expected)


def test_subsampling_keeps_each_word_at_its_rate():
    lines = [line.split() for line in topic_lines(20_000) if len(line.split()) > WHOLE_LINE]
    corpus = ws.encode(lines)
    vocabulary = tally_words(corpus, min_count=1)
    kept, whole = (
        count(corpus, vocabulary, Window(1, 1, sided=True, subsample=rate)).totals()
        for rate in (1e-3, None)
    )
    rates = np.sqrt(1e-3 * corpus.word_count / vocabulary.counts).clip(max=1)
    assert rates[0] < 0.1
    np.testing.assert_allclose((kept / whole)[::2], rates, rtol=0.2)


def test_a_short_line_keeps_its_common_words_however_often_it_is_repeated():
    matrix, _ = counted(["cheap flights"] * 1000, Window(1, 1, subsample=1e-4))
    assert matrix.tolist() == [[0, 1000], [1000, 0]]


def test_every_pair_of_a_basket_counts_once(tmp_path):
    draw = np.random.default_rng(0)
    baskets = draw.random((200, 30)) < 0.2
    path = tmp_path / "baskets.txt"
    path.write_text("\n".join(",".join(f"item {i}" for i in np.flatnonzero(b)) for b in baskets))
    matrix, vocabulary = counted(path, Window(20, 20), separator=",")
    columns = baskets[:, [int(word.split()[1]) for word in vocabulary.words]].astype(int)
    assert np.array_equal(matrix, columns.T @ columns * (1 - np.eye(30)))
