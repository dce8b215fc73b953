import csv
import gzip
import io
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordspectra import WordspectraError
from wordspectra.errors import WordspectraWarning
from wordspectra.formats.text.tables import is_table, open_table, read_text_column

TEXTS = ['She said "no", twice; then left', "two\nlines\tand a tab", "", "café au lait"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(name, content, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [text for batch in read_text_column(folder / name, **options) for text in batch]

    return read


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def test_tables_are_known_by_name():
    assert all(map(is_table, ["a.CSV", "a.tsv.gz", "a.ndjson", "b.zip/a.jsonl", "a.parquet"]))
    assert not any(map(is_table, ["a.txt", "a.csv.txt", "-"]))


@pytest.mark.parametrize("header", [[], [["n", "Remarks"]], [["Survey"], [], ["n", "Remarks"]]])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    ("name", "separator"), [("t.csv", ","), ("t.csv", ";"), ("t.csv", "\t"), ("t.tsv", "\t")]
)
def test_separators_quoting_and_headers(read, name, separator, quoting, header):
    content = written([*header, *enumerate(TEXTS)], delimiter=separator, quoting=quoting)
    assert read(name, content) == TEXTS
    assert read(f"{name}.gz", gzip.compress(content.encode("utf-16")), column=2) == TEXTS


@pytest.mark.parametrize(("name", "separator"), [("t.csv", ","), ("t.csv", ";"), ("t.tsv", "\t")])
@given(texts=st.lists(st.text('ab ,;|\t\n"'), min_size=1))
def test_any_text_survives_a_csv_writer(read, name, separator, texts):
    rows = [("id", "text", "stars"), *((n, text, 5) for n, text in enumerate(texts))]
    found = read(name, written(rows, delimiter=separator))
    assert [text.lstrip(" ") for text in found] == [text.lstrip(" ") for text in texts]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Jaws" is a film', 'it says "hi"', "plain words"],
        ['"never closed', "plain words"],
        ['"opened here', "plain words", 'closed here"'],
        ["plain words " * 9] * 30_000 + ['"opened late', 'and "then" more'],
    ],
)
def test_quotes_in_unquoted_tsv_are_text(read, texts):
    assert read("t.tsv", "".join(f"{n % 2}\t{text}\n" for n, text in enumerate(texts))) == texts


def test_a_wholly_quoted_text_does_not_make_a_tsv_quoted(read):
    texts = ['"Bravo"', *["plain words " * 9] * 30_000, '"opened here', 'closed here"']
    assert read("t.tsv", "".join(f"1\t{text}\n" for text in texts))[1:] == texts[1:]


def test_a_tsv_without_tabs(read):
    assert read("t.tsv", "0;so bad\n1;so good\n") == ["so bad", "so good"]
    assert read("t.tsv", "Well, it is bad.\nOh, so good.\n") == ["Well, it is bad.", "Oh, so good."]


def test_the_first_record_is_not_taken_for_a_header(read):
    assert len(read("t.tsv", "n/a\tit has no label\n1\tso good\n0\tso bad\n")) == 3
    assert (
        read("t.csv", "pos,great film\nneg,it was a very long bore\npos,fine\n")[0] == "great film"
    )
    assert read("t.csv", "Hello there.\nA longer line, with a comma\n") == [
        "Hello there.",
        "A longer line, with a comma",
    ]
    assert read("t.csv", "text\nOne, two\nThree, four\n") == ["One, two", "Three, four"]


def test_a_short_first_record_is_never_lost(read):
    rest = "a much longer text than the first one\n" * 5
    assert read("t.csv", f"Wow\n{rest}")[0] == "Wow"
    assert read("t.csv", "x0,Wow\n" + "".join(f"x{n},{rest[:38]}" for n in (1, 2)))[0] == "Wow"
    doubtful = "neutral,So so\n" + "".join(f"{label},{rest[:38]}" for label in ("pos", "neg") * 2)
    with pytest.raises(WordspectraError, match="header or a record"):
        read("t.csv", doubtful)
    assert [len(read("t.csv", doubtful, header=header)) for header in (False, True)] == [5, 4]


def test_titles_and_further_headers(read):
    body, texts = "1,a b\n2,c d\n3,e f\n", ["a b", "c d", "e f"]
    assert read("t.csv", "Survey, 2024\n\nn,text,x\n" + body.replace("\n", ",1\n")) == texts
    assert read("t.csv", f"id,text\n{body}" * 2) == texts * 2
    with pytest.warns(WordspectraWarning, match="second header"):
        assert read("t.csv", f"id,text\nnumber,free text\n{body}") == texts


def test_a_very_long_field(read):
    texts = ["word,\n" * 600_000, "next one"]
    assert read("t.csv", written([("id", "text"), *enumerate(texts)])) == texts


def test_a_real_choice_is_left_to_the_user(read):
    content = "id,Title,Body\n1,A title,Some body\n"
    with pytest.raises(WordspectraError, match=r"column.*id, Title, Body"):
        read("t.csv", content)
    for column in ("Body", "body", "3", 3):
        assert read("t.csv", content, column=column) == ["Some body"]
    with pytest.raises(WordspectraError, match="no column '4'"):
        read("t.csv", content, column="4")


def test_ragged_rows(read):
    assert read("t.csv", "id,text\n1,one, two\n2,three,,\n") == ["one, two", "three"]
    with pytest.warns(WordspectraWarning, match="1 record"):
        assert read("t.csv", "id,text\n1\n2,a b\n") == ["", "a b"]
    with pytest.raises(WordspectraError, match=r"record 2 .* 3 fields, not 2"):
        read("t.csv", "text,id\nsome words,1\nsome, more,2\n")


def test_json_lines_and_parquet(read):
    records = [{"n": n, "body": text or None} for n, text in enumerate(TEXTS)]
    assert read("t.jsonl", "\r\n\r\n".join(map(json.dumps, records))) == TEXTS
    assert read("t.jsonl", '{"n": 1, "tokens": ["a", "b"]}\n{"n": 2}') == ["a b", ""]
    content = io.BytesIO()
    pl.DataFrame(records * 3000).write_parquet(content)
    assert read("t[1].parquet", content.getvalue()) == TEXTS * 3000
    assert read("t.parquet.gz", gzip.compress(content.getvalue()), column="n")[:2] == ["0", "1"]


def test_several_columns_at_once(tmp_path):
    (tmp_path / "t.csv").write_text("text;label\nso good;pos\nso bad;neg\n")
    table = open_table(tmp_path / "t.csv")
    positions = [table.position("label"), table.text_position()]
    assert list(table.read(positions)) == [[["pos", "neg"], ["so good", "so bad"]]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "\n \n", "is empty"),
        ("t.csv", ",,\n,,\n", "is empty"),
        ("t.jsonl", "", "is empty"),
        ("t.csv", "<html>Not found</html>", "HTML page"),
        ("t.csv", b"text\ncaf\xe9 au lait\n", "line 2.*with encoding"),
        ("t.csv", 'id,text\n1,a b\n2,"open\n3,c d\n', "line 3: a quoted field"),
        ("t.jsonl", '{"text": "a"}\n{"text": \n', "line 2 is not a JSON object"),
        ("t.parquet", b"PAR1 cut short", "damaged or cut short"),
    ],
)
def test_refusals(read, name, content, message):
    with pytest.raises(WordspectraError, match=message):
        read(name, content)
