"""Our tokeniser's rules in the terms of Hugging Face's `tokenizer.json`."""

import re
from typing import Any

from wordspectra.tokens import Tokenizer


def portable_rules(tokenizer: Tokenizer) -> dict[str, Any]:
    """The `normalizer` and `pre_tokenizer` entries that cut and spell text as `tokenizer` does."""

    def replace(pattern: str, content: str) -> dict[str, Any]:
        return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}

    steps = []
    if not tokenizer.pretokenized:
        steps += [replace("’", "'"), replace("\xad", "")]
    if tokenizer.lowercase:
        # Their lower-casing goes letter by letter, and so never gives the final sigma.
        steps += [replace(r"(?<=\p{L}|\p{M})Σ(?!\p{L})", "ς"), {"type": "Lowercase"}]
        steps.append(replace("i\u0307", "i"))
    if tokenizer.fold_digits:
        steps.append(replace(r"\d", "0"))
    word = {"Regex": _for_oniguruma(tokenizer.pattern.pattern)}
    return {
        "normalizer": {"type": "Sequence", "normalizers": [*steps, {"type": "NFC"}]},
        "pre_tokenizer": {"type": "Split", "pattern": word, "behavior": "Removed", "invert": True},
    }


def _for_oniguruma(pattern: str) -> str:
    """Their engine has no set difference, reads \\xad as a byte, and has another idea of \\w."""
    pattern = re.sub(r"--(\\p\{\w+\})", r"&&[^\1]", pattern).replace(r"\xad", "\xad")
    return pattern.replace(r"\w", r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]")
