"""Encoding one shard of text.

Kernels split the bytes at ASCII separators and number the distinct forms. A form of plain letters
and digits is then a word already. The others go through the Unicode rules, once each.
"""

import re
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex

from wordspectra.arrays import Array, Bytes, Flags, Ints, Whole
from wordspectra.corpus.interning import Strings, StringTable, TableArrays, look_up
from wordspectra.corpus.pieces import DOCUMENT_END, SOFT_LINE_END
from wordspectra.corpus.shards import (
    ESCAPE,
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
_SCAN_BYTES = 1 << 16  # what is found in so many stays in the cache
_USUAL_WORD_BYTES = 5
_FOLD_BYTES = 1 << 12
_SAMPLE_BYTES = 1 << 14
_NEVER_COMBINES = regex.compile(r"(?=\p{NFC_QC=Y})\p{ccc=0}")
_FAR_SCRIPT = re.compile("[\\u0e00-\\U0003ffff]{7}")  # far quicker to look for than the next
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]{7,}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{18,}"


class _ByteRules(NamedTuple):
    """`ranges` says what `folded` does, for SIMD: rows of first byte, extent, mask and addend."""

    folded: Bytes
    ranges: Bytes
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
    starts = np.arange(form_count, dtype=np.int32)
    words, ends = np.concatenate([starts, hard_words]), starts + 1
    line_ends = form_count + np.flatnonzero(hard_words == LINE)
    starts[hard], ends[hard] = np.append(form_count, line_ends + 1)[:-1], line_ends
    strings = table.strings
    del table
    counts = _count_words(forms, starts, ends, words, len(strings.starts))
    too_long = strings.ends - strings.starts > LONGEST_WORD_BYTES
    wanted = (counts > 0) & ~too_long
    wanted[:FIRST_WORD] = True
    notes = [counts[too_long].sum(), 0 if already_cut else _unspaced_percent(text), already_cut]
    renumbered = np.where(wanted, np.cumsum(wanted, dtype=np.int32) - 1, -1)
    counts = counts[wanted]
    ids = np.empty(counts.sum(), np.uint16), np.empty(counts[ESCAPE:].sum(), np.int32)
    _expand(forms, starts, ends, renumbered[words], *ids)
    return Shard(*ids, strings.pack(np.flatnonzero(wanted))[0], counts, np.array(notes))


@cache
def _byte_rules(tokenizer: Tokenizer, already_cut: bool) -> _ByteRules:
    """What the tokenizer does with each ASCII character, found by asking it."""
    folded, needs_unicode = np.arange(256, dtype=np.uint8), np.ones(256, bool)
    for byte in range(128):
        character = chr(byte)
        always_gap = character in (SEPARATOR, SOFT_LINE_END.decode())
        if always_gap or (not already_cut and len(tokenizer(f"a{character}a")) == 2):
            folded[byte] = _GAP
        elif already_cut or tokenizer(character):
            folded[byte] = ord(tokenizer.normalize(character))
            needs_unicode[byte] = False
    for marker in LINE_END + DOCUMENT_END:
        folded[marker], needs_unicode[marker] = marker, False
    return _ByteRules(folded, _ranges(folded.tolist()), needs_unicode)


def _ranges(folded: list[int]) -> Bytes:
    """Runs of bytes b, none of them a gap, that are each folded to (b & mask) + addend."""

    def rule(byte: int) -> tuple[int, int]:
        is_shared = folded.count(folded[byte]) > 2  # as when every digit is 0
        return (0, folded[byte]) if is_shared else (0xFF, (folded[byte] - byte) % 256)

    runs = ((how, list(run)) for how, run in groupby(range(256), rule))
    return np.array([(run[0], len(run) - 1, *how) for how, run in runs if how != (0, _GAP)], "u1")


def _all_plain(forms: str, tokenizer: Tokenizer) -> Flags:
    """For each line of `forms`, whether the Unicode rules would leave it as it is."""
    codes = np.frombuffer(forms.encode("utf-32-le"), "<u4")
    plain = np.bincount(codes, minlength=1) > 0
    plain[plain] = _are_plain(np.flatnonzero(plain).tolist(), tokenizer)
    # The line end is never plain, and must be the only such character of its line.
    others = np.flatnonzero(~plain[codes])
    return np.diff(np.flatnonzero(codes[others] == ord("\n")), prepend=-1) == 1


def _are_plain(codes: list[int], tokenizer: Tokenizer) -> list[bool]:
    """Whether each is a word as it stands, and no neighbour can make it anything else."""
    known = _known_characters(tokenizer)
    new = [chr(code) for code in codes if code not in known]
    words = tokenizer.cut("\n".join(new)).split("\n") if new else []
    for character, word in zip(new, words, strict=True):
        is_word = word.strip(SEPARATOR) == character
        known[ord(character)] = is_word and bool(_NEVER_COMBINES.match(character))
    return [known[code] for code in codes]


