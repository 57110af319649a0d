"""Drawing one of m items in proportion to weights that change, in log m time."""

import numpy as np

from netsonde.compiled import inline
from netsonde.pages.arrays import Record
from netsonde.pages.chance import below
from netsonde.pages.supply import Array


def empty_urn(items: int) -> Array:
    """A binary tree of sums, with its root at 1 and the weights in its second half."""
    return np.zeros(2 * items, np.int64)


@inline
def set_weight(urn: Array, item: int, weight: int) -> None:
    place = len(urn) // 2 + item
    change = weight - urn[place]
    while place:
        urn[place] += change
        place >>= 1


@inline
def draw(meter: Record, urn: Array) -> int:
    items, place, mark = len(urn) // 2, 1, below(meter, urn[1])
    while place < items:
        left = urn[2 * place]
        place = 2 * place + (mark >= left)
        mark -= left * (mark >= left)
    return place - items
