"""Intervals, and when a figure is called reliable."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import signal, stats

import netsonde as ns
from netsonde.estimators.intervals import bounds
from netsonde.estimators.weighted import Observations, Weighted

from support import DATA, needs_data
from support.networks import social


def interval(values, independent=False):
    batches = np.arange(len(values)) * 256 // len(values)
    weighted = Weighted(Observations(batches), len(values), np.bincount(batches))
    with np.errstate(all="ignore"):
        return bounds(weighted.mean(values), independent)


@pytest.mark.parametrize("memory", [0, 0.9, 0.99])
def test_coverage_and_effective_size_of_an_autoregression(memory):
    rng = np.random.default_rng(1)
    series = signal.lfilter([1], [1, -memory], rng.normal(size=(400, 6000)))[:, 1000:]
    runs = [interval(values) for values in series]
    assert np.mean([run.low <= 0 <= run.high for run in runs]) > 0.92
    size = 5000 * (1 - memory) / (1 + memory)
    assert 1 / np.mean([1 / run.effective_size for run in runs]) == pytest.approx(size, rel=0.25)


def test_skew_lengthens_the_side_of_the_long_tail():
    runs = [interval(row, True) for row in np.random.default_rng(1).lognormal(0, 1.5, (600, 512))]
    truth = np.exp(1.5**2 / 2)
    assert np.mean([run.high - run.value > run.value - run.low for run in runs]) == 1
    assert np.mean([run.high < truth for run in runs]) < 0.06  # a symmetric one misses 8%


@pytest.mark.parametrize("hits", [0, 1, 30, 256])
def test_a_share_of_independent_draws_has_the_exact_binomial_interval(hits):
    found = interval(np.arange(256) < hits, independent=True)
    expected = stats.binomtest(hits, 256).proportion_ci()
    assert (found.low[0], found.high[0]) == pytest.approx(tuple(expected), rel=0.02, abs=1e-4)


def test_a_value_never_seen_has_an_upper_bound_above_zero():
    crawl = ns.sample(social(3000), "rw", calls=600, seed=1)
    result = ns.estimate(crawl, "distribution", attribute="team", values=["z"])
    assert result.table.row(-1)[:3] == ("z", 0, 0)
    assert 0.005 < result.table["high"][-1] == result.unseen < 0.1
    assert result.table["reliable"].to_list() == [True, True, False]
    gaps = ns.estimate(crawl, "degree_distribution").table.filter(share=0)
    assert gaps.height > 10
    assert (gaps["high"] > 0).all()
    nobody = ns.estimate(crawl, "mean", attribute=pl.col("team") == "z")
    assert (nobody.value, nobody.low, nobody.high > 0, nobody.reliable) == (0, 0, True, False)
    triangles = ns.estimate(nx.random_labeled_tree(3000, seed=1), "transitivity", calls=300, seed=1)
    assert triangles.value == 0 < triangles.high


@pytest.mark.slow
@pytest.mark.parametrize("calls", [0, 1, 2, 5, 40])
@pytest.mark.parametrize(
    "statistic",
    ["mean_degree", "degree_ccdf", "num_edges", "assortativity", "distance", "common_neighbors"],
)
def test_a_short_crawl_says_so(statistic, calls):
    result = ns.estimate(social(3000), statistic, calls=calls, seed=1)
    assert not result.reliable
    assert "too short" in result.reason
    assert not result.table["reliable"].any()


def test_a_walk_that_diffuses_has_not_mixed():
    ring = ns.as_graph(nx.watts_strogatz_graph(20_000, 8, 0))
    runs = [ns.estimate(ring, "num_nodes", calls=800, seed=seed) for seed in range(20)]
    assert sum(not run.reliable for run in runs) >= 17
    assert any("not mixed" in (run.reason or "") for run in runs)


def test_a_walk_that_crossed_a_bottleneck_once_has_not_mixed():
    network = nx.disjoint_union(*(nx.random_regular_graph(6, 400, seed) for seed in (1, 2)))
    network.add_edge(0, 400)
    nx.set_node_attributes(network, {node: node < 400 for node in network}, "left")
    graph = ns.as_graph(network)
    runs = [ns.estimate(graph, "mean", attribute="left", calls=600, seed=s) for s in range(300)]
    reliable = [run for run in runs if run.reliable]
    assert len(reliable) <= len(runs) / 5
    assert sum(not run.low <= 0.5 <= run.high for run in reliable) <= len(reliable) / 20


def test_starts_in_different_components_are_not_averaged_in_silence():
    network = nx.disjoint_union(
        nx.barabasi_albert_graph(3000, 2, 1), nx.barabasi_albert_graph(900, 6, 1)
    )
    result = ns.estimate(network, "mean_degree", start=[0, 3000], calls=1000, seed=1)
    assert "never met" in result.reason


def test_a_small_component_is_not_taken_for_the_network():
    network = nx.disjoint_union(nx.path_graph(3), nx.barabasi_albert_graph(20, 2, 1))
    for budget in {"calls": 100}, {"samples": 1000}:
        assert "cut off" in ns.estimate(network, "mean_degree", start=0, **budget).reason
    assert not ns.estimate(network, "num_nodes", start=0, calls=99, within=lambda _: True).reliable
    for seed in range(30):
        result = ns.estimate(network, "mean_degree", calls=100, seed=seed)
        assert (result.value, result.high, result.exact, result.reliable) == (3.6, 3.6, True, True)
    assert result.population == "the 20 nodes that can be reached from the start"


@needs_data
def test_coverage_on_a_graph_with_strong_communities():
    folder = DATA / "graphs"
    graph = ns.read_graph(
        folder / "lastfm_asia_edges.csv.gz", attributes=folder / "lastfm_asia_target.csv"
    )
    source, commonest = ns.simulate(graph, "LPLL"), pl.col("target") == 17
    truth = ns.exact(graph, "mean", attribute=commonest).value
    runs = [
        ns.estimate(source, "mean", attribute=commonest, calls=2000, seed=s) for s in range(150)
    ]
    assert np.mean([run.low <= truth <= run.high for run in runs]) >= 0.9
    assert np.mean([run.reliable for run in runs]) >= 0.9
