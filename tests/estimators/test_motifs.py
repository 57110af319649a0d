"""Motifs: counts against igraph and NetworkX, and weights by enumeration."""

import json
from collections import Counter
from itertools import combinations, pairwise

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netsonde as ns
from netsonde.estimators.motifs import counting
from netsonde.estimators.motifs.shapes import _UNDIRECTED

from support.mirror import Mirror
from support.networks import social

pytestmark = pytest.mark.slow

SMALL = [(0, 1), (1, 2), (2, 0), (2, 3), (1, 3), (3, 4), (4, 5), (5, 2), (6, 2), (3, 2), (4, 1)]


def counts(graph, size, **asked):
    return dict(ns.exact(graph, "motifs", size=size, **asked).table["value", "count"].rows())


def shares(result):
    return dict(result.table["value", "share"].rows())


@settings(max_examples=60)
@given(
    st.integers(3, 5), st.integers(6, 14), st.floats(0.1, 0.9), st.integers(0, 999), st.booleans()
)
def test_counts_are_igraph_s(size, nodes, density, seed, directed):
    network = nx.gnp_random_graph(nodes, density, seed, directed and size > 3)
    network.add_edge(0, 0)
    simple = igraph.Graph(nodes, list(network.edges)).simplify()
    theirs = simple.motifs_randesu(size)
    shapes = {
        name: igraph.Graph([tuple(map(int, edge)) for edge in edges.split()]).isoclass()
        for name, edges in _UNDIRECTED[size].items()
    }
    assert set(shapes.values()) == set(np.flatnonzero(~np.isnan(theirs)))
    assert counts(network, size) == {name: theirs[kind] for name, kind in shapes.items()}


@settings(max_examples=30)
@given(st.floats(0.05, 0.7), st.integers(0, 999))
def test_triads_are_those_of_the_census(density, seed):
    network = nx.gnp_random_graph(12, density, seed, directed=True)
    census = igraph.Graph(12, list(network.edges), directed=True).triad_census()
    ours = counts(network, 3)
    assert len(ours) == 13
    assert ours == {name: census[name] for name in ours}
    assert ours.items() <= nx.triadic_census(network).items()


@pytest.mark.parametrize(
    ("name", "shape"),
    {
        "bull": nx.bull_graph(),
        "house": nx.house_graph(),
        "capped_clique": nx.house_x_graph(),
        "wheel": nx.wheel_graph(5),
        "biclique": nx.complete_bipartite_graph(2, 3),
        "lollipop": nx.lollipop_graph(4, 1),
        "tadpole": nx.tadpole_graph(3, 2),
        "diamond": nx.diamond_graph(),
        "paw": nx.lollipop_graph(3, 1),
        "star": nx.star_graph(3),
    }.items(),
)
def test_names_are_the_usual_ones(name, shape):
    assert +Counter(counts(shape, len(shape))) == {name: 1}


@pytest.mark.parametrize("size", [3, 4, 5])
@pytest.mark.parametrize("directed", [False, True])
def test_a_subgroup_is_its_induced_subgraph(size, directed):
    network = social(60, directed=directed).to_networkx()
    team = network.subgraph(node for node, team in network.nodes("team") if team == "a")
    assert counts(network, size, where={"team": "a"}) == counts(team.copy(), size)


def test_a_count_past_64_bits_and_one_past_the_limit():
    leaves = 4_000_000
    star = star_of(leaves)
    assert counts(star, 4)["star"] == leaves * (leaves - 1) * (leaves - 2) // 6 > 2**63
    with pytest.raises(ns.InputError, match=f"limit is {counting.MOST_LISTED:,}"):
        counts(star_of(5000), 5)


def star_of(leaves):
    return pl.DataFrame({"source": np.zeros(leaves, int), "target": np.arange(leaves) + 1})


def moves_of(network, seats):
    simple = nx.Graph(network)
    states = [
        frozenset(nodes)
        for nodes in combinations(simple, seats)
        if nx.is_connected(simple.subgraph(nodes))
    ]
    return nx.DiGraph((s, t) for s in states for t in states if len(s - t) == 1)


