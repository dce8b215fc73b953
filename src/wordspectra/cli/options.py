"""Groups of options that several commands share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordspectra.errors import WordspectraError
from wordspectra.formats.textfile import ENCODING, Paths

# A lone hyphen is standard input.
CorpusPath = Annotated[str, Parameter(allow_leading_hyphen=True)]


def corpus_paths(arguments: Sequence[str]) -> Paths:
    """Marked as paths, so that a mistyped name is never taken for text."""
    if not arguments:
        raise WordspectraError("name a corpus: files, folders, or - for standard input")
    for argument in arguments:
        if argument.startswith("-") and argument != "-":
            raise WordspectraError(f"{argument} is not an option of this command (see --help)")
    return Paths(arguments)


def check_apart(output: str, inputs: Sequence[str]) -> None:
    """Refuse to write over an input, or into a folder that the next run would read it from."""
    target = Path(output).expanduser().resolve()
    for name in inputs:
        if target.is_relative_to(Path(name).expanduser().resolve()) and name != "-":
            raise WordspectraError(
                f"{output} would replace or join the input {name}: write it elsewhere"
            )


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Files:
    """How files become text.

    Attributes
    ----------
    encoding
        The encoding of files that have no byte-order mark.
    column
        The text column of a CSV, TSV, JSON Lines or Parquet file: a name, or a number from 1.
    """

    encoding: str = ENCODING
    column: str | None = None


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Reading(Files):
    """How files become words.

    Attributes
    ----------
    lowercase
        Lower-case every word. This is the default, except with --pretokenized.
    fold_digits
        Write every digit as 0.
    pretokenized
        Split at white space alone, and keep each token as it is.
    """

    lowercase: Annotated[bool | None, Parameter(negative="--no-lowercase")] = None
    fold_digits: bool | None = None
    pretokenized: bool | None = None


@Parameter(name="*", group="Resources")
@dataclass(frozen=True, kw_only=True)
class Resources:
    """What the work may use.

    Attributes
    ----------
    threads
        How many cores to use. All, unless given.
    memory
        A budget such as 2GB. Half of what the machine allows, unless given.
    scratch
        The folder for what does not fit in memory. The system's temporary folder, unless given.
    """

    threads: int | None = None
    memory: str | None = None
    scratch: str | None = None
