"""How well a sample resembles its whole graph (Coscia, section 3.2.2).

All ignore direction, weights and self-loops. A similarity that is not defined counts as zero.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.crawl.result import Crawl
from netsonde.errors import InputError
from netsonde.estimators.columns import categories
from netsonde.graph.convert import as_graph
from netsonde.graph.core import Graph
from netsonde.graph.ids import ids_as_text
from netsonde.pages.buffer import Array
from netsonde.studies.betweenness import betweenness
from netsonde.studies.libraries import networkit
from netsonde.studies.topologies import with_binary_attributes

SAMPLE_PIVOTS, WHOLE_PIVOTS = 32, 512


class Profile:
    """What the analyses need of one graph, each computed once."""

    def __init__(self, graph: Graph, pivots: int, seed: int = 0) -> None:
        self.graph, self._pivots, self._seed = graph, pivots, seed
        self._mixing: dict[str, tuple[Array, float]] = {}

    @cached_property
    def simple(self) -> Graph:
        graph = self.graph
        low, high = (
            np.minimum(graph.sources, graph.targets),
            np.maximum(graph.sources, graph.targets),
        )
        keys = np.sort((low.astype(np.int64) << 32 | high)[low != high])
        keys = np.unique(keys) if graph.directed else keys
        return Graph(graph.nodes, (keys >> 32).astype(np.int32), keys.astype(np.int32))

    @cached_property
    def degrees(self) -> Array:
        ends = np.append(self.simple.sources, self.simple.targets)
        return np.bincount(ends, minlength=self.graph.num_nodes)

    @cached_property
    def betweenness(self) -> Array:
        count = self.graph.num_nodes
        pivots = np.random.default_rng(self._seed).choice(
            count, min(self._pivots, count), replace=False
        )
        return betweenness(self.simple, pivots)

    @cached_property
    def found_communities(self) -> Array:
        """The communities that the Louvain method finds."""
        ends = self.simple.sources.astype(np.uint64), self.simple.targets.astype(np.uint64)
        if not self.simple.num_edges:
            return np.arange(self.graph.num_nodes)
        with networkit() as library:
            graph = library.GraphFromCoo(ends, self.graph.num_nodes)
            return np.array(
                library.community.PLM(graph, par="none").run().getPartition().getVector()
            )

    @cached_property
    def communities(self) -> Array:
        planted = self.graph.nodes.get_column("community", default=None)
        return self.found_communities if planted is None else categories(planted)[1]

    def mixing(self, attribute: str) -> tuple[Array, float]:
        """Each node's label, or -1 if it has none, and their assortativity."""
        if attribute not in self._mixing:
            column = self.graph.nodes[attribute]
            labels = categories(column, column.is_not_null().to_numpy())[1]
            self._mixing[attribute] = labels, self.assortativity(labels)
        return self._mixing[attribute]

    def assortativity(self, labels: Array) -> float:
        ends = np.stack([labels.take(self.simple.sources), labels.take(self.simple.targets)])
        ends = ends if labels.min(initial=0) >= 0 else ends[:, (ends >= 0).all(axis=0)]
        counts = np.bincount(ends.ravel())
        if np.count_nonzero(counts) < 2:
            return 0.0
        chance = np.square(counts / ends.size).sum()
        return float((np.mean(ends[0] == ends[1]) - chance) / (1 - chance))


def in_order(sample: Graph, rows: Array) -> tuple[Graph, Array]:
    """The sample in the whole graph's order of nodes, so that equal samples score alike."""
    order = np.argsort(rows)
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    ends = places[sample.sources], places[sample.targets]
    return Graph(pl.DataFrame({"id": rows[order]}), *ends, directed=sample.directed), rows[order]


class Analysis(NamedTuple):
    function: Callable[[Profile, Profile, Array], float]
    """Of the sample, the whole graph, and the row in that of each node of the sample."""
    lower_is_better: bool
    measure: str

    @property
    def label(self) -> str:
        return f"{self.measure}; {'lower' if self.lower_is_better else 'higher'} is better"


