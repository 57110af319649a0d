"""A max-heap of numbered items, any of which can be changed or taken out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsonde.compiled import helper, inline


class Heap(NamedTuple):
    """The root is at 1. `items[0]` holds the size."""

    keys: NDArray[np.float64]
    items: NDArray[np.uint32]
    places: NDArray[np.uint32]
    """By item: where it is, or zero."""


def empty_heap(items: int) -> Heap:
    keys, places = np.empty(items + 1, float), np.zeros(items, np.uint32)
    heap = Heap(keys, np.empty(items + 1, np.uint32), places)
    heap.items[0] = 0
    return heap


@helper
def put(heap: Heap, item: int, key: float) -> None:
    """Add the item, or change its key."""
    place: int = heap.places[item]
    if not place:
        heap.items[0] += 1
        place = heap.items[0]
    _sift(heap, place, item, key)


@helper
def remove(heap: Heap, item: int) -> None:
    """Take the item out, if it is in."""
    place, last = heap.places[item], heap.items[0]
    if place:
        heap.places[item] = 0
        heap.items[0] -= 1
        if place != last:
            _sift(heap, place, heap.items[last], heap.keys[last])


@inline
def clear(heap: Heap) -> None:
    for item in heap.items[1 : heap.items[0] + 1]:
        heap.places[item] = 0
    heap.items[0] = 0


@inline
def _sift(heap: Heap, place: int, item: int, key: float) -> None:
    keys, size = heap.keys, heap.items[0]
    while place > 1 and keys[place >> 1] < key:
        _set(heap, place, heap.items[place >> 1], keys[place >> 1])
        place >>= 1
    while 2 * place <= size:
        child = 2 * place
        child += child < size and keys[child + 1] > keys[child]
        if keys[child] <= key:
            break
        _set(heap, place, heap.items[child], keys[child])
        place = child
    _set(heap, place, item, key)


@inline
def _set(heap: Heap, place: int, item: int, key: float) -> None:
    heap.keys[np.uint32(place)], heap.items[np.uint32(place)] = key, item
    heap.places[np.uint32(item)] = place
