import numpy as np
import pytest

from wordspectra import Embeddings, WordspectraError, WordspectraWarning, load
from wordspectra.vectors.suggestions import suggest
from wordspectra.vectors.vocabulary import Vocabulary


def assert_same_ranking(ours, theirs):
    assert ours.words == [word for word, _ in theirs]
    np.testing.assert_allclose([s for _, s in ours], [s for _, s in theirs], atol=1e-5)


def test_queries_agree_with_gensim(vectors, native):
    keyed = vectors.to_gensim()
    for ours in (vectors, load(native)):
        assert_same_ranking(ours.nearest("paris"), keyed.most_similar("paris"))
        assert_same_ranking(
            ours.analogy("w1", "w2", "w3", top=7), keyed.most_similar(["w2", "w3"], ["w1"], topn=7)
        )
        assert ours.similarity("w1", "café") == pytest.approx(keyed.similarity("w1", "café"), 1e-5)
        for word, found in zip(ours.words, ours.nearest(ours.words, top=3), strict=True):
            assert_same_ranking(found, keyed.most_similar(word, topn=3))


def test_raw_vectors_are_queries(vectors):
    assert vectors.nearest(vectors["paris"]).words[:4] == [
        "paris",
        *vectors.nearest("paris").words[:3],
    ]
    assert [n.words for n in vectors.nearest(vectors.matrix[:2], top=1)] == [["the"], ["paris"]]
    assert vectors.nearest([]) == []
    for bad in (np.ones(5), np.full(12, np.nan), [None, "paris"], 7.5):
        with pytest.raises(WordspectraError, match="12 finite numbers"):
            vectors.nearest(bad)


def test_among_keeps_the_order_of_the_full_search(vectors):
    allowed = ["w7", "Paris", "w9", "w7", "nowhere", "the"]
    everything = vectors.nearest("the", top=1000).words
    assert len(everything) == len(vectors) - 1
    expected = [word for word in everything if word in ("w7", "w9", "paris")]
    assert vectors.nearest("the", among=allowed).words == expected
    with pytest.raises(WordspectraError, match="none of the words"):
        vectors.nearest("the", among=["nowhere"])


def test_a_word_is_found_as_spelt_then_as_normalised(vectors, native):
    asked = ["Paris", "cafe\u0301", "New  York", " paris ", "Apple", "APPLE", "", "pari", "\udc80"]
    for ours in (vectors, load(native)):
        assert ours.rows(asked).tolist() == [1, 4, 3, 1, 5, 6, -1, -1, -1]
        assert "Paris" in ours and "pari" not in ours and 3 not in ours


@pytest.mark.parametrize(
    ("typo", "meant"), [("pairs", "paris"), ("Frnace", "france"), ("teh", "the"), ("cafe", "café")]
)
def test_a_misspelt_word_gets_suggestions(vectors, typo, meant):
    with pytest.raises(KeyError, match=f"^'{typo}' is not in .* did you mean '{meant}'") as raised:
        vectors[typo]
    assert isinstance(raised.value, WordspectraError)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("tea.", ["tea", "team"]),
        ("茶", []),
        ("new york", ["new", "york", "newyork"]),
        ("new yrok", ["newyork", "new"]),
        ("e-mail", ["email", "mail"]),
        ("doctor's", ["doctor"]),
    ],
)
def test_suggestions(typed, expected):
    words = ["1", "n", "team", "new", "mail", "tea", "york", "email", "doctor", "newyork"]
    assert suggest(typed, Vocabulary(words)) == expected


def test_a_zero_vector_has_no_neighbours_and_is_none():
    vectors = Embeddings(["zero", "a", "b", "c"], np.array([[0, 0], [1, 0], [-1, 0], [-2, 0]]))
    assert vectors.nearest("a") == vectors.nearest(["a", "b"])[0] == [("b", -1), ("c", -1)]
    for query, expected in [
        (lambda: vectors.nearest("zero"), []),
        (lambda: vectors.nearest(["zero", "b"], top=1), [[], [("c", 1)]]),
        (lambda: vectors.nearest(["zero", "b"], top=1, together=True), [("c", 1)]),
        (lambda: vectors.nearest([0.0, 0.0]), []),
        (lambda: vectors.analogy("a", "zero", "b"), []),
        (lambda: vectors.similarity("a", "zero"), 0),
    ]:
        with pytest.warns(WordspectraWarning, match="is zero"):
            assert query() == expected


def test_bad_construction_is_refused(tmp_path):
    with pytest.raises(WordspectraError, match="a row for each"):
        Embeddings(["a"], np.ones((2, 2)))
    with pytest.raises(WordspectraError, match="'a' is given twice"):
        Embeddings(["a", "b", "a"], np.ones((3, 2)))
    broken = Embeddings(["a", "b"], np.array([[1, 1], [np.nan, 1]]))
    for use in (
        lambda: broken.nearest("a"),
        lambda: broken.similarity("a", "b"),
        lambda: broken.save(tmp_path / "v.bin"),
    ):
        with pytest.raises(WordspectraError, match="'b' holds NaN"):
            use()


def test_matrix_and_words_are_not_copied(native):
    matrix = np.ones((2, 3), np.float32)
    vectors = Embeddings(["a", "b"], matrix)
    assert np.shares_memory(vectors.matrix, matrix) and vectors.words is vectors.words
    vectors["a"][:] = 5
    assert (matrix == 1).all()
    assert not load(native).matrix.flags.writeable


def test_notebook_tables_keep_words_as_text():
    vectors = Embeddings(["<script>", "b"], np.eye(2))
    for html in (vectors._repr_html_(), vectors.nearest("b")._repr_html_()):
        assert "<td>&lt;script&gt;</td>" in html and "<script>" not in html
    assert repr(vectors) == "<Embeddings: 2 words, 2 dimensions>"


def test_vocabulary_answers_alike_packed_and_unpacked():
    words = ["", "a", "a\0b", "ÿ", "ab", "b\n"]
    packed = Vocabulary(Vocabulary(words).packed)
    for _ in range(20):  # long enough to go over to the index
        assert packed.rows([*words, "b"]).tolist() == [0, 1, 2, 3, 4, 5, -1]
        assert packed.at([5, 0, 2]) == ["b\n", "", "a\0b"]
