"""The cost-aware walk, on every kind of API."""

import dataclasses
import random
from functools import cache

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netsonde as ns
from netsonde.designs.partial_lists.lengths import COUNTS, SOURCE_SHIFT, TOTALS, WHOLE
from netsonde.designs.partial_lists.observations import observe
from netsonde.designs.visits import Visits
from netsonde.pages.codes import JUMPED

from support.fakes import follows
from support.mirror import Mirror
from support.networks import imperfect, social

APIS = {
    "offset, degrees": ns.Api(3, paging="offset", reveals=["degree", "attributes"]),
    "cursor, degrees": ns.Api(3, reveals=["degree", "attributes"]),
    "degrees alone": ns.Api(3, reveals="degree"),
    "unpaged degrees": ns.Api(reveals="degree"),
    "offset, length": ns.Api(3, paging="offset", reveals="total"),
    "cursor, length": ns.Api(3, reveals="total"),
    "look-ups": ns.Api(8, lookup_batch=5),
    "single look-ups": ns.Api(3, paging="offset", lookup_batch=1),
    "ids": ns.Api(3),
}
every_api = pytest.mark.parametrize("api", APIS.values(), ids=APIS)


@cache
def sorted_by_fame(directed):
    """Whether a node is `young` goes with its degree, and so with its place in a sorted list."""
    graph = social(30_000, directed=directed)
    graph.nodes = graph.nodes.with_columns(young=pl.int_range(30_000) > 20_000)
    return graph


@cache
def with_leaves(directed):
    network = social(150, directed=directed).to_networkx()
    network.add_edges_from((f"n{leaf % 40}", f"leaf{leaf}") for leaf in range(90))
    nx.set_node_attributes(network, {node: "leaf" in node for node in network}, "young")
    return ns.as_graph(network)


def believed(crawl):
    return set(((crawl._pages.notes[: crawl.steps] & ~np.uint32(JUMPED)) >> SOURCE_SHIFT).tolist())


@every_api
@pytest.mark.parametrize("kind", ["plain", "directed", "private", "imperfect", "capped"])
def test_it_tends_to_the_truth(api, kind):
    graph, limits = with_leaves(kind == "directed"), {"max_list": 20} if kind == "capped" else {}
    source = ns.simulate(graph, api, order="degree", private=0.15 * (kind == "private"))
    if kind == "imperfect":
        source = imperfect(graph, api, short_pages=0.2 * bool(api.page_size))
    coded = {"attribute": "z", "attributes": lambda node: "leaf" in node}
    for name, asked in ("mean_degree", {}), ("mean", {"attribute": "young"}), ("mean", coded):
        result = ns.estimate(
            source, name, method="frugal", samples=60_000, seed=1, **asked, **limits
        )
        truth = ns.exact(source, name, start=result.crawl.start, **asked, **limits).value
        assert result.value == pytest.approx(truth, rel=0.02)


@pytest.mark.slow
@every_api
@pytest.mark.parametrize("neighbors", [False, True])
@pytest.mark.parametrize("kind", ["plain", "directed", "private"])
def test_every_node_gets_the_same_weight_even_unpooled(api, kind, neighbors):
    """On a small graph the pool takes nearly all the weight, and would hide a wrong one."""
    source = ns.simulate(
        with_leaves(kind == "directed"), api, order="degree", private=0.15 * (kind == "private")
    )
    crawl = ns.sample(source, "frugal", steps=1_500_000, seed=1)
    visits = Visits.after_burn_in(crawl.view, crawl.design, crawl.steps)
    seen = observe(
        crawl._pages, visits, crawl.design.capabilities(crawl.view), neighbors, old_share=0
    )
    weights = np.bincount(seen.nodes, seen.weights)[seen.seen_nodes]
    assert len(weights) == ns.exact(source, "num_nodes", start=crawl.start).value
    errors = weights / weights.mean() - 1
    assert errors.std() < 0.04
    assert abs(errors).max() < 0.25


