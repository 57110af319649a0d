"""What the driver asks of a strategy."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from netsonde.designs.base import Design, Needs
from netsonde.graph.core import Graph
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.sources.base import DrawPlan, Source


@dataclass
class Strategy:
    """A way to sample. The fields of a subclass are the options that users may pass."""

    version: ClassVar[int] = 1
    """Raise it when stored steps cannot be continued. A changed path is noticed without it."""
    storable: ClassVar[bool] = True
    selects_by_state: ClassVar[bool] = False
    """Whether `selection` needs more than the pages and the trace."""
    uses_groups: ClassVar[bool] = False
    """If so, its random calls return groups."""
    whole_lists_only: ClassVar[bool] = False
    """Whether to give up on a list as soon as it is known to be over the cap."""
    check_weights: ClassVar["staticmethod[[Array, Callable[[int], str]], None] | None"] = None

    def __init_subclass__(cls) -> None:
        # A variant of a method seldom has its visit probabilities, so it must say that it does.
        if "design" not in vars(cls):
            cls.design = Strategy.design  # type: ignore[method-assign]

    def design(self) -> Design | None:
        """How its visits are weighted, or None if their probabilities are unknown."""
        return None

    @classmethod
    def options_for(cls, needs: Needs) -> dict[str, Any]:
        """The options that suit a question, unless the user gives others."""
        return {}

    def prepare(self, source: Source, budget: Budget) -> None:
        """Check the options and the source, and fill in defaults that depend on them."""

    def random_starts(self, source: Source) -> int:
        """How many starts to draw if the user names none. Zero if it takes none at all."""
        return 1

    def draw_plan(self) -> DrawPlan | None:
        """How a simulator answers its random calls, if not uniformly."""
        return None

    def may_leave_nodes(self) -> bool:
        """Whether it can come to its end while there are nodes that it could explore."""
        return True

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        """The subgraph that the method's authors call the sample."""
        explored = pages.nodes["status"][: seen.num_nodes] == codes.EXPLORED
        return seen.subgraph(explored, np.ones(seen.num_edges, bool))


class UserStrategy(Strategy):
    """Stands for a method that is not compiled, or whose stored pages are only played back."""

    def __init__(self, whole_lists_only: bool = False) -> None:
        self.whole_lists_only = whole_lists_only  # type: ignore[misc]


@dataclass
class Compiled(Strategy, ABC):
    """A strategy whose loop is a kernel over the pages and its own named tuple of arrays."""

    kernel: ClassVar["staticmethod[[Pages, Any], None]"]

    @abstractmethod
    def state(self, starts: Array, capacity: Capacity) -> tuple[Any, ...]:
        """The state before the first step, when the starts have been read.

        When the capacity grows, the driver copies each array into the front of its longer twin.
        """

    def may_leave_nodes(self) -> bool:
        return False

    def origins(self, state: Any) -> Array | None:
        """For a strategy that can go round in circles: the nodes it can go on from."""
        return None
