"""The protocol of a sampling design, with the behaviour of a Markov chain on nodes as default.

Stored crawls are weighted by their method's design, so a method whose visit probabilities change
needs a new name.
"""

import math
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from netsonde.designs import mixing, pairs
from netsonde.designs.view import CrawlView
from netsonde.designs.visits import Visits
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.buffer import Array

TOWSLEY = (
    "Towsley, D., with Wang, P., Lui, J., Zhou, J. and Guan, X. Sampling Large Graphs: "
    "Algorithms and Applications. Talk slides, University of Massachusetts Amherst."
)
ONE_DIRECTION = "a crawl of one direction visits nodes with unknown chances"
NO_ESTIMATES = "This crawl gives no estimates of the whole network, because {}. For one, run"


class Needs(NamedTuple):
    """What a question needs of a crawl."""

    single_nodes: bool
    """Whether it is a function of each node's own lists and attributes."""
    lengths_suffice: bool
    """Whether it needs no more of the lists than their lengths and some entries."""
    attributes: bool
    pairs: str | None
    motif_size: int | None


@dataclass(frozen=True)
class Design:
    """How a method's visits are weighted, what they can answer, and whom they describe."""

    description: str
    """The method, as a paper would name it."""
    _: KW_ONLY
    stationary: str = "degree"
    """What a node's visits are in proportion to: `degree`, `uniform` or `wedges`."""
    one_hop: int = pairs.PICKED
    """Where a step's pair of neighbours comes from."""
    two_hop: int = pairs.PICKED
    bias: str | None = None
    """Why these options leave the visit probabilities unknown, if they do."""

    independent: ClassVar[bool] = False
    """Whether its draws are."""
    from_start: ClassVar[bool] = False
    """Whether it reaches only what is connected to its start."""
    in_one_component: ClassVar[bool] = False
    """Whether only edges connect it to its start."""
    observes_neighbors: ClassVar[bool] = False
    """Whether nodes that it did not visit carry weight. Its trace then marks its jumps."""
    relies_on_edges: ClassVar[bool] = True
    """Whether its probabilities hold only if both ends of each edge list it."""
    weighting: ClassVar[str] = ""
    """What a methods paragraph must add about its weights."""
    citation: ClassVar[str] = TOWSLEY

    @property
    def is_uniform(self) -> bool:
        return self.stationary == "uniform"

    @property
    def reads_whole_lists(self) -> bool:
        """Whether it reads all the lists of each node that it visits."""
        return True

    @property
    def subgraph_size(self) -> int:
        """For a walk on subgraphs, how many nodes they have. `stationary` is then of those."""
        return 0

    # Weights

    def burn_in(self, draws: int) -> int:
        """How many draws to discard: ever more, and an ever smaller share."""
        return 0 if self.independent else math.isqrt(draws)

    def node_weights(self, view: CrawlView) -> Array:
        """By node: the inverse of its visit probability, up to a constant. Zero if unreadable."""
        degrees = view.nodes["size"].astype(float)
        by_name = {"uniform": 1, "degree": degrees, "wedges": degrees * (degrees - 1)}
        readable = view.nodes["status"] == codes.EXPLORED
        return np.asarray(readable / np.maximum(by_name[self.stationary], 1))

    def step_weights(self, view: CrawlView) -> Array | None:
        """By step: a further factor on the weight of its visit, if there is one."""
        return None

    def batched_weights(self, visits: Visits, batches: int) -> tuple[Array, Array, Array]:
        """The nodes that carry weight, their weights, and which of so many batches each is in."""
        count = len(visits.nodes)
        return visits.nodes, visits.weights, np.arange(count) * batches // max(count, 1)

    def stated_lengths(self, view: CrawlView) -> Array | None:
        """By node and side: the lengths that it took on trust, if it does."""
        return None

    # Pairs

    def pair_source(self, kind: str) -> int:
        """Where a step's pair of that kind comes from: `all`, `one_hop` or `two_hop`."""
        if kind != "all":
            return self.one_hop if kind == "one_hop" else self.two_hop
        return pairs.PREVIOUS if self.independent and self.one_hop != pairs.ENDS else pairs.EARLIER

    def count_walkers(self, starts: int) -> int:
        return starts

    def count_starts(self, needs: Needs, api: Api) -> int:
        """How many starts a simulator should give it. Pairs of any two nodes take two walks."""
        return 2 if needs.pairs == "all" else 1

    # What can be answered

    def objection(self, one_direction: bool) -> str | None:
        """Why the visit probabilities are unknown, if they are."""
        return self.bias or (ONE_DIRECTION if one_direction and self.relies_on_edges else None)

    @property
    def blind_spot(self) -> str | None:
        """Why it gives no weights of nodes, if so."""
        if self.stationary == "wedges":
            return "target='wedges' never draws a node with one neighbour"
        return None

    @property
    def motif_sizes(self) -> range:
        """The sizes of motif that its trace shows.

        Moves along edges string nodes into paths, and a star of five has no path of four.
        """
        return range(3, 5) if self.two_hop in (pairs.STEPS, pairs.FORWARD_STEPS) else range(0)

    def refusal(self, needs: Needs, is_census: bool = False) -> str | None:
        """Why it cannot answer, in words that the command to run instead can follow."""
        if is_census and (self.from_start or not self.blind_spot):
            return None
        if size := needs.motif_size:
            shown = size in self.motif_sizes
            return None if shown else f"This crawl does not show motifs of {size} nodes. Run"
        if not (self.reads_whole_lists or needs.lengths_suffice):
            return (
                "This crawl reads only parts of lists, which gives degrees, attributes and their "
                "mixing. Run"
            )
        if self.blind_spot and (needs.pairs != "two_hop" or self.subgraph_size):
            return NO_ESTIMATES.format(self.blind_spot)
        return None

    # Whom it describes

    @property
    def population(self) -> str:
        """Whom it describes, in words, with {} for "nodes" or their number."""
        if self.from_start:
            return "the {} that can be reached from the start"
        return "all {}" if self.is_uniform else "the {} that have a neighbour"

    def is_census(self, view: CrawlView) -> bool:
        """Whether a crawl that has found nothing more has read all of the population."""
        return self.from_start or view.is_finalized

    def census(self, view: CrawlView) -> Array:
        """The population of such a crawl. Drawing by degree finds only some isolated nodes."""
        explored, everyone = view.explored, self.from_start or self.is_uniform
        return explored if everyone else explored[view.nodes["size"][explored] > 0]

    # Diagnostics

    def doubt_about_start(self, visits: Visits) -> str | None:
        """Why the crawl may still depend on where it began."""
        view = visits.view
        return mixing.doubt_about_start(view, max(self.count_walkers(len(view.starts)), 1))

    def doubt_about_mixing(self, visits: Visits) -> str | None:
        """Why it may not have mixed."""
        return mixing.LINGERS if mixing.lingers(visits.nodes, visits.view.count) else None
