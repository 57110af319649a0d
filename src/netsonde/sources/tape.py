"""The feed of any source that is asked one page at a time."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from netsonde.graph.ids import id_column
from netsonde.graph.values import columns_of, renamed_apart
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.messages import SIDES, Attributes, Page, Request
from netsonde.pages.supply import PROFILE, REPLY, Array, Supply
from netsonde.sources.base import Feed, Source, Terms
from netsonde.sources.edge_keys import EdgeKeys
from netsonde.sources.replies import Reply, checked

MAX_EMPTY_PAGES = 1000
# With n nodes drawn so far, one more would be missed in 40 n draws with probability e^-40.
_REPEATS_PER_NODE = 40


@dataclass(slots=True)
class _OpenList:
    cursors: dict[int, Any] = field(default_factory=dict)
    """By the number of the page they lead to."""
    used: set[str] = field(default_factory=set)
    empty_pages: int = 0


class Tape(Feed):
    """Fetches what the kernel asks for, and writes the reply into the supply."""

    def __init__(self, source: Source, terms: Terms, fetch: Callable[[Request], Page]) -> None:
        self._api, self._directed = source.api, source.directed
        self._terms, self._fetch = terms, fetch
        self._ids: list[Any] = []
        self._keys: dict[Hashable, int] = {}
        self._edge_keys = EdgeKeys(source.directed)
        self._attributes: dict[int, dict[str, Any]] = {}
        self._edge_attributes: dict[int, Attributes] = {}
        self._verdicts: dict[int, bool] = {}
        self._open_lists: dict[tuple[int, int], _OpenList] = {}
        self._drawn: set[int] = set()
        self._repeated_draws = self._entries = 0
        self._weighted = False
        self._replies = np.zeros(0, REPLY)
        self.supply = Supply()

    def answer(self, pages: Pages) -> bool:
        meter = pages.meter
        kind = meter["ask_kind"]
        if kind == codes.RANDOM:
            return self._draw()
        if kind == codes.LOOKUP:
            nodes = pages.slots[meter["slots"] :][: meter["ask_size"]]
            self._look_up(pages.keys[nodes].tolist())
        else:
            key = int(pages.keys[meter["ask_node"]])
            self._read_page(key, int(meter["ask_side"]), int(meter["ask_number"]))
        return True

    def _ask(self, request: Request) -> Reply:
        return checked(request, self._fetch(request))

    def _draw(self) -> bool:
        if (
            self._repeated_draws > _REPEATS_PER_NODE * len(self._drawn)
            and not self._terms.budget.steps
        ):
            return False
        reply = self._ask(Request("random"))
        keys = self._intern(reply.neighbors)
        self._repeated_draws = self._repeated_draws + 1 if keys[0] in self._drawn else 0
        self._drawn.add(keys[0])
        self._describe(reply)
        self._append(codes.RANDOM, keys)
        return True

    def _look_up(self, keys: list[int]) -> None:
        request = Request("lookup", tuple(self._ids[key] for key in keys))
        reply = self._ask(request)
        self._describe(reply)
        profiles = self._profiles(keys, reply, counts=True, attributes=True)
        found = {*reply.neighbors, *reply.degrees, *reply.attributes}
        profiles["status"][[node not in found for node in request.nodes]] = codes.GONE
        self._append(codes.LOOKUP, keys, profiles)

    def _read_page(self, key: int, side: int, number: int) -> None:
        listing = self._open_lists.setdefault((key, side), _OpenList())
        request = Request(
            "list", (self._ids[key],), SIDES[side], number, listing.cursors.get(number)
        )
        reply = self._ask(request)
        self._describe(reply)
        if reply.status <= codes.HIDDEN and not self._in_scope([key])[0]:
            reply = Reply(status=codes.OUTSIDE)
        if reply.weights is not None and self._terms.check_weights:
            self._terms.check_weights(
                reply.weights, lambda entry: f"{request.node!r} to {reply.neighbors[entry]!r}"
            )

        last, status = self._is_last(number, reply), reply.status
        if last:
            del self._open_lists[key, side]
        elif not self._leads_on(listing, number, reply):
            status = codes.INCOMPLETE
        reveals = self._api.reveals
        stated = "total" in reveals or "degree" in reveals
        total = reply.total if stated and reply.total is not None else codes.UNKNOWN
        keys = self._intern(reply.neighbors)
        profiles = self._profiles(keys, reply, "degree" in reveals, "attributes" in reveals)
        entries = self._append(codes.LIST, keys, profiles, (total, key, number, side, status, last))
        self._add_edges(key, side, entries, reply)

    def _is_last(self, number: int, reply: Reply) -> bool:
        size = self._api.page_size
        if self._api.paging == "offset" and size and (reply.total or 0) > (number + 1) * size:
            return False
        return reply.next_cursor is None

    def _leads_on(self, listing: _OpenList, number: int, reply: Reply) -> bool:
        """False for a list that would never end."""
        listing.cursors[number + 1] = reply.next_cursor
        listing.empty_pages = 0 if reply.neighbors else listing.empty_pages + 1
        if self._api.paging == "cursor":
            if repr(reply.next_cursor) in listing.used:
                return False
            listing.used.add(repr(reply.next_cursor))
        return listing.empty_pages < MAX_EMPTY_PAGES

    def _intern(self, nodes: list[Any]) -> list[int]:
        known = self._keys
        keys = [known.setdefault(node, len(known)) for node in nodes]
        self._ids += reversed(list(islice(reversed(known), len(known) - len(self._ids))))
        if len(known) > len(self.supply.index_of):
            self.supply = self.supply._replace(index_of=_grown(self.supply.index_of, len(known)))
        return keys

    def _describe(self, reply: Reply) -> None:
        for key, values in zip(
            self._intern(list(reply.attributes)), reply.attributes.values(), strict=True
        ):
            self._attributes.setdefault(key, {}).update(values)

    def _in_scope(self, keys: list[int]) -> list[bool]:
        scope = self._terms.scope
        if scope is None:
            return [True] * len(keys)
        if unjudged := [key for key in keys if key not in self._verdicts]:
            rows = [{**self.attributes(key), "id": self._ids[key]} for key in unjudged]
            self._verdicts.update(zip(unjudged, scope.passes_rows(rows).tolist(), strict=True))
        return [self._verdicts[key] for key in keys]

    def _profiles(self, keys: list[int], reply: Reply, counts: bool, attributes: bool) -> Array:
        """What the strategy may know: only what the API declares, as in a rehearsal."""
        profiles, scope = np.zeros(len(keys), PROFILE), self._terms.scope
        if counts and reply.degrees:
            stated = [reply.degrees.get(self._ids[key]) for key in keys]
            profiles["counts"] = np.reshape([pair or (0, 0) for pair in stated], (-1, 2))
            profiles["known"] = [codes.COUNTED * (pair is not None) for pair in stated]
        judged = np.full(len(keys), scope is not None and not scope.needs_attributes)
        if attributes:
            described = np.array([self._ids[key] in reply.attributes for key in keys], dtype=bool)
            profiles["known"][described] |= codes.DESCRIBED
            judged |= described
        if scope is not None:
            entries = np.flatnonzero(judged)
            inside = np.array(self._in_scope([keys[entry] for entry in entries]), dtype=bool)
            profiles["status"][entries[~inside]] = codes.OUTSIDE
        return profiles

    def _append(
        self,
        kind: int,
        keys: list[int],
        profiles: Array | None = None,
        about: tuple[int, int, int, int, int, bool] = (0, 0, 0, 0, 0, True),
    ) -> slice:
        supply, calls = self.supply, len(self.supply.replies)
        entries = slice(self._entries, self._entries + len(keys))
        if entries.stop > len(supply.neighbors):
            grown = _grown(supply.profiles, entries.stop)
            supply = supply._replace(
                neighbors=_grown(supply.neighbors, entries.stop),
                edges=_grown(supply.edges, entries.stop),
                weights=_grown(supply.weights, entries.stop, fill=1),
                shown=_grown(supply.shown, entries.stop),
                profiles=grown,
                glimpses=grown,
            )
        supply.neighbors[entries] = keys
        if profiles is not None:
            supply.profiles[entries] = profiles
        if calls == len(self._replies):
            self._replies = _grown(self._replies, calls + 1)
        total, key, number, side, status, last = about
        self._replies[calls] = (
            entries.start,
            entries.stop,
            total,
            key,
            number,
            kind,
            side,
            status,
            last,
        )
        self._entries = entries.stop
        self.supply = supply._replace(replies=self._replies[: calls + 1])
        return entries

    def _add_edges(self, owner: int, side: int, entries: slice, reply: Reply) -> None:
        """An edge keeps the weight and attributes that it was first shown with."""
        known, edges = self._edge_keys.count, self.supply.edges[entries]
        self._edge_keys.number(owner, side, self.supply.neighbors[entries], edges)
        if reply.weights is not None:
            self._weighted = True
            self.supply.weights[edges[edges >= known]] = reply.weights[edges >= known]
        for edge, values in zip(edges.tolist(), reply.edge_attributes, strict=False):
            if values:
                self._edge_attributes.setdefault(edge, values)

    def key_of(self, node: Hashable) -> int:
        return self._intern([node])[0]

    def ids(self, keys: Array) -> list[Any]:
        return [self._ids[key] for key in keys.tolist()]

    def attributes(self, key: int) -> dict[str, Any]:
        return dict(self._attributes.get(key, ()))

    def node_table(self, keys: Array) -> pl.DataFrame:
        columns = _columns(self._attributes, keys, taken=("id",))
        return pl.DataFrame([id_column(self.ids(keys)), *columns])

    def edge_table(self, edge_keys: Array) -> pl.DataFrame | None:
        columns = _columns(self._edge_attributes, edge_keys, taken=("source", "target", "weight"))
        return pl.DataFrame(columns) if columns else None

    @property
    def weighted(self) -> bool:
        return self._weighted


def _grown(array: Array, least: int, fill: int = 0) -> Array:
    larger = np.zeros(max(2 * least, 1024), array.dtype)
    if fill:
        larger[:] = fill
    larger[: len(array)] = array
    return larger


def _columns(
    rows: Mapping[int, Attributes], keys: Array, taken: tuple[str, ...]
) -> list[pl.Series]:
    chosen = [rows.get(key, {}) for key in keys.tolist()] if rows else []
    return renamed_apart(columns_of(chosen), taken)
