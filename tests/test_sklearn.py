import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from wordspectra import WordspectraError
from wordspectra.sklearn import Reembedder, TextEmbedder


@pytest.fixture(scope="module")
def labelled():
    """Texts on two topics, each with its own twenty words."""
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 2
    texts = [" ".join(f"w{n}" for n in rng.integers(0, 20, 30) + 20 * label) for label in labels]
    return texts, labels


def test_grid_search_over_reembedding(vectors, labelled):
    steps = [
        ("text", TextEmbedder(vectors)),
        ("space", Reembedder()),
        ("fit", LogisticRegression(alpha=0.01)),
    ]
    grid = {"space__method": ["lle", "whiten"], "space__dim": [8, 12]}
    search = GridSearchCV(Pipeline(steps), grid, cv=2, error_score="raise").fit(*labelled)
    assert search.best_score_ > 0.9
    assert search.best_estimator_["text"].vectors_ is vectors
    assert pickle.loads(pickle.dumps(search)).score(*labelled) == search.score(*labelled)


def test_grid_search_over_training(labelled):
    steps = [("text", TextEmbedder(method="hpca", min_count=1)), ("fit", LogisticRegression())]
    search = GridSearchCV(Pipeline(steps), {"text__dim": [2, 4]}, cv=2, error_score="raise")
    assert search.fit(*labelled).best_score_ > 0.9
    assert search.best_estimator_["text"].vectors_.dim == search.best_params_["text__dim"]


def test_vectors_from_a_file_and_a_column_with_nulls(vectors, native):
    embedder = clone(TextEmbedder(native).set_output(transform="pandas"))
    table = embedder.fit_transform(pd.Series(["Paris", None], index=[5, 9]))
    assert table.index.tolist() == [5, 9] and table.columns[0] == "textembedder0"
    np.testing.assert_allclose(table, [vectors["paris"], np.zeros(12)], atol=1e-6)


def test_mistakes(vectors):
    with pytest.raises(WordspectraError, match="dim would train"):
        TextEmbedder(vectors, dim=3).fit(["a"])
    with pytest.raises(WordspectraError, match="column of texts"):
        TextEmbedder(vectors).fit_transform(pd.DataFrame({"text": ["a"]}))


@pytest.mark.parametrize("method", ["lle", "whiten"])
def test_reembedder_keeps_the_estimator_contract(method):
    results = check_estimator(Reembedder(method), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30
