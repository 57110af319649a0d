"""A store after a full disk, a kill or a signal."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import netsonde as ns
from netsonde.crawl import store

from support.stores import as_format_1, wordy

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs signals and fork"),
    pytest.mark.slow,
]
PATH, SOURCE = Path("c.db"), wordy()

# Loads once, and runs each line of code that it is sent in a fork.
FORKER = """
import json, os, resource, signal, sys, time
from pathlib import Path
import netsonde as ns
from netsonde.crawl.store import Store, read
from support.stores import wordy

def limit(size, kill=False):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if kill else signal.SIG_IGN)

def crawl(calls):
    return ns.sample(wordy(), "rw", 1, seed=1, calls=calls, store="c.db").calls

crawl(2), ns.resume("c.db", wordy(), calls=3)
for line in sys.stdin:
    folder, code = json.loads(line)
    if not (child := os.fork()):
        os.chdir(folder)
        print(os.getpid(), flush=True)
        try:
            exec(code)
        except Exception as error:
            print(type(error).__name__, error, end="")
        sys.stdout.flush()
        os._exit(0)
    print("", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def forked(tmp_path_factory):
    """Runs code in another process. Gives what it printed or raised, and its exit code."""

    def run(code, kill_after=None):
        print(json.dumps([str(Path.cwd()), code]), file=forker.stdin, flush=True)
        child = int(forker.stdout.readline())
        if kill_after is not None:
            time.sleep(kill_after)
            os.kill(child, signal.SIGKILL)
        text, _, status = forker.stdout.readline().rpartition(" ")
        return text, int(status)

    tests = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r})"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", tests + FORKER]
    with subprocess.Popen(command, cwd=tmp_path_factory.mktemp("warm"), **pipes) as forker:
        yield run


def assert_usable(command, calls):
    assert json.loads(command("info c.db --json")[1])["calls"] == calls
    assert not calls or command("export c.db --out e.parquet")[0] == 0
    if calls > 20:
        assert json.loads(command("estimate c.db mean_degree --json")[1])["value"] == pytest.approx(
            100
        )
    resumed = ns.resume(PATH, SOURCE, calls=calls + 3)
    assert resumed.requests == ns.sample(SOURCE, "rw", 1, seed=1, calls=calls + 3).requests
    assert {path.name for path in Path().glob("c.db*")} == {"c.db", "c.db-lock"}


@pytest.mark.parametrize("kilobytes", [33, 41, 64, 150, 400, 1000, 4000, 4300, 5000, 6000])
def test_a_store_is_usable_after_a_full_disk(forked, command, kilobytes):
    limit = f"limit({1024 * kilobytes})"
    assert "Make room, then resume" in forked(f"{limit}; crawl(9999)")[0]
    calls, _ = forked(f"{limit}; print(ns.open_crawl('c.db').calls, end='')")
    assert int(calls) >= kilobytes // 80
    Path("c.db-shm").unlink(missing_ok=True)
    assert forked("limit(0); print(ns.open_crawl('c.db').calls, end='')") == (calls, 0)
    assert_usable(command, int(calls))


@pytest.mark.parametrize("size", [0, 100, 5000, 20_000])
def test_a_disk_too_full_for_a_new_store_leaves_none(forked, size):
    assert "No store was made" in forked(f"limit({size}); crawl(9)")[0]
    assert [path.name for path in Path().iterdir()] == ["c.db-lock"]


@pytest.mark.parametrize("kilobytes", [4400, 5001, 6000])
def test_a_store_is_usable_after_a_kill_in_mid_checkpoint(forked, command, kilobytes):
    """The main file outgrows the WAL, so it is a checkpoint's write that brings the signal."""
    assert forked(f"limit({1024 * kilobytes}, kill=True); crawl(9999)")[1] == -signal.SIGXFSZ
    data = PATH.read_bytes()
    assert int.from_bytes(data[28:32]) * 4096 > len(data)
    assert_usable(command, ns.open_crawl(PATH).calls)


@pytest.mark.parametrize("format", [1, 2])
def test_kills_while_opening_migrating_and_closing_lose_nothing(forked, format):
    rng, sound = random.Random(1), ns.sample(SOURCE, "rw", 1, seed=1, calls=30, store=PATH)
    if format == 1:
        as_format_1(PATH)
    data = PATH.read_bytes()
    for _ in range(25):
        PATH.write_bytes(data)
        forked("while True: Store(Path('c.db')).__exit__()", kill_after=rng.random() * 0.04)
        assert ns.open_crawl(PATH).requests == sound.requests
        assert ns.resume(PATH, SOURCE).calls == 30


def test_a_hot_journal_is_rolled_back_for_a_reader(forked, command):
    ns.sample(SOURCE, "rw", 1, seed=1, calls=30, store=PATH)
    spill = "PRAGMA cache_size = 1; BEGIN; DELETE FROM pages"
    forked(f"import sqlite3; (kept := sqlite3.connect('c.db')).executescript({spill!r})")
    assert Path("c.db-journal").read_bytes()[0]
    assert_usable(command, 30)


def test_recognising_and_reading_a_store_keep_the_locks_of_its_writer(forked):
    lock = "import fcntl; fcntl.lockf(open('c.db', 'r+b'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    with store.Store(PATH, {}):
        assert store.is_store(PATH)
        assert store.read_settings(PATH)
        assert forked(lock)[0].startswith(("BlockingIOError", "PermissionError"))
    assert forked(lock) == ("", 0)


def test_the_main_file_is_whole_although_another_program_has_it_open():
    ns.sample(SOURCE, "rw", 1, seed=1, calls=1, store=PATH)
    with closing(sqlite3.connect(PATH)) as other:
        other.executescript("PRAGMA journal_mode = WAL; SELECT * FROM pages")
        ns.resume(PATH, SOURCE, calls=20)
        Path("copy.db").write_bytes(PATH.read_bytes())
    assert ns.open_crawl("copy.db").calls == 20


def test_every_connection_that_writes_syncs_to_the_disk_itself(monkeypatch):
    found = []

    class Watched(sqlite3.Connection):
        def close(self):
            for name in "fullfsync", "checkpoint_fullfsync":
                found.extend(self.execute(f"PRAGMA {name}").fetchone())
            super().close()

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Watched))
    with store.Store(PATH, {}):
        pass
    assert found == [1] * 4


SIGNALLED = """
def fetch(request):
    asked.append(request)
    if len(asked) == 21:
        signal.raise_signal(signal.{name})
    return ns.Page([request.node + 1])
asked = []
print(ns.sample(ns.from_function(fetch), "bfs", 1, calls=30, store="c.db").calls, end="")
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_ends_a_program_and_leaves_one_whole_file(forked, name):
    assert forked(SIGNALLED.format(name=name)) == ("", -getattr(signal, name))
    assert not Path("c.db-wal").exists()
    crawl = ns.open_crawl(PATH)
    assert (crawl.calls, crawl.stop_reason) == (20, "interrupted")


@pytest.mark.parametrize("handler", ["signal.SIG_IGN", "lambda *_: None"])
def test_a_signal_that_the_program_deals_with_is_left_to_it(forked, handler):
    own = f"signal.signal(signal.SIGHUP, {handler})"
    assert forked(own + SIGNALLED.format(name="SIGHUP")) == ("30", 0)


def test_the_signals_are_given_back(forked):
    code = "crawl(2); signal.raise_signal(signal.SIGTERM)"
    assert forked(code) == ("", -signal.SIGTERM)
