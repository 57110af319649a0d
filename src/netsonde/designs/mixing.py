"""Diagnostics of whether a Markov chain has forgotten its start, and has mixed."""

import numpy as np

from netsonde.compiled import kernel, popcount
from netsonde.designs.view import CrawlView
from netsonde.graph.summary import component_labels
from netsonde.pages import codes
from netsonde.pages.buffer import Array

_LEAST_STEPS = 200
_LEAST_STEPS_FROM_A_SHARED_START = 2000
_STRETCHES = 64
_MOST_LINGERING = 0.08
LINGERS = (
    "The walk has not mixed: it keeps meeting the nodes it saw lately, and not those it saw early "
    "on. Crawl for longer, or draw random nodes with uvs."
)


def doubt_about_start(view: CrawlView, walkers: int) -> str | None:
    shared, steps = walkers > max(len(view.starts), 1), view.steps // walkers
    if steps < (_LEAST_STEPS_FROM_A_SHARED_START if shared else _LEAST_STEPS):
        each = f"each of its {walkers} walkers" if walkers > 1 else "it"
        fewer = ", or with one walker" * shared
        return (
            f"The crawl is too short: {each} took {steps:,} steps, too few to forget the start. "
            f"Crawl for longer{fewer}."
        )
    if len(view.starts) > 1 and not _have_met(view):
        return (
            "The walks never met, so their starts may lie in parts of the network that are not "
            "connected. Crawl for longer, or from one start."
        )
    return None


def _have_met(view: CrawlView) -> bool:
    """Whether the walks have met.

    Listing the same node is enough, unless that one cannot be read.
    """
    passable, (sources, targets) = view.nodes["status"] <= codes.EXPLORED, view.edges
    usable = passable[sources] & passable[targets]
    labels = component_labels(view.count, sources[usable], targets[usable])
    return len(set(labels[view.starts].tolist())) == 1


def lingers(nodes: Array, count: int) -> bool:
    """Whether a walk often comes back to nodes after a while, and far less often after long.

    Once a walk has mixed, the time since a visit says nothing of the next.
    """
    at_lag = np.zeros(_STRETCHES)
    _count_returns(np.require(nodes, np.uint32, ["C", "W"]), np.zeros(count, np.uint64), at_lag)
    returns = at_lag / np.arange(_STRETCHES, 0, -1)
    near, far = (
        returns[2],
        at_lag[_STRETCHES // 4 :].sum() / np.arange(_STRETCHES * 3 // 4 + 1).sum(),
    )
    return bool(near > 2 * far and near > _MOST_LINGERING * returns[0])


@kernel
def _count_returns(nodes: Array, stretches: Array, at_lag: Array) -> None:
    """By lag: how often a node was entered in two stretches of the walk that far apart."""
    for stretch in range(_STRETCHES):
        bit = np.uint64(1) << np.uint64(stretch)
        first = max(stretch * len(nodes) // _STRETCHES, 1)
        for step in range(np.uint64(first), np.uint64((stretch + 1) * len(nodes) // _STRETCHES)):
            stretches[nodes[step]] |= bit * np.uint64(nodes[step] != nodes[step - np.uint64(1)])
    for lag in range(_STRETCHES):
        returns = 0
        for bits in stretches:
            returns += popcount(bits & (bits >> np.uint64(lag)))
        at_lag[lag] = returns
