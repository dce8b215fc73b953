"""Baskets, exclusions, popularity, integer ids, and the table of every word's neighbours."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from wordspectra import Embeddings, WordspectraError, WordspectraWarning


def test_a_basket_agrees_with_gensim(vectors):
    baskets = [["w1", "w2", "paris"], ["w3"], vectors.words[:200]]
    keyed = vectors.to_gensim()
    for basket, in_bulk in zip(baskets, vectors.nearest(baskets, together=True), strict=True):
        words, cosines = zip(*keyed.most_similar(basket), strict=True)
        for found in (in_bulk, vectors.nearest(basket, together=True)):
            assert found.words == list(words)
            np.testing.assert_allclose([n.similarity for n in found], cosines, atol=1e-5)


def test_a_basket_may_hold_unknown_items_if_asked(vectors):
    with pytest.raises(KeyError):
        vectors.nearest(["w1", "novelty"], together=True)
    found, none = vectors.nearest([["w1", "novelty"], ["x"]], together=True, skip_unknown=True)
    assert found.words == vectors.nearest("w1").words and list(found.passed_over) == ["novelty"]
    assert none == [] and "'x' is not in the vocabulary" in repr(none)
    assert vectors.nearest([], together=True) == []


@pytest.mark.parametrize("popularity", [0, 0.3])
@pytest.mark.parametrize("among", [None, slice(100)])
def test_exclusion_and_popularity(vectors, popularity, among):
    cosines = cosine_similarity(vectors.matrix[[9]], vectors.matrix)[0]
    ranked = np.argsort(-cosines * vectors.counts**popularity)
    ranked = ranked[(ranked != 9) & (ranked < (among.stop if among else len(vectors)))]
    options = {
        "exclude": [*vectors.vocabulary.at(ranked[:3]), "nowhere"],
        "popularity": popularity,
        "among": among and vectors.words[among],
    }
    for found in (vectors.nearest("w0", **options), vectors.nearest(["w0", "w1"], **options)[0]):
        assert found.words == vectors.vocabulary.at(ranked[3:13])
        np.testing.assert_allclose([n.similarity for n in found], cosines[ranked[3:13]], atol=1e-5)


def test_popularity_needs_frequencies():
    with pytest.raises(WordspectraError, match="needs counts"):
        Embeddings(["a", "b", "c"], np.eye(3)).nearest("a", popularity=0.5)


def test_integer_ids_work_wherever_words_do(vectors):
    ids = np.arange(1000, 700, -1)
    items = Embeddings(ids, vectors.matrix)
    assert 999 in items and ids[5] in items and 5 not in items
    assert (items[999] == items["999"]).all() and (items[ids[:3]] == vectors.matrix[:3]).all()
    assert items.similarity(999, 998) == vectors.similarity("paris", "france")
    assert items.analogy(999, 998, 997) == items.analogy("999", "998", "997")
    assert items.nearest(999, among=[998, 997], exclude=997).words == ["998"]
    assert (items.embed([[999, 998]]) == items.embed("999 998")).all()
    as_many_as_dimensions = ids[: items.dim]
    assert len(items.nearest(as_many_as_dimensions, top=1)) == items.dim
    assert Embeddings(["x", "y"], np.eye(2)).nearest([0, 1]).words == ["y", "x"]


@pytest.mark.parametrize("name", ["near.parquet", "near.csv"])
def test_the_table_of_every_words_neighbours(tmp_path, monkeypatch, name):
    monkeypatch.setattr("wordspectra.vectors.neighbor_table._BATCH_WORDS", 300)
    matrix = np.random.default_rng(0).standard_normal((1000, 8))
    matrix[7] = 0
    vectors = Embeddings([f"w{n}" for n in range(1000)], matrix)
    with pytest.warns(WordspectraWarning, match="'w7' is zero"):
        vectors.save_neighbors(tmp_path / name, top=3)
    table = (pl.read_csv if name.endswith("csv") else pl.read_parquet)(tmp_path / name)
    cosines = cosine_similarity(matrix)
    np.fill_diagonal(cosines, -1)
    expected = [
        (f"w{row}", rank, f"w{other}", pytest.approx(cosines[row, other], abs=1e-5))
        for row in np.flatnonzero(matrix.any(axis=1))
        for rank, other in enumerate(np.argsort(-cosines[row])[:3], 1)
    ]
    assert table.rows() == expected
