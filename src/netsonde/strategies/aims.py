"""How `auto` leans for each goal. Kept free of heavy imports, since the command's help loads it."""

from typing import NamedTuple


class Leaning(NamedTuple):
    """A node's chance of being next is a product of two powers."""

    sightings: float = 0
    """Of the number of lists that have shown it."""
    fame: float = 0
    """Of the mean length of those lists."""


AIMS = {
    "structure": Leaning(sightings=-1),
    "degree_distribution": Leaning(sightings=-1, fame=2),
    "centrality": Leaning(sightings=3, fame=-6),
    "assortativity": Leaning(sightings=-1),
    "disassortativity": Leaning(fame=1),
    "communities": Leaning(fame=-1),
    "betweenness": Leaning(sightings=2, fame=-3),
}
