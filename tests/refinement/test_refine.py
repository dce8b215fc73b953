import json

import numpy as np
import pytest

import wordspectra as ws
from wordspectra.errors import WordspectraWarning
from wordspectra.evaluation.sets import load_sets
from wordspectra.refinement.choosing import _first_half
from wordspectra.refinement.maps import fit
from wordspectra.refinement.refining import describe
from wordspectra.vectors.spelling import Spelling
from wordspectra.vectors.vocabulary import Vocabulary

SMALL = {"method": "lle", "start": 100, "length": 101}


def step(vectors):
    return vectors.settings["steps"][-1]


def test_lle_has_the_papers_defaults(make_matrix):
    settings = fit(make_matrix(8001, 6), "lle").settings
    assert settings == {"method": "lle", "start": 7000, "length": 1001, "neighbors": 1000, "dim": 6}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "lle"}, "start=1499 or less"),
        ({"method": "lle", "length": 3000}, "start=0 and length=2500"),
        (SMALL | {"neighbors": 101}, "neighbors must be less than length"),
        (SMALL | {"neighbors": 0}, "neighbors must be at least 1"),
        (SMALL | {"neighbors": 1}, "not connected: raise neighbors"),
        (SMALL | {"method": "isomap", "neighbors": 1}, "not connected: raise neighbors"),
        (SMALL | {"method": "mlle", "neighbors": 16}, "more neighbors than dim"),
        (SMALL | {"dim": 17}, "dim must be at most 16"),
        (SMALL | {"length": 16}, "raise length or lower dim"),
        (SMALL | {"length": 10**6}, "limited to 20,000"),
        (SMALL | {"map": "saved", "synonyms": []}, "refine once with the map"),
        (SMALL | {"start": -1}, "start must be at least 0"),
        (SMALL | {"start": 1.5}, "start must be a whole number"),
        (SMALL | {"power": 1}, "power does not apply"),
        (SMALL | {"on": "men"}, "`on` is for method auto"),
        ({"method": "abtt", "components": 16}, "components must be less than 16"),
        ({"method": "abtt", "dim": 15}, "dim must be at most 14"),
        ({"method": "whiten", "power": float("nan")}, "power must be between"),
        ({"method": "conceptor", "aperture": 0}, "aperture must be"),
        ({"method": "tsne"}, "method tsne is unknown"),
        ({"dim": 8}, "dim needs a method"),
        ({"map": "saved", "dim": 8}, "map is already fitted"),
    ],
)
def test_impossible_settings_name_the_option(truth, options, message):
    with pytest.raises(ws.WordspectraError, match=message):
        ws.refine(truth, **options)


def test_a_window_too_long_to_fit_is_refused_at_once(monkeypatch):
    matrix = np.ones((20_000, 2), np.float32)
    with pytest.raises(ws.WordspectraError, match="limited to 5,000 for isomap"):
        fit(matrix, "isomap", start=0, length=20_000)
    monkeypatch.setattr("wordspectra.refinement.settings.budget_bytes", lambda memory: 10**9)
    with pytest.raises(ws.WordspectraError, match=r"19\.2GB to fit"):
        fit(matrix, "lle", start=0, length=20_000)


def test_a_window_of_copies_is_refused():
    with pytest.raises(ws.WordspectraError, match="start"):
        fit(np.ones((300, 4)), **SMALL)


def test_the_window_follows_stored_counts_and_sorted_rows_warn(skewed):
    order = np.argsort(skewed.words)
    words, matrix = [skewed.words[row] for row in order], skewed.matrix[order]
    counted = ws.refine(ws.Embeddings(Vocabulary(words, len(order) - order), matrix), **SMALL)
    assert counted.words == words
    assert counted.matrix == pytest.approx(ws.refine(skewed, **SMALL).matrix[order], abs=1e-6)
    with pytest.warns(WordspectraWarning, match="alphabetical"):
        ws.refine(ws.Embeddings(words, matrix), **SMALL)


def test_auto_finds_a_gain_that_holds_on_other_pairs(skewed, write_pairs):
    path, other = write_pairs(400, 1), write_pairs(400, 2)
    refined = ws.refine(skewed, on=path)
    assert ws.evaluate([skewed, refined], on=other).scores[0].differences[0].estimate.low > 15
    assert step(refined)["auto"]["held_out"][0]["verdict"] == "better"


