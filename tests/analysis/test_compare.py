import json
import random
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from analysis.documents import SWAPPED, TOPICS, document, habits, swap
from texts import topic_lines

import wordspectra as ws


@pytest.fixture(scope="module")
def texts():
    return topic_lines(5000, 1), swap(topic_lines(5000, 2), SWAPPED)


@pytest.fixture(scope="module")
def planted(texts):
    return ws.compare(*texts, dim=16, threads=3)


@pytest.fixture(scope="module")
def by_period(periods):
    return ws.compare(periods)


def first_words(result):
    return {entry.word for entry in result.words[: len(SWAPPED)] if entry.flagged}


def test_swapped_words_come_first(planted, texts):
    assert first_words(planted) == set(SWAPPED)
    assert max(entry.low for entry in planted.words[len(SWAPPED) :]) < 0.05
    counts = [Counter(" ".join(lines).split()) for lines in texts]
    for number, word in enumerate(SWAPPED):
        entry = planted[word.upper()]
        assert 0.5 < entry.low < entry.change < entry.high and entry.fdr < 0.01
        assert [entry.count_a, entry.count_b] == [count[word] for count in counts]
        near_a, near_b = planted.neighbors(word)
        assert set(near_a.words) <= set(TOPICS[number])
        assert set(near_b.words) <= set(TOPICS[-1 - number])


def test_a_course_shows_when_a_word_changed(by_period, books):
    assert first_words(by_period) == set(SWAPPED)
    names = ["1800-1824", "1825-1849", "1850-1874", "1875-1895"]
    for number, word in enumerate(SWAPPED):
        assert by_period[word].split == "1850-1874 and later against earlier"
        first, second, *later = course = by_period.course(word)
        assert [use.group for use in course] == names
        assert first.change == 0 and second.low < 0.05 and all(use.low > 0.4 for use in later)
        assert set(second.neighbors) <= set(TOPICS[number])
        assert set(later[0].neighbors) <= set(TOPICS[-1 - number])
        times = [text.split().count(word) for text in books["text"][25:50]]
        assert (second.uses, second.documents) == (sum(times), np.count_nonzero(times))


