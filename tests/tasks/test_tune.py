"""`tune`, `load_model` and their commands."""

import json
import subprocess
import sys
import tracemalloc

import numpy as np
import polars as pl
import pytest
import torch
from seqeval.metrics import classification_report, f1_score
from sklearn.metrics import accuracy_score
from tasks.task_data import SEEN, group, labelled, make_vectors, tagged, write_conll, write_tsv

import wordspectra as ws
from wordspectra.errors import WordspectraWarning
from wordspectra.formats.container import read_container, write_container
from wordspectra.tasks.classifier import Classifier
from wordspectra.tasks.scores import Scores, Tally

MAKERS = {"ner": tagged, "sentiment": labelled}
VECTORS = make_vectors()


def run(task, vectors=VECTORS, **options):
    make = MAKERS[task]
    defaults = {"train": make(300), "test": make(60, seed=1, unseen=True), "epochs": 12}
    return ws.tune(vectors, task=task, **defaults | options)


@pytest.fixture(scope="module")
def sentiment():
    return run("sentiment")


@pytest.mark.parametrize("task", MAKERS)
@pytest.mark.parametrize(
    ("network", "freeze", "dim"),
    [("paper", True, 12), ("paper", False, 130), ("extended", False, 12)],
)
def test_networks_learn_and_survive_saving(tmp_path, task, network, freeze, dim):
    vectors = make_vectors(dim)
    result = run(task, vectors, network=network, freeze=freeze)
    assert result.score > 90  # on words that training never saw
    assert np.array_equal(result.vectors.matrix, make_vectors(dim).matrix) == freeze
    result.model.save(tmp_path / "model")
    texts = ["plainau Personau Personbv happyau unheard-of plainav Placeau.", "", "?"]
    assert ws.load_model(tmp_path / "model").predict(texts) == result.model.predict(texts)


@pytest.mark.parametrize("task", MAKERS)
@pytest.mark.parametrize("network", ["paper", "extended"])
def test_a_seed_repeats_exactly_on_any_number_of_threads(tmp_path, task, network):
    def saved(**options):
        run(task, network=network, epochs=2, **options).model.save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    state, threads = torch.get_rng_state(), torch.get_num_threads()
    assert saved(threads=1) == saved(threads=3) != saved(seed=1)
    assert torch.equal(state, torch.get_rng_state()) and threads == torch.get_num_threads()


def test_the_best_dev_epoch_is_the_one_kept():
    # The better the network learns, the worse it does on this dev set.
    wrong = [(text, "sad" if label == "happy" else "happy") for text, label in labelled(90, seed=2)]
    train = [*labelled(9), *[("plainau plainav", "happy")] * 40]
    result = run("sentiment", train=train, dev=wrong, test=wrong, epochs=30)
    assert result.score == max(result.dev_scores) > result.dev_scores[-1]


def test_an_early_lead_on_a_held_out_slice_is_kept_only_if_it_is_clear(monkeypatch):
    def kept(*correct):
        scores = (Scores(Tally(count, 30, 30), {}) for count in correct)
        monkeypatch.setattr(Classifier, "evaluate", lambda *_: (next(scores), []))
        return run("sentiment", test=None, epochs=len(correct)).epoch

    assert (kept(28, 27), kept(28, 20)) == (2, 1)


def test_short_texts_are_classed_by_marks_and_parts_of_words():
    def examples(ending):
        texts = [text for text, _ in labelled(30, seed=len(ending))]
        kinds = {"asks": "?", "shouts": "!", "pays": f" refund{ending}"}
        return [(text + sign, label) for text in texts for label, sign in kinds.items()]

    vectors = make_vectors(settings={"tokenizer": {}})  # whose rules drop punctuation
    assert run("sentiment", vectors, train=examples("s"), test=examples("ed")).score == 100


def test_a_tagger_reads_each_text_alone_whatever_its_length():
    model = run("ner", network="extended", epochs=3).model
    texts = [" ".join(tokens) for tokens, _ in tagged(20, seed=3)]
    texts.append(" ".join(texts * 3).replace(" .", ""))  # one sentence, read in several stretches
    assert model.predict(texts) == [model.predict(text) for text in texts]
    assert len(model.predict(texts[-1])) == 120


