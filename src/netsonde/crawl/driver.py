"""The loop that runs a kernel, and deals with whatever makes it return."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from netsonde.crawl import steps
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, allocate, carried_over
from netsonde.pages.budget import MAX_FREE_STEPS, MAX_STEPS
from netsonde.pages.buffer import Array
from netsonde.sources.base import Session, SessionConfig, Source, Spent, Stop, new_counters
from netsonde.sources.response_log import ResponseLog
from netsonde.strategies.base import Compiled, Strategy

_SECONDS_BETWEEN_REPORTS = 0.1


@dataclass(frozen=True)
class Progress:
    """How far a crawl has got."""

    explored: int
    nodes: int
    edges: int
    calls: int
    seconds: float
    fraction: float | None
    """The share spent of the budget that is nearest its end, or None without a budget."""
    left: dict[str, float]
    """What remains of each budget: `seconds`, `calls`, `nodes` or `steps`."""
    waiting_for: str | None = None
    waiting_until: float | None = None
    """In the seconds of `time.time()`."""


class Rounds(Protocol):
    """Calls that are made between a strategy's steps, and are not its own."""

    def catch_up(self, driver: "Driver") -> int:
        """Do the rounds that are due. Gives the step at which the next one is."""


class Driver:
    """Owns one crawl's pages, and answers its strategy's needs from the source."""

    def __init__(
        self,
        source: Source,
        config: SessionConfig,
        strategy: Strategy,
        progress: Callable[[Progress], None] | None = None,
        session: Session | None = None,
    ) -> None:
        self.source, self.config, self.strategy = source, config, strategy
        self.budget, self.sides = config.budget, config.sides
        self.session = (
            session or source.open(config) or ResponseLog(source, config, source.connection(config))
        )
        self.counters = new_counters(source, config, self.session)
        self.allocate()
        if self.session.connection and progress:
            self.session.connection.on_wait = self._report
        self.starts: Array = np.empty(0, np.int64)
        self.state: Any = None
        self.top_up: Callable[[Driver], bool] | None = None
        """Asked when the counters' calls are spent. True if it has granted more."""
        self.rounds: list[Rounds] = []
        self._progress = progress
        self._paused_at = self._reported_at = time.monotonic()
        self._steps_between_pauses = 256

    def allocate(self) -> None:
        self._capacity = self.session.capacity._replace(
            steps=self.budget.steps or self.session.capacity.steps
        )
        self.pages = allocate(self.counters, self.session.buffer, self._capacity)

    @property
    def spent(self) -> Spent:
        if self.source.live and self.session.connection:
            return self.session.connection.spent
        return Spent(self.source.api.seconds_for(int(self.counters["calls"])))

    def answer(self) -> bool:
        """Have the source answer the request in the counters. False if there is nothing to draw."""
        answered = self.session.answer(self.pages)
        self.pages = Pages(self.counters, self.session.buffer, *self.pages[2:])
        return answered

    def is_replaying(self) -> bool:
        """Whether stored pages or steps are still to come, so that no call may be added yet."""
        return False

    def run(self, kernel: Callable[..., object], *arguments: object) -> None:
        """Run a kernel until it has what it needs, or raise Stop."""
        self.until_done(lambda: kernel(self.pages, *arguments))

    def run_strategy(self) -> None:
        strategy = self.strategy
        assert isinstance(strategy, Compiled)
        self.state = strategy.state(self.starts, self._capacity)
        self.until_done(lambda: strategy.kernel(self.pages, self.state))

    def discover(self, key: int) -> int:
        """The index of a node that the user named."""
        self.pages = self.pages._replace(buffer=self.session.buffer)
        if self.counters["nodes"] == self._capacity.nodes:
            self._grow(1)
        return steps.index_for(self.pages, key)

    def until_done(self, attempt: Callable[[], object]) -> None:
        counters = self.counters
        while True:
            counters["halt"] = codes.DONE
            attempt()
            halt = counters["halt"]
            if halt == codes.DONE:
                return
            if halt == codes.BUDGET:
                if not (self.top_up and self.top_up(self)):
                    raise Stop("budget")
            elif halt == codes.FULL:
                self._grow(int(counters["wanted"]))
            elif halt == codes.PAUSE:
                self._pause()
            elif not self.answer():
                raise Stop("exhausted")
            self._report()

    def _grow(self, wanted: int) -> None:
        sizes = []
        for name, size in self._capacity._asdict().items():
            needed = int(self.counters[name]) + (1 if name in ("calls", "steps") else wanted)
            sizes.append(2 * needed if needed > size else size)
        self._capacity = Capacity(*sizes)
        pages = carried_over(
            self.pages, allocate(self.counters, self.session.buffer, self._capacity)
        )
        if isinstance(self.strategy, Compiled) and self.state is not None:
            self.state = carried_over(self.state, self.strategy.state(self.starts, self._capacity))
        self.pages = pages

    def _pause(self) -> None:
        """Stop if it is time, or name the next step to pause at.

        Where a crawl ends must not depend on the clock. So the pauses that can end it fall on
        steps fixed by the crawl itself; the others only let reports and Ctrl-C through.
        """
        taken = int(self.counters["steps"])
        next_round = min([MAX_STEPS, *(each.catch_up(self) for each in self.rounds)])
        if taken == self.budget.steps:
            raise Stop("budget")
        if taken == MAX_STEPS:
            raise Stop("stalled")
        if taken == self._capacity.steps:
            self._grow(0)
        now = time.monotonic()
        if now - self._paused_at < _SECONDS_BETWEEN_REPORTS / 4:
            self._steps_between_pauses = min(4 * self._steps_between_pauses, MAX_STEPS)
        elif now - self._paused_at > 2 * _SECONDS_BETWEEN_REPORTS:
            self._steps_between_pauses = self._steps_between_pauses // 2 + 1
        self._paused_at = now
        limits = [
            next_round,
            self._capacity.steps,
            self.budget.steps or MAX_STEPS,
            taken + self._steps_between_pauses,
        ]
        if not self.counters["endless"]:
            limits.append(self._check_free_steps(taken))
        self.counters["pause_at_step"] = min(limits)

    def _check_free_steps(self, taken: int) -> int:
        """Stop a walk that finds nothing new. Gives the step at which to look again."""
        paid_at = int(self.counters["paid_at_step"])
        free, interval = taken - paid_at, 10_000 + int(self.counters["slots"])
        if free and (free % interval == 0 or free == MAX_FREE_STEPS):
            strategy = self.strategy
            origins = strategy.origins(self.state) if isinstance(strategy, Compiled) else None
            if origins is not None and not _can_find_more(self.pages, origins):
                raise Stop("exhausted")
            if free == MAX_FREE_STEPS:
                raise Stop("stalled")
        return paid_at + min((free // interval + 1) * interval, MAX_FREE_STEPS)

    def _report(self, waiting_for: str | None = None, until: float | None = None) -> None:
        if not self._progress or time.monotonic() < self._reported_at + _SECONDS_BETWEEN_REPORTS:
            return
        self._reported_at, seconds = time.monotonic(), self.spent.seconds
        explored, nodes, edges, calls, steps = (
            int(self.counters[name]) for name in ("explored", "nodes", "edges", "calls", "steps")
        )
        spent = {"seconds": seconds, "calls": calls, "nodes": explored, "steps": steps}
        limits = {name: limit for name in spent if (limit := getattr(self.budget, name))}
        fraction = max((spent[name] / limit for name, limit in limits.items()), default=None)
        left = {name: max(limit - spent[name], 0) for name, limit in limits.items()}
        self._progress(
            Progress(explored, nodes, edges, calls, seconds, fraction, left, waiting_for, until)
        )


def _can_find_more(pages: Pages, origins: Array) -> bool:
    count = int(pages.counters["nodes"])
    return steps.reaches_open_node(
        pages, np.unique(origins), np.zeros(count, bool), np.empty(count, np.int64)
    )
