import json
import random
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import stats

import netsonde as ns

from support import literal
from support.networks import edge_set, from_edges, social

MISERABLES = ns.as_graph(nx.les_miserables_graph())


def test_a_cut_keeps_labels_weights_and_attributes():
    network = social(weighted=True).to_networkx()
    nx.set_edge_attributes(network, {edge: "+".join(edge) for edge in network.edges}, "label")
    result = ns.backbone(network)
    kept = result.keep(edges=40).to_networkx()
    assert dict(kept.nodes(data=True)) == dict(network.nodes(data=True))
    assert all(values == network.edges[u, v] for u, v, values in kept.edges(data=True))
    assert {*map(frozenset, kept.edges)} == {
        *map(frozenset, result.scores.top_k(40, by="score")[:, :2].rows())
    }
    assert result.keep(fraction=0.25).num_edges == round(network.number_of_edges() / 4)


@pytest.mark.parametrize(("method", "tests"), [("nc", 1), ("disparity", 2)])
@pytest.mark.parametrize("alpha", [0.05, 0.9])
def test_corrections(method, tests, alpha):
    result = ns.backbone(ns.planted_backbone(0.02, 60, seed=1)[0], method)
    p_values = np.sort(result.scores["p_value"]) * tests
    count, ranks = len(p_values), np.arange(1, len(p_values) + 1)
    expected = {
        "bonferroni": np.sum(p_values < alpha / count),
        "holm": np.argmin(p_values < alpha / ranks[::-1]),
        "fdr": ranks[p_values < alpha * ranks / count].max(),
        "fdr_dependent": ranks[p_values < alpha * ranks / count / np.sum(1 / ranks)].max(),
    }
    assert {
        name: result.keep(alpha=alpha, correction=name).num_edges for name in expected
    } == expected
    assert expected["bonferroni"] < expected["fdr"]


@pytest.mark.parametrize(
    ("method", "cut"), [("naive", {"edges": 4}), ("mst", {}), ("mst", {"edges": 5})]
)
def test_ties_are_broken_by_a_stated_rule_whatever_the_order_of_rows(method, cut):
    edges = [(u, v, 1 + (u == 4)) for u, v in nx.complete_graph(6).edges]
    kept = [
        ns.backbone(from_edges(random.Random(seed).sample(edges, 15)), method).keep(**cut)
        for seed in range(5)
    ]
    expected = {(4, 5), (0, 1), (0, 2), (0, 3), (0, 4)} - ({(0, 4)} if method == "naive" else set())
    assert all(edge_set(graph) == {*map(frozenset, expected)} for graph in kept)
    assert "the heavier first, then by the order of their ends' ids" in kept[0].notes[0]


def test_the_forest_is_a_maximum_one():
    kept = ns.backbone(MISERABLES, "mst").keep()
    assert nx.is_tree(kept.to_networkx())
    assert kept.total_weight == nx.maximum_spanning_tree(MISERABLES.to_networkx()).size("weight")
    network = nx.DiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 2}), (1, 2, {"weight": 1})])
    assert edge_set(ns.backbone(network, "mst").keep()) in literal.maximum_forests(network)


def test_doubly_stochastic_cuts_where_the_network_would_fall_apart():
    result = ns.backbone(ns.planted_backbone(0.2, 30, seed=1)[0], "doubly_stochastic")
    kept = result.keep()
    assert nx.is_connected(kept.to_networkx())
    assert not nx.is_connected(result.keep(edges=kept.num_edges - 1).to_networkx())


def test_an_empty_backbone_is_explained(caplog):
    assert "All weights are equal" in ns.backbone(nx.cycle_graph(9), "disparity").keep().notes[0]
    assert "the highest score is 31" in ns.backbone(MISERABLES, "naive").keep(min_score=99).notes[0]
    assert caplog.text.count("The backbone is empty") == 2


@pytest.mark.parametrize(
    ("method", "cut", "message"),
    [
        ("hss", {"alpha": 0.05}, "no p-values"),
        ("naive", {}, "no cut of their own"),
        ("nc", {"alpha": 0.05, "edges": 3}, "only one"),
        ("nc", {"fraction": 10}, "at most 1"),
        ("nc", {"edges": 3, "correction": "fdr"}, "applies to alpha"),
        ("nc", {"min_score": float("nan")}, "must be a number"),
    ],
)
def test_wrong_cuts(method, cut, message):
    with pytest.raises(ns.InputError, match=message):
        ns.backbone(MISERABLES, method).keep(**cut)


def test_the_planted_backbone():
    graph, truth = ns.planted_backbone(0.2, seed=1)
    assert (graph.num_edges, truth.num_edges) == (19_900, pytest.approx(300, abs=20))
    true = truth.to_networkx()
    shares = {True: [], False: []}
    for u, v, weight in graph.edges.rows():
        shares[true.has_edge(u, v)].append(weight / (true.degree[u] + true.degree[v]))
    assert stats.kstest(shares[True], "uniform", (0.2, 0.8)).pvalue > 0.01
    assert stats.kstest(shares[False], "uniform", (0, 0.2)).pvalue > 0.01


