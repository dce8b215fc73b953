"""Encoding one shard of text.

Kernels split the bytes at ASCII separators and number the distinct forms. A form of plain letters
and digits is then a word already. The others go through the Unicode rules, once each.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from wordspectra.arrays import Array, Bytes, Flags, Ints, Whole
from wordspectra.corpus.interning import Strings, StringTable
from wordspectra.corpus.pieces import SOFT_LINE_END
from wordspectra.corpus.shards import (
    DOCUMENT_END,
    FIRST_WORD,
    LINE,
    LINE_END,
    LONGEST_WORD_BYTES,
    Shard,
)
from wordspectra.linalg.intrinsics import equal_bits, lowest_set_bit
from wordspectra.runtime.jit import inline, kernel
from wordspectra.tokens import SEPARATOR, Tokenizer

_STRETCH = 64  # bytes, as `equal_bits` reads them
_GAP = 0xFE  # what separators are folded to; no UTF-8 text holds it
_LINE_BYTE, _DOCUMENT_BYTE = LINE_END + DOCUMENT_END
_SCAN_BYTES = 1 << 19  # more would leave the cache, and fewer would queue more often for the GIL
_SAMPLE_BYTES = 1 << 14
_NEVER_COMBINES = r"(?=\p{NFC_QC=Y})\p{ccc=0}"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]{7,}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{18,}"


class _ByteRules(NamedTuple):
    folded: Bytes
    needs_unicode: Flags


def encode_shard(text: bytes, tokenizer: Tokenizer, already_cut: bool) -> Shard:
    """Encode UTF-8 text. If it is `already_cut`, SEPARATOR alone stands between its words."""
    table = StringTable(min(len(text) >> 4, (1 << 17) - 1))
    table.add(Strings.of([LINE_END, DOCUMENT_END]))
    rules = _byte_rules(tokenizer, already_cut)
    forms = _scan(text, rules, table)
    form_count = table.size

    hard = np.flatnonzero(_any_byte(*table.strings, rules.needs_unicode))
    hard = hard[~_all_plain(table.strings.text(hard), tokenizer)]
    resolve = tokenizer.normalize if already_cut else tokenizer.cut
    resolved = resolve(table.strings.text(hard)).encode()
    hard_words = _scan(resolved, _byte_rules(Tokenizer(lowercase=False), True), table)

    # Form f stands for words[starts[f] : ends[f]]: itself, or a line of `hard_words`.
    words = np.concatenate([np.arange(form_count, dtype=np.int32), hard_words])
    starts, ends = np.arange(form_count), np.arange(form_count) + 1
    line_ends = form_count + np.flatnonzero(hard_words == LINE)
    starts[hard], ends[hard] = np.append(form_count, line_ends + 1)[:-1], line_ends
    strings = table.strings
    counts = _count_words(forms, starts, ends, words, table.size)
    too_long = strings.ends - strings.starts > LONGEST_WORD_BYTES
    wanted = (counts > 0) & ~too_long
    wanted[:FIRST_WORD] = True
    renumbered = np.where(wanted, np.cumsum(wanted) - 1, -1).astype(np.int32)
    ids = np.empty(counts[wanted].sum(), np.int32)
    _expand(forms, starts, ends, renumbered[words], ids)
    notes = [counts[too_long].sum(), 0 if already_cut else _unspaced_percent(text), already_cut]
    return Shard.of(ids, strings.pack(np.flatnonzero(wanted))[0], counts[wanted], np.array(notes))


@cache
def _byte_rules(tokenizer: Tokenizer, already_cut: bool) -> _ByteRules:
    """What the tokenizer does with each ASCII character, found by asking it."""
    rules = _ByteRules(np.arange(256, dtype=np.uint8), np.ones(256, bool))
    for byte in range(128):
        character = chr(byte)
        always_gap = character in (SEPARATOR, SOFT_LINE_END.decode())
        if always_gap or (not already_cut and len(tokenizer(f"a{character}a")) == 2):
            rules.folded[byte] = _GAP
        elif already_cut or tokenizer(character):
            rules.folded[byte] = ord(tokenizer.normalize(character))
            rules.needs_unicode[byte] = False
    for marker in LINE_END + DOCUMENT_END:
        rules.folded[marker], rules.needs_unicode[marker] = marker, False
    return rules


def _all_plain(forms: str, tokenizer: Tokenizer) -> Flags:
    """For each line of `forms`, whether the Unicode rules would leave it as it is."""
    codes = np.frombuffer(forms.encode("utf-32-le"), "<u4")
    plain = np.bincount(codes, minlength=1) > 0
    plain[plain] = [_is_plain(chr(code), tokenizer) for code in np.flatnonzero(plain).tolist()]
    # The line end is never plain, and must be the only such character of its line.
    others = np.cumsum(~plain[codes])[codes == ord("\n")]
    return np.diff(others, prepend=0) == 1


@cache
def _is_plain(character: str, tokenizer: Tokenizer) -> bool:
    """Whether it is a word as it stands, and no neighbour can make it anything else."""
    return bool(regex.match(_NEVER_COMBINES, character)) and tokenizer(character) == [character]


def _scan(text: bytes, rules: _ByteRules, table: StringTable) -> Ints:
    """The table's number for each form and marker of the text."""
    data = np.frombuffer(text, np.uint8)
    folded = np.empty(len(data) + _STRETCH, np.uint8)  # one form may be the whole text
    starts, ends = np.empty((2, _SCAN_BYTES + 2), np.int64)
    numbers: list[Ints] = [np.empty(0, np.int32)]
    position = 0
    while position < len(data):
        position, found = _split(data, position, rules.folded, folded, starts, ends)
        numbers.append(table.add(Strings(folded, starts[:found], ends[:found])))
    return np.concatenate(numbers)


