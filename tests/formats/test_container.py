"""Damage to a stored file is named, and what happens to it after it is opened changes no answer."""

import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import psutil
import pytest
import safetensors
import xxhash
from safetensors.numpy import save_file

from wordspectra import Embeddings, WordspectraError, load
from wordspectra.formats.container import is_container, read_container, write_container


@pytest.fixture
def lazy(monkeypatch):
    """Have small files read as large ones are."""
    monkeypatch.setattr("wordspectra.formats.vectors.native._SMALL_BYTES", 0)


def saved(path, seed, words=3000):
    matrix = np.random.default_rng(seed).standard_normal((words, 100), np.float32)
    vectors = Embeddings([f"w{n}" for n in range(words)], matrix, projection={"axes": matrix[:9]})
    vectors.save(path)
    return vectors


def as_version_1(path):
    with safetensors.safe_open(path, "numpy") as file:
        arrays = {name: file.get_tensor(name) for name in set(file.keys()) - {"checksums"}}
        header = file.metadata()["wordspectra"].replace('_version": 2', '_version": 1')
    save_file(arrays, path, {"wordspectra": header})
    os.utime(path, (0, 0))


def test_every_flipped_bit_and_every_cut_is_named(tmp_path):
    path = tmp_path / "file"
    arrays = {"a": np.arange(3), "none": np.empty(0), "one": np.array(7, np.uint8)}
    write_container(path, "map", 2, {"dim": 3}, arrays)
    whole = path.read_bytes()
    assert read_container(path, "map", 2).arrays["one"] == 7
    flipped = [
        whole[:at] + bytes([byte ^ 1 << bit]) + whole[at + 1 :]
        for at, byte in enumerate(whole)
        for bit in range(8)
    ]
    for content in [*flipped, *(whole[:end] for end in range(9, len(whole))), whole + b"\0"]:
        path.write_bytes(content)
        assert is_container(path)
        with pytest.raises(WordspectraError, match="is damaged"):
            dict(read_container(path, "map", 2).arrays)


def test_other_programs_can_read_and_check_a_file(tmp_path):
    values = np.arange(40_000)
    write_container(tmp_path / "file", "map", 2, {}, {"values": values})
    content = (tmp_path / "file").read_bytes()
    header = content[8 : 8 + int.from_bytes(content[:8], "little")]
    parts = [header, values.tobytes()[: 1 << 18], values.tobytes()[1 << 18 :]]
    with safetensors.safe_open(tmp_path / "file", "numpy") as file:
        assert (file.get_tensor("values") == values).all()
        assert file.get_tensor("checksums").tolist() == list(map(xxhash.xxh3_64_intdigest, parts))


def test_only_the_blocks_that_are_needed_are_read(lazy, tmp_path):
    path = tmp_path / "v.safetensors"
    vectors = saved(path, 0)
    content = bytearray(path.read_bytes())
    content[content.index(vectors["w1500"].tobytes())] ^= 1
    path.write_bytes(content)
    loaded = load(path)
    assert (loaded[["w0", "w655", "w2999"]] == vectors[["w0", "w655", "w2999"]]).all()
    assert (load(path, limit=1000).matrix == vectors.matrix[:1000]).all()
    for use in (lambda: loaded["w1500"], lambda: loaded.nearest("w0")):
        with pytest.raises(WordspectraError, match="'matrix' does not match its checksum"):
            use()


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("words", [10, 3000])
def test_copying_over_a_loaded_file(lazy, tmp_path, version, words):
    path, other = tmp_path / "v.safetensors", tmp_path / "other.safetensors"
    vectors = saved(path, 0)
    saved(other, 1, words)
    for each in (path, other) if version == 1 else ():
        as_version_1(each)
    used, unused = load(path), load(path)
    used.nearest("w0")
    shutil.copyfile(other, path)
    assert used.nearest("w1") == vectors.nearest("w1")
    for use in (lambda: unused.nearest("w1"), lambda: used.projection["axes"]):
        with pytest.raises(WordspectraError, match="overwritten while in use"):
            use()


@pytest.mark.parametrize("version", [1, 2])
def test_no_file_is_replaced_while_open_and_its_readers_go_on(lazy, tmp_path, monkeypatch, version):
    def replace_as_windows_does(source, target):
        assert str(target) not in [file.path for file in psutil.Process().open_files()]
        os.replace(source, target)  # noqa: PTH105

    path = tmp_path / "v.safetensors"
    old = saved(path, 0)
    if version == 1:
        as_version_1(path)
    monkeypatch.setattr(Path, "replace", replace_as_windows_does)
    monkeypatch.delattr(os, "preadv", raising=False)
    loaded = load(path)
    load(path).save(path)
    new = saved(path, 1)
    assert (loaded.matrix == old.matrix).all() and (load(path).matrix == new.matrix).all()


def test_loaded_vectors_outlive_their_file_and_can_be_pickled(lazy, tmp_path):
    vectors = saved(tmp_path / "v.safetensors", 0)
    loaded = load(tmp_path / "v.safetensors")
    (tmp_path / "v.safetensors").unlink()
    copied = pickle.loads(pickle.dumps(loaded))
    assert copied.nearest("w0") == vectors.nearest("w0")
    assert (copied.projection["axes"] == vectors.projection["axes"]).all()


def test_many_open_files_take_few_descriptors(tmp_path):
    write_container(tmp_path / "file", "map", 2, {}, {"a": np.arange(3)})
    containers = [read_container(tmp_path / "file", "map", 2) for _ in range(300)]
    assert len(psutil.Process().open_files()) < 100
    assert all(container.arrays["a"].tolist() == [0, 1, 2] for container in containers)
