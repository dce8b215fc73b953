import json
import unicodedata

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.preprocessing import minmax_scale

import wordspectra as ws
from wordspectra.errors import WordspectraWarning
from wordspectra.evaluation.bootstrap import can_score, score_draws
from wordspectra.evaluation.item_sets import PairSet
from wordspectra.vectors.vocabulary import Vocabulary

SIZE, DIM = 1500, 12


@pytest.fixture(scope="module")
def vectors():
    """Words 2i and 2i + 1 differ by about the same offset. The last 100 are capitalised forms."""
    random = np.random.default_rng(0)
    matrix = random.normal(size=(SIZE, DIM))
    matrix[1:400:2] = matrix[0:400:2] + 0.6 + 0.4 * random.normal(size=(200, DIM))
    matrix[-100:] = matrix[:100] + 0.3 * random.normal(size=(100, DIM))
    words = [f"x{i * 7919 % 10007}" for i in range(SIZE - 100)]
    return ws.Embeddings(words + [word.upper() for word in words[:100]], matrix.astype("f"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, vectors):
    folder = tmp_path_factory.mktemp("sets")
    random, words = np.random.default_rng(1), vectors.words
    for name, count in (("ws353", 300), ("rg65", 80)):
        rows = [f"{words[0]}\tunknown\t3"]
        for a, b in random.integers(SIZE, size=(count, 2)):
            rating = 5 + 5 * vectors.similarity(words[a], words[b]) + random.normal()
            rows.append(f"{words[a]}\t{words[b]}\t{rating:.0f}")
        (folder / f"{name}.txt").write_text("\n".join(rows))
    rows = []
    for section in ("family", "gram1-plural"):
        rows += [f": {section}", f"{words[0]} {words[1]} {words[2]} {words[1300]}"]
        for a, c in 2 * random.integers(200, size=(1100, 2)):
            rows.append(f"{words[a].upper()} {words[a + 1]} {words[c]} {words[c + 1]}")
    (folder / "google.txt").write_text("\n".join(rows))
    vectors.save(folder / "vectors.bin")
    return folder


@pytest.fixture(autouse=True)
def named_sets(monkeypatch, folder):
    monkeypatch.setenv("WORDSPECTRA_DATA", str(folder))


@pytest.fixture(scope="module")
def gensim(folder):
    return KeyedVectors.load_word2vec_format(folder / "vectors.bin", binary=True)


@pytest.mark.parametrize("case", ["ignore", "exact"])
def test_similarity_equals_gensims(vectors, gensim, folder, case):
    _, spearman, missing = gensim.evaluate_word_pairs(
        folder / "ws353.txt", case_insensitive=case == "ignore"
    )
    report = ws.evaluate(vectors, on="ws353", case=case)
    assert report.value("ws353") == pytest.approx(100 * spearman[0], abs=1e-3)
    assert 100 * (1 - report.scores[0].covered / report.scores[0].total) == pytest.approx(missing)


@pytest.mark.parametrize(("case", "top"), [("ignore", SIZE), ("exact", SIZE), ("ignore", 300)])
def test_3cosadd_equals_gensims_in_each_section(vectors, gensim, folder, case, top):
    accuracy, sections = gensim.evaluate_word_analogies(
        folder / "google.txt", restrict_vocab=top, case_insensitive=case == "ignore"
    )
    report = ws.evaluate(vectors, on="google", case=case, top=top)
    assert 10 < report.value("google") == pytest.approx(100 * accuracy)
    for name, section in zip(("semantic", "syntactic"), sections, strict=False):
        right, wrong = len(section["correct"]), len(section["incorrect"])
        for label in (name, section["section"]):
            assert report.value("google", label) == pytest.approx(100 * right / (right + wrong))


@pytest.mark.filterwarnings("ignore:Call to deprecated")
def test_3cosmul_equals_gensims(vectors, gensim, folder):
    lines = (folder / "google.txt").read_text().split("\n")
    known = [line.split() for line in lines if all(word in gensim for word in line.split())]
    right = [gensim.most_similar_cosmul([b, c], [a], topn=1)[0][0] == d for a, b, c, d in known]
    report = ws.evaluate(vectors, on="google", case="exact")
    assert report.value("google", measure="3cosmul") == pytest.approx(100 * np.mean(right))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6)), min_size=3, max_size=40))
def test_spearman_with_ties_equals_scipys(pairs):
    ratings, cosines = np.array(pairs, float).T
    items, every = PairSet("", [], ratings), np.ones(len(pairs), bool)
    assert can_score(items, every) == (len(set(ratings)) > 1)
    if can_score(items, every):
        draws = score_draws(items, [cosines], every)
        expected = stats.spearmanr(ratings, cosines)[0] if np.ptp(cosines) else 0
        assert draws[0, 0] == pytest.approx(100 * expected, abs=1e-9)
        assert np.abs(draws).max() <= 100 + 1e-9


