"""The folder that model2vec and sentence-transformers load: a table and a word-level tokeniser."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from wordspectra.formats.vectors.data import VectorData, to_half
from wordspectra.formats.vectors.packed_words import check_encodable
from wordspectra.runtime.atomic import PathLike, atomic_folder
from wordspectra.runtime.outputs import Kind

_FILES = ("model.safetensors", "tokenizer.json", "config.json", "modules.json")
_MODULE = {
    "idx": 0,
    "name": "0",
    "path": ".",
    "type": "sentence_transformers.models.StaticEmbedding",
}


def _is_export(folder: Path) -> bool:
    """Other models' folders have the same four names, but a tokeniser of word pieces."""
    config, tokenizer = ((folder / name).read_bytes() for name in ("config.json", "tokenizer.json"))
    return b'"model2vec"' in config and b'"type": "WordLevel"' in tokenizer


KIND = Kind("an earlier model2vec export", _is_export, files=_FILES)


def write_model2vec(path: PathLike, data: VectorData, half: bool, rules: Mapping[str, Any]) -> None:
    """`rules` are the normaliser and pre-tokeniser, as `tokenizer.json` spells them."""
    words = data.word_list()
    check_encodable(words)
    ids = {word: row for row, word in enumerate(words)}
    unknown = "[UNK]"
    while unknown in ids:  # no word is reserved
        unknown = f"[{unknown}]"
    ids[unknown] = len(words)
    matrix = np.concatenate([data.rows(), np.zeros_like(data.rows()[:1])])
    if half:
        matrix = to_half(matrix)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        **dict.fromkeys(["truncation", "padding", "post_processor", "decoder"]),
        **rules,
        "model": {"type": "WordLevel", "vocab": ids, "unk_token": unknown},
    }
    config = {
        "model_type": "model2vec",
        "architectures": ["StaticModel"],
        "hidden_dim": matrix.shape[1],
        "embedding_dtype": matrix.dtype.name,
        "normalize": False,
        "max_length": None,  # or model2vec drops all but the first 512 words of a text
    }
    with atomic_folder(path, KIND) as (table, *others):
        table.write(save({"embeddings": np.ascontiguousarray(matrix)}))
        for file, content in zip(others, [tokenizer, config, [_MODULE]], strict=True):
            file.write(json.dumps(content).encode())
