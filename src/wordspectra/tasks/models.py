"""A trained network with its vectors: applied to raw text, saved and loaded."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wordspectra.errors import WordspectraError, require_extra
from wordspectra.formats.container import grouped, read_container, write_container
from wordspectra.formats.stored_arrays import damaged
from wordspectra.formats.vectors.packed_words import PackedWords
from wordspectra.runtime.outputs import Output, PathLike
from wordspectra.runtime.threads import thread_count
from wordspectra.tasks.defaults import Task
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.token_runs import batches
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.spelling import Spelling
from wordspectra.vectors.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wordspectra.tasks.network import Network

KIND = "model"
VERSION = 2
_CHARACTERS_AT_ONCE = 8_000_000


def network_class(task: str) -> "type[Network[Any, Any]]":
    """The one place where torch is first imported."""
    require_extra("tasks", "torch")
    if task == "ner":
        from wordspectra.tasks.tagger import Tagger

        return Tagger
    from wordspectra.tasks.classifier import Classifier

    return Classifier


class Model:
    """What `tune` trains and `load_model` reads.

    Attributes:
        inputs: The files that it was trained on, which `save` will not replace.
    """

    def __init__(self, network: "Network[Any, Any]", inputs: Iterable[PathLike] = ()) -> None:
        self._network = network
        self.inputs = tuple(inputs)

    @property
    def task(self) -> Task:
        return self._network.task

    @property
    def labels(self) -> list[str]:
        """The entity types, or the classes."""
        return list(self._network.blueprint.labels)

    def predict(self, texts: str | Iterable[str], *, threads: int | None = None) -> Any:
        """The prediction for a raw text, or a list with one for each of many.

        Returns:
            For NER, a list of `Entity` (text, label, start, end), with offsets in characters.
            For sentiment, a `Classification` (label, probabilities).

        Raises:
            WordspectraError: If a text is not a string.
        """
        if isinstance(texts, str):
            return self.predict([texts], threads=threads)[0]
        if hasattr(texts, "columns"):
            raise WordspectraError("that is a whole table: pass its column of texts")
        texts = list(texts)
        for place, text in enumerate(texts):
            if not isinstance(text, str):
                raise WordspectraError(f"text {place} is {type(text).__name__}, not a string")
        self._network.threads = thread_count(threads)
        lengths = np.array([len(text) for text in texts], np.int64)
        parts = batches(np.arange(len(texts)), lengths, len(texts), _CHARACTERS_AT_ONCE)
        with self._network.repeatable():
            return [p for part in parts for p in self._network.apply_to([texts[i] for i in part])]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write one safetensors file, which holds the vectors too.

        Raises:
            WordspectraError: If a file other than a model is there, unless `force`.
        """
        vectors = self._network.table.lexicon.vectors
        arrays = {"matrix": vectors.matrix, "words": vectors.vocabulary.packed.array}
        spelling = vectors.spelling.arrays if vectors.spelling else {}
        arrays |= grouped(spelling=spelling, weights=self._network.weights())
        header = {"task": self.task, "settings": vectors.settings}
        header |= asdict(self._network.blueprint)
        write_container(Output(path, self.inputs, force), KIND, VERSION, header, arrays)

    def __repr__(self) -> str:
        return f"<Model: {self.task}, {self._network.blueprint.network} network, {self.labels}>"


def load_model(path: PathLike) -> Model:
    """Read a model that `tune --model` or `Model.save` wrote. The file holds no code.

    Returns:
        A model whose `predict` takes raw text.

    Raises:
        WordspectraError: If the file is not a model, is damaged, or is from a later release.

    Example:
        >>> from wordspectra import tune
        >>> vectors = Embeddings(["good", "bad"], [[1, 0], [0, 1]])
        >>> trained = tune(vectors, task="sentiment", train=[("good", "+"), ("bad", "-")] * 2)
        >>> path = getfixture("tmp_path") / "model.safetensors"
        >>> trained.model.save(path)
        >>> load_model(path).predict("Good!").label
        '+'
    """
    require_extra("tasks", "torch")
    container = read_container(Path(path).expanduser(), KIND, VERSION)
    header: dict[str, Any] = {"design": 1} | container.header
    arrays = container.arrays
    try:
        vectors = Embeddings(
            Vocabulary(PackedWords(arrays["words"].tobytes())),
            arrays["matrix"],
            settings=header["settings"],
            spelling=Spelling(table) if (table := dict(container.group("spelling"))) else None,
        )
        weights = container.group("weights")
        if (header["task"], header["format_version"]) == ("ner", 1):
            weights = {_name_since_version_2(name): values for name, values in weights.items()}
        return Model(network_class(header["task"]).restore(Lexicon(vectors), header, weights))
    except WordspectraError:
        raise
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        raise damaged(path, "its parts do not fit") from error


def _name_since_version_2(name: str) -> str:
    """A tagger of version 1 was its own one scorer."""
    name = name.replace("summary_padding", "context.padding")
    return name if name.startswith("table.") else f"scorers.0.{name}"
