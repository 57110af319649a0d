"""Signs of life on standard error, for work that takes long enough to need them."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from netsonde.cli.output import note, plain
from netsonde.durations import format_duration
from netsonde.wording import counted

if TYPE_CHECKING:
    from netsonde.crawl.driver import Progress

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_LINES = 30
_LONG_WAIT = 1


class Status:
    """What the work is doing. The worker sets it, and another thread shows it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.fraction: float | None = None
        self.done = threading.Event()

    def show(self) -> None:
        if not sys.stderr.isatty():
            while not self.done.wait(_SECONDS_BETWEEN_LINES):
                note(self.text)
        elif not self.done.wait(_QUIET_SECONDS):
            self._show_bar()

    def _show_bar(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        def picture() -> Any:
            total = None if self.fraction is None else 1
            row = Table.grid(padding=(0, 1))
            row.add_row(ProgressBar(total, self.fraction or 0, width=20), Text(plain(self.text)))
            return row

        console = Console(stderr=True)
        with Live(console=console, transient=True, redirect_stdout=False, get_renderable=picture):
            self.done.wait()


@contextmanager
def working(text: str) -> Iterator[Status]:
    """A bar on a terminal, and elsewhere a line now and then."""
    status = Status(text)
    display = threading.Thread(target=status.show, daemon=True)
    display.start()
    try:
        yield status
    finally:
        status.done.set()
        display.join()


@contextmanager
def crawling() -> Iterator[Callable[["Progress"], None]]:
    with working("Starting") as status:
        told = 0.0

        def report(progress: "Progress") -> None:
            nonlocal told
            status.fraction = progress.fraction
            status.text = describe(progress)
            # A log gets its lines seldom, but a long wait should be explained at once.
            until = progress.waiting_until or 0
            if until > max(time.time() + _LONG_WAIT, told + 1) and not sys.stderr.isatty():
                told = until
                note(status.text)

        yield report


def describe(progress: "Progress") -> str:
    parts = [
        f"{progress.explored:,} of {counted(progress.nodes, 'node')} explored",
        counted(progress.edges, "edge"),
        counted(progress.calls, "call"),
    ]
    for unit, left in progress.left.items():
        amount = format_duration(left) if unit == "seconds" else counted(int(left), unit[:-1])
        parts.append(f"{amount} left")
    text = ", ".join(parts)
    if progress.waiting_until is None:
        return text
    far = progress.waiting_until > time.time() + 6 * 3600
    until = time.strftime("%a %H:%M" if far else "%H:%M:%S", time.localtime(progress.waiting_until))
    return f"{text}. Waiting until {until} for {progress.waiting_for}"
