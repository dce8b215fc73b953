"""The options of `tune` and their defaults, importable without torch."""

from typing import Literal

Task = Literal["ner", "sentiment"]
NetworkName = Literal["paper", "extended"]

NETWORK: NetworkName = "paper"
SEED = 0
