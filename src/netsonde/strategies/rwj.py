"""The random walk with uniform jumps (Ribeiro and Towsley 2010)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import kernel
from netsonde.errors import InputError
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import DRAWS_PER_NODE, Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_random, ensure_step, visit
from netsonde.pages.rng import happens
from netsonde.sources.base import Source
from netsonde.strategies.drawn import UniformVertices
from netsonde.strategies.walking import aim_at_random, walkers_at

_WALK = fields(f8="alpha jump", i8="misses", b1="jumping")


class _State(NamedTuple):
    walk: Record
    walkers: Array


@kernel
def _walk(pages: Pages, state: _State) -> None:
    counters, walk, walker = pages.counters, state.walk, state.walkers[0]
    while True:
        if walk.jumping:
            if not ensure_random(pages):
                return
            walker.target, walk.jumping = pages.calls[counters.calls - 1].node, False
        if not ensure_step(pages, walker.target):
            return
        if pages.nodes[walker.target].status == codes.EXPLORED:
            walker.position = walker.target
        elif not counters.steps:
            walk.misses += 1
            if walk.misses > DRAWS_PER_NODE * (counters.nodes + 1):
                return  # no node can be read
            walk.jumping = True
            continue
        visit(pages, walker.position, 0)
        degree = pages.nodes[walker.position].size
        chance = walk.jump if walk.jump and degree else walk.alpha / (degree + walk.alpha)
        walk.jumping = happens(counters, chance)
        if not walk.jumping:
            aim_at_random(pages, walker)


@dataclass
class JumpingWalk(UniformVertices):
    """Jumps to a uniform node with probability `alpha` / (degree + `alpha`), or else `jump`."""

    alpha: float | None = None
    jump: float | None = None

    kernel = staticmethod(_walk)

    def prepare(self, source: Source, budget: Budget) -> None:
        super().prepare(source, budget)
        if self.jump is None:
            self.alpha = checks.amount("alpha", 1 if self.alpha is None else self.alpha)
        elif self.alpha is None:
            self.jump = checks.share("jump", self.jump)
        else:
            raise InputError("alpha and jump both set the chance of a jump, so give only one.")
        if not (self.alpha or self.jump):
            raise InputError("alpha or jump must be above 0. The walk that never jumps is rw.")

    def state(self, starts: Array, capacity: Capacity) -> _State:
        walk = record(_WALK, alpha=self.alpha or 1, jump=self.jump or 0, jumping=True)
        return _State(walk, walkers_at(np.zeros(1, int)))
