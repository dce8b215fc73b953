"""Features of a token from its characters: a convolution and its maximum (Ma and Hovy 2016)."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from torch import Tensor, nn

from wordspectra.tasks.convolution import TILE, WINDOW, MaxConvolution
from wordspectra.tasks.layers import Random, parameter
from wordspectra.tasks.token_runs import TokenRuns

_CHARACTER_WIDTH = 16
_EDGE = " " * (WINDOW // 2 + 1)


def alphabet_of(forms: Iterable[str]) -> str:
    """The characters that get their own vector: those of more than one form, and the space."""
    counts = Counter(character for form in forms for character in set(form))
    return "".join(sorted({" ", *(character for character, n in counts.items() if n > 1)}))


def spell(forms: Iterable[str]) -> TokenRuns:
    """The characters of each form, with its ends marked."""
    return TokenRuns.of(f"{_EDGE}{form}{_EDGE}" for form in forms)


class CharacterFeatures(nn.Module):
    """Characters outside the `alphabet` share one vector."""

    width = TILE

    def __init__(self, random: Random, alphabet: str) -> None:
        super().__init__()
        self._rows = {character: row for row, character in enumerate(alphabet, 1)}
        self.vectors = parameter(random, len(alphabet) + 1, _CHARACTER_WIDTH, spread=0.5)
        spread = (3 * WINDOW * _CHARACTER_WIDTH) ** -0.5
        self.filters = parameter(random, WINDOW * TILE, _CHARACTER_WIDTH, spread=spread)

    def forward(self, spellings: TokenRuns) -> Tensor:
        """Shape (forms, width), from what `spell` makes of the forms."""
        rows = np.array([self._rows.get(character, 0) for character in spellings.forms], np.uint32)
        ids = rows[spellings.ids]
        return MaxConvolution.apply(self.vectors, self.filters, ids, spellings.starts, 1)
