import pandas as pd
import pytest
from texts import token_lines

import wordspectra as ws

BOOKS = {
    "year": [1813, 1847, 1890, None, 1922],
    "author": ["Austen, Jane", "Brontë", "O'Brien", "Brontë", None],
    "short title": ["Pride and Prejudice", "War or Peace", "a=b & c", "Poems", "007"],
    "date": ["1813-01-28", "1847-10-19", "1890-07-01", None, "1922-02-02"],
    "text": [f"book{n} has\nsome words" for n in range(5)],
}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("books") / "books.jsonl"
    pd.DataFrame(BOOKS).astype({"year": "Int64"}).to_json(path, orient="records", lines=True)
    return path


def books(corpus):
    return [int(line[0][4:]) for line in token_lines(corpus) if line[0].startswith("book")]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("year>=1847", [1, 2, 4]),
        (" year < 1847.5 ", [0, 1]),
        ("year==1890", [2]),
        ("year!=1890", [0, 1, 4]),
        ("author=Brontë", [1, 3]),
        ("author == 'Austen, Jane'", [0]),
        ("author=O'Brien or author=Brontë", [1, 2, 3]),
        ("author~AUSTEN", [0]),
        ("short title=Pride and Prejudice", [0]),
        ("short title=Pride and Prejudice or short title=War or Peace", [0, 1]),
        ('`short title`="a=b & c" & year>1800', [2]),
        ("short title=007", [4]),
        ("date>=1847-10-19", [1, 2, 4]),
        ("date<1890", [0, 1]),
        ("year>1840 AND year<1900 | author~jane", [0, 1, 2]),
        (["year>1840", "author=Brontë"], [1]),
    ],
)
def test_conditions(table, condition, expected):
    assert books(ws.encode(table, where=condition)) == expected


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("yaer>1800", "no column 'yaer'.*year, author"),
        ("author=Bronte", "'Austen, Jane', 'Brontë'"),
        ("author!=Bronte", "'Brontë'"),
        ("year>=soon", "year has 1813, 1847"),
        ("year>2000", "no document meets.*year has 1813"),
        ("year", "not a condition.*>="),
        ("year=>1800", "not a condition"),
        ("1800<year<1900", "not a condition"),
        ("open('ran', 'w')==1", "no column"),
    ],
)
def test_a_mistake_lists_the_choices(table, condition, message):
    with pytest.raises(ws.WordspectraError, match=message):
        ws.encode(table, where=condition)


def test_of_many_values_the_like_ones_are_listed():
    frame = pd.DataFrame({"author": [f"Name{n}, A" for n in range(30)], "text": "some words here"})
    with pytest.raises(ws.WordspectraError, match="has 'Name29, A' and 29 more"):
        ws.encode(frame, column="text", where="author=name29")


@pytest.mark.parametrize("size", [9, 50, 1 << 20])
def test_metadata_follows_its_documents(table, tmp_path, shard_bytes, size):
    shard_bytes(size)
    ws.encode(table, where="year!=1847").save(tmp_path / "a.safetensors")
    corpus = ws.encode(tmp_path / "a.safetensors", where="year>1813")
    assert books(corpus) == [2, 4]
    assert (corpus.column("year"), corpus.metadata["author"]) == ([1890, 1922], ["O'Brien", None])
    assert (corpus.document_count, corpus.word_count) == (2, 8)


def test_a_column_of_numbers_and_strings_is_strings(tmp_path):
    for name, code in (("a", 1), ("b", "x")):
        (tmp_path / f"{name}.jsonl").write_text(pd.Series({"code": code, "text": "a b"}).to_json())
    assert ws.encode(tmp_path, column="text").column("code") == ["1", "x"]


def test_a_subset_needs_a_flag_for_each_document():
    for wrong in ([0, 1], [True]):
        with pytest.raises(ws.WordspectraError, match="each of the 2 documents"):
            ws.encode(["a", "b"]).subset(wrong)
