"""The loop-erased random walk (Wilson 1996)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netsonde.compiled import kernel
from netsonde.graph.core import Graph
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.buffer import Array
from netsonde.strategies.links import edge_rows, on_rows, visited
from netsonde.strategies.rw import RandomWalk
from netsonde.strategies.walking import Walk


@kernel
def _last_exits(trace: Array, walkers: Array, positions: Array, exits: Array) -> None:
    """Find the edge by which the walk last left each node.

    Overwriting a node's exit erases the loop since its last visit. Walkers stand on roots.
    """
    for step in range(len(trace)):
        here, node = positions[walkers[step]], trace[step]
        if here >= 0 and here != node:
            exits[here] = node
        positions[walkers[step]] = node
    for node in positions:
        if node >= 0:
            exits[node] = codes.UNKNOWN


@dataclass
class LoopErasedWalk(Walk):
    """A simple random walk. Its selection is the tree of the edges by which it last left nodes."""

    kernel = staticmethod(RandomWalk.kernel)

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        steps = pages.counters["steps"]
        walkers = pages.walkers[:steps]
        positions = np.full(int(walkers.max(initial=0)) + 1, codes.UNKNOWN)
        exits = np.full(seen.num_nodes, codes.UNKNOWN, np.int32)
        _last_exits(pages.trace[:steps], walkers, positions, exits)
        tails = np.flatnonzero(exits >= 0).astype(np.uint32)
        rows = edge_rows(seen, tails, exits[tails].view(np.uint32))
        return on_rows(seen, rows, visited(seen, pages))
