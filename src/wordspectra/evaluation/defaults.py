"""Defaults of `evaluate`."""

from typing import Literal

Case = Literal["ignore", "exact"]
SetKind = Literal["pairs", "analogies", "synonyms", "categories", "sentences"]

SIMILARITY_SETS = ("ws353", "rg65", "men", "simlex999", "rw", "mturk771", "simverb3500")
SETS = (*SIMILARITY_SETS, "google", "msr")
CASE: Case = "ignore"
TOP = 30_000
