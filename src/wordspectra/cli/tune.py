"""`wordspectra tune`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.output import on_terminal, show, show_json
from wordspectra.errors import WordspectraError, require_extra
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.atomic import check_writable
from wordspectra.tasks.defaults import NETWORK, SEED, NetworkName, Task


def run(
    vectors: str,
    /,
    *,
    task: Task,
    train: Annotated[str, Parameter(allow_leading_hyphen=True)],
    dev: str | None = None,
    test: str | None = None,
    freeze: bool = False,
    network: NetworkName = NETWORK,
    epochs: int | None = None,
    seed: int = SEED,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    format: str | None = None,
    model: str | None = None,
    predictions: str | None = None,
    neighbors_of: tuple[str, ...] = (),
    column: str | None = None,
    label_column: str | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """Train a named-entity or sentiment network on vectors.

    Parameters
    ----------
    vectors
        A file of vectors, in any format.
    task
        Entities from CoNLL files, or any classes of whole texts.
    train
        A file, a folder with one inside it for each label, or wnut17, sst2 or imdb.
    dev
        Chooses the epoch. By default a named set's own, or else a slice of train.
    test
        Scored once, at the end. By default a named set's own.
    freeze
        Leave the vectors as they are.
    network
        The paper's, or a stronger and slower one.
    epochs
        By default the task's usual number, or more for a small training set.
    seed
        The same seed gives the same result.
    output
        Write the tuned vectors of the whole vocabulary here.
    format
        The format of those vectors, if not the one that their extension implies.
    model
        Save the network here, for `wordspectra predict`.
    predictions
        Write the test predictions here: an IOB2 tag or a label on each line.
    neighbors_of
        List this word's neighbours before and after tuning. Repeat it for more.
    column
        The name or number (from 1) of the column of texts or tokens.
    label_column
        The name or number of the column of labels or tags.
    encoding
        The encoding of the train, dev and test files.
    threads
        How many cores to use. All, unless given.
    json
        Print JSON.
    """
    require_extra("tasks", "torch")
    from wordspectra.formats.vectors.files import check_output
    from wordspectra.tasks.examples import sibling
    from wordspectra.tasks.neighbors import before_and_after
    from wordspectra.tasks.tuning import tune
    from wordspectra.vectors.embeddings import load

    if predictions is not None and test is None and not sibling(train, "test"):
        raise WordspectraError("--predictions are those for the test set: give --test")
    _check_distinct(
        {"the vectors": vectors, "--train": train, "--dev": dev, "--test": test},
        {"--output": output, "--model": model, "--predictions": predictions},
    )
    if output is not None:
        check_output(output, format)
    for path in (model, predictions):
        if path is not None:
            check_writable(path)
    given = load(vectors)
    for word in neighbors_of:
        if word not in given:
            raise WordspectraError(f"--neighbors-of {word}: that word is not in the vocabulary")
    result = tune(
        given,
        task=task,
        train=train,
        dev=dev,
        test=test,
        freeze=freeze,
        network=network,
        epochs=epochs,
        seed=seed,
        column=column,
        label_column=label_column,
        encoding=encoding,
        threads=threads,
        progress=on_terminal(),
    )
    if model is not None:
        result.model.save(model)
    if predictions is not None:
        result.save_predictions(predictions)
    if output is not None:
        result.vectors.save(output, format=format)
    facts, lines = result.to_dict(), result.lines()
    if neighbors_of:
        table = before_and_after(given, result.vectors, neighbors_of, threads=threads)
        facts["neighbors"], lines = table.to_list(), table.lines() + lines
    if json:
        show_json(facts)
    else:
        for line in lines:
            show(line)


def _check_distinct(inputs: dict[str, str | None], outputs: dict[str, str | None]) -> None:
    taken = {Path(path).expanduser().resolve(): name for name, path in inputs.items() if path}
    for option, path in outputs.items():
        if (
            path
            and (other := taken.setdefault(Path(path).expanduser().resolve(), option)) != option
        ):
            raise WordspectraError(f"{option} {path} would overwrite {other}: name another file")
