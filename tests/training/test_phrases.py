import random

import numpy as np
import pytest
from texts import topic_lines, topic_words

import wordspectra as ws
from wordspectra.errors import WordspectraWarning


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    """`new york` keeps the company of one topic, and `ad hoc query` that of another."""
    draw, topics = random.Random(0), topic_words()
    lines = topic_lines(4000)
    for phrase, topic, count in (("New York", topics[0], 90), ("ad hoc query", topics[1], 60)):
        for _ in range(count):
            lines.append(" ".join([*draw.choices(topic, k=4), phrase, *draw.choices(topic, k=4)]))
    path = tmp_path_factory.mktemp("phrases") / "text.txt"
    path.write_text("\n".join(lines))
    return path


def test_finds_collocations_and_nothing_else(text):
    expected = [("new york", 90), ("ad hoc", 60), ("ad hoc query", 60), ("hoc query", 60)]
    assert sorted(ws.find_phrases(text)) == sorted(expected)


def test_phrases_get_vectors_and_words_keep_theirs(text):
    plain, vectors = ws.train(text, dim=16), ws.train(text, dim=16, phrases=True)
    assert (vectors[plain.words] == plain.matrix).all()
    assert list(vectors.counts) == sorted(vectors.counts, reverse=True)
    words = [word for topic in topic_words() for word in topic if word in plain.vocabulary]
    for phrase, topic in zip(("new_york", "ad_hoc_query"), topic_words(), strict=False):
        assert {n.word for n in vectors.nearest(phrase, top=5, among=words)} <= set(topic)


def test_a_listed_and_edited_file_of_phrases_trains(cli, text, tmp_path):
    listed = cli("phrases", text).stdout.splitlines()
    assert listed[0] == "new york\t90"
    (tmp_path / "list.txt").write_text(f"{listed[0]}\r\n\r\nAd_Hoc\r\n", encoding="utf-8-sig")
    output = tmp_path / "vectors.txt"
    cli("train", text, "-o", output, "--dim", 8, "--phrase-list", tmp_path / "list.txt")
    assert [word for word in ws.load(output).words if "_" in word] == ["new_york", "ad_hoc"]


def test_an_absent_phrase_is_reported(text):
    with pytest.warns(WordspectraWarning, match="'old york'"):
        vectors = ws.train(text, dim=8, phrase_list=["old york", "new york"])
    assert [word for word in vectors.words if "_" in word] == ["new_york"]


def test_every_kind_at_once_in_many_batches(text, monkeypatch):
    options = {"dim": 8, "sequences": 2, "phrases": True, "phrase_list": ["new york", "the of the"]}
    whole = ws.train(text, **options)
    assert {"new_york", "ad_hoc_query", "the_of_the", "of_the"} <= set(whole.words)
    assert len(set(whole.words)) == len(whole)
    monkeypatch.setattr("wordspectra.training.phrases._LEAST_BATCH", 10)
    batched = ws.train(text, **options)
    assert batched.words == whole.words
    np.testing.assert_allclose(batched.matrix, whole.matrix, atol=1e-5)


def test_phrases_keep_their_names_when_a_word_gets_no_vector(text):
    lines = [*text.read_text().split("\n"), *["alone"] * 200]
    vectors = ws.train(lines, dim=8, phrases=True, phrase_list=["alone"])
    assert "alone" not in vectors.words
    assert vectors.counts[vectors.words.index("new_york")] == 90


def test_phrases_with_few_contexts_get_finite_vectors(text):
    vectors = ws.train(text, dim=64, sequences=4, min_count=2)
    assert len(vectors) > 5000
    assert np.isfinite(vectors.matrix).all()
