"""What every strategy must do."""

import math
import random
from collections import Counter
from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies.reading import draws_of

import netsonde as ns
from netsonde.strategies.registry import CRAWLERS, HYBRID, RANDOM_ACCESS

from support.mirror import Mirror
from support.networks import edge_set, from_edges, social


def in_python(crawler):
    waiting = list(crawler.starts)
    while waiting:
        node = waiting.pop(crawler.rng.integers(len(waiting)))
        waiting += [other for other in crawler.visit(node) if crawler.status(other) == "discovered"]


ON_ANY_SOURCE = [*CRAWLERS, in_python, "uvs", "mhwvs", "rwj", "shortest_path", "rnn", "rne"]
every_crawler = pytest.mark.parametrize("method", [*CRAWLERS, in_python])
every_method = pytest.mark.parametrize("method", [*CRAWLERS, in_python, *RANDOM_ACCESS, *HYBRID])
both_kinds = pytest.mark.parametrize("directed", [False, True])
PAGED = ns.Api(page_size=4, seconds_per_call=2.5, random_nodes=True)

apis = st.builds(
    ns.Api,
    page_size=st.none() | st.integers(1, 8),
    paging=st.sampled_from(["cursor", "offset"]),
    reveals=st.sets(st.sampled_from(["total", "degree", "attributes"])),
    lookup_batch=st.sampled_from([0, 1, 5]),
    random_nodes=st.just(True),
)


def source_for(method, graph, api=PAGED, **faults):
    """A simulator, with groups if the method needs them."""
    if method not in HYBRID:
        return ns.simulate(graph, api, **faults)
    rng, users = random.Random(0), graph.nodes["id"].to_list()
    groups = [(user, f"group {rng.randrange(len(users) // 3 + 1)}") for user in users * 2]
    return ns.simulate(graph, replace(api, random_groups=True), groups=groups, **faults)


@every_method
def test_same_seed_same_crawl(method):
    source = source_for(method, social())
    first, again, other = (ns.sample(source, method, calls=150, seed=seed) for seed in (1, 1, 2))
    assert first.requests == again.requests != other.requests
    assert first.trace.equals(again.trace)
    assert first.graph.edges.equals(again.graph.edges)
    unseeded = ns.sample(source, method, calls=150)
    assert unseeded.requests == ns.sample(source, method, calls=150, seed=unseeded.seed).requests


@pytest.mark.slow
@pytest.mark.parametrize("method", ON_ANY_SOURCE)
@settings(max_examples=40)
@given(data=st.data(), api=apis, seed=st.integers(0, 999), directed=st.booleans())
def test_simulator_and_function_get_the_same_requests(method, data, api, seed, directed):
    graph = social(50, seed, directed, weighted=seed % 2)
    faults = {
        name: data.draw(st.sampled_from([0, 0.2])) for name in ("hidden_lists", "count_error")
    }
    simulator = ns.simulate(graph, api, private=data.draw(st.sampled_from([0, 0.1])), **faults)
    usable = graph.nodes.filter(simulator.statuses == 0, team="a")["id"].to_list()
    arguments = {
        "start": None if method in RANDOM_ACCESS else usable[: data.draw(st.integers(1, 3))],
        "calls": data.draw(st.integers(0, 200)),
        "max_list": data.draw(st.none() | st.integers(3, 12)),
        "within": data.draw(st.sampled_from([None, {"team": "a"}, [*usable, "n40", "n41"]])),
        "direction": data.draw(st.sampled_from(["both", "both", "out", "in"])),
        "seed": seed,
    }
    if arguments["max_list"] and method not in RANDOM_ACCESS:
        lengths = simulator.lists.lengths.max(axis=1)
        short = [node for node in usable if lengths[graph.row_of(node)] <= arguments["max_list"]]
        assume(short)
        arguments["start"] += short[:1]  # a walk needs one start that it can read
    simulated = ns.sample(simulator, method, **arguments)
    mirror = Mirror.of(simulator, draws_of(simulated))
    if simulated.stop_reason == "exhausted" and method in RANDOM_ACCESS:
        arguments["calls"] = simulated.calls  # only a simulator knows that none is left to draw
    real = ns.sample(mirror.source, method, **arguments)
    assert mirror.requests == simulated.requests == real.requests
    assert real.trace.equals(simulated.trace)
    assert real.explored == simulated.explored
    assert real.graph.edges.rows() == simulated.graph.edges.rows()
    assert real.stop_reason == simulated.stop_reason or method in RANDOM_ACCESS


@every_method
@both_kinds
def test_cost_is_the_papers_formula(method, directed):
    graph = social(directed=directed)
    crawl = ns.sample(source_for(method, graph), method, nodes=40, seed=1)
    lists = Mirror(graph, PAGED).lists
    pages = sum(
        max(1, math.ceil(len(lists[node, which]) / 4))
        for node in crawl.explored
        for which in ("out", "in")[: 1 + directed]
    )
    if method == "auto":  # it also leaves lists partly read
        pages += sum(request.node not in crawl.explored for request in crawl.requests)
    if method in HYBRID:  # test_hybrid.py counts the pages of groups
        pages += sum(r.kind == "list" and r.which in ("groups", "members") for r in crawl.requests)
    kinds = Counter(request.kind for request in crawl.requests)
    assert len(crawl.explored) == len(set(crawl.explored)) == 40
    assert kinds["list"] == pages
    assert crawl.calls == pages + kinds["random"]
    assert bool(kinds["random"]) == (method in [*RANDOM_ACCESS, "vsa", "rwt_vsa"])
    assert crawl.seconds == 2.5 * crawl.calls


