import itertools

import networkx as nx
import pytest

import netsonde as ns

from support.mirror import Mirror
from support.networks import social


def hub_with(pages, **rules):
    """A source whose node "hub" has these pages, and whose other nodes list only the hub."""
    pages = iter(pages)
    return ns.from_function(
        lambda request: next(pages) if request.node == "hub" else ns.Page(["hub"]), ns.Api(**rules)
    )


def test_the_simplest_function():
    network = nx.karate_club_graph()
    crawl = ns.sample(ns.from_function(lambda request: ns.Page(network[request.node])), "nc", 0)
    assert (crawl.calls, crawl.stop_reason) == (34, "exhausted")
    assert set(map(frozenset, crawl.graph.to_networkx().edges)) == set(
        map(frozenset, network.edges)
    )


def test_empty_pages_repeats_and_self_loops_inside_a_list():
    pages = [ns.Page(["a", "b"], 0), ns.Page([], 1), ns.Page(["b", "hub", "c"])]
    crawl = ns.sample(hub_with(pages), "bfs", "hub")
    assert crawl.explored == ["hub", "a", "b", "c"]
    assert (crawl.nodes["listed"][0], crawl.graph.num_edges) == (3, 3)


@pytest.mark.parametrize("cursors", [itertools.cycle("xy"), itertools.count()])
def test_a_list_that_never_ends_is_incomplete(cursors):
    pages = itertools.chain([ns.Page(["a"], "first")], (ns.Page([], cursor) for cursor in cursors))
    crawl = ns.sample(hub_with(pages), "bfs", "hub")
    assert crawl.nodes["status"].to_list() == ["incomplete", "explored"]


def test_attributes_of_nodes_and_edges_reach_the_sample():
    page = ns.Page(
        ["a", "b"],
        weights=[2, 0.5],
        attributes={"hub": {"age": 3, "id": "x"}, "b": {"age": 4.5}},
        edge_attributes=[{"since": 2020}, None],
    )
    graph = ns.sample(hub_with([page]), "bfs", "hub", nodes=1).graph
    assert graph.nodes.rows() == [("hub", 3, "x"), ("a", None, None), ("b", 4.5, None)]
    assert graph.edges.rows() == [("hub", "a", 2, 2020), ("hub", "b", 0.5, None)]


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (["a"], "not a netsonde.Page"),
        (ns.Page("ab"), "one string"),
        (ns.Page([None]), "None"),
        (ns.Page([["a"]]), "unhashable"),
        (ns.Page(["a"], weights=[1, 2]), "2 weights for 1"),
        (ns.Page(["a"], total=-1), "no length"),
        (ns.Page(status="closed"), "'closed' is none of"),
    ],
)
def test_a_page_that_makes_no_sense_is_named(page, message):
    with pytest.raises(ns.SourceError, match=message):
        ns.sample(hub_with([page]), "bfs", "hub")


def failing_after(calls, error):
    mirror = Mirror(social(), ns.Api(page_size=5))

    def fetch(request):
        if len(mirror.requests) == calls:
            raise error
        return mirror(request)

    return ns.from_function(fetch, mirror.api)


def test_a_failure_keeps_the_calls_already_made():
    with pytest.raises(ns.SourceError, match="KeyError") as caught:
        ns.sample(failing_after(20, KeyError("x")), "nc", "n0")
    assert (caught.value.crawl.calls, caught.value.crawl.stop_reason) == (20, "failed")
    assert isinstance(caught.value.__cause__, KeyError)


def test_ctrl_c_returns_the_crawl_so_far():
    crawl = ns.sample(failing_after(20, KeyboardInterrupt()), "nc", "n0")
    assert (crawl.calls, crawl.stop_reason) == (20, "interrupted")


def test_starts():
    source = Mirror(social(), ns.Api()).source
    with pytest.raises(ns.InputError, match="name a start"):
        ns.sample(source)
    with pytest.raises(ns.InputError, match="'nobody' does not exist"):
        ns.sample(source, start="nobody")
    assert ns.sample(source, start=["nobody", "n1"], nodes=3).start == ["n1"]
    drawing = Mirror(social(), ns.Api(random_nodes=True), {"n2": "private"}, draws=["n2", "n7"])
    crawl = ns.sample(drawing.source, "rw", nodes=1)
    assert (crawl.start, crawl.calls) == (["n7"], 4)


def test_a_start_of_the_other_type_is_the_same_node():
    friends = {1: [1, 2, 3], 2: [1, 3], 3: [1, 2]}
    source = ns.from_function(lambda request: ns.Page(friends[int(request.node)]))
    crawl = ns.sample(source, "bfs", "1")
    assert (crawl.calls, crawl.num_nodes, crawl.num_edges) == (3, 3, 3)


def test_a_full_page_by_offset_is_not_the_end():
    def fetch(request):
        return ns.Page(range(1, 11)[2 * request.page :][:2])

    crawl = ns.sample(ns.from_function(fetch, ns.Api(2, paging="offset")), "bfs", 0, nodes=1)
    assert (crawl.calls, crawl.num_edges) == (6, 10)


def test_a_server_that_ignores_the_page_number():
    source = ns.from_function(lambda request: ns.Page([2, 3], request.page + 1))
    assert ns.sample(source, "bfs", 1, calls=1000).statuses == {"incomplete": 3}


def test_any_error_of_ours_carries_the_crawl_so_far():
    source = ns.from_function(lambda r: ns.Page([r.node + 1], weights=[1 if r.node < 3 else -1]))
    with pytest.raises(ns.InputError, match="negative") as raised:
        ns.sample(source, "nc", 0)
    assert raised.value.crawl.explored == [0, 1, 2]
