"""Tree, diffusion, expansion, path and incident samplers, against their definitions."""

import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from strategies.reading import draws_of, lists_of

import netsonde as ns

from support.networks import edge_set, from_edges, imperfect, social

seeds = st.integers(0, 10**6)
RUNS = 1500
KITE = [(0, 1), (0, 2), (0, 3), (1, 2), (3, 4)]


def path_of(crawl):
    return crawl.trace["id"].to_list()


def ids(graph):
    return set(graph.nodes["id"])


def pairs(edges):
    return {frozenset(edge) for edge in edges}


def undirected(graph):
    return nx.Graph(graph.to_networkx())


def assert_drawn_from(outcomes, chances):
    counts = Counter(outcomes)
    assert counts.keys() == chances.keys()
    scale = counts.total() / sum(chances.values())
    expected = [chances[outcome] * scale for outcome in counts]
    assert chisquare(list(counts.values()), expected).pvalue > 0.001


def assert_shares(crawl, weights):
    visits, total = dict(crawl.trace["id"].value_counts().iter_rows()), sum(weights.values())
    expected = {node: weight / total * crawl.steps for node, weight in weights.items()}
    assert visits == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("private", [0, 0.15])
@pytest.mark.parametrize("directed", [False, True])
def test_cnarw_visits_by_the_sum_of_its_acceptances(directed, private):
    graph = social(25, directed=directed)
    source = ns.simulate(graph, "SPLL", private=private, seed=2)
    crawl, lists = ns.sample(source, "cnarw", steps=10**6, seed=1), lists_of(graph)

    def acceptance(one, other):
        if other not in crawl.explored:
            return 1  # it stays put
        common = set(lists[one]) & set(lists[other])
        return 1 - len(common) / min(len(lists[one]), len(lists[other]))

    assert (crawl.num_explored < 25) == bool(private)
    assert_shares(crawl, {u: sum(acceptance(u, v) for v in lists[u]) for u in crawl.explored})


def test_cnarw_selects_only_the_nodes_it_accepted():
    network = nx.complete_graph(30)
    crawl = ns.sample(network, "cnarw", steps=3, seed=1)
    assert crawl.num_explored > 3
    assert edge_set(crawl.selection) == pairs(network.subgraph(path_of(crawl)).edges)


@pytest.mark.parametrize("private", [0, 0.2])
@pytest.mark.parametrize("alpha", [0.5, 6])
def test_rwj_visits_by_degree_plus_alpha(alpha, private):
    network = nx.disjoint_union_all([nx.lollipop_graph(5, 3), nx.star_graph(4), nx.empty_graph(2)])
    source = ns.simulate(network, ns.Api(2, random_nodes=True), private=private, seed=1)
    crawl = ns.sample(source, "rwj", steps=2 * 10**6, seed=1, alpha=alpha)
    readable = np.flatnonzero(source.statuses == 0).tolist()
    assert_shares(crawl, {node: network.degree[node] + alpha for node in readable})


def test_rwj_with_a_fixed_chance_gives_pagerank():
    network = nx.DiGraph([(0, 1), (0, 2), (1, 2), (3, 2), (2, 4), (0, 4), (2, 0)])
    crawl = ns.sample(network, "rwj", steps=10**6, seed=1, jump=0.2, direction="out")
    assert_shares(crawl, nx.pagerank(network, 0.8))


def test_rwj_ends_if_no_node_can_be_read():
    crawl = ns.sample(ns.simulate(social(9), private=1), "rwj", steps=5, seed=1)
    assert (crawl.steps, crawl.stop_reason) == (0, "exhausted")


@given(seeds, st.booleans())
def test_lerw_selects_a_tree_that_holds_the_erased_path(seed, directed):
    source = imperfect(social(60, seed, directed))
    crawl, erased = ns.sample(source, "lerw", steps=80, seed=seed), []
    assert crawl.trace.equals(ns.sample(source, "rw", steps=80, seed=seed).trace)
    for node in path_of(crawl):
        erased = [*(erased[: erased.index(node)] if node in erased else erased), node]
    tree = undirected(crawl.selection)
    assert set(tree) == set(path_of(crawl))
    assert crawl.selection.num_edges == len(tree) - 1
    assert nx.is_tree(tree)
    assert nx.shortest_path(tree, erased[0], erased[-1]) == erased


