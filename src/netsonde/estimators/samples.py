"""What statistics are computed from: weighted nodes and weighted pairs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from netsonde.estimators.linearized import Linearized
from netsonde.estimators.lists import Lists
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.estimators.weighted import Weighted
from netsonde.pages.buffer import Array


class Pairs(NamedTuple):
    """Weighted, unordered pairs of nodes."""

    firsts: Array
    seconds: Array
    weighted: Weighted

    def among(self, members: Array | None) -> Weighted:
        return self.weighted.times(
            None if members is None else members[self.firsts] & members[self.seconds]
        )


@dataclass(frozen=True, eq=False)
class Measure:
    """A number for each pair of nodes. NaN leaves the pair out."""

    name: str
    of_pairs: Callable[[Array, Array], Array] | None = None
    """None if it needs more than the two nodes' own lists."""
    shared: Lists | None = None
    """If it counts what the two nodes' lists have in common: those lists."""
    labels: Array | None = None
    """If it asks whether the two nodes have the same label: those labels."""
    function: Callable[..., object] | None = None
    """The user's, if it reads the network."""
    is_own: bool = False
    """Whether it is the user's."""


class Sample(ABC):
    """Weighted nodes, edges and pairs.

    Totals over its nodes and over its edges share one constant, an edge counting at both ends.
    """

    known: ObservedGraph
    by_observation = False
    """Whether its edges are arcs from first to second, and it has no other pairs than those."""

    @abstractmethod
    def nodes(self) -> Weighted: ...

    @abstractmethod
    def edges(self) -> Pairs:
        """Neighbours that are both readable, whatever the direction."""

    def pairs_drawn(self) -> Pairs | None:
        """The pairs that were drawn, whose ends need not be among its nodes."""
        return None

    def subgraphs(self, size: int, members: Array | None) -> tuple[Weighted, list[int] | None]:
        """The motifs in the order of `shapes`, and for a census their exact counts."""
        raise NotImplementedError

    @abstractmethod
    def constant(self) -> Linearized:
        """The factor on every total."""

    @abstractmethod
    def measured(
        self, pairs: str, measure: Measure, members: Array | None
    ) -> tuple[Array, Weighted]:
        """Values, and the weights of the pairs of members that have them."""
