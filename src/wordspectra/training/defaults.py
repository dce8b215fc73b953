"""The defaults of `train`, where the command line can read them without loading the library."""

from typing import Literal, NamedTuple

MethodName = Literal["spectra", "hpca", "epca"]

METHOD: MethodName = "spectra"
DIM = 200
MIN_COUNT = 5


class MethodDefaults(NamedTuple):
    window: int
    contexts: int
    exponent: float


_PAPER = MethodDefaults(window=1, contexts=10_000, exponent=1.0)
BY_METHOD = {
    "spectra": MethodDefaults(window=8, contexts=50_000, exponent=0.1),
    "hpca": _PAPER,
    "epca": _PAPER,
}