@given(seeds)
def test_lerw_with_several_walkers_selects_a_forest(seed):
    crawl = ns.sample(social(30, seed), "lerw", ["n3", "n8", "n9"], steps=70, seed=seed)
    forest = undirected(crawl.selection)
    assert nx.is_forest(forest)
    assert nx.number_connected_components(forest) == len(set(path_of(crawl)[-3:]))


def test_lerw_ends_with_a_uniform_spanning_tree():
    network = nx.Graph([*KITE, (2, 3)])
    source = ns.simulate(network)
    trees = [frozenset(pairs(tree.edges)) for tree in nx.SpanningTreeIterator(network)]
    drawn = (ns.sample(source, "lerw", 0, seed=seed).selection for seed in range(RUNS))
    assert_drawn_from((frozenset(edge_set(tree)) for tree in drawn), dict.fromkeys(trees, 1))


def test_a_diffusion_is_a_random_neighbor_of_a_random_member():
    network, chances = nx.Graph(KITE), Counter()

    def spread(members, edges, chance):
        ways = [(u, v) for u in members for v in network[u] if v not in members]
        total = sum(1 / network.degree[u] for u, _ in ways)
        for u, v in ways:
            spread((*members, v), [*edges, (u, v)], chance / network.degree[u] / total)
        if not ways:
            chances[members, frozenset(pairs(edges))] += chance

    spread((0,), [], 1)
    source = ns.simulate(network)
    crawls = (ns.sample(source, "diffusion_tree", 0, seed=seed) for seed in range(RUNS))
    assert_drawn_from(
        ((tuple(crawl.explored), frozenset(edge_set(crawl.selection))) for crawl in crawls), chances
    )


@given(seeds, st.booleans())
def test_a_diffusion_tree_spans_the_diffusion(seed, directed):
    source = imperfect(social(60, seed, directed))
    whole, tree = (
        ns.sample(source, method, nodes=25, seed=seed).selection
        for method in ("diffusion", "diffusion_tree")
    )
    assert edge_set(whole) == edge_set(ns.as_graph(source.graph.to_networkx().subgraph(ids(whole))))
    assert ids(tree) == ids(whole)
    assert tree.num_edges == tree.num_nodes - 1
    assert nx.is_tree(undirected(tree))


@given(seeds, st.booleans())
def test_expansion_adds_the_neighbor_that_reaches_most_new_nodes(seed, directed):
    graph = social(80, seed, directed)
    network, crawl = undirected(graph), ns.sample(graph, "expansion", steps=20, seed=seed)
    path = path_of(crawl)
    for size in range(1, 20):
        boundary = nx.node_boundary(network, path[:size])
        reached = boundary | set(path[:size])
        gains = {node: len(set(network[node]) - reached) for node in boundary}
        assert gains[path[size]] == max(gains.values())
    assert set(crawl.explored) == reached
    assert ids(crawl.selection) == set(path)


def test_expansion_breaks_ties_at_random():
    source = ns.simulate(nx.star_graph(3))
    crawls = (ns.sample(source, "expansion", 0, steps=2, seed=seed) for seed in range(200))
    assert_drawn_from((path_of(crawl)[1] for crawl in crawls), {1: 1, 2: 1, 3: 1})


@pytest.mark.slow
@pytest.mark.parametrize("powers", [(0, 1, 0), (-1, 0, 0), (0.5, -1, 1.5)])
def test_spikyball_draws_edges_by_powers_of_weights(powers):
    leaving = [(0, 2, 1), (0, 3, 4), (0, 4, 2), (1, 4, 1), (1, 5, 2)]
    source, strength = ns.simulate(from_edges([(0, 1, 50), *leaving])), Counter()
    for u, v, weight in leaving:
        strength.update({u: weight, v: weight})
    chances = Counter()
    for u, v, weight in leaving:
        chances[v] += math.prod(map(pow, (strength[u], weight, strength[v]), powers))
    options = dict(zip(("source_power", "weight_power", "target_power"), powers, strict=True))
    crawls = (ns.sample(source, "spikyball", [0, 1], seed=s, **options) for s in range(RUNS))
    assert_drawn_from((crawl.explored[2] for crawl in crawls), chances)


def test_spikyball_follows_its_share_of_each_layer():
    tree = nx.balanced_tree(10, 3)
    crawl = ns.sample(tree, "spikyball", 0, seed=1, share=0.3, rekindle=False)
    depths = nx.shortest_path_length(tree, 0)
    assert [depths[node] for node in crawl.explored] == [0, *[1] * 3, *[2] * 9, *[3] * 27]
    assert crawl.stop_reason == "finished"


