"""A saved comparison, which answers for any word at once. It holds no running text."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wordspectra.analysis.estimation.change import Estimates
from wordspectra.analysis.results import Sources
from wordspectra.analysis.sampling.groups import Group
from wordspectra.formats.container import grouped, read_container, write_container
from wordspectra.formats.stored_arrays import damaged
from wordspectra.runtime.outputs import PathLike
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wordspectra.analysis.reports.ranking import Comparison

KIND = "comparison"
FORMAT_VERSION = 1
_SETTINGS = ("by", "unit", "false_discovery_rate", "splits")


def is_comparison_name(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".safetensors"


def write_comparison(comparison: "Comparison", path: PathLike) -> None:
    groups, vocabulary = comparison.groups, comparison.vocabulary
    header = {
        **{name: getattr(comparison, name) for name in _SETTINGS},
        "words": vocabulary.words,
        "groups": [{**group.facts(), "settings": group.vectors.settings} for group in groups],
    }
    arrays = grouped(
        words={"counts": comparison.counts, "documents": comparison.documents},
        estimates=comparison.estimates._asdict(),
        rows={str(n): vocabulary.rows(group.vectors.words) for n, group in enumerate(groups)},
        vectors={str(n): group.vectors.matrix for n, group in enumerate(groups)},
    )
    write_container(path, KIND, FORMAT_VERSION, header, arrays)


def read_comparison(path: PathLike) -> dict[str, Any]:
    """The fields of the `Comparison`."""
    container = read_container(path, KIND, FORMAT_VERSION)
    header, arrays = container.header, container.arrays
    try:
        vocabulary, counts = Vocabulary(header["words"]), arrays["words.counts"]
        groups = []
        for number, facts in enumerate(header["groups"]):
            rows, settings = arrays[f"rows.{number}"], facts.pop("settings")
            words = Vocabulary(vocabulary.at(rows.tolist()), counts[rows, number])
            vectors = Embeddings(words, np.asarray(arrays[f"vectors.{number}"]), settings=settings)
            groups.append(Group(**facts, vectors=vectors))
        return {
            **{name: header[name] for name in _SETTINGS},
            **container.group("words"),
            "sources": Sources([], Path(path).stat().st_mode),
            "groups": groups,
            "vocabulary": vocabulary,
            "estimates": Estimates(**container.group("estimates")),
        }
    except (LookupError, TypeError) as error:
        raise damaged(path, "a part of it is missing") from error
