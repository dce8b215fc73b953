"""`wordspectra tune`."""

from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.output import Force, on_terminal, show, show_json
from wordspectra.errors import WordspectraError, require_extra
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.outputs import check_outputs
from wordspectra.tasks.defaults import SEED, NetworkName, Task


def run(
    vectors: str,
    /,
    *,
    task: Task,
    train: Annotated[str, Parameter(allow_leading_hyphen=True)],
    dev: str | None = None,
    test: str | None = None,
    freeze: bool = False,
    network: NetworkName | None = None,
    epochs: int | None = None,
    seed: int = SEED,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    format: str | None = None,
    model: str | None = None,
    predictions: str | None = None,
    neighbors_of: tuple[str, ...] = (),
    column: str | None = None,
    label_column: str | None = None,
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    force: Force = False,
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
        The paper's, to compare vectors, or the extended one, for the best predictions. By default
        paper for ner and extended for sentiment.
    epochs
        By default the network's usual number, or more for a small training set.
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
    header
        Whether a table's first row names its columns. By default, the row itself shows it.
    encoding
        The encoding of the train, dev and test files.
    threads
        How many cores to use. All, unless given.
    json
        Print JSON.
    """
    require_extra("tasks", "torch")
    from wordspectra.formats.container import stored_kind
    from wordspectra.formats.vectors.files import vectors_kind
    from wordspectra.runtime.memory import reuse_freed_memory
    from wordspectra.tasks.examples import Reader
    from wordspectra.tasks.models import KIND
    from wordspectra.tasks.neighbors import before_and_after
    from wordspectra.tasks.tuning import predictions_kind, tune_on
    from wordspectra.vectors.embeddings import load

    reuse_freed_memory()
    sets = Reader(task, column, label_column, header, encoding).read_sets(train, dev, test)
    if predictions is not None and sets.test is None:
        raise WordspectraError("--predictions are those for the test set: give --test")
    check_outputs(
        (output, vectors_kind(format)),
        (model, stored_kind(KIND)),
        (predictions, predictions_kind(sets.labels)),
        inputs=[vectors, *sets.files],
        force=force,
    )
    given = load(vectors)
    for word in neighbors_of:
        if word not in given:
            raise WordspectraError(f"--neighbors-of {word}: that word is not in the vocabulary")
    result = tune_on(given, sets, freeze, network, epochs, seed, threads, on_terminal())
    if model is not None:
        result.model.save(model, force=force)
    if predictions is not None:
        result.save_predictions(predictions, force=force)
    if output is not None:
        result.vectors.save(output, format=format, force=force)
    facts, lines = result.to_dict(), result.lines()
    if neighbors_of:
        table = before_and_after(given, result.vectors, neighbors_of, threads=threads)
        facts["neighbors"], lines = table.to_list(), table.lines() + lines
    if json:
        show_json(facts)
    else:
        for line in lines:
            show(line)
