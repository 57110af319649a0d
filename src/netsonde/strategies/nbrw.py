"""The non-backtracking random walk, which visits nodes in proportion to degree."""

from dataclasses import dataclass

from netsonde.compiled import kernel
from netsonde.designs import pairs
from netsonde.designs.base import Design
from netsonde.designs.walks import WalkDesign
from netsonde.pages.arrays import Pages
from netsonde.pages.ensure import ensure_step
from netsonde.strategies.walking import (
    Walk,
    Walkers,
    aim_at_random,
    arrive,
    more_to_find,
    pass_turn,
    side_of,
)


@kernel
def _walk(pages: Pages, state: Walkers) -> None:
    # What it avoids is the edge it came by, not the node: where a tie is mutual, also barring the
    # other arc would skew the visits. A refused move counts as a loop, whose reverse is itself.
    walk, walkers = state
    two_lists = pages.counters.last_side - pages.counters.first_side
    while ensure_step(pages, walkers[walk.turn].target):
        walker = walkers[walk.turn]
        barred, barred_side = walker.position, side_of(pages, walker.position, walker.slot)
        if arrive(pages, walker, walk.turn):
            barred_side ^= two_lists
        else:
            barred = walker.target
        if not more_to_find(pages):
            return
        aim_at_random(pages, walker)
        while (
            walker.target == barred
            and pages.nodes[walker.position].size > 1
            and side_of(pages, walker.position, walker.slot) == barred_side
        ):
            aim_at_random(pages, walker)
        pass_turn(walk, walkers)


@dataclass
class NonBacktrackingWalk(Walk):
    """Never leaves a node by the edge it came by, unless there is no other."""

    kernel = staticmethod(_walk)

    def design(self) -> Design:
        return WalkDesign("a non-backtracking random walk", two_hop=pairs.FORWARD_STEPS)
