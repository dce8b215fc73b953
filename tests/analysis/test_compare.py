import json
import random
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import false_discovery_control
from texts import topic_lines, topic_words

import wordspectra as ws
from wordspectra.analysis.change import Alignment, estimate_changes, false_discovery_rates
from wordspectra.analysis.figures import draw_word
from wordspectra.analysis.samples import Uses

TOPICS = topic_words()
SWAPPED = [topic[10 + number] for number, topic in enumerate(TOPICS)]


def swap(lines, words):
    partner = dict(zip(words, words[::-1], strict=True))
    return [" ".join(partner.get(word, word) for word in line.split()) for line in lines]


def quirky_documents(count, seed):
    """Each document swaps some words of its own, as authors have habits and articles subjects."""
    draw, words = random.Random(seed), [word for topic in TOPICS for word in topic]
    return [
        "\n".join(swap(topic_lines(150, draw.random()), draw.sample(words, 60)))
        for _ in range(count)
    ]


@pytest.fixture(scope="module")
def texts():
    return topic_lines(5000, 1), swap(topic_lines(5000, 2), SWAPPED)


@pytest.fixture(scope="module")
def planted(texts):
    return ws.compare(*texts, dim=16, threads=3)


def test_swapped_words_come_first(planted, texts):
    assert {entry.word for entry in planted.words[: len(SWAPPED)]} == set(SWAPPED)
    assert max(entry.low for entry in planted.words[len(SWAPPED) :]) < 0.05
    counts = [Counter(" ".join(lines).split()) for lines in texts]
    for number, word in enumerate(SWAPPED):
        entry = planted[word.upper()]
        assert 0.5 < entry.low < entry.change < entry.high and entry.fdr < 0.01
        assert [entry.count_a, entry.count_b] == [count[word] for count in counts]
        near_a, near_b = planted.neighbors(word)
        assert set(near_a.words) <= set(TOPICS[number])
        assert set(near_b.words) <= set(TOPICS[-1 - number])


def test_the_two_sides_are_aligned(texts):
    result = ws.compare(*texts, dim=len(TOPICS))  # any more dimensions would hold only noise
    a, b = result.a.vectors, result.b.vectors
    for topic, moved, partner in zip(TOPICS, SWAPPED, SWAPPED[::-1], strict=True):
        assert a[topic[0]] @ b[topic[0]] > 0.9 and a[moved] @ b[partner] > 0.9
        assert a[moved] @ b[moved] < 0.1


def test_threads_change_nothing(planted, texts):
    assert ws.compare(*texts, dim=16, threads=1).words == planted.words


@pytest.mark.parametrize(
    ("sizes", "as_one_text"), [((40, 40), False), ((150, 15), False), ((40, 50), True)]
)
def test_habits_of_single_documents_are_not_flagged(sizes, as_one_text):
    sides = [quirky_documents(size, seed) for seed, size in enumerate(sizes)]
    result = ws.compare(*(["\n".join(side)] if as_one_text else side for side in sides), dim=16)
    assert result.a.whole_documents == result.b.whole_documents == (not as_one_text)
    assert len(result.words) > 250 and len(result.flagged) <= 0.01 * len(result.words)


def test_a_change_of_frequency_alone_is_not_flagged(texts):
    rarer = set(TOPICS[0])
    lines = topic_lines(8000, 3)
    thinned = [line for i, line in enumerate(lines) if i % 4 == 0 or rarer.isdisjoint(line.split())]
    result = ws.compare(texts[0], thinned, dim=16)
    compared = [entry for entry in result.words if entry.word in rarer]
    assert len(compared) > 20 and all(entry.change < 0.1 for entry in compared)
    assert sum(entry.flagged for entry in compared) <= 1


def test_a_corpus_does_not_differ_from_itself(texts):
    result = ws.compare(texts[0], texts[0], dim=16)
    assert not result.flagged and {entry.change for entry in result.words} == {0}


