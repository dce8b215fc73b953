"""Threads, memory and saved corpora change how long training takes, and nothing else."""

import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from texts import count_rows_of, topic_lines

import wordspectra as ws
from wordspectra.counting.cooccurrences import Cooccurrences
from wordspectra.counting.rows import sum_pieces
from wordspectra.counting.window import Window
from wordspectra.runtime.mapped import ScratchFile
from wordspectra.runtime.memory import budget_bytes
from wordspectra.runtime.threads import blocks
from wordspectra.runtime.workers import LocalWorkers


def saved_bytes(vectors, folder):
    vectors.save(folder / "vectors.safetensors")
    return (folder / "vectors.safetensors").read_bytes()


@pytest.mark.parametrize("method", ["spectra", "hpca"])
def test_same_bytes_for_any_threads_or_memory(text, small_blocks, method, tmp_path, monkeypatch):
    options = {"method": method, "dim": 40, "phrases": True}
    expected = saved_bytes(ws.train(text, threads=1, **options), tmp_path)
    for threads in (1, 2, 5):
        assert saved_bytes(ws.train(text, threads=threads, **options), tmp_path) == expected

    spilt, append = [], ScratchFile.append
    monkeypatch.setattr(ScratchFile, "append", lambda *call: spilt.append(1) or append(*call))
    for name in ("RUNTIME", "TASK", "RESULT", "SLACK"):
        monkeypatch.setattr(f"wordspectra.runtime.workers._{name}_BYTES", 1)
    monkeypatch.setattr("wordspectra.counting.rows._GATHERED_CONTEXTS", 5_000)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    tight = ws.train(text, memory=1_000_000, scratch=scratch, **options)
    assert spilt
    assert saved_bytes(tight, tmp_path) == expected
    assert not list(scratch.iterdir())


def needed_for(call, **options):
    with pytest.raises(ws.WordspectraError, match="smaller dim") as refusal:
        call(memory="235MB", **options)
    return str(refusal.value).split("at least ")[1].split(",")[0]


def test_a_budget_too_small_is_refused_with_one_that_works(text):
    with pytest.raises(ws.WordspectraError, match="too small even to read"):
        ws.train(text, dim=8, memory="10MB")
    words = [f"w{number}" for number in range(30_000)]
    earlier = ws.train(text, dim=200)
    matrix = np.vstack([earlier.matrix, np.ones((len(words), 200), np.float32)])
    large = ws.Embeddings([*earlier.words, *words], matrix)
    train, needs = partial(ws.train, text, dim=200), []
    for options in ({}, {"sequences": 3, "min_count": 2}, {"align_to": large}, {"prior": large}):
        needs.append(budget_bytes(needed := needed_for(train, **options)))
        assert len(train(memory=needed, **options)) > 100
    assert needs[0] < min(needs[1:])
    infer = partial(ws.infer, earlier, earlier.words[:100], text)
    assert len(infer(memory=needed_for(infer))) == 100


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_real_process_stays_within_its_budget(tmp_path):
    """Words at random fill the matrix, so that the counts cannot all stay in memory."""
    words = np.random.default_rng(0).integers(7000, size=(30_000, 100))
    np.savetxt(tmp_path / "text.txt", words, "word%d")
    # Not the child's ru_maxrss, which starts from the size of this process.
    script = "from wordspectra.cli import main; main(); print(open('/proc/self/status').read())"
    command = [sys.executable, "-c", script, "train", "text.txt", "-o", "vectors.safetensors"]
    command += ["--dim", "8", "--memory", "260MB"]
    run = partial(subprocess.run, command, cwd=tmp_path, capture_output=True, text=True, check=True)
    if "Compiling" in (result := run()).stderr:  # the compiler is outside the budget
        result = run()
    peak = 1024 * int(re.search(r"VmHWM:\s+(\d+)", result.stdout)[1])
    counts_bytes = 3 * ws.load(tmp_path / "vectors.safetensors").settings["cells"]
    assert peak < 260e6 < peak + counts_bytes


def test_with_no_budget_only_a_large_corpus_is_spilt(text, small_blocks, monkeypatch, tmp_path):
    spilt, append = [], ScratchFile.append
    monkeypatch.setattr(ScratchFile, "append", lambda *call: spilt.append(1) or append(*call))
    monkeypatch.setattr("wordspectra.runtime.workers._SPARE_DISK_BYTES", 0)
    expected = saved_bytes(ws.train(text, dim=8), tmp_path)
    assert not spilt
    monkeypatch.setattr("wordspectra.runtime.workers._FRUGAL_BYTES", 200_000)
    assert saved_bytes(ws.train(text, dim=8), tmp_path) == expected
    assert spilt


def test_sizes():
    sizes = ["2GB", "1.5 g", "800mb", "1GiB", 5]
    assert list(map(budget_bytes, sizes)) == [2 * 10**9, 15 * 10**8, 8 * 10**8, 2**30, 5]
    with pytest.raises(ws.WordspectraError, match="not a size"):
        budget_bytes("2")


def test_an_extended_corpus_gives_the_vectors_of_all_the_text(cli, text, tmp_path):
    more, saved = tmp_path / "more.txt", tmp_path / "corpus.safetensors"
    more.write_text("\n".join(topic_lines(2000, seed=5, topics=10)))
    cli("encode", text, "-o", saved)
    cli("encode", saved, more, "-o", saved)
    for method in ("spectra", "hpca"):
        expected = saved_bytes(ws.train([text, more], dim=16, method=method), tmp_path)
        assert saved_bytes(ws.train(saved, dim=16, method=method), tmp_path) == expected


def test_more_than_2_to_the_31_cells_and_tokens():
    """The blocks are one block many times over, so the matrix is huge and takes no memory."""
    height, width, copies = 64, 1 << 14, 2049
    block = sum_pieces([count_rows_of(np.full((height, width), 2**31 + 1))] * 3, width)
    assert (block.expanded().values == 3 * (2**31 + 1)).all()

    workers = LocalWorkers()
    rows = blocks(copies * height, height)
    counts = Cooccurrences(
        Window(contexts=width), [workers.share(block)] * copies, rows, None, None, workers
    )

    assert counts.cell_count == copies * height * width > 2**31

    def last_cell(block, rows):
        ends = block.starts[1:] - 1
        return np.column_stack([np.arange(rows.start, rows.stop), block.columns[ends]])

    expected = [[row, width - 1] for row in range(copies * height)]
    assert counts.map_rows(last_cell, 2).tolist() == expected
    assert block.totals.tolist() == [3 * (2**31 + 1) * width] * height


def test_the_run_that_compiles_gives_the_bytes_of_later_runs(cli, text, tmp_path):
    outputs = [tmp_path / f"{name}.safetensors" for name in ("first", "later")]
    env = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    runs = [cli("train", text, "-o", output, env=env) for output in outputs]
    assert ["Compiling" in run.stderr for run in runs] == [True, False]
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
