import json

import numpy as np
import pytest

import wordspectra as ws
from wordspectra.linalg.norms import unit_rows
from wordspectra.refinement.refining import describe
from wordspectra.vectors.vocabulary import Vocabulary

STEMS = [f"stem{n * 37 % 400}" for n in range(400)]
PAIRS = [STEMS[n : n + 2] for n in range(0, 60, 2)]


@pytest.fixture(scope="module")
def vectors():
    """Unrelated stems, each with a rarer form beside it. The two stems of a pair are related."""
    random = np.random.default_rng(0)
    stems = random.normal(size=(400, 64))
    stems[1:60:2] += 0.8 * stems[0:60:2]
    forms = stems + 0.4 * random.normal(size=stems.shape)
    return ws.Embeddings([*STEMS, *(f"{stem}s" for stem in STEMS)], np.vstack([stems, forms]))


def mean_cosine(vectors, pairs, ending=""):
    return np.mean([vectors.similarity(a + ending, b + ending) for a, b in pairs])


def test_synonyms_become_neighbours_and_their_forms_follow(vectors):
    groups = [STEMS[n : n + 2] for n in range(100, 160, 2)]
    refined = ws.refine(vectors, synonyms=groups, on=[])
    assert all(b in [each.word for each in refined.nearest(a, top=3)] for a, b in groups)
    assert mean_cosine(refined, groups, "s") > mean_cosine(vectors, groups, "s") + 0.3
    unrelated = STEMS[200:]
    kept = (unit_rows(refined[unrelated]) * unit_rows(vectors[unrelated])).sum(axis=1)
    assert kept.mean() > 0.98
    lengths = [np.linalg.norm(each.matrix, axis=1) for each in (refined, vectors)]
    np.testing.assert_allclose(*lengths, rtol=1e-5)


def test_antonyms_part_even_if_they_are_listed_as_synonyms_too(vectors):
    refined = ws.refine(vectors, antonyms=PAIRS, on=[])
    assert mean_cosine(refined, PAIRS) < mean_cosine(vectors, PAIRS) - 0.3
    assert mean_cosine(refined, PAIRS, "s") < mean_cosine(vectors, PAIRS, "s") - 0.2
    both = ws.refine(vectors, synonyms=PAIRS, antonyms=PAIRS, on=[])
    assert np.array_equal(both.matrix, refined.matrix)


def test_only_the_first_word_of_a_group_is_opposed_to_the_others(vectors):
    grouped = ws.refine(vectors, antonyms=[["stem5", *PAIRS[0]]], on=[])
    headed = ws.refine(vectors, antonyms={"stem5": PAIRS[0]}, on=[])
    assert np.array_equal(grouped.matrix, headed.matrix)
    assert grouped.settings["steps"][-1]["antonyms"]["pairs"] == 2


def test_the_result_depends_on_counts_and_not_on_row_order_or_threads(vectors):
    lists = {"synonyms": [STEMS[90:95], STEMS[94:97]], "antonyms": PAIRS, "on": []}
    order = np.random.default_rng(1).permutation(len(vectors))
    words = Vocabulary([vectors.words[row] for row in order], 1000 - order)
    shuffled = ws.refine(ws.Embeddings(words, vectors.matrix[order]), threads=1, **lists)
    assert np.array_equal(shuffled.matrix, ws.refine(vectors, threads=2, **lists).matrix[order])


def test_zero_vectors_stay_zero(vectors):
    padded = ws.Embeddings([*vectors.words, "pad"], np.vstack([vectors.matrix, np.zeros(64)]))
    refined = ws.refine(padded, synonyms=[["pad", *PAIRS[0]]], antonyms=PAIRS[1:], on=[])
    assert np.isfinite(refined.matrix).all()
    assert not refined["pad"].any()


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"synonyms": [["sofá", "diván"]]}, "no line of synonyms has two words"),
        ({"synonyms": ["stem1", "stem2"]}, "must be a list of words"),
        ({"synonyms": [["word"] * 5000]}, "limit of 20,000,000 pairs"),
    ],
)
def test_lists_that_cannot_be_used(vectors, lists, message):
    with pytest.raises(ws.WordspectraError, match=message):
        ws.refine(vectors, on=[], **lists)


def test_it_works_without_the_default_sets(vectors, tmp_path, monkeypatch):
    monkeypatch.setenv("WORDSPECTRA_DATA", str(tmp_path))
    with pytest.warns(ws.WordspectraWarning, match="no scores"):
        refined = ws.refine(vectors, synonyms=[[*PAIRS[0], "absent"]])
    assert "1 word(s) have no vector, such as: absent" in str(describe(refined))


def test_the_command_reports_words_outside_the_lists_apart(cli, vectors, tmp_path):
    vectors.save(tmp_path / "in.bin")
    groups = [STEMS[n : n + 2] for n in range(100, 160, 2)]
    (tmp_path / "synonyms.txt").write_text("".join(f"{a.title()}, {b}\n" for a, b in groups))
    rated = [(a + s, b + s, 9) for a, b in groups for s in ("", "s")]
    rated += [(a, b, 1) for a, b in zip(STEMS[200:230], STEMS[300:330], strict=True)]
    pairs = tmp_path / "pairs.txt"
    pairs.write_text("".join(f"{a} {b} {rating}\n" for a, b, rating in rated))
    options = ["-o", "out.bin", "--synonyms", "synonyms.txt", "--on", pairs, "--json"]
    step = json.loads(cli("refine", "in.bin", *options, cwd=tmp_path).stdout)
    (whole,), (outside,) = step["scores"], step["outside"]
    assert (whole["covered"], outside["covered"], outside["verdict"]) == (90, 60, "better")
    after = ws.evaluate(tmp_path / "out.bin", on=pairs).value(str(pairs))
    assert whole["after"] == pytest.approx(after)
    assert step["synonyms"]["before"] == pytest.approx(mean_cosine(vectors, groups), abs=1e-6)
