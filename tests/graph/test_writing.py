import csv
import os
import signal
import subprocess
import sys

import igraph
import networkx as nx
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

import netsonde as ns

from support.files import contents
from support.networks import from_edges, social

AWKWARD = [
    "007",
    "NA",
    "=1+1",
    "'=x",
    "@a",
    "-5",
    "# a",
    "#b",
    " c",
    "a,b",
    'q"',
    "<i>&amp;",
    "source",
]
texts = st.sampled_from(AWKWARD) | st.text(
    "ab1 ,;|\t\n\r\"'#=<&é\x85😀", min_size=1, max_size=4
).filter(str.strip)


def again(graph, path):
    files = graph.write(path)
    tables = [file for file in files if ".nodes." in file.name]
    return ns.read_graph(path, attributes=tables[0] if tables else None)


@pytest.mark.slow
@pytest.mark.parametrize(
    "suffix", ["graphml", "gexf", "gml", "csv", "tsv", "parquet", "csv.gz", "edges"]
)
@given(
    edges=st.lists(
        st.tuples(texts, texts, st.floats(-1e300, 1e300), texts), min_size=1, max_size=4
    ),
    lone=st.lists(texts, max_size=2),
    directed=st.booleans(),
)
def test_what_is_written_reads_back_equal(tmp_path, suffix, edges, lone, directed):
    network = nx.DiGraph() if directed else nx.Graph()
    for source, target, weight, text in edges:
        network.add_edge(source, target, weight=weight, note=f"{text}x")
        network.add_node(source, size=len(text), about=f"{text}x")
    network.add_nodes_from(lone)
    graph = ns.as_graph(network)
    assert contents(again(graph, tmp_path / f"g.{suffix}")) == contents(graph)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("kind", ["graphml", "gexf", "gml"])
def test_networkx_reads_it(tmp_path, kind, directed):
    network = social(30, directed=directed, weighted=True).to_networkx()
    network.add_edge('<é & "x">', "a\nb", weight=1e-30, kind="=1")
    network.add_node("alone", bot=True, age=3, score=float("inf"))
    ns.as_graph(network).write(tmp_path / f"g.{kind}")
    theirs = getattr(nx, f"read_{kind}")(tmp_path / f"g.{kind}")
    for data in [*theirs.nodes.values(), *theirs.edges.values()]:
        data.pop("label", None), data.pop("id", None)
    assert theirs.is_directed() == directed
    assert (theirs.nodes, theirs.adj) == (network.nodes, network.adj)


@pytest.mark.parametrize("directed", [False, True])
def test_formats_without_attributes_get_a_table_beside_them(tmp_path, directed):
    graph = social(30, directed=directed, weighted=True)
    assert contents(again(graph, tmp_path / "g.net")) == contents(graph)
    theirs = igraph.Graph.Read_Pajek(str(tmp_path / "g.net"))
    assert (theirs.is_directed(), sum(theirs.es["weight"])) == (directed, graph.total_weight)
    numbered = again(graph, tmp_path / "m.mtx")
    assert numbered.nodes.drop("id").rows() == graph.nodes.rows()
    assert (scipy.io.mmread(tmp_path / "m.mtx", spmatrix=False) != graph.to_scipy()).nnz == 0


def test_no_cell_runs_as_a_formula(tmp_path):
    network = nx.Graph([("=A1", "@b", {"+c": "-2+3", "n": -2}), ("\t=x", "-5")])
    ns.as_graph(network).write(tmp_path / "g.csv")
    with (tmp_path / "g.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["source", "target", "'+c", "n"],
            ["'=A1", "'@b", "'-2+3", "-2"],
            ["'\t=x", "-5", "", ""],
        ]


