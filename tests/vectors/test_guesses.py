"""A vector that is guessed from spelling is used, and never passed off as a known word's."""

import json

import numpy as np
import pytest

from wordspectra import Embeddings, WordspectraWarning
from wordspectra.vectors.spelling import Spelling, ngram_keys


@pytest.fixture(scope="module")
def spelt(vectors):
    """Every n-gram of "france" points the way that the word does."""
    keys = np.unique(ngram_keys(["france", "1234"])[1])
    table = np.ones((len(keys), vectors.dim), np.int8)
    spelling = Spelling({"keys": keys, "table": table, "scales": vectors["france"]})
    return Embeddings(vectors.vocabulary, vectors.matrix, spelling=spelling)


@pytest.mark.filterwarnings("ignore:.*guessed")
def test_guesses_in_python(spelt):
    assert "Frances" not in spelt and spelt.similarity("FRANCES", "france") == pytest.approx(1)
    known, guessed = spelt.nearest(["paris", "Frances"])
    assert not known.guessed and guessed.guessed == {"Frances": ["france"]}
    assert guessed.words[0] == "france"
    assert "guessed" in repr(guessed) and "guessed" in guessed._repr_html_()
    assert list(spelt.analogy("w1", "frances", "w2").guessed) == ["frances"]
    with pytest.raises(KeyError, match="did you mean 'paris'"):
        spelt["pariss"]


def test_no_guess_is_silent(spelt):
    for use in (
        lambda: spelt["frances"],
        lambda: spelt[["paris", "frances"]],
        lambda: spelt.similarity("paris", "frances"),
        lambda: spelt.nearest("frances"),
        lambda: spelt.nearest(["paris", "frances"], together=True),
        lambda: spelt.analogy("w1", "frances", "w2"),
    ):
        with pytest.warns(WordspectraWarning, match="'frances' .* guessed") as caught:
            use()
        assert [warning.filename for warning in caught] == [__file__]


def test_a_number_gets_no_guess(spelt):
    with pytest.raises(KeyError):
        spelt[1234]


def test_guesses_through_the_command(cli, spelt, tmp_path):
    spelt.save(tmp_path / "v.safetensors")
    command = ("nearest", tmp_path / "v.safetensors", "frances")
    assert "guessed from its spelling; did you mean 'france'?" in cli(*command).stdout
    (result,) = json.loads(cli(*command, "--json").stdout)
    assert result["guessed"] and result["suggestions"] == {"frances": ["france"]}