def states_of(crawl):
    members, ids = {}, crawl.trace["id"]
    for seat, node in zip(crawl._pages.notes.tolist(), ids, strict=False):
        members[seat] = node
        yield frozenset(members.values())


WALKS = [("psrw", 3, 2), ("psrw", 4, 3), ("psrw", 5, 4), ("mss", 4, 4), ("mss", 5, 5)]


@pytest.mark.parametrize(("method", "size", "seats"), [*WALKS, ("mhsrw", 3, 3), ("mhsrw", 4, 4)])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_the_walk_makes_each_move_as_often_as_it_should(method, size, seats, kind):
    network = kind(SMALL)
    moves = moves_of(network, seats)
    crawl = ns.sample(network, method, 0, size=size, steps=150_000, seed=1)
    states = list(states_of(crawl))[20:]
    made = Counter(pairwise(states))
    degree = moves.out_degree
    if method == "mhsrw":
        expected = {(s, t): 1 / max(degree[s], degree[t]) / len(moves) for s, t in moves.edges}
    else:
        expected = dict.fromkeys(moves.edges, 1 / moves.size())
    found = {move: times / len(states) for move, times in made.items() if move[0] != move[1]}
    assert found == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize(("method", "size", "seats"), WALKS)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("subgroup", [None, [0, 1, 2, 3, 4, 5]])
def test_a_trace_with_every_move_once_gives_the_truth(method, size, seats, kind, subgroup):
    network = kind(SMALL)
    circuit = list(nx.eulerian_circuit(moves_of(network, seats)))
    samples = 40 * len(circuit)
    crawl = ns.sample(network, method, 0, size=size, steps=2 * samples, seed=1)
    index = {node: row for row, node in enumerate(crawl.graph.nodes["id"])}
    members = list(circuit[0][0])
    steps = list(enumerate(members))
    for before, after in circuit * 80:
        (gone,), (come,) = before - after, after - before
        members[seat := members.index(gone)] = come
        steps.append((seat, come))
    crawl._pages.notes[: crawl.steps] = [seat for seat, _ in steps[: crawl.steps]]
    crawl._pages.trace[: crawl.steps] = [index[node] for _, node in steps[: crawl.steps]]
    for asked in range(max(seats - 1, 3), min(seats + 1, 5) + 1):
        # Moves lie between visits, so one more visit is needed to make whole circuits of them.
        visits = samples + bool(subgroup and asked > seats)
        found = ns.estimate(crawl, "motifs", size=asked, samples=visits, where=subgroup)
        truth = ns.exact(network, "motifs", size=asked, where=subgroup)
        assert shares(found) == pytest.approx(shares(truth), abs=1e-12)


@pytest.mark.parametrize("method", [None, "psrw", "mss", "mhsrw"])
@pytest.mark.parametrize("size", [3, 4, 5])
@pytest.mark.parametrize("kind", ["directed", "private", "two starts"])
def test_it_tends_to_the_truth(method, size, kind):
    graph = social(40, directed=kind == "directed")
    source = ns.simulate(graph, "SPLL", order="degree", private=0.15 * (kind == "private"))
    start = ["n9", "n30"] if kind == "two starts" else None
    found = ns.estimate(
        source, "motifs", size=size, method=method, start=start, samples=200_000, seed=1
    )
    truth = ns.exact(source, "motifs", size=size, start=found.crawl.start)
    assert shares(found) == pytest.approx(shares(truth), abs=0.012)


def test_intervals_hold_and_a_small_network_ends_as_a_census():
    graph = social(20_000)
    truth = ns.exact(graph, "motifs", size=4).table["share"][3]
    rows = [
        ns.estimate(graph, "motifs", size=4, calls=3000, seed=seed).table.row(3, named=True)
        for seed in range(40)
    ]
    assert sum(row["low"] < truth < row["high"] for row in rows) >= 34
    found = ns.estimate(social(50), "motifs", size=5, calls=500, seed=1)
    assert (found.exact, found.calls) == (True, 50)
    assert dict(found.table["value", "count"].rows()) == counts(social(50), 5)


