"""How `embed` cuts and weights text, in the terms of Hugging Face's `tokenizer.json`."""

import re
from itertools import islice

from wordspectra.errors import warn
from wordspectra.formats.vectors.model2vec import TextRules
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.pooling import Pooler
from wordspectra.vectors.segmenting import CLITIC

_MOST_COMPOUNDS = 100_000  # their tokeniser takes seconds to load more


def portable_rules(pooler: Pooler) -> TextRules:
    """Rules under which the plain mean of the weighted rows points where `embed` does."""
    tokenizer, words = pooler.tokenizer, pooler.vocabulary.words
    pattern = tokenizer.pattern.pattern
    if tokenizer.custom:
        warn("the tokeniser function cannot be exported: give the export its tokens, with spaces")
    if not pooler.has_rules:
        # An export cannot try a word both ways, so it keeps case if the vectors have any.
        tokenizer = Tokenizer(lowercase=not any(w[:1].isupper() and w[1:].islower() for w in words))
        pattern = _treebank_pattern(pattern, pooler.has_clitics)
    cut_up = (word for word in words if len(word) > 1 and not tokenizer.pattern.fullmatch(word))
    compounds = list(islice((word for word in cut_up if word.split() == [word]), _MOST_COMPOUNDS))
    cut = {"Regex": _for_oniguruma(pattern)}
    steps = {
        "normalizer": {"type": "Sequence", "normalizers": _normalizers(tokenizer)},
        "pre_tokenizer": {"type": "Split", "pattern": cut, "behavior": "Removed", "invert": True},
    }
    return TextRules(steps, compounds, pooler.weights)


def _normalizers(tokenizer: Tokenizer) -> list[dict[str, object]]:
    def replace(pattern: str, content: str) -> dict[str, object]:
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
    return [*steps, {"type": "NFC"}]


def _treebank_pattern(word: str, has_clitics: bool) -> str:
    """Words, clitics and punctuation, but for the marks that join an unknown compound."""
    clitic = rf"(?i:{CLITIC})(?!\w)"
    clitics = rf"\w+?(?={clitic})|(?<=\w){clitic}|" if has_clitics else ""
    return rf"{clitics}{word}|\.{{2,}}|-{{2,}}|(?!(?<=\w)[-&.]\w|(?<=\d)[,:/]\d)\S"


def _for_oniguruma(pattern: str) -> str:
    """Their engine has no set difference, reads \\xad as a byte, and has another idea of \\w."""
    pattern = re.sub(r"--(\\p\{\w+\})", r"&&[^\1]", pattern).replace(r"\xad", "\xad")
    return pattern.replace(r"\w", r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]")
