"""Time every command, and its Python function, on a small and a large input.

Text is the corpus's first 100 KB and its whole. Vectors are the first 1,000 of a file, and noisy
copies of it up to 2M words.
"""

import argparse
import os
import string
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from measure import WORDSPECTRA, best_seconds, print_table, process_cost

import wordspectra as ws

SMALL_BYTES, MIDDLE_BYTES = 100_000, 20_000_000
SMALL_WORDS, LARGE_WORDS = 1000, 2_000_000
CYRILLIC = str.maketrans(string.ascii_lowercase, "абцдефгхийклмнопярстувшжыз")
OUT = "out.safetensors"


def text_jobs(text):
    """A name, the command's arguments, and the same job in Python."""
    yield "encode", ["encode", text, "-o", "ids"], lambda: ws.encode(text).save("ids")
    yield "phrases", ["phrases", text], lambda: ws.find_phrases(text)
    for method in ("hpca", "spectra"):
        command = ["train", text, "-o", OUT, "--method", method]
        yield f"train, {method}", command, lambda m=method: ws.train(text, method=m).save(OUT)
    command = ["infer", OUT, "of the", "--text", text]
    yield "infer", command, lambda: ws.infer(ws.load(OUT), "of the", text)
    yield "why, saved corpus", ["why", "ids", "first", "new"], lambda: ws.why("ids", "first", "new")


def vector_jobs(path):
    load = partial(ws.load, path)
    yield "info", ["info", path], load
    yield "nearest", ["nearest", path, "new"], lambda: load().nearest("new")
    typo = "nearest, suggestions for a typo"
    yield typo, None, lambda: suggestions(load())
    words = "man", "men", "day"
    yield "analogy", ["analogy", path, *words], lambda: load().analogy(*words)
    for end in (".txt", ".bin"):
        yield f"convert to {end}", ["convert", path, f"v{end}"], lambda e=end: load().save(f"v{e}")
        yield f"convert from {end}", ["convert", f"v{end}", OUT], partial(convert, f"v{end}")
    yield "evaluate", ["evaluate", path], lambda: ws.evaluate(path)
    yield "refine", ["refine", path, "-o", OUT], lambda: ws.refine(path).save(OUT)
    window = {"start": 0, "length": 501}
    options = [part for name, value in window.items() for part in (f"--{name}", value)]
    command = ["refine", path, "-o", OUT, "--method", "lle", *options]
    yield "refine, lle", command, lambda: ws.refine(path, method="lle", **window).save(OUT)
    command = ["sweep", path, "--study", "dim", *options, "--on", "ws353"]
    yield "sweep", command, lambda: ws.sweep(path, study="dim", on="ws353", **window)
    task = {"task": "sentiment", "train": "sst2", "epochs": 1}
    command = ["tune", path, *(f"--{k}={v}" for k, v in task.items()), "--model", "model"]
    yield "tune, an epoch of SST-2", command, lambda: ws.tune(path, **task).model.save("model")
    lines = Path("small.txt").read_text(encoding="utf-8").splitlines()
    command = ["predict", "model", "small.txt"]
    yield "predict, 100 KB", command, lambda: ws.load_model("model").predict(lines)


def suggestions(vectors):
    try:
        vectors.nearest("governmnt")
    except KeyError as error:
        return error
    raise AssertionError("the typo was found")


def convert(path):
    ws.load(path).save(OUT)


def timed(command, call, repeats):
    costs = [process_cost(WORDSPECTRA, *command) for _ in range(repeats)] if command else []
    whole = f"{min(cost.seconds for cost in costs):.2f}" if costs else "-"
    return whole, f"{best_seconds(call, repeats):.3f}"


def small_and_large(jobs, small, large):
    smalls = [(name, *timed(command, call, 2)) for name, command, call in jobs(small)]
    for row, (_, command, call) in zip(smalls, jobs(large), strict=True):
        yield *row, *timed(command, call, 1)


def text_table(args):
    yield from small_and_large(text_jobs, "small.txt", args.corpus)


def vector_table(args):
    given = ws.load(args.vectors)
    ws.load(args.vectors, limit=SMALL_WORDS).save("small.safetensors")
    copies = -(-LARGE_WORDS // len(given))
    words = [*given.words, *(f"{w}~{copy}" for copy in range(1, copies) for w in given.words)]
    matrix = np.tile(given.matrix, (copies, 1))
    noisy = matrix[len(given) :]
    noisy += 0.3 * np.random.default_rng(0).standard_normal(noisy.shape, np.float32)
    ws.Embeddings(words[:LARGE_WORDS], matrix[:LARGE_WORDS]).save("large.safetensors")
    yield from small_and_large(vector_jobs, "small.safetensors", "large.safetensors")


def shape_table(args):
    """The same 20 MB of text, as users might bring it."""
    lines = first_lines(args.corpus, MIDDLE_BYTES)
    text = "".join(lines)
    Path("files").mkdir()
    for number in range(0, len(lines), 4):
        Path(f"files/{number:06}.txt").write_text("".join(lines[number : number + 4]), "utf-8")
    shapes = {
        "one file": ("plain.txt", text),
        "one line": ("line.txt", text.replace("\n", " ")),
        "Cyrillic": ("cyrillic.txt", text.lower().translate(CYRILLIC)),
        f"{-(-len(lines) // 4):,} files": ("files", None),
    }
    for name, (path, content) in shapes.items():
        if content:
            Path(path).write_text(content, "utf-8")
        yield name, *timed(["encode", path, "-o", "ids"], partial(ws.encode, path), 2)
    for name, items in (("strings", lines), ("token lists", [line.split() for line in lines])):
        yield f"a list of {name}", "-", f"{best_seconds(partial(ws.encode, items), 2):.3f}"


def first_lines(path, size):
    with path.open(encoding="utf-8") as file:
        return file.readlines(size)


if __name__ == "__main__":
    sizes = ["small: command", "Python", "large: command", "Python"]
    tables = {
        "text": (["text", *sizes], text_table),
        "vectors": (["vectors", *sizes], vector_table),
        "shapes": (["encode, 20 MB", "command", "Python"], shape_table),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=lambda name: Path(name).resolve(), help="English text")
    parser.add_argument("vectors", type=lambda name: Path(name).resolve(), help="such as GloVe")
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("small.txt").write_text("".join(first_lines(args.corpus, SMALL_BYTES)), "utf-8")
        for header, rows in map(tables.get, args.only):
            print_table(header, rows(args))