def test_entities_have_character_offsets():
    model = run("ner").model
    text = "plainau\tPersonfx  Personau plainbv Placeav. 😀 plainav Placefy plainau Personcu."
    entities = model.predict(text)
    assert [(entity.text, entity.label) for entity in entities] == [
        ("Personfx  Personau", "PER"),
        ("Placeav", "LOC"),
        ("Placefy", "LOC"),
        ("Personcu", "PER"),
    ]
    assert all(text[entity.start : entity.end] == entity.text for entity in entities)
    assert model.predict([]) == [] == model.predict("")


def test_labels_have_probabilities(sentiment):
    found = sentiment.model.predict("Plainau SADAU, sadfx; sadbv!")
    assert found.label == "sad" == max(found.probabilities, key=found.probabilities.get)
    assert sum(found.probabilities.values()) == pytest.approx(1)
    with pytest.raises(ws.WordspectraError, match="text 1 is NoneType"):
        sentiment.model.predict(["a", None])


def test_a_review_of_100_000_words_needs_little_memory():
    long = " ".join(group("plain") * 3333 + group("happy")[:10])
    tracemalloc.start()
    result = run(
        "sentiment", train=[*labelled(90), (long, "happy")], test=[(long, "happy")], epochs=1
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result.predictions) == 1 and peak < 100e6


def test_words_that_training_never_saw_move_with_their_like(sentiment):
    moves = sentiment.vectors.matrix - VECTORS.matrix
    for mood in ("happy", "sad", "angry"):
        rows = VECTORS.rows(group(mood))
        seen, unseen = moves[rows[:SEEN]].mean(0), moves[rows[SEEN:]].mean(0)
        assert np.linalg.norm(seen - unseen) < 0.5 * np.linalg.norm(seen)
    assert sentiment.vectors.words == VECTORS.words


def test_vectors_that_know_no_training_word_still_train():
    strangers = ws.Embeddings(["un", "deux"], np.eye(2, 8, dtype=np.float32))
    result = run("sentiment", strangers, test=labelled(60, seed=1), epochs=None)
    assert result.score > 90
    assert np.array_equal(result.vectors.matrix, strangers.matrix)


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("ner", {"train": [(["a"], ["O"])]}, "every training tag is O"),
        ("ner", {"train": [(["a", "b"], ["O"])]}, "item 0 of train"),
        ("ner", {"train": [(["a"], [3])]}, "not an entity tag"),
        ("ner", {"train": "sst2"}, "try wnut17"),
        ("ner", {"epochs": 0}, "epochs must be"),
        ("ner", {"network": "big"}, "paper or extended"),
        ("sentiment", {"train": []}, "no examples"),
        ("sentiment", {"train": [("a", "x"), ("b", "x")]}, "two or more"),
        ("sentiment", {"train": [("a", "pos"), ("b", "Pos")]}, "almost alike"),
        ("sentiment", {"train": [("a", n) for n in range(30)]}, "label_column"),
        ("sentiment", {"test": [("a", 1)]}, "same names in both"),
    ],
)
def test_refusals(task, options, message):
    with pytest.raises(ws.WordspectraError, match=message):
        run(task, **options)


def test_a_label_that_training_lacks_is_a_miss():
    with pytest.warns(WordspectraWarning, match="train lacks.*bored"):
        result = run("sentiment", test=[*labelled(3), ("plainau", "bored")])
    assert result.score == 75


def test_a_named_set_brings_its_dev_and_test_splits(tmp_path, monkeypatch):
    (tmp_path / "sst2").mkdir()
    for split, count in (("train", 30), ("dev", 7), ("test", 5)):
        lines = (f"{int(label == 'sad')} {text}\n" for text, label in labelled(count))
        (tmp_path / f"sst2/{split}.txt").write_text("".join(lines))
    monkeypatch.setenv("WORDSPECTRA_DATA", str(tmp_path))
    result = ws.tune(VECTORS, task="sentiment", train="sst2", epochs=1)
    assert len(result.predictions) == 5
    assert result.dev_scores[0] in [pytest.approx(100 * n / 7) for n in range(1, 8)]


def test_other_and_damaged_files_are_refused_as_models(tmp_path, sentiment):
    path = tmp_path / "model.safetensors"
    VECTORS.save(path)
    with pytest.raises(ws.WordspectraError, match="holds vectors"):
        ws.load_model(path)
    sentiment.model.save(path, force=True)
    whole = read_container(path, "model", 2)
    for name, version, header, message in (
        ("newer", 3, whole.header, "upgrade"),
        ("misfit", 2, whole.header | {"labels": ["one"]}, "damaged"),
    ):
        write_container(tmp_path / name, "model", version, header, whole.arrays)
        with pytest.raises(ws.WordspectraError, match=message):
            ws.load_model(tmp_path / name)
    data = bytearray(path.read_bytes())
    data[-1000] ^= 1
    path.write_bytes(data)
    with pytest.raises(ws.WordspectraError, match="damaged"):
        ws.load_model(path)


