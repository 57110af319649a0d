"""A store's tables and checksums.

docs/store.md describes the format. Any change to it needs a new `FORMAT` and a migration.
"""

import sqlite3
import zlib
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from netsonde.crawl.store.settings import Settings
from netsonde.sources.entries import Entry

FORMAT = 2
APPLICATION = b"nsnd"

Row = tuple[Any, ...]
"""Text in a row is UTF-8 bytes, so that it is checked without being decoded."""

COLUMNS = (
    *("page", *Entry._fields, "steps", "walkers", "notes"),
    *("fetched_at", "seconds", "failures", "extra_calls"),
)
"""Those of `pages`, but for the last: the checksum, which format 1 lacks."""
JSON_COLUMNS = "next_cursor", "new_ids", "attributes", "edge_attributes", "opted_out"

TABLES = f"""
    PRAGMA application_id = {int.from_bytes(APPLICATION)};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE segments (
        first_page INTEGER NOT NULL, strategy_version INTEGER NOT NULL,
        tail_page INTEGER, steps BLOB, walkers BLOB, notes BLOB
    );
    CREATE TABLE pages (
        page INTEGER PRIMARY KEY,
        kind INTEGER NOT NULL, node INTEGER NOT NULL, side INTEGER NOT NULL,
        number INTEGER NOT NULL, total INTEGER NOT NULL, status INTEGER NOT NULL,
        last INTEGER NOT NULL, next_cursor TEXT, keys BLOB NOT NULL, profiles BLOB, weights BLOB,
        new_ids TEXT, described BLOB NOT NULL, attributes TEXT, edge_attributes TEXT,
        opted_out TEXT, steps BLOB NOT NULL, walkers BLOB, notes BLOB,
        fetched_at REAL NOT NULL, seconds REAL NOT NULL,
        failures INTEGER NOT NULL, extra_calls INTEGER NOT NULL, checksum INTEGER NOT NULL
    );
    CREATE TABLE checks (pages INTEGER NOT NULL, settings INTEGER, segments INTEGER);
    CREATE TABLE backup (value BLOB NOT NULL);
    INSERT INTO checks VALUES (0, NULL, NULL);
    INSERT INTO backup VALUES (x'');
"""
TRIGGERS = {
    f"{table}_{edit}": f"CREATE TRIGGER {table}_{edit} AFTER {edit} ON {table} "
    f"BEGIN UPDATE checks SET {table} = NULL; END"
    for table in ("settings", "segments")
    for edit in ("insert", "update", "delete")
}
"""An edit by SQL clears its table's checksum, which tells it from damage."""

_encode = msgspec.msgpack.Encoder().encode


class Segment(NamedTuple):
    """A stretch of the crawl that one run of its strategy made, over all the pages before it."""

    first_page: int
    strategy_version: int
    tail_page: int | None = None
    """How many pages there were when the steps after the last page were stored."""
    steps: bytes | None = None
    walkers: bytes | None = None
    notes: bytes | None = None


class Contents(NamedTuple):
    """A store at one moment."""

    settings: Settings
    segments: list[Segment]
    entries: Any
    """An `Entry` of one sequence for each field."""
    steps: Sequence[bytes]
    walkers: Sequence[bytes | None]
    notes: Sequence[bytes | None]
    fetched_at: Sequence[float]


def checksum(values: object) -> int:
    """CRC-32, plus 2³² so that SQLite always stores it in six bytes."""
    return zlib.crc32(_encode(values)) + 2**32


def table_rows(database: sqlite3.Connection, table: str) -> list[Row]:
    return database.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()


def by_column(rows: Sequence[Row]) -> dict[str, Row]:
    # `zip` would make an iterator for each row, which keeps the garbage collector busy.
    values, width = tuple(chain.from_iterable(rows)), len(rows[0]) if rows else 1
    return {name: values[place::width] for place, name in enumerate(COLUMNS)}


def packed_backup(settings: dict[str, Any], segments: Sequence[Row], size: int) -> bytes:
    """The second copy of the settings and the segments, behind its CRC-32.

    It is padded to the `size` that it had, so that SQLite rewrites it where it lies: ahead of the
    pages, where truncation spares it.
    """
    lasting = {name: value for name, value in settings.items() if name != "starts"}
    text = msgspec.json.encode([lasting, [segment[:2] for segment in segments]])
    text = text.ljust(size - 4 if size else len(text) + 2000)
    return zlib.crc32(text).to_bytes(4, "little") + text


def unpacked_backup(value: object) -> tuple[Settings, list[Segment]] | None:
    """The settings and the segments in a backup, or None if it is damaged."""
    if not isinstance(value, bytes) or not value[4:]:
        return None
    if zlib.crc32(value[4:]) != int.from_bytes(value[:4], "little"):
        return None
    settings, segments = msgspec.json.decode(value[4:])
    return settings, [Segment(*segment) for segment in segments]
