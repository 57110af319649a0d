"""Python and the command find the weights by one rule."""

import json
from pathlib import Path

import igraph
import networkx as nx
import pandas as pd
import polars as pl
import pytest

import netsonde as ns

WEIGHTED = ns.as_graph(nx.les_miserables_graph()).edges
TABLE = WEIGHTED.rename({"weight": "n"})
REPEATED = pl.DataFrame(
    {"source": [*"aabc"], "target": [*"bbcd"], "n": [1, 99, 20, 30], "next": [1, 99, 20, 30]}
)
FORMS = {
    "polars": lambda: TABLE,
    "pandas": lambda: pd.DataFrame(TABLE.to_dict(as_series=False)),
    "path": lambda: "n.csv",
    "graph": lambda: ns.read_graph("n.csv"),
    "networkx": lambda: nx.Graph((u, v, {"n": n}) for u, v, n in TABLE.rows()),
    "igraph": lambda: igraph.Graph.TupleList(TABLE.rows(), edge_attrs="n"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.write_csv("n.csv")
    WEIGHTED.write_csv("weight.csv")


@pytest.mark.parametrize("form", FORMS)
def test_weights_under_another_name_must_be_named(form):
    given, kept = FORMS[form](), ns.backbone(WEIGHTED).keep()
    for function in (
        lambda graph, **more: ns.backbone(graph, **more).keep().total_weight,
        lambda graph, **more: ns.compare_backbones(graph, ["nc"], **more).rows(),
        lambda graph, **more: ns.measure_backbone(kept, graph, later=graph, **more),
    ):
        with pytest.raises(ns.InputError, match="such as weight='n', or give weight=False"):
            function(given)
        assert function(given, weight="n") == function(WEIGHTED)
        assert function(ns.as_graph(given, weight="n"), weight="n") == function(WEIGHTED)
        assert function(given, weight=False) == function(TABLE.drop("n"))
        assert function(ns.as_graph(given, weight=False)) == function(TABLE.drop("n"))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("times", "1 2 3"),
        ("n", "-1 2 3"),
        ("n", ".5 .25 1e-3"),
        ("n", "<5 12 30"),
        ("n", "NA NA 3"),
        ("trade value", "1 2 3"),
    ],
)
def test_numbers_of_any_look_are_noticed(command, name, cells):
    pl.DataFrame({"source": [*"abc"], "target": [*"bcd"], name: cells.split()}).write_csv("g.csv")
    with pytest.raises(ns.InputError, match=f"weight='{name}'"):
        ns.backbone("g.csv")
    status, _, notes = command("backbone g.csv")
    assert status == 2
    assert f"--weight {name!r}, or" in notes or f"--weight {name}, or give --weight none" in notes


def test_a_column_without_a_name_is_noticed():
    Path("g.txt").write_text("1 2 7\n2 3 8\n")
    with pytest.raises(ns.InputError, match="Name the weights"):
        ns.backbone(ns.read_graph("g.txt", columns=[0, 1]))


@pytest.mark.parametrize(
    "text",
    [
        "source,target,id,year,kind\na,b,1,2001,x\nb,c,2,2002,y\n",
        "% sym unweighted\n1 2 1 1100000000\n2 3 1 1200000000\n",
    ],
)
def test_other_columns_need_no_choice(text):
    Path("g.txt").write_text(text)
    assert ns.backbone("g.txt").scores["weight"].to_list() == [1, 1]


def test_the_choice_of_no_weights_lasts():
    graph = ns.as_graph(TABLE, weight=False)
    assert ns.backbone(ns.as_graph(graph, directed=True)).num_edges == 508
    assert ns.backbone(ns.backbone(graph).keep(edges=9)).num_edges == 9
    people = pl.DataFrame({"id": ["Valjean"], "age": [50]})
    assert ns.backbone(ns.read_graph("n.csv", weight=False, attributes=people)).num_edges == 254


@pytest.mark.parametrize(
    ("weight", "expected"),
    [("n", [100, 20, 30]), (2, [100, 20, 30]), ("count", [2, 1, 1]), (False, [1, 1, 1])],
)
def test_weight_means_the_same_everywhere(command, weight, expected):
    REPEATED.write_csv("g.csv")
    command(f"backbone g.csv --weight {weight or 'none'} --scores s.csv")
    for table in (
        ns.as_graph(REPEATED, weight=weight).edges,
        ns.backbone("g.csv", weight=weight).scores,
        pl.read_csv("s.csv"),
    ):
        assert table["weight"].to_list() == expected


@pytest.mark.parametrize("weight", ["n", "count"])
def test_no_weights_are_taken_from_rows_that_were_merged(weight):
    graph = ns.as_graph(REPEATED)
    for merged in graph, ns.as_graph(graph, directed=True), graph.with_edges(graph.sources >= 0):
        with pytest.raises(ns.InputError, match="read the file again"):
            ns.backbone(merged, weight=weight)


def test_weight_takes_no_values():
    with pytest.raises(ns.InputError, match="name or position"):
        ns.backbone(ns.as_graph(TABLE), weight=TABLE["n"].to_numpy())


def test_the_next_period_needs_its_weights_named_too(command):
    with pytest.raises(ns.InputError, match="weight='n'"):
        ns.compare_backbones("weight.csv", later="n.csv")
    assert "--weight n," in command("backbone weight.csv --later n.csv")[2]
    out = command("backbone n.csv --weight n --later n.csv --json")[1]
    assert json.loads(out)["stability"] == pytest.approx(1)


def test_a_later_column_adds_up_like_the_weights():
    found = ns.measure_backbone(REPEATED, REPEATED, weight="n", later="next", truth=REPEATED)
    assert (found["stability"], found["recovery"]) == (1, 1)


def test_a_change_of_direction_hides_no_negative_row():
    graph = ns.as_graph(REPEATED.with_columns(n=pl.col("n") - 2), weight="n")
    with pytest.raises(ns.InputError, match="negative weights"):
        ns.backbone(ns.as_graph(graph, directed=True))


def test_a_table_takes_the_direction_of_the_network():
    graph = ns.as_graph(WEIGHTED, directed=True)
    assert ns.measure_backbone(WEIGHTED.head(127), graph)["fraction"] == 0.5


def test_closeness_reads_no_weights(command):
    Path("g.csv").write_text("source,target,weight\na,b,\nb,c,strong\n")
    table, out = pl.read_csv("g.csv"), command("closeness g.csv --group a --json")[1]
    for given in "g.csv", table, ns.pack_edges(table, "g.nse"):
        assert ns.group_closeness(given, "a").value == json.loads(out)["value"]
