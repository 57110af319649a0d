"""Every example in the docs runs, on made-up files and a fake Bluesky, and every link leads on."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import netsonde as ns
from netsonde.studies import design
from netsonde.studies.samplers import SamplerStudy

from support.fakes import Bluesky, follows
from support.networks import social
from support.server import Answer, Server

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
OWN_CODE = """
def my_strategy(crawler):
    crawler.visit(crawler.starts[0])

def error(sample, graph):
    return graph.num_nodes - sample.num_nodes
"""


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[name].read_text("utf-8"), re.S)


def commands_in(name):
    lines = "".join(blocks(name, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("netsonde ")]


def write_inputs():
    graph, rng = social(300), np.random.default_rng(1)
    edges = graph.edges.select(pl.col("source", "target").replace({"n1": "alice", "n2": "bob"}))
    for name in "edges.csv", "similar.csv", "friends.txt":
        edges.write_csv(name)
    graph.write("huge.txt.gz")
    for name in "trade.csv", "trade2006.csv":
        columns = {column: rng.integers(1, 99, edges.height) for column in ("weight", "dist")}
        edges.with_columns(**columns, border=rng.integers(0, 2, edges.height)).write_csv(name)
    graph.nodes.select(user="id", group="team").write_csv("groups.txt")
    coded = {"party": rng.choice(["red", "green"], 40), "language": rng.choice(["en", "fr"], 40)}
    pl.DataFrame({"id": [f"did:plc:{n}" for n in range(1, 41)], **coded}).write_csv("coded.csv")
    graph = social(5000)
    graph.nodes = graph.nodes.rename({"team": "language"})
    ns.estimate(graph, "distribution", attribute="language", calls=900, seed=1, store="pilot.db")
    Path("my_module.py").write_text(OWN_CODE)
    Path("study.toml").write_text(blocks("studies.md", "toml")[0])
    Path("DATA").mkdir()


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "python")])
def test_python_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks(name, "python"):
        exec(compile(code, name, "exec"), {})


@pytest.mark.slow
@pytest.mark.parametrize("name", list(filter(commands_in, PAGES)))
def test_commands_run(name, serve, command, monkeypatch):
    """Studies are cut down to one short crawl a method, and run on this machine."""

    def load_small(study, data, load=design.load):
        loaded = load(study, data)
        small = {"name": "small", "generator": "preferential", "nodes": 200}
        loaded.settings |= {"repeats": 1, "budgets": ["1m"], "topologies": [small]}
        return loaded

    monkeypatch.setattr(design, "load", load_small)
    fake = serve(Bluesky, follows())
    fake.handles[1] = "alice.bsky.social"
    write_inputs()
    for words in commands_in(name):
        words += ["--base-url", fake.url] * (words[1:2] == ["bluesky"])
        status, _, notes = command(re.sub(r" --scheduler \S+", "", " ".join(words)))
        assert status == 0, notes


def test_the_study_file_is_valid(serve):
    write_inputs()
    study = SamplerStudy(design.load("study.toml", None))
    assert (len(study.methods), len(study.wholes)) == (3, 3)


def test_the_service_file_crawls(serve):
    class Forum(Server):
        def answer(self, call):
            users = [{"id": number, "username": f"u{number}"} for number in (1, 2)]
            return Answer({"data": {"users": users}, "meta": {"next": None}})

    Path("forum.toml").write_text(blocks("services.md", "toml")[0])
    crawl = ns.sample(ns.connect("forum.toml", serve(Forum).url), "bfs", "1")
    assert crawl.graph.nodes["id", "handle"].rows() == [("1", "u1"), ("2", "u2")]


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    page = PAGES[name]
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_reference_is_current():
    writer = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))
    assert PAGES["reference.md"].read_text("utf-8") == writer["reference"]()


def test_ci_runs_the_test_command_of_the_readme():
    (command,) = re.findall(r"^.*pytest.*$", PAGES["README.md"].read_text("utf-8"), re.M)
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()
