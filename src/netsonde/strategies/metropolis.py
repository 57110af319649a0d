"""Metropolis-Hastings samplers: the walk, and vertex sampling (Towsley's MHWVS).

Both accept in two stages. The first uses the stated degree, which may be free but wrong, and
spares most rejected nodes' lists. The second corrects it by the lengths of the lists, and always
accepts when the stated degrees are right. Together they satisfy detailed balance exactly.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from netsonde import checks
from netsonde.compiled import inline, kernel
from netsonde.designs import pairs
from netsonde.designs.base import Design, Needs
from netsonde.designs.walks import WalkDesign
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import DRAWS_PER_NODE, Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_degree, ensure_random, ensure_step, stated_degree, visit
from netsonde.pages.rng import happens
from netsonde.sources.base import Source
from netsonde.strategies.drawn import TARGETS, UniformVertices
from netsonde.strategies.walking import (
    Walk,
    Walkers,
    aim_at_random,
    arrive,
    more_to_find,
    pass_turn,
    walkable,
)


@kernel
def _walk(pages: Pages, state: Walkers) -> None:
    walk, walkers = state
    while True:
        walker = walkers[walk.turn]
        here = walker.position
        if not walk.screened:
            if not ensure_degree(pages, walker.target, here, walker.slot):
                return
            walk.odds = _stated(pages, here) / _stated(pages, walker.target)
            if not happens(pages.counters, walk.odds):
                walker.target = here
            walk.screened = True
        if not ensure_step(pages, walker.target):
            return
        if walker.target != here and walkable(pages, walker.target):
            odds = pages.nodes[here].size / pages.nodes[walker.target].size
            if not happens(pages.counters, odds / walk.odds):
                walker.target = here
        arrive(pages, walker, walk.turn)
        if not more_to_find(pages):
            return
        aim_at_random(pages, walker)
        walk.screened = False
        pass_turn(walk, walkers)


@inline
def _stated(pages: Pages, node: int) -> int:
    return max(stated_degree(pages, node), 1)


@dataclass
class MetropolisWalk(Walk):
    """Accepts a step from u to v with probability d(u) / d(v), so visits all nodes equally."""

    kernel = staticmethod(_walk)

    def design(self) -> Design:
        return WalkDesign(
            "a Metropolis-Hastings random walk",
            stationary="uniform",
            one_hop=pairs.SCREENED_STEPS,
            two_hop=pairs.PICKED,
        )


_CHAIN = fields(f8="odds", i8="current proposal misses", b1="wedges screened")


class _Chain(NamedTuple):
    chain: Record


@kernel
def _sample_vertices(pages: Pages, state: _Chain) -> None:
    counters, chain = pages.counters, state.chain
    while True:
        if chain.proposal < 0:
            if not ensure_random(pages):
                return
            chain.proposal, chain.screened = pages.calls[counters.calls - 1].node, chain.current < 0
        if not chain.screened:
            if not ensure_degree(pages, chain.proposal, codes.UNKNOWN, 0):
                return
            proposed = max(_weight(chain, stated_degree(pages, chain.proposal)), 1)
            chain.odds = proposed / max(_weight(chain, stated_degree(pages, chain.current)), 1)
            if not happens(counters, chain.odds):
                chain.proposal = chain.current
            chain.screened = True
        if not ensure_step(pages, chain.proposal):
            return
        weight = _weight(chain, pages.nodes[chain.proposal].size)
        if chain.proposal != chain.current and weight and walkable(pages, chain.proposal):
            first = chain.current < 0
            if first or happens(
                counters, weight / _weight(chain, pages.nodes[chain.current].size) / chain.odds
            ):
                chain.current = chain.proposal
        if chain.current >= 0:
            visit(pages, chain.current, 0)
        else:
            chain.misses += 1
            if chain.misses > DRAWS_PER_NODE * (counters.nodes + 1):
                return  # no node is acceptable
        chain.proposal = codes.UNKNOWN


@inline
def _weight(chain: Record, degree: int) -> float:
    return float(degree) * (degree - 1.0 if chain.wedges else 1.0)


@dataclass
class MetropolisVertices(UniformVertices):
    """Proposes uniform nodes, and accepts them so as to visit in proportion to `target`."""

    target: str = "degree"

    kernel = staticmethod(_sample_vertices)

    def design(self) -> Design:
        return Design("Metropolis-Hastings sampling of nodes", stationary=self.target)

    @classmethod
    def options_for(cls, needs: Needs) -> dict[str, Any]:
        return {"target": "wedges"} if needs.pairs == "two_hop" else {}

    def prepare(self, source: Source, budget: Budget) -> None:
        super().prepare(source, budget)
        checks.one_of("target", self.target, TARGETS)

    def state(self, starts: Array, capacity: Capacity) -> _Chain:
        nobody = codes.UNKNOWN
        return _Chain(
            record(_CHAIN, current=nobody, proposal=nobody, wedges=self.target == "wedges")
        )
