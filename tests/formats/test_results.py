import csv

import numpy as np
import polars as pl
import pytest

from wordspectra import WordspectraError
from wordspectra.formats.results import table_kind, table_text, write_table

SCORES = table_kind("a table of scores", "word", "score")
FORMULAS = ["=1+1", "+a", "-lrb-", "@sum", " =cmd", "\tx"]
PLAIN = ["a=b", 'say "so", then', "two\nlines", "café"]


@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".TSV", "\t")])
def test_text_stays_text_and_numbers_numbers(tmp_path, suffix, separator):
    words = FORMULAS + PLAIN
    table = {"word": words, "score": np.full(len(words), -0.5, np.float32), "=x": [None] * 10}
    write_table(path := tmp_path / f"t{suffix}", SCORES, table)
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, delimiter=separator)
    assert header == ["word", "score", "'=x"]
    assert rows == [[word, "-0.5", ""] for word in [*(f"'{f}" for f in FORMULAS), *PLAIN]]
    assert table_text(table, separator).encode() == path.read_bytes()


@pytest.mark.parametrize(("suffix", "read"), [(".csv", pl.read_csv), (".parquet", pl.read_parquet)])
def test_batches_make_one_table_that_only_its_own_kind_replaces(tmp_path, suffix, read):
    path = tmp_path / f"t{suffix}"
    for _ in range(2):
        write_table(path, SCORES, ({"word": [f"w{n}"], "score": [n or None]} for n in range(12)))
    assert read(path).rows() == [(f"w{n}", n or None) for n in range(12)]
    with pytest.raises(WordspectraError, match="is not a table of years"):
        write_table(path, table_kind("a table of years", "year"), {"year": [1]})


def test_parquet_keeps_words_exactly(tmp_path):
    write_table(path := tmp_path / "t.parquet", SCORES, {"word": FORMULAS, "score": range(6)})
    assert pl.read_parquet(path)["word"].to_list() == FORMULAS


def test_a_word_cut_inside_a_character_is_escaped():
    assert table_text({"word": [None, "caf\udcc3"]}) == "word\n\ncaf\\udcc3\n"


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(WordspectraError, match="must end in"):
        write_table(tmp_path / "t.xlsx", SCORES, {"word": []})
