"""`backbone`: scores that are computed once, and cut in any way."""

import inspect
import logging
from functools import cached_property
from numbers import Real
from pkgutil import resolve_name
from typing import Any

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.backbones import cuts
from netsonde.backbones.edges import Array, Scored, ScoredGraph
from netsonde.backbones.names import CORRECTIONS, METHODS
from netsonde.backbones.nc_score import check_weights
from netsonde.errors import InputError
from netsonde.graph.convert import as_graph
from netsonde.graph.core import Graph
from netsonde.graph.listing import Column
from netsonde.graph.summary import is_bipartite
from netsonde.graph.weights import refuse_unnamed_weights
from netsonde.wording import counted

_ALPHA = 0.05
_BY_COUNTS = ("nc", "mlf", "polya")


def backbone(
    graph: object,
    method: str = "nc",
    *,
    weight: Column | None = None,
    bipartite: bool | None = None,
    **options: Any,
) -> "Backbone":
    """Score every edge of a graph.

    Args:
        graph: A `Graph`, or anything `as_graph` accepts.
        method: `nc`, `disparity`, `hss`, `doubly_stochastic`, `polya`, `mst`, `naive`, `mlf`,
            `lans`, `metric` or `ultrametric`.
        weight: As in `read_graph`. It is needed if a column holds numbers and none is `weight`.
        bipartite: Whether edges can only join two sides. By default, whether every edge joins two
            values of the node attribute `bipartite`.
        options: The method's own, such as `roots=500` for `hss`.
    """
    return scored(network_of(graph, weight, bipartite), method, options)


def network_of(
    graph: object, weight: Column | None = None, bipartite: bool | None = None
) -> ScoredGraph:
    graph = as_graph(graph, weight=weight)
    refuse_unnamed_weights(graph)
    if graph.weights is not None:
        check_weights(graph.weights, graph.name_edge, "A backbone")
    if graph.summed and graph.summed.negative_rows:
        raise InputError(
            "A backbone reads weights as counts, so it cannot use negative weights "
            f"({graph.summed.negative_rows:,} here, in rows that were added to others)."
        )
    if bipartite is None:
        bipartite = _declares_sides(graph)
    elif checks.flag("bipartite", bipartite) and not is_bipartite(graph.to_scipy()):
        raise InputError("The graph is not bipartite: it has a cycle of odd length.")
    return ScoredGraph(graph, bipartite)


def scored(network: ScoredGraph, method: str, options: dict[str, Any]) -> "Backbone":
    function = resolve_name(
        f"netsonde.backbones.{METHODS[checks.one_of('method', method, METHODS)]}"
    )
    checks.known_options(method, options, list(inspect.signature(function).parameters)[1:])
    return Backbone(network, method, function(network, **options))


def _declares_sides(graph: Graph) -> bool:
    sides = graph.nodes.get_column("bipartite", default=None)
    if sides is None or sides.dtype == pl.Object or sides.null_count() or sides.n_unique() != 2:
        return False
    left = (sides == sides[0]).to_numpy()
    return bool((left[graph.sources] != left[graph.targets]).all())


