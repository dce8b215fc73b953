"""Where the time of `train` goes on one thread, how much of it is serial, and what more would give.

The command runs in this process, from its imports to its saved file, and is timed in CPU seconds.
Time inside the calls that `ordered_map` would share among threads is parallel; the rest is serial.
The projection lets each such map take its total over the threads, or its longest call if that is
more. It knows nothing of memory bandwidth or the GIL, so it is an upper bound.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager

from measure import print_table

from wordspectra.runtime import progress, threads

PROJECTED_THREADS = (2, 4, 8, 16)


class Ledger:
    """Charges CPU time to the stage that is running, and to the calls of each parallel map."""

    def __init__(self):
        self.totals, self.maps = Counter(), []
        self.current, self.since, self.in_call = "Starting", 0.0, False

    def enter(self, name):
        now = time.process_time()
        self.totals[self.current] += now - self.since
        self.current, self.since = name, now

    @contextmanager
    def stage(self, name, total, unit):
        outer = "Between stages, and saving" if self.current == "Starting" else self.current
        self.enter(name)
        yield lambda amount: None
        self.enter(outer)

    def ordered_map(self, function, items, threads=None, ahead=None):
        calls = []
        self.maps.append((self.current, calls))

        def timed(item):
            started, self.in_call = time.process_time(), True
            result = function(item)
            calls.append(time.process_time() - started)
            self.in_call = False
            return result

        return map(function if self.in_call else timed, items)

    @property
    def shared(self):
        return [(name, calls) for name, calls in self.maps if len(calls) > 1]

    @property
    def parallel(self):
        return sum((Counter({name: sum(calls)}) for name, calls in self.shared), Counter())

    def projected(self, count):
        serial = self.totals.total() - self.parallel.total()
        return serial + sum(max(sum(calls) / count, *calls) for _, calls in self.shared)


def profile(corpus, options):
    # The stages import these two by name, so they are replaced before any stage is imported.
    ledger = Ledger()
    progress.stage, threads.ordered_map = ledger.stage, ledger.ordered_map
    from wordspectra.cli import main

    with tempfile.TemporaryDirectory() as folder:
        sys.argv[1:] = [
            "train",
            corpus,
            "-o",
            f"{folder}/v.safetensors",
            "--threads",
            "1",
            *options,
        ]
        main()
    ledger.enter("")
    return ledger


def report(ledger):
    whole = ledger.totals.total()
    rows = [(name, total, total - ledger.parallel[name]) for name, total in ledger.totals.items()]
    rows.append(("all", whole, whole - ledger.parallel.total()))
    print_table(
        ["stage", "CPU seconds", "serial", "serial, % of the run"],
        [[name, f"{t:.2f}", f"{s:.2f}", f"{100 * s / whole:.1f}"] for name, t, s in rows],
    )
    speedups = [f"{whole / ledger.projected(count):.1f}" for count in PROJECTED_THREADS]
    print_table(["threads", *map(str, PROJECTED_THREADS)], [["projected speed-up", *speedups]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `train`.")
    parser.add_argument("corpus")
    args, options = parser.parse_known_args()
    report(profile(args.corpus, options))
