import json
import os
import subprocess
import sys

import networkx as nx
import pytest

import netsonde as ns
from netsonde.durations import format_duration, parse_duration

from support import DATA, needs_data
from support.networks import social


@pytest.fixture
def run(tmp_path, monkeypatch, command):
    """Runs the command in a folder that holds edges.csv and edges.nodes.csv."""
    monkeypatch.chdir(tmp_path)
    social(weighted=True).write("edges.csv")
    return command


def in_a_new_process(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | environment
    )


def test_sample_is_the_same_crawl_as_in_python(run):
    status, out, notes = run(
        "sample edges.csv --attributes edges.nodes.csv --method rw --option restart=0.1 --api SPLL "
        "--simulate private=0.1 --start n3 --start n4 --time 1m --seed 5 --out s.graphml --json"
    )
    source = ns.simulate(ns.read_graph("edges.csv"), "SPLL", private=0.1)
    crawl = ns.sample(source, "rw", ["n3", "n4"], seconds=60, seed=5, restart=0.1)
    result = json.loads(out)
    assert status == 0
    for name in "explored", "calls", "seconds", "stop_reason":
        assert result[name] == getattr(crawl, name)
    written = nx.read_graphml("s.graphml")
    assert written.adj == crawl.graph.to_networkx().adj
    assert written.nodes["n3"].keys() == {"team", "crawl_status"}
    assert "Wrote s.graphml" in notes


def test_the_summary_says_why_it_stopped(run):
    _, out, _ = run("sample edges.csv --method bfs --nodes 500")
    assert "exhausted: nothing new can be reached" in out
    assert "120 explored" in out


def test_info(run):
    graph = social(weighted=True)
    result = json.loads(run("info edges.csv --json")[1])
    assert (result["num_edges"], result["total_weight"]) == (graph.num_edges, graph.total_weight)
    _, out, notes = run("info edges.csv --weight none --directed")
    assert "directed" in out
    assert "unweighted" in out
    assert "Weights ignored" in notes


def test_demo(run):
    status, out, _ = run("demo")
    assert status == 0
    assert {"nc", "bfs", "rw"} <= {line.split()[0] for line in out.splitlines() if line}


def test_a_strategy_from_the_working_folder(run, tmp_path):
    (tmp_path / "mine.py").write_text("def hop(c):\n    c.visit(c.visit(c.starts[0])[0])\n")
    assert json.loads(run("sample edges.csv --method mine:hop --json")[1])["num_explored"] == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("edges.csv --start nobody", "no node 'nobody'"),
        ("edges.csv --method bsf", "Did you mean 'bfs'"),
        ("edges.csv --weight size", "Unknown column 'size'"),
        ("edges.csv --within colour=red", "Unknown attribute 'colour'"),
        ("edges.csv --api SPXX", "SPLL"),
        ("edges.csv --api SPLL --method uvs", "needs random access"),
        ("edges.csv --time soon", "soon"),
        ("edges.csv --calls -1", "at least 0"),
        ("edges.csv --calls many", "--calls"),
        ("edges.csv --option seed=1", "not an option"),
        ("edges.csv --simulate page_size=x", "page_size"),
        ("edges.csv --out edges.csv", "overwrite"),
        ("edges.nodes.csv --out edges.net", "overwrite"),
        ("edges.csv --out nowhere/s.csv", "no folder"),
        ("negative.csv", "negative weights"),
        ("empty.csv", "empty.csv: The file is empty"),
        ("absent.csv", "absent.csv: No such file"),
    ],
)
def test_wrong_input_gets_a_message_and_writes_nothing(run, tmp_path, line, message):
    (tmp_path / "negative.csv").write_text("1,2,-1\n")
    (tmp_path / "empty.csv").touch()
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    status, out, notes = run(f"sample --out s.graphml {line}")
    assert (status, out) == (2, "")
    assert message in notes
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_ids_cannot_steer_the_terminal(run, tmp_path):
    (tmp_path / "e.csv").write_text("source,target\n\x1b[2Ja,\x1b[2Jb\n")
    _, out, notes = run("sample e.csv --method bfs")
    assert "\x1b" not in out + notes
    assert "\\x1b[2J" in out


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("90s", 90), ("1.5h", 5400), ("1h30m", 5400), ("2 days", 172_800)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds == parse_duration(format_duration(seconds))


def test_help_loads_nothing_heavy():
    imports = in_a_new_process("-X", "importtime", "-m", "netsonde", "sample", "--help").stderr
    assert not [name for name in ("numba", "polars", "scipy", "networkx") if name in imports]


@pytest.mark.slow
def test_only_the_first_run_compiles_and_only_what_it_uses(tmp_path):
    (tmp_path / "e.txt").write_text("1 2\n2 3\n")
    (tmp_path / "f.csv").write_text("source,target,weight\na,b,2\n")
    command, cache = ("-m", "netsonde", "sample", "--method", "bfs"), tmp_path / "cache"
    first = in_a_new_process(*command, tmp_path / "e.txt", NUMBA_CACHE_DIR=str(cache))
    kernels = sorted(cache.rglob("*.nbc"))
    other = tmp_path / "f.csv", "--directed", "--api", "SPLL", "--simulate", "private=0.01"
    second = in_a_new_process(*command, *other, NUMBA_CACHE_DIR=str(cache))
    assert "Compiling" in first.stderr
    assert "Compiling" not in second.stderr
    assert sorted(cache.rglob("*.nbc")) == kernels
    modules = {kernel.name.split(".cpython")[0].split(".")[-2] for kernel in kernels}
    assert modules == {"adjacency", "steps", "bfs"}


@pytest.mark.slow
@needs_data
def test_six_hours_of_brightkite(run):
    source = DATA / "graphs" / "soc-brightkite-lcc.txt.gz"
    status, out, _ = run(f"sample {source} --api SPLL --time 6h --seed 1 --out s.graphml --json")
    result, sample, whole = json.loads(out), nx.read_graphml("s.graphml"), nx.read_edgelist(source)
    assert (status, result["seconds"]) == (0, 6 * 3600)
    assert all(whole.has_edge(*edge) for edge in sample.edges)
    assert all(sample.degree[str(node)] == whole.degree[str(node)] for node in result["explored"])
