"""A simulator's side of one crawl: a page buffer that holds every list."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.graph.ids import find_id, ids_at
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages
from netsonde.pages.buffer import PROFILE, Array, PageBuffer
from netsonde.sources.base import Session, SessionConfig
from netsonde.sources.draws import batches, drawn_with_replacement
from netsonde.sources.simulated_network import SimulatedNetwork

# Untouched memory is free, but only up to a point: past this, arrays grow as they fill.
_MOST_FIRST_CAPACITY = 1 << 22


class SimulatorSession(Session):
    def __init__(self, source: SimulatedNetwork, config: SessionConfig) -> None:
        self._source, self._graph, self._config = source, source.graph, config
        graph, lists, reveals = source.graph, source.lists, source.api.reveals
        if not graph.num_nodes:
            raise InputError("The graph has no nodes to sample.")
        if config.check_weights and graph.weights is not None:
            config.check_weights(graph.weights, graph.name_edge)

        # A wrong count is all that "degree" says of a list's length.
        self.states_total = "total" in reveals or ("degree" in reveals and not source.count_error)
        self.statuses = source.statuses
        if config.scope:
            outside = ~config.scope.passes(graph.nodes)
            if config.scope.needs_attributes:
                outside &= source.statuses != codes.PRIVATE
            self.statuses = np.where(outside, np.uint8(codes.OUTSIDE), source.statuses)
        refusing = config.scope or source.private or source.hidden_lists
        affiliation_lists, affiliations = source.affiliations
        self.buffer = PageBuffer(
            neighbors=lists.neighbors,
            edges=lists.edges,
            weights=np.empty(0)
            if graph.weights is None
            else np.require(graph.weights, "f8", ["C", "W"]),
            entry_profiles=self._entry_profiles(),
            profiles=self._lookups(),
            index_of=np.zeros(max(graph.num_nodes, len(affiliation_lists)), np.uint32),
            shown=np.zeros(graph.num_edges, np.uint8),
            offsets=lists.offsets,
            statuses=self.statuses if refusing else PageBuffer().statuses,
            page_marks=source.page_marks,
            affiliation_lists=affiliation_lists,
            affiliations=affiliations,
        )
        self.capacity = self._likely_capacity()

    def _likely_capacity(self) -> Capacity:
        graph, lists, api = self._graph, self._source.lists, self._source.api
        budget, sides = self._config.budget, len(self._config.sides)
        most_calls, page = budget.max_calls(api), api.page_size or lists.longest + 1
        read = min(budget.max_explored, most_calls, budget.steps or most_calls, graph.num_nodes)
        entries = min(int(read * sides * lists.typical), most_calls * page, len(lists.edges))
        calls = min(read * sides + entries // page, most_calls) + read // 8 + 16
        spare = min(page, lists.longest) + 1
        capacity = Capacity(
            nodes=min(entries + calls, graph.num_nodes) + spare,
            edges=min(entries, graph.num_edges) + spare,
            slots=entries + 2 * spare + min(entries, lists.longest),
            calls=calls,
            steps=3 * read + 16,
        )
        return Capacity(*(min(size, _MOST_FIRST_CAPACITY) for size in capacity))

    def _entry_profiles(self) -> Array:
        reveals, scope = self._source.api.reveals, self._config.scope
        known = codes.COUNTED * ("degree" in reveals) | codes.DESCRIBED * ("attributes" in reveals)
        judged = scope is not None and (known & codes.DESCRIBED or not scope.needs_attributes)
        if not known and not judged:
            return PageBuffer().entry_profiles
        return self._profiles(known, [codes.OUTSIDE] if judged else [])

    def _lookups(self) -> Array:
        if not self._source.api.lookup_batch:
            return PageBuffer().profiles
        return self._profiles(codes.COUNTED | codes.DESCRIBED, [codes.OUTSIDE, codes.PRIVATE])

    def _profiles(self, known: int, told: list[int]) -> Array:
        profiles = np.zeros(self._graph.num_nodes, PROFILE)
        if known & codes.COUNTED:
            profiles["counts"][:, : 1 + self._graph.directed] = self._source.counts
        profiles["known"] = known * (self._source.statuses != codes.PRIVATE)
        for status in told:
            profiles["status"][self.statuses == status] = status
        return profiles

    @cached_property
    def draws(self) -> Iterator[Array]:
        plan, rng = self._config.plan, self._config.rng
        if self._config.uses_groups:
            first, stop = self._graph.num_nodes, len(self.buffer.affiliation_lists)
            return batches(lambda count: rng.integers(first, stop, count))
        return plan(self._graph, rng) if plan else drawn_with_replacement(self._graph, rng)

    def answer(self, pages: Pages) -> bool:
        draws = next(self.draws, None)
        if draws is None:
            return False
        self.buffer = self.buffer._replace(draws=draws.astype(np.uint32))
        pages.counters["draws_used"] = 0
        return True

    def key_of(self, node: Hashable) -> int:
        return self._graph.row_of(node)

    def has_node(self, node: Hashable) -> bool:
        return find_id(self._graph.nodes["id"], node) is not None

    def free_starts(self, count: int) -> Array:
        """Random starts among the nodes that a crawl can get away from, if there are any."""
        rng, sides = self._config.rng, self._config.sides

        lists = self._source.lists
        cap = self._config.max_list if self._config.whole_lists_only else None

        def readable(keys: Array) -> Array:
            lengths = lists.lengths[keys, sides.start : sides.stop]
            fits: Array = self.statuses[keys] == codes.OPEN
            return fits & (lengths.max(axis=1) <= cap) if cap else fits

        def leads_on(key: int) -> bool:
            first = (1 + self._graph.directed) * key
            listed = slice(lists.offsets[first + sides.start], lists.offsets[first + sides.stop])
            return bool(readable(lists.neighbors[listed]).any())

        def usable(keys: Array) -> Array:
            keys = keys[lists.lengths[keys, sides.start : sides.stop].any(axis=1) & readable(keys)]
            if cap:
                keys = np.fromiter(islice(filter(leads_on, rng.permutation(keys)), count), np.int64)
            return keys

        # A few tries nearly always do, and spare a pass over the whole graph.
        keys = usable(rng.integers(0, self._graph.num_nodes, 4 * count + 16))
        if len(keys) >= count:
            return keys[:count]
        keys = usable(np.arange(self._graph.num_nodes))
        keys = keys if len(keys) else np.flatnonzero(readable(np.arange(self._graph.num_nodes)))
        if not len(keys):
            raise InputError("There is nowhere to start: every node is refused or filtered out.")
        return rng.choice(keys, count)

    def ids(self, keys: Array) -> list[Any]:
        return self._graph.nodes["id"].gather(keys).to_list()

    def group_ids(self, keys: Array) -> list[Any]:
        groups = self._source.groups
        return groups.ids.gather(keys - self._graph.num_nodes).to_list() if groups else []

    def attributes(self, key: int) -> dict[str, Any]:
        return {
            name: value
            for name, value in self._graph.nodes.row(key, named=True).items()
            if name != "id"
        }

    def node_table(self, keys: Array) -> pl.DataFrame:
        nodes = self._graph.nodes
        return nodes[keys] if nodes.width > 1 else ids_at(nodes["id"], keys).to_frame()

    def edge_table(self, edge_keys: Array) -> pl.DataFrame | None:
        attributes = self._graph.edge_attributes
        return None if attributes is None else attributes[edge_keys]

    @property
    def weighted(self) -> bool:
        return self._graph.weighted