def test_intervals_match_scipys_paired_bootstrap():
    random = np.random.default_rng(2)
    ratings = random.integers(10, size=150).astype(float)
    first = ratings + 3 * random.normal(size=150)
    second = first + random.normal(size=150)
    draws = score_draws(PairSet("", [], ratings), [first, second], np.ones(150, bool))

    def statistic(ratings, first, second, axis):
        gold, *spaces = (stats.rankdata(x, axis=axis) for x in (ratings, first, second))
        a, b = (100 * stats.pearsonr(gold, ranks, axis=axis)[0] for ranks in spaces)
        return np.array([a, b - a])

    data = (ratings, first, second)
    low, high = stats.bootstrap(
        data, statistic, paired=True, method="percentile", rng=0
    ).confidence_interval
    ours = np.percentile([draws[0, 1:], draws[1, 1:] - draws[0, 1:]], [2.5, 97.5], axis=1)
    assert (np.abs(ours - [low, high]) < 0.08 * (high - low)).all()


def test_several_vectors_share_items_and_get_verdicts(vectors):
    noise = np.random.default_rng(3).normal(size=(SIZE, DIM))
    fewer = ws.Embeddings(vectors.words[:1000], vectors.matrix[:1000])
    spaces = {
        "all": vectors,
        "fewer": fewer,
        "noisy": vectors.with_matrix(vectors.matrix + 2 * noise, {}),
    }
    report = ws.evaluate(spaces, on=["ws353", "rg65"])
    ws353, rg65, mean = report.scores
    assert ws353.covered == ws353.covered_by["fewer"] < ws353.covered_by["all"] == 300
    assert report.value("ws353", vectors="all") == ws.evaluate(fewer, on="ws353").value("ws353")
    assert report.value("mean") == pytest.approx((report.value("ws353") + report.value("rg65")) / 2)
    assert mean.covered == ws353.covered + rg65.covered
    assert [gap.verdict for gap in mean.differences] == ["no real difference", "worse", "worse"]


def test_minmax_scales_over_the_whole_vocabulary(vectors):
    scaled = vectors.with_matrix(minmax_scale(vectors.matrix, (-1, 1)), {})
    ours = ws.evaluate(vectors, on="ws353", minmax=True).value("ws353")
    assert ours == pytest.approx(ws.evaluate(scaled, on="ws353").value("ws353"), abs=1e-3)
    assert ours != ws.evaluate(vectors, on="ws353").value("ws353")


@pytest.mark.parametrize("value", [0, 0.3])
def test_vectors_that_know_nothing_score_nothing(vectors, value):
    same = vectors.with_matrix(np.full((SIZE, DIM), value), {})
    report = ws.evaluate(same, on=["ws353", "google"])
    assert {each.value for score in report.scores for each in score.estimates.values()} == {0}


def test_stored_counts_decide_frequency_and_sorted_rows_warn(vectors):
    order = np.argsort(vectors.words)
    words, matrix = [vectors.words[row] for row in order], vectors.matrix[order]
    counted = ws.Embeddings(Vocabulary(words, SIZE - order), matrix)
    options = {"on": ["google", "ws353"], "top": 300}
    assert ws.evaluate(counted, **options) == ws.evaluate(vectors, **options)
    with pytest.warns(WordspectraWarning, match="alphabetical"):
        ws.evaluate(ws.Embeddings(words, matrix), **options)


def test_accents_capitals_and_phrases_find_their_words(tmp_path):
    vectors = ws.Embeddings(["Café", "new_york", "москва"], np.array([[1, 0], [1, 1], [-1, 2]]))
    text = "CAFÉ\tNew York\t9\ncafé\tМосква\t1\nnew york\tмосква\t5\n"
    (path := tmp_path / "pairs").write_text(unicodedata.normalize("NFD", text), "utf-8")
    assert ws.evaluate(vectors, on=path).value(str(path)) == pytest.approx(100)
    with pytest.raises(ws.WordspectraError, match="cover too little"):
        ws.evaluate(vectors, on=path, case="exact")


def test_threads_change_nothing(vectors):
    first, second = (ws.evaluate(vectors, on=["ws353", "google"], threads=n) for n in (1, 3))
    assert first == second


def test_names_stay_text(vectors):
    report = ws.evaluate({"<script>\x1b[31m": vectors}, on="rg65")
    assert "&lt;script&gt;" in report._repr_html_()
    assert "<script>\\x1b[31m" in str(report)


def test_the_command_prints_what_python_returns(cli, folder):
    path = str(folder / "vectors.bin")
    report = ws.evaluate([path, path], on=["ws353", "google"])
    printed = cli("evaluate", path, path, "--on", "ws353", "--on", "google", "--json").stdout
    assert json.loads(printed) == report.to_dict()
    table = cli("evaluate", path, path, "--on", "ws353").stdout
    for part in ("300/301", f"{report.value('ws353'):.1f} [", "no real difference", "Case is"):
        assert part in table
    assert "has no men.txt" in cli("evaluate", path, "--on", "men", fails=True).stderr
