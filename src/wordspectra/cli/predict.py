"""`wordspectra predict`."""

from dataclasses import asdict
from itertools import chain
from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.output import show, show_json
from wordspectra.formats.text.textfile import ENCODING, read_text


def run(
    model: str,
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    whole: bool = False,
    column: str | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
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
    whole
        Take the whole file as one text.
    column
        The name or number (from 1) of a table's column of texts.
    encoding
        The encoding of the file.
    threads
        How many cores to use. All, unless given.
    json
        Print JSON.
    """
    from wordspectra.formats.text.tables import is_table, read_text_column
    from wordspectra.tasks.models import load_model

    loaded = load_model(model)
    if whole:
        records = [read_text(file, encoding)]
    elif is_table(file) or column is not None:
        records = [*chain.from_iterable(read_text_column(file, column=column, encoding=encoding))]
    else:
        records = read_text(file, encoding).split("\n")
    texts = {number: text for number, text in enumerate(records, 1) if text.strip()}
    results = zip(texts, loaded.predict(texts.values(), threads=threads), strict=True)
    if loaded.task == "sentiment":
        if json:
            show_json([{"line": number, **asdict(found)} for number, found in results])
            return
        for number, found in results:
            show(f"{number}  {found.label}  {found.probabilities[found.label]:.3f}")
    elif json:
        show_json([{"line": n, "entities": [*map(asdict, found)]} for n, found in results])
    else:
        for number, entities in results:
            for entity in entities:
                show(f"{number}  {entity.start}  {entity.end}  {entity.label}  {entity.text}")
