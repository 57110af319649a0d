"""Damage to a store is named, and the pages before it are recovered."""

import json
import random
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import netsonde as ns
from netsonde.crawl import store

from support.networks import social
from support.stores import as_format_1, sql, wordy

SOURCE = ns.simulate(
    social(300, directed=True, weighted=True),
    ns.Api(20, reveals=["attributes"], lookup_batch=4),
    private=0.1,
)
NAMED = r"c\.db is damaged .*page.*netsonde recover c\.db --out c-recovered\.db"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def crawled(format=2):
    ns.sample(SOURCE, "mhrw", "n1", calls=200, seed=1, store="c.db")
    if format == 1:
        as_format_1("c.db")
    return ns.open_crawl("c.db")


def everything(crawl):
    tables = crawl.trace, crawl.nodes, crawl.graph.nodes, crawl.graph.edges
    facts = crawl.requests, crawl.seed, crawl.budget, crawl.api, crawl.options, crawl.stop_reason
    return [table.rows() for table in tables], facts, crawl.fetched_at.to_list()


def spoil(data, rng):
    """Byte 63 is spared, since another number there is a newer format."""
    data, place = bytearray(data), rng.randrange(rng.choice([100, 7 * 4096, len(data), len(data)]))
    version = data[63]
    match rng.choice(["truncate", "sector", "block", "zeros", "bit", "byte"]):
        case "truncate":
            return data[: max(place, 72)]
        case "sector" | "block" as kind:
            size = 512 if kind == "sector" else 4096
            data[place - place % size : place - place % size + size] = bytes(size)
        case "zeros":
            data[place : place + 64] = bytes(len(data[place : place + 64]))
        case "bit":
            data[place] ^= 1 << rng.randrange(8)
        case "byte":
            data[place] = rng.randrange(256)
    data[63] = data[63] and version
    return data


def recovered():
    Path("new.db").unlink(missing_ok=True)
    before = Path("c.db").read_bytes()
    pages = ns.recover("c.db", "new.db")
    assert Path("c.db").read_bytes() == before
    crawl = ns.open_crawl("new.db")
    assert crawl.calls == pages
    return crawl


@pytest.mark.slow
def test_any_damage_is_named_and_recovered_or_changes_nothing():
    sound, rng = crawled(), random.Random(3)
    data, expected, outcomes = Path("c.db").read_bytes(), everything(sound), []
    for _ in range(150):
        Path("c.db").write_bytes(spoilt := spoil(data, rng))
        try:
            outcomes.append(everything(ns.open_crawl("c.db")))
        except ns.StoreError as error:
            outcomes.append(message := str(error))
        else:
            assert outcomes[-1] == expected
            continue
        assert re.search(NAMED, message)
        if len(spoilt) < 7 * 4096:  # no page is left, and the settings may not be
            continue
        crawl = recovered()
        assert crawl.requests == sound.requests[: crawl.calls]
        assert crawl.calls >= int((re.findall(r"at page (\d+)", message) or [0])[0])
        assert ns.resume("new.db", SOURCE).trace.equals(sound.trace)
    assert 10 < outcomes.count(expected) < 100


def test_damage_to_format_1_is_named_or_leaves_a_crawl_that_can_be_read():
    crawled(format=1)
    data, rng, messages = Path("c.db").read_bytes(), random.Random(1), []
    for _ in range(100):
        Path("c.db").write_bytes(spoil(data, rng))
        try:
            everything(ns.open_crawl("c.db"))
        except ns.StoreError as error:
            messages.append(str(error))
            try:
                everything(recovered())
            except ns.StoreError as error:
                messages.append(str(error))
    assert all(re.search(f"{NAMED}|settings of its crawl are lost", text) for text in messages)
    assert len(messages) > 30


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize(
    "change",
    [
        "UPDATE pages SET keys = zeroblob(length(keys))",
        "UPDATE pages SET keys = CAST(x'ffff0000' || substr(keys, 5) AS BLOB)",
        "UPDATE pages SET keys = substr(keys, 5)",
        "UPDATE pages SET weights = substr(weights, 9)",
        "UPDATE pages SET attributes = replace(attributes, ':', ';')",
        "UPDATE pages SET new_ids = NULL",
        "UPDATE pages SET steps = x'ffff0000'",
        "UPDATE pages SET node = 9999",
        "UPDATE pages SET number = 70",
        "UPDATE pages SET status = 'x'",
        "DELETE FROM pages",
    ],
)
def test_a_changed_or_missing_row_is_named_by_its_page(format, change):
    sound = crawled(format)
    with closing(sqlite3.connect("c.db")) as database:
        busy = "kind = 0 AND new_ids NOT NULL AND attributes NOT NULL AND length(keys) > 20"
        (page,) = database.execute(f"SELECT max(page) FROM pages WHERE {busy}").fetchone()
    sql("c.db", f"{change} WHERE page = {page}")
    for use in ns.open_crawl, lambda path: ns.resume(path, SOURCE):
        with pytest.raises(ns.StoreError, match=f"damaged at page {page}\\."):
            use("c.db")
    if "DELETE" not in change:  # which may leave the row in free space
        assert recovered().requests == sound.requests[:page]


