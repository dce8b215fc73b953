"""Folders as people keep them, the metadata of their files, and Python's own corpora."""

import glob
import os
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from texts import token_lines

import wordspectra as ws
from wordspectra.corpus.sources import read, survey
from wordspectra.errors import WordspectraWarning

LINES = ["café au lait", "second line", "привет мир"]
EXPECTED = [line.split() for line in LINES]
NAMES = ["1880/emma.txt", "1880/kim.txt", "1900/nana.txt"]


@pytest.fixture
def folder(tmp_path):
    for name, line in zip(NAMES, LINES, strict=True):
        (tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / name).write_text(line, "utf-8")
    return tmp_path / "texts"


def metadata(source, **options):
    columns = {}
    for piece in read(survey(source, options), options):
        for name, values in piece.metadata.items():
            columns.setdefault(name, []).extend(values)
    return columns


def test_litter_links_and_our_own_files_are_passed_over(folder, vectors):
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "_SUCCESS", "1880/emma.txt~", "a.crc"):
        (folder / name).write_bytes(b"\0\xff")
    (folder / "0 link.txt").symlink_to(folder / NAMES[2])
    (folder / "again").symlink_to(folder / "1880")
    (folder / "1880/up").symlink_to(folder)
    os.link(folder / NAMES[0], folder / "hard.txt")
    for name in ("v.safetensors", "v.txt", "v.bin", "v.vec.gz"):
        vectors.save(folder / name)
    for form in ("glove", "projector", "model2vec"):
        vectors.save(folder / form, format=form)
    ws.encode(LINES).save(folder / "corpus.safetensors")
    corpus = ws.encode([folder, folder / NAMES[1]])
    assert token_lines(corpus) == EXPECTED
    assert corpus.account.files == {"text": 3}


def test_a_folder_of_saved_corpora_is_read(tmp_path):
    for number, line in enumerate(LINES):
        ws.encode([line]).save(tmp_path / f"{number}.safetensors")
    assert token_lines(ws.encode(tmp_path)) == EXPECTED


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_bytes(b"%PDF-1.4\xff"), "PDF"),
        (os.mkfifo, "named pipe"),
        (lambda path: path.symlink_to(path), "link loop"),
    ],
)
def test_what_is_not_text_is_named_and_can_be_left_out(folder, make, message):
    make(folder / "1900/other")
    with pytest.raises(ws.WordspectraError, match=f"other is .*{message}.*include"):
        ws.encode(folder)
    assert token_lines(ws.encode(folder, include="*.TXT")) == EXPECTED


