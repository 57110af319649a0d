"""Estimates of every node's gain at once, from one sequential pass over the lists for each hop.

A node v gains worth[h] - worth[h + 1] for each pair (u, h) with d(v, u) <= h < d(group, u). So its
gain is the total weight of a set of pairs, which a counting sketch can estimate: each pair draws,
for each register, an exponential number with its weight as the rate, and a register keeps the least
that it has seen. Pairs enter at u, those of the highest h first, and move one edge a pass, so that
each travels exactly h hops. Only what the group lacks is counted, so the error is a share
of the gain, however small that has become.
"""

import numpy as np

from netsonde.closeness.search import Group
from netsonde.compiled import inline, int64, kernel, prefetch
from netsonde.pages.buffer import Array

REGISTERS = 64
_EMPTY = 255
# A register is a byte of a float32: the low six bits of its exponent and two of its fraction.
_SHIFT, _BIAS = 21, 87 * 4
_LEAST_WEIGHT = 2.0**-20
_VALUES = (np.arange(_BIAS, _BIAS + 256, dtype=np.uint32) << _SHIFT | 1 << _SHIFT - 1).view("f4")
_AHEAD = 8


def estimated_gains(group: Group, rng: np.random.Generator) -> Array:
    nodes, lists = len(group.nearest), group.lists
    old, new = np.empty((2, nodes * REGISTERS), np.uint8)
    gains, weights = np.zeros(nodes), -np.diff(group.worth)
    for hop in reversed(range(int(group.nearest.max()))):
        rate = max(weights[hop], _LEAST_WEIGHT) if weights[hop] else 0.0
        salts = rng.integers(2**32, size=REGISTERS, dtype=np.uint32)
        _advance(lists.offsets, lists.neighbors, group.nearest, hop, rate, salts, old, new)
        old, new = new, old
    _estimate(old, group.nearest, _VALUES, gains)
    return gains


@kernel
def _advance(
    offsets: Array,
    neighbors: Array,
    nearest: Array,
    hop: int,
    rate: float,
    salts: Array,
    old: Array,
    new: Array,
) -> None:
    """Take the sketches one hop further.

    Nodes within `hop` of the group can hold no pair yet, and are neither written nor read.
    """
    scale = np.float32(1 / rate)
    for node in range(len(nearest)):
        if nearest[node] <= hop:
            continue
        own = new[node * REGISTERS : (node + 1) * REGISTERS]
        if rate:
            for place in range(REGISTERS):
                own[place] = _draw(node, salts[place], scale)
        else:
            own[:] = _EMPTY
        if nearest[node] > hop + 1:
            _merge(own, old, node)
        for entry in range(offsets[node], offsets[node + 1]):
            prefetch(old, int64(neighbors[min(entry + _AHEAD, len(neighbors) - 1)]) * REGISTERS)
            if nearest[neighbors[entry]] > hop + 1:
                _merge(own, old, neighbors[entry])


@inline
def _merge(own: Array, sketches: Array, node: int) -> None:
    other = sketches[node * REGISTERS : (node + 1) * REGISTERS]
    for place in range(len(own)):
        own[place] = min(own[place], other[place])


@inline
def _draw(node: int, salt: np.uint32, scale: np.float32) -> np.int32:
    """Draw one register of a node.

    All in 32 bits, so that many registers are drawn in one instruction.
    """
    word = np.uint32(np.uint32(np.uint32(node) ^ salt) * np.uint32(0x9E3779B1))
    word = np.uint32(np.uint32(word ^ word >> np.uint32(16)) * np.uint32(0x85EBCA6B))
    word = np.uint32(np.uint32(word ^ word >> np.uint32(13)) * np.uint32(0xC2B2AE35))
    even = np.float32(np.int32(word >> np.uint32(1))) * np.float32(2.0**-31)
    # Has the exponential's density near 0 and its mean, which spares a logarithm.
    value = np.float32((even + np.float32(2) * even * even * even) * scale)
    code = np.int32((value.view(np.int32) >> _SHIFT) - _BIAS)
    return min(max(code, np.int32(0)), np.int32(_EMPTY))


@kernel
def _estimate(sketches: Array, nearest: Array, values: Array, gains: Array) -> None:
    for node in range(len(nearest)):
        if nearest[node]:
            total = 0.0
            for code in sketches[node * REGISTERS : (node + 1) * REGISTERS]:
                total += values[code]
            gains[node] = (REGISTERS - 1) / total