class Backbone:
    """Made by `backbone`."""

    def __init__(self, network: ScoredGraph, method: str, scored: Scored) -> None:
        self._network, self._scored = network, scored
        self.graph, self.method = network.graph, method
        self.num_edges = len(scored.scores)
        """How many edges can be kept: all but self-loops and those of weight zero."""
        self.error_bound = scored.error_bound
        """With sampled roots: at 95% probability, no score is further than this from the exact."""

    @cached_property
    def scores(self) -> pl.DataFrame:
        """`source`, `target`, `weight`, `score` and `p_value`, in the order of `graph.edges`.

        `p_value` is null if the method has none. An edge that cannot be kept scores minus infinity.
        """
        p_value: Any = pl.lit(None, pl.Float64)
        if self._scored.p_values:
            p_value = self._by_edge(self._p_values, 1)
        score = self._by_edge(self._scored.scores, -np.inf)
        return self.graph.edges[:, :3].with_columns(score=score, p_value=p_value)

    def keep(
        self,
        *,
        alpha: float | None = None,
        min_score: float | None = None,
        edges: int | None = None,
        fraction: float | None = None,
        correction: str | None = None,
    ) -> Graph:
        """The graph with all its nodes and the edges that pass one cut, or else the method's own.

        Its `notes` say how ties were broken, or why it is empty.

        Args:
            alpha: Keep p-values below this.
            min_score: Keep scores of at least this.
            edges, fraction: Keep this many of the highest scores.
            correction: For many tests: `bonferroni`, `holm`, `fdr` or `fdr_dependent`.
        """
        kept, notes = self.cut(alpha, min_score, edges, fraction, correction)
        for note in notes:
            logging.getLogger("netsonde").log(logging.INFO if kept.any() else logging.WARNING, note)
        result = self.subgraph(kept)
        result.notes = tuple(notes)
        return result

    def subgraph(self, marks: Array) -> Graph:
        return self.graph.with_edges(self._by_edge(marks, False))

    def cut(
        self,
        alpha: float | None = None,
        min_score: float | None = None,
        edges: int | None = None,
        fraction: float | None = None,
        correction: str | None = None,
    ) -> tuple[Array, list[str]]:
        """Marks the links that `keep` keeps, and gives its notes."""
        check_cut(alpha, min_score, edges, fraction, correction)
        method, scores = self._scored, self._scored.scores
        if not self.num_edges:
            why = "The backbone is empty: the graph has no edge but self-loops and zero weights."
            return np.zeros(0, bool), [why]
        if fraction is not None:
            edges = int(fraction * self.num_edges + 0.5)
        if edges is not None:
            kept, notes = cuts.best(self._network, method, int(edges))
            return kept, notes if edges else [
                "The backbone is empty: that cut has room for no edge."
            ]
        if min_score is None and (alpha is not None or correction or method.p_values):
            return self._significant(_ALPHA if alpha is None else alpha, correction)
        if min_score is None and method.forest:
            kept, in_any = method.forest(), int(scores.sum())
            tied = f"{in_any:,} edges are in some maximum forest. This one takes {cuts.TIE_RULE}."
            return kept, [tied] * bool(kept.sum() < in_any)
        if min_score is None:
            if not method.least_score:
                raise InputError(
                    f"These {self.method} scores have no cut of their own. Give {_OTHER_CUTS}."
                )
            min_score = method.least_score()
        kept = scores >= min_score
        why = (
            f"The backbone is empty: the highest score is {scores.max():.4g}, under {min_score:g}."
        )
        return kept, [] if kept.any() else [why]

    def _significant(self, alpha: float, correction: str | None) -> tuple[Array, list[str]]:
        if not self._scored.p_values:
            raise InputError(f"{self.method} has no p-values. Give {_OTHER_CUTS}.")
        if correction and self.method == "lans":
            raise InputError("lans takes no correction: its p-values are ranks, and no test.")
        notes = []
        if self.method in _BY_COUNTS and (self._network.links.weights % 1).any():
            notes.append(
                f"{self.method} reads weights as counts, and these are not whole. Another unit "
                "would change the p-values; disparity does not depend on it."
            )
        p_values = cuts.adjusted(self._p_values, correction, self._scored.tests_an_edge)
        if (kept := p_values < alpha).any():
            return kept, notes
        weights = self._network.links.weights
        return kept, [
            f"The backbone is empty: of {counted(self.num_edges, 'edge')}, the lowest "
            f"{'corrected ' * bool(correction)}p-value is {min(p_values.min(), 1):.3g}. "
            + "All weights are equal, so none stands out. " * bool(np.ptp(weights) == 0)
            + "Raise alpha, or cut by a number of edges.",
            *notes,
        ]

    @cached_property
    def _p_values(self) -> Array:
        assert self._scored.p_values is not None
        return self._scored.p_values(self._scored.scores)

    def _by_edge(self, by_link: Array, otherwise: float) -> Array:
        if self.num_edges == self.graph.num_edges:
            return by_link
        by_edge = np.full(self.graph.num_edges, otherwise, by_link.dtype)
        by_edge[self._network.eligible] = by_link
        return by_edge

    def __repr__(self) -> str:
        return f"<Backbone by {self.method}: scores of {counted(self.num_edges, 'edge')}>"


_OTHER_CUTS = "min_score, edges or fraction"


def check_cut(
    alpha: float | None,
    min_score: float | None,
    edges: int | None,
    fraction: float | None,
    correction: str | None,
) -> None:
    if sum(value is not None for value in (alpha, min_score, edges, fraction)) > 1:
        raise InputError(f"Give only one of alpha, {_OTHER_CUTS}.")
    if correction is not None:
        checks.one_of("correction", correction, CORRECTIONS)
        if (min_score, edges, fraction) != (None, None, None):
            raise InputError("correction applies to alpha.")
    for name, share in ("alpha", alpha), ("fraction", fraction):
        if share is not None:
            checks.share(name, share)
    if edges is not None:
        checks.whole_number("edges", edges)
    if min_score is not None and not (isinstance(min_score, Real) and min_score == min_score):
        raise InputError(f"min_score must be a number, not {min_score!r}.")