@pytest.mark.slow
@every_api
@pytest.mark.parametrize(("order", "directed"), [("degree", False), ("age", True)])
def test_sorted_lists_do_not_bias_a_crawl_that_reads_little(api, order, directed):
    graph = sorted_by_fame(directed)
    source = ns.simulate(graph, api, order=order)
    runs = [ns.estimate(source, "mean", attribute="young", calls=2000, seed=s) for s in range(25)]
    degrees = [ns.estimate(run.crawl, "mean_degree") for run in runs]
    assert {run.method for run in runs} == {"frugal"}
    for results, truth in (runs, 1 / 3), (degrees, 2 * graph.num_edges / 30_000):
        values = np.array([result.value for result in results])
        assert abs(values.mean() - truth) < 3.5 * values.std() / 5 < 0.11 * truth
        assert sum(result.low <= truth <= result.high for result in results) >= 21


@pytest.mark.parametrize(
    ("name", "faults", "beliefs"),
    [
        ("offset, degrees", {}, {COUNTS}),
        ("offset, degrees", {"private": 0.2, "short_pages": 0.3}, {COUNTS}),
        ("cursor, degrees", {"count_error": 0.1}, {COUNTS, TOTALS, WHOLE}),
        ("cursor, degrees", {"hidden_lists": 0.1}, {COUNTS, TOTALS}),
        ("look-ups", {}, {COUNTS}),
        ("look-ups", {"count_error": 0.1}, {COUNTS, TOTALS, WHOLE}),
        ("offset, length", {"count_error": 0.1, "hidden_lists": 0.1, "short_pages": 0.3}, {TOTALS}),
    ],
)
def test_it_believes_what_it_is_told_until_that_is_wrong(name, faults, beliefs):
    crawl = ns.sample(
        ns.simulate(sorted_by_fame(False), APIS[name], **faults), "frugal", calls=1500, seed=1
    )
    assert min(beliefs) in believed(crawl) <= beliefs
    last = crawl._pages.notes[100 : crawl.steps] >> SOURCE_SHIFT & 3
    assert (last == min(beliefs)).all()


def test_it_needs_fewer_calls_than_a_walk_that_reads_whole_lists():
    graph = sorted_by_fame(False)
    truth = 2 * graph.num_edges / 30_000

    def error(api, method):
        source = ns.simulate(graph, dataclasses.replace(APIS[api], page_size=10))
        runs = [
            ns.estimate(source, "mean_degree", method=method, calls=600, seed=s) for s in range(60)
        ]
        return ns.nmse(runs, truth) ** 2

    baseline = error("ids", "rw")
    assert baseline > 1.5 * error("offset, length", None)
    assert baseline > 3 * error("offset, degrees", None)


@every_api
def test_a_small_network_ends_as_a_census(api):
    graph = with_leaves(True)
    result = ns.estimate(ns.simulate(graph, api), "mean_degree", calls=10_000, seed=1)
    assert (result.exact, result.value) == (True, ns.exact(graph, "mean_degree").value)
    assert ns.estimate(result.crawl, "clustering").exact


@every_api
def test_a_stored_crawl_and_its_weights(api, tmp_path):
    source = ns.simulate(social(3000, directed=True), api)
    coded = {"attribute": "z", "attributes": lambda node: int(node[1:])}
    whole = ns.estimate(source, "mean", calls=700, seed=1, **coded)
    ns.estimate(source, "mean", calls=300, seed=1, store=tmp_path / "c.db", **coded)
    ns.resume(tmp_path / "c.db", source, calls=700)
    assert ns.estimate(tmp_path / "c.db", "mean", **coded).table.equals(whole.table)
    weights = whole.crawl.weights
    assert (weights["id"].str.slice(1).cast(int) * weights["weight"]).sum() == pytest.approx(
        whole.value
    )
    assert whole.crawl.trace["walker"].max() == 0


