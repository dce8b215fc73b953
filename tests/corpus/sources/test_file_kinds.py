"""Each kind of file gives its text and nothing else, or is refused by name."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import token_lines
from xopen import xopen

import wordspectra as ws
from wordspectra.formats.text.json_records import json_records
from wordspectra.formats.text.textfile import decode

LINES = ["café au lait", "second line", "привет мир"]
TEXT = "\n".join(LINES) + "\n"
EXPECTED = [line.split() for line in LINES]
RECORDS = [{"id": n, "url": f"https://a.org/{n}", "text": line} for n, line in enumerate(LINES)]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TEI = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE TEI SYSTEM "tei.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>header</title></teiHeader>
<text><front><p>front matter</p></front><body>
  <p><hi>c</hi>af&eacute;<note>a note</note>
     au <choice><sic>lai</sic><corr>lait</corr></choice></p>
  <lg><l>sec<lb break="no"/>
    ond<pb n="2"/>line</l><l><w>&#1087;ривет</w><w>мир</w></l></lg>
</body></text></TEI>"""
HTML = """<!doctype html><html><head><meta charset="{}"><title>title</title>
<style>p {{ color: red }}</style></head><body><script>let code = 1</script><!-- comment -->
<p class="x"><b>c</b>af&eacute;
au <a href="https://a.org">lait</a><div>second line<br>привет&nbsp;мир</div>"""
ROW = "{}\t{}\tlemma\tNOUN\t_\tNumber=Sing\t0\troot\t_\t_\n"


def conllu():
    sentences = (
        f"# text = {' '.join(words)}\n"
        + ROW.format("1-2", "range")
        + "".join(ROW.format(n, word) for n, word in enumerate(words, 1))
        + ROW.format("2.1", "elided")
        for words in EXPECTED
    )
    return "\n".join(sentences)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data.encode())
            archive.addfile(member, io.BytesIO(data.encode()))
    return content.getvalue()


def parquet(frame):
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


MEMBERS = {
    "./t/3.txt": LINES[2],
    "./t/.git/config": "secret words",
    "./t/.private/a.txt": "secret words",
    "__MACOSX/t/1.txt": "\0\0",
    "./t/Thumbs.db": "\0\0",
    "./t/1.txt": LINES[0],
    "./t/2/deep.jsonl": json.dumps(RECORDS[1]),
}
SAVED_AS = {
    "bom.txt": TEXT.encode("utf-8-sig"),
    "utf16.txt": TEXT.encode("utf-16"),
    "crlf.txt": TEXT.replace("\n", "\r\n"),
    "cr.txt": TEXT.replace("\n", "\r"),
    "unended.txt": TEXT.strip(),
    "blank lines é.txt": TEXT.replace("\n", "\n\n \n"),
    "a.txt.gz": gzip.compress(TEXT.encode()),
    "plain.gz": TEXT,
    "plain.zip": TEXT,
    "packed.txt": gzip.compress(TEXT.encode()),
    "a.bz2": bz2.compress(TEXT.encode()),
    "a.xz": lzma.compress(TEXT.encode()),
    "a.csv": "id,text\n" + "".join(f'{i},"{x}"\n' for i, x in enumerate(LINES)),
    "a.tsv": "id\ttext\n" + "".join(f"{i}\t{x}\n" for i, x in enumerate(LINES)),
    "table.txt": "id\ttext\n" + "".join(f"{i}\t{x}\n" for i, x in enumerate(LINES)),
    "a.jsonl": JSON_LINES,
    "wiki_00": JSON_LINES,
    "part.json.gz": gzip.compress(JSON_LINES.encode()),
    "json.csv": JSON_LINES,
    "array.json": json.dumps(RECORDS),
    "indented.txt": json.dumps(RECORDS, indent=2),
    "strings.json": json.dumps(LINES, indent=1),
    "held.json": json.dumps({"version": 1, "data": RECORDS}),
    "by-id.json": json.dumps({f"d{r['id']}": r for r in RECORDS}),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "nested.jsonl": "\n".join(json.dumps({"id": f"x{r['id']}", "data": r}) for r in RECORDS),
    "turns.jsonl": json.dumps({"turns": [{"who": "a", "text": f"{x}."} for x in LINES], "n": 1}),
    "a.parquet": parquet(pl.DataFrame({"body": [*LINES, None]})),
    "part-0000": parquet(pl.DataFrame({"body": pl.Series(LINES, dtype=pl.Categorical)})),
    "struct.parquet": parquet(pl.DataFrame({"data": RECORDS})),
    "tei.xml": TEI.format("UTF-8"),
    "tei-declared": TEI.format("windows-1251").encode("cp1251"),
    "other.xml": f"<r><s><t>{LINES[0]}</t><t>second <x>line</x></t></s><s>{LINES[2]}</s></r>",
    "wiki_01": "".join(f'<doc id="{i}" title="a & b">\n{x}\n</doc>\n' for i, x in enumerate(LINES)),
    "a.html": HTML.format("utf-8"),
    "page": HTML.format("koi8-r").encode("koi8-r"),
    "fragment.htm": "".join(f"<p>{line}" for line in LINES),
    "a.xhtml": '<?xml version="1.0"?>'
    + HTML.format("utf-8").replace("</head>", "<script/></head>"),
    "a.conllu": conllu(),
    "treebank.txt": conllu(),
    "tagged.txt": "\n".join("".join(f"{w} NN B-LOC\n" for w in words) for words in EXPECTED),
    "a.zip": zipped(MEMBERS),
    "download": zipped(MEMBERS),
    "a.tar.gz": tarred(MEMBERS),
    "nested.zip": zipped({"inner.tgz": tarred(MEMBERS)}),
    "parquet.zip": zipped({"a.parquet": parquet(pl.DataFrame(RECORDS))}),
}


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name):
    assert token_lines(ws.encode(saved(tmp_path, name, SAVED_AS[name]))) == EXPECTED


