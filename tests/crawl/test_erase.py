"""Erasing the attributes of accounts that opted out after they were stored."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import netsonde as ns
from netsonde.crawl import store
from netsonde.sources.entries import joined_lists

from support.stores import as_format_1, bio, sql, wordy

PATH = Path("c.db")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def on_disk():
    return b"".join(path.read_bytes() for path in Path().iterdir())


def page(number, keys, text):
    described = np.array(keys, "<u4").tobytes()
    attributes = "[" + ",".join(f'{{"bio":"{text} {key}."}}' for key in keys) + "]"
    entry = 3, 0, 0, 0, 0, 0, True, None, described, None, None, None, described, attributes
    return number, *entry, None, None, b"", None, None, 1.0, 0, 0, 0


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("size", [10, 100])
def test_erased_attributes_leave_no_byte_and_the_others_stay(format, size):
    source = wordy(size, accounts=4096)
    before = ns.sample(source, "rw", 1, calls=200, seed=1, store=PATH).graph
    if format == 1:
        as_format_1(PATH)
        copy = "CREATE TABLE freed AS SELECT * FROM pages; DROP TABLE freed"
        sql(PATH, f"PRAGMA secure_delete = OFF; {copy}")
    ids = joined_lists(store.read(PATH).entries.new_ids)
    keys = [0, *random.Random(1).sample(range(1, len(ids)), 30)]
    with store.Store(PATH) as writer:
        for key in keys:
            writer.erase([key], [ids[key]])
            assert bio(ids[key]).encode() not in on_disk()
    after, erased = ns.open_crawl(PATH).graph, {ids[key] for key in keys}
    expected = [(node, None if node in erased else text) for node, text in before.nodes.rows()]
    assert after.nodes.rows() == expected
    assert after.edges.equals(before.edges)
    assert ns.resume(PATH, source, calls=220).calls == 220


def test_the_attributes_of_a_start_go_from_settings_that_were_often_rewritten():
    rng, ids = random.Random(1), list(range(40))
    settings = {"start": ids, "start_attributes": [{"bio": bio(node)} for node in ids]}
    with store.Store(PATH, settings) as writer:
        for node in ids:
            for _ in range(5):
                writer.put(**{rng.choice("abcdefgh"): "x" * rng.randrange(3000)})
            writer.erase([node], [node])
            assert bio(node).encode() not in on_disk()
            kept = writer.contents().settings["start_attributes"]
            assert kept == [{"bio": bio(other)} if other > node else {} for other in ids]


def test_every_description_goes_and_only_the_pages_concerned_are_read():
    with store.Store(PATH, {}) as writer:
        for number in range(2000):
            writer.add_page(page(number, [number + 1, *[0] * (number % 900 == 0)], "old"))
        writer.erase([5], [])
        writer.add_page(page(2000, [0, 5, 2001], "new"))
        instructions = []
        writer._database.set_progress_handler(lambda: instructions.append(1), 1)
        writer.erase({0, 5, 10**6}, [])
        assert 0 < len(instructions) < 2000
        assert sum(text.count(b"{}") for text in writer.contents().entries.attributes) == 6
    assert b" 0." not in on_disk()


def test_a_reader_only_puts_off_the_erasure_of_the_old_bytes():
    with store.Store(PATH, {}) as writer, closing(sqlite3.connect(PATH)) as reader:
        writer.add_page(page(0, [0, 1], "old"))
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM pages").fetchall()
        writer.erase([1], [])
        assert b"old 1." not in writer.contents().entries.attributes[0]
        reader.rollback()
        writer.put(stop_reason=None)
        assert b"old 1." not in on_disk()
