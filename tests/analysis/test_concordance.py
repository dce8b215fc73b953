import csv
import json
from pathlib import Path

import pytest
from texts import topic_lines

import wordspectra as ws

NOVELS = [
    ("Late", 1900, "The RAILWAY, she said.\n\n=SUM(A1) “A railway station!” he cried."),
    ("None", 1850, "No trains here."),
    ("Early", 1840, "Chapter I\nOne two three four, the Railway\u00a0Station; five six seven."),
]


@pytest.fixture
def novels(tmp_path):
    with (tmp_path / "novels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("title", "year", "text"), *NOVELS])
    return tmp_path / "novels.csv"


def test_passages_are_verbatim_and_can_be_cited(novels):
    found = ws.concordance(novels, "railway_station", window=2, by="year")
    assert (found.word, found.count, found.documents) == ("railway station", 2, 2)
    early, late = found.passages
    assert early.text == "four, the Railway\u00a0Station; five six"
    assert early.marked == "... four, the [Railway Station]; five six ..."
    assert late.text[slice(*late.span)] == "railway station"
    assert (early.record, early.line, late.record, late.line) == (3, 2, 1, 3)
    assert early.citation == f"{novels}, record 3, line 2 (title: Early; year: 1840)"


def test_the_command_quotes_a_saved_corpus_whose_source_is_gone(cli, novels, tmp_path):
    ws.encode(novels).save(tmp_path / "saved.safetensors")
    novels.unlink()
    options = ["--where", "year>=1880", "--json", "-o", "uses.csv", "--figure", "rate.svg"]
    printed = cli("concordance", "saved.safetensors", "railway", *options, cwd=tmp_path).stdout
    passages = json.loads(printed)["passages"]
    assert [each["text"] for each in passages] == NOVELS[0][2].split("\n\n")
    assert passages[0]["metadata"].items() >= {"title": "Late", "year": 1900}.items()
    with (tmp_path / "uses.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["left"], first["match"], first["year"]) == ("The ", "RAILWAY", "1900")
    assert second["text"].startswith("'=SUM")
    assert "uses per million" in (tmp_path / "rate.svg").read_text(encoding="utf-8")


def test_uses_are_spread_evenly_or_all_listed():
    lines = [f"use {number} of tea" for number in range(100)]
    spread = ws.concordance(lines, "tea", passages=4).passages
    assert [each.record for each in spread] == [13, 38, 63, 88]
    assert [each.text for each in ws.concordance(lines, "tea", passages=None).passages] == lines


def test_a_phrase_is_found_across_the_edges_of_shards(shard_bytes):
    shard_bytes(200)
    words = " ".join(topic_lines(400)).split()
    found = ws.concordance([" ".join(words)], "of the", passages=None, window=3)
    starts = [n for n in range(len(words)) if words[n : n + 2] == ["of", "the"]]
    assert [p.text for p in found.passages] == [
        " ".join(words[max(n - 3, 0) : n + 5]) for n in starts
    ]


def test_a_version_1_corpus_shows_its_tokens():
    found = ws.concordance(Path(__file__).parents[1] / "stored" / "corpus-1.safetensors", "Café")
    assert found.passages and not any(each.verbatim for each in found.passages)
    assert all(each.text[slice(*each.span)] == "café" for each in found.passages)
    assert "its tokens are shown" in found.lines()[0]


def test_a_table_never_replaces_the_users_own(novels):
    with pytest.raises(ws.WordspectraError, match="it is an input"):
        ws.concordance(novels, "railway").save(novels)


def test_mistakes(cli, novels):
    with pytest.raises(ws.WordspectraError, match="did you mean 'railway'"):
        ws.concordance(novels, "railwya")
    refusal = cli("concordance", novels, "railway", "station", fails=True).stderr
    assert 'a phrase goes in quotes: "railway station"' in refusal
