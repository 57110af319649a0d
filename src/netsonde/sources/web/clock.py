"""The time a live crawl has spent, and its waits."""

import time
from collections.abc import Callable

from netsonde.compiled import compiler
from netsonde.sources.base import Spent, Stop

_NAP = 0.25


class Clock:
    """The time of calls and of the waits between them, without outages, sleep or compiling."""

    def __init__(
        self, spent: Spent, budget: float | None, on_wait: Callable[[str, float], None]
    ) -> None:
        self.spent, self.budget, self._on_wait = spent, budget, on_wait
        self._ticked_at = time.monotonic() - compiler.seconds

    def tick(self, most: float) -> float:
        """Count the time since the last tick. Beyond `most`, the computer must have slept."""
        now = time.monotonic()
        self.spent.seconds += min(now - compiler.seconds - self._ticked_at, most)
        self._ticked_at = now - compiler.seconds
        return now

    def check(self, needed: float) -> None:
        if self.budget is not None and self.spent.seconds + needed >= self.budget:
            raise Stop("budget")

    def wait(self, seconds: float, reason: str, counted: bool) -> None:
        # The monotonic clock may stand still while the computer sleeps, and the other may be set.
        steady_end, wall_end = time.monotonic() + seconds, time.time() + seconds
        while (left := min(steady_end - time.monotonic(), wall_end - time.time())) > 0:
            if seconds > 1:
                self._on_wait(reason, time.time() + left)
            time.sleep(min(left, _NAP))
            self.tick(8 * _NAP * counted)