def test_a_stored_walk_resumes_and_serves_three_sizes(tmp_path):
    source, asked = Mirror(social(2000), ns.Api(5)).source, {"start": "n9", "seed": 1, "size": 4}
    whole = ns.sample(source, "mss", calls=900, **asked)
    ns.sample(source, "mss", calls=300, store=tmp_path / "c.db", **asked)
    ns.resume(tmp_path / "c.db", source, calls=900)
    for size in 3, 4, 5:
        stored, plain = (ns.estimate(c, "motifs", size=size) for c in (tmp_path / "c.db", whole))
        assert stored.table.equals(plain.table)
    assert "triangle" in ns.write_report(tmp_path / "c.db", tmp_path / "r.html").read_text()


def test_what_a_crawl_cannot_tell():
    graph = social(2000)
    for crawl, statistic, asked, message in [
        (ns.sample(graph, "psrw", calls=50), "mean_degree", {}, "motifs alone"),
        (ns.sample(graph, "psrw", size=3, calls=50), "motifs", {"size": 4}, "--size 4"),
        (ns.sample(graph, "uvs", calls=50), "motifs", {}, "does not show motifs"),
        (ns.sample(ns.simulate(graph, private=0.3), "mss", calls=99), "motifs", {}, "refused some"),
        (
            ns.sample(ns.simulate(graph, private=0.3), "nbrw", calls=99, seed=1),
            "motifs",
            {"size": 4},
            "did not read",
        ),
        (graph, "motifs", {"size": 6, "calls": 9}, "at most 5"),
        (graph, "mean_degree", {"size": 3, "calls": 9}, "takes no size"),
    ]:
        with pytest.raises(ns.InputError, match=message):
            ns.estimate(crawl, statistic, **asked)


def test_the_command(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    social(2000).write("g.csv")
    found = json.loads(command("estimate g.csv motifs --size 4 --calls 500 --json")[1])
    assert (found["calls"], len(found["table"])) == (500, 6)
    triangles = sum(nx.triangles(social(2000).to_networkx()).values()) // 3
    assert f"{triangles:,}" in command("estimate g.csv motifs --exact")[1]


def test_a_dense_graph():
    network = nx.gnp_random_graph(100, 0.9, seed=1)
    theirs = np.array(igraph.Graph(list(network.edges)).motifs_randesu(4))
    assert sorted(counts(network, 4).values()) == sorted(theirs[~np.isnan(theirs)])


@pytest.mark.parametrize("size", [3, 4, 5])
@pytest.mark.parametrize("directed", [False, True])
def test_a_subgroup_of_a_walk_also_from_its_store(size, directed, tmp_path):
    source, asked = (
        ns.simulate(social(50, directed=directed)),
        {"size": size, "where": {"team": "a"}},
    )
    found = ns.estimate(source, "motifs", samples=200_000, seed=1, store=tmp_path / "c.db", **asked)
    assert shares(found) == pytest.approx(shares(ns.exact(source, "motifs", **asked)), abs=0.02)
    assert ns.estimate(tmp_path / "c.db", "motifs", samples=200_000, **asked).table.equals(
        found.table
    )


def test_probes_are_paid_for_and_resume(tmp_path):
    source = ns.simulate(social(5000), "LPLL", private=0.1)
    asked = {"size": 4, "start": "n9", "seed": 1}
    whole = ns.estimate(source, "motifs", calls=900, **asked)
    ns.estimate(source, "motifs", calls=300, store=tmp_path / "c.db", **asked)
    ns.resume(tmp_path / "c.db", source, calls=900)
    assert ns.estimate(tmp_path / "c.db", "motifs", size=4).table.equals(whole.table)
    assert whole.crawl.num_explored > 1.3 * whole.crawl.trace["id"].n_unique()


def test_a_census_with_too_many_subgraphs_is_estimated(monkeypatch):
    monkeypatch.setattr(counting, "MOST_LISTED", 100)
    found = ns.estimate(social(300), "motifs", size=5, calls=1000, seed=1)
    assert (found.crawl.is_census, found.exact) == (True, False)
    assert found.table["share"].sum() == pytest.approx(1)
