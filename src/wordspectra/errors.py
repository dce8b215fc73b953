"""How the library tells users about their mistakes."""

import re
import warnings
from importlib.util import find_spec

_OPTION = re.compile(r"(?<![^\s(])--(no-)?([a-z][a-z-]*)")


class _Message(Exception):
    """Written with the command line's names for options, and shown in Python with Python's."""

    on_command_line = False

    def __str__(self) -> str:
        message = str(self.args[0])
        if self.on_command_line:
            return message
        return _OPTION.sub(lambda m: m[2].replace("-", "_") + ("=False" if m[1] else ""), message)


class WordspectraError(_Message, ValueError):
    """A mistake in the input or the options. The message names the cause and the remedy."""


class WordspectraWarning(_Message, UserWarning):
    """The work went on, but there is something about the input that the user should know."""


def use_command_line_names() -> None:
    _Message.on_command_line = True


def warn(message: str) -> None:
    warnings.warn(message, WordspectraWarning, stacklevel=3)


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
