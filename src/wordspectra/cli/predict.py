"""`wordspectra predict`."""

from dataclasses import asdict
from itertools import chain
from typing import Annotated, Any

from cyclopts import Parameter

from wordspectra.cli.output import Force, note, show, show_json
from wordspectra.formats.text.textfile import ENCODING, read_text

_COLUMNS = {
    "sentiment": ("line", "label", "probability"),
    "ner": ("line", "start", "end", "label", "text"),
}


def run(
    model: str,
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    whole: bool = False,
    column: str | None = None,
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    force: Force = False,
    json: bool = False,
) -> None:
    """Apply a tuned network to text.

    Each line printed starts with the number of a text. Then come its label and that label's
    probability, or an entity's character offsets within the text, its type and its words.

    Parameters
    ----------
    model
        A file from `wordspectra tune --model`.
    file
        Raw text, with a text on each line; or a table; - is standard input.
    output
        Write the predictions to this table (.csv, .tsv or .parquet), in place of printing them.
    whole
        Take the whole file as one text.
    column
        The name or number (from 1) of a table's column of texts.
    header
        Whether a table's first row names its columns. By default, the row itself shows it.
    encoding
        The encoding of the file.
    threads
        How many cores to use. All, unless given.
    json
        Print JSON.
    """
    from wordspectra.formats.results import table_kind, write_table
    from wordspectra.formats.text.tables import is_table, read_text_column
    from wordspectra.runtime.outputs import Output, check_outputs
    from wordspectra.tasks.models import load_model

    loaded = load_model(model)
    kind = table_kind("a table of such predictions", *_COLUMNS[loaded.task])
    check_outputs((output, kind), inputs=[model, file], force=force)
    if whole:
        records = [read_text(file, encoding)]
    elif is_table(file) or column is not None:
        batches = read_text_column(file, column=column, encoding=encoding, header=header)
        records = [*chain.from_iterable(batches)]
    else:
        records = read_text(file, encoding).split("\n")
    texts = {number: text for number, text in enumerate(records, 1) if text.strip()}
    found = dict(zip(texts, loaded.predict(texts.values(), threads=threads), strict=True))
    rows = _rows(loaded.task, found)
    if output is not None:
        table = {name: [row[i] for row in rows] for i, name in enumerate(_COLUMNS[loaded.task])}
        write_table(Output(output, force=force), kind, table)
        note(f"Wrote {output}: {len(rows):,} predictions for {len(texts):,} texts")
    if json and loaded.task == "sentiment":
        show_json([{"line": n, **asdict(classes)} for n, classes in found.items()])
    elif json:
        show_json([{"line": n, "entities": [*map(asdict, each)]} for n, each in found.items()])
    elif output is None:
        for row in rows:
            show("  ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row))


def _rows(task: str, found: dict[int, Any]) -> list[tuple[Any, ...]]:
    if task == "sentiment":
        return [(n, best.label, best.probabilities[best.label]) for n, best in found.items()]
    return [(n, e.start, e.end, e.label, e.text) for n, entities in found.items() for e in entities]
