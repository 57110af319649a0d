"""The lists that a crawl has read whole, in the forms that statistics need."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.designs.base import Design
from netsonde.designs.view import CrawlView
from netsonde.errors import InputError
from netsonde.estimators.lists import Lists, in_common, times_listed
from netsonde.pages import codes
from netsonde.pages.buffer import Array
from netsonde.pages.messages import SIDES

ONE_LIST = "A crawl of only the {0} lists gives attributes and degree='{0}' alone."


class ObservedGraph:
    """The part of a network that a crawl has read.

    Everything goes by a node's index in the crawl. A list that was not read whole is empty.
    """

    def __init__(self, view: CrawlView, design: Design | None = None) -> None:
        """With a design that takes lengths on trust, the nodes it has them of are readable too."""
        self.view, self.directed, self.count = view, view.source.directed, view.count
        self._nodes, self._stated = view.nodes, design.stated_lengths(view) if design else None
        self.readable: Array = self._nodes["status"] == codes.EXPLORED
        if self._stated is not None:
            self.readable = self._stated.min(axis=1) >= 0
        self.has_both_lists = len(view.sides) > self.directed
        self.refusals = int(view.pages.counters["finalized"]) - len(view.explored)

    @cached_property
    def lists(self) -> Lists:
        """Out-list and in-list joined, so a mutual edge is there twice."""
        sizes = self._nodes["size"] * (self._nodes["status"] == codes.EXPLORED)
        return Lists(self._nodes["start"].copy(), sizes, self.view.pages.slots, self.count)

    @cached_property
    def neighbors(self) -> Lists:
        """Each neighbour once, whatever the direction."""
        self.require_both_lists()
        return self.lists.distinct() if self.directed else self.lists

    @cached_property
    def out_lists(self) -> Lists:
        return self.lists._replace(sizes=self.degrees("out").astype(np.uint32))

    def degrees(self, which: str | None = None) -> Array:
        which = checks.one_of("degree", which or "total", ("in", "out", "total"))
        if self._stated is not None:
            stated = self._stated.clip(0)
            return np.asarray(
                stated.sum(axis=1)
                if which == "total" or not self.directed
                else stated[:, SIDES.index(which)]
            )
        if which == "total" or not self.directed:
            self.require_both_lists()
            return self.lists.sizes.astype(np.int64)
        if SIDES.index(which) not in self.view.sides:
            raise InputError(f"This crawl did not read the {which} lists.")
        sizes = self.view.pages.lists["size"][self._nodes["lists"] + SIDES.index(which)]
        return np.asarray(sizes.astype(np.int64) * self.readable)

    def require_both_lists(self) -> None:
        if not self.has_both_lists:
            raise InputError(ONE_LIST.format(SIDES[self.view.sides[0]]))

    def arcs(self, firsts: Array, seconds: Array) -> Array:
        """How many arcs join each pair of neighbours: two if the edge is mutual."""
        return np.maximum(times_listed(self.lists, firsts, seconds), 1)

    def common_neighbors(self, firsts: Array, seconds: Array) -> Array:
        return in_common(self.neighbors, firsts, seconds)

    def ids(self, nodes: Array) -> list[Any]:
        return self.view.ids(nodes)

    @cached_property
    def table(self) -> pl.DataFrame:
        return self.view.table()

    @cached_property
    def components(self) -> Array:
        """A label for each node, which readable nodes share if a walk can join them."""
        from scipy.sparse.csgraph import connected_components

        matrix = self.lists.matrix(columns=self.readable)
        labels: Array = connected_components(matrix, directed=False)[1]
        return labels
