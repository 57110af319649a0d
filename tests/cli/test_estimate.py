import json
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

import netsonde as ns

from support.fakes import Bluesky
from support.networks import social

GRAPH = social(1500)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    GRAPH.write("g.csv")


def test_it_prints_what_python_gives(command):
    status, out, _ = command("estimate g.csv mean_degree --calls 600 --seed 1 --json")
    result = ns.estimate(ns.read_graph("g.csv"), "mean_degree", calls=600, seed=1)
    keys = "value", "low", "high", "reliable", "calls", "effective_size", "population"
    assert status == 0
    assert {key: json.loads(out)[key] for key in keys} == {
        key: getattr(result, key) for key in keys
    }
    text = command("estimate g.csv mean_degree --calls 600 --seed 1")[1]
    assert f"{result.value:.4g} (95% interval: {result.low:.4g} to {result.high:.4g})" in text
    assert f"{GRAPH.num_edges:,} (exact)" in command("estimate g.csv num_edges --exact")[1]


@pytest.mark.slow
def test_a_store_with_attributes_coded_later(command):
    assert command("sample g.csv --goal estimates --calls 600 --seed 1 --store c.db")[0] == 0
    parties = [["=1+1", "$\\frac$ <b>\x1b[2J"][row % 2] for row in range(1500)]
    GRAPH.nodes.with_columns(party=pl.Series(parties)).write_csv("coded.csv")
    status, out, _ = command(
        "estimate c.db distribution --attribute party --attributes coded.csv --by team "
        "--out shares.csv --plot shares.svg --weights w.csv"
    )
    assert status == 0
    assert "\x1b" not in out
    shares = pl.read_csv("shares.csv")
    assert shares.columns[:6] == ["team", "value", "share", "low", "high", "reliable"]
    assert shares["value"][1] == "'=1+1"
    assert pl.read_csv("w.csv")["weight"].sum() == pytest.approx(1)
    assert not list(ElementTree.parse("shares.svg").iterfind(".//{*}b"))


@pytest.mark.parametrize(
    "question",
    [
        "mean_degree",
        "degree_ccdf",
        "distance --exact",
        "clustering --by team",
        "distance --calls 1",
    ],
)
def test_every_kind_of_result_can_be_drawn_and_is_valid_json(command, question):
    budget = "" if "--exact" in question or "--calls" in question else "--calls 500"
    line = f"estimate g.csv {question} {budget} --attributes g.nodes.csv --plot p.png"
    assert command(line)[0] == 0
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    json.loads(command(f"{line} --json")[1], parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("g.csv mean_degree --calls 9 --method bfs", "netsonde estimate SOURCE mean_degree"),
        ("g.csv mean_degree", "Give a budget"),
        ("g.csv nonsense --calls 9", "Unknown statistic"),
        ("g.csv mean_degree --calls 9 --out g.csv", "overwrite"),
        ("g.csv mean_degree --calls 9 --plot p.bmp", ".png"),
        ("g.csv mean_degree --calls 9 --exact", "takes no calls"),
    ],
)
def test_wrong_input(command, line, message):
    status, out, notes = command(f"estimate {line}")
    assert (status, out) == (2, "")
    assert message in notes


def test_a_live_crawl_is_kept_when_the_question_fails(command, serve):
    fake = serve(Bluesky, [(1, 2), (2, 3), (3, 1)])
    crawling = f"--base-url {fake.url} --start u1 --calls 50 --store c.db"
    status, _, notes = command(f"estimate bluesky mean --attribute nope {crawling}")
    assert status == 2
    assert "kept in c.db" in notes
    assert json.loads(command("estimate c.db mean_degree --json")[1])["value"] == 2
    assert "only to a new crawl" in command("estimate c.db mean_degree --calls 5")[2]


@pytest.mark.parametrize("file", ["part.graphml", "part.csv", "part.parquet", "part.net"])
def test_the_export_of_a_partial_crawl_is_no_network(command, tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    ns.sample(social(), "bfs", calls=20, seed=1).write(file)
    assert command(f"sample {file} --goal estimates --calls 9 --store c.db")[0] == 0
    for asked in f"{file} mean_degree --calls 99", f"{file} mean_degree --exact":
        status, _, notes = command(f"estimate {asked}")
        assert (status, "were not read whole" in notes) == (2, True)
    for source, budget in (file, {"calls": 99}), ("c.db", {}):
        with pytest.raises(ns.InputError, match="no whole network"):
            ns.estimate(source, "mean_degree", **budget)


def test_an_estimate_from_a_file_says_that_it_is_a_rehearsal(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ns.sample(social(), "bfs", seed=1).write("whole.graphml")
    for asked in "whole.graphml mean_degree --calls 99 --store c.db", "c.db mean_degree":
        assert "This is a rehearsal: it describes that file" in command(f"estimate {asked}")[1]
    assert "rehearsal" in repr(ns.estimate("c.db", "mean_degree"))
    assert "rehearsal" not in command("estimate whole.graphml mean_degree --exact")[1]
