"""A simulator that is asked one page at a time, so that its crawl can be stored like any other."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from netsonde.compiled import kernel
from netsonde.pages import codes
from netsonde.pages.affiliations import simulated_affiliations
from netsonde.pages.arrays import Record
from netsonde.pages.messages import LISTS, Page, Request
from netsonde.pages.receive import simulated_page
from netsonde.pages.supply import Array, Supply
from netsonde.sources.base import Line, Source, Terms, new_meter
from netsonde.sources.simulator_feed import SimulatorFeed


@kernel
def _page(meter: Record, supply: Supply, key: int, side: int, number: int) -> tuple[Any, ...]:
    if side >= codes.GROUPS:
        return simulated_affiliations(meter, supply, key, number)
    return simulated_page(meter, supply, key, side, number)


class SimulatedLine(Line):
    unfound = codes.PRIVATE
    may_stop_short = False

    def __init__(self, source: Source, terms: Terms, feed: SimulatorFeed, counts: Array) -> None:
        self._feed, self._counts, self._directed = feed, counts, source.directed
        self._meter = new_meter(source, terms, feed)
        self._ids = feed.ids(np.arange(len(counts)))
        self._keys = {node: key for key, node in enumerate(self._ids)}
        groups = np.arange(len(counts), len(feed.supply.affiliation_lists))
        self._ids += feed.group_ids(groups)
        self._group_keys = {self._ids[key]: key for key in groups.tolist()}
        self._draws: Iterator[int] | None = None
        self._drawn: int | None = None

    def starts(self, given: list[Hashable] | None, wanted: int) -> list[Hashable] | None:
        keys = self._feed.free_starts(wanted) if given is None else map(self._feed.key_of, given)
        return [self._ids[key] for key in keys]

    def can_draw(self) -> bool:
        self._draws = self._draws or islice(
            chain.from_iterable(self._feed.draws), self.tape.draws, None
        )
        self._drawn = next(self._draws, None)
        return self._drawn is not None

    def fetch(self, request: Request) -> Page:
        if request.kind == "random":
            return Page([self._ids[self._drawn or 0]])
        if request.kind == "lookup":
            return Page(**self._profiles(np.array([self._keys[node] for node in request.nodes])))
        supply, side = self._feed.supply, LISTS.index(request.which)
        key = (self._group_keys if side == codes.MEMBERS else self._keys)[request.node]
        start, stop, total, status, last = _page(self._meter, supply, key, side, request.page)
        page = Page(
            next_cursor=None if last else request.page + 1,
            total=total if total >= 0 else None,
            status="ok" if status in (codes.OPEN, codes.OUTSIDE) else codes.STATUS_NAMES[status],
            last=last,
        )
        if side >= codes.GROUPS:
            return replace(page, neighbors=[self._ids[k] for k in supply.affiliations[start:stop]])
        keys, edges = supply.neighbors[start:stop], supply.edges[start:stop]
        table = self._feed.edge_table(edges)
        return replace(
            page,
            neighbors=self._feed.ids(keys),
            weights=supply.weights[edges].tolist() if self._feed.weighted else None,
            edge_attributes=None if table is None else table.to_dicts(),
            **self._profiles(np.append(keys, key)),
        )

    def _profiles(self, keys: Array) -> dict[str, Any]:
        keys = keys[self._feed.statuses[keys] != codes.PRIVATE]
        rows = self._feed.node_table(keys).to_dicts()
        attributes = {row.pop("id"): row for row in rows}
        counts = self._counts[keys] if self._directed else self._counts[keys, 0]
        return {
            "attributes": attributes,
            "degrees": dict(zip(attributes, counts.tolist(), strict=True)),
        }
