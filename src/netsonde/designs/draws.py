"""The design of independent draws of nodes or edges."""

from dataclasses import dataclass

from netsonde.designs.base import ONE_DIRECTION, Design
from netsonde.designs.visits import Visits


@dataclass(frozen=True)
class DrawDesign(Design):
    """Independent draws with replacement, which have no start to forget."""

    independent, relies_on_edges = True, False

    def objection(self, one_direction: bool) -> str | None:
        """Why the probabilities are unknown, if they are.

        A degree that takes both lists to know is no weight for a crawl of one.
        """
        return ONE_DIRECTION if one_direction and not self.is_uniform else None

    def doubt_about_start(self, visits: Visits) -> None:
        return None

    def doubt_about_mixing(self, visits: Visits) -> None:
        return None
