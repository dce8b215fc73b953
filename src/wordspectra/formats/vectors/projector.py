"""A folder for TensorBoard's embedding projector."""

import re

from wordspectra.formats.vectors.data import VectorData, unwritable
from wordspectra.formats.vectors.folders import atomic_folder
from wordspectra.formats.vectors.packed_words import check_encodable
from wordspectra.formats.vectors.word2vec_text import write_numbers
from wordspectra.runtime.atomic import PathLike

FILES = ("vectors.tsv", "metadata.tsv", "projector_config.pbtxt")
_CONFIG = f"""embeddings {{
  tensor_name: "words"
  tensor_path: "{FILES[0]}"
  metadata_path: "{FILES[1]}"
}}
"""
# The projector splits at tabs and line ends, and passes over a line that looks blank.
_MISREAD = re.compile(r"[\t\n\r]|\A[\s\ufeff]*\Z")


def write_projector(path: PathLike, data: VectorData) -> None:
    lines = data.word_list()
    check_encodable(lines)
    for word in filter(_MISREAD.search, lines):
        raise unwritable(word, "the projector would pair later words with the wrong rows")
    if data.counts is not None:  # a header is expected only above several columns
        lines = ["word\tcount", *map("{}\t{}".format, lines, data.counts.tolist())]
    with atomic_folder(path, FILES) as (vectors, metadata, config):
        write_numbers(vectors, data.matrix, "\t")
        metadata.write("\n".join([*lines, ""]).encode())
        config.write(_CONFIG.encode())
