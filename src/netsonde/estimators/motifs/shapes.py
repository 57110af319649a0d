"""The motifs by name, and which one each code of `strategies/subgraphs/state.py` is."""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from netsonde.pages.buffer import Array

_UNDIRECTED = {
    3: {"path": "01 12", "triangle": "01 12 02"},
    4: {
        "path": "01 12 23",
        "star": "01 02 03",
        "cycle": "01 12 23 03",
        "paw": "01 12 02 23",
        "diamond": "01 12 23 03 02",
        "clique": "01 12 23 03 02 13",
    },
    5: {
        "path": "01 12 23 34",
        "fork": "01 02 03 34",
        "star": "01 02 03 04",
        "cycle": "01 12 23 34 04",
        "banner": "01 12 23 03 34",
        "tadpole": "01 12 02 23 34",
        "bull": "01 12 02 13 24",
        "cricket": "01 12 02 23 24",
        "butterfly": "01 12 02 23 24 34",
        "dart": "01 12 23 03 02 24",
        "kite": "01 12 23 03 02 34",
        "house": "01 12 23 34 04 02",
        "biclique": "02 03 04 12 13 14",
        "braced_biclique": "02 03 04 12 13 14 23",
        "book": "02 03 04 12 13 14 01",
        "gem": "01 02 03 04 12 23 34",
        "lollipop": "01 12 23 03 02 13 34",
        "wheel": "01 02 03 04 12 23 34 14",
        "capped_clique": "01 12 23 03 02 13 24 34",
        "near_clique": "01 12 23 03 02 13 14 24 34",
        "clique": "01 12 23 03 02 13 04 14 24 34",
    },
}
# As in the triad census: the numbers of mutual, one-way and absent edges.
_TRIADS = {
    "021D": "10 12",
    "021U": "01 21",
    "021C": "01 12",
    "111D": "01 10 21",
    "111U": "01 10 12",
    "030T": "01 12 02",
    "030C": "01 12 20",
    "201": "01 10 12 21",
    "120D": "10 12 02 20",
    "120U": "01 21 02 20",
    "120C": "01 12 02 20",
    "210": "01 12 21 02 20",
    "300": "01 10 12 21 02 20",
}


class Shapes(NamedTuple):
    names: list[str]
    of_code: Array
    """By code and motif: one if the code is that motif."""
    parts: Array
    """By motif: how many of its subgraphs of one node fewer are connected."""


def has_arcs(size: int, directed: bool) -> bool:
    """Whether motifs of that size are told apart by direction.

    Larger motifs ignore direction: with it there are 199 of 4 nodes and 9,364 of 5.
    """
    return directed and size == 3


@cache
def shapes(size: int, arcs: bool) -> Shapes:
    listed = _TRIADS if arcs else _UNDIRECTED[size]
    of_code = np.zeros((1 << (1 + arcs) * size * (size - 1) // 2, len(listed)), np.int64)
    parts = []
    for motif, text in enumerate(listed.values()):
        edges = [(int(edge[0]), int(edge[1])) for edge in text.split()]
        for position in permutations(range(size)):
            of_code[sum(_bit(position[u], position[v], arcs) for u, v in edges), motif] = 1
        parts.append(sum(_is_connected(edges, set(range(size)) - {gone}) for gone in range(size)))
    return Shapes(list(listed), of_code, np.array(parts))


def _bit(source: int, target: int, arcs: bool) -> int:
    earlier, later = sorted([source, target])
    edge = later * (later - 1) // 2 + earlier
    return 1 << (2 * edge + (source > target) if arcs else edge)


def _is_connected(edges: list[tuple[int, int]], nodes: set[int]) -> bool:
    reached = {min(nodes)}
    for _ in nodes:
        reached |= {end for edge in edges if reached & set(edge) for end in edge} & nodes
    return reached == nodes
