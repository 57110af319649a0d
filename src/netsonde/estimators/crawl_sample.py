"""A crawl as a sample."""

from functools import cached_property

import numpy as np

from netsonde.crawl.pair_sampling import PairPlan
from netsonde.crawl.result import Crawl
from netsonde.designs.pairs import EARLIER, ENDS, NO_PATH, PICKED
from netsonde.designs.visits import Visits
from netsonde.errors import InputError
from netsonde.estimators import collisions
from netsonde.estimators.linearized import Linearized
from netsonde.estimators.lists import in_common
from netsonde.estimators.measures import as_numbers
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.estimators.questions import Question
from netsonde.estimators.samples import Measure, Pairs, Sample
from netsonde.estimators.weighted import Observations, Weighted
from netsonde.pages.buffer import Array

# Pairing nodes that are already read costs no call, so a short crawl is paired many times over.
_FREE_PAIRS = 100_000


class CrawlSample(Sample):
    """A crawl's visits, with the weights of its design.

    With a pair plan, only the steps whose pairs were finished count.
    """

    def __init__(
        self, crawl: Crawl, pair_plan: PairPlan | None, samples: int | None, question: Question
    ) -> None:
        self._crawl, self._samples, self._advice = crawl, samples, question.advice
        assert crawl.design is not None
        self.design, view = crawl.design, crawl.view
        self.known = ObservedGraph(view, self.design)
        self._sampler = sampler = crawl.pair_sampler(pair_plan) if pair_plan else None
        if pair_plan and not sampler:
            raise InputError(f"This crawl did not read what that needs. Run {self._advice}")
        steps = crawl.profiled_steps if question.needs_attributes else crawl.steps
        if sampler:
            done = sampler.done if steps == crawl.steps else sampler.done_by(steps)
            self.visits = Visits.after_burn_in(view, self.design, done, sampler.stride, samples)
        else:
            self.visits = Visits.after_burn_in(view, self.design, steps, 1, samples)
        self.count = self.visits.count
        """How many nodes or pairs were drawn."""
        self._paths: Array | None = None
        self._values: dict[Measure, Array] = {}

    def nodes(self) -> Weighted:
        return self._nodes

    @cached_property
    def _nodes(self) -> Weighted:
        visits = self.visits
        if self._sampler and self._sampler.source == ENDS:
            # Both ends of each edge, so that nodes and edges cover the same stretch of the crawl.
            visits = visits.of_single_steps()
        seen = Observations(visits.batches, visits.nodes)
        if visits.by_step is not None:
            seen = seen._replace(weights=visits.at(visits.by_step))
        return Weighted(seen, self.known.count, visits.sizes, visits.by_node)

    def edges(self) -> Pairs:
        return self._sampled_pairs

    def pairs_drawn(self) -> Pairs | None:
        return self._sampled_pairs if self._sampler else None

    def constant(self) -> Linearized:
        edges = self.edges() if self._sampler else None
        return collisions.constant(self.known, self.design, self.nodes(), edges)

    def measured(
        self, pairs: str, measure: Measure, members: Array | None
    ) -> tuple[Array, Weighted]:
        drawn = self.pairs_drawn() or self._far_pairs
        if measure not in self._values:
            self._values[measure] = self._evaluate(measure, drawn)
        values, weighted = self._values[measure], drawn.among(members)
        if measure.name == "distance" and pairs == "all":
            apart = (values == NO_PATH) & (drawn.weighted.observations.weights > 0)
            return values.clip(0), weighted.times(~apart if apart.any() else None)
        if values.dtype.kind == "f" and (missing := np.isnan(values)).any():
            return np.where(missing, 0, values), weighted.times(~missing)
        return values, weighted

    def _evaluate(self, measure: Measure, drawn: Pairs) -> Array:
        sampler = self._sampler
        if self._paths is not None and measure.shared is self.known.lists:
            return self._paths
        if measure.of_pairs and not measure.is_own:
            return measure.of_pairs(drawn.firsts, drawn.seconds)
        if not measure.of_pairs and not measure.function:
            assert sampler is not None
            return self.visits.of(sampler.pairs.found)
        # The user's function never sees a draw that found no pair.
        real = np.flatnonzero(drawn.weighted.observed)
        if measure.of_pairs:
            found = measure.of_pairs(drawn.firsts[real], drawn.seconds[real])
        else:
            assert sampler is not None
            draws = self.visits.of(np.arange(sampler.done))[real].tolist()
            found = as_numbers([sampler.values[draw] for draw in draws])
        values = np.zeros(len(drawn.firsts), found.dtype)
        values[real] = found
        return values

    @cached_property
    def _sampled_pairs(self) -> Pairs:
        sampler, visits, known = self._sampler, self.visits, self.known
        assert sampler is not None
        kind, taken = sampler.pair_plan.pairs, sampler.pairs
        firsts, seconds, weights = map(visits.of, (taken.firsts, taken.seconds, taken.odds))
        if kind == "all":
            earlier = visits.of(taken.earlier)
            weights = weights * visits.weights * visits.weights_at(seconds, lambda a: a[earlier])
            if sampler.source == EARLIER:
                later = (
                    visits.of(np.arange(1, sampler.done + 1, dtype=np.int32)) * sampler.stride - 1
                )
                scale = len(visits.sizes) / max(sampler.done * sampler.stride, 1)
                late, early = ((steps * scale).astype(np.uint8) for steps in (later, earlier))
                return Pairs(firsts, seconds, _across(weights, late, early, len(visits.sizes)))
        elif sampler.source == PICKED:
            weights = weights * visits.weights
        elif kind == "one_hop" and visits.by_step is not None:
            weights = weights * visits.at(visits.by_step)
        if kind == "two_hop":
            self._paths = in_common(known.lists, firsts, seconds)
            weights = weights / np.maximum(self._paths, 1)
        elif kind == "one_hop" and known.directed:
            weights = weights / known.arcs(firsts, seconds)
        seen = Observations(visits.batches, weights=weights)
        return Pairs(firsts, seconds, Weighted(seen, len(weights), visits.sizes))

    @cached_property
    def _far_pairs(self) -> Pairs:
        """The first half of the visits against the second, at all offsets: one walk each."""
        visits = self.visits
        half = visits.count // 2
        offsets = 1 if self._samples or not half else min(-(-_FREE_PAIRS // half), half)
        self.count = half * offsets
        shifts = [half * offset // offsets for offset in range(offsets)]

        def ends(by_visit: Array) -> tuple[Array, Array]:
            early, late = by_visit[:half], by_visit[half : 2 * half].copy()
            # Half of the pairs are out of step, since walks keep their parity on a bipartite graph.
            late[1:-1:4], late[2::4] = late[2::4].copy(), late[1:-1:4].copy()
            turned = [part for shift in shifts for part in (late[shift:], late[:shift])]
            return np.tile(early, offsets), np.concatenate(turned)

        (firsts, seconds), (weights, others) = ends(visits.nodes), ends(visits.weights)
        weights *= others
        weights[firsts == seconds] = 0
        return Pairs(firsts, seconds, _across(weights, *ends(visits.batches), len(visits.sizes)))


def _across(weights: Array, batches: Array, others: Array, count: int) -> Weighted:
    draws = np.bincount(batches, minlength=count) + np.bincount(others, minlength=count)
    return Weighted(
        Observations(batches, weights=weights, other_batches=others), len(weights), draws
    )
