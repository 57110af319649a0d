"""What the frugal walk keeps between two runs of its kernel."""

from typing import NamedTuple

from netsonde.pages.arrays import Record, fields
from netsonde.pages.buffer import Array

LAND, DRAW, FETCH, PROBE = range(4)
# The walk moves to its target if that has more than `threshold`, which is drawn beforehand.
WALK = fields(
    f8="threshold",
    i8="""
        phase degree_source home here entry target side barred barred_side
        visited queued asked checked audited leg
    """,
    b1="by_offset doubted",
)
# `rank` is the node's place among those visited, plus one.
MARK = fields(u4="rank", b1="queued")


class FrugalState(NamedTuple):
    walk: Record
    capabilities: Record
    starts: Array
    marks: Array
    order: Array
    volumes: Array
    """By rank: the running total of the chances of a visit."""
    queue: Array
    """Neighbours that wait for a look-up to fill."""