def degree_distance(first: Array, second: Array) -> float:
    """The largest gap between two cumulative distributions of degrees."""
    size = max(first.max(), second.max()) + 1
    first, second = (np.bincount(each, minlength=size) / len(each) for each in (first, second))
    return float(np.abs((first - second).cumsum()).max())


def rank_correlation(first: Array, second: Array) -> float:
    x, y = (_mid_ranks(values) - (len(values) - 1) / 2 for values in (first, second))
    spread = np.sqrt((x * x).sum() * (y * y).sum())
    return float((x * y).sum() / spread) if spread else 0.0


def _mid_ranks(values: Array) -> Array:
    labels = values if values.dtype.kind == "i" else np.unique(values, return_inverse=True)[1]
    counts = np.bincount(labels)
    return np.asarray((counts.cumsum() - (counts + 1) / 2)[labels])


def mutual_information(first: Array, second: Array) -> float:
    """The mutual information of two labellings, over the mean of their entropies."""

    def entropy(labels: Array) -> float:
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        return float(-(shares * np.log(shares)).sum())

    apart = entropy(first) + entropy(second)
    return 2 - 2 * entropy(first.astype(np.int64) << 32 | second) / apart if apart else 0.0


def _assortativity_error(attribute: str) -> Analysis:
    def error(sample: Profile, whole: Profile, rows: Array) -> float:
        labels, true = whole.mixing(attribute)
        return abs(sample.assortativity(labels.take(rows)) - true)

    return Analysis(error, True, "absolute error")


ANALYSES = {
    "degree_distribution": Analysis(
        lambda sample, whole, _: degree_distance(sample.degrees, whole.degrees), True, "KS distance"
    ),
    "centrality": Analysis(
        lambda sample, whole, rows: rank_correlation(sample.degrees, whole.degrees[rows]),
        False,
        "rank correlation of degree",
    ),
    "assortativity": _assortativity_error("assortative"),
    "disassortativity": _assortativity_error("disassortative"),
    "communities": Analysis(
        lambda sample, whole, rows: mutual_information(
            sample.found_communities, whole.communities[rows]
        ),
        False,
        "normalised mutual information",
    ),
    "betweenness": Analysis(
        lambda sample, whole, rows: rank_correlation(sample.betweenness, whole.betweenness[rows]),
        False,
        "rank correlation",
    ),
}


def compare_sample(
    sample: object, graph: object, analyses: Sequence[str] | None = None, seed: int = 0
) -> dict[str, float]:
    """Each analysis of a sample against the graph that it is from.

    The graph's attributes `assortative`, `disassortative` and `community` are used if it has them.
    Otherwise the first two are made up from the seed, and communities are found by Louvain.

    Args:
        sample: A `Crawl`, or a graph whose ids are in the other.
    """
    sample = sample.graph if isinstance(sample, Crawl) else as_graph(sample)
    names = checks.one_or_more(analyses) or ANALYSES
    chosen = {name: ANALYSES[checks.one_of("analysis", name, ANALYSES)] for name in names}
    whole = with_binary_attributes(as_graph(graph), checks.whole_number("seed", seed))
    ids, known = ids_as_text(sample.nodes["id"]), ids_as_text(whole.nodes["id"])
    rows = ids.replace_strict(known, np.arange(len(known)), default=-1).to_numpy()
    if not len(rows):
        raise InputError("The sample has no nodes.")
    if rows.min() < 0:
        raise InputError(f"The sample's node {ids[int(rows.argmin())]!r} is not in the graph.")
    sample, rows = in_order(sample, rows)
    # One that stands alone can afford as many pivots as the whole graph has.
    profiles = Profile(sample, WHOLE_PIVOTS, seed), Profile(whole, WHOLE_PIVOTS, seed)
    return {name: analysis.function(*profiles, rows) for name, analysis in chosen.items()}
