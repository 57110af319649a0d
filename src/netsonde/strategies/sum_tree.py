"""A sum tree, which draws one of m items in proportion to changing weights in log m time."""

import numpy as np

from netsonde.compiled import inline
from netsonde.pages.arrays import Record
from netsonde.pages.buffer import Array
from netsonde.pages.rng import randint


def empty_sum_tree(items: int) -> Array:
    """A binary tree of sums, with its root at 1 and the weights in its second half."""
    return np.zeros(2 * items, np.int64)


@inline
def set_weight(tree: Array, item: int, weight: int) -> None:
    place = len(tree) // 2 + item
    change = weight - tree[place]
    while place:
        tree[place] += change
        place >>= 1


@inline
def draw(counters: Record, tree: Array) -> int:
    items, place, mark = len(tree) // 2, 1, randint(counters, tree[1])
    while place < items:
        left = tree[2 * place]
        place = 2 * place + (mark >= left)
        mark -= left * (mark >= left)
    return place - items