@given(seeds, st.booleans())
def test_a_whole_spikyball_goes_by_distance(seed, directed):
    graph = social(60, seed, directed)
    depths = nx.shortest_path_length(undirected(graph), "n50")
    crawl = ns.sample(graph, "spikyball", "n50", seed=seed, share=1, rekindle=False)
    assert [depths[node] for node in crawl.explored] == sorted(depths.values())


@given(seeds, st.sampled_from(["both", "out", "in"]), st.booleans(), st.sampled_from([0, 0.2]))
def test_paths_are_shortest_among_readable_nodes(seed, direction, directed, private):
    graph = social(70, seed, directed)
    source = ns.simulate(graph, ns.Api(3, random_nodes=True), private=private, seed=seed)
    crawl = ns.sample(source, "shortest_path", steps=150, seed=seed, direction=direction)
    network = graph.to_networkx()
    if directed:
        network = {"both": undirected(graph), "out": network, "in": network.reverse()}[direction]
    network = network.subgraph(graph.nodes.filter(source.statuses == 0)["id"])
    left, draws, used = path_of(crawl), draws_of(crawl), set()
    for origin, goal in zip(draws[::2], draws[1::2], strict=True):
        joined = origin in network and goal in network and nx.has_path(network, origin, goal)
        length = nx.shortest_path_length(network, origin, goal) if joined else 0
        path, left = left[: length + 1], left[length + 1 :]
        assert path[0] == origin
        assert not joined or (nx.is_path(network, path) and (path[-1] == goal or not left))
        used |= pairs(itertools.pairwise(path))
    assert not left
    assert pairs(edge_set(crawl.selection)) == used


def test_top_keeps_the_edges_on_most_paths():
    crawl = ns.sample(nx.path_graph(10), "shortest_path", steps=50_000, seed=1, top=1 / 3)
    assert edge_set(crawl.selection) == pairs([(3, 4), (4, 5), (5, 6)])


@given(seeds, st.booleans())
def test_rnn_selects_the_draws_and_their_out_neighbors(seed, directed):
    graph = social(200, seed, directed)
    network, crawl = graph.to_networkx(), ns.sample(graph, "rnn", nodes=40, seed=seed)
    order = [node for drawn in draws_of(crawl) for node in (drawn, *network[drawn])]
    *earlier, _ = draws_of(crawl)
    assert {n for drawn in earlier for n in (drawn, *network[drawn])} <= set(crawl.explored)
    assert set(crawl.explored) <= set(order)
    assert edge_set(crawl.selection) == edge_set(ns.as_graph(network.subgraph(crawl.explored)))


@pytest.mark.slow
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("method", "by_node"), [("rne", 1), ("hne", 0.5), ("hne", 0)])
def test_chances_of_an_edge(method, by_node, directed):
    graph = from_edges([*KITE, (4, 3), (0, 5), (6, 0)], directed)
    network, source = graph.to_networkx(), ns.simulate(graph)
    chances = {
        edge: by_node * sum(1 / network.degree[end] for end in edge) / len(network)
        + (1 - by_node) / graph.num_edges
        for edge in edge_set(graph)
    }
    options = {"by_node": by_node} if method == "hne" else {}
    crawls = (ns.sample(source, method, steps=1, seed=seed, **options) for seed in range(1000))
    assert_drawn_from((edge_set(crawl.selection).pop() for crawl in crawls), chances)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("rwj", {"alpha": 0}),
        ("rwj", {"jump": 0}),
        ("rwj", {"jump": 2}),
        ("rwj", {"alpha": 1, "jump": 0.1}),
        ("spikyball", {"share": -1}),
        ("spikyball", {"target_power": math.nan}),
        ("spikyball", {"source_power": "2"}),
        ("shortest_path", {"top": 2}),
        ("hne", {"by_node": 2}),
    ],
)
def test_bad_options_are_refused(method, options):
    with pytest.raises(ns.InputError, match=next(iter(options))):
        ns.sample(social(), method, calls=5, **options)


@pytest.mark.parametrize(
    "method", ["cnarw", "rwj", "diffusion", "expansion", "spikyball", "shortest_path", "rnn", "hne"]
)
def test_no_estimates_come_from_chances_that_are_not_allowed_for(method):
    assert not ns.sample(social(), method, calls=20, seed=1).supports_estimates
