"""Files of vectors as other programs and people save them."""

import bz2
import gzip
import lzma
import pickle
import re
import struct
import tracemalloc
import zipfile
from contextlib import nullcontext

import numpy as np
import pytest

from wordspectra import WordspectraError, load
from wordspectra.errors import WordspectraWarning

GLOVE = "the 0.5 -1 2e-3\ncafé 1.25 0 3\n1 4 5 6\n"
WORDS = ["the", "café", "1"]
MATRIX = np.array([[0.5, -1, 2e-3], [1.25, 0, 3], [4, 5, 6]], np.float32)
FORMS = {
    "plain": str.encode,
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: f"\n{text}".replace("\n", "\n\n").encode(),
    "trailing space": lambda text: text.replace("\n", " \n").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "aligned": lambda text: text.replace(" ", "   ").encode(),
    "gz": lambda text: gzip.compress(text.encode()),
    "bz2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "mes vecteurs é"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, **options)

    return read


def binary(words, matrix, end=b"\n", count=None):
    records = (word + b" " + row.tobytes() + end for word, row in zip(words, matrix, strict=True))
    return b"%d %d\n" % (count or len(words), matrix.shape[1]) + b"".join(records)


def assert_reads_as(vectors, words=WORDS, matrix=MATRIX):
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.matrix, matrix)


@pytest.mark.parametrize("header", ["", "3 3\n"])
@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_text(read, header, form):
    content = FORMS[form](header + GLOVE)
    assert_reads_as(read(content))
    assert_reads_as(read(content, limit=2), WORDS[:2], MATRIX[:2])


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_with_and_without_newlines(read, end):
    matrix = np.frombuffer(b"\n\n\n?   ?\r\n ?" * 3, np.float32).reshape(3, 3)
    content = binary([word.encode() for word in WORDS], matrix, end)
    assert_reads_as(read(content), WORDS, matrix)
    assert_reads_as(read(gzip.compress(content), limit=1), WORDS[:1], matrix[:1])


@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize("dim", [4, 20, 300])
def test_binary_words_that_hold_spaces(read, end, dim):
    words = ["a b", "the", "new york", "new", "abc def", "café au lait", "a  b", " ", "route 66"]
    matrix = np.random.default_rng(dim).standard_normal((len(words), dim), np.float32)
    assert_reads_as(read(binary([word.encode() for word in words], matrix, end)), words, matrix)


@pytest.mark.parametrize("scale", [1e-20, 1e-3, 1e15])
def test_floats_that_look_like_a_further_word_stay_floats(read, scale):
    words = [f"w{n}" for n in range(20_000)]
    matrix = np.random.default_rng(0).standard_normal((len(words), 16), np.float32) * scale
    assert_reads_as(read(binary([word.encode() for word in words], matrix, b"")), words, matrix)


QUOTED = re.sub(r"(?m)^(\S+)", r'"\1"', GLOVE)
TABLES = {
    "R without quotes": f"V1  V2  V3\n{GLOVE}",
    "R": f'"V1" "V2" "V3"\n{QUOTED}',
    "R without column names": QUOTED,
    "R with col.names=NA": f'"" "X1" "X2" "X3"\n{QUOTED}',
    "a heading for the words too": f"word dim_1 dim_2 dim_3\n{GLOVE}",
    "pandas": f"\t0\t1\t2\n{GLOVE}".replace(" ", "\t"),
    "pandas with a named index": f"word 0 1 2\n{GLOVE}",
}


@pytest.mark.parametrize("table", TABLES)
def test_tables_from_r_and_pandas(read, table):
    assert_reads_as(read(TABLES[table]))


def test_files_longer_than_one_read(read):
    words = [f"w{n}" for n in range(45_000)]
    matrix = np.arange(45_000 * 50, dtype=np.float32).reshape(-1, 50) % 997
    assert_reads_as(read(binary([word.encode() for word in words], matrix)), words, matrix)
    lines = [f"{word}{' 0.25' * 50}" for word in words]
    lines[-2] = "short 1 2"
    with pytest.raises(WordspectraError, match="line 44999: 'short' has 2 numbers, not 50"):
        read("\r\n".join(lines))
    assert read("\r\n".join(lines), limit=44_998).words == words[:-2]


