"""What the page asks of a corpus. Each answer comes from the function that its command calls."""

from collections.abc import Callable
from functools import lru_cache
from threading import Lock
from typing import Any

from wordspectra.analysis.comparison import compare
from wordspectra.analysis.concordance import concordance
from wordspectra.analysis.evidence import why
from wordspectra.analysis.study import study
from wordspectra.corpus.encoded import Corpus
from wordspectra.errors import WordspectraError
from wordspectra.explorer.columns import grouping_columns
from wordspectra.explorer.panels import Json
from wordspectra.explorer.takeaway import with_table
from wordspectra.options import Resources

_CONTEXTS, _PASSAGES = 8, 2
_RANKED = 20
_KEPT_ANSWERS, _KEPT_STUDIES = 32, 3


class Questions:
    """A corpus under a name, and the slow answers about it that have been worked out so far."""

    def __init__(self, name: str, corpus: Corpus, window: int, resources: Resources) -> None:
        self.about = {"name": name, "words": corpus.word_count, "columns": grouping_columns(corpus)}
        self._why = _once(
            lambda a, b: why(
                corpus, a, b, top=_CONTEXTS, passages=_PASSAGES, window=window, **resources
            ),
            _KEPT_ANSWERS,
        )
        self._concordance = _once(
            lambda word, top: concordance(corpus, word, passages=top, **resources), _KEPT_ANSWERS
        )
        self.study = _once(
            lambda by, bins, unit: study(corpus, by=by, bins=bins, unit=unit, **resources),
            _KEPT_STUDIES,
        )
        self._compare = _once(lambda *grouping: compare(self.study(*grouping)), _KEPT_STUDIES)

    def why(self, a: str, b: str) -> Json:
        return with_table(self._why(a, b))

    def concordance(self, word: str, top: int) -> Json:
        return {**with_table(self._concordance(word, top)), "top": top}

    def course(self, word: str | None, *grouping: str | None) -> Json:
        """The words that differ most between the groups, and the course of `word`, if given."""
        comparison = self._compare(*grouping)
        answer = {"ranking": with_table(comparison.select(top=_RANKED))}
        if word:
            try:
                answer["course"] = with_table(comparison.select([word]))
            except WordspectraError as error:
                answer["course"] = {"error": str(error)}
        return answer


def _once[Answer](function: Callable[..., Answer], kept: int) -> Callable[..., Answer]:
    """Keep the latest results. Calls take turns, so a reload waits for the work that is running."""
    cached, lock = lru_cache(kept)(function), Lock()

    def call(*arguments: Any) -> Answer:
        with lock:
            return cached(*arguments)

    return call
