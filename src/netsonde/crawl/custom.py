"""What a strategy written in plain Python works with."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from netsonde import checks
from netsonde.crawl import steps
from netsonde.crawl.driver import Driver
from netsonde.errors import InputError
from netsonde.pages import codes
from netsonde.pages.budget import MAX_FREE_STEPS
from netsonde.pages.buffer import Array
from netsonde.pages.messages import SIDES
from netsonde.sources.base import Stop
from netsonde.sources.entries import Anonym

_STEPS_BETWEEN_CHECKS = 10_000


class Crawler:
    """A view of the pages paid for so far, which pays for more when asked.

    Any method that needs a call may end the strategy, if the budget has run out.
    """

    def __init__(self, driver: Driver, rng: np.random.Generator, may_idle: bool = False) -> None:
        self._driver, self._may_idle = driver, may_idle
        self._ids: list[Any] = []
        self._indices: dict[Hashable, int] = {}
        self._edges: list[tuple[Any, Any, float]] = []
        self._free_steps = self._spent = self._edges_taken = 0
        self.starts = self._named(driver.starts)
        """The start nodes, whose lists have been read."""
        self.rng = rng
        """Take every random choice from this, and the same seed will give the same crawl."""
        self.api = driver.source.api
        self.directed = driver.source.directed

    def neighbors(self, node: Hashable, which: str | None = None) -> list[Any]:
        """Read a node's lists. Gives them joined, or just `out` or `in`; empty if refused."""
        index = self._index(node)
        self._driver.run(steps.read_node, index)
        pages = self._driver.pages
        state = pages.nodes[index]
        joined = pages.slots[state["start"] :][: state["size"]]
        if which is not None and len(joined):
            size = pages.lists["size"][state["lists"] + (side := self._side(which))]
            joined = joined[len(joined) - size :] if side else joined[:size]
        return self._named(joined)

    def visit(self, node: Hashable) -> list[Any]:
        """`neighbors`, and the node is added to the crawl's trace."""
        self._driver.run(steps.step_to, self._index(node))
        return self.neighbors(node)

    def page(self, node: Hashable, number: int = 0, which: str | None = None) -> list[Any]:
        """One page of a list, counted from 0. With cursors, those before it are paid for too."""
        index, side = self._index(node), self._side(which)
        number = checks.whole_number("page", number, most=2**31 - 2)
        self._driver.run(steps.read_page, index, side, number)
        pages = self._driver.pages
        row = pages.nodes["lists"][index]
        call = pages.lists["latest"][row + side] if row else codes.UNKNOWN
        while call >= 0 and pages.calls["number"][call] != number:
            call = pages.calls["earlier"][call]
        if call < 0:
            return []
        return self._named(pages.slots[pages.calls["start"][call] :][: pages.calls["size"][call]])

    def look_up(self, nodes: Iterable[Hashable]) -> None:
        """Learn the degrees and attributes of nodes, a batch a call."""
        if not (batch := self.api.lookup_batch):
            raise InputError("This API has no look-ups: its lookup_batch is 0.")
        indices = np.array(list(dict.fromkeys(map(self._index, nodes))), np.uint32)
        indices = indices[self._driver.pages.nodes["known"][indices] & codes.LOOKED_UP == 0]
        for first in range(0, len(indices), batch):
            self._driver.run(steps.look_up, codes.LOOKUP, indices[first : first + batch])

    def random_node(self) -> Any:
        """A uniformly random node, for one call."""
        if not self.api.random_nodes:
            raise InputError("This API cannot return a random node.")
        driver = self._driver
        driver.run(steps.draw_node)
        return self._named(driver.pages.calls["node"][driver.counters["calls"] - 1 :][:1])[0]

    def status(self, node: Hashable) -> str:
        """`discovered` until the node is finalized; then `explored`, `cut`, `private`... Free."""
        index = self._index(node)
        return codes.STATUS_NAMES[int(self._driver.pages.nodes["status"][index])]

    def degree(self, node: Hashable) -> int | None:
        """The length of the node's lists, or else what pages have said of it, or None. Free."""
        index, pages, sides = self._index(node), self._driver.pages, list(self._driver.sides)
        state = pages.nodes[index]
        if state["status"] == codes.EXPLORED:
            return int(state["size"])
        if state["lists"] and (totals := pages.lists["total"][state["lists"] :][sides]).min() >= 0:
            return int(totals.sum())
        return int(pages.counts[index, sides].sum()) if state["known"] & codes.COUNTED else None

    def attributes(self, node: Hashable) -> dict[str, Any] | None:
        """The node's attributes, or None if no page has shown them yet. Free."""
        index, pages = self._index(node), self._driver.pages
        if not pages.nodes["known"][index] & codes.DESCRIBED:
            return None
        return self._driver.session.attributes(int(pages.keys[index]))

    def edges(self, since: int = 0) -> list[tuple[Any, Any, float]]:
        """The (source, target, weight) of each edge seen, from that position on. Free."""
        pages, seen = self._driver.pages, slice(self._edges_taken, self._driver.counters["edges"])
        keys = pages.edge_keys[seen]
        weights = (
            pages.buffer.weights[keys] if self._driver.session.weighted else np.ones(len(keys))
        )
        ends = self._all_ids(pages.sources[seen]), self._all_ids(pages.targets[seen])
        edges = zip(*ends, weights.tolist(), strict=True)
        self._edges += [edge for edge in edges if Anonym not in map(type, edge)]
        self._edges_taken = seen.stop
        return self._edges[since:]

    def _side(self, which: str | None) -> int:
        sides = self._driver.sides
        if which is None:
            return sides[0]
        return SIDES.index(checks.one_of("list", which, [SIDES[side] for side in sides]))

    def _named(self, indices: Array) -> list[Any]:
        ids = self._all_ids(indices)
        return [n for n in ids if type(n) is not Anonym] if self._driver.session.opted_out else ids

    def _all_ids(self, indices: Array) -> list[Any]:
        self._catch_up()
        return [self._ids[index] for index in indices.tolist()]

    def _catch_up(self) -> None:
        driver, known = self._driver, len(self._ids)
        if known < driver.counters["nodes"]:
            self._ids += driver.session.ids(driver.pages.keys[known : driver.counters["nodes"]])
            self._indices.update(
                (node, index) for index, node in enumerate(self._ids[known:], known)
            )

    def _stop_if_idle(self) -> None:
        counters = self._driver.counters
        spent = int(counters["calls"] + counters["steps"] * counters["endless"])
        if spent != self._spent:
            self._spent, self._free_steps = spent, 0
        elif (
            counters["finalized"] == counters["nodes"] and self._free_steps > 10 * counters["slots"]
        ):
            raise Stop("exhausted")
        elif self._free_steps >= MAX_FREE_STEPS:
            raise Stop("stalled")

    def _index(self, node: Hashable) -> int:
        self._free_steps += 1
        if self._free_steps % _STEPS_BETWEEN_CHECKS == 0 and not self._may_idle:
            self._stop_if_idle()
        if node not in self._indices:
            self._catch_up()
        if node not in self._indices:
            raise InputError(f"The strategy asked about {node!r}, which no page has shown.")
        return self._indices[node]
