"""Train a task's network on word vectors, and score it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import numpy as np

from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.evaluation.tables import PrintedTable, Tabular
from wordspectra.formats.text.tables import Column
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.atomic import PathLike, atomic_write
from wordspectra.runtime.progress import showing_progress, stage
from wordspectra.runtime.threads import thread_count
from wordspectra.tasks.defaults import NETWORK, SEED, NetworkName, Task
from wordspectra.tasks.examples import Reader, Source, check_labels, hold_out, sibling
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.models import Model, network_class
from wordspectra.tasks.scores import Scores, Tally
from wordspectra.tasks.spreading import tuned_matrix
from wordspectra.vectors.embeddings import Embeddings, load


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

    def save_predictions(self, path: PathLike) -> None:
        """A label a line; for NER a tag a line, and a blank line after each sentence."""
        lines = (p if isinstance(p, str) else "\n".join(p) + "\n" for p in self.predictions)
        with atomic_write(path) as file:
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
    network: NetworkName = NETWORK,
    epochs: int | None = None,
    seed: int = SEED,
    column: Column | None = None,
    label_column: Column | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    progress: bool = False,
) -> Tuning:
    """Train a network for named entities or sentiment, fine-tuning the vectors unless `freeze`.

    The networks are those of Lebret and Collobert 2014, "Word Embeddings through Hellinger PCA".
    A seed gives the same result on any number of threads. `vectors` are not changed.

    Args:
        task: "ner", or "sentiment" for any classes of whole texts.
        train: A file, a folder, a named set (wnut17, sst2, imdb), or pairs: (tokens, tags) for
            NER and (text, label) for sentiment. So are `dev` and `test`.
        dev: Chooses the epoch. By default a named set's own, or else a slice of `train`.
        test: Scored once, at the end. By default a named set's own, or else none.
        network: "paper", or the stronger and slower "extended".
        epochs: By default the task's usual number, or more for a small training set.
        column: The name or number (from 1) of the column of texts or tokens.
        label_column: That of the labels or tags.
        encoding: Of the train, dev and test files.
    """
    for name, value, allowed in (("task", task, Task), ("network", network, NetworkName)):
        if value not in get_args(allowed):
            raise WordspectraError(f"--{name} is {' or '.join(get_args(allowed))}, not {value}")
    require_at_least(1, epochs=epochs)
    require_at_least(0, seed=seed)
    threads = thread_count(threads)
    architecture = network_class(task)
    from wordspectra.tasks.fitting import fit

    random = np.random.default_rng(seed)
    reader = Reader(task, column, label_column, encoding)
    with showing_progress(progress), architecture.repeatable():
        with stage("Reading", None, "sets") as advance:
            train_set = reader.read(train, "train")
            dev_set, test_set = (
                _read_optional(reader, sibling(train, split) if source is None else source, split)
                for source, split in ((dev, "dev"), (test, "test"))
            )
            check_labels(task, train_set, dev=dev_set, test=test_set)
            if dev_set is None:
                train_set, dev_set = hold_out(train_set, random)
            given = vectors if isinstance(vectors, Embeddings) else load(vectors)
            lexicon = Lexicon(given)
            net, train_data = architecture.prepare(lexicon, train_set, network, freeze, random)
            dev_data = net.encode(dev_set)
            advance(2)
        net.threads = threads
        epoch, dev_scores = fit(net, train_data, dev_data, epochs, random)
        scores = None
        predictions: list[Any] = []
        if test_set is not None:
            with stage("Testing", None, "sets"):
                scores, predictions = net.evaluate(net.encode(test_set))
    settings = {"task": task, "network": network, "freeze": freeze, "seed": seed}
    settings["epochs"] = len(dev_scores)

    def make_vectors() -> Embeddings:
        if freeze:
            return given
        shifts = net.table.shifts.detach().numpy()
        matrix = tuned_matrix(lexicon, net.blueprint.movable, shifts, net.table.updates)
        return given.with_matrix(matrix, {"step": "tune", **settings})

    model = Model(net)
    return Tuning(model, settings, net.metric, epoch, dev_scores, scores, predictions, make_vectors)


def _read_optional(reader: Reader, source: Source | None, split: str) -> list[Any] | None:
    return None if source is None else reader.read(source, split)
