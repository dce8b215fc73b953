"""Conjunctions are found in a made-up language, and the words that they join draw together."""

import random

import numpy as np
import pytest
from texts import topic_lines, topic_words

import wordspectra as ws
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.conjunctions import find_conjunctions
from wordspectra.factorization import default_method


@pytest.fixture(scope="module")
def pairs():
    rare = [word for topic in topic_words() for word in topic[20:]]
    random.Random(0).shuffle(rare)
    return list(zip(rare[::2], rare[1::2], strict=True))


@pytest.fixture(scope="module")
def lines(pairs):
    """`und` joins each pair in either order, and `von` in one."""
    draw, lines = random.Random(0), topic_lines(6000)
    for pair in pairs * 4:
        lines += ["{} und {}".format(*draw.sample(pair, 2)), "{} von {}".format(*pair)]
    return lines


@pytest.fixture
def at_any_size(monkeypatch):
    """Coordination is left out for a corpus as short as a test's."""
    balance = default_method._balance(10**6)._replace(partners_weight=0.5)
    monkeypatch.setattr(default_method, "_balance", lambda _: balance)


def conjunctions(lines):
    corpus = ws.encode(lines)
    words = tally_words(corpus, min_count=5)
    return words.at(find_conjunctions(corpus, words))


def test_only_a_word_that_joins_both_ways_is_a_conjunction(lines):
    assert conjunctions(lines) == ["und"]
    free_order = np.random.default_rng(0).integers(300, size=(5000, 20))
    assert conjunctions(free_order.tolist()) == []


def test_partners_draw_together_in_training_and_in_infer(lines, pairs, request):
    without = ws.train(lines, dim=32)
    request.getfixturevalue("at_any_size")
    vectors = ws.train(lines, dim=32)
    assert np.mean([vectors.similarity(*p) - without.similarity(*p) for p in pairs]) > 0.1
    word, partner = pairs[0]
    renamed = [line.replace(word, "new") for line in lines]
    ours, plain = (ws.infer(v, "new", renamed)["new"] @ v[partner] for v in (vectors, without))
    assert ours > plain + 0.05


@pytest.mark.usefixtures("at_any_size", "small_blocks")
def test_the_same_bytes_for_any_order_of_lines_and_files(lines, tmp_path):
    saved = set()
    for seed in range(3):
        shuffled = random.Random(seed).sample(lines, len(lines))
        folder = tmp_path / f"order {seed}"
        folder.mkdir()
        for number in range(4):
            (folder / f"{(number + seed) % 4}-{seed}.txt").write_text(
                "\n".join(shuffled[number::4])
            )
        vectors = ws.train(folder, dim=24, phrases=True, threads=1 + seed)
        assert vectors.settings["conjunctions"] == ["und"]
        vectors.save(tmp_path / "vectors.safetensors")
        saved.add((tmp_path / "vectors.safetensors").read_bytes())
    assert len(saved) == 1