def test_intervals_cover_and_noise_adds_no_change():
    """Made-up samples: each word is at e0 in A and at e1 in B, under noise of length 1."""
    draw, rows = np.random.default_rng(0), np.arange(1000)
    a, b = (
        [Uses(rows, np.eye(16)[axis] + draw.normal(0, 0.25, (1000, 16))) for _ in range(samples)]
        for axis, samples in ((0, 12), (1, 30))
    )
    batches = estimate_changes(a, b, Alignment(np.zeros((2, 16)), floor=1.0))
    change = np.concatenate([batch.change for batch in batches])
    margin = np.concatenate([batch.margin for batch in batches])
    truth = 2 / (1 + 1 + 1)  # the squared distance, over both squared lengths and the floor
    assert change.mean() == pytest.approx(truth, abs=0.01)
    assert 0.93 < (abs(change - truth) < margin).mean() < 0.99


def test_rates_are_benjamini_and_hochbergs():
    draw = np.random.default_rng(0)
    statistic, shuffled = draw.normal(np.arange(200) % 4, 1), draw.normal(size=(200, 50))
    p = [(1 + (shuffled >= value).sum()) / shuffled.size for value in statistic]
    assert false_discovery_rates(statistic, shuffled) == pytest.approx(false_discovery_control(p))


def test_the_command_sets_a_table_against_text(cli, planted, texts, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(texts[0]))
    (tmp_path / "b.csv").write_text("\n".join(["body,year", *(f"{t},1900" for t in texts[1])]))
    options = ["a.txt", "b.csv", "--column", "body", "--dim", 16, "--min-count", 30]
    outputs = ["--figure", "word.png", "--vectors", "a.safetensors", "b.safetensors"]
    result = json.loads(cli("compare", *options, *outputs, "--json", cwd=tmp_path).stdout)
    first = result["words"][: len(SWAPPED)]
    assert {entry["word"] for entry in first if entry["flagged"]} == set(SWAPPED)
    common = {e.word for e in planted.words if min(e.count_a, e.count_b) >= 30}
    assert {entry["word"] for entry in result["words"]} == common
    assert (tmp_path / "word.png").read_bytes().startswith(b"\x89PNG")
    saved = ws.load(tmp_path / "b.safetensors")
    assert saved.nearest(first[0]["word"], top=5).words == first[0]["neighbors_b"]

    table = cli("compare", *options, "--word", "the", "--word", SWAPPED[0], cwd=tmp_path).stdout
    rows = [line for line in table.splitlines() if "  A: " in line]
    assert [row[:2] + row[2:].split()[0] for row in rows] == ["  the", f"* {SWAPPED[0]}"]


def test_words_stay_text_in_a_figure_and_a_notebook(texts, tmp_path):
    odd = "$\\frac$<script>ёж\x1b"
    sides = ([line.replace(SWAPPED[0], odd) for line in lines[:2000]] for lines in texts)
    result = ws.compare(*sides, dim=16, pretokenized=True)
    assert "&lt;script&gt;" in result._repr_html_() and "<script>" not in result._repr_html_()
    for name in ("one.svg", "two.svg"):
        draw_word(result, odd, tmp_path / name)
    drawn = (tmp_path / "one.svg").read_text(encoding="utf-8")
    assert ElementTree.fromstring(drawn).tag.endswith("svg")
    assert "$\\frac$&lt;script&gt;ёж\\x1b: change" in drawn
    assert drawn == (tmp_path / "two.svg").read_text(encoding="utf-8")


def test_mistakes(planted, texts):
    with pytest.raises(ws.WordspectraError, match=f"not compared.*did you mean '{SWAPPED[0]}'"):
        planted[SWAPPED[0] + "x"]
    with pytest.raises(ws.WordspectraError, match="in each corpus: lower min_count"):
        ws.compare(["один два три"] * 20, ["one two three"] * 20)
    with pytest.raises(ws.WordspectraError, match="between 0 and 1"):
        ws.compare(*texts, false_discovery_rate=5)
    with pytest.raises(ws.WordspectraError, match="encode both with the same options"):
        ws.compare(ws.encode(texts[0], fold_digits=True), texts[1])


def test_bad_outputs_are_refused_before_any_reading(cli, tmp_path):
    def refusal(*options):
        return cli("compare", "a.txt", "b.txt", *options, fails=True, cwd=tmp_path).stderr

    assert "must end in .png" in refusal("--figure", "word.jpg")
    assert "would replace or join the input" in refusal("--vectors", "v.txt", "b.txt")
    assert not list(tmp_path.iterdir())
