"""Groups of options that several commands share."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from cyclopts import Parameter

from wordspectra import options
from wordspectra.errors import WordspectraError
from wordspectra.formats.text.textfile import Paths

# A lone hyphen is standard input.
CorpusPath = Annotated[str, Parameter(allow_leading_hyphen=True)]
_TYPED_AS = {options.Size: str, options.Location: str, options.Strings: list[str]}


def corpus_paths(arguments: Sequence[str]) -> Paths:
    """Marked as paths, so that a mistyped name is never taken for text."""
    if not arguments:
        raise WordspectraError("name a corpus: files, folders, or - for standard input")
    for argument in arguments:
        if argument.startswith("-") and argument != "-":
            raise WordspectraError(f"{argument} is not an option of this command (see --help)")
    return Paths(arguments)


def _on_command_line(group: type, title: str) -> Any:
    """A group of options as cyclopts reads it. One that may be None also gets a `--no-` form."""
    meanings, fields = options.descriptions(), {}
    for name, kind in group.__annotations__.items():
        flag = f"--{name.replace('_', '-')}"
        negative = flag.replace("--", "--no-") if kind == bool | None else ()
        parameter = Parameter(name=flag, negative=negative, help=meanings[name])
        fields[name] = Annotated[_TYPED_AS.get(kind, kind), parameter]
    declared = TypedDict(title, fields, total=False)  # type: ignore[misc]
    return Annotated[declared, Parameter(name="*", group=title)]


NONE_GIVEN: Any = MappingProxyType({})

if TYPE_CHECKING:
    Files = options.Files
    Reading = options.Reading
    Resources = options.Resources
else:
    Files = _on_command_line(options.Files, "Reading")
    Reading = _on_command_line(options.Reading, "Reading")
    Resources = _on_command_line(options.Resources, "Resources")
