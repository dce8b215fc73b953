"""Train a task's network on word vectors, and score it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import numpy as np

from wordspectra.errors import WordspectraError, require_at_least, require_extra
from wordspectra.evaluation.tables import PrintedTable, Tabular
from wordspectra.formats.text.table import Column
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.atomic import atomic_write
from wordspectra.runtime.outputs import Kind, Output, PathLike
from wordspectra.runtime.progress import showing_progress, stage
from wordspectra.runtime.threads import thread_count
from wordspectra.tasks.defaults import NETWORKS, SEED, NetworkName, Task
from wordspectra.tasks.examples import Reader, Sets, Source, hold_out
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.models import Model, network_class
from wordspectra.tasks.scores import Scores, Tally
from wordspectra.tasks.spreading import tuned_matrix
from wordspectra.vectors.embeddings import Embeddings, as_embeddings


@dataclass(frozen=True, repr=False, eq=False)
class Tuning(Tabular):
    """What `tune` returns. Scores are in percent.

    Attributes:
        model: Applies to raw text, and can be saved.
        settings: The task, network, freeze, seed and epochs of the run.
        metric: "f1" or "accuracy".
        epoch: The one that was kept, from 1.
        dev_scores: The score on the dev set after each epoch.
        test: The scores on the test set, overall and by label; None if there was no test set.
        predictions: For the test set: a list of IOB2 tags for each sentence, or a label a text.
    """

    model: Model
    settings: dict[str, Any]
    metric: str
    epoch: int
    dev_scores: list[float]
    test: Scores | None
    predictions: list[Any]
    _make_vectors: Callable[[], Embeddings]

    @property
    def score(self) -> float | None:
        """Entity F1 or accuracy on the test set."""
        return self.test.value if self.test else None

    @cached_property
    def vectors(self) -> Embeddings:
        """The tuned vectors of the whole vocabulary. If frozen, the given ones."""
        return self._make_vectors()

    def save_predictions(self, path: PathLike, *, force: bool = False) -> None:
        """Write a label a line; for NER a tag a line, and a blank line after each sentence.

        Raises:
            WordspectraError: If any other file than such a list is there, unless `force`.
        """
        lines = (p if isinstance(p, str) else "\n".join(p) + "\n" for p in self.predictions)
        output = Output(path, self.model.inputs, force)
        with atomic_write(output, predictions_kind(self.model.labels)) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())

    def to_dict(self) -> dict[str, Any]:
        result = {**self.settings, "epoch": self.epoch, "dev_scores": self.dev_scores}
        result |= {"metric": self.metric, "score": self.score}
        if self.test:
            overall = self.test.overall.as_dict()
            result |= overall if self.metric == "f1" else {"accuracy": self.score}
            result["by_label"] = {k: tally.as_dict() for k, tally in self.test.by_label.items()}
        return result

    def parts(self) -> list[PrintedTable | str]:
        metric = "F1" if self.metric == "f1" else self.metric
        dev = (
            f"dev {metric} {self.dev_scores[self.epoch - 1]:.2f} "
            f"at epoch {self.epoch} of {len(self.dev_scores)}"
        )
        if self.test is None:
            return [dev]
        rows = [_row(*item) for item in (*self.test.by_label.items(), ("all", self.test.overall))]
        table = PrintedTable(["", "precision", "recall", "F1", "support"], rows)
        return [table, f"test {metric} {self.score:.2f} ({dev})"]


def predictions_kind(labels: Collection[str]) -> Kind:
    """What `save_predictions` writes for these labels, for the guard of outputs."""
    allowed = {"", "O", *(prefix + label for label in labels for prefix in ("", "B-", "I-"))}

    def matches(path: Path) -> bool:
        with path.open(encoding="utf-8", errors="replace") as file:
            return all(line.rstrip("\n") in allowed for line in file)

    return Kind("a list of predictions with these labels", matches)


def _row(label: str, tally: Tally) -> list[str]:
    percents = (f"{value:.2f}" for value in (tally.precision, tally.recall, tally.f1))
    return [label, *percents, f"{tally.support:,}"]


def tune(
    vectors: Embeddings | PathLike,
    *,
    task: Task,
    train: Source,
    dev: Source | None = None,
    test: Source | None = None,
    freeze: bool = False,
    network: NetworkName | None = None,
    epochs: int | None = None,
    seed: int = SEED,
    column: Column | None = None,
    label_column: Column | None = None,
    header: bool | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    progress: bool = False,
) -> Tuning:
    """Train a network for named entities or sentiment, fine-tuning the vectors unless `freeze`.

    The networks are those of Lebret and Collobert 2014, "Word Embeddings through Hellinger PCA".
    A seed gives the same result on any number of threads. `vectors` are not changed.

    Args:
        vectors: Word vectors, or a file of them in any format.
        task: "ner", or "sentiment" for any classes of whole texts.
        train: A file, a folder, a named set (wnut17, sst2, imdb), or pairs: (tokens, tags) for
            NER and (text, label) for sentiment. So are `dev` and `test`.
        dev: Chooses the epoch. By default a named set's own, or else a slice of `train`.
        test: Scored once, at the end. By default a named set's own, or else none.
        freeze: Leave the vectors as they are.
        network: "paper" to compare vectors, or "extended" for the best predictions. By default
            "paper" for NER and "extended" for sentiment.
        epochs: By default the network's usual number, or more for a small training set.
        seed: Sets the starting weights, the order of examples and the dropout.
        column: The name or number (from 1) of the column of texts or tokens.
        label_column: The name or number of the column of labels or tags.
        header: Whether a table's first row names its columns. By default, the row itself shows it.
        encoding: The encoding of the train, dev and test files.
        threads: How many cores to use. By default, all.
        progress: Draw progress bars.

    Returns:
        The `model`, the tuned `vectors`, the test `score` and `predictions`. It prints as a table.

    Raises:
        WordspectraError: If a set cannot be read, its labels cannot be learnt, or PyTorch is not
            installed.

    Example:
        >>> vectors = Embeddings(["good", "fine", "bad"], [[1, 0], [1, 0.1], [0, 1]])
        >>> examples = [("good", "+"), ("bad", "-")] * 2
        >>> result = tune(vectors, task="sentiment", train=examples, test=[("fine", "+")])
        >>> result.score, result.model.predict("Bad.").label
        (100.0, '-')
    """
    require_extra("tasks", "torch")
    _require_choice("--task", task, Task)
    sets = Reader(task, column, label_column, header, encoding).read_sets(train, dev, test)
    return tune_on(vectors, sets, freeze, network, epochs, seed, threads, progress)


def tune_on(
    vectors: Embeddings | PathLike,
    sets: Sets,
    freeze: bool,
    network: NetworkName | None,
    epochs: int | None,
    seed: int,
    threads: int | None,
    progress: bool,
) -> Tuning:
    """`tune`, on sets that have been read."""
    network = NETWORKS[sets.task] if network is None else network
    _require_choice("--network", network, NetworkName)
    require_at_least(1, epochs=epochs)
    require_at_least(0, seed=seed)
    threads = thread_count(threads)
    architecture = network_class(sets.task)
    from wordspectra.tasks.fitting import fit

    random = np.random.default_rng(seed)
    with showing_progress(progress), architecture.repeatable():
        with stage("Preparing", None, "sets"):
            train, dev = (sets.train, sets.dev) if sets.dev else hold_out(sets.train, random)
            given = as_embeddings(vectors)
            lexicon = Lexicon(given)
            net, train_data = architecture.prepare(lexicon, train, network, freeze, random, threads)
            net.threads = threads
            dev_data = net.encode(dev)
        is_slice = sets.dev is None and dev is not train
        # An early epoch that leads on a small slice by under its standard error is seldom better.
        tolerance = 50 / len(dev) ** 0.5 if is_slice and network == "extended" else 0
        epoch, dev_scores = fit(net, train_data, dev_data, epochs, random, tolerance)
        scores = None
        predictions: list[Any] = []
        if sets.test is not None:
            with stage("Testing", None, "sets"):
                scores, predictions = net.evaluate(net.encode(sets.test))
    settings = {"task": sets.task, "network": network, "freeze": freeze, "seed": seed}
    settings["epochs"] = len(dev_scores)

    def make_vectors() -> Embeddings:
        if freeze:
            return given
        shifts = net.table.shifts.detach().numpy()
        matrix = tuned_matrix(lexicon, net.blueprint.movable, shifts, net.table.updates)
        return given.with_matrix(matrix, {"step": "tune", **settings})

    model = Model(net, [*given.inputs, *sets.files])
    return Tuning(model, settings, net.metric, epoch, dev_scores, scores, predictions, make_vectors)


def _require_choice(option: str, value: str, choices: Any) -> None:
    if value not in get_args(choices):
        raise WordspectraError(f"{option} is {' or '.join(get_args(choices))}, not {value}")
