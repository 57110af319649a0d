"""Topologies and analyses against NetworkX and SciPy."""

import math
from collections import Counter

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netsonde as ns
from netsonde.studies.analyses import mutual_information
from netsonde.studies.betweenness import betweenness
from netsonde.studies.ranking import Scores
from netsonde.studies.topologies import GENERATORS, with_binary_attributes

from support.networks import from_edges, social


@pytest.mark.parametrize("name", GENERATORS)
def test_topologies(name):
    graph = ns.topology(name, seed=1)
    network = with_binary_attributes(graph).to_networkx()
    assert graph.num_nodes == 10_000
    assert network.number_of_edges() == graph.num_edges == pytest.approx(50_000, rel=0.08)
    assert graph.edges.equals(ns.topology(name, seed=1).edges)
    assert not graph.edges.equals(ns.topology(name, seed=2).edges)
    assert nx.is_bipartite(network) == (name == "bipartite")
    assert nx.attribute_assortativity_coefficient(network, "assortative") > 0.2
    assert nx.attribute_assortativity_coefficient(network, "disassortative") < -0.2
    if name == "lfr":
        communities = graph.nodes["community"].to_numpy()
        between = communities[graph.sources] != communities[graph.targets]
        assert between.mean() == pytest.approx(0.2, abs=0.04)


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), min_size=1, max_size=30))
def test_betweenness_from_every_pivot_is_exact(edges):
    graph = from_edges(edges)
    expected = nx.betweenness_centrality(graph.to_networkx(), normalized=False)
    found = betweenness(graph, np.arange(graph.num_nodes)) / 2
    assert found.tolist() == pytest.approx(list(expected.values()), rel=1e-6)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=30))
def test_mutual_information(pairs):
    firsts, seconds = (Counter(side) for side in zip(*pairs, strict=True))
    shared = sum(
        count / len(pairs) * math.log(count * len(pairs) / (firsts[a] * seconds[b]))
        for (a, b), count in Counter(pairs).items()
    )
    mean = (stats.entropy([*firsts.values()]) + stats.entropy([*seconds.values()])) / 2
    assert mutual_information(*np.array(pairs).T) == pytest.approx(
        shared / mean if mean else 0, abs=1e-9
    )


@pytest.mark.parametrize("directed", [False, True])
def test_a_sample_against_its_graph(directed):
    graph = with_binary_attributes(social(300, directed=directed))
    crawl = ns.sample(graph, "rw", nodes=40, seed=1)
    whole, sample = (each.to_networkx().to_undirected() for each in (graph, crawl.graph))

    def correlation(measure):
        ours, true = dict(measure(sample)), dict(measure(whole))
        return stats.spearmanr(*np.round([(ours[n], true[n]) for n in sample], 10).T).statistic

    def error(name):
        return abs(
            np.ptp([nx.attribute_assortativity_coefficient(g, name) for g in (sample, whole)])
        )

    found = ns.compare_sample(crawl, graph)
    assert 0 < found.pop("communities") < 1
    assert found == pytest.approx(
        {
            "degree_distribution": stats.ks_2samp(
                *([d for _, d in g.degree] for g in (sample, whole))
            ).statistic,
            "centrality": correlation(nx.degree),
            "assortativity": error("assortative"),
            "disassortativity": error("disassortative"),
            "betweenness": correlation(nx.betweenness_centrality),
        }
    )
    assert list(ns.compare_sample(graph, graph).values()) == pytest.approx([0, 1, 0, 0, 1, 1])


def test_planted_communities_are_found():
    graph = ns.topology("lfr", 2000, seed=1)
    assert ns.compare_sample(graph, graph, "communities")["communities"] > 0.9


def test_a_sample_of_another_graph_is_refused():
    with pytest.raises(ns.InputError, match="'x' is not in the graph"):
        ns.compare_sample(from_edges([("n1", "x")]), social())


@pytest.mark.parametrize("method", ["nc", "bfs", "mhrw", "uvs"])
def test_a_crawl_cut_short_is_the_crawl_of_that_budget(method):
    source = ns.simulate(social(weighted=True), ns.Api(4, random_nodes=True))
    crawl = ns.sample(source, method, calls=90, seed=1)
    for calls in 1, 17, 60, 90:
        short, cut = ns.sample(source, method, calls=calls, seed=1).graph, crawl.graph_after(calls)
        assert cut.edges.equals(short.edges)
        assert cut.nodes.equals(short.nodes)


def test_both_kinds_of_rank():
    means = {"x": {"a": 10, "b": 0, "c": 0}, "y": {"a": 0, "b": 1, "c": 2}}
    rows = [
        {
            "topology": "t",
            "api": "p",
            "analysis": name,
            "budget": 1.0,
            "method": method,
            "repeat": repeat,
            "score": mean + repeat,
        }
        for name, by_method in means.items()
        for method, mean in by_method.items()
        for repeat in range(3)
    ]
    scores, everything = Scores(pl.DataFrame(rows)), pl.col("budget") > 0
    assert scores.mean_ranks(everything).rows() == [
        ("c", *[1.75] * 3),
        ("a", *[2] * 3),
        ("b", *[2.25] * 3),
    ]
    assert scores.ranks_of_means(everything)["rank"].to_list() == [1, 3, 2]
