"""The `wordspectra` command. Each subcommand is the function `run` in the module of its name."""

import atexit
import gc
import logging
import sys
import warnings
from contextlib import suppress
from typing import Any, NoReturn

from cyclopts import App, CycloptsError, Group, Parameter

from wordspectra import __version__
from wordspectra.cli.output import note
from wordspectra.cli.streams import drop_unwritable_output, prepare_streams, unwind_on_signals
from wordspectra.errors import WordspectraError, use_command_line_names

COMMANDS = {
    "Make vectors": {
        "demo": "Train on English that is already on this machine, and show the result.",
        "train": "Make word vectors from text.",
        "encode": "Save text as token ids, to train on it again without reading it.",
        "phrases": "List the collocations in a corpus, such as new york.",
        "infer": "Place a new word or phrase from text in which it occurs.",
    },
    "Use vectors": {
        "nearest": "List the nearest neighbours of words.",
        "analogy": "A is to B as C is to what?",
        "explore": "Look at vectors in the browser.",
        "convert": "Write vectors in another format.",
        "info": "Describe a file of vectors, a corpus or a model.",
    },
    "Ask a corpus": {
        "concordance": "Quote the uses of a word or phrase, with their places.",
        "why": "Show the contexts and passages that make two words close.",
        "compare": "Rank the words whose use differs most between groups, or two corpora.",
        "axis": "Place words between two poles, overall or by group.",
    },
    "Score and improve vectors": {
        "evaluate": "Score vectors on similarity, analogies, synonyms and more.",
        "refine": "Improve vectors by re-embedding them.",
        "sweep": "Set re-embedding settings against scores.",
        "tune": "Train a named-entity or sentiment network on vectors.",
        "predict": "Apply a tuned network to text.",
    },
}


def _app() -> App:
    app = App(
        name="wordspectra",
        help="Word vectors by counting and linear algebra.",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for title, commands in COMMANDS.items():
        group = Group.create_ordered(title)
        for position, (name, summary) in enumerate(commands.items()):
            # Named, not imported: a command pays only for its own imports.
            target = f"wordspectra.cli.{name}:run"
            app.command(target, name=name, help=summary, group=group, sort_key=position)
    return app


def _fail(message: object, status: int = 1) -> NoReturn:
    with suppress(OSError):  # the terminal may be gone
        note(f"wordspectra: {message}")
    sys.exit(status)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    note(f"warning: {message}")


class _CompilingNotice(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        self.setLevel(logging.CRITICAL)  # once is enough
        note("Compiling for this machine. This takes some seconds, on first use only.")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in record.getMessage().split("\n"):
            note(line)


def main() -> None:
    # Importing Numba or torch makes a million objects that last. Sweeping them costs 0.3 s.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    prepare_streams()
    unwind_on_signals()
    use_command_line_names()
    warnings.showwarning = _show_warning
    for name, handler in (("compiling", _CompilingNotice()), ("reading", _Notes())):
        logger = logging.getLogger(f"wordspectra.{name}")
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
    try:
        command, arguments, _ = _app().parse_args(print_error=False, exit_on_error=False)
        command(*arguments.args, **arguments.kwargs)
        sys.stdout.flush()
    except CycloptsError as error:
        _fail(f"{' '.join(str(error).split())} (see --help)", 2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.exit(141)
    except WordspectraError as error:
        _fail(error)
    except OSError as error:
        _fail(error.strerror if error.strerror and not error.filename else error)
    except MemoryError:
        _fail("out of memory: try a smaller input, or fewer dimensions")
    except KeyboardInterrupt:
        _fail("stopped", 130)
    finally:
        drop_unwritable_output()
