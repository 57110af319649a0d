"""A permutation of the discovered nodes, in which any two are swapped in constant time."""

from typing import NamedTuple

import numpy as np

from netsonde.compiled import inline
from netsonde.pages.arrays import Capacity
from netsonde.pages.buffer import Array


class Permutation(NamedTuple):
    """An order of the discovered nodes.

    Holds differences from the order of discovery, so a new node is placed without a write.
    """

    node_shifts: Array
    place_shifts: Array


def permutation(capacity: Capacity) -> Permutation:
    return Permutation(*np.zeros((2, capacity.nodes), np.int32))


@inline
def node_at(order: Permutation, place: int) -> int:
    return place + int(order.node_shifts[place])


@inline
def place_of(order: Permutation, node: int) -> int:
    return node + int(order.place_shifts[node])


@inline
def move(order: Permutation, node: int, place: int) -> None:
    """Swap the node with whichever one is at that place."""
    other, other_place = node_at(order, place), place_of(order, node)
    order.node_shifts[place], order.place_shifts[node] = node - place, place - node
    order.node_shifts[other_place], order.place_shifts[other] = (
        other - other_place,
        other_place - other,
    )
