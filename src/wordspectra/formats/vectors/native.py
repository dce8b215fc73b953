"""Our own file of vectors: everything that `Embeddings` holds, ready to be memory-mapped."""

import numpy as np

from wordspectra.arrays import Array
from wordspectra.errors import WordspectraError
from wordspectra.formats.container import grouped, read_container, write_container
from wordspectra.formats.vectors.data import VectorData, to_half
from wordspectra.formats.vectors.packed_words import PackedWords
from wordspectra.runtime.atomic import PathLike

KIND = "vectors"
VERSION = 1


def write_native(path: PathLike, data: VectorData, half: bool) -> None:
    words = data.words if isinstance(data.words, PackedWords) else PackedWords.pack(data.words)
    arrays: dict[str, Array] = {
        "matrix": to_half(data.matrix) if half else data.matrix,
        "words": words.array,
    }
    if data.counts is not None:
        arrays["counts"] = data.counts.astype(np.int64, copy=False)
    arrays |= grouped(spelling=data.spelling, projection=data.projection)
    write_container(path, KIND, VERSION, {"settings": data.settings}, arrays)


def read_native(path: PathLike, limit: int | None) -> VectorData:
    container = read_container(path, KIND, VERSION)
    arrays, settings = container.arrays, container.header.get("settings")
    matrix, counts = arrays.get("matrix"), arrays.get("counts")
    words = PackedWords(arrays["words"].tobytes() if "words" in arrays else b"")
    if (
        matrix is None
        or matrix.ndim != 2
        or matrix.dtype.kind != "f"
        or len(matrix) != len(words)
        or (counts is not None and counts.shape != (len(words),))
        or not isinstance(settings, dict)
    ):
        raise WordspectraError(f"{path} is damaged, as its parts do not fit: copy or make it again")

    return VectorData(
        words if limit is None else words.head(limit),
        matrix[:limit],
        None if counts is None else counts[:limit],
        settings,
        container.group("spelling"),
        # A projection is of counts against the whole vocabulary.
        container.group("projection") if limit is None or limit >= len(words) else {},
    )