@every_method
@both_kinds
def test_sample_holds_exactly_the_edges_that_pages_showed(method, directed):
    graph = social(directed=directed, weighted=True)
    crawl = ns.sample(source_for(method, graph), method, calls=77, seed=2)
    lists, shown = Mirror(graph, PAGED).lists, []
    pages = [request for request in crawl.requests if request.kind == "list"]
    for request in (page for page in pages if page.which in ("out", "in")):
        for other, weight in lists[request.node, request.which][4 * request.page :][:4]:
            ends = (request.node, other) if request.which == "out" else (other, request.node)
            shown.append((*(ends if directed else sorted(ends)), weight))
    rows = [
        (*(row[:2] if directed else sorted(row[:2])), row[2]) for row in crawl.graph.edges.rows()
    ]
    assert sorted(rows) == sorted(set(shown))
    assert len(pages) == len(set(pages))
    assert edge_set(crawl.selection) <= edge_set(crawl.graph)


@every_method
@pytest.mark.parametrize(
    "budget", [{"calls": 0}, {"calls": 1}, {"calls": 33}, {"seconds": 2.4}, {"seconds": 51}]
)
def test_no_budget_is_exceeded_or_left_unspent(method, budget):
    crawl = ns.sample(source_for(method, social()), method, seed=3, **budget)
    calls = budget.get("calls", budget.get("seconds", 0) // 2.5)
    assert crawl.calls == calls or (method == "pies" and crawl.calls < calls)
    assert crawl.stop_reason == "budget" or method == "pies"
    assert crawl.selection.num_nodes <= crawl.graph.num_nodes == crawl.nodes.height


@every_crawler
@both_kinds
def test_it_stops_when_the_component_is_exhausted(method, directed):
    network = nx.disjoint_union(
        nx.connected_watts_strogatz_graph(50, 4, 0.3, seed=1), nx.path_graph(30)
    )
    crawl = ns.sample(from_edges(network.edges, directed), method, 0, nodes=60, seed=1)
    assert crawl.stop_reason == "exhausted"
    assert sorted(crawl.explored) == list(range(50))


@every_crawler
def test_an_isolated_start_is_exhausted(method):
    network = nx.path_graph(3)
    network.add_edge("alone", "alone")
    crawl = ns.sample(network, method, "alone", nodes=2)
    assert (crawl.stop_reason, crawl.explored, crawl.calls) == ("exhausted", ["alone"], 1)
    assert (crawl.graph.num_nodes, crawl.graph.num_edges) == (1, 0)


@pytest.mark.slow
@every_method
@settings(max_examples=30)
@given(
    edges=st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=20),
    directed=st.booleans(),
    api=apis,
    faulty=st.sampled_from([0, 0.3]),
    max_list=st.none() | st.integers(1, 3),
    direction=st.sampled_from(["both", "out"]),
)
def test_it_always_stops_without_a_budget(
    method, edges, directed, api, faulty, max_list, direction
):
    graph = from_edges([*edges, (20, 21)], directed)
    short = faulty if api.page_size else 0
    source = source_for(
        method, graph, api, hidden_lists=faulty, count_error=faulty, short_pages=short
    )
    crawl = ns.sample(source, method, seed=1, max_list=max_list, direction=direction)
    # Its second walk can be shut in by groups that cannot be read, and then ends as stalled.
    shut_in = method == "rwt_rwa" and (max_list or faulty) and crawl.stop_reason == "stalled"
    assert crawl.stop_reason in ("exhausted", "finished") or shut_in
    assert edge_set(crawl.graph) <= edge_set(graph)


@every_crawler
def test_one_node_gives_that_node_and_its_edges(method):
    network = nx.les_miserables_graph()
    nx.set_node_attributes(network, {node: len(node) for node in network}, "letters")
    nx.set_edge_attributes(network, {edge: "+".join(edge) for edge in network.edges}, "label")
    crawl = ns.sample(ns.simulate(network, "SPLL"), method, "Valjean", nodes=1, seed=1)
    sample = crawl.graph.to_networkx()
    assert (crawl.explored, crawl.stop_reason) == (["Valjean"], "budget")
    assert dict(sample["Valjean"]) == dict(network["Valjean"])
    assert sample.number_of_edges() == network.degree["Valjean"]
    assert all(sample.nodes[node] == network.nodes[node] for node in sample)


@every_crawler
def test_several_starts_reach_their_own_components(method):
    network = nx.disjoint_union_all([nx.cycle_graph(6)] * 3)
    crawl = ns.sample(network, method, [0, 7], seed=1)
    assert crawl.explored[:2] == crawl.start == [0, 7]
    assert sorted(crawl.explored) == list(range(12))


@pytest.mark.slow
@every_crawler
def test_arrays_grow_without_changing_the_crawl(method):
    graph = social(3000, weighted=True)
    simulator = ns.simulate(graph, ns.Api(page_size=20))
    simulated = ns.sample(simulator, method, "n9", nodes=1500, seed=1)
    real = ns.sample(Mirror(graph, simulator.api).source, method, "n9", nodes=1500, seed=1)
    assert real.trace.equals(simulated.trace)
    assert real.graph.edges.equals(simulated.graph.edges)


@pytest.mark.parametrize("method", RANDOM_ACCESS)
def test_random_access_is_refused_with_a_reason(method):
    with pytest.raises(ns.InputError, match=f"{method}.*random access"):
        ns.sample(ns.simulate(social(), "SPLL"), method, calls=5)
    if method not in ON_ANY_SOURCE:
        with pytest.raises(ns.InputError, match="whole graph"):
            ns.sample(Mirror(social(), PAGED).source, method, calls=5)
