"""Stores for the tests of damage and erasure."""

import random
import sqlite3
from contextlib import closing

import netsonde as ns


def sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def as_format_1(path):
    """Rewrite a store without what format 2 added."""
    edits = [f"{t}_{e}" for t in ("settings", "segments") for e in ("insert", "update", "delete")]
    triggers = "".join(f"DROP TRIGGER {edit};" for edit in edits)
    tables = "DROP TABLE checks; DROP TABLE backup; ALTER TABLE pages DROP COLUMN checksum"
    sql(path, f"{triggers} {tables}; PRAGMA user_version = 1; VACUUM")


def bio(node):
    return f"<bio of {node}>"


def wordy(size=100, accounts=2**20):
    """A source with pages as large as Bluesky's. Its ids are numbers, and a bio names its owner."""
    masks = random.Random(1).sample(range(1, accounts), size)

    def fetch(request):
        nodes = [request.node ^ mask for mask in masks]
        profiles = [{"bio": bio(node) + " é" * (node % 90)} for node in [request.node, *nodes]]
        return ns.Page(nodes, attributes=dict(zip([request.node, *nodes], profiles, strict=True)))

    return ns.from_function(fetch, ns.Api(size, reveals=["attributes"]))
