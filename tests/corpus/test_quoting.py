import random
from pathlib import Path

import numpy as np
import pytest

import wordspectra as ws
from wordspectra.corpus.quoting import quote
from wordspectra.corpus.shards import FIRST_WORD

WORDS = [
    "Tea",
    "don’t",
    "L'été",
    "re-use",
    "“so”,",
    "ПРИВЕТ!",
    "—",
    "x" * 260,
    "(a)",
    "İs",
    "e\u0301",
]


def every_word(corpus):
    """The place of each word, and the word."""
    for number, handle in enumerate(corpus.shards):
        shard = handle.read()
        positions = np.flatnonzero(shard.ids >= FIRST_WORD)
        for position, word in zip(positions, shard.spell(shard.ids[positions]), strict=True):
            yield (number, position, position + 1), word


def uses(corpus, wanted, reach):
    return quote(corpus, [place for place, word in every_word(corpus) if word == wanted], reach)


@pytest.mark.filterwarnings("ignore:skipped")
@pytest.mark.parametrize("paragraphs", [False, True])
@pytest.mark.parametrize("size", [400, 1 << 20])
def test_each_word_is_found_in_its_source(tmp_path, shard_bytes, size, paragraphs):
    shard_bytes(size)
    draw = random.Random(0)
    texts = [
        "\n".join(" ".join(draw.choices(WORDS, k=draw.choice([0, 3, 30]))) for _ in range(lines))
        for lines in (12, 0, 1, 9)
    ]
    ws.encode(texts, paragraphs=False).save(tmp_path / "a.safetensors")
    corpus = ws.encode(tmp_path / "a.safetensors", paragraphs=paragraphs)
    corpus = corpus.subset([True, True, False, True])
    expected = [
        (word, record, number)
        for record in (1, 4)
        for number, line in enumerate(texts[record - 1].split("\n"), 1)
        for word in corpus.tokenizer(line)
        if len(word) < 250
    ]
    found = quote(corpus, [place for place, _ in every_word(corpus)], 2)
    assert [(each.record, each.line) for each in found] == [each[1:] for each in expected]
    for each, (word, record, _) in zip(found, expected, strict=True):
        assert each.text in texts[record - 1]
        assert corpus.tokenizer.normalize(each.text[slice(*each.spans[each.target[0]])]) == word


def test_a_passage_has_its_punctuation_and_crosses_the_edge_of_a_shard(tmp_path, shard_bytes):
    (tmp_path / "a.txt").write_text("First.\n\n  “One, two (three) Tea; four—five, six!” Seven.\n")
    for size in range(34, 70, 3):
        shard_bytes(size)
        corpus = ws.encode(tmp_path / "a.txt")
        (near,), (far,) = uses(corpus, "tea", 1), uses(corpus, "tea", 3)
        assert (near.text, near.cut) == ("(three) Tea; four", (True, True))
        assert (far.line, far.record, Path(far.source).name) == (3, None, "a.txt")
        assert (far.text, far.cut) == ("“One, two (three) Tea; four—five, six!”", (False, True))


def test_a_corpus_without_text_shows_its_tokens():
    old = ws.encode(Path(__file__).parents[1] / "stored/corpus-1.safetensors")
    found = [(each.text, each.verbatim, each.document) for each in uses(old, "lait", 5)]
    assert found == [("café au lait", False, 0), ("lait", False, 1)]
    (found,) = uses(ws.encode([["a"], ["New York", "c++", "b"]]), "c++", 1)
    assert (found.text, found.spans[0], found.record) == ("New York c++ b", (0, 8), 2)
