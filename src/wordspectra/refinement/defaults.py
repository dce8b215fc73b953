"""Defaults of `refine` and `sweep`."""

from typing import Literal, get_args

ManifoldMethod = Literal["lle", "mlle", "isomap"]
LinearMethod = Literal["center", "abtt", "conceptor", "whiten"]
Method = Literal["auto", ManifoldMethod, LinearMethod]
Study = Literal["dim", "length", "start", "neighbors", "average"]

METHOD: Method = "auto"
MANIFOLD_METHOD: ManifoldMethod = "lle"
# The settings of Hasan and Curry (2017).
START = 7000
LENGTH = 1001
NEIGHBORS = 1000
STUDIES: tuple[Study, ...] = get_args(Study)
SWEEP_SETS = ("ws353", "rg65")

FEW_NEIGHBORS = 100
COMPONENTS = 2
APERTURE = 2.0
POWER = 0.5
MAX_LENGTH = 20_000
MAX_ISOMAP_LENGTH = 5_000