@pytest.mark.parametrize("name", ["look-ups", "single look-ups", "offset, degrees"])
@pytest.mark.parametrize("seed", range(8))
def test_losing_trust_changes_no_request_of_a_stored_crawl(name, seed, tmp_path):
    source = imperfect(
        social(600, directed=seed % 2 == 1), APIS[name], count_error=0.03, private=0.05 * (seed > 3)
    )
    asked = {"method": "frugal", "calls": 300, "seed": seed}
    stored = ns.sample(source, store=tmp_path / "c.db", **asked)
    assert (
        stored.requests
        == ns.sample(source, stored.method, stored.start, calls=300, seed=seed).requests
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["offset, degrees", "degrees alone"])
@pytest.mark.parametrize("fault", ["stale ones", "zeros", "private leaves", "one-sided lists"])
def test_a_source_that_misleads(name, fault):
    network = nx.barabasi_albert_graph(4000, 3, seed=1)
    network.add_edges_from((leaf, leaf - 4000) for leaf in range(4000, 5500))
    mirror = Mirror(ns.as_graph(network), APIS[name], counts={n: [d] for n, d in network.degree})
    members = range(4000 if fault == "private leaves" else 5500)
    if fault == "private leaves":
        mirror.refused = dict.fromkeys(range(4000, 5500), "hidden")
    elif fault == "one-sided lists":
        mirror.lists = {
            key: [e for e in its if e[0] < key[0] or e[0] % 3] for key, its in mirror.lists.items()
        }
    else:
        mirror.counts |= {node: [int(fault == "stale ones")] for node in range(3000, 4000)}
    runs = [
        ns.estimate(mirror.source, "mean_degree", start=100, calls=1500, seed=s) for s in range(5)
    ]
    if fault == "one-sided lists":
        assert "only one of their ends" in runs[0].reason
    else:
        truth = np.mean([network.degree[node] for node in members])
        assert sum(run.low < truth < run.high for run in runs) >= 4


