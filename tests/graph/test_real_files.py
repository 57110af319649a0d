import csv

import pytest

import netsonde as ns

from support import DATA, needs_data

pytestmark = needs_data


def expected():
    if not DATA.is_dir():
        return []
    with (DATA / "formats" / "expected.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.mark.parametrize("row", expected(), ids=lambda row: row["file"])
def test_files_as_people_have_them(row):
    for options in [{}, {"format": "matrix"}][: 1 + row["file"].startswith("matrix")]:
        graph = ns.read_graph(DATA / "formats" / row["file"], **options)
        assert graph.directed == (row["directed"] == "yes")
        assert (graph.num_nodes, graph.num_edges) == (int(row["nodes"]), int(row["edges"]))
        assert graph.total_weight == pytest.approx(float(row["total_weight"]))


@pytest.mark.parametrize(
    ("name", "options", "nodes", "edges"),
    [
        ("soc-brightkite-lcc.txt.gz", {}, 56_739, 212_945),
        ("eid2-human-pathogen-country.csv.gz", {}, 1_421, 9_926),
        ("soc-Epinions1.txt.gz", {"directed": True}, 75_879, 508_837),
        ("openflights-weighted.csv.gz", {"directed": True}, 3_425, 37_595),
        ("soc-sign-bitcoinotc.csv.gz", {"directed": True}, 5_881, 35_592),
        ("soc-douban.mtx.gz", {}, 154_908, 327_162),
    ],
)
def test_published_sizes(name, options, nodes, edges):
    graph = ns.read_graph(DATA / "graphs" / name, **options)
    assert (graph.num_nodes, graph.num_edges) == (nodes, edges)


@pytest.mark.parametrize(
    ("edges", "table", "column", "first"),
    [
        ("lastfm_asia_edges.csv.gz", "lastfm_asia_target.csv", "target", 8),
        ("facebook_pages_edges.csv.gz", "facebook_pages_target.csv.gz", "page_type", "tvshow"),
        ("email-Eu-core.txt", "email-Eu-core-department-labels.txt", "column_1", 1),
    ],
)
def test_published_attributes(edges, table, column, first):
    graph = ns.read_graph(DATA / "graphs" / edges, attributes=DATA / "graphs" / table)
    assert graph.nodes[column].null_count() == 0
    assert graph.nodes[column][graph.row_of(0)] == first
