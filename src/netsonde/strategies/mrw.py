"""The m-dependent random walk, or frontier sampling (Coscia, section 2)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import kernel
from netsonde.designs.base import Design
from netsonde.designs.walks import WalkDesign
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_degree, ensure_step, stated_degree
from netsonde.sources.base import Source
from netsonde.strategies.sum_tree import draw, empty_sum_tree, set_weight
from netsonde.strategies.walking import (
    WALK,
    Walk,
    aim_at_random,
    arrive,
    more_to_find,
    walkable,
    walkers_at,
)


class _State(NamedTuple):
    walk: Record
    walkers: Array
    tree: Array


@kernel
def _walk(pages: Pages, state: _State) -> None:
    # A waiting walker stands on its target. Its degree sets the walker's chance, but its lists
    # are read, and it enters the trace, only when the walker is picked to leave it.
    walk, walkers, tree = state
    if not tree[1]:
        for turn in range(len(walkers)):
            set_weight(tree, turn, max(stated_degree(pages, walkers[turn].target), 1))
    while True:
        if not walk.screened:
            walker = walkers[walk.turn]
            if not ensure_degree(pages, walker.target, walker.position, walker.slot):
                return
            if pages.nodes[walker.target].status != codes.OPEN and not walkable(
                pages, walker.target
            ):
                walker.target = walker.position
            set_weight(tree, walk.turn, max(stated_degree(pages, walker.target), 1))
            walk.turn, walk.screened = draw(pages.counters, tree), True
        walker = walkers[walk.turn]
        if not ensure_step(pages, walker.target):
            return
        arrive(pages, walker, walk.turn)
        if not more_to_find(pages):
            return
        aim_at_random(pages, walker)
        walk.screened = False


@dataclass
class FrontierWalk(Walk):
    """Moves one of several `walkers` at each step, picked in proportion to its node's degree."""

    walkers: int = 10

    kernel = staticmethod(_walk)

    def design(self) -> Design:
        walkers = checks.whole_number("walkers", self.walkers, 1, 10**6)
        return WalkDesign("frontier sampling", walkers=walkers)

    def prepare(self, source: Source, budget: Budget) -> None:
        self.walkers = checks.whole_number("walkers", self.walkers, 1, 10**6)

    def random_starts(self, source: Source) -> int:
        return self.walkers if source.api.random_nodes else 1

    def state(self, starts: Array, capacity: Capacity) -> _State:
        walkers = walkers_at(np.resize(starts, max(self.walkers, len(starts))))
        return _State(record(WALK), walkers, empty_sum_tree(len(walkers)))
