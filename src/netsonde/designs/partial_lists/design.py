"""The design of the `frugal` walk, which weights the neighbours that it sees as well."""

from dataclasses import dataclass

import numpy as np

from netsonde.designs import pairs
from netsonde.designs.base import Needs
from netsonde.designs.partial_lists.lengths import COUNTS, capabilities_for
from netsonde.designs.partial_lists.observations import (
    NeighborObservations,
    cheapest_source,
    find_lengths,
    observe,
)
from netsonde.designs.view import CrawlView
from netsonde.designs.visits import Visits
from netsonde.designs.walks import WalkDesign
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.arrays import Record
from netsonde.pages.buffer import Array

_MOST_UNCOUNTED = 0.01
_LEAST_JUMPS, _MOST_GROWTH = 50, 2


@dataclass(frozen=True, kw_only=True)
class PartialListDesign(WalkDesign):
    """A walk that reads only the pages it needs, and jumps among the nodes it has visited."""

    whole: bool
    degrees_only: bool
    two_hop: int = pairs.PICKED

    observes_neighbors = True
    weighting = (
        " Neighbours whose degrees the API stated counted as observations; otherwise weights were "
        "calibrated to the entries on the pages read."
    )

    @property
    def reads_whole_lists(self) -> bool:
        return self.whole

    def capabilities(self, view: CrawlView) -> Record:
        return capabilities_for(view.source.api, view.starts, self.whole, self.degrees_only)

    def observations(self, visits: Visits, neighbors: bool, *rules: bool) -> NeighborObservations:
        """The weighted nodes and edges. `rules` are the further arguments of `observe`."""
        return observe(visits.view.pages, visits, self.capabilities(visits.view), neighbors, *rules)

    def step_weights(self, view: CrawlView) -> Array:
        """By step: zero for a jump, which is no visit, and otherwise one."""
        return np.asarray(view.pages.notes[: view.steps] < codes.JUMPED, float)

    def batched_weights(self, visits: Visits, batches: int) -> tuple[Array, Array, Array]:
        return self.observations(visits, neighbors=False).shared_out(batches)

    def stated_lengths(self, view: CrawlView) -> Array | None:
        return None if self.whole else _lengths(view)

    def count_walkers(self, starts: int) -> int:
        return 1

    def count_starts(self, needs: Needs, api: Api) -> int:
        return 1

    def doubt_about_start(self, visits: Visits) -> str | None:
        if cheapest_source(visits.view.pages, visits) == COUNTS and _counts_are_too_low(
            visits.view
        ):
            return (
                "The walk believed counts that are lower than the edges it saw. Start a new crawl, "
                "or use the method nbrw."
            )
        return super().doubt_about_start(visits)

    def doubt_about_mixing(self, visits: Visits) -> str | None:
        if not _keeps_growing(visits.view):
            return None
        return (
            "The walk has not mixed: it keeps meeting its own trail, and yet the network goes on. "
            "Crawl for longer, or draw random nodes with uvs."
        )


def _lengths(view: CrawlView) -> Array:
    lengths = np.zeros((view.count, 2), np.int64)
    find_lengths(view.pages, lengths)
    return lengths


def _counts_are_too_low(view: CrawlView) -> bool:
    """Whether many of the edges seen are beyond the count that one of their ends states."""
    counted = view.nodes["known"] & codes.COUNTED > 0
    seen = np.array([np.bincount(ends, minlength=view.count) for ends in view.edges])
    seen = seen if view.source.directed else seen.sum(axis=0, keepdims=True)
    beyond = (seen.T[counted] - view.pages.counts[: view.count, : len(seen)][counted]).clip(0)
    return bool(beyond.sum() > _MOST_UNCOUNTED * len(view.edges[0]))


def _keeps_growing(view: CrawlView) -> bool:
    """Whether the size that the jumps imply is far larger late in the crawl than early.

    Once a walk has mixed, it meets old nodes as often as their share of all the entries.
    """
    steps, trace = view.steps, view.trace
    jumped = view.pages.notes[:steps] >= codes.JUMPED
    first_visits = np.zeros(view.count, np.int64)
    first_visits[trace[::-1]] = np.arange(steps, 0, -1)
    firsts = np.sort(first_visits[first_visits > 0]) - 1
    volumes = _lengths(view)[trace[firsts]].clip(0).sum(axis=1).cumsum()
    stays, jumps = np.diff(firsts, append=steps), np.add.reduceat(jumped, firsts, dtype=np.int64)
    count = len(firsts)
    early, late = slice(count // 8, count // 4), slice(count // 2, count)
    if min(jumps[early].sum(), jumps[late].sum()) < _LEAST_JUMPS:
        return False
    sizes = [
        ((stays - jumps)[part] * volumes[part]).sum() / jumps[part].sum() for part in (early, late)
    ]
    return bool(sizes[1] > _MOST_GROWTH * sizes[0])