@cache
def _known_characters(tokenizer: Tokenizer) -> dict[int, bool]:
    return {ord("\n"): False}


def _scan(text: bytes, rules: _ByteRules, table: StringTable) -> Ints:
    """The table's number for each form and marker of the text."""
    data, position = np.frombuffer(text, np.uint8), 0
    parts: list[Ints] = []
    while position < len(data) or not parts:
        numbers = np.empty((len(data) - position) // _USUAL_WORD_BYTES + 2 * _SCAN_BYTES, np.int32)
        position, found, table.size, is_full = _number_forms(
            data, position, rules.folded, rules.ranges, table.arrays, table.size, numbers
        )
        parts.append(numbers[:found])
        if is_full:
            table.grow()
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _unspaced_percent(text: bytes) -> int:
    sample = text[:_SAMPLE_BYTES].decode("utf-8", "ignore")
    if not _FAR_SCRIPT.search(sample):
        return 0
    return 100 * sum(map(len, regex.findall(_UNSPACED, sample))) // max(len(sample), 1)


@inline
def _is_letter(folded: int) -> bool:
    return folded != _GAP and folded != _LINE_BYTE and folded != _DOCUMENT_BYTE


@inline
def _fold(part: Bytes, ranges: Bytes, out: Bytes) -> None:
    for at in range(len(part)):
        out[at] = _GAP
    for row in range(len(ranges)):
        first, extent, mask, addend = ranges[row, 0], ranges[row, 1], ranges[row, 2], ranges[row, 3]
        for at in range(len(part)):
            inside = np.uint8(0xFF) * (np.uint8(part[at] - first) <= extent)
            out[at] ^= inside & (((part[at] & mask) + addend) ^ _GAP)


@kernel
def _split(
    data: Bytes,
    first: int,
    folding: Bytes,
    ranges: Bytes,
    folded: Bytes,
    starts: Array,
    ends: Array,
) -> tuple[int, Whole]:
    """Fold the next part of `data` into `folded`, and find the forms there.

    Gives where it stopped, and how many.
    """
    last = min(first + len(starts) - 2, len(data))
    while last < len(data) and _is_letter(folding[data[last - 1]]):
        last += 1
    part = data[first:last]
    for start in range(0, len(part), _FOLD_BYTES):
        _fold(part[start : start + _FOLD_BYTES], ranges, folded[start:])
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
def _number_forms(
    data: Bytes,
    position: int,
    folding: Bytes,
    ranges: Bytes,
    table: TableArrays,
    size: int,
    numbers: Ints,
) -> tuple[int, int, int, bool]:
    """Go on until the text ends, or `numbers` or the table is full, with no wait for the GIL.

    Gives where it stopped, how many forms it found, the table's size, and whether that is full.
    """
    folded = np.empty(len(data) + _STRETCH, np.uint8)  # one form may be the whole text
    starts, ends = np.empty(_SCAN_BYTES + 2, np.int64), np.empty(_SCAN_BYTES + 2, np.int64)
    total = 0
    while position < len(data) and total + len(starts) <= len(numbers):
        stop, found = _split(data, position, folding, ranges, folded, starts, ends)
        forms = starts[:found], ends[:found]
        done, size = look_up(table, size, True, folded, *forms, np.int64(0), numbers[total:])
        if done < found:
            return position, total, size, True
        position, total = stop, total + int(found)
    return position, total, size, False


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
    counts = np.zeros(size, np.int32)
    for form in range(len(starts)):
        for position in range(starts[form], ends[form]):
            counts[words[position]] += form_counts[form]
    return counts


@kernel
def _expand(
    forms: Ints, starts: Ints, ends: Ints, words: Ints, short_ids: Array, long_ids: Ints
) -> None:
    """Write the ids of each form. A word that is skipped has -1."""
    single = np.full(len(starts), ESCAPE, np.uint16)
    for form in range(len(starts)):
        if ends[form] == starts[form] + 1 and 0 <= words[starts[form]] < ESCAPE:
            single[form] = words[starts[form]]
    written = escaped = np.uint64(0)
    for form in forms:
        if single[np.uint32(form)] != ESCAPE:
            short_ids[written] = single[np.uint32(form)]
            written += np.uint64(1)
            continue
        for position in range(starts[form], ends[form]):
            if words[position] >= 0:
                short_ids[written] = min(words[position], ESCAPE)
                written += np.uint64(1)
            if words[position] >= ESCAPE:
                long_ids[escaped] = words[position]
                escaped += np.uint64(1)
