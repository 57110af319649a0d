import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netsonde as ns
from netsonde.graph import limits

from support.files import contents, read, rows

CLEAN = "source,target,weight\nZoë,Bo,1.5\nBo,Cy,2\n"
MEANT = [("Zoë", "Bo", 1.5), ("Bo", "Cy", 2)]


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def tarred(name, text):
    buffer, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(text.encode())
    with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
        archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned": "source  target\t weight\n  Zoë   Bo  1.5 \nBo\tCy 2\n",
    "padded": CLEAN.replace(",", " , "),
    "quoted": '"source","target","weight"\n"Zoë","Bo","1.5"\n"Bo","Cy","2"\n',
    "quoted and spaced": '"source", "target", "weight"\n"Zoë", "Bo", 1.5\n"Bo", "Cy", 2\n',
    "blank rows": "\n" + CLEAN.replace("5\n", "5\n,,\n\n") + "\n\n",
    "title": "Who knows whom, 2024\n\n" + CLEAN,
    "title with cells": "Who knows whom,,\n,,\n" + CLEAN,
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "trailing commas below": "source,target,weight\nZoë,Bo,1.5,\nBo,Cy,2,\n",
    "comments": "# made by hand\n" + CLEAN.replace("5\n", "5\n# more, to come\n"),
    "header in a comment": "# " + CLEAN,
    "header after a hash": "#" + CLEAN,
    "no header": CLEAN.split("\n", 1)[1],
    "two files joined": CLEAN.replace("5\n", "5\nsource,target,weight\n"),
    "other order": "Weight,To,From\n1.5,Bo,Zoë\n2,Cy,Bo\n",
    "pandas index": ",source,target,weight\n0,Zoë,Bo,1.5\n1,Bo,Cy,2\n",
    "r row names": '"source" "target" "weight"\n"1" "Zoë" "Bo" 1.5\n"2" "Bo" "Cy" 2\n',
    "networkx": "Zoë Bo {'weight': 1.5}\nBo Cy {'weight': 2}\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(**{"readme.html": "<p>", "x/e.csv": CLEAN, "__MACOSX/._e.csv": "?"}),
    "tar": tarred("x/out.x", CLEAN),
}


@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved(tmp_path, form):
    graph = read(tmp_path, SAVED[form])
    assert rows(graph) == MEANT
    assert graph.edges.columns == ["source", "target", "weight"]


@pytest.mark.parametrize(
    "ids",
    [
        [1, 2, 3],
        [10, 5_000_000_000, -7],
        ["007", "7", "8"],
        ["7", "8", "+7"],
        ["1", "2", "1.0"],
        ["1", "2", "-0"],
        ["NA", "null", "nan"],
        ["1", "2", str(2**63)],
        ["#metoo", "#blm", "%20"],
        ["@ann", "=1+1", "o'brien"],
    ],
)
@pytest.mark.parametrize("separator", ", \t")
@pytest.mark.parametrize("header", [True, False])
def test_ids_stay_as_given(tmp_path, ids, separator, header):
    edges = [(ids[0], ids[1]), (ids[1], ids[2]), (ids[2], ids[0])]
    lines = [("source", "target")] * header + edges
    assert rows(read(tmp_path, "".join(f"{a}{separator}{b}\n" for a, b in lines))) == edges


def test_an_odd_id_far_down_a_file_of_numbers(tmp_path):
    top = "".join(f"{node} {node + 1}\n" for node in range(5000))
    assert rows(read(tmp_path, top + "007 7\n"))[-2:] == [("4999", "5000"), ("007", "7")]
    assert rows(read(tmp_path, top + "#8 9\n  9   7 \n"))[-2:] == [(4999, 5000), (9, 7)]
    with pytest.raises(ns.InputError, match="line 5002: There is no node id"):
        read(tmp_path, top + "\n7\n")


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("a,b\nc,d\n", 2),
        ("u1,u2\nu3,u4\n", 2),
        ("ann,bo\nbo,cy\n", 2),
        ("ann bo\ncy di\n", 2),
        ("ann,bo\n", 1),
        ("person,friend\nann,bo\n", 1),
        ("node1,node2\nann,bo\n", 1),
        ("u,v\n1,2\n", 1),
        ("hunter,prey,times\nfox,hen,3\n", 1),
        ("protein1 protein2\nfox hen\n", 1),
        ("#metoo,#timesup,3\n#metoo,#blm,2\n#blm,#timesup,1\n1,2,3\n", 4),
        (",node_1,node_2\n5,10,11\n2,11,12\n", 2),
        ("fox,hen,3\nowl,rat,4\n", 2),
        ("hunter,prey\n" + "".join(f"fox,hen {n}\n" for n in range(60)), 60),
    ],
)
def test_header_or_edge(tmp_path, text, edges):
    assert read(tmp_path, text).num_edges == edges


