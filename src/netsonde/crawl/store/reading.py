"""Reading a store of any format, and refusing one that is damaged."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from operator import index
from pathlib import Path
from typing import NamedTuple

from netsonde.crawl.store import files, validation
from netsonde.crawl.store.schema import (
    COLUMNS,
    FORMAT,
    JSON_COLUMNS,
    Contents,
    Row,
    Segment,
    by_column,
    checksum,
    table_rows,
    unpacked_backup,
)
from netsonde.crawl.store.settings import Settings
from netsonde.errors import InputError
from netsonde.sources.entries import Entry


class Head(NamedTuple):
    """All of a store but its pages."""

    format: int
    settings: Settings
    segments: list[Segment]
    has_checked_segments: bool
    least_pages: int


def read(path: Path) -> Contents:
    """A store's contents, also while a crawl is writing."""
    with _reading(path) as database:
        return contents(database, path)


def read_settings(path: Path) -> Settings:
    with _reading(path) as database, snapshot(database):
        return read_head(database, path).settings


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    files.check_existing(path)
    with files.explained(path), closing(_reader(path)) as database:
        yield database


def _reader(path: Path) -> sqlite3.Connection:
    """A connection that works after any kill, also on a disk that is full or read-only."""
    has_wal = files.beside(path, "wal").exists()
    modes = ["ro"]
    if files.beside(path, "journal").exists():
        modes.append("rw")  # only a writer can roll back a change of journal mode
    if not has_wal:
        modes.append("ro&immutable=1")
    elif os.access(path.parent, os.W_OK) or files.beside(path, "shm").exists():
        modes.append("ro&readonly_shm=1")  # the WAL's index is then built in memory
    else:
        modes.append("ro&vfs=unix-none")
    for mode in modes:
        database = files.connect(path, mode)
        try:
            if mode.endswith("none"):
                database.execute("PRAGMA locking_mode = EXCLUSIVE")
            files.pragma(database, "user_version")
        except files.SQLITE_ERRORS as error:
            database.close()
            if mode == modes[-1] or files.is_damage(error) or files.error_name(error) == "BUSY":
                raise
        else:
            break
    return database


@contextmanager
def snapshot(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN")
    try:
        yield
    finally:
        database.rollback()


def contents(database: sqlite3.Connection, path: Path) -> Contents:
    with snapshot(database):
        head = read_head(database, path)
        rows = read_pages(database, path, head)
    columns, settings = by_column(rows), head.settings
    # Attributes are most of a store and are parsed only on demand, so they stay bytes.
    for name in {*JSON_COLUMNS} - {"attributes"}:
        if any(columns[name]):
            columns[name] = tuple([text and text.decode() for text in columns[name]])
    by_pages = rows[-1][COLUMNS.index("seconds") : len(COLUMNS)] if rows else (0.0, 0, 0)
    seconds, failures, extra_calls = map(max, by_pages, settings.get("spent", by_pages))
    settings["spent"] = seconds, failures, extra_calls
    entries = Entry(*(columns[name] for name in Entry._fields))  # type: ignore[arg-type]
    trace = (columns[name] for name in ("steps", "walkers", "notes", "fetched_at"))
    return Contents(settings, head.segments, entries, *trace)


def check_format(version: int, path: Path) -> None:
    """Refuse a later format. A number beyond one byte is damage, and no format."""
    if FORMAT < version < 256:
        raise InputError(f"{path} has format {version}, which needs a newer netsonde.")


def read_head(database: sqlite3.Connection, path: Path) -> Head:
    check_format(version := files.pragma(database, "user_version"), path)
    damaged = files.damaged(path, "in its settings, before page 0")
    if not 1 <= version <= FORMAT:
        raise damaged
    rows = table_rows(database, "settings")
    checks = [(0, None, None)] if version == 1 else table_rows(database, "checks")
    try:
        ((pages, of_settings, of_segments),) = checks
        segments = [Segment(*row) for row in table_rows(database, "segments")]
        pages = max([index(pages), *(max(s.first_page, s.tail_page or 0) for s in segments)])
    except (ValueError, TypeError):
        raise damaged from None
    settings = validation.parsed_settings(rows)
    if (
        settings is None
        or of_settings not in (None, checksum(rows))
        or of_segments not in (None, checksum(segments))
        or (of_settings is None and not validation.are_settings_well_formed(settings))
        or (version > 1 and not any(unpacked_backup(r[0]) for r in table_rows(database, "backup")))
        # Writing through a damaged index of the names would replace the wrong row.
        or files.pragma(database, "integrity_check(settings)") != b"ok"
    ):
        raise damaged
    return Head(version, settings, segments, of_segments is not None, pages)


def read_pages(database: sqlite3.Connection, path: Path, head: Head) -> list[Row]:
    """The rows of the pages, with their checksums unless the store is of format 1."""
    select = f"SELECT {', '.join(COLUMNS)}{', checksum' * (head.format > 1)} FROM pages"
    rows: list[Row] = []
    is_whole = True
    try:
        rows.extend(database.execute(f"{select} ORDER BY page"))
    except files.SQLITE_ERRORS as error:
        if not files.is_damage(error):
            raise
        is_whole = False
        # A cursor reads one row ahead, and so drops the last sound one.
        with suppress(*files.SQLITE_ERRORS):
            rows.extend(database.execute(f"{select} WHERE page = {len(rows)}"))
    if head.format > 1:
        sound = validation.count_by_checksum(rows)
    else:
        sound = validation.count_by_structure(rows, head.settings)
    if not is_whole or sound < max(len(rows), head.least_pages):
        raise files.damaged(path, f"at page {sound:,}")
    if not head.has_checked_segments:
        starts = len(head.settings["start"] or ())
        if not validation.are_segments_well_formed(head.segments, rows, starts):
            raise files.damaged(path, "in its segments, outside its pages")
    return rows
