"""Time every command, and its Python function, on a small and a large input.

Text is the corpus's first 500 KB and its whole, and as a table it is dealt into dated documents.
Vectors are the first 1,000 of a file, and noisy copies of it up to 1M words. The named sets come
from WORDSPECTRA_DATA or the cache, and SETS is the folder that `training.py` describes.
"""

import argparse
import csv
import html
import json
import os
import string
import tarfile
import tempfile
import textwrap
import time
from functools import partial
from pathlib import Path

import numpy as np
from measure import WORDSPECTRA, best_seconds, print_table, process_cost

import wordspectra as ws

SMALL_BYTES, MIDDLE_BYTES = 500_000, 20_000_000
SMALL_WORDS, LARGE_WORDS, ALL_PAIRS_WORDS = 1000, 1_000_000, 50_000
DOCUMENTS, AUTHORS = 400, 40
CYRILLIC = str.maketrans(string.ascii_lowercase, "абцдефгхийклмнопярстувшжыз")
OUT, TRAINED = "out.safetensors", "trained.safetensors"


def flags(options):
    """Python's keyword arguments, as the command line spells them."""
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        yield flag if value is True else f"{flag}={value}"


def saving(function, source, output, **options):
    """The command's arguments, and the same job in Python."""
    command = [function.__name__, source, "-o", output, "--force", *flags(options)]
    return command, lambda: function(source, **options).save(output, force=True)


def converting(source, output, **options):
    command = ["convert", source, output, "--force", *flags(options)]
    return command, lambda: ws.load(source).save(output, force=True, **options)


def text_jobs(text):
    yield "encode", *saving(ws.encode, text, "ids")
    yield "phrases", ["phrases", text], partial(ws.find_phrases, text)
    yield "train --method hpca", *saving(ws.train, text, OUT, method="hpca")
    yield "train", *saving(ws.train, text, TRAINED)
    yield "train --align-to", *saving(ws.train, text, OUT, align_to=TRAINED)
    yield "train --prior", *saving(ws.train, text, OUT, prior=TRAINED)
    a, b, *seeds = ws.load(TRAINED).words[100:108]
    yield "infer", ["infer", TRAINED, a, "--text", text], partial(ws.infer, TRAINED, a, text)
    yield "encode, a table", *saving(ws.encode, write_table(text), "dated")
    yield "encode --where, saved", *saving(ws.encode, "dated", "early", where="year<1850")
    yield "concordance, saved", ["concordance", "dated", a], partial(ws.concordance, "dated", a)
    yield "why, saved", ["why", "dated", a, b], partial(ws.why, "dated", a, b)
    groups = ["--by", "year", "--bins", "1850", "--unit", "author"]
    by = {"by": "year", "bins": [1850], "unit": "author"}
    yield "compare --by, saved", ["compare", "dated", *groups], partial(ws.compare, "dated", **by)
    poles = seeds[:3], seeds[3:]
    command = ["axis", "dated", a, b, "--poles", *map(",".join, poles), *groups]
    yield "axis --by, saved", command, partial(ws.axis, "dated", [a, b], poles=poles, **by)


