"""Each method against its literal definition, and on the inputs that break other tools."""

import math
import random

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import netsonde as ns
from netsonde.backbones.names import METHODS

from support import DATA, literal, needs_data
from support.networks import from_edges, social

every_method = pytest.mark.parametrize("method", METHODS)
BY_P_VALUE = "disparity", "polya", "mlf", "lans"


@st.composite
def networks(draw, most=16):
    network = nx.DiGraph() if draw(st.booleans()) else nx.Graph()
    ends = st.integers(0, draw(st.integers(1, 6)))
    weights = st.sampled_from([0, 1, 1, 2, 3, 6, 10, 15])
    network.add_weighted_edges_from(
        draw(st.lists(st.tuples(ends, ends, weights), min_size=1, max_size=most))
    )
    return network


def found(graph, method, column="score", **options):
    table = ns.backbone(graph, method, **options).scores.filter(pl.col("score") > -math.inf)
    return {(u, v): value for u, v, value in table["source", "target", column].rows()}


def heavy_tailed(nodes=150, directed=False, seed=0):
    """With a doubly stochastic scaling, and weights that tie."""
    rng, network = random.Random(seed), nx.powerlaw_cluster_graph(nodes, 4, 0.3, seed)
    edges = network.to_directed().edges if directed else network.edges
    return [(u, v, int(rng.lognormvariate(1, 1.5)) + 1) for u, v in edges]


@every_method
@given(data=st.data())
def test_against_the_literal_definition(method, data):
    network = data.draw(networks(9 if method == "mst" else 16))
    expected = getattr(literal, method)(network)
    if expected is None:
        with pytest.raises(ns.InputError, match="no doubly stochastic scaling"):
            ns.backbone(network, method)
        return
    ours = found(network, method, "p_value" if method in BY_P_VALUE else "score")
    assert ours == pytest.approx({e: x for e, x in expected.items() if x > -math.inf}, rel=1e-8)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("method", ["hss", "metric", "ultrametric", "doubly_stochastic"])
def test_searches_on_a_larger_graph(method, directed):
    network = from_edges(heavy_tailed(90, directed), directed).to_networkx()
    for *_, values in network.edges(data=True):
        values["weight"] = int(values["weight"])
    assert found(network, method) == pytest.approx(getattr(literal, method)(network), rel=1e-7)


@settings(max_examples=40)
@given(networks(), st.sampled_from([0.01, 0.25, 4, 100]))
def test_other_urns(network, a):
    assert found(network, "polya", "p_value", a=a) == pytest.approx(
        literal.polya(network, a=a), rel=1e-7
    )


@pytest.mark.parametrize(("a", "tolerance"), [(1, 1e-6), (0.2, 1e-3), (3, 1e-3)])
def test_an_urn_of_many_draws(a, tolerance):
    weights = [3, 900, 12_000, 30_000, 70_000]
    ours = found(from_edges((0, n + 1, w) for n, w in enumerate(weights)), "polya", "p_value", a=a)
    chances = stats.betabinom.pmf(np.arange(sum(weights) + 1), sum(weights), 1 / a, 4 / a)
    assert list(ours.values()) == pytest.approx([chances[w:].sum() for w in weights], rel=tolerance)


def test_a_p_value_too_small_for_a_float_still_ranks_its_edge():
    edges = [(2 * n, 2 * n + 1, 1000 + n) for n in range(10)]
    scores = list(found(from_edges(edges), "mlf").values())
    total, weight = sum(w for *_, w in edges), 1000
    tail = stats.binom.logpmf(np.arange(weight, 2000), total, weight**2 / 2 / total**2)
    assert scores[0] == pytest.approx(-np.logaddexp.reduce(tail) / math.log(10), rel=1e-6)
    assert scores == sorted(set(scores))


def test_reference_counts():
    network = nx.les_miserables_graph()
    assert ns.backbone(network).keep(min_score=1.64).num_edges == 195
    assert ns.backbone(network, "disparity").keep(alpha=0.05).num_edges == 9


@needs_data
def test_reference_counts_of_the_country_space():
    graph = ns.read_graph(DATA / "weighted" / "country_space_1998_2000.csv.gz")
    assert ns.backbone(graph).keep(min_score=1.64).num_edges == 3472
    assert ns.backbone(graph, "disparity").keep().num_edges == 244


def test_disparity_against_networkit():
    networkit = pytest.importorskip("networkit")
    edges, theirs = heavy_tailed(), networkit.Graph(150, weighted=True)
    for edge in edges:
        theirs.addEdge(*edge)
    theirs.indexEdges()
    weights = [0.0] * len(edges)
    for u, v, weight in edges:
        weights[theirs.edgeId(u, v)] = weight
    scores = networkit.sparsification.MultiscaleScore(theirs, weights).run().scores()
    for (u, v), p_value in found(from_edges(edges), "disparity", "p_value").items():
        assert p_value == pytest.approx(1 - scores[theirs.edgeId(u, v)], abs=1e-12)


@every_method
def test_huge_integers_are_as_good_as_floats(method):
    table = pl.DataFrame(heavy_tailed(), ["source", "target", "weight"], orient="row")
    table = table.with_columns(pl.col("weight") * 1000 + 10**9)
    whole, real = (ns.backbone(t, method) for t in (table, table.cast({"weight": pl.Float64})))
    assert whole.scores.equals(real.scores)
    assert whole.scores["score"].is_finite().all()
    if method == "nc":
        total = 2 * table["weight"].sum()
        strengths = dict(ns.as_graph(table).to_networkx().degree(weight="weight"))
        for u, v, weight, score, _ in whole.scores.head(20).rows():
            assert score == pytest.approx(
                literal.exact_z(weight, strengths[u], strengths[v], total)
            )


