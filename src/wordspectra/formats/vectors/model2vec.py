"""The folder that model2vec and sentence-transformers load: a table of tokens and a tokeniser."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from wordspectra.arrays import Floats
from wordspectra.errors import WordspectraError
from wordspectra.formats.vectors.data import VectorData, checked, to_half
from wordspectra.formats.vectors.packed_words import check_encodable
from wordspectra.runtime.atomic import PathLike, atomic_folder
from wordspectra.runtime.outputs import Kind

_TABLE, _TOKENIZER, _CONFIG = "model.safetensors", "tokenizer.json", "config.json"
_MODULE = {
    "idx": 0,
    "name": "0",
    "path": ".",
    "type": "sentence_transformers.models.StaticEmbedding",
}
_FOUND_WHOLE = {"single_word": True, "normalized": True}
_FOUND_WHOLE |= dict.fromkeys(["lstrip", "rstrip", "special"], False)
_SPACE_MARK, _SPACE_BYTE_MARK = "▁", "Ġ"
# Byte-level tokenisers write the bytes that do not print as the letters from U+0100 on.
_BYTE_OF_LETTER = dict(enumerate([*range(33), *range(127, 161), 173], 0x100))


class TextRules(NamedTuple):
    """How a text becomes a vector.

    Attributes:
        steps: The `normalizer` and `pre_tokenizer` of `tokenizer.json`.
        compounds: Words that those would cut, such as `e-mail`, and so are looked for first.
        weights: How much each word counts in a mean.
    """

    steps: dict[str, Any]
    compounds: list[str]
    weights: Floats


def _is_export(folder: Path) -> bool:
    """Other models' folders have the same four names, but a tokeniser of word pieces."""
    config, tokenizer = ((folder / name).read_bytes() for name in (_CONFIG, _TOKENIZER))
    return b'"model2vec"' in config and b'"type": "WordLevel"' in tokenizer


KIND = Kind(
    "an earlier model2vec export", _is_export, files=(_TABLE, _TOKENIZER, _CONFIG, "modules.json")
)


def write_model2vec(path: PathLike, data: VectorData, half: bool, rules: TextRules) -> None:
    """The weights are multiplied into the rows, since sentence-transformers reads nothing else."""
    words = data.word_list()
    check_encodable(words)
    ids = {word: row for row, word in enumerate(words)}
    unknown = "[UNK]"
    while unknown in ids:  # no word is reserved
        unknown = f"[{unknown}]"
    ids[unknown] = len(words)
    matrix = np.zeros((len(ids), data.matrix.shape[1]), np.float32)
    np.multiply(data.rows(), rules.weights[:, None], out=matrix[:-1])
    arrays = {"embeddings": to_half(matrix) if half else matrix, "applied_weights": rules.weights}
    if data.counts is not None:
        arrays["counts"] = np.ascontiguousarray(data.counts, np.int64)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": ids[w], "content": w, **_FOUND_WHOLE} for w in rules.compounds],
        **dict.fromkeys(["truncation", "padding", "post_processor", "decoder"]),
        **rules.steps,
        "model": {"type": "WordLevel", "vocab": ids, "unk_token": unknown},
    }
    config = {
        "model_type": "model2vec",
        "architectures": ["StaticModel"],
        "hidden_dim": matrix.shape[1],
        "embedding_dtype": arrays["embeddings"].dtype.name,
        "normalize": False,
        "max_length": None,  # or model2vec drops all but the first 512 words of a text
        "wordspectra": {key: data.settings[key] for key in data.settings.keys() & {"tokenizer"}},
    }
    with atomic_folder(path, KIND) as (table, *others):
        table.write(save(arrays))
        for file, content in zip(others, [tokenizer, config, [_MODULE]], strict=True):
            file.write(json.dumps(content).encode())


def read_model2vec(folder: Path, limit: int | None) -> VectorData:
    """A static model's tokens as words. Our own exports lose their weights again."""
    found = (place for place in (folder, folder / "0_StaticEmbedding") if (place / _TABLE).exists())
    if (place := next(found, None)) is None:
        raise WordspectraError(f"{folder} is a folder, and no model2vec model: name a file in it")
    try:
        arrays = load((place / _TABLE).read_bytes())
        table = arrays.get("embeddings", arrays.get("embedding.weight"))
        if table is None:
            raise WordspectraError(
                f"{folder} holds a model with no vector for each word: distil it with model2vec"
            )
        ids = _token_ids(json.loads((place / _TOKENIZER).read_bytes()))
        rows = np.array(sorted(ids)[:limit], np.int64)
        matrix = table[arrays["mapping"][rows] if "mapping" in arrays else rows].astype(np.float32)
        settings = {}
        if "applied_weights" in arrays:
            matrix /= arrays["applied_weights"][rows, None]
            settings = dict(json.loads((place / _CONFIG).read_bytes())["wordspectra"])
        counts = arrays["counts"][rows] if "counts" in arrays else None
        words = [ids[row] for row in rows.tolist()]
    except WordspectraError:
        raise
    except OSError as error:
        raise WordspectraError(f"cannot read {error.filename}: {error.strerror}") from error
    except (SafetensorError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise WordspectraError(
            f"{folder} is not a whole model2vec model ({error}): copy it again"
        ) from error
    return replace(checked(words, matrix, folder, "token {}".format, counts), settings=settings)


def _token_ids(tokenizer: dict[str, Any]) -> dict[int, str]:
    """The word of each id but the special ones. A piece that only continues a word starts `##`."""
    model = tokenizer["model"]
    if isinstance(model["vocab"], list):  # Unigram: each token with its score
        ids = {row: token for row, (token, _) in enumerate(model["vocab"])}
        ids.pop(model.get("unk_id"), None)
    else:
        ids = {row: word for word, row in model["vocab"].items() if word != model.get("unk_token")}
    if model["type"] != "WordLevel":
        ids = dict(zip(ids, _unmarked(list(ids.values())), strict=True))
    for token in tokenizer.get("added_tokens") or []:
        ids[token["id"]] = token["content"]
        if token["special"]:
            del ids[token["id"]]
    return ids


def _unmarked(tokens: list[str]) -> list[str]:
    """Some tokenisers mark the pieces that start a word, rather than those that continue one."""
    for mark in (_SPACE_MARK, _SPACE_BYTE_MARK):
        if 10 * sum(token.startswith(mark) for token in tokens) > len(tokens):
            tokens = [t[1:] if t.startswith(mark) and t != mark else f"##{t}" for t in tokens]
            if mark == _SPACE_BYTE_MARK:
                spelt = (t.translate(_BYTE_OF_LETTER).encode("latin-1", "replace") for t in tokens)
                return [token.decode(errors="backslashreplace") for token in spelt]
    return tokens
