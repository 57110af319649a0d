"""What every method starts from, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from netsonde.compiled import inline, kernel
from netsonde.graph.core import Graph
from netsonde.graph.ids import ids_as_text

Array: TypeAlias = NDArray[Any]

# `rest` is what rounding left out of `strength`.
END = np.dtype([("strength", "f8"), ("rest", "f8"), ("degree", "f8")])


class Edges(NamedTuple):
    sources: Array
    targets: Array
    weights: Array

    def at(self, rows: Array) -> "Edges":
        return Edges(*(column[rows] for column in self))


class Ends(NamedTuple):
    """Each node's strength and degree, at one end of the edges.

    By node. In an undirected graph they are one array, and a self-loop counts twice in it.
    """

    leaving: Array
    arriving: Array


class ScoredGraph:
    """A graph whose weights have been checked."""

    def __init__(self, graph: Graph, two_sided: bool) -> None:
        self.graph, self.directed, self.count = graph, graph.directed, graph.num_nodes
        self.two_sided = two_sided or graph.directed
        """Whether an edge's ends come from two pools, so that it is not counted both ways."""
        weights = np.ones(graph.num_edges) if graph.weights is None else graph.weights
        self.edges = Edges(_frozen(graph.sources), _frozen(graph.targets), _frozen(weights))

    @cached_property
    def eligible(self) -> Array:
        """By edge: whether it can be kept. Self-loops and edges of weight zero cannot."""
        return np.asarray((self.edges.sources != self.edges.targets) & (self.edges.weights > 0))

    @cached_property
    def links(self) -> Edges:
        """The eligible edges."""
        whole = self.eligible.all()
        return self.edges if whole else Edges(*map(_frozen, self.edges.at(self.eligible)))

    @cached_property
    def ends(self) -> Ends:
        leaving = np.zeros(self.count, END)
        ends = Ends(leaving, np.zeros(self.count, END) if self.directed else leaving)
        _add_up(self.edges, ends)
        return ends

    @cached_property
    def total(self) -> float:
        """The weight that the ends share out."""
        total = np.zeros(1, END)
        _add_strengths(self.ends.leaving, total)
        return float(total["strength"][0]) / (2 if self.two_sided and not self.directed else 1)

    @cached_property
    def id_ranks(self) -> Array:
        ids = self.graph.nodes["id"]
        ids = ids if ids.dtype.is_integer() else ids_as_text(ids)
        return ids.rank("ordinal").to_numpy().astype(np.int64)

    def in_tie_order(self, rows: Array) -> Array:
        """Those links, the heavier first, and then by their ends' ids."""
        sources, targets, weights = self.links.at(rows)
        first, second = self.id_ranks[sources], self.id_ranks[targets]
        if not self.directed:
            first, second = np.minimum(first, second), np.maximum(first, second)
        return np.asarray(rows[np.lexsort((first << 32 | second, -weights))])

    def new_scores(self) -> Array:
        return np.empty(len(self.links.weights), np.float64)


@dataclass
class Scored:
    """A method's scores and p-values, by eligible edge."""

    scores: Array
    p_values: Callable[[Array], Array] | None = None
    """Gives the p-values of scores."""
    tests_an_edge: int = 1
    least_score: Callable[[], float] | None = None
    """The method's own cut, if it has one and no p-values."""
    forest: Callable[[], Array] | None = None
    """Marks the links that go first among equals, and that are the method's own cut."""
    error_bound: float = 0
    """With 95% probability, no score is further than this from the exact one."""


def from_surprise(scores: Array) -> Array:
    """The p-values of scores that are -log10(p)."""
    p_values = scores * -np.log(10)
    return np.asarray(np.exp(p_values, out=p_values))


def _frozen(column: Array) -> Array:
    """The array as read-only and contiguous, since Numba compiles anew for each layout."""
    view = np.ascontiguousarray(column, float if column.dtype.kind == "f" else column.dtype)
    view = view.view() if column.dtype.kind == "f" else view.view(np.uint32)
    view.flags.writeable = False
    return view


@inline
def _add(end: Any, weight: float) -> None:
    """Add by compensated summation.

    With twice the usual digits, so that the order of the rows does not show in a sum.
    """
    rounded = end.strength + weight
    taken = rounded - end.strength
    end.rest += (end.strength - (rounded - taken)) + (weight - taken)
    end.strength = rounded
    end.degree += weight > 0


@inline
def _round(ends: Array) -> None:
    for end in ends:
        rounded = end.strength + end.rest
        end.strength, end.rest = rounded, end.rest - (rounded - end.strength)


@kernel
def _add_up(edges: Edges, ends: Ends) -> None:
    for edge in range(len(edges.weights)):
        _add(ends.leaving[edges.sources[edge]], edges.weights[edge])
        _add(ends.arriving[edges.targets[edge]], edges.weights[edge])
    _round(ends.leaving)
    _round(ends.arriving)


@kernel
def _add_strengths(ends: Array, total: Array) -> None:
    for end in ends:
        _add(total[0], end.strength)
        total[0].rest += end.rest
    _round(total)
