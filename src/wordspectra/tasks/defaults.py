"""The options of `tune` and their defaults, importable without torch."""

from typing import Literal

Task = Literal["ner", "sentiment"]
NetworkName = Literal["paper", "extended"]

# For classes of text, the extended network is the faster as well as the better.
NETWORKS: dict[Task, NetworkName] = {"ner": "paper", "sentiment": "extended"}
SEED = 0
