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
from netsonde.pages.buffer import Array, PageBuffer
from netsonde.pages.messages import LISTS, Page, Request
from netsonde.pages.receive import simulated_page
from netsonde.sources.base import Connection, SessionConfig, Source, new_counters
from netsonde.sources.simulator_session import SimulatorSession


@kernel
def _page(
    counters: Record, buffer: PageBuffer, key: int, side: int, number: int
) -> tuple[Any, ...]:
    if side >= codes.GROUPS:
        return simulated_affiliations(counters, buffer, key, number)
    return simulated_page(counters, buffer, key, side, number)


class SimulatedConnection(Connection):
    unfound = codes.PRIVATE
    may_stop_short = False

    def __init__(
        self, source: Source, config: SessionConfig, session: SimulatorSession, counts: Array
    ) -> None:
        self._session, self._counts, self._directed = session, counts, source.directed
        self._counters = new_counters(source, config, session)
        self._ids = session.ids(np.arange(len(counts)))
        self._keys = {node: key for key, node in enumerate(self._ids)}
        groups = np.arange(len(counts), len(session.buffer.affiliation_lists))
        self._ids += session.group_ids(groups)
        self._group_keys = {self._ids[key]: key for key in groups.tolist()}
        self._draws: Iterator[int] | None = None
        self._drawn: int | None = None

    def starts(self, given: list[Hashable] | None, wanted: int) -> list[Hashable] | None:
        keys = (
            self._session.free_starts(wanted) if given is None else map(self._session.key_of, given)
        )
        return [self._ids[key] for key in keys]

    def can_draw(self) -> bool:
        self._draws = self._draws or islice(
            chain.from_iterable(self._session.draws), self.responses.draws, None
        )
        self._drawn = next(self._draws, None)
        return self._drawn is not None

    def fetch(self, request: Request) -> Page:
        if request.kind == "random":
            return Page([self._ids[self._drawn or 0]])
        if request.kind == "lookup":
            return Page(**self._profiles(np.array([self._keys[node] for node in request.nodes])))
        buffer, side = self._session.buffer, LISTS.index(request.which)
        key = (self._group_keys if side == codes.MEMBERS else self._keys)[request.node]
        start, stop, total, status, last = _page(self._counters, buffer, key, side, request.page)
        page = Page(
            next_cursor=None if last else request.page + 1,
            total=total if total >= 0 else None,
            status="ok" if status in (codes.OPEN, codes.OUTSIDE) else codes.STATUS_NAMES[status],
            last=last,
        )
        if side >= codes.GROUPS:
            return replace(page, neighbors=[self._ids[k] for k in buffer.affiliations[start:stop]])
        keys, edges = buffer.neighbors[start:stop], buffer.edges[start:stop]
        table = self._session.edge_table(edges)
        return replace(
            page,
            neighbors=self._session.ids(keys),
            weights=buffer.weights[edges].tolist() if self._session.weighted else None,
            edge_attributes=None if table is None else table.to_dicts(),
            **self._profiles(np.append(keys, key)),
        )

    def _profiles(self, keys: Array) -> dict[str, Any]:
        keys = keys[self._session.statuses[keys] != codes.PRIVATE]
        rows = self._session.node_table(keys).to_dicts()
        attributes = {row.pop("id"): row for row in rows}
        counts = self._counts[keys] if self._directed else self._counts[keys, 0]
        return {
            "attributes": attributes,
            "degrees": dict(zip(attributes, counts.tolist(), strict=True)),
        }
