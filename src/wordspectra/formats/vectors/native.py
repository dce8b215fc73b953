"""Our own file of vectors: everything that `Embeddings` holds, read as it is needed."""

from wordspectra.arrays import Array
from wordspectra.formats.container import grouped, read_container, write_container
from wordspectra.formats.stored_arrays import damaged
from wordspectra.formats.vectors.data import VectorData, to_half
from wordspectra.formats.vectors.packed_words import PackedWords
from wordspectra.formats.vectors.stored_matrix import StoredMatrix
from wordspectra.linalg.quantizing import quantized
from wordspectra.runtime.atomic import PathLike

KIND = "vectors"
VERSION = 2
# A file this small is read whole at once, so that nothing done to it later matters.
_SMALL_BYTES = 8 << 20


def write_native(path: PathLike, data: VectorData, half: bool, quantize: bool) -> None:
    words = data.words if isinstance(data.words, PackedWords) else PackedWords.pack(data.words)
    arrays: dict[str, Array] = {"matrix": data.rows(), "words": words.array}
    if quantize:
        arrays["matrix"], arrays["scales"] = quantized(data.rows())
    elif half:
        arrays["matrix"] = to_half(data.rows())
    if data.counts is not None:
        arrays["counts"] = data.counts.astype("<i8", copy=False)
    arrays |= grouped(spelling=data.spelling, projection=data.projection)
    write_container(path, KIND, VERSION, {"settings": data.settings}, arrays)


def read_native(path: PathLike, limit: int | None) -> VectorData:
    container = read_container(path, KIND, VERSION)
    stored, settings = container.stored, container.header.get("settings")
    matrix, scales, counts = (stored.get(name) for name in ("matrix", "scales", "counts"))
    words = PackedWords(stored["words"].read().tobytes() if "words" in stored else b"")
    if (
        matrix is None
        or len(matrix.shape) != 2
        or matrix.shape[0] != len(words)
        or matrix.dtype.kind != ("f" if scales is None else "i")
        or any(column and column.shape != (len(words),) for column in (scales, counts))
        or not isinstance(settings, dict)
    ):
        raise damaged(path, "its parts do not fit")
    length = min(limit or len(words), len(words))
    rows = StoredMatrix(matrix, scales, length)
    spelling = container.group("spelling")
    # A projection is of counts against the whole vocabulary.
    projection = container.group("projection") if length == len(words) else {}
    if matrix.file.size <= _SMALL_BYTES:
        rows.load()
        spelling, projection = dict(spelling), dict(projection)
    return VectorData(
        words if length == len(words) else words.head(length),
        rows,
        None if counts is None else counts.read_rows(0, length),
        settings,
        spelling,
        projection,
    )
