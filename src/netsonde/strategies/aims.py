"""The coefficients of `auto` for each goal. Free of heavy imports, since the help loads it.

The numbers were fitted by a random search on the rank among the paper's eight methods. They work
as a set: one alone says little. docs/claims.md names the graphs.
"""

from typing import NamedTuple


class Coefficients(NamedTuple):
    """The weight of each term in a node's score. Counts and times enter as logarithms."""

    # For a node of which nothing has been read.
    times_seen: float = 0
    """How many pages have shown it."""
    seen_again: float = 0
    """Whether more than one has."""
    parent_degree: float = 0
    """The mean degree of those pages' owners at the time, against that of all nodes begun."""
    overlap: float = 0
    """The mean share of ids on those pages that were already known."""
    recency: float = 0
    """When it was last shown."""
    youth: float = 0
    """When it was first shown."""

    # For a node that is partly read.
    begun: float = 0
    """A constant. The lower it is, the longer later pages wait."""
    begun_parent_degree: float = 0
    begun_recency: float = 0
    """When it was last shown or read."""
    repeats: float = 0
    """One more than the known edges that its remaining pages will show again."""
    pages: float = 0
    """How many of its pages have been read."""
    own_overlap: float = 0
    """The share of ids on its latest page that were already known."""

    follow: float = 0
    """A bonus, if positive, for the nodes that the latest page gave a new edge."""


class Aim(NamedTuple):
    """Coefficients that vary: `base`, plus each of the others times a measure of the crawl."""

    base: Coefficients
    paging: Coefficients = Coefficients()
    """Times the share of pages that left their node unfinished."""
    spread: Coefficients = Coefficients()
    """Times the standard deviation of the log degrees of the nodes begun, up to 1.5."""
    cycles: Coefficients = Coefficients()
    """Times the share of the sample's edges that a spanning tree would not need."""


AIMS = {
    "structure": Aim(
        Coefficients(
            times_seen=-1,
            seen_again=9,
            parent_degree=-2,
            overlap=1.1,
            recency=2,
            youth=1,
            begun=-4.5,
            begun_parent_degree=-0.8,
            repeats=-12.2,
            pages=-6,
            own_overlap=-2.5,
            follow=17,
        ),
        paging=Coefficients(overlap=-12),
        spread=Coefficients(repeats=3),
        cycles=Coefficients(
            overlap=-30, begun=18, begun_parent_degree=3, repeats=6, own_overlap=-6
        ),
    ),
    "degree_distribution": Aim(
        Coefficients(
            times_seen=-15.8,
            seen_again=-20,
            parent_degree=27,
            recency=14,
            begun=-15,
            begun_parent_degree=-10,
            begun_recency=-1,
            repeats=1.9,
            pages=-0.9,
            own_overlap=42,
            follow=-7,
        ),
        paging=Coefficients(repeats=-3, pages=3),
        spread=Coefficients(times_seen=30, follow=9),
        cycles=Coefficients(times_seen=9, follow=12),
    ),
    "centrality": Aim(
        Coefficients(
            times_seen=8,
            seen_again=-0.1,
            parent_degree=2,
            overlap=-20.2,
            recency=18.1,
            youth=-2,
            begun=-30,
            begun_parent_degree=9,
            begun_recency=23,
            repeats=2,
            pages=4.3,
            own_overlap=-14,
            follow=28,
        ),
        paging=Coefficients(seen_again=27, recency=3, pages=-21),
        spread=Coefficients(overlap=-36),
    ),
    "assortativity": Aim(
        Coefficients(
            times_seen=-4,
            seen_again=-3.9,
            parent_degree=-1,
            overlap=-30,
            recency=9,
            youth=12.2,
            begun=-21.8,
            begun_parent_degree=-3,
            begun_recency=-1,
            repeats=1,
            pages=2,
            own_overlap=-12,
            follow=-8,
        ),
        paging=Coefficients(seen_again=3),
        cycles=Coefficients(youth=-21, begun=27),
    ),
    "disassortativity": Aim(
        Coefficients(
            times_seen=-3,
            seen_again=-1,
            parent_degree=-1,
            overlap=-68,
            recency=-2.2,
            youth=5.2,
            begun=-17.1,
            begun_parent_degree=-1,
            begun_recency=12,
            repeats=-16,
            pages=-11,
            own_overlap=2,
            follow=3,
        ),
        paging=Coefficients(begun=27),
        cycles=Coefficients(recency=-3, youth=-21),
    ),
    "communities": Aim(
        Coefficients(
            times_seen=4.2,
            seen_again=-11.8,
            parent_degree=-12,
            recency=-0.2,
            youth=2.5,
            begun=23.2,
            begun_parent_degree=-2.8,
            begun_recency=-1.5,
            repeats=-1,
            own_overlap=-23.5,
            follow=11,
        ),
        cycles=Coefficients(
            times_seen=3,
            seen_again=3,
            recency=-3,
            youth=-6,
            begun=-9,
            begun_parent_degree=3,
            begun_recency=-6,
            pages=-12,
            own_overlap=6,
        ),
    ),
    "betweenness": Aim(
        Coefficients(
            times_seen=7,
            seen_again=7,
            parent_degree=2.9,
            overlap=-55,
            recency=6,
            youth=-1,
            begun=9.9,
            begun_parent_degree=9,
            begun_recency=10,
            repeats=2,
            pages=-1,
            own_overlap=-36,
            follow=3,
        ),
        paging=Coefficients(overlap=30, begun=-63),
        spread=Coefficients(parent_degree=-9),
        cycles=Coefficients(begun_parent_degree=-12),
    ),
}
