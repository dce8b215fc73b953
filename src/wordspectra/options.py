"""The options that every function and command that reads text takes, declared once."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, TypedDict, cast, get_args

from wordspectra.runtime.atomic import PathLike

if TYPE_CHECKING:
    from wordspectra.corpus.encoded import Corpus

Size = int | str | None
Location = PathLike | None
Strings = str | Sequence[str] | None
Splitter = Callable[[str], Iterable[str]]
# Paths, an encoded corpus, or the texts themselves: strings, or lists of tokens.
type Text = PathLike | Corpus | Iterable[PathLike | Iterable[str] | None]


class Files(TypedDict, total=False):
    """How files become documents.

    Attributes:
        encoding: The encoding of files that have no byte-order mark. By default UTF-8.
        include: Read only the files of a folder or archive that match this pattern, such as
            '*.txt'. May be repeated.
        column: The text column of a table: a name, or a number from 1.
        header: Whether the first row of a CSV or TSV file names its columns. By default this is
            judged from the file.
        paragraphs: Whether a paragraph runs on over line ends, up to a blank line. By default,
            lines are joined only in prose that is wrapped at a margin.
        keep_repeats: Count every copy of a long line, not only the first.
        metadata: A table with a row for each file, which one of its columns names.
        where: Keep only the documents whose metadata meets a condition, such as 'year>=1880'.
            May be repeated.
        separator: Read each line as a basket of items with this between them, such as a comma.
        group_by: Read a table as an event log, with a session for each value of this column.
        order_by: The column that orders each session's events. Without it they are a basket.
    """

    encoding: str
    include: Strings
    column: str | None
    header: bool | None
    paragraphs: bool | None
    keep_repeats: bool
    metadata: Location
    where: Strings
    separator: str | None
    group_by: str | None
    order_by: str | None


class Words(TypedDict, total=False):
    """How text becomes words.

    Attributes:
        lowercase: Lower-case every word. This is the default, unless the text is already tokens.
        fold_digits: Write every digit as 0.
        pretokenized: Split at white space alone, and keep each token as it is.
    """

    lowercase: bool | None
    fold_digits: bool
    pretokenized: bool


class Resources(TypedDict, total=False):
    """What the work may use.

    Attributes:
        threads: How many cores to use. By default, all.
        memory: A budget such as 2GB. By default, half of what the machine allows.
        scratch: The folder for what does not fit in memory. By default, the temporary folder.
    """

    threads: int | None
    memory: Size
    scratch: Location


class Reading(Files, Words, total=False):
    """The options that both the command line and Python have for reading."""


class Options(Reading, Resources, total=False):
    """All of the above, and those that only Python has.

    Attributes:
        tokenizer: A function from a line to its tokens, in place of the built-in rules.
        progress: Draw progress bars.
    """

    tokenizer: Splitter | None
    progress: bool


def descriptions() -> dict[str, str]:
    """What each option means, from the docstrings above."""
    text = "\n".join(inspect.getdoc(group) or "" for group in (Files, Words, Resources, Options))
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", text, re.MULTILINE)
    return {name: " ".join(meaning.split()) for name, meaning in entries}


def only(group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of one group that are set."""
    names = group.__annotations__
    return {name: value for name, value in options.items() if name in names and value is not None}


def several(value: Strings) -> list[str]:
    """The values of an option that may be given once or repeated."""
    return [value] if isinstance(value, str) else list(value or ())


def takes_options[Function: Callable[..., Any]](function: Function) -> Function:
    """Spell out `**options: Unpack[...]` for `help()`, and refuse a name that is not there."""
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    declared = get_args(rest.annotation)[0].__annotations__
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in declared.items()
    ]
    signature = signature.replace(parameters=[*own, *added])

    @wraps(function)
    def checked(*arguments: Any, **options: Any) -> Any:
        for name in options.keys() - signature.parameters.keys():
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        return function(*arguments, **options)

    meanings = descriptions()
    listed = "".join(f"\n    {name}: {meanings[name]}" for name in declared)
    checked.__doc__ = f"{inspect.getdoc(function)}\n\nReading and resource options:{listed}"
    checked.__signature__ = signature  # type: ignore[attr-defined]
    return cast(Function, checked)
