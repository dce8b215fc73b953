import json

import numpy as np
import polars as pl
import pytest
from analysis.documents import SWAPPED, TOPICS
from scipy.stats import permutation_test, ttest_1samp

import wordspectra as ws

POLES = TOPICS[0][:3], TOPICS[-1][:3]
MOVED = SWAPPED[0]  # from the first pole's topic to the second's, in 1850


def associations(vectors, words, first, second):
    """Caliskan et al.'s s(w, B, A)."""
    return np.array(
        [
            np.mean([vectors.similarity(word, seed) for seed in second])
            - np.mean([vectors.similarity(word, seed) for seed in first])
            for word in words
        ]
    )


def test_a_word_moves_between_the_poles(periods):
    steady = TOPICS[0][3:10] + TOPICS[-1][3:10]
    result = ws.axis(periods, [MOVED, *steady], poles=POLES)
    course = [each for each in result.words if each.word == MOVED]
    assert all(each.low < each.score < each.high for each in result.words)
    assert max(each.high for each in course[:2]) < -0.5 < 0.5 < min(e.low for e in course[2:])
    sure = [(e.word, e.reference[:4], e.group[:4]) for e in result.differences if e.fdr < 0.001]
    assert sure == [(MOVED, a, b) for a in ("1800", "1825") for b in ("1850", "1875")]

    table = result.to_frame().filter(word=MOVED)
    assert table["reference"].to_list() == [None, *["1800-1824"] * 3]
    assert table["difference"][3] == pytest.approx(course[3].score - course[0].score)


def test_each_group_has_its_own_seeds(books):
    """With the seeds of the two poles exchanged in one group, every score there changes sign."""
    pairs = dict(zip(POLES[0] + POLES[1], POLES[1] + POLES[0], strict=True))
    later = pl.col("text").str.replace_many(pairs)
    table = books[:48].with_columns(
        text=pl.when(pl.col("year") < 1824).then("text").otherwise(later)
    )
    early, late = ws.axis(table, TOPICS[0][5], poles=POLES, by="year", bins=[1824], dim=16).words
    assert early.high < -0.3 and late.low > 0.3


def test_the_order_of_documents_changes_nothing(books):
    results = [
        ws.axis(table, TOPICS[0][4:9], poles=POLES, unit="author", dim=16).words
        for table in (books[:40], books[:40].reverse())
    ]
    assert results[0] == results[1] and results[0][0].group is None


def test_weat_on_vectors_is_caliskans(vectors):
    first, second, x, y = ([f"w{n}" for n in range(start, start + 6)] for start in (0, 6, 12, 18))
    result = ws.axis(vectors, x, poles=(first, second), against=y)
    scores = associations(vectors, x + y, first, second)
    assert [each.score for each in result.words] == pytest.approx(scores, abs=1e-6)
    (weat,) = result.weat
    size = (scores[6:].mean() - scores[:6].mean()) / scores.std(ddof=1)
    test = permutation_test((scores[6:], scores[:6]), lambda a, b: a.sum(), alternative="greater")
    assert (weat.effect_size, weat.p) == pytest.approx((size, test.pvalue), abs=1e-5)
    assert weat.low < size < weat.high

    by_pair = [
        associations(vectors, x[:1], [a], [b])[0] for a, b in zip(first, second, strict=True)
    ]
    interval = ttest_1samp(by_pair, 0).confidence_interval()
    assert result.words[0][3:5] == pytest.approx(tuple(interval), abs=1e-5)


def test_weat_by_group(periods):
    result = ws.axis(periods, TOPICS[0][11:21], poles=POLES, against=TOPICS[-1][3:13])
    assert [effect.group for effect in result.weat] == [group.name for group in result.groups]
    assert all(1.7 < e.low <= e.effect_size <= e.high and e.p < 0.001 for e in result.weat)


def test_the_command_says_that_vectors_have_only_seeds_to_resample(cli, vectors, tmp_path):
    vectors.save(tmp_path / "v.txt", format="glove")
    words = ["w0", "Paris", "--poles", "w1,w2", "w3, w4"]
    outputs = ["-o", "t.csv", "--figure", "f.svg", "--xlabel", "my label", "--json"]
    result = json.loads(cli("axis", "v.txt", *words, *outputs, cwd=tmp_path).stdout)
    assert result["resampled"] == ["seeds"] and "seeds alone" in result["notes"][0]
    expected = associations(vectors, ["w0", "paris"], ["w1", "w2"], ["w3", "w4"])
    assert [each["score"] for each in result["words"]] == pytest.approx(expected, abs=1e-3)
    assert pl.read_csv(tmp_path / "t.csv")["word"].to_list() == ["w0", "paris"]
    assert "my label" in (tmp_path / "f.svg").read_text(encoding="utf-8")


def test_one_seed_a_pole_gives_vectors_no_interval(native):
    (position,) = ws.axis(native, "w0", poles=("w1", "w2")).words
    assert position.low is position.high is None


def test_no_word_is_guessed_from_its_spelling(text):
    vectors = ws.train(text, dim=16)
    with pytest.warns(ws.WordspectraWarning, match=f"left out '{MOVED}s'.*did you mean '{MOVED}'"):
        result = ws.axis(vectors, [MOVED, f"{MOVED}s"], poles=POLES)
    assert [each.word for each in result.words] == [MOVED]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"poles": "w1,w2"}, "needs two lists of seed words"),
        ({"poles": ("w1", ",")}, "at least one word for the second pole"),
        ({"poles": ("w1,w2", "W2")}, "'w2' is on both sides"),
        ({"poles": ("w1", "nowhere")}, "nothing is left of the second pole"),
        ({"poles": ("w1", "w2"), "by": "year"}, "cannot be applied to vectors"),
    ],
)
def test_mistakes(vectors, options, message):
    with pytest.raises(ws.WordspectraError, match=message):
        ws.axis(vectors, "w0", **options)
