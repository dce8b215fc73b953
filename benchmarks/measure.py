"""Time a whole process or a call, and print the results."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import chain
from pathlib import Path
from typing import IO

WORDSPECTRA = str(Path(sys.executable).with_name("wordspectra"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def process_cost(*command: object, stdout: IO[str] | int = subprocess.DEVNULL) -> Cost:
    """Run a command to its end, with its standard output discarded unless given a file.

    Linux starts a child's peak memory at its parent's, so measure before loading anything large.
    """
    started = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=stdout)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    rss_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * rss_unit)


def median_costs(runs: Sequence[Callable[[], Cost]], rounds: int) -> list[Cost]:
    """The runs take turns, so that a drift in the machine's speed falls on all alike."""
    by_round = [[astuple(run()) for run in runs] for _ in range(rounds)]
    by_run = zip(*by_round, strict=True)
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in by_run]


def best_seconds(
    call: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The fastest of several calls, which is the one that noise touched least."""
    times = []
    for _ in range(repeats):
        started = clock()
        call()
        times.append(clock() - started)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, each row as soon as it is known."""
    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