@pytest.mark.parametrize(
    ("name", "edge", "message"),
    [
        ("g.graphml", ("a\x01", "b"), "XML cannot hold"),
        ("g.net", ('a"', "b"), "Pajek cannot hold"),
        ("g.csv", (7, "7"), "both be written"),
        ("g.xlsx", (1, 2), "Cannot tell a format"),
    ],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, name, edge, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(ns.InputError, match=message):
        from_edges([edge]).write(tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml", "csv", "parquet", "net", "mtx"])
def test_a_graph_without_edges(tmp_path, suffix):
    network = nx.Graph()
    network.add_nodes_from([1, 2])
    assert contents(again(ns.as_graph(network), tmp_path / f"g.{suffix}")) == (
        False,
        {"1": {}, "2": {}},
        {},
    )


@pytest.mark.parametrize("suffix", ["gml", "csv", "edges"])
def test_attributes_are_not_taken_for_a_direction_or_a_weight(tmp_path, suffix):
    graph = ns.as_graph(nx.Graph([(1, 2, {"type": "directed", "value": 5})]))
    assert contents(again(graph, tmp_path / f"g.{suffix}")) == contents(graph)


@pytest.mark.parametrize("name", ["g.csv", "g.net", "g.mtx"])
def test_a_table_of_ones_own_beside_the_file_is_never_replaced(tmp_path, name, caplog):
    own, text = tmp_path / "g.nodes.csv", "id,team,party\nn1,a,green\n"
    own.write_text(text)
    for _ in "before the file exists", "after":
        with pytest.raises(ns.InputError, match=r"would replace .*g\.nodes\.csv"):
            social().write(tmp_path / name)
        assert from_edges([(1, 2)]).write(tmp_path / name) == [tmp_path / name]
        assert own.read_text() == text
    assert "g.nodes.csv is left as it was" in caplog.text


@pytest.mark.parametrize("name", ["g.csv", "g.net", "g.mtx", "g.parquet", "g.txt.gz"])
def test_an_export_can_be_made_again(tmp_path, name):
    assert social(20).write(tmp_path / name) == social(30).write(tmp_path / name)
    assert again(social(30), tmp_path / name).nodes["team"].count() == 30


@pytest.mark.parametrize("suffix", ["net", "mtx"])
@given(
    st.lists(st.tuples(texts, texts, st.floats(1e-300, 1e300)), min_size=1, max_size=4),
    st.booleans(),
)
def test_numbered_formats_read_back_equal_or_are_refused(tmp_path_factory, suffix, edges, directed):
    network = nx.DiGraph() if directed else nx.Graph()
    network.add_weighted_edges_from(edges)
    graph, refusal = ns.as_graph(network), ""
    try:
        read = again(graph, tmp_path_factory.mktemp("numbered") / f"g.{suffix}")
    except ns.InputError as error:
        refusal = str(error)
    if refusal:
        assert "Pajek cannot hold" in refusal
    else:
        assert read.directed == directed
        assert (read.to_scipy() != graph.to_scipy()).nnz == 0
        names = read.nodes["name" if suffix == "mtx" else "id"]
        assert suffix == "mtx" or names.cast(str).to_list() == graph.nodes["id"].to_list()


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
@given(st.lists(st.tuples(texts, texts, texts), min_size=1, max_size=4))
def test_no_text_at_all_runs_as_a_formula(tmp_path_factory, suffix, edges):
    network = nx.Graph((u, v, {name: name}) for u, v, name in edges if name != "source")
    for file in ns.as_graph(network).write(tmp_path_factory.mktemp("cells") / f"g.{suffix}"):
        with file.open(newline="", encoding="utf-8") as lines:
            rows = list(csv.reader(lines, delimiter="," if suffix == "csv" else "\t"))
        risky = {cell for row in rows for cell in row if cell.lstrip()[:1] in set("=+@-")}
        assert risky <= {"-5"}


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_signal_in_mid_write_leaves_no_part_file(tmp_path):
    program = """
import pathlib, signal
from netsonde.graph.write import replace_files
replace_files({pathlib.Path("g.csv"): (signal.raise_signal(signal.SIGTERM) for _ in "x")})
"""
    ended = subprocess.run([sys.executable, "-c", program], cwd=tmp_path)
    assert (ended.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])
