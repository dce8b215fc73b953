"""Reading a run of files, or Python's own texts, while keeping account of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, groupby
from operator import and_, attrgetter

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.corpus.account import Account
from wordspectra.corpus.encoded import Corpus, Source
from wordspectra.corpus.encoding import encode_batches
from wordspectra.corpus.origins import Batch, Keep
from wordspectra.corpus.pieces import DOCUMENT_END, PYTHON, Input, Piece
from wordspectra.corpus.rules import choose_tokenizer, mixed_baskets, mixed_tokens
from wordspectra.corpus.sources import read
from wordspectra.options import Options
from wordspectra.runtime.progress import stage
from wordspectra.runtime.workers import Workers
from wordspectra.tokens import Tokenizer


def read_text(
    inputs: Sequence[Input], options: Options, saved: list[Tokenizer], keep: Keep, workers: Workers
) -> Corpus:
    """Encode inputs that are not saved corpora, by the rules of any that are. It may be empty."""
    sizes = [each.text_size for each in inputs if not each.skipped]
    with stage("Reading", None if None in sizes else sum(filter(None, sizes)), "B") as advance:
        first, pieces = _peek(read(inputs, options))
        tokenizer = choose_tokenizer(options, saved, first.cut)
        clerk = _Clerk(first, keep, may_mix=bool(options.get("pretokenized")))
        parts = encode_batches(clerk.batches(pieces, advance), tokenizer, keep, workers)
    modes = [each.mode for each in inputs if each.mode is not None and not each.skipped]
    corpus = Corpus(
        tokenizer,
        **parts,
        sources=clerk.sources,
        workers=workers,
        unordered=first.unordered,
        keep=keep,
        mode=reduce(and_, modes, 0o777),
    )
    account = replace(
        clerk.account(),
        words=corpus.word_count,
        documents=corpus.document_count,
        skipped_tokens=sum(summary.skipped for summary in corpus.summaries),
    )
    return replace(corpus, account=account)


def _peek(pieces: Iterator[Piece]) -> tuple[Piece, Iterator[Piece]]:
    """The first piece that has text, and all the pieces."""
    seen = []
    for piece in pieces:
        seen.append(piece)
        if _has_text(piece):
            return piece, chain(seen, pieces)
    return Piece(b"", "", ""), iter(seen)


def _has_text(piece: Piece) -> bool:
    return bool(piece.text.strip(DOCUMENT_END))


class _Clerk:
    """Numbers the records of each source, and counts what goes by.

    A file is counted where its documents end, so the accounts of a file's spans add up.
    """

    def __init__(self, first: Piece, keep: Keep, may_mix: bool) -> None:
        self._first, self._keep, self._may_mix = first, keep, may_mix
        self.sources: list[Source] = []
        self._skipped: Counter[str] = Counter()
        self._kinds: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    def account(self) -> Account:
        return Account(files=dict(self._kinds), skipped_files=dict(self._skipped), **self._counts)

    def batches(self, pieces: Iterable[Piece], advance: Callable[[float], None]) -> Iterator[Batch]:
        for name, own in groupby(pieces, attrgetter("source")):
            records = unwrapped = open_bytes = 0
            for piece in own:
                if piece.skipped:
                    self._skipped[str(piece.skipped)] += 1
                    continue
                self._check_like_the_first(piece)
                ends = _document_ends(piece.text)
                lengths = np.diff(ends, prepend=-1 - open_bytes) - 1
                self._counts["empty_documents"] += int(np.count_nonzero(lengths == 0))
                open_bytes = len(piece.text) + (-1 - ends[-1] if len(ends) else open_bytes)
                numbers = np.arange(records + 1, records + 1 + len(ends), dtype=np.int32)
                records, unwrapped = records + len(ends), unwrapped + piece.unwrapped
                advance(len(piece.text))
                metadata = {} if self._keep == "ids" else piece.metadata
                already_cut = piece.cut if self._may_mix else self._first.cut
                yield Batch(piece.text, numbers, metadata, already_cut)
            self._counts["unwrapped_lines"] += unwrapped
            if records:
                self.sources.append(Source(name, records, records))
                self._counts["unwrapped_files"] += unwrapped > 0
                self._kinds.update([piece.kind] if name != PYTHON else [])

    def _check_like_the_first(self, piece: Piece) -> None:
        first = self._first
        if (piece.cut, piece.unordered) != (first.cut, first.unordered) and _has_text(piece):
            if piece.unordered != first.unordered:
                raise mixed_baskets(first.source, piece.source)
            if not self._may_mix:
                raise mixed_tokens(first.source, piece.source)


def _document_ends(text: bytes) -> Ints:
    start = text.find(DOCUMENT_END)
    if start < 0:
        return np.empty(0, np.int64)
    return start + np.flatnonzero(np.frombuffer(text, np.uint8)[start:] == DOCUMENT_END[0])
