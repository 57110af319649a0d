"""The four measures of a backbone in section 4 of Coscia's paper."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.backbones.edges import Array, ScoredGraph
from netsonde.backbones.result import network_of
from netsonde.errors import InputError
from netsonde.graph.convert import as_graph
from netsonde.graph.core import Graph
from netsonde.graph.listing import Column
from netsonde.graph.values import is_from
from netsonde.graph.weights import refuse_unnamed_weights
from netsonde.graph.writers.text import node_names, plain
from netsonde.wording import counted

Covariates: TypeAlias = str | pl.Expr | Sequence[str | pl.Expr]


def measure_backbone(
    kept: object,
    graph: object,
    *,
    weight: Column | None = None,
    truth: object = None,
    covariates: Covariates | None = None,
    later: object = None,
) -> dict[str, float | None]:
    """`edges`, their `fraction` and `weight_share`, `coverage`, and what the arguments allow.

    A measure that is not defined is None.

    Args:
        kept: The backbone, from `keep`.
        graph: The network that it is of.
        weight: As in `backbone`. It applies to `later` too.
        truth: The true backbone, for `recovery`.
        covariates: Edge attributes that predict the weight, for `quality`: names, `log(name)`, or
            Polars expressions.
        later: The next period, for `stability`: a graph, or the edge attribute with its weights.
    """
    network = network_of(graph, weight)
    later = next_period(later, graph, network.graph, weight)
    measures = Measures(network, truth, covariates, later)
    return measures.of(measures.weights_in(_read(kept, network.directed)) > 0)


def _read(given: object, directed: bool, weight: Column | None = None) -> Graph:
    """A graph from any input.

    A file or a table takes the direction given. Any other graph has its own.
    """
    table = isinstance(given, pl.DataFrame | pl.LazyFrame) or is_from("pandas", "DataFrame", given)
    takes = table or isinstance(given, str | os.PathLike)
    return as_graph(given, directed=directed if takes else None, weight=weight)


def next_period(
    later: object,
    origin: object,
    graph: Graph,
    weight: Column | None,
    read: Callable[[Any, bool, Column | None], Graph] = _read,
) -> Graph | str | None:
    """`later` as a graph, or as an edge attribute of the graph that was read from `origin`."""
    if later is None:
        return None
    if isinstance(later, str) and (later in graph.edges or not Path(later).exists()):
        checks.one_of("file or edge attribute", later, graph.edges.columns)
        # The attribute holds only the first of the rows whose weights were added up.
        return read(origin, graph.directed, later) if graph.summed else later
    if not (isinstance(later, Graph) and later.weighted):
        later = read(later, graph.directed, weight)
    refuse_unnamed_weights(later)
    return later


class Measures:
    def __init__(
        self,
        network: ScoredGraph,
        truth: object,
        covariates: Covariates | None,
        later: Graph | str | None,
    ) -> None:
        self._network, self._links = network, network.links
        self._linked = self._nodes_of(np.ones(len(self._links.weights), bool))
        self._truth = self._predictors = self._later = None
        if truth is not None:
            given = _read(truth, network.directed)
            # Its weights only tell which edges are absent, so it needs none.
            true = network_of(given, weight=given.weighted)
            self._truth = self.weights_in(true.graph) > 0, len(true.links.weights)
        if listed := checks.one_or_more(covariates):
            self._predictors = np.stack(list(map(self._column, listed)), axis=1)
            if lacking := np.count_nonzero(~np.isfinite(self._predictors).all(axis=1)):
                logging.getLogger("netsonde").warning(
                    "Quality leaves out %s with a missing or infinite covariate.",
                    counted(int(lacking), "edge"),
                )
        if isinstance(later, str):
            self._later = self._column(later)
        elif later is not None:
            self._later = self.weights_in(later)

    def of(self, kept: Array) -> dict[str, float | None]:
        count, weights = int(np.count_nonzero(kept)), self._links.weights
        found = {
            "edges": count,
            "fraction": _ratio(count, len(kept)),
            "weight_share": _ratio(weights[kept].sum(), weights.sum()),
            "coverage": _ratio(self._nodes_of(kept), self._linked),
        }
        if self._truth is not None:
            both = int(np.count_nonzero(kept & self._truth[0]))
            found["recovery"] = _ratio(both, count + self._truth[1] - both)
        if self._predictors is not None:
            found["quality"] = _ratio(self._fit(kept), self._whole_fit)
        if self._later is not None:
            known = kept & np.isfinite(self._later)
            pair = pl.DataFrame({"now": weights[known], "later": self._later[known]})
            correlation = pair.select(pl.corr("now", "later", method="spearman")).item()
            found["stability"] = _ratio(correlation, 1)
        return found

    def weights_in(self, other: Graph) -> Array:
        """By link: its weight in the other graph, where an absent edge weighs nothing."""
        graph = self._network.graph
        if other.directed != graph.directed:
            raise InputError("One of the graphs is directed, and the other is not.")
        ours, theirs = node_names(graph), node_names(other)
        if "bipartite" in graph.nodes.columns and "bipartite" in other.nodes.columns:
            ours, theirs = _with_sides(graph), _with_sides(other)
        rows = theirs.replace_strict(ours, np.arange(len(ours)), default=-1).to_numpy()
        if len(rows) and (rows < 0).all():
            raise InputError("The two graphs have no node in common.")
        weights = np.ones(other.num_edges) if other.weights is None else other.weights
        keys = pl.Series(self._keys(rows[other.sources], rows[other.targets]))
        inside = keys >= 0
        wanted = pl.Series(self._keys(*self._links[:2]))
        found = wanted.replace_strict(keys.filter(inside), weights[inside.to_numpy()], default=0.0)
        return found.cast(pl.Float64).to_numpy()

    def _keys(self, sources: Array, targets: Array) -> Array:
        if not self._network.directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        return np.asarray(sources.astype(np.int64) << 32 | targets)

    def _column(self, name: str | pl.Expr) -> Array:
        table = self._network.graph.edges
        if isinstance(name, str):
            logged = None if name in table.columns else re.fullmatch(r"log\((.+)\)", name)
            plain = checks.one_of("edge attribute", logged[1] if logged else name, table.columns)
            column = pl.nth(table.columns.index(plain)).cast(pl.Float64)
            expression = column.log() if logged else column
        elif isinstance(name, pl.Expr):
            expression = name.cast(pl.Float64)
        else:
            raise InputError("covariates takes names of edge attributes, or Polars expressions.")
        try:
            values = table.with_columns(expression.alias("source"))["source"].to_numpy()
        except pl.exceptions.PolarsError as error:
            raise InputError(
                f"{name} does not give numbers: {str(error).splitlines()[0]}"
            ) from None
        return np.asarray(values[self._network.eligible])

    def _nodes_of(self, kept: Array) -> int:
        touched = np.zeros(self._network.count, bool)
        touched[self._links.sources[kept]] = touched[self._links.targets[kept]] = True
        return int(np.count_nonzero(touched))

    @cached_property
    def _whole_fit(self) -> float | None:
        return self._fit(np.ones(len(self._links.weights), bool))

    def _fit(self, kept: Array) -> float | None:
        """R squared of log(weight + 1), over the edges that have every covariate."""
        assert self._predictors is not None
        rows = kept & np.isfinite(self._predictors).all(axis=1)
        predictors, outcome = self._predictors[rows], np.log1p(self._links.weights[rows])
        if len(outcome) <= predictors.shape[1] + 1 or not np.ptp(outcome):
            return None
        predictors = predictors[:, np.ptp(predictors, axis=0) > 0]
        # Centred and scaled, or a covariate in the trillions would hide the others.
        predictors -= predictors.mean(axis=0)
        predictors /= np.abs(predictors).max(axis=0)
        outcome -= outcome.mean()
        fitted = predictors @ np.linalg.lstsq(predictors, outcome)[0]
        return float(fitted @ fitted / (outcome @ outcome))


def _with_sides(graph: Graph) -> pl.Series:
    """The graph with each id marked by its side.

    A bipartite file's ids are marked with their side only if they clash, so mark them all.
    """
    names = node_names(graph)
    if names.str.contains("^(left|right):").all():
        names = names.str.replace("^(left|right):", "")
    return plain(graph.nodes["bipartite"]).cast(pl.String).fill_null("") + ":" + names


def _ratio(part: float | None, whole: float | None) -> float | None:
    return float(part / whole) if whole and part is not None and part == part else None