def test_a_first_row_that_could_be_either_is_asked_about(tmp_path):
    text = "hunter,prey\nfox,hen\nowl,rat\n"
    with pytest.raises(ns.InputError, match=r"line 1: .*header=True"):
        read(tmp_path, text)
    assert [read(tmp_path, text, header=header).num_edges for header in (True, False)] == [2, 3]
    assert rows(read(tmp_path, text, columns=["prey", "hunter"]))[0] == ("hen", "fox")


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("1 2\n2 1\n1 2\n", {}, [(1, 2)]),
        ("1 2\n2 1\n1 2\n", {"weight": "count"}, [(1, 2, 3)]),
        ("1 2\n2 1\n1 2\n", {"weight": "count", "directed": True}, [(1, 2, 2), (2, 1, 1)]),
        ("1 2 5\n2 1 5\n2 3 1\n3 2 1\n", {}, [(1, 2, 5), (2, 3, 1)]),
        ("1 2 5\n2 1 5\n2 3 1\n3 2 2\n", {}, [(1, 2, 10), (2, 3, 3)]),
        ("1 2 5\n1 2 5\n", {}, [(1, 2, 10)]),
        ("1 2 5\n3 3 1\n", {"weight": False}, [(1, 2), (3, 3)]),
        ("1 2 0,5\n2 3 1,25\n", {}, [(1, 2, 0.5), (2, 3, 1.25)]),
        ("from,to,n\n1,2,5\n", {}, [(1, 2)]),
        ("from,to,n\n1,2,5\n", {"weight": "n"}, [(1, 2, 5)]),
        ("9,1,2,5\n", {"columns": [1, 2], "weight": 3}, [(1, 2, 5)]),
        ("id,node1,node2\n9,1,2\n", {}, [(1, 2)]),
        ("year,from_user,to_user\n2020,1,2\n", {}, [(1, 2)]),
        ("year,seller,buyer\n2020,1,2\n", {}, [(1, 2)]),
        ("1 1\n", {"bipartite": True}, [("left:1", "right:1")]),
        ("% sym unweighted\n1 2 1 1999\n", {}, [(1, 2)]),
        ("% bip positive\n1 1 4\n", {}, [("left:1", "right:1", 4)]),
    ],
)
def test_weights_and_repeats(tmp_path, text, options, edges):
    assert rows(read(tmp_path, text, **options)) == edges


@pytest.mark.parametrize(
    ("text", "directed"),
    [
        ("1 2\n", False),
        ("# Directed graph: x\n1 2\n", True),
        ("# Undirected graph: x\n1 2\n", False),
        ("% asym unweighted\n1 2\n", True),
        ("Source,Target,Type\n1,2,Directed\n", True),
        ("Source,Target,Type\n1,2,Directed\n2,3,\n", True),
        ("Source,Target,Type\n1,2,Undirected\n", False),
    ],
)
def test_a_declared_direction_is_believed(tmp_path, text, directed):
    assert read(tmp_path, text).directed == directed


