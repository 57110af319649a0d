"""No output replaces a store, or a file that its crawl was made from."""

import os
import shutil
from pathlib import Path

import pytest

from support.networks import social

WRITERS = [
    "resume c.db --out",
    "export c.db --out",
    "estimate c.db mean_degree --out",
    "estimate c.db mean_degree --weights",
]


@pytest.fixture
def refused(serve, command):
    graph = social()
    graph.edges.write_csv("g.csv")
    graph.nodes.write_csv("a.nodes.csv")
    graph.nodes.select(user="id", group="team").write_csv("m.csv")
    line = "sample g.csv --attributes a.nodes.csv --groups m.csv --method rw --calls 60"
    assert command(f"{line} --store c.db")[0] == 0

    def is_refused(line):
        files = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
        status, _, notes = command(line)
        is_untouched = all(path.read_bytes() == data for path, data in files.items())
        return status == 2 and "would overwrite" in notes and is_untouched

    return is_refused


@pytest.mark.parametrize("writer", WRITERS)
def test_the_files_of_a_stored_crawl_are_kept(refused, command, writer):
    os.link("g.csv", "hard.csv")
    os.link("c.db", "store.csv")
    shutil.copy("c.db", "another-store.csv")
    Path("service.toml").touch()
    links = {"soft.csv": "m.csv", "wal.csv": "c.db-wal", "toml.csv": "service.toml"}
    for name, target in links.items():
        Path(name).symlink_to(target)
    names = "g.csv", "a.nodes.csv", "m.csv", "hard.csv", "store.csv", "another-store.csv", *links
    assert [name for name in names if not refused(f"{writer} {name}")] == []
    assert command(f"{writer} new.csv")[0] == command(f"{writer} new.csv")[0] == 0


def test_companions_pages_and_pictures_are_checked_too(refused):
    for name in "g.html", "g.png":
        Path(name).symlink_to("g.csv")
    assert refused("export c.db --out a.csv")
    assert refused("report c.db --out g.html")
    assert refused("estimate c.db degree_distribution --plot g.png")
    assert refused("estimate c.db mean_degree --out x.csv --weights X.csv")


def test_a_graph_that_moved_with_its_store_is_kept(refused):
    Path("moved").mkdir()
    for name in "c.db", "g.csv":
        shutil.move(name, "moved")
    assert refused("export moved/c.db --out moved/g.csv")
