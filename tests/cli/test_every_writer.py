"""Every command and function that writes goes through the one guard."""

import inspect
import os
import re
from importlib import import_module
from pathlib import Path

import pytest

import wordspectra as ws
from wordspectra.cli import COMMANDS, _app

USERS_OWN = b"word,note\nmy only copy,of something\n"
LABELLED = "label\ttext\n" + "good\tthe paris\nbad\tthe apple\n" * 10
# OUT is the output and IN each input. No input exists, so only a check before the work can pass.
WRITERS = [
    "demo -o OUT.safetensors",
    "train IN -o OUT.txt --phrase-list IN --prior IN --metadata IN",
    "train IN -o OUT.bin",
    "encode missing -o OUT.safetensors --metadata IN",
    "infer IN word --text IN -o OUT.vec",
    "nearest IN --all --among IN --exclude IN -o OUT.csv",
    "convert IN OUT.safetensors",
    "convert IN OUT.txt.gz",
    "refine IN -o OUT.txt --on IN --map IN --synonyms IN --antonyms IN",
    "refine IN -o new.txt --map IN --save-map OUT.safetensors",
    "sweep IN --on IN --figure OUT.png",
    "concordance IN word --metadata IN -o OUT.csv",
    "concordance IN word --figure OUT.pdf",
    "why IN a b --metadata IN -o OUT.parquet",
    "why IN a b --figure OUT.svg",
    "compare IN IN --metadata IN -o OUT.tsv",
    "compare IN IN -o OUT.safetensors",
    "compare IN IN --figure OUT.svg",
    "compare IN IN --vectors new.txt OUT.txt",
    "axis IN word --poles a b --metadata IN -o OUT.csv",
    "axis IN word --poles a b --figure OUT.png",
    "tune IN --task sentiment --train labelled.tsv -o OUT.txt",
    "tune IN --task sentiment --train labelled.tsv --model OUT.safetensors",
    "tune IN --task sentiment --train labelled.tsv --test labelled.tsv --predictions OUT.txt",
    "predict model.safetensors IN -o OUT.csv",
]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("labelled.tsv").write_text(LABELLED)
    stored = Path(__file__).parents[1] / "stored" / "model-1-sentiment.safetensors"
    Path("model.safetensors").write_bytes(stored.read_bytes())


def run(line):
    """In this process, which is far quicker than starting one."""
    command, arguments, _ = _app().parse_args(line.split(), exit_on_error=False)
    command(*arguments.args, **arguments.kwargs)


def test_the_list_has_every_command_that_writes():
    app = _app()
    options = {
        name: {argument.name for argument in app[name].assemble_argument_collection()}
        for group in COMMANDS.values()
        for name in group
    }
    writing = {name for name in options if options[name] & {"--output", "--figure", "OUTPUT"}}
    assert writing == {name for name in options if "--force" in options[name]}
    assert writing == {line.split()[0] for line in WRITERS}


@pytest.mark.parametrize("line", WRITERS)
def test_commands_refuse_a_users_file_and_each_input_before_they_start(line):
    output = Path(re.search(r"OUT\S+", line)[0])
    output.write_bytes(USERS_OWN)
    with pytest.raises(ws.WordspectraError, match=f"not writing {output}: it exists.*force"):
        run(line)
    os.link(output, "link")
    for place in re.finditer("IN", line):
        with pytest.raises(ws.WordspectraError, match="it is also read, as link"):
            run(f"{line[: place.start()]}link{line[place.end() :]}")
    assert output.read_bytes() == USERS_OWN


def test_a_daily_job_needs_no_force(text):
    Path("today.txt").write_text("some new words\n")
    run(f"encode {text} -o corpus.safetensors")
    run("train corpus.safetensors --dim 8 -o v.safetensors")
    for _ in range(2):
        run("train corpus.safetensors --dim 8 --align-to v.safetensors -o v.safetensors")
        run("nearest v.safetensors --all -o neighbors.parquet")
        for format in ("glove", "word2vec-binary", "projector", "model2vec"):
            run(f"convert v.safetensors {format} --format {format}")
    words = ws.encode("corpus.safetensors").word_count
    run("encode corpus.safetensors today.txt -o corpus.safetensors")
    assert ws.encode("corpus.safetensors").word_count == words + 3
    run("convert v.safetensors today.txt --force")
    assert ws.load("today.txt").dim == 8


@pytest.fixture(scope="module")
def results(text, vectors, tmp_path_factory):
    corpus, lines = ws.encode(text), text.read_text().splitlines()
    a, b, c, d = ws.train(corpus, dim=4, method="hpca").words[2:6]
    labelled = tmp_path_factory.mktemp("task") / "labelled.tsv"
    labelled.write_text(LABELLED)
    tuned = ws.tune(vectors, task="sentiment", train=labelled, test=labelled, epochs=1, threads=1)
    return {
        "vectors": vectors,
        "corpus": corpus,
        "tuned": tuned,
        "model": tuned.model,
        "concordance": ws.concordance(corpus, a),
        "why": ws.why(corpus, a, b),
        "compare": ws.compare(lines[:3000], lines[3000:], dim=8),
        "axis": ws.axis(lines, [a, b], poles=[c, d], dim=8),
    }


@pytest.mark.parametrize(
    "call",
    [
        "vectors.save v.txt",
        "vectors.save v.safetensors",
        "vectors.save_neighbors n.csv",
        "corpus.save c.safetensors",
        "tuned.save_predictions p.txt",
        "model.save m.safetensors",
        "concordance.save t.csv",
        "why.save t.tsv",
        "compare.save t.parquet",
        "compare.save c.safetensors",
        "compare.plot f.svg",
        "axis.save t.csv",
    ],
)
def test_functions_replace_their_own_file_but_a_users_only_by_force(results, call):
    owner, method, path = re.fullmatch(r"(\w+)\.(\w+) (.+)", call).groups()
    write, path = getattr(results[owner], method), Path(path)
    path.write_bytes(USERS_OWN)
    with pytest.raises(ws.WordspectraError, match="force=True"):
        write(path)
    assert path.read_bytes() == USERS_OWN
    write(path, force=True)
    written = path.read_bytes()
    write(path)
    assert path.read_bytes() == written != USERS_OWN


@pytest.mark.filterwarnings("ignore:the refined vectors")
def test_vectors_do_not_replace_what_they_were_made_from(text):
    Path("a.txt").write_bytes(text.read_bytes())
    trained = ws.train("a.txt", dim=8)
    trained.save("v.safetensors")
    for made, source in [
        (trained, "a.txt"),
        (ws.load("v.safetensors", limit=9), "v.safetensors"),
        (ws.refine("v.safetensors", method="whiten"), "v.safetensors"),
        (ws.train("a.txt", dim=8, prior="v.safetensors"), "v.safetensors"),
        (ws.infer("v.safetensors", [trained.words[9]], "a.txt"), "v.safetensors"),
    ]:
        with pytest.raises(ws.WordspectraError, match="force=True"):
            made.save(source)


def test_every_method_that_writes_takes_force():
    source = Path(ws.__file__).parent
    writers = []
    for file in source.rglob("*.py"):
        if re.search(r"def (save|plot)\w*\(\s*self,\s*path", file.read_text("utf-8")):
            module = import_module(".".join(file.relative_to(source.parent).with_suffix("").parts))
            for _, kind in inspect.getmembers(module, inspect.isclass):
                if kind.__module__ == module.__name__:
                    writers += [f for n, f in vars(kind).items() if n.startswith(("save", "plot"))]
    assert len(writers) > 8
    assert [f for f in writers if "force" not in inspect.signature(f).parameters] == []
