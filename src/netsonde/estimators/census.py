"""A whole population as a sample: every node and pair once, with no error."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from netsonde.errors import InputError
from netsonde.estimators.distances import count_distances
from netsonde.estimators.linearized import Linearized
from netsonde.estimators.lists import Lists, sharing_pairs
from netsonde.estimators.measures import evaluated
from netsonde.estimators.motifs.counting import count_motifs
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.estimators.samples import Measure, Pairs, Sample
from netsonde.estimators.weighted import Weighted, in_one_batch
from netsonde.pages.buffer import Array

MOST_PAIRS_FOR_A_FUNCTION = 10**9


class Census(Sample):
    def __init__(self, known: ObservedGraph, population: Array) -> None:
        self.known, self.population = known, population
        self.pairs_counted = 0
        self._edges: Pairs | None = None

    def nodes(self) -> Weighted:
        return in_one_batch(self.population.astype(float))

    def edges(self) -> Pairs:
        if self._edges is None:
            entries = self.known.neighbors.matrix(self.population, self.population).tocoo()
            once = entries.row < entries.col
            weights = in_one_batch(np.full(np.count_nonzero(once), 2.0))
            self._edges = Pairs(entries.row[once], entries.col[once], weights)
        return self._edges

    def subgraphs(self, size: int, members: Array | None) -> tuple[Weighted, list[int]]:
        members = self.population if members is None else self.population & members
        counts = count_motifs(self.known, size, members)
        return in_one_batch(np.array(counts, float)), counts

    def constant(self) -> Linearized:
        return Linearized(np.array(1.0), np.zeros(1))

    def measured(
        self, pairs: str, measure: Measure, members: Array | None
    ) -> tuple[Array, Weighted]:
        members = self.population if members is None else self.population & members
        counts: Counter[float] = Counter()
        kind = np.dtype(np.int64)
        for values, times in self._values(pairs, measure, members):
            kind = values.dtype if not counts else np.result_type(kind, values.dtype)
            if times is None and values.dtype.kind in "bui" and values.dtype.itemsize < 8:
                values, times = np.arange(len(tally := np.bincount(values))), tally
            elif times is None:
                values, times = np.unique(values[values == values], return_counts=True)
            counts.update(
                dict(zip(values[times > 0].tolist(), times[times > 0].tolist(), strict=True))
            )
        self.pairs_counted = self.pairs_counted or counts.total()
        return np.array(list(counts), kind), in_one_batch(np.array(list(counts.values()), float))

    def _values(
        self, pairs: str, measure: Measure, members: Array
    ) -> Iterator[tuple[Array, Array | None]]:
        """Values of all the pairs, some at a time, and how often each occurs if not once."""
        known, of_pairs = self.known, measure.of_pairs
        if measure.function:
            network = known.view.network()
            of_pairs = partial(evaluated, known, lambda u, v: measure.function(u, v, network))  # type: ignore[misc]
        if pairs == "all":
            yield from self._of_all_pairs(measure, of_pairs, members)
            return
        assert of_pairs is not None
        if pairs == "one_hop":
            firsts, seconds, _ = self.edges()
            inside = members[firsts] & members[seconds]
            yield of_pairs(firsts[inside], seconds[inside]), None
            return
        counted = measure.shared is known.neighbors and not known.refusals
        for firsts, seconds, shared in sharing_pairs(
            known.neighbors.matrix(members, self.population)
        ):
            yield shared if counted else of_pairs(firsts, seconds), None

    def _of_all_pairs(
        self, measure: Measure, of_pairs: Callable[[Array, Array], Array] | None, members: Array
    ) -> Iterator[tuple[Array, Array | None]]:
        rows = np.flatnonzero(members)
        left = len(rows) * (len(rows) - 1) // 2
        if measure.labels is not None:
            sizes = np.bincount(measure.labels[rows])
            alike = (sizes * (sizes - 1) // 2).sum()
            yield np.array([False, True]), np.array([left - alike, alike])
        elif measure.shared is not None:
            for _, _, shared in sharing_pairs(measure.shared.matrix(members)):
                left -= len(shared)
                yield shared, None
            yield np.zeros(1, np.uint32), np.array([left])
        elif of_pairs is None:
            walkable = self.known.neighbors.matrix(self.population, self.population)
            counts = count_distances(Lists.from_matrix(walkable), members)
            yield np.arange(len(counts)), counts
        elif left > MOST_PAIRS_FOR_A_FUNCTION:
            raise InputError(
                f"There are {left:,} pairs: too many to call a function on. Estimate it."
            )
        else:
            for place, row in enumerate(rows[1:], 1):
                yield of_pairs(rows[:place], np.full(place, row)), None
