"""Each method against its definition."""

from collections import Counter

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netsonde as ns

from support.mirror import Mirror
from support.networks import edge_set, social

seeds = st.integers(0, 10**6)


def neighbors_in(graph):
    lists = Mirror(graph, ns.Api()).lists
    return lambda node: [other for which in ("out", "in") for other, _ in lists[node, which]]


@given(seeds, st.booleans())
def test_bfs_is_a_queue(seed, directed):
    graph = social(40, seed, directed)
    order = [
        child for _, child in nx.generic_bfs_edges(graph.to_networkx(), "n5", neighbors_in(graph))
    ]
    assert ns.sample(graph, "bfs", "n5").explored == ["n5", *order]


@given(seeds, st.booleans())
def test_dfs_is_a_stack(seed, directed):
    graph = social(40, seed, directed)
    neighbors, stack, order = neighbors_in(graph), ["n5"], []
    while stack:
        if (node := stack.pop()) not in order:
            order.append(node)
            stack += neighbors(node)
    assert ns.sample(graph, "dfs", "n5").explored == order


@pytest.mark.parametrize("start", [0, 3])
def test_dfs_on_a_star_finds_four_edges_at_the_centre(start):
    crawl = ns.sample(nx.star_graph(4), "dfs", start, nodes=5)
    assert edge_set(crawl.graph) == {frozenset((0, leaf)) for leaf in range(1, 5)}
    assert crawl.graph.num_edges == 4


@given(seeds, st.booleans())
def test_sec_takes_the_node_with_most_edges_to_the_explored(seed, directed):
    graph = social(40, seed, directed)
    neighbors, counts, explored = neighbors_in(graph), Counter(), set()
    for node in ns.sample(graph, "sec", seed=seed).explored:
        assert counts[node] == max(counts.values(), default=0)
        explored.add(node)
        del counts[node]
        counts.update(other for other in neighbors(node) if other not in explored)
    assert len(explored) == 40


def test_a_fire_that_dies_at_the_first_node_goes_on():
    assert ns.sample(social(), "ff", "n0", nodes=30, burn=0, seed=1).num_explored == 30
    dead = ns.sample(social(), "ff", "n0", nodes=30, burn=0, rekindle=False)
    assert (dead.explored, dead.stop_reason) == (["n0"], "finished")


def test_a_fire_burns_each_neighbor_with_its_probability():
    star = ns.simulate(nx.star_graph(10_000))
    for burn in 0.5, 0.2:
        crawl = ns.sample(star, "ff", 0, burn=burn, rekindle=False, seed=1)
        assert crawl.num_explored == pytest.approx(10_000 * burn, abs=200)


def test_snowball_follows_n_uniform_neighbors():
    tree = ns.simulate(nx.balanced_tree(5, 3))
    crawls = [ns.sample(tree, "snowball", 0, n=2, rekindle=False, seed=seed) for seed in range(500)]
    assert {crawl.num_explored for crawl in crawls} == {1 + 2 + 4 + 8}
    children = Counter(node for crawl in crawls for node in crawl.explored[1:3])
    assert children == pytest.approx(dict.fromkeys(range(1, 6), 200), abs=40)


@given(seeds, st.integers(1, 40), st.integers(1, 600), st.booleans())
def test_nrs_keeps_its_reservoir_connected(seed, size, steps, directed):
    crawl = ns.sample(social(80, seed, directed), "nrs", size=size, steps=steps, seed=seed)
    assert crawl.selection.num_nodes == min(size, crawl.num_explored)
    assert nx.is_connected(crawl.selection.to_networkx().to_undirected())


def test_nrs_swaps_its_first_members_out():
    crawl = ns.sample(social(500), "nrs", size=20, nodes=300, seed=1)
    assert len(set(crawl.selection.nodes["id"]) & set(crawl.explored[:20])) < 10


def test_edge_selects_the_drawn_edges_and_ties_all_among_their_ends():
    graph = social(200)
    drawn, induced = (ns.sample(graph, method, nodes=60, seed=1) for method in ("edge", "ties"))
    ends = drawn.trace["id"].to_list()
    assert edge_set(drawn.selection) == set(
        map(frozenset, zip(ends[::2], ends[1::2], strict=False))
    )
    among = graph.to_networkx().subgraph(induced.explored)
    assert edge_set(induced.selection) == set(map(frozenset, among.edges))


def test_pies_selects_part_of_the_edges_among_its_reservoir():
    graph = social(400)
    crawl = ns.sample(graph, "pies", nodes=150, seed=1)
    among = set(map(frozenset, graph.to_networkx().subgraph(crawl.explored).edges))
    assert crawl.selection.num_nodes == 150
    assert len(among) / 4 < crawl.selection.num_edges
    assert edge_set(crawl.selection) < among


@pytest.mark.parametrize("method", ["mhrw", "mrw"])
def test_revealed_degrees_spare_lists(method):
    def explored_share(**rules):
        crawl = ns.sample(
            ns.simulate(social(5000), ns.Api(5, **rules)), method, "n99", steps=60, seed=1
        )
        read = {request.node for request in crawl.requests if request.kind == "list"}
        return len(set(crawl.trace["id"])) / len(read)

    assert explored_share() < explored_share(reveals="degree") == 1
    assert explored_share(lookup_batch=25) == 1


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("mhwr", {}, "Did you mean 'mhrw'"),
        ("rw", {"restart": 1}, "less than 1"),
        ("rw", {"restrat": 0.1}, "Its options are: restart"),
        ("bfs", {"burn": 0.1}, "It takes none"),
        ("ff", {"burn": "half"}, "burn must be"),
        ("mrw", {"walkers": 0}, "at least 1"),
        ("nc", {"denominator": "sd"}, "Unknown denominator"),
        ("nowhere:nothing", {}, "Cannot load"),
        (3, {}, "Unknown method"),
    ],
)
def test_wrong_methods_and_options_are_named(method, options, message):
    with pytest.raises(ns.InputError, match=message):
        ns.sample(nx.path_graph(3), method, **options)


def test_mhwvs_stops_when_no_node_is_acceptable():
    crawl = ns.sample(nx.Graph([(1, 2), (3, 4)]), "mhwvs", target="wedges", steps=10, calls=10**6)
    assert (crawl.stop_reason, crawl.steps) == ("exhausted", 0)


def test_a_walk_does_not_start_where_the_cap_would_trap_it():
    network = nx.union(nx.star_graph(50), nx.path_graph("abc"))
    for seed in range(10):
        assert set(ns.sample(network, "rw", max_list=5, seed=seed).explored) == set("abc")
    with pytest.raises(ns.InputError, match="longer than max_list"):
        ns.sample(network, "rw", 0, max_list=5)


@pytest.mark.parametrize("within", [{"ok": "True"}, {"x": "3"}, nx.path_graph(2).nodes])
def test_within_as_people_write_it(within):
    network = nx.path_graph(3)
    nx.set_node_attributes(network, {n: {"ok": n < 2, "x": 3.0 + n // 2} for n in network})
    assert ns.sample(network, "bfs", 0, within=within).explored == [0, 1]
