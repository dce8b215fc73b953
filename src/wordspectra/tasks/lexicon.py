"""From a task's tokens to the vectors' words, and to a stand-in where the vectors lack one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import regex

from wordspectra.arrays import Floats
from wordspectra.tasks.token_runs import TokenRuns
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.segmenting import CLITICS, treebank_tokens

# Rows come in order of frequency, so these are the ones that text mostly uses.
_ROWS_FOR_SCALE = 50_000
_MARKS = r"[\p{P}\p{S}]+"


class Lexicon:
    """The vectors as a network sees them: each dimension at mean 0 and variance 1."""

    def __init__(self, vectors: Embeddings) -> None:
        self.vectors = vectors
        self._known = set(vectors.words)
        self._rules = vectors.tokenizer
        self._cased = replace(self._rules, lowercase=False)
        self._folding = replace(self._rules, lowercase=True, fold_digits=True)
        self._has_rules = "tokenizer" in vectors.settings
        self._clitics = self._known.issuperset(CLITICS)
        common = np.asarray(vectors.matrix[:_ROWS_FOR_SCALE], np.float64)
        spread = common.std(axis=0)
        self._mean = common.mean(axis=0).astype(np.float32)
        self.scale = np.where(spread > 1e-6 * spread.max(), spread, 1).astype(np.float32)

    def __contains__(self, word: str) -> bool:
        return word in self._known

    def word(self, token: str) -> str:
        """The vectors' spelling of a token. One that they lack loses its capitals and digits."""
        if token in self._known:
            return token
        cased, normal = self._cased.normalize(token), self._rules.normalize(token)
        for spelling in (cased, normal, normal.lower(), normal.capitalize(), normal.upper()):
            if spelling in self._known:
                return spelling
        return self._folding.normalize(token)

    def read(self, texts: Sequence[str], marks: bool = False) -> TokenRuns:
        """The words of raw texts, cut as the vectors' own text was.

        With `marks`, punctuation and symbols that those rules drop are tokens too.
        """
        pattern = self._rules.pattern
        if marks:
            pattern = regex.compile(rf"{pattern.pattern}|{_MARKS}", pattern.flags)
        spelling = cache(self.word)

        def is_known(token: str) -> bool:
            return spelling(token) in self._known

        def words_of(chunk: str) -> Iterable[str]:
            if chunk.isalpha() and chunk.isascii():
                return [spelling(chunk)]
            if self._has_rules or chunk.isalpha():
                return map(spelling, pattern.findall(chunk, concurrent=False))
            # Another tool made these vectors: keep the punctuation and compounds that they hold.
            tokens = treebank_tokens(chunk, is_known, self._rules, clitics=self._clitics)
            return map(spelling, tokens)

        return TokenRuns.split(texts).respelt(words_of)

    def standardized(self, rows: Floats) -> Floats:
        return (np.asarray(rows, np.float32) - self._mean) / self.scale

    def embed(self, words: Sequence[str]) -> Floats:
        """Shape (words, dim). A word that the vectors lack gets the mean of its known parts
        (well-known, U.S.), or else a guess from its spelling, or else zeros."""
        parts = TokenRuns.of(map(self._known_parts, words))
        part_vectors = self.vectors.matrix[self.vectors.vocabulary.rows(parts.forms)]
        lengths = np.diff(parts.starts)
        found = lengths > 0
        result = np.zeros((len(words), self.vectors.dim), np.float32)
        sums = np.add.reduceat(self.standardized(part_vectors)[parts.ids], parts.starts[:-1][found])
        result[found] = sums / lengths[found, None].astype(np.float32)
        if self.vectors.spelling is not None and not found.all():
            lacking = np.flatnonzero(~found)
            guesses = self.vectors.spelling.guess([words[place] for place in lacking.tolist()])
            guessed = guesses.any(axis=1)
            result[lacking[guessed]] = self.standardized(guesses[guessed])
        return result

    def _known_parts(self, word: str) -> list[str]:
        if word in self._known:
            return [word]
        if word.isascii() and word.isalpha():  # it has no parts
            return []
        parts = map(self.word, Tokenizer()(word.replace("'", " ")))
        return [part for part in parts if part in self._known]
