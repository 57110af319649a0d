import gzip
import subprocess
import sys

import networkx as nx
import numpy as np
import polars as pl
import pytest

import netsonde as ns
from netsonde.closeness import edge_file, packing, text

PAIRS = np.random.default_rng(1).integers(300, size=(3000, 2)).tolist()


def rows(form):
    return "".join(form.format(*pair) for pair in PAIRS)


TEXTS = {
    "plain": rows("{} {}\n"),
    "snap": "# Directed graph: x\n# FromNodeId\tToNodeId\n" + rows("{}\t{}\r\n"),
    "konect": "% asym unweighted\n" + rows("{} {} 1\n") + "% the end",
    "named": "date,to,from\n" + rows("2020,u{},é{}\n"),
    "row names": ",a,b\n" + rows("{0},n{0},n{1}\n"),
    "text late": rows("{},{}\n") + "007,7\n-1,x\n",
    "sparse": rows("{}000000007;-{}1\n"),
    "quoted": "source,target\n" + rows('"a,\n{}",b{}\n'),
    "gephi": "Source,Target,Type\n" + rows("{},{},Directed\n"),
    "networkx": rows("{} {} {{'weight': 2}}\n"),
    "loops": "1 1\n2 2\n",
}


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(text, "PIECE_BYTES", 7000)
    monkeypatch.setattr(packing, "BATCH_ARCS", 500)


def steps(lists):
    tails = lists.ids.gather(np.repeat(np.arange(len(lists.ids)), np.diff(lists.offsets)))
    return sorted(zip(tails, lists.ids.gather(lists.neighbors), strict=True))


@pytest.mark.parametrize("directed", [None, True, False])
@pytest.mark.parametrize("name", TEXTS)
def test_packing_in_pieces_gives_the_graph_that_is_read_whole(
    name, directed, tmp_path, small_pieces
):
    source, data = tmp_path / "edges", TEXTS[name].encode()
    source.write_bytes(gzip.compress(data) if directed else data)
    graph = ns.read_graph(source, directed=directed).to_networkx()
    packed = edge_file.mapped(ns.pack_edges(source, tmp_path / "e.nse", directed=directed))
    assert packed.directed == graph.is_directed()
    assert sorted(packed.ids) == sorted(graph)
    assert steps(packed) == sorted((u, v) for u in graph for v in graph[u] if u != v)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["e.nse", "edges"]


def test_a_packed_graph_keeps_isolated_nodes_and_one_direction(tmp_path):
    graph = nx.gnm_random_graph(60, 50, seed=1, directed=True)
    path = ns.pack_edges(graph, tmp_path / "e.nse", reverse=True)
    assert ns.choose_group(path, 60) == ns.choose_group(graph.reverse(), 60)
    with pytest.raises(ns.InputError, match="one direction"):
        ns.choose_group(path, 1, reverse=True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TEXTS["plain"].encode() + b"5\n", "line 3001: There is no node id"),
        (TEXTS["plain"].encode() + b"5 \xff\n", "line 3001: The text is not UTF-8"),
        (gzip.compress(TEXTS["plain"].encode(), mtime=0)[:-20], "cannot be read"),
        (TEXTS["gephi"].encode() + b"1,2,Undirected\n", "Only some"),
        (b"% bip unweighted\n1 1\n", "bipartite"),
        (b"*Vertices 2\n*Edges\n1 2\n", "Only an edge list"),
        (b"source,target\n", "no edges"),
        (b"", "empty"),
    ],
    ids=range(8),
)
def test_a_failed_packing_leaves_the_old_file(data, message, tmp_path, small_pieces):
    (tmp_path / "edges").write_bytes(data)
    (tmp_path / "e.nse").write_text("old")
    with pytest.raises(ns.InputError, match=message):
        ns.pack_edges(tmp_path / "edges", tmp_path / "e.nse")
    assert (tmp_path / "e.nse").read_text() == "old"
    assert len([*tmp_path.iterdir()]) == 2


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-1], "damaged"),
        (lambda data: data[:12], "damaged"),
        (lambda data: data[:16] + b"\x09" + data[17:], "damaged"),
        (lambda data: data[:48] + b"\x09" + data[49:], "damaged"),
        (lambda data: data[:-60] + data[-24:], "damaged"),
        (lambda data: data[:8] + b"\x02" + data[9:], "version 2"),
    ],
)
def test_a_damaged_edge_file_is_refused(spoil, message, tmp_path):
    path = ns.pack_edges(nx.path_graph(4), tmp_path / "e.nse")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ns.InputError, match=message):
        ns.choose_group(path, 1)


LIMITED = """
import re, resource, sys
import numpy as np
import netsonde as ns
from netsonde.closeness import packing, text

text.PIECE_BYTES, packing.BATCH_ARCS = 1 << 19, 1 << 17
ns.choose_group(ns.pack_edges("few.txt", "few.nse"), 2)
held = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (held + int(sys.argv[1]),) * 2)
path = ns.pack_edges("many.txt", "many.nse")
print(*ns.choose_group(path, 1, hops=1).group, ns.group_closeness(path, 9).value)
try:
    np.fromfile(path, np.uint8)
except MemoryError:
    print("too large to load")
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only there does the limit spare file maps")
def test_edges_need_not_fit_in_the_memory_left(tmp_path):
    nodes, spare = 20_000, 48 << 20
    sources, targets = np.random.default_rng(1).integers(nodes, size=(2, 8_000_000))
    sources[:nodes], targets[:nodes] = 77, np.arange(nodes)
    edges = pl.DataFrame({"source": sources, "target": targets})
    edges.write_csv(tmp_path / "many.txt")
    edges.tail(200_000).write_csv(tmp_path / "few.txt")
    run = subprocess.run(
        [sys.executable, "-c", LIMITED, str(spare)], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert (tmp_path / "many.nse").stat().st_size > spare
    near = len({9, *targets[sources == 9], *sources[targets == 9]})
    assert run.stdout == f"77 {near + (nodes - near) / 2}\ntoo large to load\n"
    for path in tmp_path.iterdir():
        path.unlink()