def test_include_chooses_within_folders_and_archives(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in NAMES:
            archive.write(folder / name, f"top/{name}")
    for source in (folder, tmp_path / "a.zip"):
        assert token_lines(ws.encode(source, include="1880/*")) == EXPECTED[:2]
        assert token_lines(ws.encode(source, include=["**/kim.txt", "n*"])) == EXPECTED[1:]
        with pytest.raises(ws.WordspectraError, match=r"no file .* matches"):
            ws.encode(source, include="*.csv")
    assert token_lines(ws.encode(tmp_path, include="*.zip")) == EXPECTED


def test_a_table_beside_texts(folder):
    (folder / "books.csv").write_text("file,title,author\nemma.txt,A Title,A. Name\n")
    assert token_lines(ws.encode(folder)) == EXPECTED
    assert token_lines(ws.encode(folder, column="title")) == [*EXPECTED, ["a", "title"]]
    (folder / "books.csv").write_text("name,review\n" + "emma,so very good to read\n" * 3)
    assert len(token_lines(ws.encode(folder))) == 6


@pytest.mark.parametrize(
    "keys",
    [
        ["nana.txt", "emma.txt", "kim.txt"],
        ["Nana", "Emma", "Kim"],
        ["1900/nana.txt", "./1880/emma.txt", "texts/1880/kim"],
        [rf"C:\books\{name}.txt" for name in ("nana", "emma", "kim")],
    ],
)
def test_metadata_is_joined_by_file_name(folder, keys):
    frame = pd.DataFrame({"year": [1900, 1815, None], "code": ["007", "1", ""], "which": keys})
    frame.to_csv(folder / "about.csv", sep=";", index=False)
    for table in (folder / "about.csv", frame, pl.DataFrame(frame.to_dict("list"))):
        assert metadata(folder, metadata=table) == {
            "file": ["emma.txt", "kim.txt", "nana.txt"],
            "folder": ["1880", "1880", "1900"],
            "year": [1815, None, 1900],
            "code": ["1", None, "007"],
            "which": [*keys[1:], keys[0]],
        }
        (folder / "about.csv").unlink(missing_ok=True)


def test_metadata_that_does_not_fit(folder):
    with pytest.warns(WordspectraWarning, match="no row for 2 file.*kim.txt"):
        assert metadata(folder, metadata=pd.DataFrame({"f": ["emma"], "n": [1]}))["n"] == [1]
    for names, message in ((["other"], "names a file such as emma"), (NAMES * 2, "several rows")):
        with pytest.raises(ws.WordspectraError, match=message):
            ws.encode(folder, metadata=pd.DataFrame({"f": names}))


def test_the_other_columns_of_a_table_are_typed(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,text,year,score,day,land\n007,a b,1880,.5,2020-01-31,NA\n12,c d,NA,2,,FR\n"
    )
    assert metadata(tmp_path / "a.csv") == {
        "id": ["007", "12"],
        "year": [1880, None],
        "score": [0.5, 2],
        "day": ["2020-01-31", None],
        "land": ["NA", "FR"],
        "file": ["a.csv"] * 2,
        "folder": [tmp_path.name] * 2,
    }


def test_frames_records_and_texts_carry_metadata():
    columns = {"body": LINES, "year": [1, 2, None]}
    frames = (pd.DataFrame(columns), pl.DataFrame(columns), pl.LazyFrame(columns))
    for source in (*frames, frames[1].to_dicts()):
        assert token_lines(ws.encode(source)) == EXPECTED
        assert metadata(source) == {"year": [1, 2, None]}
    years = pl.DataFrame({"year": [1, 2, 3]})
    assert metadata([LINES[0], None, LINES[2]], metadata=years) == {"year": [1, 2, 3]}
    with pytest.raises(ws.WordspectraError, match="3 rows for 2 texts"):
        ws.encode(LINES[:2], metadata=years)


@pytest.mark.parametrize(
    "make",
    [
        lambda: LINES,
        lambda: EXPECTED,
        lambda: map(str.split, LINES),
        lambda: (iter(words) for words in EXPECTED),
        lambda: iter(LINES),
        lambda: np.array(LINES),
        lambda: pd.Series([None, *LINES, float("nan")]),
        lambda: pd.Series([*LINES, None], dtype="string"),
        lambda: pd.Series(LINES, dtype="category"),
        lambda: pl.Series([None, *LINES]),
        lambda: pl.Series([*EXPECTED, None]),
    ],
)
def test_python_corpora(make):
    corpus = ws.encode(make())
    assert token_lines(corpus) == EXPECTED
    assert corpus.document_count == 3


def test_integer_ids_and_sets():
    for source in ([[31, 7], [7, 2]], np.array([[31, 7], [7, 2]]), [[31.0, 7, None], (7, "2")]):
        assert token_lines(ws.encode(source)) == [["31", "7"], ["7", "2"]]
    corpus = ws.encode([{"b", "c", "a"}])
    assert (token_lines(corpus), corpus.unordered) == ([["a", "b", "c"]], True)


def test_paths_from_python(folder):
    pattern = f"{folder}/*/*.txt"
    files = [folder / name for name in NAMES]
    for source in (
        pattern,
        glob.iglob(pattern),  # noqa: PTH207
        reversed(files),
        folder.glob("**/*"),
        pd.Series(map(str, files)),
    ):
        assert token_lines(ws.encode(source)) == EXPECTED
    for mode in ("r", "rb"):
        with files[0].open(mode) as file:
            encoding = "cp1251" if mode == "r" else "utf-8"
            assert token_lines(ws.encode(file, encoding=encoding)) == EXPECTED[:1]
    assert ws.encode(["see the file a.txt", "GET /x/index.html ok"]).document_count == 2


def test_mistaken_arguments_are_refused(folder):
    for source, message in [
        ([str(folder / NAMES[0]), "typo.txt", f"{folder}/my typo.txt"], "no such file.*typo.txt"),
        (iter(["txts/a.txt", "txts/b.txt"]), "no such file.*txts/a.txt"),
        ("just a sentence", "list of strings"),
        ({"a": "b c"}, "cannot read a dict"),
        (["a b", ["c"]], "every item"),
        ([1, 2, 3], "every item"),
        ([[b"a", b"b"]], "string or an integer"),
        (" ".join(LINES * 5).split(), "one word a line"),
        ([[word] for word in " ".join(LINES * 5).split()], "one word a line"),
        (pd.DataFrame({"title": LINES, "body": ["some more words here"] * 3}), "title, body"),
    ]:
        with pytest.raises(ws.WordspectraError, match=message):
            ws.encode(source)
