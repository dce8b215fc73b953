"""A vector for a text."""

import numpy as np
import pytest

from wordspectra import Embeddings, WordspectraError, WordspectraWarning, train
from wordspectra.sklearn import TextEmbedder


def test_a_text_is_the_weighted_mean_of_its_known_words(vectors):
    weights = 1e-3 / (1e-3 + vectors.counts / vectors.counts.sum())
    rows = [0, 1, 1, 5, 2]
    expected = np.average(vectors.matrix[rows], axis=0, weights=weights[rows])
    text = "The Paris,paris; (Apple)\nunknown\xa0FRANCE!"
    tokens = ["the", "paris", "paris", "Apple", "france"]
    with pytest.warns(WordspectraWarning, match="^text 3 has no known word, .* zero$"):
        embedded = vectors.embed(iter([text, tokens, "", "unknown", None, float("nan")]))
    np.testing.assert_allclose(embedded[:2], [expected] * 2, atol=1e-6)
    assert embedded.shape == (6, 12) and not embedded[2:].any()
    assert (vectors.embed(text) == embedded[0]).all()


def test_texts_in_many_batches(vectors):
    embedded = vectors.embed(vectors.words[:7] * 20_000)
    np.testing.assert_allclose(embedded, np.tile(vectors.matrix[:7], (20_000, 1)), atol=1e-6)


def test_rank_stands_in_for_counts_unless_the_order_is_alphabetical():
    first, _, last = Embeddings(["the", "of", "cat"], np.eye(3)).embed("the cat")
    assert last == pytest.approx(3 * first, rel=0.01)
    assert Embeddings(["cat", "of", "the"], np.eye(3)).embed("the cat").tolist() == [0.5, 0, 0.5]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("doctor's", "doctor 's"),
        ("I didn’t!", "i did n't"),
        ("(E-mail),", "e-mail ,"),
        ("U.S.,", "u.s. ,"),
        ("doctor-mail", "doctor mail"),
    ],
)
def test_text_is_cut_as_another_programs_vectors_need(text, tokens):
    words = ["i", ",", "'s", "n't", "did", "doctor", "e-mail", "e", "mail", "u.s.", "u", "s"]
    embedded = Embeddings(words, np.eye(len(words))).embed(text)
    assert {words[row] for row in np.flatnonzero(embedded)} == set(tokens.split())


def test_a_tokeniser_function_is_asked_for_again():
    texts = ["東京|大学", "京都|大学", "東京|駅", "京都|駅"] * 3

    def split(line):
        return line.split("|")

    vectors = train(texts, tokenizer=split, dim=2, min_count=1, method="hpca", two_sided=True)
    with pytest.raises(WordspectraError, match="tokenizer=function"):
        vectors.embed(texts)
    embedded = vectors.embed(["東京|大学\n京都"], tokenizer=split)
    assert embedded.any() and (embedded == vectors.embed([["東京", "大学", "京都"]])).all()
    assert (TextEmbedder(vectors, options={"tokenizer": split}).fit_transform(["東京|京都"])).any()
