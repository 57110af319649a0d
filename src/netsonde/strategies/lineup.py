"""The discovered nodes in a line, where any one can be moved forward in constant time."""

from typing import NamedTuple

import numpy as np

from netsonde.compiled import inline
from netsonde.pages.arrays import Room
from netsonde.pages.supply import Array


class Lineup(NamedTuple):
    """Holds differences from the order of discovery, so a new node is in line without a write."""

    node_shifts: Array
    place_shifts: Array


def lineup(room: Room) -> Lineup:
    return Lineup(*np.zeros((2, room.nodes), np.int32))


@inline
def node_at(line: Lineup, place: int) -> int:
    return place + int(line.node_shifts[place])


@inline
def place_of(line: Lineup, node: int) -> int:
    return node + int(line.place_shifts[node])


@inline
def move(line: Lineup, node: int, place: int) -> None:
    """Swap the node with whichever one is at that place."""
    other, other_place = node_at(line, place), place_of(line, node)
    line.node_shifts[place], line.place_shifts[node] = node - place, place - node
    line.node_shifts[other_place], line.place_shifts[other] = (
        other - other_place,
        other_place - other,
    )
