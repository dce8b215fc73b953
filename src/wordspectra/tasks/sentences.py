"""Where the sentences of raw text end."""

from collections.abc import Iterator

from wordspectra.vectors.segmenting import Span

_LONGEST_SENTENCE = 5000  # bounds the memory for text with no stops
_SENTENCE_ENDS = {".", "!", "?", "。", "।"}


def sentences(text: str, tokens: Iterator[Span]) -> Iterator[list[Span]]:
    """Group tokens into sentences, which end at a stop before a space, or at a blank line."""
    sentence: list[Span] = []
    for start, end in tokens:
        if sentence:
            last = text[slice(*sentence[-1])]
            gap = text[sentence[-1][1] : start]
            ended = (gap and last in _SENTENCE_ENDS) or gap.count("\n") > 1
            if ended or len(sentence) == _LONGEST_SENTENCE:
                yield sentence
                sentence = []
        sentence.append((start, end))
    if sentence:
        yield sentence
