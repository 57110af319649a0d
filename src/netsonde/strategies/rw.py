"""The simple random walk, which visits nodes in proportion to degree."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netsonde import checks
from netsonde.compiled import kernel
from netsonde.designs.base import Design
from netsonde.designs.walks import WalkDesign
from netsonde.pages.arrays import Capacity, Pages, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step
from netsonde.pages.rng import happens
from netsonde.sources.base import Source
from netsonde.strategies.walking import (
    WALK,
    Walk,
    Walkers,
    aim_at_random,
    arrive,
    more_to_find,
    pass_turn,
    walkers_at,
)


@kernel
def _walk(pages: Pages, state: Walkers) -> None:
    walk, walkers = state
    while ensure_step(pages, walkers[walk.turn].target):
        walker = walkers[walk.turn]
        arrive(pages, walker, walk.turn)
        if not more_to_find(pages):
            return
        if happens(pages.counters, walk.restart):
            walker.target = walker.home
        else:
            aim_at_random(pages, walker)
        pass_turn(walk, walkers)


@dataclass
class RandomWalk(Walk):
    """Steps to a random neighbour or, with probability `restart`, back to its start."""

    restart: float = 0.0

    kernel = staticmethod(_walk)

    def design(self) -> Design:
        bias = "restarts tie a walk to its start" if self.restart else None
        return WalkDesign("a random walk", bias=bias)

    def prepare(self, source: Source, budget: Budget) -> None:
        checks.share("restart", self.restart, below_one=True)

    def state(self, starts: Array, capacity: Capacity) -> Walkers:
        return Walkers(record(WALK, restart=self.restart), walkers_at(starts))

    def origins(self, state: Any) -> Array:
        homes = state.walkers["home"] if self.restart else state.walkers["home"][:0]
        return np.append(super().origins(state), homes)
