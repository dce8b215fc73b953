"""How the tasks cut text, and what stands in for words that the vectors lack."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspectra as ws
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.sentences import sentences
from wordspectra.tasks.token_runs import TokenRuns
from wordspectra.vectors.segmenting import token_spans


def lexicon(words, **options):
    matrix = np.random.default_rng(0).standard_normal((len(words.split()), 4), np.float32)
    return Lexicon(ws.Embeddings(words.split(), matrix, **options))


@pytest.mark.parametrize(
    ("known", "rules", "expected"),
    [
        ("don't it c", {}, "don't e mail it c"),
        ("do n't 's e-mail it ! , c", None, "do n't e-mail it , c !"),
        ("Don't don't It it C", None, "Don't e mail it C"),
        ("c++! it,", {"pretokenized": True}, "don’t e-mail it, c++!"),
    ],
)
def test_text_is_cut_as_the_vectors_were(known, rules, expected):
    words = lexicon(known, settings={} if rules is None else {"tokenizer": rules})
    read = words.read(["", "Don’t e-mail it, C++!", " "])
    assert [read.forms[i] for i in read.ids] == expected.split()
    assert np.diff(read.starts).tolist() == [0, len(expected.split()), 0]


def test_marks_that_the_vectors_rules_drop_can_be_kept():
    read = lexicon("don't it", settings={"tokenizer": {}}).read(["Don’t, it's 👍 :-)"], marks=True)
    assert [read.forms[i] for i in read.ids] == ["don't", ",", "it's", "👍", ":-)"]


@settings(deadline=None)
@given(st.lists(st.text("ab\0 \t\n\x1c\x85\xa0é\u2003😀") | st.just("\ud800 x")))
def test_texts_are_split_as_python_splits_them(texts):
    runs = TokenRuns.split(texts)
    found = [[runs.forms[i] for i in runs.ids[a:b]] for a, b in pairwise(runs.starts)]
    assert found == [text.split() for text in texts]


def test_a_lacking_word_gets_its_parts_or_zeros():
    words = lexicon("well known other")
    well, known, compound, unknown = words.embed(["well", "known", "well-known", "zebra"])
    np.testing.assert_allclose(compound, (well + known) / 2)
    assert well.any() and not unknown.any()
    assert not words.embed(["zebra"]).any()
    assert words.word("Flight-714") == words.word("flight-815")


def test_a_lacking_word_gets_the_guess_from_its_spelling():
    class Guesser:
        def guess(self, words):
            return np.array([[word == "cats"] * 4 for word in words], np.float32)

    words = lexicon("cat dog cow", spelling=Guesser())
    np.testing.assert_allclose(
        words.embed(["cats", "x"]), [words.standardized(np.ones(4)), [0] * 4]
    )


def test_raw_text_is_cut_as_conll_is():
    text = "Mr. J. Smith didn’t pay $1,200.50 to AT&T's U.S. arm. Sino-Thai (2-1)...\n\n@bob left"
    spans = token_spans(text, clitics=True, abbreviations={"Mr."})
    assert [" ".join(text[a:b] for a, b in part) for part in sentences(text, spans)] == [
        "Mr. J. Smith did n’t pay $ 1,200.50 to AT&T 's U.S. arm .",
        "Sino-Thai ( 2-1 ) ...",
        "@bob left",
    ]


@given(st.text() | st.text("aA1.'’-s nt\n\u0301"), st.booleans())
def test_tokens_cover_all_but_white_space_once(text, clitics):
    tokens = [text[start:end] for start, end in token_spans(text, clitics=clitics)]
    assert all(tokens)
    assert "".join("".join(tokens).split()) == "".join(text.split())