@pytest.mark.parametrize("name", ["a.csv", "wiki_00", "a.tar.gz", "a.zip", "a.parquet", "tei.xml"])
def test_standard_input_and_urls_are_known_by_content(tmp_path, monkeypatch, name):
    path = saved(tmp_path, name, SAVED_AS[name])
    assert token_lines(ws.encode(path.as_uri())) == EXPECTED
    path.chmod(0o600)
    with path.open() as file:
        monkeypatch.setattr("sys.stdin", file)
        corpus = ws.encode("-")
    assert (token_lines(corpus), corpus.mode) == (EXPECTED, 0o600)


def test_zstandard_and_a_member_by_name(tmp_path):
    with xopen(tmp_path / "a.zst", "wb") as file:
        file.write(TEXT.encode())
    archive = saved(tmp_path, "a.zip", zipped({"a.txt": TEXT, "b.txt": "other words"}))
    for path in (tmp_path / "a.zst", archive / "a.txt"):
        assert token_lines(ws.encode(path)) == EXPECTED
    archive.chmod(0o600)
    assert ws.encode(archive / "a.txt").mode == 0o600


def test_the_column_option_finds_a_table_under_any_name(tmp_path):
    for name in ("wiki_00", "part.json.gz", "nested.jsonl", "table.txt"):
        corpus = ws.encode(saved(tmp_path, name, SAVED_AS[name]), column="text")
        assert token_lines(corpus) == EXPECTED
    bare = saved(tmp_path, "bare.txt", "".join(f"x{i}\t{x}\n" for i, x in enumerate(LINES)))
    assert token_lines(ws.encode(bare, column="2")) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "[1] a citation starts this\n[2] and this",
        "<s> a sentence </s>\n<s> and another </s>",
        "<unk> words follow it",
        "{braces} are not always JSON",
        "3 4 are numbers\n5 6 and so on",
        "12 7\n5 9 3\n4 4 1\n",
        "I-1 B-2\n" * 9,
        "BZh is how this starts",
    ],
)
def test_text_that_starts_like_something_else_is_text(tmp_path, text):
    corpus = ws.encode(saved(tmp_path, "a", text), pretokenized=True)
    assert token_lines(corpus) == [line.split() for line in text.splitlines()]


