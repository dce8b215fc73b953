import base64
from collections import Counter

import numpy as np
import pytest
from texts import token_lines, topic_lines

import wordspectra as ws
from wordspectra.corpus.tally import tally_words
from wordspectra.errors import WordspectraWarning

LINES = ["café au lait", "second line", "привет мир"]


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


def test_more_distinct_words_than_sixteen_bits_hold(tmp_path):
    lines = [[f"w{n}" for n in range(start, start + 100)] for start in range(0, 70_000, 100)]
    ws.encode([" ".join(line) for line in lines]).save(tmp_path / "a.safetensors")
    corpus = ws.encode(tmp_path / "a.safetensors")
    assert len(corpus.shards) == 1
    assert token_lines(corpus) == lines
    assert token_lines(corpus.subset(np.arange(700) > 2)) == lines[3:]


@pytest.mark.parametrize(
    "words",
    [[chr(97 + n % 26) for n in range(400_000)], [f"w{n:x}" for n in range(150_000)]],
    ids=["short", "distinct"],
)
def test_more_forms_than_a_text_of_its_size_usually_has(words):
    assert token_lines(ws.encode([" ".join(words)])) == [words]
