import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from texts import topic_lines, topic_words

import wordspectra as ws
from wordspectra.linalg.norms import unit_rows

LINES = topic_lines(3030)
TOPICS = topic_words()


@pytest.fixture(scope="module")
def old():
    return ws.train(LINES[:3000], dim=24)


def cosines(first, second, words):
    return (unit_rows(first[words]) * unit_rows(second[words])).sum(axis=1)


def purity(vectors):
    """The share of near neighbours that are of a word's own topic."""
    shares = []
    for topic in TOPICS:
        for neighbors in vectors.nearest([word for word in topic if word in vectors], top=5):
            shares += [each.word in topic for each in neighbors]
    return np.mean(shares)


def test_a_little_more_text_leaves_the_space_steady(old):
    text = [*LINES, *[f"{TOPICS[0][0]} newcomer {TOPICS[0][1]}"] * 6]
    fresh, today = ws.train(text, dim=24), ws.train(text, align_to=old)
    assert (today.words, today.dim) == (fresh.words, 24)
    record = today.settings["alignment"]
    assert record["mean_cosine"] == pytest.approx(cosines(today, old, old.words).mean(), abs=1e-3)
    assert record["mean_cosine"] > 0.95
    assert (record["shared"], record["new"], record["dropped"]) == (len(old), 1, 0)
    assert purity(today) >= purity(fresh) - 0.005
    assert old.nearest(today["newcomer"], top=1)[0].word in TOPICS[0]


def test_a_word_whose_use_changed_moves_and_is_named(old):
    word, other = TOPICS[0][20], TOPICS[1][20]
    swap = {word: other, other: word}
    text = [" ".join(swap.get(token, token) for token in line.split()) for line in LINES]
    today = ws.train(text, align_to=old)
    assert {name for name, _ in today.settings["alignment"]["moved_most"][:2]} == {word, other}
    assert old.nearest(today[word], top=1)[0].word in TOPICS[1]


def test_vectors_of_other_text_give_a_rotation_and_no_more(old, tmp_path):
    matrix = np.random.default_rng(0).normal(size=(len(old), 24))
    ws.Embeddings(old.words, matrix).save(tmp_path / "other.txt")
    today = ws.train(LINES[:3000], align_to=tmp_path / "other.txt")
    rotation = orthogonal_procrustes(unit_rows(old.matrix), unit_rows(matrix))[0]
    np.testing.assert_allclose(today.matrix, old.matrix @ rotation, atol=1e-3)


@pytest.mark.parametrize("method", ["spectra", "hpca"])
def test_phrases_and_infer_are_in_the_new_coordinates(method, tmp_path):
    phrase = " ".join(TOPICS[0][:2])
    options = {"method": method, "phrase_list": [phrase], "dim": 12}
    plain = ws.train(LINES, **options)
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(12, 12)))[0]
    single = [word for word in plain.words if "_" not in word]
    target = ws.Embeddings(single, plain[single] @ rotation)
    ws.train(LINES, align_to=target, **options).save(tmp_path / "today.safetensors")
    today = ws.load(tmp_path / "today.safetensors")
    np.testing.assert_allclose(today[phrase], plain[phrase] @ rotation, atol=1e-3)
    inferred = [ws.infer(each, "zorp", [f"{phrase} zorp {phrase}"]) for each in (today, plain)]
    np.testing.assert_allclose(inferred[0].matrix, inferred[1].matrix @ rotation, atol=1e-3)


def test_a_vocabulary_smaller_than_the_space_still_fits_in_it(old):
    wide = ws.Embeddings(old.words, np.pad(old.matrix, ((0, 0), (0, 400))))
    today = ws.train(LINES, align_to=wide)
    assert today.dim == 424
    assert purity(today) > 0.9


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LINES, {"dim": 8}, "have 24 dimensions"),
        ([line.upper().replace(" ", "x ") + "x" for line in LINES], {}, "have only 0 of"),
        (LINES, {"prior": "any"}, "give align_to or prior"),
    ],
)
def test_mistakes(old, text, options, message):
    with pytest.raises(ws.WordspectraError, match=message):
        ws.train(text, align_to=old, **options)


def test_the_command_replaces_the_old_vectors_and_reports(cli, old, tmp_path):
    path = tmp_path / "vectors.safetensors"
    old.save(path)
    result = cli("train", "-", "-o", path, "--align-to", path, stdin="\n".join(LINES))
    expected = ws.train(LINES, align_to=old, threads=1)
    assert np.array_equal(ws.load(path).matrix, expected.matrix)
    record = expected.settings["alignment"]
    assert f"mean cosine of {record['mean_cosine']:.3f}" in result.stderr
    assert f"Moved most: {record['moved_most'][0][0]}" in result.stderr