def test_auto_neither_reports_on_the_half_it_chose_on_nor_the_reverse(skewed, write_pairs):
    path = write_pairs(400, 1)
    lines = np.array(path.read_text().split("\n"))
    choosing = _first_half(load_sets(path)[0])
    refined = ws.refine(skewed, on=path)
    (row,) = step(refined)["auto"]["held_out"]

    path.write_text("\n".join(lines[~choosing]))
    report = ws.evaluate([skewed, refined], on=path)
    assert 170 < row["covered"] == report.scores[0].covered < 230
    expected = [report.value(str(path), vectors=side) for side in (0, 1)]
    assert [row["before"], row["after"]] == pytest.approx(expected, abs=0.01)

    scrambled = [f"{line.rsplit(None, 1)[0]}\t{i}" for i, line in enumerate(lines[~choosing])]
    path.write_text("\n".join([*lines[choosing], *scrambled]))
    assert np.array_equal(ws.refine(skewed, on=path).matrix, refined.matrix)


def test_auto_is_not_fooled_by_luck(truth, write_pairs, tmp_path):
    spelling = Spelling({"table": np.ones((3, 16), np.float32)})
    vectors = ws.Embeddings(truth.words, truth.matrix, spelling=spelling)
    for seed in range(3):
        pairs = write_pairs(300, seed, noise=0.5)
        refined = ws.refine(vectors, on=pairs, save_map=tmp_path / "map")
        assert np.array_equal(refined.matrix, truth.matrix)
    assert refined.spelling is spelling
    with pytest.warns(WordspectraWarning, match="cannot guess"):
        assert ws.refine(vectors, method="center").spelling is None
    assert "unchanged" in str(describe(refined))
    assert np.array_equal(ws.refine(truth, map=tmp_path / "map").matrix, truth.matrix)


def test_auto_does_not_trade_one_set_for_others(skewed, write_pairs):
    content = write_pairs(400, 3, rated_by=skewed, noise=0)
    refined = ws.refine(skewed, on=[write_pairs(400, 1), write_pairs(400, 2), content])
    assert step(refined)["method"] == "none"


def test_auto_needs_enough_pairs(skewed, write_pairs):
    with pytest.raises(ws.WordspectraError, match="about 40 pairs"):
        ws.refine(skewed, on=write_pairs(15, 1))


def test_auto_chooses_by_analogies_where_there_is_nothing_else(truth, skewed, tmp_path):
    triples = np.random.default_rng(4).choice(truth.words, (300, 3)).tolist()
    lines = [" ".join([*words, truth.analogy(*words)[0].word]) for words in triples]
    (tmp_path / "questions").write_text("\n".join(lines))
    (row,) = step(ws.refine(skewed, on=tmp_path / "questions"))["auto"]["held_out"]
    assert row["gain"]["low"] > 10


def test_the_command_saves_a_map_that_applies_to_new_words(cli, skewed, write_pairs, tmp_path):
    skewed.save(tmp_path / "in.bin")
    ws.Embeddings(["new", "words"], skewed.matrix[5:7]).save(tmp_path / "new.bin")

    def run(*arguments, **options):
        return cli("refine", *arguments, cwd=tmp_path, **options)

    window = ["--method", "lle", "--start", "100", "--length", "101"]
    printed = run("in.bin", "-o", "out.bin", *window, "--save-map", "map", "--json").stdout
    expected = ws.refine(skewed, **SMALL)
    assert json.loads(printed) == step(expected)
    assert np.array_equal(ws.load(tmp_path / "out.bin").matrix, expected.matrix)
    run("new.bin", "-o", "mapped.bin", "--map", "map")
    assert ws.load(tmp_path / "mapped.bin").matrix == pytest.approx(expected.matrix[5:7], abs=1e-6)

    assert "better" in run("in.bin", "-o", "auto.txt", "--on", write_pairs(400, 1)).stdout
    assert "--start" in run("in.bin", "-o", "bad.bin", "--method", "lle", fails=True).stderr
    clash = run("in.bin", "-o", "bad.bin", *window, "--save-map", "in.bin", fails=True)
    assert "it is an input" in clash.stderr
    assert not (tmp_path / "bad.bin").exists()
    assert "--force" in run("in.bin", "-o", "in.bin", *window, fails=True).stderr
    run("in.bin", "-o", "in.bin", *window, "--force")
    assert np.array_equal(ws.load(tmp_path / "in.bin").matrix, expected.matrix)
