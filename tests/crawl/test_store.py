import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import networkx as nx
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netsonde as ns
from netsonde.strategies.registry import CRAWLERS, RANDOM_ACCESS

from support.mirror import Mirror
from support.networks import edge_set, social
from support.stores import as_format_1

API = ns.Api(page_size=3, lookup_batch=4, random_nodes=True)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_same(crawl, other):
    assert (crawl.requests, crawl.stop_reason) == (other.requests, other.stop_reason)
    assert (crawl.start, crawl.explored, crawl.seconds) == (
        other.start,
        other.explored,
        other.seconds,
    )
    assert crawl.trace.rows() == other.trace.rows()
    assert crawl.nodes.rows() == other.nodes.rows()
    assert crawl.graph.edges.rows() == other.graph.edges.rows()


@pytest.mark.slow
@pytest.mark.parametrize("method", [*CRAWLERS, *sorted(RANDOM_ACCESS.keys() - {"pies"})])
@settings(max_examples=6)
@given(
    stops=st.lists(st.integers(0, 119), max_size=3),
    seed=st.integers(0, 99),
    reveals=st.sets(st.sampled_from(["total", "degree", "attributes"])),
    within=st.sampled_from([None, {"team": "a"}]),
)
def test_a_resumed_crawl_equals_an_unbroken_one(method, stops, seed, reveals, within):
    Path("c.db").unlink(missing_ok=True)
    graph = social(60, seed, directed=seed % 2 == 0, weighted=seed % 3 == 0)
    api = ns.Api(3, reveals=reveals, lookup_batch=4 * (seed % 5 > 1), random_nodes=True)
    source = ns.simulate(graph, api, private=0.1, hidden_lists=0.1, short_pages=0.2)
    options = {"size": 9} if method == "nrs" else {}
    arguments = {"seed": seed, "max_list": 14, "within": within, **options}
    budgets = [*sorted(stops), 120]
    crawl = ns.sample(source, method, calls=budgets[0], store="c.db", **arguments)
    for calls in budgets[1:]:
        crawl = ns.resume("c.db", source, calls=calls)
    unbroken, opened = ns.sample(source, method, calls=120, **arguments), ns.open_crawl("c.db")
    assert_same(crawl, unbroken)
    assert_same(opened, unbroken)
    assert opened.graph.nodes.equals(crawl.graph.nodes)
    assert edge_set(crawl.selection) == edge_set(unbroken.selection)
    assert edge_set(opened.selection) == edge_set(unbroken.selection)
    as_format_1("c.db")
    assert_same(ns.open_crawl("c.db"), unbroken)


def test_no_page_is_asked_for_twice_and_a_smaller_budget_loses_none():
    mirror = Mirror(social(), API)
    ns.sample(mirror.source, "mhrw", "n1", calls=30, store="c.db")
    assert ns.resume("c.db", mirror.source, calls=5).calls == 30
    crawl = ns.resume("c.db", mirror.source, calls=60)
    assert mirror.requests == crawl.requests
    assert crawl.fetched_at.is_sorted()
    assert len(crawl.fetched_at) == 60


@pytest.mark.parametrize("method", [m for m in CRAWLERS if m != "nrs"])
def test_a_strategy_that_changed_goes_on_over_the_stored_pages(method, caplog):
    graph = social(directed=True)
    mirror = Mirror(graph, ns.Api(3))
    first = ns.sample(mirror.source, method, "n1", calls=61, store="c.db", seed=1)
    with closing(sqlite3.connect("c.db")) as database, database:
        change = "UPDATE settings SET value = '2' WHERE name = 'seed'"
        database.execute(
            "UPDATE segments SET strategy_version = 0" if method in ("bfs", "dfs") else change
        )
    assert ns.open_crawl("c.db").trace.equals(first.trace)
    ns.resume("c.db", mirror.source, calls=99)
    crawl = ns.resume("c.db", mirror.source, calls=9999)
    assert caplog.text.count("left its stored path") == 1
    assert len(set(mirror.requests)) == len(mirror.requests) == crawl.calls
    assert edge_set(crawl.graph) == edge_set(graph)
    assert_same(ns.open_crawl("c.db"), crawl)


def test_own_code_must_be_given_again_and_is_not_needed_to_read():
    def hop(crawler):
        node = crawler.starts[0]
        while True:
            node = crawler.rng.choice(crawler.visit(node) or crawler.starts)

    source, within = Mirror(social(), API).source, pl.col("id") != "n5"
    ns.sample(source, hop, "n1", calls=20, store="c.db", seed=1, within=within)
    assert ns.open_crawl("c.db").calls == 20
    for given_again, missing in ({"within": within}, "method"), ({"method": hop}, "within"):
        with pytest.raises(ns.InputError, match=f"Give {missing} again"):
            ns.resume("c.db", source, **given_again)
    crawl = ns.resume("c.db", source, method=hop, within=within, calls=40)
    assert_same(crawl, ns.sample(source, hop, "n1", calls=40, seed=1, within=within))


def test_edge_attributes_and_odd_text_survive():
    network = nx.Graph([("a", "\0b\n", {"kind": "=1", "weight": 0.1}), ("a", "7", {"weight": 2})])
    nx.set_node_attributes(network, {"a": {"tags": ["x"], "big": 2**70}})
    ns.sample(network, "bfs", "a", store="c.db")
    assert nx.utils.graphs_equal(ns.open_crawl("c.db").graph.to_networkx(), network)


