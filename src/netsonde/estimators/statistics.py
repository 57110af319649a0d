"""Each statistic, as a small function of weighted nodes or pairs.

The same functions give estimates and exact values: only the sample differs.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, reduce
from operator import add

import numpy as np
import polars as pl

from netsonde.estimators import intervals, measures
from netsonde.estimators.columns import Columns, categories, item_lists, numbers
from netsonde.estimators.linearized import Linearized, Quantity
from netsonde.estimators.lists import times_listed
from netsonde.estimators.motifs.shapes import has_arcs, shapes
from netsonde.estimators.questions import Question
from netsonde.estimators.samples import Measure, Sample
from netsonde.estimators.tables import Finding, few_categories, of_categories, of_numbers, shares_of
from netsonde.estimators.weighted import Weighted
from netsonde.graph.writers.text import plain
from netsonde.pages.buffer import Array


class Subject:
    """A question and the sample to answer it from. `members` marks a subgroup; None is everyone."""

    def __init__(self, question: Question, sample: Sample, exact: bool) -> None:
        self.question, self.sample, self.known, self.exact = question, sample, sample.known, exact
        question.check_direction(sample.known.directed)
        self.columns = Columns(sample.known, question)

    def find(self, members: Array | None) -> Finding:
        if self.has_value is not None and self.question.missing != "keep":
            members = self.has_value if members is None else members & self.has_value
        statistic = _of_pairs if self.question.kind.of == "pairs" else globals()[self.question.name]
        found = statistic(self, members)
        return found if isinstance(found, Finding) else Finding(found)

    def nodes(self, members: Array | None) -> Weighted:
        return self.sample.nodes().times(members)

    def used(self, members: Array | None) -> Array:
        """By node: whether the figure rests on it, by itself or as the end of a pair."""
        used = self.nodes(members).observed.copy()
        if self.question.kind.of != "nodes" and (pairs := self.sample.pairs_drawn()):
            counted = pairs.among(members).observed
            used[pairs.firsts[counted]] = used[pairs.seconds[counted]] = True
        return used

    def table(self, values: Array, weighted: Weighted) -> Finding:
        return of_numbers(self.question, values, weighted, gaps=not self.exact)

    @cached_property
    def degrees(self) -> Array:
        return self.known.degrees(self.question.degree)

    @cached_property
    def column(self) -> pl.Series:
        assert self.question.attribute is not None
        return self.columns.get(self.question.attribute)

    @property
    def numeric(self) -> bool:
        """Whether the attribute is taken for an amount.

        Whole numbers are as often codes as amounts, so only floats pass for numbers unasked.
        """
        if self.question.numeric is not None or self.question.attribute is None:
            return bool(self.question.numeric)
        return self.column.dtype.is_float()

    @cached_property
    def has_value(self) -> Array | None:
        if self.question.attribute is None or not self.column.null_count():
            return None
        return self.column.is_not_null().to_numpy()

    @cached_property
    def triangles(self) -> Array:
        """For each edge, how many triangles it is in."""
        return self.known.common_neighbors(*self.sample.edges()[:2])

    @cached_property
    def constant(self) -> Linearized:
        return self.sample.constant()

    @cached_property
    def measure(self) -> Measure:
        question, known = self.question, self.known
        if callable(question.statistic):
            return measures.own(known, question.statistic)
        if question.kind.searches:
            return measures.distance(known, str(question.pairs))
        if question.name == "homophily":
            return measures.likeness(categories(self.column)[1])
        by_interest = question.name == "common_interests"
        return measures.overlap(item_lists(self.column) if by_interest else known.neighbors)


def mean_degree(subject: Subject, members: Array | None) -> Quantity:
    return subject.nodes(members).mean(subject.degrees)


def degree_distribution(subject: Subject, members: Array | None) -> Finding:
    return subject.table(subject.degrees, subject.nodes(members))


degree_ccdf = degree_distribution


def mean(subject: Subject, members: Array | None) -> Quantity:
    return subject.nodes(members).mean(numbers(subject.column))


def distribution(subject: Subject, members: Array | None) -> Finding:
    nodes, column = subject.nodes(members), subject.column
    column = plain(column) if column.dtype == pl.Object else column
    if subject.question.cumulative:
        return subject.table(numbers(column) * 1, nodes)._replace(single=None)
    # An estimate also has a row for each value that is known to exist, visited or not.
    among = nodes.observed
    if not subject.exact:
        valued = column.is_not_null().to_numpy()
        among = among | valued if column.n_unique() <= _FEW_VALUES else among
    return Finding(None, of_categories(subject.question, column, among, nodes))


def num_nodes(subject: Subject, members: Array | None) -> Quantity:
    return _counted(subject, subject.nodes(members))


def num_edges(subject: Subject, members: Array | None) -> Quantity:
    edges = subject.sample.edges()
    arcs = subject.known.arcs(*edges[:2]) if subject.known.directed else np.ones(len(edges.firsts))
    return _counted(subject, edges.among(members), arcs / 2)


def reciprocity(subject: Subject, members: Array | None) -> Quantity:
    """The share of arcs that are returned."""
    arcs = subject.known.degrees()
    returned = 2 * (arcs - subject.known.neighbors.sizes)
    return subject.nodes(members).times(arcs).mean(returned / np.maximum(arcs, 1), share=True)


def clustering(subject: Subject, members: Array | None) -> Quantity:
    """The mean over nodes of the share of their pairs of neighbours that are neighbours too."""
    degrees = subject.known.neighbors.sizes.astype(float)
    by_edges = _closure(subject, members, 1 / np.maximum(degrees, 1))
    linked = subject.nodes(members).mean(degrees > 0)
    return (
        replace(by_edges, figure=by_edges.figure * linked.figure) if linked.figure.value else linked
    )


def transitivity(subject: Subject, members: Array | None) -> Quantity:
    """The share of two-step paths whose ends are neighbours."""
    return _closure(subject, members, subject.known.neighbors.sizes - 1.0)


def _closure(subject: Subject, members: Array | None, weights: Array) -> Quantity:
    """An edge's triangles over its end's other neighbours, averaged with those weights by end."""
    firsts, seconds, edges = subject.sample.edges()
    weights = weights if members is None else weights * members
    per_triangle = weights / np.maximum(subject.known.neighbors.sizes - 1.0, 1)
    both = weights.take(firsts) + weights.take(seconds)
    closed = subject.triangles * (per_triangle.take(firsts) + per_triangle.take(seconds))
    return edges.times(both).mean(np.nan_to_num(closed / both), share=True)


def assortativity(subject: Subject, members: Array | None) -> Quantity:
    """Newman's coefficient, over arcs from source to target."""
    question, known = subject.question, subject.known
    firsts, seconds, _ = pairs = subject.sample.edges()
    edges = pairs.among(members)
    ways = [(firsts, seconds, edges), (seconds, firsts, edges)]
    if known.directed and subject.sample.by_observation:
        ways = ways[:1]
    elif known.directed:
        ways = [(u, v, edges.times(times_listed(known.out_lists, u, v))) for u, v, _ in ways]
    weight = reduce(add, (weighted.total() for _, _, weighted in ways))

    def average(total: Callable[[Array, Array, Weighted], Linearized]) -> Linearized:
        summed: Linearized = reduce(add, (total(*way) for way in ways))
        return summed / weight

    if question.attribute is None:
        own = question.degree
        at_source, at_target = known.degrees(own or "out"), known.degrees(own or "in")
    elif subject.numeric:
        at_source = at_target = numbers(subject.column)
    else:
        ends = np.zeros(known.count, bool)
        ends[firsts] = ends[seconds] = True
        values, labels = few_categories(subject.column, ends)

        def by_label(nodes: Array, weighted: Weighted) -> Linearized:
            seen, totals = weighted.totals_by(labels[nodes], len(values))
            return totals.placed(seen, len(values))

        same = average(lambda u, v, w: w.total(labels[u] == labels[v]))
        sources = average(lambda u, v, w: by_label(u, w))
        chance = (sources * average(lambda u, v, w: by_label(v, w))).sum()
        spread = same.value * (1 - same.value) / (1 - chance.value) ** 2
        return Quantity((same - chance) / (1 - chance), spread, edges.size, (-1, 1))
    # Centred first, since large values such as dates would cancel.
    x = at_source - average(lambda u, v, w: w.total(at_source[u])).value
    y = at_target - average(lambda u, v, w: w.total(at_target[v])).value
    squares = average(lambda u, v, w: w.total(x[u] ** 2)) * average(
        lambda u, v, w: w.total(y[v] ** 2)
    )
    correlation = average(lambda u, v, w: w.total(x[u] * y[v])) / squares**0.5
    return Quantity(correlation, (1 - correlation.value**2) ** 2, edges.size, (-1, 1))


