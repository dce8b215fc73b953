import base64
import bz2
import gzip
import json
import lzma
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from texts import token_lines, topic_lines
from xopen import xopen

import wordspectra as ws
from wordspectra.corpus.tally import tally_words
from wordspectra.errors import WordspectraWarning

LINES = ["café au lait", "second line", "привет мир"]
TEXT = "\n".join(LINES) + "\n"
EXPECTED = [line.split() for line in LINES]

SAVED_AS = {
    "bom.txt": TEXT.encode("utf-8-sig"),
    "utf16.txt": TEXT.encode("utf-16"),
    "crlf.txt": TEXT.replace("\n", "\r\n").encode(),
    "cr.txt": TEXT.replace("\n", "\r").encode(),
    "unended.txt": TEXT.strip().encode(),
    "blank lines é.txt": TEXT.replace("\n", "\n\n \n").encode(),
    "a.txt.gz": gzip.compress(TEXT.encode()),
    "a.bz2": bz2.compress(TEXT.encode()),
    "a.xz": lzma.compress(TEXT.encode()),
    "a.csv": ("id,text\n" + "".join(f'{i},"{x}"\n' for i, x in enumerate(LINES))).encode(),
    "a.tsv": ("id\ttext\n" + "".join(f"{i}\t{x}\n" for i, x in enumerate(LINES))).encode(),
    "a.jsonl": "".join(json.dumps({"text": line, "n": 1}) + "\n" for line in LINES).encode(),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED_AS[name])
    assert token_lines(ws.encode(tmp_path / name)) == EXPECTED


def test_zstandard_parquet_folders_archives_and_lists_of_files(tmp_path):
    with xopen(tmp_path / "a.zst", "wb") as file:
        file.write(TEXT.encode())
    pl.DataFrame({"body": [*LINES, None]}).write_parquet(tmp_path / "a.parquet")
    files = [tmp_path / "folder" / name for name in ("1.txt", "2/deep.txt", "3.txt")]
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for file, line in zip(files, LINES, strict=True):
            file.parent.mkdir(exist_ok=True)
            file.write_text(line, "utf-8")
            archive.writestr(file.relative_to(tmp_path).as_posix(), line)
    (tmp_path / "folder/.DS_Store").write_bytes(b"\0\xff")
    (tmp_path / "folder/empty.txt").touch()
    named = [tmp_path / name for name in ("a.zst", "a.parquet", "folder", "a.zip")]
    for source in (*named, files, [str(file) for file in files]):
        assert token_lines(ws.encode(source)) == EXPECTED


@pytest.mark.parametrize(
    "make",
    [
        lambda: LINES,
        lambda: EXPECTED,
        lambda: map(str.split, LINES),
        lambda: iter(LINES),
        lambda: np.array(LINES),
        lambda: pd.Series([None, *LINES, float("nan")]),
        lambda: pd.Series([*LINES, None], dtype="string"),
        lambda: pl.Series([None, *LINES]),
        lambda: pl.Series([*EXPECTED, None]),
    ],
)
def test_python_corpora(make):
    corpus = ws.encode(make())
    assert token_lines(corpus) == EXPECTED
    assert corpus.document_count == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><title>404</title>", "HTML"),
        (b"fine\nfine\ncaf\xe9\n", r"a.txt, line 3: .*--encoding"),
        (gzip.compress(TEXT.encode())[:-12], "damaged"),
        ("no mark".encode("utf-16-le"), "--encoding"),
    ],
)
def test_a_bad_file_is_refused_by_its_cause(tmp_path, content, message):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(ws.WordspectraError, match=message):
        ws.encode(tmp_path / "a.txt")


def test_mistaken_arguments_are_refused(tmp_path):
    (tmp_path / "a.txt").write_text("words")
    (tmp_path / "b.csv").write_text("title,body\nthe first one,some more text\n")
    for source, message in [
        ([str(tmp_path / "a.txt"), str(tmp_path / "typo.txt")], "no such file"),
        ("just a sentence", "list of strings"),
        (pd.DataFrame({"text": LINES}), "one column"),
        ([[1, 2]], "list of strings"),
        (tmp_path / "b.csv", "--column.*title, body"),
    ]:
        with pytest.raises(ws.WordspectraError, match=message):
            ws.encode(source)
    assert token_lines(ws.encode(tmp_path / "b.csv", column="title")) == [["the", "first", "one"]]


def test_the_encoding_option(tmp_path):
    (tmp_path / "a.txt").write_bytes("café".encode("cp1252"))
    assert token_lines(ws.encode(tmp_path / "a.txt", encoding="latin-1")) == [["café"]]


def test_an_overlong_token_is_skipped_and_counted():
    blob = base64.b64encode(np.random.default_rng(0).bytes(1 << 20)).decode()
    with pytest.warns(WordspectraWarning, match="skipped 1 token"):
        assert token_lines(ws.encode([f"a {blob} b"], pretokenized=True)) == [["a", "b"]]


@pytest.mark.parametrize("text", ["今天天气很好我们去公园散步吧。", "ภาษาไทยเขียนติดกันโดยไม่มีช่องว่าง"])
def test_unsegmented_text_gets_a_warning(text):
    with pytest.warns(WordspectraWarning, match="segmenting"):
        ws.encode([text] * 5)


@pytest.mark.parametrize("joiner", ["\n", " "])
def test_shards_lose_nothing_and_the_tally_is_exact(tmp_path, shard_bytes, monkeypatch, joiner):
    shard_bytes(300)
    monkeypatch.setattr("wordspectra.corpus.tally._GROUP_ENTRIES", 200)
    text = joiner.join(topic_lines(200) + LINES)
    (tmp_path / "a.txt").write_text(text, "utf-8")
    corpus = ws.encode(tmp_path / "a.txt")
    assert len(corpus.shards) > 20
    assert token_lines(corpus) == [line.split() for line in text.split("\n")]
    vocabulary = tally_words(corpus, min_count=2)
    expected = sorted((-n, word) for word, n in Counter(text.split()).items() if n >= 2)
    assert list(zip(-vocabulary.counts, vocabulary.words, strict=True)) == expected


def test_a_saved_corpus_reopens_and_extends_under_its_own_rules(tmp_path):
    saved = tmp_path / "a.safetensors"
    ws.encode(["Some Text"], lowercase=False).save(saved)
    (tmp_path / "more.txt").write_text("More Text")
    ws.encode([saved, tmp_path / "more.txt"]).save(saved)
    assert token_lines(ws.encode(saved)) == [["Some", "Text"], ["More", "Text"]]
    with pytest.raises(ws.WordspectraError, match="encode the text again"):
        ws.encode(saved, lowercase=True)


def test_a_saved_corpus_damaged_anywhere_gives_a_result_or_our_error(tmp_path):
    path = tmp_path / "a.safetensors"
    ws.encode(["a b a", "b é"]).save(path)
    whole = path.read_bytes()
    refused = 0
    for position in range(len(whole)):
        altered = whole[:position] + bytes([whole[position] ^ 0x81]) + whole[position + 1 :]
        nudged = whole[:position] + bytes([whole[position] ^ 0x01]) + whole[position + 1 :]
        for number, content in enumerate((altered, nudged)):
            damaged = tmp_path / f"{position}-{number}.safetensors"
            damaged.write_bytes(content)
            try:
                tally_words(ws.encode(damaged), min_count=1)
            except ws.WordspectraError:
                refused += 1
    assert refused > len(whole)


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
    assert (corpus.word_count, len(tally_words(corpus, min_count=1))) == (tokens, types)
