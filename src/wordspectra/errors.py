"""How the library tells users about their mistakes."""

import re
import sys
import warnings
from importlib.util import find_spec

# Only these are respelt for Python, so that a user's own `--text` is not.
_SWITCHES = (
    "fold-digits force freeze half header keep-repeats lowercase minmax paragraphs phrases "
    "pretokenized projection quantize skip-unknown spelling together two-sided"
)
_WITH_VALUES = (
    "against align-to among antonyms aperture bins by case cluster column components contexts dev "
    "dim encoding epochs exclude exponent false-discovery-rate format group-by group-labels "
    "include kind label-column length limit map memory metadata method min-count neighbors network "
    "on order-by passages phrase-list poles popularity port power prior save-map scratch seed "
    "separator sequences start study synonyms task test threads top train unit where window"
)
_PREPOSITIONS = ("among", "by", "on", "where")  # which would melt into the sentence
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""
_QUOTATION_OR_OPTION = re.compile(
    rf"""(?<!\w)(?:{_QUOTED})(?!\w)
    | (?<![^\s(]) --(?P<negated>no-)?(?P<name>[a-z-]+) (?=[.,:;)]?(?:\s|$))
      (?:\ (?P<value>\d+(?:\.\d+)?(?=[.,:;)]?(?:\s|$)) | {_QUOTED}))?""",
    re.VERBOSE,
)


def _in_python(match: re.Match[str]) -> str:
    """`--min-count 5` as `min_count=5`, `--force` as `force=True`. Quotations stay as they are."""
    option, value = match["name"], match["value"]
    name = (option or "").replace("-", "_")
    if option in _SWITCHES.split():
        return f"{name}={not match['negated']}" + (f" {value}" if value else "")
    if option not in _WITH_VALUES.split() or match["negated"]:
        return match[0]
    if value:
        return f"{name}={value}"
    return f"`{name}`" if name in _PREPOSITIONS else name


class _Message(Exception):
    """Written with the command line's names for options, and shown in Python with Python's."""

    on_command_line = False

    def __str__(self) -> str:
        message = Exception.__str__(self)  # a KeyError's own would add quotes
        if self.on_command_line:
            return message
        return _QUOTATION_OR_OPTION.sub(_in_python, message)


class WordspectraError(_Message, ValueError):
    """A mistake in the input or the options. The message names the cause and the remedy."""


class WordspectraWarning(_Message, UserWarning):
    """The work went on, but there is something about the input that the user should know."""


def use_command_line_names() -> None:
    _Message.on_command_line = True


def warn(message: str) -> None:
    """Warn, in the name of the user's own line of code."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("wordspectra."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, WordspectraWarning, stacklevel=level)


def require_extra(extra: str, module: str) -> None:
    """Refuse, with the install command, unless the optional `module` can be imported."""
    if find_spec(module) is None:
        raise WordspectraError(
            f"this needs {module}, which is not installed: "
            f'run pip install ".[{extra}]" in the wordspectra checkout'
        )


def require_at_least(minimum: int, **options: float | None) -> None:
    """Refuse any option, given by its Python name, that is set below `minimum`."""
    for name, value in options.items():
        if value is not None and not value >= minimum:
            option = name.replace("_", "-")
            raise WordspectraError(f"--{option} must be at least {minimum}, not {value}")
