"""Plans, and crawling until a figure is precise."""

import json

import numpy as np
import pytest

import netsonde as ns
from netsonde.estimators.precision import precision_of

from support.mirror import Mirror
from support.networks import social

GRAPH = social(30_000)
SOURCE = ns.simulate(GRAPH, "LPLL")
TRUTH = 2 * GRAPH.num_edges / GRAPH.num_nodes


def test_a_plan_made_on_a_similar_graph_holds():
    forecast = ns.plan(social(30_000, seed=1), "mean_degree", "5%", api="LPLL")
    assert forecast.hours == pytest.approx(forecast.calls * 4 / 3600)
    assert forecast.low < forecast.calls < forecast.high

    def median(calls):
        asked = {"method": forecast.method, "calls": round(calls)}
        return np.median(
            [precision_of(ns.estimate(SOURCE, "mean_degree", seed=s, **asked)) for s in range(41)]
        )

    assert median(forecast.calls * 1.5) < 0.05 < median(forecast.calls / 1.5)


def test_a_plan_from_a_pilot():
    pilot = ns.estimate(SOURCE, "mean_degree", calls=1000, seed=1)
    forecast = ns.plan(pilot.crawl, "mean_degree", precision_of(pilot) / 2)
    assert forecast.calls == pytest.approx(4000, abs=1)
    with pytest.raises(ns.InputError, match="too small"):
        ns.plan(ns.sample(SOURCE, "rw", calls=20), "mean_degree")


def test_stopping_when_precise_keeps_the_coverage():
    runs = [ns.estimate(SOURCE, "mean_degree", until="6%", seed=seed) for seed in range(100)]
    assert {run.crawl.stop_reason for run in runs} == {"precise"}
    assert all(run.reliable and precision_of(run) <= 0.06 for run in runs)
    assert sum(run.low <= TRUTH <= run.high for run in runs) >= 92


@pytest.mark.parametrize("statistic", ["mean_degree", "transitivity", "distance"])
def test_until_makes_the_crawl_of_the_calls_that_it_spent(statistic, tmp_path):
    graph, asked = social(8000), {"start": "n9", "seed": 1}
    source = Mirror(graph, ns.Api(10)).source
    found = ns.estimate(source, statistic, until=0.3, store=tmp_path / "c.db", **asked)
    assert found.table.equals(ns.estimate(source, statistic, calls=found.calls, **asked).table)
    assert ns.open_crawl(tmp_path / "c.db").stop_reason == "precise"
    capped = ns.estimate(source, statistic, until=0.001, calls=333, **asked)
    assert (capped.calls, capped.crawl.stop_reason) == (333, "budget")


def test_the_commands(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    social(5000).write("g.csv")
    status, out, _ = command("plan g.csv mean_degree --api bluesky --precision 4% --json")
    assert (status, json.loads(out)["method"]) == (0, "frugal")
    assert "precise" in command("estimate g.csv mean_degree --until 10% --store c.db --json")[1]
    assert "Use frugal: about" in command("plan c.db mean_degree")[1]
    for wrong in (
        "plan g.csv mean_degree",
        "plan c.db mean_degree --precision 5",
        "estimate c.db mean_degree --until 1%",
    ):
        assert command(wrong)[:2] == (2, "")
