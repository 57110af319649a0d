"""Looking up the neighbours that the walk has seen, in batches that are as full as can be."""

from netsonde.compiled import helper, inline
from netsonde.designs.partial_lists.lengths import COUNTS, TOTALS
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.receive import fetch_lookup, has_slots
from netsonde.strategies.frugal.checking import check_statement, doubt
from netsonde.strategies.frugal.state import FrugalState
from netsonde.strategies.walking import walkable

_COUNTS_TO_CHECK = 50


@inline
def enqueue(state: FrugalState, node: int) -> None:
    if not state.marks[node].queued:
        state.marks[node].queued, state.queue[state.walk.queued] = True, node
        state.walk.queued += 1


@helper
def look_up(pages: Pages, state: FrugalState, urgent: int) -> bool:
    """One batch from the queue, with an urgent node first. Without one, only a full batch."""
    counters, walk = pages.counters, state.walk
    if not has_slots(pages, counters.lookup_batch):
        return False
    batch, size, place = pages.slots[counters.slots :], 0, walk.asked
    if urgent >= 0:
        batch[0], size = urgent, 1
    while size < counters.lookup_batch and place < walk.queued:
        node = pages.nodes[state.queue[place]]
        useful = node.status == codes.OPEN or (
            node.status == codes.EXPLORED and walk.checked < _COUNTS_TO_CHECK
        )
        if (
            useful
            and not node.known & (codes.COUNTED | codes.LOOKED_UP)
            and state.queue[place] != urgent
        ):
            batch[size] = state.queue[place]
            size += 1
        place += 1
    if urgent < 0 and size < counters.lookup_batch:
        walk.asked = walk.queued - size
        for place in range(size):
            state.queue[walk.asked + place] = batch[place]
        return True
    if not fetch_lookup(pages, codes.LOOKUP, size):
        return False
    walk.asked = place
    for node in batch[:size]:
        walk.checked += walkable(pages, node)
        if (
            walk.degree_source == COUNTS
            and not pages.nodes[node].known & codes.COUNTED
            and pages.nodes[node].status == codes.OPEN
        ):
            doubt(state, TOTALS)
        if walk.degree_source == COUNTS and pages.nodes[node].known & codes.COUNTED:
            check_statement(pages, state, node)
    return True
