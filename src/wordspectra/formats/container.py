"""Every file of our own: named arrays in safetensors, with a kind, a format version and checksums.

The first array, `checksums`, holds the XXH3 of the header and then of each block of the others.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wordspectra.arrays import Array
from wordspectra.errors import WordspectraError
from wordspectra.formats.stored_arrays import (
    LazyArrays,
    StoredArray,
    block_checksums,
    block_count,
    checksum,
    damaged,
)
from wordspectra.runtime.atomic import PathLike, atomic_write
from wordspectra.runtime.held import HeldFile
from wordspectra.runtime.outputs import Kind

_METADATA_KEY = "wordspectra"
_CHECKSUMS = "checksums"
_FIRST_WITH_CHECKSUMS = 2
_LENGTH_BYTES = 8
_LONGEST_HEADER = 100_000_000  # safetensors' own limit
_OUR_START = b'"__metadata__":{"wordspectra":'
_DTYPES = {
    f"{letter}{bits}": np.dtype(f"<{letter.lower()}{bits // 8}")
    for letter, widths in (("F", (16, 32, 64)), ("I", (8, 16, 32, 64)), ("U", (8, 16, 32, 64)))
    for bits in widths
}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


@dataclass(frozen=True)
class Deferred:
    """An array that is read only when its turn comes, for files larger than memory."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    read: Callable[[], Array]


@dataclass(frozen=True)
class Container:
    """An opened file, whose header has been checked. No array is read until it is asked for."""

    header: dict[str, Any]
    stored: dict[str, StoredArray]

    @cached_property
    def arrays(self) -> Mapping[str, Array]:
        """Every array, each read on first use and then kept."""
        return LazyArrays(self.stored)

    def group(self, name: str) -> Mapping[str, Array]:
        """The same, of the arrays that `grouped` put under this name."""
        prefix = f"{name}."
        return LazyArrays(
            {n.removeprefix(prefix): a for n, a in self.stored.items() if n.startswith(prefix)}
        )


def grouped(**groups: Mapping[str, Array]) -> dict[str, Array]:
    """Each group's arrays, named `group.array`."""
    return {f"{name}.{key}": group[key] for name, group in groups.items() for key in sorted(group)}


def stored_kind(kind: str) -> Kind:
    """Our files of this kind, for the guard of outputs."""
    return Kind(
        f"a wordspectra {kind} file", lambda path: container_kind(path) == kind, passed_over=True
    )


