import os
import pickle
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from texts import token_lines, topic_lines

import wordspectra as ws
from wordspectra.corpus.quoting import quote
from wordspectra.corpus.tally import tally_words
from wordspectra.formats.container import read_container, write_container

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("first.txt").write_text("Some Text")
    Path("today.txt").write_text("More Text")
    ws.encode("first.txt", lowercase=False).save("a.safetensors")
    return "a.safetensors"


def test_it_reopens_and_extends_under_its_own_rules(saved):
    extended = ws.encode([saved, "today.txt"])
    extended.save(saved)
    for corpus in (extended, ws.encode(saved)):
        assert token_lines(corpus) == [["Some", "Text"], ["More", "Text"]]
        assert corpus.column("file") == ["first.txt", "today.txt"]
    with pytest.raises(ws.WordspectraError, match="encode the text again"):
        ws.encode(saved, lowercase=True)


def test_version_2_opens_whole():
    corpus = ws.encode(STORED / "corpus-2.safetensors")
    assert token_lines(corpus) == [["café", "au", "lait"], ["au", "revoir"], ["lait"]]
    assert (corpus.column("year"), corpus.account.unselected_documents) == ([1850, 1900], 1)
    (found,) = quote(corpus, [(0, 2, 3)], 5)
    assert (found.text, found.line) == ("Café au\nlait.", 2)
    assert (found.source, found.record) == ("letters.csv", 2)


def test_version_1_extends(saved):
    shutil.copy(STORED / "corpus-1.safetensors", saved)
    ws.encode([saved, "today.txt"]).save(saved)
    corpus = ws.encode(saved)
    assert token_lines(corpus) == [
        ["café", "au", "lait"],
        ["au", "revoir"],
        ["lait"],
        ["more", "text"],
    ]
    assert corpus.column("file") == [None, None, "today.txt"]
    assert token_lines(ws.encode(saved, paragraphs=True))[0] == [
        "café",
        "au",
        "lait",
        "au",
        "revoir",
    ]


@pytest.mark.parametrize("size", [12, 1 << 20])
def test_paragraphs_are_joined_and_parted_after_saving(saved, shard_bytes, size):
    shard_bytes(size)
    Path("first.txt").write_text("a b\nc d\n \ne f\ng\n\n\nh\n")
    ws.encode("first.txt").save(saved)
    ws.encode(saved, paragraphs=True).save(saved)
    assert token_lines(ws.encode(saved)) == [list("abcd"), list("efg"), ["h"]]
    assert token_lines(ws.encode(saved, paragraphs=False)) == token_lines(ws.encode("first.txt"))


def test_it_is_not_replaced_by_one_that_lacks_its_text(saved, cli):
    ws.encode(Path("first.txt").absolute()).save(saved)
    assert "--force" in cli("encode", "today.txt", "-o", saved, fails=True).stderr
    assert "2 documents" in cli("encode", saved, "today.txt", "-o", saved).stderr
    for lacking in (ws.encode("today.txt"), ws.encode(saved, where="file=today.txt")):
        with pytest.raises(ws.WordspectraError, match=r"first\.txt that would be lost"):
            lacking.save(saved)
    ws.encode(["from python", "again"]).save(saved, force=True)
    with pytest.raises(ws.WordspectraError, match="would be lost"):
        ws.encode(["less"]).save(saved)
    assert ws.encode(saved).word_count == 3


def test_it_is_no_more_readable_than_its_least_readable_source(saved):
    Path("today.txt").chmod(0o600)
    ws.encode([saved, "today.txt"]).save(saved)
    ws.encode(saved).save("copy.safetensors")
    assert {Path(name).stat().st_mode & 0o777 for name in (saved, "copy.safetensors")} == {0o600}


def test_a_saved_subset_holds_nothing_of_the_rest(saved):
    ws.encode([saved, "today.txt"], where="file=today.txt").save("part.safetensors")
    content = Path("part.safetensors").read_bytes()
    assert b"More" in content and b"Some" not in content and b"first.txt" not in content


def test_appends_make_few_shards_and_hold_few_files_open(saved):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/dev/fd")) + 75, limits[1]))  # noqa: PTH208
    try:
        for day in range(90):
            ws.encode([saved, "today.txt"]).save(saved)
            ws.encode([f"day {day}"]).save(f"{day}.safetensors")
        days = ws.encode([f"{day}.safetensors" for day in range(90)])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert (len(days.shards), days.word_count) == (1, 180)
    assert (len(ws.encode(saved).shards), ws.encode(saved).document_count) == (1, 91)


def test_copying_over_an_open_corpus_is_noticed(saved):
    corpus = ws.encode(saved)
    ws.encode(topic_lines(5)).save("other.safetensors")
    shutil.copyfile("other.safetensors", saved)
    with pytest.raises(ws.WordspectraError, match=r"a\.safetensors"):
        token_lines(corpus)


def test_it_can_be_pickled(saved):
    copy = pickle.loads(pickle.dumps(ws.encode(saved)))
    Path(saved).unlink()
    assert (token_lines(copy), copy.column("file")) == ([["Some", "Text"]], ["first.txt"])


def test_a_flipped_bit_anywhere_is_refused(saved):
    whole = Path(saved).read_bytes()
    for position in range(0, len(whole), 3):
        damaged = bytearray(whole)
        damaged[position] ^= 1 << position % 8
        Path(saved).write_bytes(damaged)
        with pytest.raises(ws.WordspectraError):
            list(ws.encode(saved).blocks())


@pytest.mark.parametrize("name", ["short_ids", "data", "counts"])
def test_arrays_that_do_not_fit_never_reach_a_kernel(saved, name):
    container = read_container(saved, "corpus", 2)
    arrays = dict(container.arrays)
    arrays[f"0.{name}"][0] += 40
    write_container(saved, "corpus", 2, container.header, arrays)
    with pytest.raises(ws.WordspectraError, match="do not fit"):
        tally_words(ws.encode(saved), min_count=1)


def test_it_is_opened_and_quoted_without_the_heavy_libraries(saved):
    script = f"""
import sys, wordspectra as ws
from wordspectra.corpus.quoting import quote
print(quote(ws.encode({saved!r}, where="file~first"), [(0, 0, 1)], 1)[0].text)
print(*{{"numba", "polars", "scipy"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Some Text\n\n"