def _unspaced_percent(text: bytes) -> int:
    sample = text[:_SAMPLE_BYTES].decode("utf-8", "ignore")
    return 100 * sum(map(len, regex.findall(_UNSPACED, sample))) // max(len(sample), 1)


@inline
def _is_letter(folded: int) -> bool:
    return folded != _GAP and folded != _LINE_BYTE and folded != _DOCUMENT_BYTE


@kernel
def _split(
    data: Bytes, first: int, folding: Bytes, folded: Bytes, starts: Array, ends: Array
) -> tuple[int, Whole]:
    """Fold the next part of `data` into `folded`, and find the forms there.

    Gives where it stopped, and how many.
    """
    last = min(first + len(starts) - 2, len(data))
    while last < len(data) and _is_letter(folding[data[last - 1]]):
        last += 1
    part = data[first:last]
    for position in range(len(part)):
        folded[position] = folding[part[position]]
    folded[len(part) : len(part) + _STRETCH] = _GAP
    started = ended = after_letter = after_inside = np.uint64(0)
    one, top = np.uint64(1), np.uint64(_STRETCH - 1)
    # A bit for each byte, since where words start is the one thing that a processor cannot predict.
    for at in range(0, len(part) + 1, _STRETCH):
        inside = ~equal_bits(folded, at, _GAP)
        markers = equal_bits(folded, at, _LINE_BYTE) | equal_bits(folded, at, _DOCUMENT_BYTE)
        letters = inside & ~markers
        joined = letters & (letters << one | after_letter)
        opening, closing = inside & ~joined, (inside << one | after_inside) & ~joined
        after_letter, after_inside = letters >> top, inside >> top
        while opening:
            starts[started] = at + lowest_set_bit(opening)
            started, opening = started + one, opening & (opening - one)
        while closing:
            ends[ended] = at + lowest_set_bit(closing)
            ended, closing = ended + one, closing & (closing - one)
    return last, np.int64(started)


@kernel
def _any_byte(data: Bytes, starts: Ints, ends: Ints, flagged: Flags) -> Flags:
    found = np.zeros(len(starts), np.bool_)
    for i in range(len(starts)):
        for position in range(starts[i], ends[i]):
            found[i] |= flagged[data[position]]
    return found


@kernel
def _count_words(forms: Ints, starts: Ints, ends: Ints, words: Ints, size: int) -> Ints:
    form_counts = np.zeros(len(starts), np.int32)
    for form in forms:
        form_counts[np.uint32(form)] += 1
    counts = np.zeros(size, np.int64)
    for form in range(len(starts)):
        for position in range(starts[form], ends[form]):
            counts[words[position]] += form_counts[form]
    return counts


@kernel
def _expand(forms: Ints, starts: Ints, ends: Ints, words: Ints, ids: Ints) -> None:
    written = 0
    for form in forms:
        # A form that has an id of its own is that one word.
        if words[np.uint32(form)] >= 0 and starts[np.uint32(form)] == form:
            ids[written] = words[np.uint32(form)]
            written += 1
            continue
        for position in range(starts[form], ends[form]):
            if words[position] >= 0:
                ids[written] = words[position]
                written += 1
