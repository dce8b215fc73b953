"""From a position among a shard's ids to the source's own characters, and a place to cite."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import regex

from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.origins import Origin
from wordspectra.corpus.pieces import DOCUMENT_END, SOFT_LINE_END, Value
from wordspectra.corpus.shards import (
    DOCUMENT,
    FIRST_WORD,
    LINE_END,
    LONGEST_WORD_BYTES,
    Shard,
)
from wordspectra.runtime.workers import Handle
from wordspectra.tokens import SEPARATOR, Tokenizer

Span = tuple[int, int]
_SOFT = SOFT_LINE_END.decode()
_TOKEN = regex.compile(f"[^{SEPARATOR}{_SOFT}]+")
_SHOWN_AS = str.maketrans({SEPARATOR: " ", _SOFT: "\n"})
_BYTES_A_WORD = 64  # ample, for how much of a line to borrow from the next shard


class Quotation(NamedTuple):
    """A passage in the source's own spelling.

    Attributes:
        text: It has the punctuation that is attached to its first and last words.
        spans: Where each of its words is in `text`.
        target: Which of `spans` were asked for, as a start and a stop.
        cut: Whether the line goes on before it, and after it.
        verbatim: False where only tokens were kept. They are then shown with spaces.
        line: The line of the target's first word in its file or record, from 1.
        document: The document's number in the corpus.
        record: Its number in `source`, from 1; None for a source of one document.
    """

    text: str
    spans: list[Span]
    target: Span
    cut: tuple[bool, bool]
    verbatim: bool
    line: int
    document: int
    source: str
    record: int | None
    metadata: dict[str, Value]


def quote(corpus: Corpus, places: Iterable[tuple[int, int, int]], reach: int) -> list[Quotation]:
    """Quote each (shard's number, start, stop), with `reach` words on each side in its line."""
    places = [(int(number), int(start), int(stop)) for number, start, stop in places]
    by_shard: dict[int, list[int]] = defaultdict(list)
    for index, (number, _, _) in enumerate(places):
        by_shard[number].append(index)
    calls = [
        (
            _pair(corpus, number),
            _pair(corpus, number - 1) if number and not corpus.summaries[number - 1].closed else [],
            [] if corpus.summaries[number].closed else _pair(corpus, number + 1),
            tuple(places[index][1:] for index in indexes),
            reach,
            corpus.tokenizer,
        )
        for number, indexes in by_shard.items()
    ]
    citer = _Citer(corpus)
    found: dict[int, Quotation] = {}
    for number, quotations in zip(by_shard, corpus.workers.fetch(_quote_in, calls), strict=True):
        found.update(zip(by_shard[number], citer.cited(quotations, number), strict=True))
    return [found[index] for index in range(len(places))]


def _pair(corpus: Corpus, number: int) -> list[Handle]:
    return [corpus.origins[number], corpus.shards[number]]


class _Citer:
    """Turns the documents and lines of one shard into those of the corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._source_ends = np.cumsum([source.documents for source in corpus.sources])
        self._tables: dict[int, tuple[list[int], dict[str, list[Value]]]] = {}

    @cached_property
    def _lines_before(self) -> list[int]:
        """For each shard, how many lines of its first document lie in earlier shards."""
        corpus, before = self._corpus, [0]
        counts = corpus.workers.fetch(getattr, [(o, "open_lines") for o in corpus.origins[:-1]])
        for summary, (count,) in zip(corpus.summaries, counts, strict=False):
            before.append(int(count) + (0 if summary.documents else before[-1]))
        return before

    def cited(self, quotations: list[Quotation], shard: int) -> Iterator[Quotation]:
        corpus, firsts = self._corpus, self._corpus.first_documents
        documents = firsts[shard] + np.array([each.document for each in quotations])
        last_shards = (np.searchsorted(firsts, documents, "right") - 1).tolist()
        sources = np.searchsorted(self._source_ends, documents, "right").tolist()
        for each, last, number in zip(quotations, last_shards, sources, strict=True):
            if last not in self._tables:
                (self._tables[last],) = corpus.workers.fetch(_table, [(corpus.origins[last],)])
            (records, columns), source = self._tables[last], corpus.sources[number]
            document = firsts[shard] + each.document
            row = document - firsts[last]
            yield each._replace(
                line=each.line + (0 if each.document or not shard else self._lines_before[shard]),
                document=document,
                source=source.name,
                record=records[row] if source.records > 1 else None,
                metadata={name: values[row] for name, values in columns.items()},
            )


def _table(origin: Origin) -> tuple[list[int], dict[str, list[Value]]]:
    return origin.records.tolist(), origin.columns()


def _quote_in(
    own: tuple[Origin, Shard],
    before: list[Origin | Shard],
    after: list[Origin | Shard],
    ranges: tuple[Span, ...],
    reach: int,
    tokenizer: Tokenizer,
) -> list[Quotation]:
    """The nth marker among the ids is the nth line end of the text. Each line is cut again."""
    (origin, shard), found = own, {}
    text, _, _, already_cut = origin.batch(shard)
    words = _Words(tokenizer, already_cut, any_skipped=bool(shard.notes[0]))
    characters = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero((characters == LINE_END[0]) | (characters == DOCUMENT_END[0]))
    line_starts, line_ends = np.append(0, ends + 1), np.append(ends, len(text))
    soft_ends = np.flatnonzero(characters == SOFT_LINE_END[0])
    true_lines = np.arange(len(line_starts)) + np.searchsorted(soft_ends, line_starts)
    markers = np.flatnonzero(shard.short_ids < FIRST_WORD)
    first_tokens = np.append(0, markers + 1)
    first_lines = np.append(0, np.flatnonzero(shard.short_ids[markers] == DOCUMENT) + 1)

    by_line: dict[int, list[Span]] = defaultdict(list)
    lines = np.searchsorted(markers, [start for start, _ in ranges]).tolist()
    for line, span in zip(lines, ranges, strict=True):
        by_line[line].append(span)
    margin = _BYTES_A_WORD * (reach + max(stop - start for start, stop in ranges))
    for line, wanted in by_line.items():
        lead = _open_end(before, margin, last=True) if before and line == 0 else ""
        trail = _open_end(after, margin, last=False) if after and line == len(ends) else ""
        whole = lead + text[line_starts[line] : line_ends[line]].decode(errors="replace") + trail
        shift = (len(list(words.spans(lead))) if lead else 0) - int(first_tokens[line])
        spans = list(islice(words.spans(whole), max(s for _, s in wanted) + shift + reach + 1))
        document = int(np.searchsorted(first_lines, line, "right")) - 1
        number = 1 + int(true_lines[line] - true_lines[first_lines[document]])
        counted_to = len(lead)
        for start, stop in sorted(wanted):
            number += whole.count(_SOFT, counted_to, spans[start + shift][0])
            counted_to = spans[start + shift][0]
            passage = _passage(whole, spans, start + shift, stop + shift, reach)
            found[start, stop] = Quotation(*passage, not already_cut, number, document, "", 0, {})
    return [found[span] for span in ranges]


class _Words(NamedTuple):
    """Finds the words that have ids, as encoding did."""

    tokenizer: Tokenizer
    already_cut: bool
    any_skipped: bool

    def spans(self, line: str) -> Iterator[Span]:
        pattern = _TOKEN if self.already_cut else self.tokenizer.pattern
        matches: Iterator[regex.Match[str]] = pattern.finditer(line, concurrent=False)
        if self.any_skipped:
            spelt = self.tokenizer.normalize
            matches = (m for m in matches if len(spelt(m[0]).encode()) <= LONGEST_WORD_BYTES)
        return map(regex.Match.span, matches)


def _open_end(pair: list[Origin | Shard], margin: int, last: bool) -> str:
    """The part of a line that lies at the end, or the start, of a neighbouring shard."""
    text = Origin.batch(*pair).text  # type: ignore[arg-type]
    lines = (text[-margin:] if last else text[:margin]).replace(DOCUMENT_END, LINE_END)
    return lines.split(LINE_END)[-1 if last else 0].decode(errors="ignore")


def _passage(
    line: str, spans: list[Span], start: int, stop: int, reach: int
) -> tuple[str, list[Span], Span, tuple[bool, bool]]:
    first, last = max(start - reach, 0), min(stop + reach, len(spans))
    cut = first > 0, last < len(spans)
    left, right = spans[first][0], spans[last - 1][1]
    # Out to the line's end, or to the white space before the next word if there is any.
    lead = line[spans[first - 1][1] if cut[0] else 0 : left].translate(_SHOWN_AS)
    trail = line[right : spans[last][0] if cut[1] else len(line)].translate(_SHOWN_AS)
    left -= len(_attached(lead[::-1]) if cut[0] else lead.lstrip())
    right += len(_attached(trail) if cut[1] else trail.rstrip())
    shown = [(begin - left, end - left) for begin, end in spans[first:last]]
    return line[left:right].translate(_SHOWN_AS), shown, (start - first, stop - first), cut


def _attached(between: str) -> str:
    return next((between[:at] for at, mark in enumerate(between) if mark.isspace()), "")