def test_contexts_are_the_weighted_means_of_the_manual(periods, books):
    """Against plain loops, for the author of one sample and a word that is far down the list."""
    space, word = periods.space, TOPICS[2][30]
    weights = np.minimum(1, np.sqrt(5e-4 * space.counts.sum() / space.counts))
    expected = []
    for (_,), own in books[:24].group_by("author"):
        lines = [space.rows(line.split()) for text in own["text"] for line in text.split("\n")]
        near = [
            (row, weights[row] * (8 // abs(at - place)))
            for line in lines
            for place in np.flatnonzero(line == space.rows([word]))
            for at, row in enumerate(line)
            if 0 < abs(at - place) <= 6
        ]
        if near:
            rows, shares = zip(*near, strict=True)
            expected.append(np.average(space.matrix[list(rows)], axis=0, weights=shares))
    samples = [handle.read() for handle in periods.blocks[0][:13]]
    found = np.vstack([uses.vectors[uses.rows == space.rows([word])] for uses in samples])
    assert len(expected) > 5
    assert all(abs(found - mean).max(axis=1).min() < 0.01 for mean in expected)


def test_the_two_sides_are_aligned(texts):
    result = ws.compare(*texts, dim=len(TOPICS))  # any more dimensions would hold only noise
    a, b = result.a.vectors, result.b.vectors
    for topic, moved, partner in zip(TOPICS, SWAPPED, SWAPPED[::-1], strict=True):
        assert a[topic[0]] @ b[topic[0]] > 0.9 and a[moved] @ b[partner] > 0.9
        assert a[moved] @ b[moved] < 0.3


def test_threads_and_shards_change_nothing(planted, texts, shard_bytes):
    shard_bytes(30_000)
    assert ws.compare(*texts, dim=16, threads=1).words == planted.words


@pytest.mark.parametrize("files", [3, 70])
def test_names_and_order_of_files_change_nothing(files, tmp_path):
    """Three files a side are cut into stretches, and seventy are pooled. All share some lines."""
    shared = "\n".join(topic_lines(30, "shared"))
    results = []
    for name in ("first", "second"):
        numbers = random.Random(name).sample(range(1000), 2 * files)
        for seed, number in enumerate(numbers):
            folder = tmp_path / name / "ab"[seed % 2]
            folder.mkdir(parents=True, exist_ok=True)
            text = document(seed, SWAPPED if seed % 2 else (), 3500 // files)
            (folder / f"{number}.txt").write_text(f"{shared}\n{text}")
        results.append(ws.compare(tmp_path / name / "a", tmp_path / name / "b", dim=16))
    by_folder = ws.compare(tmp_path / "first", by="folder", dim=16)
    assert first_words(by_folder) == set(SWAPPED)
    figures = [[entry[:6] for entry in result.words] for result in (*results, by_folder)]
    assert figures[0] == figures[1] == figures[2]


@pytest.mark.parametrize(
    ("sizes", "as_one_text"), [((40, 40), False), ((150, 15), False), ((40, 50), True)]
)
def test_habits_of_single_documents_are_not_flagged(sizes, as_one_text):
    seeds = (range(1000 * side, 1000 * side + size) for side, size in enumerate(sizes))
    sides = [[document(seed, habits(seed)) for seed in side] for side in seeds]
    result = ws.compare(*(["\n".join(side)] if as_one_text else side for side in sides), dim=16)
    assert result.a.whole_documents == result.b.whole_documents == (not as_one_text)
    assert len(result.words) > 250 and len(result.flagged) <= 0.01 * len(result.words)


def test_habits_of_authors_are_flagged_unless_they_are_the_units():
    corpus = ws.encode(
        pl.DataFrame(
            {"author": n % 12, "side": n % 2, "text": document(n, habits(n % 12), lines=80)}
            for n in range(120)
        )
    )
    assert len(ws.compare(corpus, by="side", dim=16).flagged) > 20
    by_author = ws.compare(corpus, by="side", unit="author", dim=16)
    assert not by_author.flagged and by_author.a.samples == 6


def test_many_units_that_are_in_every_group_are_pooled():
    table = pl.DataFrame(
        {"speaker": n % 200, "year": n // 200, "text": document(n, SWAPPED * (n >= 400), 20)}
        for n in range(600)
    )
    result = ws.compare(table, by="year", unit="speaker", dim=16)
    assert first_words(result) == set(SWAPPED) and result.a.samples < 100
    assert result.words[0].split == "2 against the rest"


def test_repeated_lines_are_not_flagged(texts):
    lines = topic_lines(5000, 3)
    lines += random.Random(0).sample(lines, 250) * 5
    random.Random(0).shuffle(lines)
    result = ws.compare(["\n".join(texts[0])], ["\n".join(lines)], dim=16)
    assert len(result.flagged) <= 0.01 * len(result.words)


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
    assert not result.flagged and max(entry.change for entry in result.words) < 0.01


def test_a_name_in_one_book_is_seen_for_what_it_is(books):
    named = books.to_dicts()
    named[3]["text"] = named[3]["text"].replace("the ", "heathcliff ")
    result = ws.compare(pl.DataFrame(named[:48]), by="year", bins="1824", dim=16)
    assert [use.documents for use in result.course("heathcliff")] == [1, 0]
    with pytest.raises(ws.WordspectraError, match=r"not compared.* uses in 1 document,"):
        result["heathcliff"]


def test_groups_from_dates_with_gaps_and_a_small_group(books):
    dates = [None, *(f"{year}-05-01" for year in books["year"][1:41])]
    table = books[:41].with_columns(date=pl.Series(dates))
    with pytest.warns(ws.WordspectraWarning) as warned:
        result = ws.compare(table, by="date", bins="1840,1700,1820", dim=16)
    assert [group.name for group in result.groups] == ["1700-1819", "1820-1839"]
    messages = " ".join(str(each.message) for each in warned)
    assert "1 document with no value for date" in messages and "left out 1840, with" in messages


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
    # All at once, as `compare` asks: a lone query may round a near tie the other way.
    nearest = saved.nearest([entry["word"] for entry in result["words"]], top=5)
    assert nearest[0].words == first[0]["neighbors_b"]


def test_a_saved_comparison_answers_without_the_text(cli, by_period, books, tmp_path):
    books.write_csv(tmp_path / "books.csv")
    (tmp_path / "books.csv").chmod(0o600)
    options = ["--by", "year", "--bins", "1825,1850,1875", "--unit", "author", "--dim", 16]
    shown = cli("compare", "books.csv", *options, "-o", "kept.safetensors", cwd=tmp_path).stdout
    assert shown.splitlines() == by_period.lines()
    (tmp_path / "books.csv").unlink()
    assert (tmp_path / "kept.safetensors").stat().st_mode & 0o077 == 0
    assert ws.compare(tmp_path / "kept.safetensors").to_dict() == by_period.to_dict()

    words = ["--word", "the", "--word", SWAPPED[0], "--group-labels", "I,II,III,IV"]
    cli("compare", "kept.safetensors", *words, "-o", "t.csv", "--figure", "f.svg", cwd=tmp_path)
    table = pl.read_csv(tmp_path / "t.csv")
    assert table["word"].to_list() == ["the"] * 4 + [SWAPPED[0]] * 4
    assert table["count"].to_list()[4:] == list(by_period[SWAPPED[0]].counts)
    assert "<!-- III -->" in (tmp_path / "f.svg").read_text(encoding="utf-8")
    with pytest.raises(ws.WordspectraError, match="cannot be applied to a saved comparison"):
        ws.compare(tmp_path / "kept.safetensors", unit="year")


def test_words_stay_text_in_a_figure_and_a_notebook(texts, tmp_path):
    odd = "$\\frac$<script>,ёж\x1b"
    sides = ([line.replace(SWAPPED[0], odd) for line in lines[:2000]] for lines in texts)
    result = ws.compare(*sides, dim=16, pretokenized=True)
    assert "&lt;script&gt;" in result._repr_html_() and "<script>" not in result._repr_html_()
    for name in ("one.svg", "two.svg"):
        result.select([odd]).plot(tmp_path / name)
    drawn = (tmp_path / "one.svg").read_text(encoding="utf-8")
    assert ElementTree.fromstring(drawn).tag.endswith("svg")
    assert "$\\frac$&lt;script&gt;,ёж\\x1b: change" in drawn
    assert drawn == (tmp_path / "two.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "name two corpora, or one and a column"),
        ({"by": "yaer"}, "no column 'yaer'; they have: year, author"),
        ({"by": "year"}, "makes 96 groups, and the limit is 50"),
        ({"by": "year", "bins": [1700]}, "must make two groups or more, but year runs from 1800"),
        ({"by": "year", "bins": "1850s"}, "must be the numbers at which new groups start"),
        ({"by": "author", "bins": [1]}, "needs numbers or dates"),
        ({"by": "year", "bins": [1804], "unit": "author"}, "fewer than 4 values of author in 1800"),
        ({"by": "year", "false_discovery_rate": 5}, "between 0 and 1"),
    ],
)
def test_mistakes_in_grouping(books, options, message):
    with pytest.raises(ws.WordspectraError, match=message):
        ws.compare(books, **options)


def test_other_mistakes(planted, texts):
    with pytest.raises(ws.WordspectraError, match=f"did you mean '{SWAPPED[0]}'"):
        planted[SWAPPED[0] + "x"]
    with pytest.raises(ws.WordspectraError, match="on both sides: lower min_count"):
        ws.compare(["один два три"] * 20, ["one two three"] * 20)
    with pytest.raises(ws.WordspectraError, match="encode both with the same options"):
        ws.compare(ws.encode(texts[0], fold_digits=True), texts[1])


def test_bad_outputs_are_refused_before_any_reading(cli, tmp_path):
    (tmp_path / "b.txt").write_text("some text")
    options = ["a.txt", "b.txt", "--vectors", "v.txt", "b.txt"]
    assert "it is an input" in cli("compare", *options, fails=True, cwd=tmp_path).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["b.txt"]


def test_a_comparison_in_format_version_1_gives_the_answers_that_it_gave():
    result = ws.compare(Path(__file__).parents[1] / "stored" / "comparison-1.safetensors")
    assert (result.by, result.unit, len(result.flagged)) == ("year", "author", 4)
    first, late = result.words[0], result.course("sipin")[2]
    assert (first.word, first.split, first.counts) == (
        "sipin",
        "1950 against the rest",
        (311, 326, 319),
    )
    assert (first.change, first.fdr, late.low) == pytest.approx(
        (0.90587, 5.49e-6, 0.88928), rel=1e-4
    )
    assert late.neighbors == ["tobes", "zufis", "bopas", "fotas", "rapon"]
