"""Threads, memory and saved corpora change how long training takes, and nothing else."""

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


def test_a_budget_too_small_is_refused_with_one_that_works(text):
    with pytest.raises(ws.WordspectraError, match="too small even to read"):
        ws.train(text, dim=8, memory="10MB")
    with pytest.raises(ws.WordspectraError, match="smaller dim") as refusal:
        ws.train(text, dim=200, memory="235MB")
    needed = str(refusal.value).split("at least ")[1].split(",")[0]
    assert len(ws.train(text, dim=200, memory=needed)) > 100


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
