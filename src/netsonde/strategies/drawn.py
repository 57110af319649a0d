"""Samplers that need random access (Towsley's slides; Coscia, section 2).

All of them draw a node with one call and then read its lists. They differ in how the source
draws. Only a uniform draw is something a real API offers: the others need the whole graph, so
they run on the simulator alone, as baselines.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import kernel
from netsonde.designs import pairs
from netsonde.designs.base import Design, Needs
from netsonde.designs.draws import DrawDesign
from netsonde.errors import InputError
from netsonde.graph.core import Graph
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_random, ensure_step, visit
from netsonde.sources.adjacency import adjacency, degrees
from netsonde.sources.base import DrawPlan, Source
from netsonde.sources.draws import (
    batches,
    drawn_with_replacement,
    drawn_without_replacement,
    until_all_drawn,
)
from netsonde.sources.simulator import Simulator
from netsonde.strategies.base import Compiled

TARGETS = ("degree", "wedges")
_PLACE = fields(i8="target")


class _State(NamedTuple):
    place: Record


@kernel
def _read_draws(pages: Pages, state: _State) -> None:
    place = state.place
    while True:
        if place.target < 0:
            if not ensure_random(pages):
                return
            place.target = pages.calls[pages.counters.calls - 1].node
        if not ensure_step(pages, place.target):
            return
        visit(pages, place.target, 0)
        place.target = codes.UNKNOWN


@dataclass
class UniformVertices(Compiled):
    """Draws nodes uniformly, with replacement."""

    needs_whole_graph: ClassVar[bool] = False
    whole_lists_only = True
    kernel: ClassVar["staticmethod[[Pages, Any], None]"] = staticmethod(_read_draws)

    def design(self) -> Design | None:
        return DrawDesign("uniform sampling of nodes", stationary="uniform")

    def prepare(self, source: Source, budget: Budget) -> None:
        if self.needs_whole_graph and not isinstance(source, Simulator):
            raise InputError(
                "it needs the whole graph to draw from, and only a simulator has that. "
                "A walk such as rw or mhrw needs no more than a start."
            )
        if not source.api.random_nodes:
            raise InputError(
                "it needs random access, and this API cannot return a random node. "
                "Use an Api with random_nodes=True, or a walk such as rw or mhrw."
            )
        self._endless = budget.steps is not None

    def random_starts(self, source: Source) -> int:
        return 0

    def state(self, starts: Array, capacity: Capacity) -> tuple[Any, ...]:
        return _State(record(_PLACE, target=codes.UNKNOWN))

    def draw_plan(self) -> DrawPlan:
        return self._draws

    def _draws(self, graph: Graph, rng: np.random.Generator) -> Iterator[Array]:
        return self._while_useful(
            drawn_with_replacement(graph, rng), np.ones(graph.num_nodes, bool)
        )

    def _while_useful(self, draws: Iterator[Array], drawable: Array) -> Iterator[Array]:
        return draws if self._endless else until_all_drawn(draws, drawable)


@dataclass
class FromWholeGraph(UniformVertices):
    needs_whole_graph = True


@dataclass
class WeightedVertices(FromWholeGraph):
    """Draws nodes with replacement, in proportion to `target`: degree d, or d (d - 1) wedges."""

    target: str = "degree"

    def design(self) -> Design:
        return DrawDesign("weighted sampling of nodes", stationary=self.target)

    @classmethod
    def options_for(cls, needs: Needs) -> dict[str, Any]:
        return {"target": "wedges"} if needs.pairs == "two_hop" else {}

    def prepare(self, source: Source, budget: Budget) -> None:
        super().prepare(source, budget)
        checks.one_of("target", self.target, TARGETS)

    def _draws(self, graph: Graph, rng: np.random.Generator) -> Iterator[Array]:
        weights = degrees(graph) * (degrees(graph) - 1 if self.target == "wedges" else 1)
        return self._while_useful(drawn_with_replacement(graph, rng, weights), weights)


@dataclass
class RandomEdges(FromWholeGraph):
    """Draws edges uniformly, with replacement, and reads both ends."""

    def design(self) -> Design:
        return DrawDesign("uniform sampling of edges", one_hop=pairs.ENDS)

    def _draws(self, graph: Graph, rng: np.random.Generator) -> Iterator[Array]:
        edges = adjacency(graph).edges
        if not len(edges):
            return iter(())
        draws = batches(lambda count: ends_of(graph, rng.choice(edges, count)).ravel())
        return self._while_useful(draws, degrees(graph))

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        steps = pages.counters["steps"]
        return edges_among(seen, pages.trace[: steps - steps % 2].reshape(-1, 2))


@dataclass
class RandomDegreeNodes(FromWholeGraph):
    """Draws nodes in proportion to degree, without replacement."""

    def _draws(self, graph: Graph, rng: np.random.Generator) -> Iterator[Array]:
        yield drawn_without_replacement(rng, degrees(graph))


@dataclass
class RandomPageRankNodes(FromWholeGraph):
    """Draws nodes in proportion to PageRank, without replacement."""

    damping: float = 0.85

    def prepare(self, source: Source, budget: Budget) -> None:
        super().prepare(source, budget)
        if checks.share("damping", self.damping) > 0.999:
            raise InputError(f"damping must be at most 0.999, not {self.damping}.")

    def _draws(self, graph: Graph, rng: np.random.Generator) -> Iterator[Array]:
        yield drawn_without_replacement(rng, page_rank(graph, self.damping))


@dataclass
class TotallyInducedEdges(FromWholeGraph):
    """Takes the ends of edges drawn without replacement; its selection is all edges among them."""

    def _draws(self, graph: Graph, rng: np.random.Generator) -> Iterator[Array]:
        ends = ends_of(graph, shuffled_edges(graph, rng)).ravel()
        yield ends[np.sort(np.unique(ends, return_index=True)[1])]


def ends_of(graph: Graph, edges: Array) -> Array:
    return np.stack([graph.sources[edges], graph.targets[edges]], axis=1)


def shuffled_edges(graph: Graph, rng: np.random.Generator) -> Array:
    return rng.permutation(np.flatnonzero(graph.sources != graph.targets))


def edges_among(seen: Graph, ends: Array, nodes: Array | None = None) -> Graph:
    """The edges that join those pairs of rows, on the given nodes or else on their own ends."""

    def packed(ends: Array) -> Array:
        ends = (ends if seen.directed else np.sort(ends, axis=1)).astype(np.int64)
        result: Array = ends[:, 0] << 32 | ends[:, 1]
        return result

    keep_nodes = np.zeros(seen.num_nodes, bool)
    keep_nodes[ends if nodes is None else nodes] = True
    every_edge = np.arange(seen.num_edges)
    return seen.subgraph(keep_nodes, np.isin(packed(ends_of(seen, every_edge)), packed(ends)))


def page_rank(graph: Graph, damping: float) -> Array:
    """PageRank over the out-lists, ignoring weights, up to a constant factor."""
    from scipy.sparse import csr_array

    lists, count = adjacency(graph), graph.num_nodes
    # Row i of this matrix is a node's in-list, which in an undirected graph is its only list.
    rows = csr_array(
        (np.ones(len(lists.edges)), lists.neighbors, lists.offsets), (lists.lengths.size, count)
    )
    inward = rows[1::2] if graph.directed else rows
    passed_on = damping / np.maximum(lists.lengths[:, 0], 1)
    # Rank lost at dead ends would be spread evenly, as restarts are, so it only scales the sum.
    rank, arriving = np.zeros(count), np.ones(count)
    while arriving.sum() > 1e-9 * count:
        rank += arriving
        arriving = np.asarray(inward @ (arriving * passed_on))
    return rank