TOO_LOW = {
    "a fifth of in-counts are zero": lambda node, out, into: [out, into * (node % 5 > 0)],
    "a fifth of out-counts are zero": lambda node, out, into: [out * (node % 5 > 0), into],
    "long lists are halved": lambda node, *both: [n // 2 if n > 6 else n for n in both],
    "capped at two pages": lambda node, *both: [min(n, 6) for n in both],
    "rounded down to pages": lambda node, *both: [n - n % 3 if n > 3 else n for n in both],
}


@cache
def many_follows():
    return ns.as_graph(nx.DiGraph(follows(5000)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["offset, degrees", "cursor, degrees", "single look-ups"])
@pytest.mark.parametrize("fault", TOO_LOW)
def test_a_count_of_any_size_may_be_too_low(name, fault):
    mirror = Mirror(many_follows(), APIS[name])
    mirror.counts = {node: TOO_LOW[fault](node, *mirror._lengths(node)) for node in mirror.profiles}
    runs = [
        ns.estimate(mirror.source, "mean_degree", start=4999, calls=1200, seed=s) for s in range(4)
    ]
    assert all(
        run.crawl._pages.notes[run.crawl.steps // 4] >> SOURCE_SHIFT & 3 == WHOLE for run in runs
    )
    truth = 2 * many_follows().num_edges / 5000
    assert sum(run.low < truth < run.high for run in runs) >= 3


@settings(max_examples=150)
@given(
    st.sampled_from([*APIS.values()]),
    st.booleans(),
    st.sampled_from([0.02, 0.3]),
    st.integers(0, 10**6),
)
def test_whatever_a_source_states_each_page_is_asked_for_once(api, directed, wrong, seed):
    graph, rng = with_leaves(directed), random.Random(seed)
    honest = Mirror(graph, api)
    counts = {
        node: [
            rng.choice([0, 1, n + 1, 3 * n]) if rng.random() < wrong else n
            for n in honest._lengths(node)
        ]
        for node in graph.nodes["id"]
    }
    refused = {
        node: rng.choice(["hidden", "private"])
        for node in counts
        if node != "n60" and rng.random() < wrong / 2
    }
    mirror = Mirror(graph, api, refused, counts)
    result = ns.estimate(
        mirror.source,
        "mean_degree",
        start="n60",
        calls=200,
        seed=seed,
        max_list=rng.choice([None, 25]),
    )
    assert len(mirror.requests) == len(set(mirror.requests)) == result.calls


def test_what_a_crawl_of_parts_of_lists_cannot_tell():
    tree = nx.barabasi_albert_graph(5000, 1, seed=1)
    nx.set_node_attributes(tree, True, "young")
    source = ns.simulate(tree, APIS["degrees alone"])
    crawl = ns.estimate(source, "mean_degree", calls=300, seed=1).crawl
    with pytest.raises(ns.InputError, match=r"only parts of lists.*clustering"):
        ns.estimate(crawl, "clustering")
    with pytest.raises(ns.InputError, match="did not read every node's attributes"):
        ns.estimate(crawl, "mean", attribute="young")


@pytest.mark.parametrize(
    "network", [nx.watts_strogatz_graph(20_000, 8, 0), nx.connected_caveman_graph(2000, 8)]
)
def test_a_walk_that_diffuses_has_not_mixed(network):
    nx.set_node_attributes(network, {node: node % 2 == 0 for node in network}, "even")
    graph = ns.as_graph(network)
    runs = [ns.estimate(graph, "mean", attribute="even", calls=400, seed=s) for s in range(10)]
    assert sum(run.reliable for run in runs) <= 1


@pytest.mark.slow
@every_api
@pytest.mark.parametrize("kind", ["plain", "directed", "imperfect"])
def test_ties_and_likeness_tend_to_the_truth(api, kind):
    graph = with_leaves(kind == "directed")
    source = ns.simulate(graph, api, order="degree", count_error=0.3 * (kind == "imperfect"))
    coded = {"attribute": "z", "attributes": lambda node: len(node)}
    for name, asked in [
        ("assortativity", {}),
        ("assortativity", coded),
        ("homophily", {"attribute": "young", "pairs": "one_hop"}),
        ("homophily", {"attribute": "young", "pairs": "all"}),
    ]:
        result = ns.estimate(source, name, method="frugal", samples=150_000, seed=1, **asked)
        error = abs(result.value - ns.exact(graph, name, **asked).value)
        assert error < result.high - result.low < 0.04


def test_a_mutual_tie_is_one_pair_once_lists_are_read_whole():
    network = nx.DiGraph(nx.cycle_graph(40))
    network.add_edges_from((node, (node + 11) % 40) for node in range(40))
    nx.set_node_attributes(network, {node: node // 10 for node in network}, "part")
    source = ns.simulate(network, APIS["cursor, degrees"], count_error=0.5)
    crawl = ns.sample(source, "frugal", steps=100_000, seed=1)
    assert ns.estimate(crawl, "homophily", attribute="part").value == pytest.approx(0.45, abs=0.01)


@pytest.mark.slow
def test_wrong_counts_still_save_calls_and_intervals_follow():
    graph = sorted_by_fame(False)
    truth = 2 * graph.num_edges / 30_000

    def runs(reveals):
        source = ns.simulate(graph, ns.Api(40, reveals=reveals), count_error=0.3)
        return [ns.estimate(source, "mean_degree", calls=1500, seed=s) for s in range(100)]

    hinted, blind = runs("degree"), runs(())
    error = ns.nmse(hinted, truth)
    assert 1.4 * error**2 < ns.nmse(blind, truth) ** 2
    assert sum(run.low < truth < run.high for run in hinted) >= 90
    assert np.mean([run.high - run.low for run in hinted]) < 1.5 * 2 * 1.96 * error * truth


def test_each_start_is_walked_from():
    source = ns.simulate(sorted_by_fame(False), APIS["cursor, degrees"])
    for seed in range(10):
        starts = [f"n{20_000 + seed}", f"n{25_000 + seed}"]
        found = ns.estimate(source, "mean_degree", start=starts, calls=2000, seed=seed)
        assert set(starts) <= set(found.crawl.trace["id"])
        assert found.reliable


def test_the_likeness_of_even_halves_is_covered():
    graph, even = sorted_by_fame(False), pl.col("id").str.contains("[02468]$")
    asked = {"attribute": even, "pairs": "all"}
    truth = ns.exact(graph, "homophily", **asked).value
    runs = [ns.estimate(graph, "homophily", calls=800, seed=s, **asked) for s in range(60)]
    assert sum(run.low <= truth <= run.high for run in runs) >= 56


def test_a_short_page_found_late_gives_no_weight_to_a_node_that_was_never_read():
    api = ns.Api(10, paging="offset", reveals=["degree", "total"])
    source = ns.simulate(sorted_by_fame(False), api, short_pages=0.03, count_error=0.1)
    for seed in range(60):
        assert ns.estimate(source, "mean", attribute="young", calls=300, seed=seed).missing == 0
