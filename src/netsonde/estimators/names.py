"""The statistics by name. Kept free of heavy imports, since the command's help loads it."""

from typing import NamedTuple

LENGTHS, WHOLE_LISTS = "lengths", "whole lists"


class Kind(NamedTuple):
    """A statistic. Unless it is of pairs, the function of its name in `statistics` computes it."""

    of: str
    """What it is computed from: `nodes`, `edges` and nodes, `pairs` or `subgraphs`."""
    reads: str
    """What must have been read of the lists: their `LENGTHS` and some entries, or `WHOLE_LISTS`."""
    options: str = ""
    needs_attribute: bool = False
    searches: bool = False
    """Whether a pair of any two nodes takes a search."""
    is_count: bool = False
    """Whether it is a total, and so needs the network's size."""
    has_baseline: bool = False
    """Whether it is of neighbours by default, and follows for all pairs from the nodes' shares."""


_ROWS = "cumulative values"
STATISTICS = {
    "mean_degree": Kind("nodes", LENGTHS),
    "degree_distribution": Kind("nodes", LENGTHS, _ROWS),
    "degree_ccdf": Kind("nodes", LENGTHS, _ROWS),
    "num_nodes": Kind("nodes", WHOLE_LISTS, is_count=True),
    "num_edges": Kind("edges", WHOLE_LISTS, is_count=True),
    "clustering": Kind("edges", WHOLE_LISTS),
    "transitivity": Kind("edges", WHOLE_LISTS),
    "reciprocity": Kind("nodes", WHOLE_LISTS),
    "mean": Kind("nodes", LENGTHS, "attribute", needs_attribute=True),
    "distribution": Kind("nodes", LENGTHS, f"attribute {_ROWS}", needs_attribute=True),
    "assortativity": Kind("edges", LENGTHS, "attribute numeric"),
    "distance": Kind("pairs", WHOLE_LISTS, _ROWS, searches=True),
    "mean_distance": Kind("pairs", WHOLE_LISTS, searches=True),
    "effective_diameter": Kind("pairs", WHOLE_LISTS, searches=True),
    "common_neighbors": Kind("pairs", WHOLE_LISTS, _ROWS),
    "common_interests": Kind("pairs", LENGTHS, f"attribute {_ROWS}"),
    "homophily": Kind("pairs", LENGTHS, "attribute", needs_attribute=True, has_baseline=True),
    "motifs": Kind("subgraphs", WHOLE_LISTS, "size"),
}
