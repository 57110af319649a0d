"""What searches for shortest paths share. A link's length is one over its weight."""

from typing import NamedTuple

import numpy as np

from netsonde.backbones.edges import Array, ScoredGraph

# Two lengths this close are taken for equal: 1/10 + 1/15 is not 1/6 in floats.
TIED = 1 + 1e-13


class WeightedLists(NamedTuple):
    """Each node's links, the shortest first."""

    offsets: Array
    neighbors: Array
    lengths: Array
    links: Array


def lists_of(network: ScoredGraph, backward: bool = False) -> WeightedLists:
    sources, targets, weights = network.links
    links = np.argsort(weights)[::-1].astype(np.uint32)
    owners, others = (
        (targets[links], sources[links]) if backward else (sources[links], targets[links])
    )
    if not network.directed:
        owners, others = (
            np.stack([owners, others], 1).ravel(),
            np.stack([others, owners], 1).ravel(),
        )
        links = links.repeat(2)
    order = np.sort(owners.astype(np.int64) << 32 | np.arange(len(owners))) & 0xFFFFFFFF
    offsets = np.append(0, np.bincount(owners, minlength=network.count).cumsum()).astype(np.uint32)
    links = links[order]
    return WeightedLists(offsets, others[order], 1 / weights[links], links)