def test_a_header_that_does_not_count_the_last_row(read):
    assert read(f"3 3\n{GLOVE}<unk> 0 0 1\n").words == [*WORDS, "<unk>"]
    with pytest.warns(WordspectraWarning, match="3 words, not the 1"):
        assert_reads_as(read(f"1 3\n{GLOVE}"))


@pytest.mark.parametrize("spaced", [[], [". . .", "route 66", "web 2.0", " "]])
def test_odd_words_are_kept_exactly(read, spaced):
    words = [
        *spaced[:2],
        "#",
        '"',
        "nan",
        "null",
        "1",
        "a\xa0b",
        "\x85",
        "a\u2028",
        '"a',
        *spaced[2:],
    ]
    assert read("".join(f"{word} 1 2\n" for word in words)).words == words


def test_words_cut_inside_a_character_stay_distinct(read):
    cut = [b"ab\xc3", b"ab\xc4", b"ab"]
    for content in (binary(cut, MATRIX), b"".join(word + b" 1 2\n" for word in cut)):
        with pytest.warns(WordspectraWarning, match="2 word.* cut inside"):
            assert read(content).words == ["ab\\xc3", "ab\\xc4", "ab"]


def test_another_encoding_is_named_not_guessed(read):
    words = ["a", "über", "naïve"]
    text = "".join(f"{word} 1 2\n" for word in words).encode("cp1252")
    for content in (text, binary([word.encode("cp1252") for word in words], MATRIX)):
        with pytest.raises(WordspectraError, match=r"(line|word) 2.*encoding"):
            read(content)
        assert read(content, encoding="cp1252").words == words


def test_the_first_of_a_repeated_word_is_kept(read):
    with pytest.warns(WordspectraWarning, match="2 repeated word.*'the'"):
        assert_reads_as(read(f"{GLOVE}the 9 9 9\n1 9 9 9\n"))


def test_a_member_of_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("3d.txt", GLOVE)
        archive.writestr("1d.txt", "a 1\n")
    assert_reads_as(load(tmp_path / "glove.zip" / "3d.txt"))
    with pytest.raises(WordspectraError, match=r"holds: 1d\.txt, 3d\.txt"):
        load(tmp_path / "glove.zip")


