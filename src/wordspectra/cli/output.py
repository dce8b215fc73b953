"""What commands print. Users' text stays text: control codes are shown, never obeyed."""

import json
import re
import sys
from typing import Annotated, Any

from cyclopts import Parameter

Force = Annotated[
    bool, Parameter(help="Replace a file that is of another kind, is read-only or is an input.")
]

# C0 and C1 controls, Unicode's line breaks, bidirectional overrides, and undecodable bytes.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` on one line, with anything that a terminal would act on written as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def show(line: str = "") -> None:
    """Print a line of the result."""
    show_cells(line)


def show_cells(*cells: str) -> None:
    """Print a line of the result, with tabs between its cells."""
    print("\t".join(map(printable, cells)))


def show_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def note(line: str) -> None:
    """Print a line that is not part of the result."""
    print(printable(line), file=sys.stderr)


def on_terminal() -> bool:
    """Whether progress bars have somewhere to go."""
    return sys.stderr.isatty()
