"""The sampler against a rescoring of the whole sample at every step."""

import itertools
import math
import random
from collections import Counter, defaultdict

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import netsonde as ns

from support.mirror import Mirror
from support.networks import from_edges, social
from support.paper import exact_z
from support.scores import compiled_z

WEIGHTS = {
    "unweighted": st.none(),
    "small": st.integers(0, 3),
    "integer": st.integers(1, 1000),
    "fractional": st.floats(1e-3, 1e3),
    "tiny": st.floats(1e-9, 1e-2),
    "huge": st.integers(1, 10**15).map(lambda weight: weight * 1e3),
}


def assert_always_best(graph, crawl, score=compiled_z, max_list=None, sides=("out", "in")):
    lists = Mirror(graph, ns.Api()).lists
    by_variance = crawl.options["denominator"] == "variance"
    refused = set(crawl.nodes.filter(status="private")["id"])
    seen, visited, total = {}, set(), 0.0
    out_strength = defaultdict(float)
    in_strength = defaultdict(float) if graph.directed else out_strength

    def frontier():
        best = {}
        for (source, target), weight in seen.values():
            if weight and (source in visited) != (target in visited):
                a, b = out_strength[source], in_strength[target]
                z, end = score(weight, a, b, total, by_variance), ({source, target} - visited).pop()
                best[end] = max(z, best.get(end, -math.inf))
        return best

    for step, node in enumerate(crawl.trace["id"]):
        if step > len(crawl.start):
            best = frontier()
            assert best[node] == pytest.approx(max(best.values()), rel=1e-9, abs=0), step
        visited.add(node)
        for which in () if node in refused else sides:
            for other, weight in lists[node, which][:max_list]:
                ends = (node, other) if which == "out" else (other, node)
                if (key := ends if graph.directed else frozenset(ends)) not in seen:
                    seen[key] = ends, weight
                    out_strength[ends[0]] += weight
                    in_strength[ends[1]] += weight
                    total += weight if graph.directed else 2 * weight
    if crawl.stop_reason == "exhausted":
        assert not frontier()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("kind", WEIGHTS)
@given(data=st.data(), denominator=st.sampled_from(["deviation", "variance"]))
def test_every_step_follows_a_highest_score(kind, directed, data, denominator):
    ends = st.integers(0, data.draw(st.integers(2, 16)))
    edges = data.draw(st.lists(st.tuples(ends, ends, WEIGHTS[kind]), min_size=3, max_size=60))
    graph = from_edges([edge[: 2 + (kind != "unweighted")] for edge in edges], directed)
    seed = data.draw(st.integers(0, 99))
    crawl = ns.sample(graph, "nc", edges[0][0], seed=seed, denominator=denominator)
    assert_always_best(graph, crawl)


@pytest.mark.slow
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("kind", ["unweighted", "integer", "fractional"])
def test_long_crawls_follow_the_highest_score(kind, directed):
    rng = random.Random(1)
    weight = {
        "unweighted": lambda: (),
        "integer": lambda: (math.ceil(rng.lognormvariate(1, 1)),),
        "fractional": lambda: (rng.lognormvariate(0, 2),),
    }[kind]
    shape = nx.powerlaw_cluster_graph(700, 4, 0.5, 2)
    graph = from_edges([(*rng.sample(ends, 2), *weight()) for ends in shape.edges], directed)
    assert_always_best(graph, ns.sample(graph, "nc", seed=3))


@pytest.mark.parametrize("directed", [False, True])
def test_choices_are_the_best_in_exact_arithmetic(directed):
    graph = social(60, directed=directed, weighted=True)

    def score(n, a, b, total, _):
        return 0 if total in (a, b) else exact_z(n, a, b, total)

    assert_always_best(graph, ns.sample(graph, "nc", seed=1), score)


@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.integers(1, 6))
def test_cut_lists_and_private_accounts_keep_the_choice_exact(seed, directed, weighted, max_list):
    graph = social(40, seed, directed, weighted)
    source = ns.simulate(graph, "SPLL", private=0.1, seed=seed)
    starts = [
        node for node, status in zip(graph.nodes["id"], source.statuses, strict=True) if not status
    ]
    crawl = ns.sample(source, "nc", starts[:2], seed=seed, max_list=max_list)
    assert_always_best(graph, crawl, max_list=max_list)


@pytest.mark.parametrize("direction", ["out", "in"])
def test_one_direction_keeps_the_choice_exact(direction):
    graph = social(150, directed=True, weighted=True)
    crawl = ns.sample(graph, "nc", "n3", seed=1, direction=direction)
    assert len(crawl.explored) > 50
    assert_always_best(graph, crawl, sides=[direction])


def test_second_node_and_ties_are_uniform():
    star = ns.simulate(nx.star_graph(4))
    orders = Counter(
        tuple(ns.sample(star, "nc", 0, seed=seed).explored[1:]) for seed in range(2400)
    )
    assert set(orders) == set(itertools.permutations(range(1, 5)))
    assert chisquare(list(orders.values())).pvalue > 1e-3


def test_ties_between_different_explored_nodes_are_uniform():
    # After 0, 1 and one leaf, all other leaves of the two stars with that leaf's degree tie.
    edges = [(hub, f"{hub}{leaf}") for hub in "ab" for leaf in range(3)]
    source = ns.simulate(from_edges([("a", "b"), *edges]))
    fourth = Counter(
        ns.sample(source, "nc", ["a", "b"], nodes=4, seed=seed).explored[3] for seed in range(1800)
    )
    assert len(fourth) == 6
    assert chisquare(list(fourth.values())).pvalue > 1e-3


def test_figure_2_puts_off_common_neighbors():
    """A graph that fits the paper's account: 7 and 3 share 2 and 8, and 4 leads on to 9."""
    around_7, around_9 = {1, 5, 6}, {10, 11}
    graph = from_edges(
        [(7, node) for node in (3, 2, 8, *around_7)]
        + [(3, 2), (3, 8), (3, 4), (4, 9)]
        + [(9, node) for node in around_9]
    )
    orders = [ns.sample(graph, "nc", 7, seed=seed).explored for seed in range(120)]
    assert {order[1] for order in orders} == {3, 2, 8, *around_7}
    for order in (order for order in orders if order[1] == 3):
        assert set(order[-2:]) == {2, 8}
        assert order.index(4) < order.index(9) < min(map(order.index, around_9))


@pytest.mark.parametrize(
    ("weight", "cause"), [(-1, "negative"), (math.inf, "infinite"), (1e70, "outside")]
)
def test_weights_that_are_not_counts_are_refused(weight, cause):
    shape = from_edges([("a", "b", 1), ("b", "c", 1)])
    shape.weights[1] = weight
    with pytest.raises(ns.InputError, match=f"{cause}.*'b' to 'c'"):
        ns.sample(shape, "nc", "a")


def test_a_negative_weight_from_a_function_is_refused():
    mirror = Mirror(from_edges([("a", "b", 1), ("b", "c", -2)]), ns.Api())
    with pytest.raises(ns.InputError, match=r"negative.*'b' to 'c'"):
        ns.sample(mirror.source, "nc", "a")
