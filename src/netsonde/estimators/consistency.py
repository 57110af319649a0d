"""Whether a crawl's lists agree with each other."""

import numpy as np

from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.pages import codes

_MOST_ONE_SIDED = 0.05


def disagreement(known: ObservedGraph) -> tuple[float, bool]:
    """The share of edges that only one end lists, if it is large, and whether time explains it.

    It is of the edges between nodes that were read whole. Where the network changed, the quarter
    of them whose ends were read closest together agree far better than the rest.
    """
    pages = known.view.pages
    if pages.counters["simulated"] or not known.has_both_lists:
        return 0, False
    edges, read = slice(pages.counters["edges"]), pages.nodes["status"] == codes.EXPLORED
    both = np.flatnonzero(read[pages.sources[edges]] & read[pages.targets[edges]])
    one_sided = pages.buffer.shown[pages.edge_keys[both]] != 3
    if not len(both) or (share := float(one_sided.mean())) <= _MOST_ONE_SIDED:
        return 0, False
    read_at = pages.lists["latest"][pages.nodes["lists"]]
    gaps = np.abs(read_at[pages.sources[both]] - read_at[pages.targets[both]])
    return share, bool(one_sided[gaps <= np.quantile(gaps, 0.25)].mean() < share / 3)