def test_a_store_is_never_overwritten_and_has_one_writer():
    mirror, seen = Mirror(social(), API), []

    def fetch(request):
        if len(mirror.requests) == 5:
            seen.append(ns.open_crawl("c.db"))
            with pytest.raises(ns.InputError, match="Another crawl"):
                ns.resume("c.db", mirror.source)
        return mirror(request)

    ns.sample(ns.from_function(fetch, API), "bfs", "n1", calls=9, store="c.db")
    assert (seen[0].calls, seen[0].stop_reason) == (5, "running")
    before = Path("c.db").read_bytes()
    with pytest.raises(ns.InputError, match="never overwritten"):
        ns.sample(social(), store="c.db")
    assert Path("c.db").read_bytes() == before
    assert not Path("c.db-wal").exists()


def test_wrong_stores_and_sources_are_refused():
    ns.sample(social(), "bfs", calls=5, store="c.db")
    with pytest.raises(ns.InputError, match="not the source"):
        ns.resume("c.db", social(seed=1))
    Path("text.db").write_text("1,2\n")
    Path("cut.db").write_bytes(Path("c.db").read_bytes()[:9000])
    with closing(sqlite3.connect("c.db")) as database:
        database.execute("PRAGMA user_version = 99")
    for name, message in {
        "no.db": "no store",
        "text.db": "not a crawl",
        "c.db": "newer",
        "cut.db": "cut.db is damaged",
    }.items():
        for use in ns.open_crawl, ns.resume:
            with pytest.raises(ns.NetsondeError, match=message):
                use(name)


def test_pseudonyms_keep_the_shape_and_only_what_is_listed():
    network = nx.les_miserables_graph()
    nx.set_node_attributes(network, {n: {"name": n, "letters": len(n)} for n in network})
    nx.set_edge_attributes(network, {edge: edge[0] for edge in network.edges}, "first")
    for name in "a", "b":
        ns.sample(network, "bfs", "Valjean", store=f"{name}.db")
    for name, store in {"a": "a.db", "again": "a.db", "b": "b.db"}.items():
        ns.open_crawl(store).write(f"{name}.graphml", pseudonymize=True, keep=["letters"])
    text, hidden = Path("a.graphml").read_text(), nx.read_graphml("a.graphml")
    assert not any(name in text for name in network)
    assert text == Path("again.graphml").read_text()
    assert set(hidden).isdisjoint(nx.read_graphml("b.graphml"))
    assert list(hidden) == sorted(hidden)
    assert nx.is_isomorphic(
        hidden,
        network,
        lambda a, b: a["letters"] == b["letters"],
        lambda a, b: a["weight"] == b["weight"],
    )


def test_a_store_of_format_1_opens_and_resumes():
    shutil.copyfile(Path(__file__).with_name("stores") / "format-1.db", "c.db")
    crawl = ns.open_crawl("c.db")
    assert (crawl.method, crawl.start, crawl.calls, crawl.steps) == ("mhrw", ["a", "c"], 17, 40)
    assert crawl.statuses == {"explored": 5, "gone": 1}
    assert crawl.trace.head(3).rows() == [("a", 0), ("c", 1), ("c", 0)]
    assert crawl.graph.nodes.row(1) == ("c", "C")
    edges = {source + target: weight for source, target, weight in crawl.graph.edges.rows()}
    assert edges == {"ab": 2, "bc": 1, "ca": 3, "ad": 1, "de": 5, "ea": 1, "bf": 1}
    source = ns.from_function(pytest.fail, crawl.api, directed=True)
    assert ns.resume("c.db", source, steps=90).steps == 90


def test_a_graph_of_text_ids_and_no_attributes_can_be_stored(tmp_path):
    graph = ns.as_graph(social().edges)
    stored, plain = (
        ns.sample(graph, "bfs", "n9", calls=30, store=s) for s in (tmp_path / "c", None)
    )
    assert stored.graph.edges.equals(plain.graph.edges)


@pytest.mark.parametrize(("name", "total"), [("frugal", 3.9915228), ("groups", 3.6126822)])
def test_a_store_of_format_1_keeps_its_weights(name, total):
    """Both are of NetworkX's `barabasi_albert_graph(300, 2, seed=1)`, and have notes."""
    shutil.copyfile(Path(__file__).with_name("stores") / f"format-1-{name}.db", "c.db")
    crawl = ns.open_crawl("c.db")
    assert (crawl.calls, crawl.memberships.height > 0) == (120, name == "groups")
    assert all(map(nx.barabasi_albert_graph(300, 2, seed=1).has_edge, *crawl.graph.edges[:, :2]))
    assert ns.estimate(crawl, "mean_degree").value == pytest.approx(total)


def test_the_file_of_a_crawl_from_python_is_not_overwritten_either(command):
    social().write("g.csv")
    graph = ns.as_graph(ns.read_graph("g.csv", attributes="g.nodes.csv"), directed=True)
    crawl = ns.sample(graph, calls=5, store="c.db")
    for made in crawl, ns.open_crawl("c.db"):
        with pytest.raises(ns.InputError, match="would overwrite"):
            made.write("g.csv")
    assert command("export c.db --out g.nodes.csv")[0] == 2
    assert ns.read_graph("g.csv").num_edges == social().num_edges


def test_a_changed_method_keeps_its_trace_while_no_budget_is_left(monkeypatch):
    first = ns.sample(source := ns.simulate(social()), "rw", calls=60, seed=1, store="c.db")
    monkeypatch.setattr("netsonde.strategies.rw.RandomWalk.version", 2)
    for crawl in ns.resume("c.db", source), ns.open_crawl("c.db"):
        assert_same(crawl, first)