def test_the_four_measures():
    rng = np.random.default_rng(1)
    graph, truth = ns.planted_backbone(0.3, 40, seed=1)
    table = graph.edges.with_columns(
        size=graph.weights * rng.lognormal(size=780) * 1e12, near=rng.random(780)
    )
    later = graph.edges.with_columns(weight=graph.weights * rng.lognormal(size=780)).sample(
        600, seed=1
    )
    kept = ns.backbone(table).keep(edges=25)
    swapped = later.select(source="target", target="source", weight="weight")
    found = ns.measure_backbone(
        kept, table, truth=truth, covariates=["log(size)", "near"], later=swapped
    )

    def fit(rows):
        predictors = np.stack([np.ones(rows.height), rows["size"].log(), rows["near"]], axis=1)
        outcome = np.log(rows["weight"].to_numpy() + 1)
        return 1 - np.linalg.lstsq(predictors, outcome)[1][0] / outcome.var() / len(outcome)

    then = kept.edges.join(later, ["source", "target"], "left").fill_null(0)
    assert found == pytest.approx(
        {
            "edges": 25,
            "fraction": 25 / 780,
            "weight_share": kept.total_weight / graph.total_weight,
            "coverage": 1 - nx.number_of_isolates(kept.to_networkx()) / 40,
            "recovery": len(edge_set(kept) & edge_set(truth))
            / len(edge_set(kept) | edge_set(truth)),
            "quality": fit(kept.edges) / fit(table),
            "stability": stats.spearmanr(then["weight"], then["weight_right"]).statistic,
        }
    )


def test_comparing_goes_on_past_a_method_that_cannot_run():
    table = ns.compare_backbones(MISERABLES, fractions=[0.5])
    assert "no doubly stochastic scaling" in table.filter(method="doubly_stochastic")["note"].item()
    assert set(table.filter(cut="fraction")["edges"]) == {127}
    assert table.filter(method="mst")["edges", "coverage"].rows() == [(76, 1)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edges = MISERABLES.edges
    edges.with_columns(
        next=pl.col("weight") % 7, size=pl.col("weight") + pl.int_range(254)
    ).write_csv("g.csv")


@pytest.mark.usefixtures("folder")
def test_the_command(command):
    status, out, _ = command(
        "backbone g.csv --min-score 1.64 --out b.graphml --scores s.csv --json"
    )
    assert (status, json.loads(out)["num_edges"]) == (0, 195)
    assert nx.read_graphml("b.graphml").number_of_edges() == 195
    assert pl.read_csv("s.csv").columns == ["source", "target", "weight", "score", "p_value"]
    assert "9 of 254" in command("backbone g.csv --method disparity")[1]
    assert "is empty" in command("backbone g.csv --method disparity --alpha 1e-9")[2]
    for wrong in (
        "--out g.csv",
        "--method hss --option root=3",
        "--alpha 0.1 --edges 3",
        "--later nope",
    ):
        assert command(f"backbone g.csv {wrong}")[:2] == (2, "")


@pytest.mark.usefixtures("folder")
def test_the_command_compares(command):
    line = "backbone g.csv --compare --covariates log(size) --later next --plot c.png --out c.csv"
    status, out, _ = command(line)
    assert status == 0
    assert {"quality", "stability", "coverage", "hss", "polya"} <= set(out.split())
    assert Path("c.png").read_bytes().startswith(b"\x89PNG")
    assert pl.read_csv("c.csv")["method"].n_unique() == 11


@pytest.mark.usefixtures("folder")
def test_repeated_rows_hide_neither_a_later_weight_nor_a_negative_one(command):
    rows = "source,target,weight,next\na,b,1,1\na,b,99,99\nb,c,20,20\nc,d,30,30\n"
    Path("m.csv").write_text(rows)
    Path("true.csv").write_text("source,target,weight\na,b,1\nb,c,0\n")
    out = command("backbone m.csv --method naive --edges 3 --later next --truth true.csv --json")[1]
    assert (json.loads(out)["stability"], json.loads(out)["recovery"]) == (1, 1 / 3)
    graph = ns.read_graph("m.csv")
    with pytest.raises(ns.InputError, match="read the file again"):
        ns.measure_backbone(graph, graph, later="next")
    Path("m.csv").write_text(rows + "c,b,-3,1\n")
    assert "negative weights" in command("backbone m.csv")[2]


def test_a_constant_covariate_explains_nothing():
    table = MISERABLES.edges.with_columns(same=0.1)
    assert (
        ns.measure_backbone(ns.backbone(table).keep(), table, covariates="same")["quality"] is None
    )
