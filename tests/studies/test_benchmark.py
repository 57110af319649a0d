"""Whole studies, on small graphs."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import netsonde as ns
from netsonde.studies.topologies import with_binary_attributes

from support.networks import social

pytestmark = pytest.mark.slow

STUDY = {
    "methods": ["nc", "bfs", {"name": "hot", "method": "ff", "burn": 0.9}],
    "apis": ["SPLL", {"name": "shy", "api": "LPLL", "private": 0.1}],
    "topologies": [{"generator": "lfr", "nodes": 600}, {"generator": "preferential", "nodes": 500}],
    "budgets": ["2m", 400],
    "repeats": 12,
}
OWN = """
def anywhere(crawler):
    waiting = list(crawler.starts)
    while waiting:
        node = waiting.pop(crawler.rng.integers(len(waiting)))
        waiting += [n for n in crawler.visit(node) if crawler.status(n) == "discovered"]

def share_seen(sample, graph):
    return sample.num_edges / graph.num_edges
"""
OWN_STUDY = """
methods = ["bfs", { name = "<b>$mine", method = "own_code:anywhere" }]
apis = ["SPLL"]
topologies = [{ name = "mine", file = "g.csv" }]
analyses = ["centrality", { name = "seen", function = "own_code:share_seen", better = "higher" }]
budgets = ["1m"]
repeats = 9
"""


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return ns.benchmark(STUDY, tmp_path_factory.mktemp("alone"), workers=1)


@pytest.fixture
def own_study(tmp_path, monkeypatch):
    (folder := tmp_path / "mine").mkdir()
    (folder / "own_code.py").write_text(OWN)
    (folder / "study.toml").write_text(OWN_STUDY)
    social(300).write(folder / "g.csv")
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.chdir(tmp_path)
    yield "mine/study.toml"
    sys.modules.pop("own_code", None)


def test_the_results_are_those_of_single_crawls(alone):
    results, folder = alone.results, alone.page.parent
    assert results.height == 3 * 2 * 2 * 12 * (6 + 5)
    assert (
        results.group_by("topology", "api", "repeat").agg(pl.n_unique("start"))["start"].max() == 1
    )
    assert pl.read_parquet(folder / "results.parquet").equals(results)
    graph = with_binary_attributes(ns.topology("preferential", 500, seed=1), seed=1)
    rows = results.filter(topology="preferential", api="SPLL", method="bfs", repeat=3, budget=120)
    crawl = ns.sample(ns.simulate(graph, "SPLL"), "bfs", rows["start"][0], seconds=120)
    expected = ns.compare_sample(crawl, graph, rows["analysis"].to_list()[:4])
    assert rows["value"].to_list()[:4] == pytest.approx(list(expected.values()))
    assert rows["calls", "nodes", "edges"].row(0) == (60, crawl.num_nodes, crawl.num_edges)


def test_scores_and_ranks(alone):
    results, test = alone.results, ["topology", "api", "analysis", "budget"]
    lower = pl.col("analysis").is_in(["degree_distribution", "assortativity", "disassortativity"])
    signed = pl.when(lower).then(-pl.col("value")).otherwise("value")
    standard = ((signed - signed.mean()) / signed.std(ddof=0)).over("analysis")
    assert results["score"].to_list() == pytest.approx(
        results.select(standard).to_series().to_list()
    )
    means = results.group_by(*test, "method").agg(signed.mean().alias("mean"))
    ranks = means.with_columns(rank=pl.col("mean").rank(descending=True).over(test))
    written = pl.read_csv(alone.page.parent / "ranks.csv")
    assert dict(written[:, :2].rows()) == pytest.approx(
        dict(ranks.group_by("method").agg(pl.mean("rank")).rows())
    )
    assert written["rank"].sum() == pytest.approx(6)
    assert (written["low"] < written["high"]).all()


def test_two_workers_and_an_interruption_change_nothing(alone, tmp_path):
    def interrupt(done, total):
        if done > total // 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ns.benchmark(STUDY, tmp_path, workers=1, progress=interrupt)
    reports = []
    again = ns.benchmark(STUDY, tmp_path, workers=2, progress=lambda done, _: reports.append(done))
    assert 49 < reports[0] <= 57
    assert again.results.equals(alone.results)
    assert again.ranks_by.equals(alone.ranks_by)


@contextmanager
def cluster(folder):
    """A scheduler and two workers without nannies, so that a killed one stays dead."""
    file, processes = folder / "scheduler.json", []

    def start(program, *more):
        line = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{program}",
            "--scheduler-file",
            file,
            "--host",
            "127.0.0.1",
        ]
        line += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", *more]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
        processes.append(
            subprocess.Popen(line, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        )

    from distributed import Client

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1")
        with Client(scheduler_file=str(file), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_with_a_worker_killed_midway(alone, tmp_path, own_study, command):
    (elsewhere := tmp_path / "cluster").mkdir()
    with cluster(elsewhere) as (address, workers):
        killed_at = []

        def kill(done, total):
            if not killed_at and done >= total // 6:
                workers[0].kill()
                killed_at.append(done / total)

        result = ns.benchmark(STUDY, tmp_path / "out", scheduler=address, progress=kill)
        assert killed_at[0] < 0.5
        assert result.results.equals(alone.results)
        # The worker cannot import the user's module.
        assert command(f"benchmark {own_study} --out there --scheduler {address}")[0] == 0
    assert command(f"benchmark {own_study} --out here --workers 1")[0] == 0
    assert Path("there/ranks.csv").read_text() == Path("here/ranks.csv").read_text()


def test_ones_own_method_analysis_and_graph(own_study, command):
    status, out, _ = command(f"benchmark {own_study} --out out --workers 1 --json")
    assert status == 0
    assert {row["method"] for row in json.loads(out)["ranks"]} == {"bfs", "<b>$mine"}
    seen = pl.read_parquet("out/results.parquet").filter(analysis="seen")
    assert np.allclose(seen["value"], seen["edges"] / social(300).num_edges)
    page = Path("out/index.html").read_text()
    assert "&lt;b&gt;$mine" in page
    assert "<b>" not in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert "18 of 18 runs are done" in command(f"benchmark {own_study} --out out --workers 1")[2]
    Path("mine/own_code.py").write_text(OWN.replace("/ graph.num_edges", "* 2.0"))
    del sys.modules["own_code"]
    assert "are done" not in command(f"benchmark {own_study} --out out --workers 1")[2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"repeat": 3}, "Did you mean 'repeats'"),
        ({"methods": ["bsf"]}, "Unknown method"),
        ({"methods": ["uvs"]}, "random access"),
        ({"methods": ["bfs", "bfs"]}, "Two entries"),
        ({"methods": [{"method": "ff", "burn": 7}]}, "burn"),
        ({"methods": "bfs"}, "must be a list"),
        ({"apis": [{"name": "x", "pagesize": 3}]}, "no option 'pagesize'"),
        ({"budgets": [1]}, "no room for one call"),
        ({"analyses": ["math:sqrt"]}, "which way"),
        ({"topologies": [{"file": "absent.csv"}]}, "absent.csv"),
    ],
)
def test_a_wrong_study_is_refused_before_any_work(tmp_path, change, message):
    with pytest.raises(ns.InputError, match=message):
        ns.benchmark(STUDY | change, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_two_functions_from_one_factory_are_two(tmp_path):
    def times(factor):
        return {"name": "size", "function": lambda s, _: factor * s.num_nodes, "better": "lower"}

    for factor in 1, 100:
        study = STUDY | {"analyses": [times(factor)], "repeats": 1, "apis": ["SPLL"]}
        results = ns.benchmark(study, tmp_path, workers=1).results
        assert (results["value"] == factor * results["nodes"]).all()


def test_methods_that_find_the_whole_graph_are_tied(tmp_path):
    study = STUDY | {"apis": ["SPLL"], "budgets": ["9h"], "repeats": 2}
    assert set(ns.benchmark(study, tmp_path, workers=1).ranks["rank"]) == {2}


def test_other_peoples_results_are_not_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(ns.InputError, match="no study made"):
        ns.benchmark(STUDY, tmp_path)


def test_a_study_of_estimators(tmp_path):
    graph = social(400)
    experiments = [
        {
            "name": "degrees",
            "statistic": "degree_distribution",
            "methods": ["raw bfs", "rw"],
            "samples": 100,
        },
        {
            "name": "common",
            "statistic": "common_neighbors",
            "pairs": "one_hop",
            "methods": ["iwvs"],
            "fraction": 0.5,
        },
    ]
    study = {
        "topologies": [{"name": "g", "graph": graph}],
        "experiments": [{"topology": "g", **experiment} for experiment in experiments],
        "repeats": 6,
    }
    errors = ns.benchmark(study, tmp_path, workers=1).nmse.filter(experiment="common")
    asked = {"pairs": "one_hop", "method": "iwvs", "samples": round(graph.num_edges / 2)}
    runs = [ns.estimate(graph, "common_neighbors", seed=2**32 + seed, **asked) for seed in range(6)]
    expected = ns.nmse(runs, ns.exact(graph, "common_neighbors", pairs="one_hop"))
    assert errors["nmse"].to_list() == pytest.approx(expected["nmse"].to_list())


def test_the_pairs_preset_needs_its_data(tmp_path, command):
    status, _, notes = command(f"benchmark --preset pairs --out {tmp_path}")
    assert (status, "--data" in notes) == (2, True)


def test_compare(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    social().write("g.csv")
    command("sample g.csv --calls 20 --seed 1 --store c.db --out s.csv")
    stored, written = (
        json.loads(command(f"compare {s} g.csv --json")[1]) for s in ("c.db", "s.csv")
    )
    assert stored["centrality"] == pytest.approx(written["centrality"])
    assert "KS distance" in command("compare s.csv g.csv")[1]
