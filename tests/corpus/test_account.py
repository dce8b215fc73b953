import textwrap
import warnings

import pytest
from texts import topic_lines

import wordspectra as ws

LINES = topic_lines(400)
FOOTER = "you are receiving this message because you subscribed to our newsletter"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "texts"
    folder.mkdir()
    (folder / "a.txt").write_text("\n".join([*LINES[:200], *[FOOTER] * 3]))
    paragraphs = [" ".join(LINES[start : start + 10]) + "." for start in range(200, 400, 10)]
    (folder / "b.txt").write_text("\n\n".join(map(textwrap.fill, paragraphs)))
    (folder / "c.csv").write_text("id,text\n1,the words of one record\n2,\n")
    (folder / "d.txt").touch()
    (folder / "Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0")
    return folder


def test_it_counts_what_was_read_and_is_saved(folder, tmp_path):
    with warnings.catch_warnings(action="error"):
        corpus = ws.encode(folder)
    corpus.save(tmp_path / "a.safetensors")
    wrapped = (folder / "b.txt").read_text()
    assert ws.encode(tmp_path / "a.safetensors").account == corpus.account
    assert corpus.account.counts() == {
        "files": {"text": 3, "CSV": 1},
        "documents": 5,
        "words": len(" ".join(LINES).split()) + 3 * 11 + 5,
        "unwrapped_files": 1,
        "unwrapped_lines": wrapped.count("\n") - 2 * 19,
        "empty_documents": 2,
        "skipped_files": {"hidden or system file": 1},
    }


def test_the_command_tells_it_and_a_saved_corpus_trains_to_the_same_bytes(folder, tmp_path, cli):
    outputs = [tmp_path / f"{name}.safetensors" for name in ("text", "saved", "corpus")]
    told = cli("train", folder, "-o", outputs[0], "--dim", 4).stderr
    for part in ("5 documents", "1 CSV file", "unwrapped", "2 empty", "22 repeated words in 2"):
        assert part in told
    ws.encode(folder).save(outputs[2])
    vectors = ws.train(outputs[2], dim=4)
    vectors.save(outputs[1])
    assert vectors.settings["read"]["repeated_words"] == 22
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