def motifs(subject: Subject, members: Array | None) -> Finding:
    size = subject.question.size or 0
    names = shapes(size, has_arcs(size, subject.known.directed)).names
    (weighted, counts), labels = subject.sample.subgraphs(size, members), np.arange(len(names))
    seen, totals = weighted.totals_by(labels, len(names))
    shares = shares_of(subject.question, pl.Series("value", names), labels, seen, totals, weighted)
    return Finding(None, shares, counts)


def _of_pairs(subject: Subject, members: Array | None) -> Finding:
    question = subject.question
    if question.pairs == "all" and subject.sample.by_observation:
        return Finding(_alike(subject, subject.nodes(members)))
    values, weighted = subject.sample.measured(str(question.pairs), subject.measure, members)
    if question.kind.has_baseline and question.pairs != "all":
        return Finding(weighted.mean(values), baseline=_alike(subject, subject.nodes(members)))
    if question.name in ("mean_distance", "homophily"):
        return Finding(weighted.mean(values))
    return subject.table(values, weighted)


def _alike(subject: Subject, nodes: Weighted) -> Quantity:
    """The chance that two different nodes have the same value, from the share of each value."""
    values, labels = categories(subject.column, nodes.observed)
    totals, weights = nodes.totals_by(labels, len(values))[1], nodes.by_unit
    shares, same_node = totals / totals.sum(), np.square(weights / weights.sum()).sum()
    chance = ((shares * shares).sum() - same_node) / (1 - same_node)
    found = nodes.as_mean(chance, chance.value * (1 - chance.value), weights, share=True)
    if not len(shares.value):
        return found
    # At even shares the slope is zero, and the square of their error is all that is left.
    commonest = intervals.bounds(Quantity(shares[int(shares.value.argmax())], 1, 1), False)
    return replace(found, headroom=float((commonest.high - commonest.low)[0] ** 2 / 2))


def _counted(subject: Subject, weighted: Weighted, values: Array | None = None) -> Quantity:
    count = weighted.total(values) / subject.constant
    if count.value == 0 and not subject.exact:
        count *= np.nan  # none was seen, which is not to say that there is none
    return Quantity(count, count.value**2, weighted.size, (0, np.inf), "log")


_FEW_VALUES = 100