REFUSALS = {
    "is empty": " \n\n",
    "HTML page": "<!DOCTYPE html>\n<html>404</html>",
    "not a file of vectors": "tiger\tcat\t7.35\nbook\tpaper\t7.46\n",
    "line 4: 'x' has 2 numbers": f"{GLOVE}x 1 2\n",
    "line 2: 'x' has 1 numbers": "2 3\nx 1\ny 1 2 3\n",
    "line 4: it has more than 3": f"{GLOVE}x 0.1234 1 2 3\n",
    "3 numbers a line, but its header says 2": f"3 2\n{GLOVE}",
    "line 2: '0,5' is not a number": "1 2\na 0,5 1,5\n",
    "'x' holds NaN": f"{GLOVE}x 1 nan 2\n",
    "'y' holds NaN or infinity": f"{GLOVE}y 1 1e60 2\n",
    "'b' holds NaN": binary([b"b"], np.array([[1, np.inf]], np.float32)),
    "promises 1,000,000,000,000 words, but it holds 3": f"{10**12} 3\n{GLOVE}",
    "promises 1,000,000,000,000 words, but it holds 1": binary([b"a"], MATRIX[:1], count=10**12),
    "promises 3 words, but it holds 2": binary([b"a", b"b", b"c"], MATRIX)[:-3],
    "goes on after the 2 words": binary([b"a", b"b", b"c"], MATRIX, count=2),
    "more dimensions than the limit": f"3 {10**9}\n{GLOVE}",
    "the limit of 65,536": "a" + " 1" * 70_000,
    "holds no vectors": "0 3\n",
    "line 4: a word is longer": GLOVE + "x" * 20_000 + " 1 2 3\n",
    "word 2: a word is longer": binary([b"a", b"x" * 20_000], MATRIX[:2]),
    "sparse rows of index:value": "2 9\ncat 1:0.512 3:0.254 8:0.113\ndog 0:0.125 4:0.731\n",
    "has sparse rows": "cat the:3 a:1\ndog the:2\n",
    "line 2: it holds no numbers": "2 3\ncat 0.1,0.2,0.3\ndog 0.4,0.5,0.6\n",
    "line 1: it holds no numbers; remove it if it is a title": f"My vectors\n{GLOVE}",
    "line 3: 'x' has 1 numbers": "V1 V2 V3\na 1 2 3\nx 1\nb 4 5 6\n",
    "numbers but no words": "0.25 0.5 1\n-1.5e-01 2 3\n",
    "row numbers before its words": "word 0 1\n0 the 0.5 1\n1 cat 2 3\n",
    "line 2: it has more columns": "a\t1\t2\nb\tabout\t3\t4\nc\t5\t6\n",
    "for decimals, unlike 'the,0.5,1'": ",V1,V2\nthe,0.5,1\n",
    "pickle": pickle.dumps({"a": 1}),
    "Git LFS": "version https://git-lfs.github.com/spec/v1\nsize 12\n",
    "older than version 11": struct.pack("<12i", 10, 5, 5, 5, 5, 1, 2, 2, 1000, 3, 6, 100),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_name_the_cause(read, message):
    with pytest.raises(WordspectraError, match=message):
        read(REFUSALS[message])


@pytest.mark.parametrize("start", [b"", b"5 3\na \0\0\0\0\0\0\0\0\0\0\0\0"])
def test_an_endless_line_is_refused_in_bounded_memory(tmp_path, start):
    path = tmp_path / "bomb.gz"
    path.write_bytes(gzip.compress(start) + gzip.compress(b"x" * 10_000_000) * 200)
    tracemalloc.start()
    try:
        with pytest.raises(WordspectraError, match="longer than the limit"):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 60_000_000
    finally:
        tracemalloc.stop()


PUBLISHED = {
    "gensim/test_glove.txt": (76, 50, "the", 0.418),
    "gensim/lee_fasttext.vec": (1762, 10, "the", -0.65992),
    "gensim/EN.1-10.*.txt": (20, 300, "one", -1.6713e-02),
    "gensim/IT.1-10.*.txt": (20, 300, "uno", -1.1055e-01),
    "gensim/high_precision.kv.txt": (2, 2, "kangaroo.n.01", -0.00073692),
    "gensim/high_precision.kv.bin": (2, 2, "kangaroo.n.01", -0.00073671),
    "gensim/euclidean_vectors.bin": (2747, 10, "the", 0.42145327),
    "gensim/lee_fasttext_new.bin": (1763, 10, "the", -0.33022),
    "finalfusion/analogy.bin": (43, 100, "Paris", 0.87956065),
    "finalfusion/fasttext.bin": (157, 50, "</s>", 0.20676),
    "finalfusion/utf8-incomplete.dims": (3, 3, "meren", -1),
    "finalfusion/utf8-incomplete.txt": (3, 3, "meren", -1),
    "finalfusion/utf8-incomplete.bin": (3, 3, "meren", -0.70710677),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_other_projects_files(shared_data, name):
    with pytest.warns(match="cut inside") if "incomplete" in name else nullcontext():
        vectors = load(next((shared_data / "formats").glob(name)))
    *facts, value = PUBLISHED[name]
    assert [len(vectors), vectors.dim, vectors.words[0]] == facts
    assert vectors.matrix[0, 0] == pytest.approx(value, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "twin", "tolerance"),
    [
        ("gensim/toy-model.bin", "gensim/toy-model.vec", 1e-5),
        ("gensim/crime-and-punishment.bin", "gensim/crime-and-punishment.vec", 1e-5),
        ("finalfusion/similarity.bin", "finalfusion/similarity.txt", 0),
        ("finalfusion/similarity.bin", "finalfusion/similarity.nodims", 0),
    ],
)
def test_other_projects_twin_files(shared_data, name, twin, tolerance):
    first, second = (load(shared_data / "formats" / file) for file in (name, twin))
    assert first.words == second.words
    np.testing.assert_allclose(first.matrix, second.matrix, rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pretrained.vec", "promises 3 words"),
        ("lee_fasttext.bin", "older than version 11"),
        ("non_ascii_fasttext.bin", "older than version 11"),
        ("cp852_fasttext.bin", "older than version 11"),
        ("wordsim353.tsv", "not a file of vectors"),
    ],
)
def test_other_projects_refused_files(shared_data, name, message):
    with pytest.raises(WordspectraError, match=message):
        load(shared_data / "formats" / "gensim" / name)