@pytest.mark.parametrize("format", [1, 2])
def test_missing_last_rows_and_zeroed_keys_of_known_nodes_are_noticed(format):
    crawled(format)
    sql("c.db", "DELETE FROM pages WHERE page >= 190")
    with pytest.raises(ns.StoreError, match="at page 190"):
        ns.open_crawl("c.db")
    page = "(SELECT max(page) FROM pages WHERE NOT kind AND new_ids IS NULL AND length(keys) > 8)"
    sql("c.db", f"UPDATE pages SET keys = zeroblob(length(keys)) WHERE page = {page}")
    with pytest.raises(ns.StoreError, match=r"at page (?!190)"):
        ns.open_crawl("c.db")


def test_a_setting_may_be_edited_by_sql_but_not_by_damage():
    crawled()
    data = Path("c.db").read_bytes()
    Path("c.db").write_bytes(data.replace(b"seed1", b"seed3"))
    with pytest.raises(ns.StoreError, match="damaged in its settings"):
        ns.open_crawl("c.db")
    assert (recovered().seed, recovered().calls) == (1, 200)
    Path("c.db").write_bytes(data)
    sql("c.db", "INSERT OR REPLACE INTO settings VALUES ('seed', '3')")
    assert ns.open_crawl("c.db").seed == 3


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM settings WHERE name = 'api'",
        """UPDATE settings SET value = '{"pairs": "any"}' WHERE name = 'follow_up'""",
        """UPDATE settings SET value = '"wedges"' WHERE name = 'stationary'""",
    ],
)
def test_a_missing_or_malformed_setting_is_named(change):
    crawled()
    sql("c.db", change)
    with pytest.raises(ns.StoreError, match="damaged in its settings"):
        ns.open_crawl("c.db")


@pytest.mark.parametrize("format", [1, 2])
def test_a_truncated_store_gives_its_share_of_pages_without_the_top_of_its_tree(format):
    source = wordy(size=20)
    sound = ns.sample(source, "rw", 1, seed=1, calls=1500, store="c.db")
    if format == 1:
        as_format_1("c.db")
    data = Path("c.db").read_bytes()
    for share in 0.05, 0.2, 0.99:
        Path("c.db").write_bytes(data[: int(share * len(data))])
        for use in ns.open_crawl, lambda path: ns.resume(path, source):
            with pytest.raises(ns.StoreError, match=NAMED):
                use("c.db")
        assert recovered().calls > (share - 0.03) * sound.calls
        assert ns.resume("new.db", source).requests == sound.requests


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("zeroed", [512, 4096])
def test_the_commands_name_a_zeroed_header_and_recover_every_page(command, format, zeroed):
    sound = crawled(format)
    Path("c.db").write_bytes(bytes(zeroed) + Path("c.db").read_bytes()[zeroed:])
    for line in "info c.db", "resume c.db", "export c.db --out e.csv", "estimate c.db mean_degree":
        status, _, notes = command(line)
        assert (status, "damaged" in notes) == (1, True)
    status, out, _ = command(notes.partition("with: netsonde")[2] + " --json")
    assert (status, json.loads(out)["pages"]) == (0, 200)
    assert ns.open_crawl("c-recovered.db").graph.edges.equals(sound.graph.edges)
    for name in "c-recovered.db", "c.db", "c.db-wal":
        assert command(f"recover c.db --out {name}")[0] == 2


def test_recovery_takes_the_pages_in_the_wal_and_does_not_adopt_a_copy():
    def copy(progress):
        if progress.calls > 3 and not Path("c.db").exists():
            shutil.copy("live.db", "c.db")
            shutil.copy("live.db-wal", "c.db-wal")
            raise KeyboardInterrupt

    sound = ns.sample(wordy(), "bfs", 1, store="live.db", progress=copy)
    Path("c.db").write_bytes(bytes(4096) + Path("c.db").read_bytes()[4096:])
    assert recovered().requests == sound.requests
    assert store.read_settings(Path("new.db"))["inode"] != Path("new.db").stat().st_ino
    ns.recover("live.db", "own.db")
    assert store.read_settings(Path("own.db"))["inode"] == Path("own.db").stat().st_ino


@pytest.mark.parametrize("name", ["format-1", "format-1-frugal", "format-1-groups"])
def test_format_1_is_read_unchanged_and_migrated_by_a_writer(name):
    shutil.copyfile(Path(__file__).with_name("stores") / f"{name}.db", "c.db")
    data, sound = Path("c.db").read_bytes(), ns.open_crawl("c.db")
    assert recovered().requests == sound.requests
    assert Path("c.db").read_bytes() == data
    with store.Store(Path("c.db")):
        pass
    assert Path("c.db").read_bytes()[63] == 2
    assert everything(ns.open_crawl("c.db")) == everything(sound)


def test_format_1_may_repeat_a_neighbor_and_hold_unusual_settings():
    lists = {"a": [2**70], 2**70: ["a"] * 20}
    source = ns.from_function(lambda request: ns.Page(lists[request.node]))
    ns.sample(source, "bfs", ["a", "a"], seed=2**100, within=set(lists), store="c.db")
    as_format_1("c.db")
    assert ns.open_crawl("c.db").num_edges == 1


def test_other_files_are_no_stores():
    sql("other.db", "CREATE TABLE settings (name, value)")
    Path("zeros").write_bytes(bytes(9000))
    Path("text.csv").write_text("a," * 34 + "nsnd\n")
    Path("empty").touch()
    assert not any(map(store.is_store, ["other.db", "zeros", "text.csv", "empty", "."]))
