"""The sampling of pairs of nodes, in rounds between a method's steps and on its budget."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np

from netsonde.crawl.custom import Crawler
from netsonde.crawl.driver import Driver
from netsonde.crawl.profiles import read_profiles
from netsonde.designs.base import Design
from netsonde.designs.pairs import EARLIER, ENDS, PICKED, PREVIOUS, RULE, Pairing, draw_pairs
from netsonde.pages import codes
from netsonde.pages.arrays import carried_over, record
from netsonde.sources.base import Stop

HOPS = {"all": 0, "one_hop": 1, "two_hop": 2}
PROBES, ALL_PROBES = "probes", "all probes"
_PAIRS_TO_LEAVE_THE_START = 4


@dataclass(frozen=True)
class PairPlan:
    """Which pairs a crawl pays for."""

    pairs: str
    measure: str | None = None
    """`distance`, a function's name, the probes of motifs, or None if the two own lists suffice."""
    spacing: int = field(default=1, compare=False)
    """The steps between pairs of any two nodes."""
    function: Callable[..., object] | None = field(default=None, compare=False)

    @property
    def is_own(self) -> bool:
        return self.measure not in (None, "distance", PROBES, ALL_PROBES)

    def stride(self, design: Design) -> int:
        source = design.pair_source(self.pairs)
        return {ENDS: 2, PREVIOUS: 2, EARLIER: self.spacing}.get(source, 1)

    def pays(self, design: Design) -> bool:
        """Whether it can need a call that the method would not make."""
        return bool(self.measure) or self.pairs == "two_hop" or design.one_hop == PICKED

    def settings(self) -> dict[str, Any]:
        return {"pairs": self.pairs, "measure": self.measure, "spacing": self.spacing}


def rounds() -> Iterator[int]:
    """How many pairs there are after each round.

    No budget enters, so a resumed crawl keeps its path. At most a seventeenth of a crawl's steps
    are left without their pairs.
    """
    pairs = 0
    while True:
        pairs += 1 + pairs // 16
        yield pairs


class Network:
    """What a function of two nodes may ask. Each node that it asks about is paid for, once."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._crawler = Crawler(driver, np.random.default_rng(0), may_idle=True)

    def neighbors(self, node: Hashable, which: str | None = None) -> list[Any]:
        """The node's lists joined, or just `out` or `in`. Empty if they cannot be read whole."""
        listed = self._crawler.neighbors(node, which)
        return listed if self._crawler.status(node) == "explored" else []

    def degree(self, node: Hashable) -> int:
        """The length of its lists, in which accounts that opted out count too."""
        self._crawler.neighbors(node)
        return self._crawler.degree(node) or 0 if self._crawler.status(node) == "explored" else 0

    def attributes(self, node: Hashable) -> dict[str, Any]:
        self._crawler.page(node)
        if self._crawler.api.abridged_profiles:
            read_profiles(self._driver, np.array([self._crawler._index(node)]))
        return self._crawler.attributes(node) or {}


class PairSampler:
    """Takes the pairs of one crawl strictly in order, and finishes each before the next."""

    def __init__(self, driver: Driver, design: Design, pair_plan: PairPlan) -> None:
        self.pair_plan = pair_plan
        self.source, self.stride = design.pair_source(pair_plan.pairs), pair_plan.stride(design)
        rule = record(
            RULE,
            seed=driver.config.user_seed,
            source=self.source,
            hops=HOPS[pair_plan.pairs],
            stride=self.stride,
            lead=_PAIRS_TO_LEAVE_THE_START * (pair_plan.spacing > 1),
            jumps=design.observes_neighbors,
            searches=pair_plan.measure == "distance",
            probes=pair_plan.measure in (PROBES, ALL_PROBES),
            probes_all=pair_plan.measure == ALL_PROBES,
        )
        self.pairs = _arrays(
            rule,
            np.full((max(design.count_walkers(len(driver.starts)), 1), 2), codes.UNKNOWN),
            0,
            0,
        )
        self.values: list[object] = []
        """What the function gave for each pair, or None where there was no pair."""
        self._network = Network(driver) if pair_plan.function else None
        self._rounds = rounds()
        self._next = next(self._rounds)

    @property
    def done(self) -> int:
        return len(self.values) if self._network else int(self.pairs.rule["done"])

    def done_by(self, step: int) -> int:
        """How many pairs the rounds up to that step had finished."""
        most = min(step // self.stride, self.done)
        return max(takewhile(lambda pairs: pairs <= most, rounds()), default=0)

    def catch_up(self, driver: Driver) -> int:
        while self._next * self.stride <= driver.counters["steps"]:
            self._take(driver, self._next)
            self._next = next(self._rounds)
        return self._next * self.stride

    def take_unpaid(self, driver: Driver, in_rounds: bool) -> None:
        """After the crawl: take pairs up to the first that its pages do not cover."""
        counters = driver.counters
        counters["max_calls"], driver.top_up = counters["calls"], None
        with suppress(Stop):
            if in_rounds:
                self.catch_up(driver)
            else:
                self.pairs.rule["trusting"] = counters["finalized"] == counters["explored"]
                self.pairs.rule["wary"] = not self.pairs.rule["trusting"]
                self._take(driver, int(counters["steps"]) // self.stride)

    def _take(self, driver: Driver, stop: int) -> None:
        def attempt() -> None:
            old, nodes = self.pairs, len(driver.pages.nodes)
            if stop > len(old.firsts) or nodes > len(old.marks):
                planned = int(driver.budget.steps or driver.counters["steps"]) // self.stride
                capacity = len(old.firsts) if stop <= len(old.firsts) else max(2 * stop, planned)
                self.pairs = carried_over(old, _arrays(old.rule, old.last, capacity, nodes))
            draw_pairs(driver.pages, self.pairs, stop)

        driver.until_done(attempt)
        if function := self.pair_plan.function:
            pairs, new = self.pairs, slice(len(self.values), stop)
            ids = (
                driver.session.ids(driver.pages.keys[ends[new]])
                for ends in (pairs.firsts, pairs.seconds)
            )
            for first, second, odds in zip(*ids, pairs.odds[new].tolist(), strict=True):
                self.values.append(function(first, second, self._network) if odds else None)


def _arrays(rule: Any, last: Any, pairs: int, nodes: int) -> Pairing:
    return Pairing(
        rule,
        last,
        firsts=np.empty(pairs, np.uint32),
        seconds=np.empty(pairs, np.uint32),
        odds=np.empty(pairs, np.float64),
        earlier=np.empty(pairs, np.int32),
        found=np.empty(pairs, np.int32),
        marks=np.zeros(nodes, np.int64),
        queues=np.empty(4 * nodes + 4, np.uint32),
    )
