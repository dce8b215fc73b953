"""Features of a token from its characters: a convolution and its maximum (Ma and Hovy 2016)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from wordspectra.arrays import Ints
from wordspectra.tasks.convolution import TILE, WINDOW, MaxConvolution
from wordspectra.tasks.layers import Random, parameter, pick
from wordspectra.tasks.token_runs import TokenRuns, members

_CHARACTER_WIDTH = 16
_EDGE = " " * (WINDOW // 2 + 1)


def alphabet_of(forms: Sequence[str]) -> str:
    """The characters that get their own vector: those of more than one form, and the space."""
    counts = Counter(character for form in forms for character in set(form))
    return "".join(sorted({" ", *(character for character, n in counts.items() if n > 1)}))


class CharacterFeatures(nn.Module):
    """Characters outside the `alphabet` share one vector."""

    width = TILE

    def __init__(self, random: Random, alphabet: str) -> None:
        super().__init__()
        self._rows = {character: row for row, character in enumerate(alphabet, 1)}
        self.vectors = parameter(random, len(alphabet) + 1, _CHARACTER_WIDTH, spread=0.5)
        spread = (3 * WINDOW * _CHARACTER_WIDTH) ** -0.5
        self.filters = parameter(random, WINDOW * TILE, _CHARACTER_WIDTH, spread=spread)

    def spell(self, forms: Sequence[str]) -> tuple[Ints, Ints]:
        """The row of each character of each form, and where each form starts."""
        spelt = TokenRuns.of(f"{_EDGE}{form}{_EDGE}" for form in forms)
        rows = np.array([self._rows.get(character, 0) for character in spelt.forms], np.uint32)
        return rows[spelt.ids], spelt.starts

    def forward(self, spellings: tuple[Ints, Ints], forms: Ints) -> Tensor:
        """Shape (forms, width)."""
        rows, starts = spellings
        distinct, place = np.unique(forms, return_inverse=True)
        positions, starts = members(starts, distinct)
        peaks = MaxConvolution.apply(self.vectors, self.filters, rows[positions], starts, 1)
        return pick(peaks, place)
