"""Progress bars on standard error. A library call is silent unless it is given `progress=True`."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

_showing: ContextVar[bool] = ContextVar("showing_progress", default=False)
_log = logging.getLogger("wordspectra")


@contextmanager
def showing_progress(progress: bool) -> Iterator[None]:
    """Draw the stages that run inside, if `progress` or an enclosing call asks for it."""
    token = _showing.set(progress or _showing.get())
    try:
        yield
    finally:
        _showing.reset(token)


@contextmanager
def stage(name: str, total: float | None, unit: str) -> Iterator[Callable[[float], None]]:
    """One step of a job. Call what it yields with each amount of `total` that is done.

    Its time goes to the `wordspectra` logger at level INFO.
    """
    started = time.perf_counter()
    if _showing.get():
        with _bar(name, total, unit) as advance:
            yield advance
    else:
        yield lambda amount: None
    _log.info("%s: %.2f s", name, time.perf_counter() - started)


def advancing[Item](
    items: Sequence[Item], advance: Callable[[float], None], by: float
) -> Iterator[Item]:
    """Yield `items`, and advance a stage `by` this much over all of them."""
    for item in items:
        yield item
        advance(by / len(items))


@contextmanager
def _bar(name: str, total: float | None, unit: str) -> Iterator[Callable[[float], None]]:
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    class RateColumn(progress.ProgressColumn):
        def render(self, task: progress.Task) -> Text:
            rate = task.completed / task.elapsed if task.elapsed else 0
            scale, prefix = (1e6, "M") if rate >= 1e6 else (1e3, "k") if rate >= 1e4 else (1, "")
            return Text(f"{rate / scale:,.1f}{prefix} {unit}/s")

    with progress.Progress(
        progress.TextColumn("{task.description:<22}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        RateColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(name, total=total)
        yield lambda amount: bar.advance(task, amount)
        done = bar.tasks[0].completed or 1
        bar.update(task, total=done, completed=done)
