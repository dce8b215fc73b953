"""The account of what was read."""

import logging
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

log = logging.getLogger("wordspectra.reading")


@dataclass(frozen=True)
class Account:
    """What a corpus was read from, in counts alone. Printing it gives a sentence or two.

    Attributes:
        files: How many files of each kind were read.
        documents, words: How many the corpus holds, with any repeats.
        unwrapped_files, unwrapped_lines: Where line ends inside paragraphs were read as spaces.
        empty_documents: Empty files, and records with no text.
        skipped_files: How many were passed over, for each reason.
        skipped_tokens: How many were too long to be words.
        unselected_documents: How many `where` left out.
        repeated_lines, repeated_words: The lines that lost words as repeats, and those words.
            Repeats are found in training, so a corpus from `encode` has none yet.
    """

    files: dict[str, int] = field(default_factory=dict)
    documents: int = 0
    words: int = 0
    unwrapped_files: int = 0
    unwrapped_lines: int = 0
    empty_documents: int = 0
    skipped_files: dict[str, int] = field(default_factory=dict)
    skipped_tokens: int = 0
    unselected_documents: int = 0
    repeated_lines: int = 0
    repeated_words: int = 0

    def __add__(self, other: Account) -> Account:
        sums: dict[str, Any] = {}
        for name, value in vars(self).items():
            added = getattr(other, name)
            by_name = isinstance(value, dict)
            sums[name] = dict(Counter(value) + Counter(added)) if by_name else value + added
        return Account(**sums)

    def counts(self) -> dict[str, Any]:
        """The attributes that are not zero, for JSON."""
        return {name: value for name, value in asdict(self).items() if value}

    def __str__(self) -> str:
        read = f"Read {_plural(self.words, 'word')} in {_plural(self.documents, 'document')}"
        if self.files:
            kinds = (_plural(n, f"{kind} file") for kind, n in sorted(self.files.items()))
            read += f" from {', '.join(kinds)}"
        reasons = ", ".join(f"{why}: {n:,}" for why, n in sorted(self.skipped_files.items()))
        skipped = sum(self.skipped_files.values())
        lines, files = _plural(self.unwrapped_lines, "line"), _plural(self.unwrapped_files, "file")
        unselected = _plural(self.unselected_documents, "document")
        remarks = [
            (self.unwrapped_lines, f"unwrapped {lines} in {files}"),
            (self.empty_documents, _plural(self.empty_documents, "empty document")),
            (skipped, f"skipped {_plural(skipped, 'file')} ({reasons})"),
            (self.skipped_tokens, f"skipped {_plural(self.skipped_tokens, 'over-long token')}"),
            (self.unselected_documents, f"left out {unselected} by metadata"),
            (self.repeated_words, f"left out {self.repeats()}"),
        ]
        return "; ".join([read, *(remark for count, remark in remarks if count)])

    def repeats(self) -> str:
        words, lines = self.repeated_words, self.repeated_lines
        return f"{_plural(words, 'repeated word')} in {_plural(lines, 'line')}"


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
