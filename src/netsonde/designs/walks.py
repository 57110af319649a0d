"""The designs of random walks on nodes, on edges and on subgraphs."""

from dataclasses import dataclass

import numpy as np

from netsonde.designs import pairs
from netsonde.designs.base import Design, Needs
from netsonde.designs.view import CrawlView
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.buffer import Array


@dataclass(frozen=True, kw_only=True)
class WalkDesign(Design):
    """A walk along edges, which stays in the component of its start."""

    one_hop: int = pairs.STEPS
    two_hop: int = pairs.STEPS
    walkers: int | None = None
    """If an option sets their number. Otherwise each start has one."""

    from_start = in_one_component = True

    def count_walkers(self, starts: int) -> int:
        return max(starts, self.walkers or 1)

    def count_starts(self, needs: Needs, api: Api) -> int:
        return (
            self.walkers if self.walkers and api.random_nodes else super().count_starts(needs, api)
        )


@dataclass(frozen=True, kw_only=True)
class EdgeWalkDesign(WalkDesign):
    """A walk on edges, each of which is in the trace as its two ends."""

    one_hop: int = pairs.ENDS
    two_hop: int = pairs.ENDS

    def step_weights(self, view: CrawlView) -> Array:
        """The inverse of the number of edges adjacent to each."""
        ends = view.trace[: view.steps - view.steps % 2].reshape(-1, 2)
        degrees = view.nodes["size"].astype(float)
        first, second = (degrees.take(ends[:, end]) - 1 for end in range(2))
        # An edge with one end is in the trace twice, so that end counts double here too.
        return np.append((1 / np.maximum(first + second, 1)).repeat(2), 0)


@dataclass(frozen=True, kw_only=True)
class SubgraphWalkDesign(WalkDesign):
    """A walk on the connected subgraphs of one size."""

    size: int
    one_hop: int = pairs.PICKED
    two_hop: int = pairs.PICKED

    @property
    def subgraph_size(self) -> int:
        return self.size

    @property
    def blind_spot(self) -> str:
        return "a walk on subgraphs gives motifs alone"

    @property
    def motif_sizes(self) -> range:
        spread = not self.is_uniform
        return range(max(self.size - spread, 3), self.size + spread + 1)


@dataclass(frozen=True, kw_only=True)
class UserWalkDesign(WalkDesign):
    """A user's own walk, of which only the stationary distribution is known."""

    one_hop: int = pairs.PICKED
    two_hop: int = pairs.PICKED

    def node_weights(self, view: CrawlView) -> Array:
        """By node: the inverse of its visit probability.

        Its degrees are those of the lists that it is given, which lack those who opted out.
        """
        named = view.session.named(view.keys)
        if named is None or self.is_uniform:
            return super().node_weights(view)
        ends = np.stack(view.edges)
        hidden = np.bincount(ends[:, ~named[ends].all(axis=0)].ravel(), minlength=view.count)
        readable = view.nodes["status"] == codes.EXPLORED
        return np.asarray(readable / np.maximum(view.nodes["size"] - hidden, 1))