@every_method
@pytest.mark.parametrize("directed", [False, True])
def test_names_and_the_order_of_rows_change_no_score(method, directed):
    rng = random.Random(1)
    edges = [(u, v, w / 7) for u, v, w in heavy_tailed(directed=directed)]
    names = {node: f"{rng.random()}" for node in range(150)}
    rows = [(names[u], names[v], w) for u, v, w in rng.sample(edges, len(edges))]
    rows = [(v, u, w) if not directed and rng.random() < 0.5 else (u, v, w) for u, v, w in rows]
    before, after = (
        found(
            ns.as_graph(
                pl.DataFrame(r, ["source", "target", "weight"], orient="row"), directed=directed
            ),
            method,
        )
        for r in (edges, rows)
    )
    after |= {} if directed else {(v, u): score for (u, v), score in after.items()}
    renamed = {(u, v): after[names[u], names[v]] for u, v in before}
    assert renamed == (pytest.approx(before, rel=2e-9) if method == "doubly_stochastic" else before)


@every_method
@pytest.mark.parametrize("size", [3, 4])
def test_a_uniform_cycle_has_equal_scores(method, size):
    edges = [(node, (node + 1) % size, 0.1) for node in range(size)]
    assert len(set(found(from_edges(edges), method).values())) == 1


@every_method
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "a b 1\na c 2\na d 3",
        "a b 5",
        "a b 2\nc d 3",
        "a b 0\nb c 1",
        "a b 0",
        "a a 4",
        "a a 4\na b 1",
        "a b 1\na b 2\nb c 1",
        "a b 0.001",
    ],
)
def test_degenerate_graphs(method, directed, text, tmp_path):
    (tmp_path / "g.txt").write_text(f"source target weight\n{text}\n")
    graph = ns.read_graph(tmp_path / "g.txt", directed=directed)
    try:
        result = ns.backbone(graph, method)
    except ns.InputError as error:
        assert "no doubly stochastic scaling" in str(error)  # noqa: PT017
        return
    assert result.scores[:, :3].equals(graph.edges)
    assert not result.scores["score"].is_nan().any()
    assert result.scores["p_value"].is_between(0, 1).all()
    real = graph.edges.filter(pl.col("source") != pl.col("target"), pl.col("weight") > 0)
    assert result.keep(fraction=1).edges.equals(real)
    assert result.keep(min_score=-math.inf).edges.equals(real)


@pytest.mark.parametrize("method", ["disparity", "polya", "lans"])
def test_an_arc_that_only_its_target_finds_significant_is_kept(method):
    edges = [("a", "hub", 500), ("a", "b", 900), *((n, "hub", 1) for n in "cdefgh")]
    assert ("a", "hub", 500) in ns.backbone(from_edges(edges, True), method).keep().edges.rows()


@every_method
def test_negative_weights_are_refused_by_name(method):
    with pytest.raises(ns.InputError, match=r"negative weights.*'b' to 'c' has weight -2"):
        ns.backbone(from_edges([("a", "b", 1), ("b", "c", -2)]), method)


@needs_data
def test_signed_ratings_are_refused():
    graph = ns.read_graph(DATA / "graphs" / "soc-sign-bitcoinotc.csv.gz", directed=True, weight=2)
    with pytest.raises(ns.InputError, match=r"negative weights \(3,563 here"):
        ns.backbone(graph)


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (nx.star_graph(50_000), "cannot each be paired"),
        (nx.path_graph(50_000), "would have to weigh nothing"),
        (nx.path_graph(3, nx.DiGraph), "0 has no incoming edge"),
    ],
)
def test_why_there_is_no_scaling(network, cause):
    with pytest.raises(ns.InputError, match=cause):
        ns.backbone(network, "doubly_stochastic")


@pytest.mark.parametrize("method", ["nc", "mlf"])
def test_a_bipartite_graph_is_scored_as_arcs_from_one_side(method):
    network = nx.davis_southern_women_graph()
    arcs = nx.create_empty_copy(nx.DiGraph(network), with_data=False)
    arcs.add_edges_from(network.edges)
    assert found(network, method) == found(arcs, method) != found(network, method, bipartite=False)
    assert found(nx.Graph(arcs), method, bipartite=True) == found(arcs, method)
    with pytest.raises(ns.InputError, match="not bipartite"):
        ns.backbone(social(), method, bipartite=True)


def test_sampled_roots_are_within_their_bound():
    graph = from_edges([*heavy_tailed(1500), ("x", "y", 1)])
    exact, sampled = ns.backbone(graph, "hss"), ns.backbone(graph, "hss", roots=300, seed=1)
    errors = (sampled.scores["score"] - exact.scores["score"]).to_numpy()
    assert 0 < np.abs(errors).max() < sampled.error_bound < 0.15
    assert abs(errors.mean()) < 0.002
    assert exact.error_bound == errors[-1] == 0


def test_a_long_thin_graph_is_scaled():
    rng = random.Random(1)
    graph = from_edges((u, v, rng.randint(1, 999)) for u, v in nx.ladder_graph(5000).edges)
    scores = ns.backbone(graph, "doubly_stochastic").scores["score"].to_numpy()
    sums = np.bincount(np.append(graph.sources, graph.targets), np.tile(scores, 2))
    assert sums == pytest.approx(1, abs=1e-8)
