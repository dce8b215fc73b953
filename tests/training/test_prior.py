import numpy as np
import pytest
from texts import topic_lines, topic_words

import wordspectra as ws
from wordspectra.vectors.vocabulary import Vocabulary

TOPICS = topic_words()
BORROWED, REPLACED = TOPICS[7][30], TOPICS[0][0]
RENAMED = {REPLACED: BORROWED, TOPICS[1][1]: "newcomer"}
# Two of the eight topics. One borrows a rare word from elsewhere, and one has a new word.
DOMAIN = [
    " ".join(RENAMED.get(word, word) for word in line.split())
    for line in topic_lines(2000, seed=5)
    if set(line.split()) & {*TOPICS[0], *TOPICS[1]}
]


@pytest.fixture(scope="module")
def prior():
    return ws.train(topic_lines(6000), dim=16)


@pytest.fixture(scope="module")
def foreign(prior):
    """As GloVe is: no counts or settings, off centre, of other lengths, and with clitics apart."""
    words = [*prior.words, "did", "n't", "'s"]
    return ws.Embeddings(words, 5 * np.vstack([prior.matrix, np.eye(3, 16)]) + 0.3)


@pytest.mark.parametrize("name", ["prior", "foreign"])
def test_words_move_as_far_as_the_corpus_gives_reason_to(name, request):
    prior = request.getfixturevalue(name)
    vectors = ws.train(DOMAIN, prior=prior)
    assert set(vectors.words) == {*prior.words, "newcomer"}
    assert vectors.nearest("newcomer", top=1)[0].word in TOPICS[1]
    assert vectors.nearest(BORROWED, top=1)[0].word in TOPICS[0]
    word, cosine = vectors.settings["prior"]["moved_most"][0]
    both = ws.Embeddings(["now", "before"], [vectors[word], prior[word]])
    assert cosine == pytest.approx(both.similarity("now", "before"), abs=1e-3)
    assert np.array_equal(vectors[TOPICS[4]], prior[TOPICS[4]])
    lengths = [np.linalg.norm(each[prior.words], axis=1) for each in (vectors, prior)]
    np.testing.assert_allclose(*lengths, rtol=1e-5)
    assert vectors.words.index(BORROWED) < prior.words.index(BORROWED)
    assert (vectors.counts is None) == (prior.counts is None)


def test_a_little_more_of_the_same_text_changes_little(prior):
    vectors = ws.train(topic_lines(400, seed=9), prior=prior)
    assert vectors.settings["prior"]["mean_cosine"] > 0.95


def test_clitics_are_cut_as_the_prior_cuts_them(foreign):
    vectors = ws.train([f"{line} didn't" for line in DOMAIN], prior=foreign)
    assert "didn't" not in vectors
    np.testing.assert_allclose(vectors.embed("didn't"), vectors.embed("did n't"))


def test_case_follows_the_prior(prior):
    cased = ws.Embeddings([word.title() for word in prior.words], prior.matrix)
    text = [line.title() for line in DOMAIN]
    assert set(ws.train(text, prior=cased).words) == {*cased.words, "Newcomer"}
    assert set(ws.train(text, prior=prior).words) == {*prior.words, "newcomer"}


def test_tokens_follow_the_prior(prior):
    words = Vocabulary([f"{word}++" for word in prior.words], prior.counts)
    rules = {"tokenizer": {"lowercase": False, "pretokenized": True}}
    tokens = ws.Embeddings(words, prior.matrix, settings=rules)
    vectors = ws.train([line.replace(" ", "++ ") + "++" for line in DOMAIN], prior=tokens)
    assert set(vectors.words) == {*tokens.words, "newcomer++"}
    assert vectors.tokenizer == tokens.tokenizer


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (DOMAIN, {"dim": 8}, "have 16 dimensions"),
        (DOMAIN, {"lowercase": False}, "lowercase=False would spell words differently"),
        (DOMAIN, {"fold_digits": True}, "fold_digits=True would spell words differently"),
        (["ceci est une autre langue"] * 9, {}, "in the same language"),
    ],
)
def test_mistakes(prior, text, options, message):
    with pytest.raises(ws.WordspectraError, match=message):
        ws.train(text, prior=prior, **options)


def test_the_command_reads_any_vectors_and_keeps_them(cli, foreign, tmp_path):
    foreign.save(tmp_path / "prior.bin")
    (tmp_path / "domain.txt").write_text("\n".join(DOMAIN))
    command = ["train", "domain.txt", "--prior", "prior.bin", "-o"]
    assert "it is an input" in cli(*command, "prior.bin", cwd=tmp_path, fails=True).stderr
    assert "with the prior; 1 new" in cli(*command, "out.bin", cwd=tmp_path).stderr
    expected = ws.train(DOMAIN, prior=foreign, threads=1)
    assert np.array_equal(ws.load(tmp_path / "out.bin").matrix, expected.matrix)