def test_cells_with_separators_quotes_and_line_breaks(tmp_path):
    text = 'source,target,note\n"Doe, J"," pad ","two\n# lines"\n5" disk,"say ""hi""",\n'
    assert read(tmp_path, text).edges.drop("weight").rows() == [
        ("Doe, J", " pad ", "two\n# lines"),
        ('5" disk', 'say "hi"', None),
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("# nothing\n", {}, "no rows"),
        ("source,target\n", {}, "no edges"),
        ("target,weight\na,1\n", {}, "'weight' stands where an end should"),
        ("id,hunter,prey\n1,a,b\n", {}, "could number the edges"),
        ("user_al,user_bo\nuser_cy,user_di\n", {}, "header=True"),
        ("A,B,C\n0,1,1\n1,0,1\n1,1,0\n", {}, "format='matrix'"),
        ("user,i,j,k\nann,0,2,1\nbo,3,0,0\n", {}, "format='matrix'"),
        ("(0, 0) (0, 1) {}\n", {}, "line 1: This is not two ids"),
        ("1,2,1e308\n1,2,1e308\n", {}, "more than a float"),
        ("1\n2\n", {}, "line 1: There is one cell"),
        ("3\n1 2\n2 3\n", {}, "line 1: There is one cell"),
        ("1 2\n\n2 3 4\n1 3\n", {}, "line 3: There are 3 cells"),
        ("source,target\na,b\nc,\n", {}, "line 3: There is no node id"),
        ('source,target\na,b\n"c,d\ne,f\n', {}, "line 3: A quotation mark"),
        (CLEAN + "\nCy,Di,many\n", {}, "line 5: The weight 'many'"),
        (CLEAN + "Cy,Di,\n", {}, "line 4: The weight .* is missing"),
        (CLEAN + "Cy,Di,inf\n", {}, "line 4: The weight 'inf'"),
        ('source,target,weight\na,b,"1,234"\n', {}, "line 2: The weight '1,234'"),
        (CLEAN.encode("cp1252"), {}, "line 2: The text is not UTF-8"),
        (CLEAN, {"weight": "wieght"}, "Did you mean 'weight'"),
        (CLEAN, {"columns": ["source", "x"]}, "Unknown column 'x'"),
        (CLEAN, {"encoding": "klingon"}, "Unknown encoding"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "cut short"),
        (zipped(a=CLEAN, b=CLEAN), {}, r"2 data files \(a, b\)"),
        (zipped(**{"[Content_Types].xml": ""}), {}, "spreadsheet"),
        ('{"nodes": [1, 2]}', {}, "JSON"),
        ("0 1 1\n1 0 0\n1 0 0\n", {}, "format='matrix'"),
    ],
)
def test_errors_name_the_file_line_and_cause(tmp_path, text, options, message):
    with pytest.raises(ns.InputError, match=rf"edges\.csv\W.*{message}"):
        read(tmp_path, text, **options)


def test_a_named_encoding(tmp_path):
    assert rows(read(tmp_path, CLEAN.encode("cp1252"), encoding="cp1252")) == MEANT


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(ns.InputError, match="200 times"):
        read(tmp_path, gzip.compress(b"1 2\n" * 10**6))
    with pytest.raises(ns.InputError, match="over 16 MB"):
        read(tmp_path, "1 " * 2**23 + "1")
    with pytest.raises(ns.InputError, match="20,000 columns"):
        read(tmp_path, "1 " * 20_001)


def test_what_pandas_writes(tmp_path):
    table = pd.DataFrame({"a": [5, 6, 7], "b": [6, 7, 9]})
    table.to_csv(tmp_path / "e.csv")
    assert rows(ns.read_graph(tmp_path / "e.csv")) == [(5, 6), (6, 7), (7, 9)]


@given(
    edges=st.lists(
        st.tuples(st.integers(-3, 12), st.integers(-3, 12), st.integers(1, 9)), min_size=1
    ),
    separator=st.sampled_from([",", " ", "\t", ";", "  ", ", "]),
    ending=st.sampled_from(["\n", "\r\n", " \n", "\n\n"]),
)
def test_against_networkx(tmp_path, edges, separator, ending):
    network = nx.DiGraph()
    for source, target, weight in edges:
        before = network.get_edge_data(source, target, {"weight": 0})["weight"]
        network.add_edge(source, target, weight=before + weight)
    text = "".join(separator.join(map(str, edge)) + ending for edge in edges)
    graph = read(tmp_path, text, directed=True, format="edges")
    assert contents(graph) == contents(ns.as_graph(network))


@given(
    st.text(st.sampled_from("ab12,; \t\"\n\r#%.'{}"), max_size=40),
    st.sampled_from([None, "matrix"]),
)
def test_any_text_gives_a_graph_or_a_message(tmp_path, text, format):
    try:
        graph = read(tmp_path, text, format=format)
    except ns.InputError:
        return
    assert graph.nodes["id"].null_count() == 0
    assert graph.nodes["id"].is_unique().all()
