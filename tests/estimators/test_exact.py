"""`exact` against NetworkX and brute force."""

import math
import warnings

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netsonde as ns

from support import DATA, needs_data
from support.networks import social
from support.truths import asked, assert_distribution, measures, pairs_of


@st.composite
def networks(draw):
    """Without self-loops, and the same with some as a graph."""
    count = draw(st.integers(2, 12))
    network = nx.DiGraph() if draw(st.booleans()) else nx.Graph()
    for node in range(count):
        network.add_node(
            node,
            team=draw(st.sampled_from("abc")),
            age=draw(st.integers(1, 9)) / 2,
            interests=draw(st.lists(st.integers(0, 4), min_size=1, max_size=3)),
        )
    ends = st.integers(0, count - 1)
    network.add_edges_from(draw(st.lists(st.tuples(ends, ends), min_size=1, max_size=30)))
    graph = ns.as_graph(network)
    network.remove_edges_from(list(nx.selfloop_edges(network)))
    return network, graph


def defined(function, *arguments):
    try:
        with warnings.catch_warnings(action="ignore"):
            value = function(*arguments)
    except (nx.NetworkXError, ZeroDivisionError, ValueError):
        return None
    return pytest.approx(value, abs=1e-9) if math.isfinite(value) else None


@given(networks())
def test_node_statistics(both):
    network, graph = both
    plain, directed = network.to_undirected(), network.is_directed()

    def exact(statistic, **arguments):
        return ns.exact(graph, statistic, **arguments).value

    assert exact("num_nodes") == len(network)
    assert exact("num_edges") == network.number_of_edges()
    assert exact("clustering") == pytest.approx(nx.average_clustering(plain))
    assert (exact("transitivity") or 0) == pytest.approx(nx.transitivity(plain))
    assert exact("mean", attribute="age") == pytest.approx(graph.nodes["age"].mean())
    assert_distribution(ns.exact(graph, "distribution", attribute="team"), graph.nodes["team"])
    views = {"total": network.degree}
    if directed:
        views |= {"in": network.in_degree, "out": network.out_degree}
        assert exact("reciprocity") == defined(nx.overall_reciprocity, network)
    for degree, view in views.items():
        degrees = [count for _, count in view]
        assert_distribution(ns.exact(graph, "degree_distribution", degree=degree), degrees)
        for value, share in ns.exact(graph, "degree_ccdf", degree=degree).table[:, :2].rows():
            assert share == pytest.approx(np.mean(np.array(degrees) >= value))
    for attribute, theirs in [
        (None, nx.degree_assortativity_coefficient),
        ("team", nx.attribute_assortativity_coefficient),
        ("age", nx.numeric_assortativity_coefficient),
    ]:
        ours = exact("assortativity", attribute=attribute)
        if ours is not None:
            assert ours == defined(theirs, network, *filter(None, [attribute]))
        else:
            out, into = (
                (network.out_degree, network.in_degree) if directed else [network.degree] * 2
            )
            arcs = list(network.to_directed().edges)
            ends = [
                {
                    network.nodes[arc[end]][attribute] if attribute else view[arc[end]]
                    for arc in arcs
                }
                for end, view in enumerate([out, into])
            ]
            assert min(map(len, ends)) <= 1


@settings(max_examples=60)
@given(networks(), st.sampled_from(["all", "one_hop", "two_hop"]), st.booleans(), st.booleans())
def test_pair_statistics(both, pairs, subgroup, private):
    network, graph = both
    source = ns.simulate(graph, private=0.3 * private)
    readable = [node for node in network if not source.statuses[node]]
    members = [node for node in readable if not subgroup or network.nodes[node]["team"] != "c"]
    where = {"team": ["a", "b"]} if subgroup else None
    chosen = list(pairs_of(network, pairs, members, readable))
    for name, measure in measures(network, readable).items():
        values = [measure(*pair) for pair in chosen]
        assert_distribution(ns.exact(source, name, pairs=pairs, where=where, **asked(name)), values)
        assert_distribution(ns.exact(source, measure, pairs=pairs, where=where), values)


def test_distances_of_more_sources_than_a_word_has_bits():
    network = nx.disjoint_union(
        nx.connected_watts_strogatz_graph(150, 4, 0.1, seed=1), nx.path_graph(9)
    )
    distances = [
        d for _, row in nx.all_pairs_shortest_path_length(network) for d in row.values() if d
    ]
    result = ns.exact(network, "distance")
    assert_distribution(result, distances)
    assert ns.exact(network, "mean_distance").value == result.value
    percentile = np.quantile(distances, 0.9, method="inverted_cdf")
    assert result.related["effective_diameter"].value == percentile
    assert ns.exact(network, "effective_diameter").value == percentile


def test_subgroups():
    graph = social(60, directed=True)
    network = graph.to_networkx()
    local = nx.clustering(network.to_undirected())
    for statistic, truth in {
        "mean_degree": lambda nodes: np.mean([network.degree[node] for node in nodes]),
        "clustering": lambda nodes: np.mean([local[node] for node in nodes]),
        "num_nodes": len,
        "num_edges": lambda nodes: network.subgraph(nodes).number_of_edges(),
    }.items():
        teams = graph.nodes.group_by("team").agg("id").rows()
        expected = {team: pytest.approx(truth(nodes)) for team, nodes in teams}
        assert dict(ns.exact(graph, statistic, by="team").table[:, :2].rows()) == expected
        assert ns.exact(graph, statistic, where=pl.col("team") == "b").value == expected["b"]


def test_a_start_limits_it_to_that_component():
    network = nx.disjoint_union(nx.complete_graph(4), nx.cycle_graph(9))
    assert [ns.exact(network, "mean_degree", start=node).value for node in (0, 5)] == [3, 2]


def test_large_values_do_not_cancel():
    network = nx.karate_club_graph()
    nx.set_node_attributes(network, {node: 1.7e9 + node for node in network}, "joined")
    expected = np.corrcoef(np.array(network.to_directed().edges).T)[0, 1]
    assert ns.exact(network, "assortativity", attribute="joined").value == pytest.approx(expected)


@needs_data
def test_gnutella_against_igraph():
    graph = ns.read_graph(DATA / "graphs" / "p2p-Gnutella08.txt.gz", directed=False)
    theirs = graph.to_igraph()
    assert ns.exact(graph, "distance").value == pytest.approx(theirs.average_path_length())
    matrix = graph.to_scipy()
    paths = (matrix @ matrix).tocoo()
    common = paths.data[paths.row < paths.col].astype(int).tolist()
    assert_distribution(ns.exact(graph, "common_neighbors", pairs="two_hop"), common)
