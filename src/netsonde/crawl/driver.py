"""The loop that runs a kernel, and deals with whatever makes it return."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from netsonde.crawl import steps
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Room, allocate, carried_over
from netsonde.pages.budget import MAX_FREE_STEPS, MAX_STEPS
from netsonde.pages.supply import Array
from netsonde.sources.base import Feed, Source, Spent, Stop, Terms, new_meter
from netsonde.sources.tape import Tape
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
        terms: Terms,
        strategy: Strategy,
        progress: Callable[[Progress], None] | None = None,
        feed: Feed | None = None,
    ) -> None:
        self.source, self.terms, self.strategy = source, terms, strategy
        self.budget, self.sides = terms.budget, terms.sides
        self.feed = feed or source.open(terms) or Tape(source, terms, source.line(terms))
        self.meter = new_meter(source, terms, self.feed)
        self.allocate()
        if self.feed.line and progress:
            self.feed.line.on_wait = self._report
        self.starts: Array = np.empty(0, np.int64)
        self.state: Any = None
        self.top_up: Callable[[Driver], bool] | None = None
        """Asked when the meter's calls are spent. True if it has granted more."""
        self.rounds: list[Rounds] = []
        self._progress = progress
        self._paused_at = self._reported_at = time.monotonic()
        self._steps_between_pauses = 256

    def allocate(self) -> None:
        self._room = self.feed.room._replace(steps=self.budget.steps or self.feed.room.steps)
        self.pages = allocate(self.meter, self.feed.supply, self._room)

    @property
    def spent(self) -> Spent:
        if self.source.live and self.feed.line:
            return self.feed.line.spent
        return Spent(self.source.api.seconds_for(int(self.meter["calls"])))

    def answer(self) -> bool:
        """Have the source supply what the meter asks for. False if there is nothing to draw."""
        answered = self.feed.answer(self.pages)
        self.pages = Pages(self.meter, self.feed.supply, *self.pages[2:])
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
        self.state = strategy.state(self.starts, self._room)
        self.until_done(lambda: strategy.kernel(self.pages, self.state))

    def discover(self, key: int) -> int:
        """The index of a node that the user named."""
        self.pages = self.pages._replace(supply=self.feed.supply)
        if self.meter["nodes"] == self._room.nodes:
            self._make_room(1)
        return steps.index_for(self.pages, key)

    def until_done(self, attempt: Callable[[], object]) -> None:
        meter = self.meter
        while True:
            meter["halt"] = codes.DONE
            attempt()
            halt = meter["halt"]
            if halt == codes.DONE:
                return
            if halt == codes.BUDGET:
                if not (self.top_up and self.top_up(self)):
                    raise Stop("budget")
            elif halt == codes.FULL:
                self._make_room(int(meter["wanted"]))
            elif halt == codes.PAUSE:
                self._pause()
            elif not self.answer():
                raise Stop("exhausted")
            self._report()

    def _make_room(self, wanted: int) -> None:
        sizes = []
        for name, size in self._room._asdict().items():
            needed = int(self.meter[name]) + (1 if name in ("calls", "steps") else wanted)
            sizes.append(2 * needed if needed > size else size)
        self._room = Room(*sizes)
        pages = carried_over(self.pages, allocate(self.meter, self.feed.supply, self._room))
        if isinstance(self.strategy, Compiled) and self.state is not None:
            self.state = carried_over(self.state, self.strategy.state(self.starts, self._room))
        self.pages = pages

    def _pause(self) -> None:
        """Stop if it is time, or name the next step to pause at.

        Where a crawl ends must not depend on the clock. So the pauses that can end it fall on
        steps fixed by the crawl itself; the others only let reports and Ctrl-C through.
        """
        taken = int(self.meter["steps"])
        next_round = min([MAX_STEPS, *(each.catch_up(self) for each in self.rounds)])
        if taken == self.budget.steps:
            raise Stop("budget")
        if taken == MAX_STEPS:
            raise Stop("stalled")
        if taken == self._room.steps:
            self._make_room(0)
        now = time.monotonic()
        if now - self._paused_at < _SECONDS_BETWEEN_REPORTS / 4:
            self._steps_between_pauses = min(4 * self._steps_between_pauses, MAX_STEPS)
        elif now - self._paused_at > 2 * _SECONDS_BETWEEN_REPORTS:
            self._steps_between_pauses = self._steps_between_pauses // 2 + 1
        self._paused_at = now
        limits = [
            next_round,
            self._room.steps,
            self.budget.steps or MAX_STEPS,
            taken + self._steps_between_pauses,
        ]
        if not self.meter["endless"]:
            limits.append(self._check_free_steps(taken))
        self.meter["pause_at_step"] = min(limits)

    def _check_free_steps(self, taken: int) -> int:
        """Stop a walk that finds nothing new. Gives the step at which to look again."""
        paid_at = int(self.meter["paid_at_step"])
        free, interval = taken - paid_at, 10_000 + int(self.meter["slots"])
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
            int(self.meter[name]) for name in ("explored", "nodes", "edges", "calls", "steps")
        )
        spent = {"seconds": seconds, "calls": calls, "nodes": explored, "steps": steps}
        limits = {name: limit for name in spent if (limit := getattr(self.budget, name))}
        fraction = max((spent[name] / limit for name, limit in limits.items()), default=None)
        left = {name: max(limit - spent[name], 0) for name, limit in limits.items()}
        self._progress(
            Progress(explored, nodes, edges, calls, seconds, fraction, left, waiting_for, until)
        )


def _can_find_more(pages: Pages, origins: Array) -> bool:
    count = int(pages.meter["nodes"])
    return steps.reaches_open_node(
        pages, np.unique(origins), np.zeros(count, bool), np.empty(count, np.int64)
    )