def write_table(text):
    lines = Path(text).read_text(encoding="utf-8").split("\n")
    with Path("table.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["year", "author", "text"])
        for n in range(DOCUMENTS):
            author = n % AUTHORS
            year = 1800 + 100 * author // AUTHORS
            table.writerow([year, f"author {author}", "\n".join(lines[n::DOCUMENTS])])
    return "table.csv"


def vector_jobs(sets, path):
    load = partial(ws.load, path)
    yield "info", ["info", path], load
    yield "nearest", ["nearest", path, "new"], lambda: load().nearest("new")
    yield "nearest, suggestions for a typo", None, lambda: suggestions(load())
    words = ["man", "men", "day"]
    command = ["nearest", path, *words, "--together"]
    yield "nearest --together", command, lambda: load().nearest(words, together=True)
    yield (
        f"nearest --all --limit {ALL_PAIRS_WORDS}",
        ["nearest", path, "--all", "--limit", ALL_PAIRS_WORDS, "-o", "near.csv"],
        lambda: load(limit=ALL_PAIRS_WORDS).save_neighbors("near.csv"),
    )
    yield "analogy", ["analogy", path, *words], lambda: load().analogy(*words)
    for end in (".txt", ".bin"):
        yield f"convert to {end}", *converting(path, f"v{end}")
        yield f"convert from {end}", *converting(f"v{end}", OUT)
    yield "convert --quantize", *converting(path, OUT, quantize=True)
    yield "evaluate", ["evaluate", path], partial(ws.evaluate, path)
    thesaurus = sets / "meaning/thesaurus-en.tsv"
    lists = {
        "synonyms": thesaurus,
        "categories": sets / "meaning/categories-battig.tsv",
        "sentences": sets / "sts/stsb-en-dev.tsv",
    }
    for kind, on in lists.items():
        yield f"evaluate, {kind}", ["evaluate", path, "--on", on], partial(ws.evaluate, path, on=on)
    yield "refine", *saving(ws.refine, path, OUT)
    window = {"start": 0, "length": 501}
    yield "refine --method lle", *saving(ws.refine, path, OUT, method="lle", **window)
    yield "refine --synonyms", *saving(ws.refine, path, OUT, synonyms=thesaurus)
    study = {"study": "dim", "on": "ws353", **window}
    yield "sweep", ["sweep", path, *flags(study)], partial(ws.sweep, path, **study)
    task = {"task": "sentiment", "train": "sst2", "epochs": 1}
    command = ["tune", path, *flags(task), "--model", "model"]
    yield "tune, an epoch of SST-2", command, lambda: ws.tune(path, **task).model.save("model")
    lines = Path("small.txt").read_text(encoding="utf-8").splitlines()
    command = ["predict", "model", "small.txt"]
    yield "predict, 500 KB", command, lambda: ws.load_model("model").predict(lines)


def suggestions(vectors):
    try:
        vectors.nearest("governmnt")
    except KeyError as error:
        return error
    raise AssertionError("the typo was found")


def timed(args, command, call, repeats):
    """Seconds for the command and for the call, as the best of `repeats`."""
    costs = [process_cost(WORDSPECTRA, *command) for _ in range(repeats)] if command else []
    seconds = [cost.cpu_seconds if args.cpu else cost.seconds for cost in costs]
    clock = time.process_time if args.cpu else time.perf_counter
    return f"{min(seconds):.2f}" if costs else "", f"{best_seconds(call, repeats, clock):.3f}"


def small_and_large(args, jobs, small, large):
    """The small input goes twice, so that neither compiling nor importing counts in Python."""
    smalls = [(name, *timed(args, command, call, 2)) for name, command, call in jobs(small)]
    for row, (_, command, call) in zip(smalls, jobs(large), strict=True):
        yield *row, *timed(args, command, call, 1)


def text_table(args):
    yield from small_and_large(args, text_jobs, "small.txt", args.corpus)


def vector_table(args):
    given = ws.load(args.vectors)
    ws.load(args.vectors, limit=SMALL_WORDS).save("small.safetensors")
    copies = -(-LARGE_WORDS // len(given))
    words = [*given.words, *(f"{w}~{copy}" for copy in range(1, copies) for w in given.words)]
    matrix = np.tile(given.matrix, (copies, 1))
    noisy = matrix[len(given) :]
    noisy += 0.3 * np.random.default_rng(0).standard_normal(noisy.shape, np.float32)
    ws.Embeddings(words[:LARGE_WORDS], matrix[:LARGE_WORDS]).save("large.safetensors")
    jobs = partial(vector_jobs, args.sets)
    yield from small_and_large(args, jobs, "small.safetensors", "large.safetensors")


def shapes(lines):
    """The same text as users might bring it: a name, a path, and the options that read it."""

    def written(path, parts):
        Path(path).write_text("".join(parts), "utf-8")
        return path

    yield "one file", written("plain.txt", lines), {}
    yield "one line", written("line.txt", (line.replace("\n", " ") for line in lines)), {}
    yield "Cyrillic", written("ru.txt", (line.lower().translate(CYRILLIC) for line in lines)), {}
    wrapped = (textwrap.fill(line, 70) + "\n\n" for line in lines)
    yield "wrapped at 70 columns", written("wrapped.txt", wrapped), {}
    records = (json.dumps({"id": n, "text": line}) + "\n" for n, line in enumerate(lines))
    yield "JSON Lines", written("text.jsonl", records), {}
    marked = [f"<p>{html.escape(line)}</p>" for line in lines]
    yield "HTML", written("text.html", ["<html><body>", *marked, "</body></html>"]), {}
    tei = ["<TEI><text><body>", *marked, "</body></text></TEI>"]
    yield "TEI", written("text.xml", tei), {}
    Path("files").mkdir()
    files = [written(f"files/{n:06}.txt", lines[n : n + 4]) for n in range(0, len(lines), 4)]
    yield f"{len(files):,} files", "files", {}
    with tarfile.open("files.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add("files")
    yield "those files as .tar.gz", "files.tar.gz", {}
    items = [[word for word in line.split() if word.isalpha()] for line in lines]
    baskets = (",".join(row) + "\n" for row in items)
    yield "baskets, a line each", written("baskets.csv", baskets), {"separator": ","}
    events = [f"{n},{item},{t}\n" for n, row in enumerate(items) for t, item in enumerate(row)]
    log = written("log.csv", ["user,item,time\n", *events])
    yield f"a log of {len(events):,} events", log, {"group_by": "user", "order_by": "time"}


def shape_table(args):
    from gensim.corpora import Dictionary
    from gensim.utils import simple_preprocess

    lines = first_lines(args.corpus, MIDDLE_BYTES)
    for name, path, options in shapes(lines):
        yield name, *timed(args, *saving(ws.encode, path, "ids", **options), 2)
    for name, items in (("strings", lines), ("token lists", [line.split() for line in lines])):
        yield f"a list of {name}", *timed(args, None, partial(ws.encode, items), 2)
    peer = timed(args, None, lambda: Dictionary(map(simple_preprocess, lines)), 1)
    yield "gensim's `Dictionary` of the strings, by `simple_preprocess`", *peer


def first_lines(path, size):
    with path.open(encoding="utf-8") as file:
        return file.readlines(size)


def absolute(name):
    return Path(name).resolve()


if __name__ == "__main__":
    sizes = ["small: command", "Python", "large: command", "Python"]
    tables = {
        "text": (["text", *sizes], text_table),
        "vectors": (["vectors", *sizes], vector_table),
        "shapes": (["encode, 20 MB", "command", "Python"], shape_table),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=absolute, help="text, a paragraph a line")
    parser.add_argument("vectors", type=absolute, help="English vectors, such as GloVe")
    parser.add_argument("sets", type=absolute)
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("small.txt").write_text("".join(first_lines(args.corpus, SMALL_BYTES)), "utf-8")
        for header, rows in map(tables.get, args.only):
            print_table(header, rows(args))
