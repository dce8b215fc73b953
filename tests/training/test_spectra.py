"""The default method: what it learns from contexts, and from spelling."""

import random

import numpy as np
import pytest
from texts import SYLLABLES, topic_lines, topic_words

import wordspectra as ws


def topic_precision(vectors, topics):
    topic_of = {word: number for number, words in enumerate(topics) for word in words}
    known = [word for word in topic_of if word in vectors.vocabulary]
    found = vectors.nearest(known, top=5)
    pairs = zip(known, found, strict=True)
    return np.mean([topic_of.get(n.word) == topic_of[word] for word, near in pairs for n in near])


def lines_of(topics, count=8000):
    draw = random.Random(0)
    return [" ".join(draw.choices(draw.choice(topics), k=12)) for _ in range(count)]


def test_neighbours_share_a_topic(text):
    vectors = ws.train(text, dim=16)
    assert topic_precision(vectors, topic_words()) > 0.98
    np.testing.assert_allclose(np.linalg.norm(vectors.matrix, axis=1), 1, atol=1e-5)


def test_analogies_follow_planted_structure():
    draw = random.Random(0)
    lines = []
    for _ in range(20_000):
        stem, form = draw.randrange(25), draw.randrange(4)
        around = [f"about{stem}x{draw.randrange(4)}", f"when{form}x{draw.randrange(4)}"]
        lines.append(f"{around[0]} s{stem}f{form} {around[1]}")
    vectors = ws.train(lines, dim=40, spelling=False)
    right = [
        vectors.analogy("s0f0", f"s0f{form}", f"s{stem}f0")[0].word == f"s{stem}f{form}"
        for stem in range(1, 25)
        for form in range(1, 4)
    ]
    assert np.mean(right) > 0.9


@pytest.mark.filterwarnings("ignore:.*guessed from its spelling")
@pytest.mark.parametrize("alphabet", [SYLLABLES, [chr(0x4E00 + i) for i in range(70)]])
def test_spelling_guesses_unseen_words(alphabet, tmp_path):
    draw = random.Random(0)
    stems = ["".join(draw.sample(alphabet, 3)) for _ in range(30)]
    topics = [[stem + ending for ending in alphabet[:20]] for stem in stems]
    ws.train(lines_of(topics), dim=32, pretokenized=True).save(tmp_path / "vectors.safetensors")
    vectors = ws.load(tmp_path / "vectors.safetensors")
    for stem, topic in zip(stems, topics, strict=True):
        assert stem + alphabet[-1] not in vectors.vocabulary
        assert vectors.nearest(stem + alphabet[-1], top=1)[0].word in topic


def test_spelling_does_nothing_for_arbitrary_ids():
    ids = [f"{number:06d}" for number in random.Random(0).sample(range(10**6), 1200)]
    lines = lines_of([ids[i::30] for i in range(30)])
    vectors = ws.train(lines, dim=32)
    assert vectors.spelling is None
    assert np.array_equal(vectors.matrix, ws.train(lines, dim=32, spelling=False).matrix)


def test_infers_a_word_from_its_contexts(text, tmp_path):
    ws.train(text, dim=16, phrases=True).save(tmp_path / "vectors.safetensors")
    vectors = ws.load(tmp_path / "vectors.safetensors")
    for topic in topic_words()[:3]:
        lines = [line.replace(topic[9], "brand new") for line in topic_lines(seed=1)]
        new = ws.infer(vectors, "brand new", lines)
        assert set(vectors.nearest(new["brand_new"], top=5).words) <= set(topic)
    with pytest.raises(ws.WordspectraError, match="never occurs"):
        ws.infer(vectors, "absent", lines)
    with pytest.raises(ws.WordspectraError, match="limit"):
        ws.infer(ws.load(tmp_path / "vectors.safetensors", limit=50), "brand new", lines)


def test_a_known_name_does_not_sway_infer(text):
    vectors = ws.train(text, dim=16)
    one, other = topic_words()[:2]
    lines = [line.replace(one[3], other[3]) for line in topic_lines(seed=1) if one[3] in line]
    placed = ws.infer(vectors, other[3], lines)
    assert set(vectors.nearest(placed.matrix[0], top=5).words) <= set(one)


def test_infer_takes_a_path_and_a_phrase_joined_by_underscores(text, tmp_path):
    ws.train(text, dim=16).save(tmp_path / "vectors.safetensors")
    a, b, c = topic_words()[0][:3]
    placed = [
        ws.infer(tmp_path / "vectors.safetensors", name, [f"{c} {a} {b} {c}"], threads=1)
        for name in (f"{a} {b}", f"{a}_{b}")
    ]
    assert placed[0].words == placed[1].words == [f"{a}_{b}"]
    assert np.array_equal(placed[0].matrix, placed[1].matrix)


def test_a_stored_projection_keeps_its_own_constants(text, monkeypatch):
    vectors = ws.train(text, dim=16)
    lines = [line.replace(topic_words()[0][9], "new") for line in topic_lines(seed=1)]
    before = ws.infer(vectors, "new", lines).matrix
    monkeypatch.setattr("wordspectra.factorization.spectra.POWER", 0.9)
    monkeypatch.setattr("wordspectra.factorization.passes._SHIFT", 0.0)
    assert np.array_equal(ws.infer(vectors, "new", lines).matrix, before)
    vectors.settings["projection"]["fits"][0]["window"]["contexts"] -= 1
    with pytest.raises(ws.WordspectraError, match="damaged"):
        ws.infer(vectors, "new", lines)


def test_a_word_with_no_context_gets_no_vector():
    lines = [*topic_lines(2000), *["alone"] * 500]
    vectors = ws.train(lines, dim=16)
    assert "alone" not in vectors.words
    assert vectors.settings["words_without_context"] == 1
    np.testing.assert_allclose(np.linalg.norm(vectors.matrix, axis=1), 1, atol=1e-5)
    word = topic_words()[0][0]
    placed = ws.infer(vectors, "new", [line.replace(word, "new") for line in lines])
    assert vectors.nearest(placed["new"], top=1).words[0] in topic_words()[0]


def test_ids_never_draw_on_spelling_however_well_it_predicts():
    topics = [[f"{topic}{n:02}" for n in range(30)] for topic in range(100, 130)]
    vectors = ws.train(lines_of(topics), dim=32)
    assert vectors.spelling is None
    with pytest.raises(KeyError):
        vectors["10099"]


def test_the_smallest_spaces_lose_no_word():
    assert len(ws.train(["a b c", "b c d"] * 10, dim=1)) == 4
    with pytest.raises(ws.WordspectraError, match="cannot be told apart"):
        ws.train(["a a a"] * 10, dim=1)


def test_many_words_with_just_the_same_contexts():
    lines = [f"w0 w{n % 300}" for n in range(3000)]
    vectors = ws.train(lines, dim=300, min_count=1, keep_repeats=True)
    assert vectors["w1"] @ vectors["w2"] > 0.9 > vectors["w1"] @ vectors["w0"]


@pytest.mark.parametrize(("line_words", "draws"), [(5, 1), (40, 8)])
def test_a_short_text_is_drawn_again_only_if_subsampling_drops_words(line_words, draws):
    lines = np.random.default_rng(0).integers(50, size=(200, line_words)).tolist()
    assert ws.train(lines, dim=4).settings["window"]["draws"] == draws
