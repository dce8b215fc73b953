"""Floors under the default method's scores, which any real damage to it falls through."""

import lzma

import numpy as np

import wordspectra as ws


def latent_corpus(words=5000, dim=48, scenes=3000, lines_each=8, length=40):
    """Lines of ids, and the true vector of each. A line draws its words by their likeness to one
    scene (Arora et al. 2016), and most of it is filler. No method could score near 1 on it."""
    random = np.random.default_rng(0)
    truth = random.standard_normal((words, dim), np.float32) / np.arange(4, dim + 4) ** 0.25
    likeness = random.standard_normal((scenes, dim), np.float32) @ truth.T
    ends = np.cumsum(np.exp(0.7 * likeness) / np.arange(20, words + 20), axis=1)
    content = np.concatenate(
        [np.searchsorted(each, each[-1] * random.random((lines_each, length))) for each in ends]
    )
    fillers = -1 - random.zipf(1.6, content.shape) % 12
    return np.where(random.random(content.shape) < 0.6, fillers, content).tolist(), truth


def test_neighbours_in_a_hard_made_up_corpus():
    lines, truth = latent_corpus()
    vectors = ws.train(lines, dim=32)
    words = [word for word in vectors.words if int(word) >= 0][:3000]
    true = truth[list(map(int, words))]
    true -= true.mean(axis=0)
    true /= np.linalg.norm(true, axis=1, keepdims=True)
    ours, right = (rows @ rows.T - 2 * np.eye(len(words)) for rows in (vectors[words], true))
    found = np.take_along_axis(right, np.argpartition(-ours, 10)[:, :10], axis=1)
    # With no subsampling this is about 0.38, with no shift 0.44, and with four passes 0.45.
    assert found.mean() / np.sort(right)[:, -10:].mean() > 0.475


def test_scores_on_real_text(shared_data, monkeypatch):
    monkeypatch.setenv("WORDSPECTRA_DATA", str(shared_data / "sets"))
    with lzma.open(shared_data / "corpus" / "wiki-0.txt.xz", "rt", encoding="utf-8") as file:
        vectors = ws.train(file.readlines(50_000_000), dim=100, min_count=10)
    thesaurus = shared_data / "wide" / "meaning" / "thesaurus-en.tsv"
    report = ws.evaluate(vectors, on=["men", "google", thesaurus])
    assert report.value("men") > 70
    assert report.value("google", "semantic") > 32
    assert report.value("google", "syntactic") > 70
    assert report.value(thesaurus) > 18.5
    assert vectors.settings["conjunctions"] == ["and", "or"]
