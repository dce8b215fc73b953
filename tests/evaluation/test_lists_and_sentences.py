"""Synonyms, categories and sentences, against their definitions in dense NumPy."""

import numpy as np
import pytest
from scipy import stats
from sklearn.preprocessing import normalize

import wordspectra as ws

SIZE, TOPICS = 900, 60


@pytest.fixture(scope="module")
def vectors():
    """Words whose rows differ by a multiple of TOPICS are near. A few stems serve all words."""
    random = np.random.default_rng(0)
    matrix = random.normal(size=(TOPICS, 10))[np.arange(SIZE) % TOPICS]
    stems = random.choice(["ab", "walk", "talk", "sing", "jump"], SIZE)
    words = [f"{stem}{row:x}" if row % 50 else f"{row:x}" for row, stem in enumerate(stems)]
    return ws.Embeddings(words, (matrix + 0.7 * random.normal(size=matrix.shape)).astype("f"))


def nearest(vectors, word, among, count):
    cosines = normalize(vectors[among]) @ vectors[word]
    return [among[i] for i in np.argsort(-cosines) if among[i] != word][:count]


def write(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("sample", [3000, 150])
def test_synonyms(vectors, tmp_path, monkeypatch, sample):
    monkeypatch.setattr("wordspectra.evaluation.item_sets._SYNONYM_SAMPLE", sample)
    words = vectors.words
    listed = {w: [words[(n + k * TOPICS) % SIZE] for k in (1, 2)] for n, w in enumerate(words)}
    rows = [(word, " ".join([*synonyms, "absent"])) for word, synonyms in listed.items()]
    rows[201] = (words[201], listed[words[201]][0].upper())  # a name
    path = write(tmp_path / "thesaurus", [*rows, ("absent", words[0])])
    report = ws.evaluate(vectors, on=path, top=800)
    of_other_stem = {
        word: [each for each in listed[word] if each[:4] != word[:4]]
        for word in words[200:800]
        if len(word) > 3 and word != words[201]
    }
    del listed[words[201]][1]
    for score, gold in zip(report.scores, (of_other_stem, listed), strict=True):
        asked = sorted(word for word in gold if gold[word])
        assert (score.covered, score.total) == (len(asked), SIZE + 1)
        asked = asked[:: max(len(asked) // sample, 1)]
        hits = [not set(gold[w]).isdisjoint(nearest(vectors, w, words, 10)) for w in asked]
        assert 10 < report.value(path, measure=score.measure) == pytest.approx(100 * np.mean(hits))


def test_a_word_is_not_its_own_synonym_in_other_capitals(tmp_path):
    words = ["car", "Car", *(f"w{n}" for n in range(12)), "auto", "Lorry"]
    matrix = np.array([[1, 0], [1, 0], *[[1, 1]] * 12, [-1, 0], [-1, 0.1]])
    (path := tmp_path / "solr").write_text("car, CAR, auto, lorry, absent\n")
    score = ws.evaluate(ws.Embeddings(words, matrix), on=path).scores[1]
    assert (score.covered, score.estimates["vectors 1"].value) == (3, pytest.approx(200 / 3))


def test_categories_are_scored_among_the_words_that_all_cover(vectors, tmp_path):
    rows = [(f"c{n % TOPICS}", word) for n, word in enumerate(vectors.words) if n % TOPICS < 9]
    rows += [("c0", vectors.words[1]), ("c0", "absent")]
    paths = [write(tmp_path / "all", rows), write(tmp_path / "some", rows[:80])]
    fewer = ws.Embeddings(vectors.words[:600], vectors.matrix[:600])
    report = ws.evaluate([vectors, fewer], on=paths)
    labels = {word: {c for c, w in rows if w == word} for _, word in rows if word in fewer}
    right = [bool(labels[w] & labels[n]) for w in labels for n in nearest(fewer, w, [*labels], 5)]
    assert report.value(paths[0]) == pytest.approx(100 * np.mean(right))
    assert report.value("mean") == pytest.approx(np.mean([*map(report.value, paths)]))
    assert report.scores[0].differences[0].estimate.value == 0


def test_sentences(vectors, tmp_path):
    random = np.random.default_rng(1)
    rows = random.integers(SIZE, size=(200, 6))
    texts = [", ".join(vectors.words[row] for row in each).title() + " absent." for each in rows]
    weights = 1e-3 / (1e-3 + normalize([1 / np.arange(1, SIZE + 1)], "l1")[0])
    means = normalize((weights[rows, None] * normalize(vectors.matrix)[rows]).sum(axis=1))
    texts[0], means[0] = "Nothing here is known", 0
    means = normalize(means - means.mean(axis=0))
    cosines = (means[:100] * means[100:]).sum(axis=1)
    ratings = (cosines + 0.3 * random.normal(size=100)).round(1)
    path = write(tmp_path / "sts", zip(texts[:100], texts[100:], ratings, strict=True))
    noisy = vectors.with_matrix(random.normal(size=(SIZE, 10)), {})
    report = ws.evaluate([vectors, noisy], on=path)
    assert report.value(path) == pytest.approx(100 * stats.spearmanr(cosines, ratings)[0], abs=1e-3)
    assert (report.scores[0].covered, report.scores[0].differences[0].verdict) == (99, "worse")
    with pytest.raises(ws.WordspectraError, match="cover too little"):
        ws.evaluate(ws.Embeddings(["nothing"], np.ones((1, 2))), on=path)


def test_zero_vectors_score_nothing(vectors, tmp_path):
    rows = [(f"c{n // 20}", word) for n, word in enumerate(vectors.words[:40])]
    paths = [write(tmp_path / "kinds", rows), write(tmp_path / "same", [vectors.words[1:4]])]
    report = ws.evaluate(vectors.with_matrix(0 * vectors.matrix, {}), on=paths)
    assert [*map(report.value, paths)] == [0, 0]