def write_container(
    path: PathLike,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, Array | Deferred | StoredArray],
) -> None:
    """Write atomically. The same input gives the same bytes.

    The library's own writer wants every array in memory at once, so the layout is streamed here.
    """
    ours = json.dumps({**header, "kind": kind, "format_version": version}, sort_keys=True)
    table: dict[str, Any] = {"__metadata__": {_METADATA_KEY: ours}}
    # Widest items first keeps every array aligned.
    ordered = sorted(arrays.items(), key=lambda item: -item[1].dtype.itemsize)
    sizes = {name: array.dtype.itemsize * math.prod(array.shape) for name, array in ordered}
    checksums = np.zeros(1 + sum(map(block_count, sizes.values())), "<u8")
    sizes[_CHECKSUMS] = checksums.nbytes
    end = 0
    for name, array in [(_CHECKSUMS, checksums), *ordered]:
        start, end = end, end + sizes[name]
        dtype = _DTYPE_NAMES[array.dtype]
        table[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": [start, end]}
    text = json.dumps(table, separators=(",", ":")).encode()
    text += b" " * (-(len(text) + _LENGTH_BYTES) % 64)
    if len(text) > _LONGEST_HEADER:
        raise WordspectraError(f"cannot write {path}: its header would pass the limit of 100 MB")
    found = [checksum(text)]
    with atomic_write(path, stored_kind(kind)) as file:
        file.write(len(text).to_bytes(_LENGTH_BYTES, "little") + text + checksums.tobytes())
        for _, array in ordered:
            values = array.read() if isinstance(array, Deferred | StoredArray) else array
            data = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
            found += block_checksums(data)
            file.write(data.data)
        checksums[:] = found
        file.seek(_LENGTH_BYTES + len(text))
        file.write(checksums.data)


def is_container(path: PathLike) -> bool:
    """Whether `path` is a file that starts as safetensors does. A pipe is left unread."""
    path = Path(path)
    if not path.is_file():
        return False
    with path.open("rb", buffering=0) as file:
        head = file.read(_LENGTH_BYTES + 1 + len(_OUR_START))
    # Either sign will do, so that a file with damage in the other is not taken for text.
    return head[4:9] == b"\0\0\0\0{" or head[9:] == _OUR_START


def container_kind(path: PathLike) -> str | None:
    """The kind of one of our files, or None for any other file."""
    return _open(path).header["kind"] if is_container(path) else None


def read_container(path: PathLike, kind: str, version: int) -> Container:
    """Open a file of this `kind`, in any format version up to `version`."""
    container = _open(path)
    if (found := container.header["kind"]) != kind:
        raise WordspectraError(f"{path} holds {found}, but {kind} is needed here")
    if (found_version := container.header["format_version"]) > version:
        raise WordspectraError(
            f"{path} has format version {found_version}, and this release reads up to {version}: "
            "upgrade wordspectra"
        )
    return container


def _open(path: PathLike) -> Container:
    try:
        file = HeldFile(path)
        text = _header_text(file)
        table = json.loads(text)
        metadata = table.pop("__metadata__", None) or {}
        if _METADATA_KEY not in metadata:
            raise WordspectraError(f"{path} is damaged, or is safetensors from another program")
        header = json.loads(metadata[_METADATA_KEY])
        header["kind"], version = str(header["kind"]), header["format_version"]
        stored = _lay_out(file, table, _LENGTH_BYTES + len(text))
        checksums = stored.pop(_CHECKSUMS).read() if _CHECKSUMS in stored else None
        is_sound = version < _FIRST_WITH_CHECKSUMS
        if checksums is not None:
            is_sound = checksums[0] == checksum(text)
            stored = _with_checksums(stored, checksums[1:])
    except WordspectraError:
        raise
    except OSError as error:
        raise WordspectraError(f"cannot read {path}: {error.strerror or error}") from error
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise damaged(path, "its header cannot be read") from error
    if not is_sound and version > _FIRST_WITH_CHECKSUMS:
        raise WordspectraError(
            f"{path} is damaged, or has format version {version} and is checked in a later way: "
            "copy it again, or upgrade wordspectra"
        )
    if not is_sound:
        raise damaged(path, "its header does not match its checksum")
    return Container(header, stored)


def _header_text(file: HeldFile) -> bytearray:
    length = bytearray(_LENGTH_BYTES)
    file.read_into(memoryview(length), 0)
    size = int.from_bytes(length, "little")
    if size > min(file.size - _LENGTH_BYTES, _LONGEST_HEADER):
        raise damaged(file.path, "it is cut short inside its header")
    text = bytearray(size)
    file.read_into(memoryview(text), _LENGTH_BYTES)
    return text


def _lay_out(file: HeldFile, table: Mapping[str, Any], first: int) -> dict[str, StoredArray]:
    """The arrays in the order of the file, which they must fill exactly from byte `first` on."""
    stored, position = {}, 0
    for name, entry in sorted(table.items(), key=lambda item: item[1]["data_offsets"]):
        dtype, shape = _DTYPES[entry["dtype"]], tuple(entry["shape"])
        array = stored[name] = StoredArray(file, name, first + position, dtype, shape, None)
        is_shape = all(isinstance(length, int) and length >= 0 for length in shape)
        if not is_shape or entry["data_offsets"] != [position, position + array.nbytes]:
            raise ValueError(name)
        position += array.nbytes
    if first + position != file.size:
        sign = "it is cut short" if first + position > file.size else "it goes on after its end"
        raise damaged(file.path, sign)
    return stored


def _with_checksums(stored: dict[str, StoredArray], checksums: Array) -> dict[str, StoredArray]:
    checked, end = {}, 0
    for name, array in stored.items():
        start, end = end, end + block_count(array.nbytes)
        checked[name] = replace(array, checksums=checksums[start:end])
    if end != len(checksums):
        raise ValueError(_CHECKSUMS)
    return checked
