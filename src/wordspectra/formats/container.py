"""Every file of our own: named arrays in safetensors, with a kind and a format version."""

import json
import math
import mmap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from wordspectra.arrays import Array
from wordspectra.errors import WordspectraError
from wordspectra.runtime.atomic import PathLike, atomic_write

_METADATA_KEY = "wordspectra"
_LENGTH_BYTES = 8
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
    """An opened file. Its arrays are read-only and memory-mapped; `offsets` says where each is."""

    header: dict[str, Any]
    arrays: dict[str, Array]
    offsets: dict[str, int]

    def group(self, name: str) -> dict[str, Array]:
        """The arrays that `grouped` put under this name."""
        prefix = f"{name}."
        return {n.removeprefix(prefix): a for n, a in self.arrays.items() if n.startswith(prefix)}


def grouped(**groups: Mapping[str, Array]) -> dict[str, Array]:
    """Each group's arrays, named `group.array`."""
    return {f"{name}.{key}": group[key] for name, group in groups.items() for key in sorted(group)}


def write_container(
    path: PathLike,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, Array | Deferred],
) -> None:
    """Write atomically. The same input gives the same bytes.

    The library's own writer wants every array in memory at once, so the layout is streamed here.
    """
    ours = json.dumps({**header, "kind": kind, "format_version": version}, sort_keys=True)
    table: dict[str, Any] = {"__metadata__": {_METADATA_KEY: ours}}
    # Widest items first keeps every array aligned.
    ordered = sorted(arrays.items(), key=lambda item: -item[1].dtype.itemsize)
    end = 0
    for name, array in ordered:
        start, end = end, end + array.dtype.itemsize * math.prod(array.shape)
        dtype = _DTYPE_NAMES[array.dtype]
        table[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": [start, end]}
    text = json.dumps(table, separators=(",", ":")).encode()
    text += b" " * (-(len(text) + _LENGTH_BYTES) % 64)
    with atomic_write(path) as file:
        file.write(len(text).to_bytes(_LENGTH_BYTES, "little") + text)
        for _, array in ordered:
            values = array.read() if isinstance(array, Deferred) else array
            file.write(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)


def is_container(path: PathLike) -> bool:
    """Whether `path` is a file that starts as safetensors does. A pipe is left unread."""
    path = Path(path)
    if not path.is_file():
        return False
    with path.open("rb", buffering=0) as file:
        head = file.read(_LENGTH_BYTES + 1)
    return head[4:] == b"\0\0\0\0{"


def container_kind(path: PathLike) -> str | None:
    """The kind of one of our files, or None for any other file."""
    return _open(path).header["kind"] if is_container(path) else None


def read_container(path: PathLike, kind: str, version: int) -> Container:
    """Map a file of this `kind`, in any format version up to `version`."""
    container = _open(path)
    found, found_version = container.header["kind"], container.header["format_version"]
    if found != kind:
        raise WordspectraError(f"{path} holds {found}, but {kind} is needed here")
    if found_version > version:
        raise WordspectraError(
            f"{path} has format version {found_version}, and this release reads up to {version}: "
            "upgrade wordspectra"
        )
    return container


def _open(path: PathLike) -> Container:
    try:
        with Path(path).open("rb") as file, safe_open(path, "numpy") as checked:
            metadata = checked.metadata() or {}
            if _METADATA_KEY not in metadata:
                raise WordspectraError(f"{path} is a safetensors file from another program")
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            position = _LENGTH_BYTES + int.from_bytes(mapped[:_LENGTH_BYTES], "little")
            arrays, offsets = {}, {}
            for name in checked.offset_keys():  # the library has checked that they leave no gap
                part = checked.get_slice(name)
                dtype, shape = _DTYPES[part.get_dtype()], part.get_shape()
                arrays[name] = np.ndarray(shape, dtype, mapped, position)
                offsets[name] = position
                position += arrays[name].nbytes
        header = json.loads(metadata[_METADATA_KEY])
        header["kind"], header["format_version"] = (
            str(header["kind"]),
            int(header["format_version"]),
        )
    except WordspectraError:
        raise
    except OSError as error:
        raise WordspectraError(f"cannot read {path}: {error.strerror or error}") from error
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise WordspectraError(
            f"{path} is not a whole wordspectra file ({error}): copy or make it again"
        ) from error
    return Container(header, arrays, offsets)
