"""The standard streams and signals, set up so that a command ends cleanly however it is run."""

import io
import os
import signal
import sys


def prepare_streams() -> None:
    """Stand in for any stream that is closed, and write UTF-8 wherever output is redirected."""
    # In this order each takes its own descriptor, which a file would otherwise be given.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def drop_unwritable_output() -> None:
    """Python would otherwise try it again on its way out, and print a traceback."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def unwind_on_signals() -> None:
    """End as on Ctrl-C, so that temporary files are removed. What `nohup` ignores stays ignored."""
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
