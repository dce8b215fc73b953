"""A folder for TensorBoard's embedding projector."""

import re

from wordspectra.formats.results import FORMULA
from wordspectra.formats.vectors.data import VectorData, unwritable
from wordspectra.formats.vectors.packed_words import check_encodable
from wordspectra.formats.vectors.word2vec_text import write_numbers
from wordspectra.runtime.atomic import PathLike, atomic_folder
from wordspectra.runtime.outputs import Kind

_FILES = ("vectors.tsv", "metadata.tsv", "projector_config.pbtxt")
_CONFIG = f"""embeddings {{
  tensor_name: "words"
  tensor_path: "{_FILES[0]}"
  metadata_path: "{_FILES[1]}"
}}
"""
KIND = Kind(
    "an earlier projector export",
    lambda folder: (folder / _FILES[2]).read_bytes() == _CONFIG.encode(),
    files=_FILES,
)
# The projector splits at tabs and line ends, and passes over a line that looks blank.
_MISREAD = re.compile(r"[\t\n\r]|\A[\s\ufeff]*\Z")
# A spreadsheet would run such a word, even from inside quotes, unless an apostrophe leads it.
_FORMULA = re.compile(FORMULA.replace("^", '^"?', 1))


def write_projector(path: PathLike, data: VectorData) -> None:
    lines = data.word_list()
    check_encodable(lines)
    for word in filter(_MISREAD.search, lines):
        raise unwritable(word, "the projector would pair later words with the wrong rows")
    lines = [f"'{word}" if _FORMULA.match(word) else word for word in lines]
    if data.counts is not None:  # a header is expected only above several columns
        lines = ["word\tcount", *map("{}\t{}".format, lines, data.counts.tolist(), strict=True)]
    with atomic_folder(path, KIND) as (vectors, metadata, config):
        write_numbers(vectors, data.rows(), "\t")
        metadata.write("\n".join([*lines, ""]).encode())
        config.write(_CONFIG.encode())
