"""The read-only view through which designs, estimators, reports and studies read a crawl."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from netsonde.pages.arrays import Pages
from netsonde.pages.buffer import Array
from netsonde.sources.base import Session, Source
from netsonde.sources.scope import Within


@dataclass(frozen=True)
class CrawlView:
    """The pages that a crawl has paid for. Nodes go by index, in the order of their discovery."""

    pages: Pages
    source: Source
    session: Session
    starts: Array
    sides: range
    max_list: int | None
    within: Within | None
    network: Callable[[], Any]
    """Makes the object by which a user's function of two nodes reads their lists."""

    @property
    def count(self) -> int:
        """The number of nodes."""
        return int(self.pages.counters["nodes"])

    @property
    def steps(self) -> int:
        return int(self.pages.counters["steps"])

    @property
    def nodes(self) -> Array:
        """By node: its record of `pages.arrays.NODE`."""
        return self.pages.nodes[: self.count]

    @property
    def keys(self) -> Array:
        """By node: its key at the source, which in a simulator is its row in the graph."""
        return self.pages.keys[: self.count]

    @property
    def trace(self) -> Array:
        return self.pages.trace[: self.steps]

    @property
    def calls(self) -> Array:
        return self.pages.calls[: self.pages.counters["calls"]]

    @property
    def explored(self) -> Array:
        """The nodes whose lists were read whole, in that order."""
        return self.pages.explored[: self.pages.counters["explored"]]

    @property
    def edges(self) -> tuple[Array, Array]:
        """The source and the target of each edge."""
        seen = slice(self.pages.counters["edges"])
        return self.pages.sources[seen], self.pages.targets[seen]

    @property
    def is_finalized(self) -> bool:
        """Whether every node has its final status."""
        return bool(self.pages.counters["finalized"] == self.count)

    def ids(self, nodes: Array) -> list[Any]:
        return self.session.ids(self.pages.keys[nodes])

    def table(self) -> pl.DataFrame:
        """Ids and attributes. A node that opted out before it was seen has a row of nulls."""
        return self.session.node_table(self.keys)
