import json

import numpy as np

from wordspectra import Embeddings, encode, load
from wordspectra.formats.container import write_container
from wordspectra.vectors.spelling import Spelling


def test_nearest_as_a_table_and_as_json(cli, vectors, native):
    expected = vectors.nearest(["paris", "café"], top=2)
    lines = cli("nearest", native, "Paris", "café", "--top", 2).stdout.splitlines()
    assert lines[0] == "Paris" and lines[4] == "café"
    assert lines[1].split() == [f"{expected[0][0].similarity:.3f}", expected[0][0].word]
    results = json.loads(cli("nearest", native, "Paris", "café", "--top", 2, "--json").stdout)
    assert [[n["word"] for n in r["neighbors"]] for r in results] == [e.words for e in expected]
    assert not results[0]["guessed"]


def test_nearest_in_bulk_within_a_list(cli, native, tmp_path):
    (tmp_path / "among.txt").write_bytes("w1\r\n\r\ncafé \r\n".encode("utf-16"))
    options = ["--words-from", "-", "--among", tmp_path / "among.txt", "--skip-unknown", "--json"]
    done = cli("nearest", native, *options, stdin="new york\nnowhere\nw1\n")
    found = {r["query"]: {n["word"] for n in r["neighbors"]} for r in json.loads(done.stdout)}
    assert found == {"new york": {"w1", "café"}, "w1": {"café"}}
    assert "passed over 1 word" in done.stderr


def test_nearest_beside_other_vectors(cli, vectors, native, tmp_path):
    other = Embeddings(vectors.words, vectors.matrix[::-1])
    other.save(tmp_path / "other.safetensors")
    command = ["nearest", native, "w1", "--beside", tmp_path / "other.safetensors", "--top", 3]
    before, after = (each.nearest("w1", top=3).words for each in (vectors, other))
    assert before != after
    found = json.loads(cli(*command, "--json").stdout)
    assert found == [{"query": "w1", "before": before, "after": after}]
    assert cli(*command).stdout.splitlines()[1].split() == [before[0], after[0]]


def test_nearest_to_a_basket(cli, vectors, native, tmp_path):
    everything = vectors.nearest(["w1", "w2"], together=True, popularity=0.5).words
    (tmp_path / "seen.txt").write_text(f"{everything[0]}\nw3,w4\n")
    options = ["--together", "--popularity", 0.5, "--exclude", tmp_path / "seen.txt", "--json"]
    done = cli("nearest", native, "w1", "w2", *options, "--top", 9)
    (result,) = json.loads(done.stdout)
    assert result["query"] == ["w1", "w2"]
    assert [neighbor["word"] for neighbor in result["neighbors"]] == everything[1:]
    assert "1 of the 2 lines of --exclude" in done.stderr


def test_nearest_for_every_word(cli, vectors, native, tmp_path):
    cli("nearest", native, "--all", "-o", tmp_path / "near.tsv", "--top", 1)
    lines = (tmp_path / "near.tsv").read_text("utf-8").splitlines()
    assert len(lines) == 1 + len(vectors)
    assert lines[2].split("\t")[:3] == ["paris", "1", vectors.nearest("paris").words[0]]
    assert "name it with -o" in cli("nearest", native, "--all", fails=True).stderr


def test_convert_can_shrink_a_file_but_not_over_itself(cli, vectors, tmp_path):
    path, tables = tmp_path / "v.safetensors", {"table": np.ones(9)}
    whole = Embeddings(vectors.words, vectors.matrix, spelling=Spelling(tables), projection=tables)
    whole.save(path)
    command = ["convert", path, path, "--quantize", "--no-spelling", "--no-projection"]
    assert "--force" in cli(*command, fails=True).stderr
    cli(*command, "--force")
    facts = json.loads(cli("info", path, "--json").stdout)
    assert sorted(facts["arrays"]) == ["matrix", "scales", "words"]
    assert facts["arrays"]["matrix"]["dtype"] == "int8"


def test_analogy(cli, vectors, native):
    result = json.loads(cli("analogy", native, "w1", "w2", "w3", "--json").stdout)
    assert [n["word"] for n in result["neighbors"]] == vectors.analogy("w1", "w2", "w3").words


def test_mistakes_get_one_line(cli, native, tmp_path):
    assert "did you mean 'paris'" in cli("nearest", native, "pairs", fails=True).stderr
    assert "--top must be" in cli("nearest", native, "paris", "--top", 0, fails=True).stderr
    assert "No such file" in cli("info", tmp_path / "absent", fails=True).stderr
    assert "cannot tell a format" in cli("convert", "absent", tmp_path / "v.x", fails=True).stderr


def test_words_stay_text_in_any_locale(cli, tmp_path):
    Embeddings(["a", "\x1b[2J[red]é"], np.eye(2)).save(tmp_path / "v.bin")
    shown = cli("nearest", tmp_path / "v.bin", "a", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "\\x1b[2J[red]é" in shown


def test_convert_from_a_pipe_then_info(cli, tmp_path):
    path = tmp_path / "v.safetensors"
    cli("convert", "-", path, "--half", "--limit", 2, stdin="a 1 2\nb 3 4\nc 5 6\n")
    assert load(path).matrix.tolist() == [[1, 2], [3, 4]]
    facts = json.loads(cli("info", path, "--json").stdout)
    assert (facts["format"], facts["words"], facts["first_words"]) == ("native", 2, ["a", "b"])
    assert facts["arrays"]["matrix"] == {"dtype": "float16", "shape": [2, 2]}


def test_info_describes_any_kind_of_our_files(cli, tmp_path):
    header = {"tokens": 12345, "steps": [{"method": "lle"}]}
    write_container(tmp_path / "c", "corpus", 7, header, {"ids": np.arange(3)})
    lines = [" ".join(line.split()) for line in cli("info", tmp_path / "c").stdout.splitlines()]
    assert {"kind corpus", "tokens 12,345", "method lle", "ids int64 [3]"} <= set(lines)
    assert "holds corpus" in cli("nearest", tmp_path / "c", "a", fails=True).stderr
    (tmp_path / "c").write_bytes((tmp_path / "c").read_bytes()[:-1] + b"\1")
    assert "is damaged" in cli("info", tmp_path / "c", fails=True).stderr


def test_info_shows_what_a_corpus_was_read_from_and_its_columns(cli, tmp_path):
    (tmp_path / "novels.csv").write_text("year,text\n1880,It was so.\n1890,It is.\n,So be it.\n")
    encode(tmp_path / "novels.csv", column="text").save(tmp_path / "c.safetensors")
    shown = cli("info", tmp_path / "c.safetensors").stdout
    lines = {" ".join(line.split()) for line in shown.splitlines()}
    assert {"documents 3", "CSV 1", "year 2 values from 1880 to 1890; 1 missing"} <= lines


def test_a_query_on_a_native_file_loads_nothing_heavy(cli, native):
    imports = cli("nearest", native, "paris", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "numpy" in loaded and not loaded & {"numba", "scipy", "polars", "torch"}