def test_saving_replaces_only_its_own_kind(tmp_path, sentiment):
    for save in (sentiment.model.save, sentiment.save_predictions):
        path = tmp_path / save.__name__
        path.write_text("milk\neggs\n")
        with pytest.raises(ws.WordspectraError, match="give force"):
            save(path)
        assert path.read_text() == "milk\neggs\n"
        save(path, force=True)
        save(path)


def test_without_torch_the_message_is_the_install_command():
    script = """
import sys; sys.modules["torch"] = None
import wordspectra as ws
for call in (lambda: ws.tune("v", task="ner", train="t"), lambda: ws.load_model("m")):
    try: call()
    except ws.WordspectraError as error: print(error)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout.count("[tasks]") == 2, printed.stderr


def test_ner_command_scores_as_seqeval_does(cli, tmp_path):
    test = tagged(80, seed=1, unseen=True)
    VECTORS.save(tmp_path / "v.txt")
    write_conll(tmp_path / "train.txt", tagged(100))
    write_conll(tmp_path / "test.txt", test)
    command = "tune v.txt --task ner --train train.txt --test test.txt --epochs 2 --json"
    result = cli(*command.split(), "--predictions", "tags", "--model", "m", cwd=tmp_path)
    facts, gold = json.loads(result.stdout), [tags for _, tags in test]
    *blocks, rest = (tmp_path / "tags").read_text().split("\n\n")
    found = [block.split("\n") for block in blocks]
    assert not rest and 0 < facts["f1"] < 100
    assert facts["f1"] == pytest.approx(100 * f1_score(gold, found))
    report = classification_report(gold, found, output_dict=True)
    for kind in ("PER", "LOC"):
        theirs = [100 * report[kind][name] for name in ("precision", "recall", "f1-score")]
        assert list(facts["by_label"][kind].values()) == pytest.approx([*theirs, 80])

    text = " ".join(test[0][0])
    (record,) = json.loads(cli("predict", tmp_path / "m", "-", "--json", stdin=f"\n{text}").stdout)
    expected = ws.load_model(tmp_path / "m").predict(text)
    assert expected and record == {"line": 2, "entities": [vars(entity) for entity in expected]}


def test_sentiment_command_writes_every_output(cli, tmp_path):
    test = labelled(30, seed=1)
    test[0] = (test[0][0], "sad")
    VECTORS.save(tmp_path / "v.safetensors")
    write_tsv(tmp_path / "train.tsv", labelled(200))
    write_tsv(tmp_path / "test.tsv", test)
    command = "tune v.safetensors --task sentiment --train train.tsv --test test.tsv --epochs 8"
    outputs = "-o tuned.txt --model m --predictions labels --neighbors-of sadau"
    printed = cli(*command.split(), *outputs.split(), cwd=tmp_path).stdout
    found = (tmp_path / "labels").read_text().splitlines()
    assert f"test accuracy {100 * accuracy_score([y for _, y in test], found):.2f}" in printed
    pair = [v.nearest("sadau")[0].word for v in (VECTORS, ws.load(tmp_path / "tuned.txt"))]
    assert printed.splitlines()[1].split() == pair
    lines = cli("predict", "m", "test.tsv", cwd=tmp_path).stdout.splitlines()
    assert [line.split()[1] for line in lines] == found
    cli("predict", "m", "test.tsv", "-o", "found.csv", cwd=tmp_path)
    assert pl.read_csv(tmp_path / "found.csv")["label"].to_list() == found
    refused = cli("predict", "m", "test.tsv", "-o", "train.tsv", cwd=tmp_path, fails=True)
    assert "--force" in refused.stderr


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("--test b.tsv --predictions ./b.tsv", "it is also read, as b.tsv"),
        ("--model b.tsv", "not a wordspectra model"),
        ("--predictions p", "give --test"),
        ("--model missing/m", "create the folder"),
    ],
)
def test_the_command_checks_its_outputs_before_any_work(cli, tmp_path, extra, message):
    for name in ("a.tsv", "b.tsv"):
        write_tsv(tmp_path / name, labelled(9))
    command = f"tune absent.txt --task sentiment --train a.tsv {extra}"
    assert message in cli(*command.split(), cwd=tmp_path, fails=True).stderr