TOKENS = [["SKU-296", "whole milk", "c++"], ["SKU-296", "É"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\n".join(json.dumps({"n": 1, "items": each}) for each in TOKENS)),
        ("bare.jsonl", "\n".join(map(json.dumps, TOKENS))),
        ("a.json", json.dumps(TOKENS, indent=1)),
        ("a.parquet", parquet(pl.DataFrame({"items": TOKENS}))),
        ("a.csv", pd.DataFrame({"tokens": TOKENS}).to_csv()),
    ],
)
def test_lists_of_tokens_are_kept_whole(tmp_path, name, content):
    assert token_lines(ws.encode(saved(tmp_path, name, content))) == TOKENS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", b"<!DOCTYPE html><title>404</title>", "HTML page, perhaps from a failed"),
        ("a.gz", b"<html>Sign in</html>", "HTML page, perhaps from a failed"),
        ("a.txt", b"fine\r\nfine\r\ncaf\xe9\n", r"a.txt, line 3: .*encoding"),
        ("a.txt", b"fine\n" * 300_000 + b"\xe2\x82", r"a.txt, line 300001: .*encoding"),
        ("a.txt", gzip.compress(TEXT.encode())[:-12], "damaged"),
        ("a.tgz", tarred(MEMBERS)[:-30], "damaged"),
        ("a.zip", zipped(MEMBERS)[:-30], "damaged"),
        ("a.txt", "no mark".encode("utf-16-le"), "encoding utf-16-le"),
        ("a.dat", b"\1\2\0\0\0\7", "binary data"),
        ("a.txt", rb"{\rtf1\ansi hello}", "RTF"),
        ("a.txt", b"%PDF-1.7\n\xe2\xe3", "is a PDF"),
        ("a", b"\x89PNG\r\n\x1a\n\0", "PNG"),
        ("a.csv", zipped({"[Content_Types].xml": "<a/>"}), "office document"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHello there", "subtitles"),
        ("a.xml", "<mediawiki><page>[[a]]</page></mediawiki>", "MediaWiki"),
        ("v.txt", "2 2\nthe 0.1 0.2\ncat 0.3 0.4\n", "file of vectors"),
        ("a.xml", '<?xml version="1.0"?>\n<a><b>cut short', "not well-formed XML.*line 2"),
        ("a.json", json.dumps(RECORDS)[:-1], "cut short"),
        ("a.json", json.dumps(RECORDS, indent=1)[:-9], "line 12 is not a JSON object"),
        ("a.jsonl", '{"id": "a1", "d": {"x": "b c", "y": "d e"}}', "it has id, d.x, d.y"),
        ("a.jsonl", "".join(f'{{"id": "a{n}", "n": 1}}\n' for n in range(9)), "it has id, n"),
        ("u.data", "".join(f"1\t{n}\t3\t88125094{n}\n" for n in range(9)), "event log"),
        ("a.tsv", "1\t2\t3\n4\n5\t6\n7\t8\t9\t1\n2\t5\n", "basket"),
        ("words.txt", "\n".join(TEXT.split() * 5), "one word a line"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_its_cause(tmp_path, name, content, message):
    with pytest.raises(ws.WordspectraError, match=message) as refusal:
        ws.encode(saved(tmp_path, name, content))
    assert ("encoding" in str(refusal.value).rpartition(name)[2]) == ("encoding" in message)


def test_xml_never_loads_another_file(tmp_path):
    secret = saved(tmp_path, "secret.txt", "hidden words")
    page = f'<!DOCTYPE a [<!ENTITY s SYSTEM "{secret.as_uri()}">]><a>open words &s;</a>'
    with pytest.raises(ws.WordspectraError, match="'s' not defined"):
        ws.encode(saved(tmp_path, "a.xml", page))


@pytest.mark.parametrize(
    ("name", "start", "repeated"),
    [
        ("a.jsonl", '{"text": "', "word "),
        ("a.csv", "id,text\n1,", "word "),
        ("a.csv", 'id,text\n1,"', "a few words on each line of one field " * 99 + "\n"),
    ],
)
def test_a_record_past_the_limit_is_refused(tmp_path, name, start, repeated):
    block = gzip.compress((repeated * ((1 << 20) // len(repeated))).encode())
    path = saved(tmp_path, f"{name}.gz", gzip.compress(start.encode()) + block * 4000)
    with pytest.raises(ws.WordspectraError, match="limit of 64 MB"):
        ws.encode(path)


@pytest.mark.parametrize(
    ("name", "tokens", "types"),
    [
        ("lee_background.cor", 59890, 10781),
        ("lee.cor", 3983, 1870),
        ("head500.noblanks.cor.bz2", 331339, 29722),
        ("crime-and-punishment.txt", 399, 290),
        ("toy-data.txt", 655, 326),
        ("PathLineSentences/2.txt.bz2", 28, 25),
    ],
)
def test_other_projects_corpora(shared_data, name, tokens, types):
    encoding = "latin-1" if name == "lee.cor" else "utf-8"
    corpus = ws.encode(shared_data / "formats/gensim" / name, pretokenized=True, encoding=encoding)
    words = [word for line in token_lines(corpus) for word in line]
    assert (len(words), len(set(words))) == (tokens, types)


@given(
    text=st.text("aé€😀\r\n"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    size=st.integers(4, 9),
)
def test_decoding_does_not_depend_on_where_the_bytes_are_cut(text, encoding, size):
    data = text.encode(encoding)
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    assert "".join(decode(pieces, "a")) == io.StringIO(text, newline=None).read()


@given(
    records=st.lists(st.fixed_dictionaries({"text": st.text('a"\\\n]}😀')}), min_size=2),
    indent=st.sampled_from([None, 1]),
    size=st.integers(1, 30),
)
def test_json_does_not_depend_on_where_the_text_is_cut(records, indent, size):
    for text in (json.dumps(records, indent=indent), "\n".join(map(json.dumps, records))):
        chunks = [text[start : start + size] for start in range(0, len(text), size)]
        assert [record for batch in json_records(chunks, "a") for record in batch] == records


def test_the_encoding_option(tmp_path):
    path = saved(tmp_path, "a.txt", "café".encode("cp1252"))
    assert token_lines(ws.encode(path, encoding="latin-1")) == [["café"]]
    page = saved(tmp_path, "a.html", HTML.format("latin-1"))
    assert token_lines(ws.encode(page, encoding="utf-8")) == EXPECTED
