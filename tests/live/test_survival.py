"""The command against a live service: its defaults, kills, and a full disk."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import networkx as nx
import pytest

import netsonde as ns
from netsonde.compiled import compiler

from support.fakes import FAULTS, Bluesky, follows, numbered_edges

pytestmark = pytest.mark.slow

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")

# Loads once and forks for each run, so that a hundred runs do not take a hundred start-ups.
RESUMER = """
import os, sys
import netsonde as ns
ns.resume(sys.argv[2])
for _ in sys.stdin:
    if not (child := os.fork()):
        print(os.getpid(), flush=True)
        ns.resume(sys.argv[1], calls=int(sys.argv[3]))
        os._exit(0)
    print(os.waitpid(child, 0)[1], flush=True)
"""

SLOW_EXPORT = """
import time
from netsonde import cli
from netsonde.graph import write
write._COMPLETE[".graphml"] = lambda graph: (time.sleep(600) for _ in "x")
cli.main()
"""
SLOW_METHOD = """
import os, time
def method(crawler):
    open(f"worker-{os.getpid()}", "w").close()
    time.sleep(600)
"""
SLOW_STUDY = """
methods = ["slow:method"]
repeats = 20
topologies = [{ name = "small", generator = "preferential", nodes = 200 }]
"""


def started(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def wait_for(condition):
    deadline = time.time() + 120
    while not condition():
        assert time.time() < deadline
        time.sleep(0.001)


def test_a_live_crawl_needs_a_method_and_says_what_it_supports(serve, command, tmp_path):
    fake = serve(Bluesky, follows())
    line = f"sample bluesky --base-url {fake.url} --start @u1 --calls 5"
    status, _, notes = command(line)
    assert (status, "no default method" in notes, fake.calls) == (2, True, [])
    assert "would not support" in command(f"{line} --goal estimates --direction out")[2]
    assert not fake.calls
    assert "will not support estimates" in command(f"{line} --method nc")[2]
    status, out, notes = command(f"{line} --goal estimates --json")
    result = json.loads(out)
    assert "will support estimates" in notes
    assert (result["method"], result["max_list"], result["supports_estimates"]) == (
        "frugal",
        5000,
        True,
    )
    assert result["store"] in notes
    assert len(list(tmp_path.glob("bluesky-*.db"))) == 2


def test_info_resume_and_export(serve, command, tmp_path):
    fake = serve(Bluesky, edges := follows())
    fake.extra[1] = {"displayName": "=cmd|x", "description": "<b>&\x1b[2J\ud83d"}
    command(f"sample bluesky --base-url {fake.url} --start u1 --method bfs --calls 5 --store c.db")
    assert json.loads(command("info c.db --json")[1])["calls"] == 5
    assert "exhausted" in command("resume c.db --calls 500 --out all.graphml")[1]
    written = nx.read_graphml("all.graphml")
    assert written.number_of_edges() == len(edges)
    assert written.nodes["did:plc:1"]["description"].startswith("<b>&")
    command("export c.db --out e.csv")
    assert "'=cmd|x" in (tmp_path / "e.nodes.csv").read_text()
    assert command("export c.db --out p.csv --pseudonymize --keep followers_count")[0] == 0
    assert (tmp_path / "p.nodes.csv").read_text().startswith("id,followers_count,crawl_status\n")
    assert "did:" not in (tmp_path / "p.csv").read_text()


def test_a_stored_simulation_resumes_from_its_file(serve, command):
    ns.as_graph(nx.karate_club_graph()).write("k.csv")
    line = (
        "sample k.csv --attributes k.nodes.csv --api bluesky --simulate page_size=3 --seed 1 --json"
    )
    command(f"{line} --calls 5 --store c.db")
    resumed, whole = command("resume c.db --calls 25 --json"), command(f"{line} --calls 25")
    assert json.loads(resumed[1])["explored"] == json.loads(whole[1])["explored"]


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_one_file_and_prints_the_command_that_resumes(serve, command, name):
    fake = serve(Bluesky, edges := follows())
    line = f"sample bluesky --base-url {fake.url} --start u1 --method bfs --rate 5/s --store c.db"
    with started("-m", "netsonde", *line.split(), stderr=subprocess.PIPE) as process:
        wait_for(lambda: len(fake.calls) > 3)
        assert "running" in command("info c.db")[1]
        assert command("export c.db --out e.csv")[0] == 0
        assert command("resume c.db")[0] == 2
        process.send_signal(getattr(signal, name))
        out, notes = process.communicate()
    assert (process.returncode, "interrupted" in out, "Traceback" in notes) == (130, True, False)
    assert "netsonde resume c.db" in notes
    assert not Path("c.db-wal").exists()
    assert numbered_edges(ns.resume("c.db", rate=None), fake) == set(edges)


@posix
def test_a_closed_terminal_and_its_second_signal_spoil_no_clean_up(serve):
    fake, (terminal, its_end) = serve(Bluesky, follows()), os.openpty()
    line = f"sample bluesky --base-url {fake.url} --start u1 --method bfs --rate 5/s --store c.db"
    command = [sys.executable, "-m", "netsonde", *line.split(), "--out", "e.csv"]
    with subprocess.Popen(command, stdout=its_end, stderr=its_end) as process:
        os.close(its_end)
        wait_for(lambda: len(fake.calls) > 5)
        os.close(terminal)
        while process.poll() is None and not Path("e.csv").exists():
            process.send_signal(signal.SIGHUP)
            time.sleep(0.001)
    assert (process.returncode, Path("c.db-wal").exists()) == (130, False)
    assert ns.open_crawl("c.db").num_edges == ns.read_graph("e.csv", directed=True).num_edges > 0


@posix
def test_a_crawl_under_nohup_outlives_its_terminal(serve):
    fake = serve(Bluesky, follows())
    line = f"-m netsonde sample bluesky --base-url {fake.url} --start u1 --method bfs --rate 20/s"

    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with started(*line.split(), "--calls", 20, "--json", preexec_fn=nohup) as process:
        wait_for(lambda: len(fake.calls) > 3)
        process.send_signal(signal.SIGHUP)
        assert (json.load(process.stdout)["calls"], process.wait()) == (20, 0)


@posix
def test_a_terminated_export_leaves_no_file(serve):
    ns.sample(nx.karate_club_graph(), "bfs", store="c.db")
    before = set(Path().iterdir())
    with started("-c", SLOW_EXPORT, "export", "c.db", "--out", "e.graphml") as process:
        wait_for(lambda: list(Path().glob(".*.part")))
        process.terminate()
    assert (process.returncode, set(Path().iterdir())) == (130, before)


@posix
@pytest.mark.parametrize(("name", "send"), [("SIGTERM", "kill"), ("SIGHUP", "killpg")])
def test_a_signal_to_a_benchmark_leaves_no_worker(serve, name, send):
    Path("slow.py").write_text(SLOW_METHOD)
    Path("study.toml").write_text(SLOW_STUDY)
    line = "-m netsonde benchmark study.toml --out results --workers 2"
    with started(*line.split(), stderr=subprocess.PIPE, start_new_session=True) as process:
        wait_for(lambda: len(list(Path().glob("worker-*"))) == 2 or process.poll())
        getattr(os, send)(process.pid, getattr(signal, name))
        # The pipes end only when every process that inherited them has.
        notes = process.communicate(timeout=120)[1]
    assert (process.returncode, "Traceback" in notes) == (130, False), notes
    assert "The same command goes on" in notes


@posix
def test_a_full_disk_stops_clearly_and_the_store_opens(serve):
    import resource

    fake = serve(Bluesky, edges := follows(200))
    ns.sample(fake.connect(), "bfs", "u1", calls=1, store="c.db")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    line = "-m netsonde resume c.db --calls 999"
    with started(*line.split(), stderr=subprocess.PIPE, preexec_fn=fill_the_disk) as process:
        notes = process.communicate()[1]
    assert (process.returncode, "disk may be full" in notes, "Traceback" in notes) == (
        1,
        True,
        False,
    )
    assert ns.open_crawl("c.db").calls == len(fake.pages_served()) - 1 > 1
    assert numbered_edges(ns.resume("c.db"), fake) == set(edges)


@posix
@pytest.mark.parametrize("method", ["nc", "mhrw"])
def test_killed_a_hundred_times_with_a_tenth_of_the_replies_faulty(serve, method):
    fake, rng, calls = serve(Bluesky, follows(2000)), random.Random(1), 1500
    fake.most = 3
    crawl = {"source": fake.connect(), "method": method, "start": "u1", "seed": 1}
    undisturbed = ns.sample(**crawl, calls=calls)
    ns.sample(**crawl, calls=1, store="warm.db")
    fake.calls.clear()
    ns.sample(**crawl, calls=1, store="c.db")
    fake.fault = lambda call: rng.choice([*FAULTS.values()]) if rng.random() < 0.1 else None

    in_flight = []
    with started("-c", RESUMER, "c.db", "warm.db", calls, stdin=subprocess.PIPE) as resumer:
        for _ in range(100):
            print(file=resumer.stdin, flush=True)
            child, goal = int(resumer.stdout.readline()), len(fake.calls) + rng.randint(0, 12)
            wait_for(lambda goal=goal: len(fake.calls) >= goal)
            time.sleep(rng.random() * 0.004)
            os.kill(child, signal.SIGKILL)
            assert int(resumer.stdout.readline()) == signal.SIGKILL
            in_flight.append(ns.open_crawl("c.db").calls)
    survivor = ns.resume("c.db", calls=calls)

    assert survivor.requests == undisturbed.requests
    assert survivor.trace.equals(undisturbed.trace)
    assert survivor.graph.edges.equals(undisturbed.graph.edges)
    assert survivor.graph.nodes.equals(undisturbed.graph.nodes)
    served = Counter(call.target for call in fake.calls[1:] if call.answered)
    assert len(served) == calls
    kills = Counter(in_flight)
    assert all(times - 1 <= kills[page] for page, times in enumerate(served.values()))


def test_a_reopened_crawl_keeps_its_cost_and_compiling_is_no_part_of_it(serve, monkeypatch):
    fake = serve(Bluesky, follows())
    real, late = time.monotonic, [0]

    def compile_for_a_minute(progress):
        if not late[0]:
            late[0] = 60
            monkeypatch.setattr(compiler, "seconds", compiler.seconds + 60)

    monkeypatch.setattr(time, "monotonic", lambda: real() + late[0])
    crawl = ns.sample(
        fake.connect(rate="50/s"), "bfs", fake.start(1), calls=20, progress=compile_for_a_minute
    )
    assert late[0]
    assert 0.3 < crawl.seconds < 30
    reopened = ns.open_crawl(crawl.store)
    assert (reopened.seconds, reopened.extra_calls) == (crawl.seconds, crawl.extra_calls)
