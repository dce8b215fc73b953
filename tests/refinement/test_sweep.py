import json
from xml.etree import ElementTree

import numpy as np
import pytest

import wordspectra as ws
from wordspectra.errors import WordspectraWarning


@pytest.fixture(scope="module")
def vectors(skewed, make_matrix):
    rare = [f"rare{row}" for row in range(13_000)]
    return ws.Embeddings(skewed.words + rare, np.vstack([skewed.matrix, make_matrix(13_000, 16)]))


def test_each_point_is_what_refine_and_evaluate_give(vectors, write_pairs):
    path = str(write_pairs(200, 1))
    base = {"method": "lle", "start": 500, "length": 101}
    result = ws.sweep(vectors, on=path, **base)

    def score(**changes):
        refined = ws.refine(vectors, **base | changes)
        return pytest.approx(ws.evaluate(refined, on=path).value(path), abs=0.01)

    assert result.studies["dim"][10][path] == score(dim=10)
    assert result.studies["length"][200][path] == score(length=200, neighbors=100)
    assert result.studies["neighbors"][50][path] == score(length=51)
    assert result.studies["start"][9000][path] == score(start=9000)
    assert result.input[path] == ws.evaluate(vectors, on=path).value(path)
    assert result.minmax[path] == ws.evaluate(vectors, on=path, minmax=True).value(path)
    mean = np.mean([result.studies["start"][start][path] for start in range(5000, 15001, 1000)])
    assert result.average[path].score == pytest.approx(mean)
    assert result.average[path].over_input.value == pytest.approx(mean - result.input[path])


def test_a_small_vocabulary_keeps_the_windows_that_fit(skewed, write_pairs):
    path = write_pairs(50, 1)
    with pytest.warns(WordspectraWarning, match="average"):
        result = ws.sweep(skewed, on=path, start=0, length=101, study=["start", "average"])
    assert list(result.studies["start"]) == [0, 1000, 2000]
    with pytest.raises(ws.WordspectraError, match="start"):
        ws.sweep(skewed, on=path)


def test_the_command_prints_and_draws(cli, vectors, write_pairs, tmp_path):
    vectors.save(tmp_path / "in.bin")
    path = write_pairs(50, 1).rename(tmp_path / r"$\bad$.tsv")
    command = ["sweep", tmp_path / "in.bin", "--on", path, "--length", "61", "--study", "dim"]
    printed = cli(*command, "--json", "--figure", tmp_path / "sweep.svg").stdout
    expected = ws.sweep(vectors, on=path, length=61, study="dim")
    assert json.loads(printed) == json.loads(json.dumps(expected.to_dict()))
    assert ElementTree.parse(tmp_path / "sweep.svg").getroot().tag.endswith("svg")
    assert "baseline" in (tmp_path / "sweep.svg").read_text()
    assert cli(*command).stdout.rstrip() == str(expected)
    assert ".png" in cli(*command, "--figure", "sweep.doc", fails=True).stderr
