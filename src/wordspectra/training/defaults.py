"""The defaults of `train`, where the command line can read them without loading the library."""

from typing import Literal, NamedTuple

MethodName = Literal["spectra", "hpca", "epca"]

METHOD: MethodName = "spectra"
DIM = 200
MIN_COUNT = 5
BASKET_WINDOW = 20


class MethodDefaults(NamedTuple):
    window: int
    contexts: int


_PAPER = MethodDefaults(window=1, contexts=10_000)
BY_METHOD = {
    "spectra": MethodDefaults(window=6, contexts=50_000),
    "hpca": _PAPER,
    "epca": _PAPER,
}
