"""Making a store, and writing to one."""

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from netsonde.crawl.store import files, reading, schema, validation
from netsonde.crawl.store.described import DescribedPages
from netsonde.crawl.store.schema import COLUMNS, JSON_COLUMNS, Contents, Row, checksum, table_rows
from netsonde.errors import InputError
from netsonde.pages import codes
from netsonde.signals import ending_cleanly
from netsonde.sources.entries import KEY, to_json

_SECONDS_BETWEEN_SYNCS = 0.2
_PLACES = ["CAST(? AS TEXT)" if name in JSON_COLUMNS else "?" for name in (*COLUMNS, "checksum")]
_INSERT = f"INSERT INTO pages VALUES ({', '.join(_PLACES)})"
_UPDATE = (
    f"UPDATE pages SET ({', '.join(COLUMNS[1:])}, checksum) = ({', '.join(_PLACES[1:])}) "
    "WHERE page = ?"
)
_AS_STORED: list[tuple[int, Callable[[Any], object]]] = [
    *((COLUMNS.index(name), str.encode) for name in JSON_COLUMNS),
    *((COLUMNS.index(name), float) for name in ("fetched_at", "seconds")),
    (COLUMNS.index("last"), int),
]


class Store:
    """The one writer of a store."""

    def __init__(self, path: Path, settings: dict[str, Any] | None = None) -> None:
        """With `settings`, make a new store. Otherwise bring an old one to the present format."""
        self.path, self._synced_at = path, 0.0
        self._described = DescribedPages()
        if settings is None:
            files.check_existing(path)
        with files.explained(path), ExitStack() as stack:
            stack.enter_context(ending_cleanly())
            stack.enter_context(locked(path))
            if settings is not None:
                create(path, settings)
            self._database = stack.enter_context(closing(files.connect(path, "rw")))
            try:
                with reading.snapshot(self._database):
                    head = reading.read_head(self._database, path)
                    old = head.format < schema.FORMAT
                    rows = reading.read_pages(self._database, path, head) if old else []
            except files.SQLITE_ERRORS as error:
                if files.is_damage(error):
                    reading.read(path)  # gets further into a truncated file, and names the page
                raise
            stack.callback(self._merge_wal)
            self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            if old:
                # One transaction replaces the whole file, and with it any deleted text.
                with closing(sqlite3.connect(":memory:", isolation_level=None)) as migrated:
                    size = files.pragma(self._database, "page_size")
                    migrated.execute(f"PRAGMA page_size = {size}")
                    _fill(migrated, head.settings, head.segments, rows)
                    migrated.backup(self._database)
            self._empty_wal()
            self._database.execute("PRAGMA synchronous = NORMAL")
            self._close = stack.pop_all().close

    def contents(self) -> Contents:
        with files.explained(self.path):
            return reading.contents(self._database, self.path)

    def add_page(self, row: Row) -> None:
        """Commit a page.

        A commit survives a kill at once, and a power cut once it is synced to the disk.
        """
        values = list(row)
        for place, convert in _AS_STORED:
            if values[place] is not None:
                values[place] = convert(values[place])
        values.append(checksum(values))
        if time.monotonic() < self._synced_at + _SECONDS_BETWEEN_SYNCS:
            try:
                self._database.execute(_INSERT, values)
            except sqlite3.Error as error:
                raise files.failure(self.path, error) from error
        else:
            with self._synced():
                self._database.execute(_INSERT, values)

    def put(self, **settings: Any) -> None:
        with self._changing_head():
            _put(self._database, settings)

    def add_segment(self, first_page: int, version: int) -> None:
        with self._changing_head():
            self._database.execute(
                "INSERT INTO segments (first_page, strategy_version) VALUES (?, ?)",
                (first_page, version),
            )

    def put_tail(self, pages: int, tail: Sequence[bytes | None]) -> None:
        with self._changing_head():
            self._database.execute(
                "UPDATE segments SET tail_page = ?, steps = ?, walkers = ?, notes = ? "
                "WHERE rowid = (SELECT max(rowid) FROM segments)",
                (pages, *tail),
            )

    def reopen_unreachable(self) -> None:
        """Make the unreachable accounts readable again.

        Their pages stay, as empty pages of lists that go on.
        """
        with self._synced():
            select = "SELECT page FROM pages WHERE status = ?"
            for (page,) in self._database.execute(select, (codes.UNREACHABLE,)).fetchall():
                with self._changing_page(page) as row:
                    row.update(status=codes.OPEN, last=0)

    def erase(self, keys: Collection[int], ids: Collection[str | int]) -> None:
        """Empty the attributes of these accounts, and leave none of their bytes in the files.

        A reader in mid-read keeps the old bytes in use. They then go with a later commit.
        """
        with files.explained(self.path):
            pages = self._described.pages_of(keys, self._database)
            settings = _settings(self._database, "start", "start_attributes")
        starts = zip(settings.get("start") or (), settings.get("start_attributes", ()), strict=True)
        kept: list[Any] = [{} if node in ids else values for node, values in starts]
        has_start = kept != settings.get("start_attributes", [])
        if not (pages or has_start):
            return
        self._wal_holds_old_text = True
        with self._synced():
            for page in pages:
                with self._changing_page(page) as row:
                    row["attributes"] = _erased(row["attributes"], row["described"], keys)
            if has_start:
                _rewrite_settings(self._database, {"start_attributes": kept})
        self._described.forget(keys)

    @contextmanager
    def _changing_page(self, page: int) -> Iterator[dict[str, Any]]:
        stored = self._database.execute("SELECT * FROM pages WHERE page = ?", (page,)).fetchone()
        if stored is None or not validation.has_its_checksum(stored):
            raise files.damaged(self.path, f"at page {page:,}")
        yield (row := dict(zip(COLUMNS, stored[:-1], strict=True)))
        values = list(row.values())
        self._database.execute(_UPDATE, (*values[1:], checksum(values), page))

    @contextmanager
    def _changing_head(self) -> Iterator[None]:
        with self._synced():
            yield
            _update_checks(self._database)

    @contextmanager
    def _synced(self) -> Iterator[None]:
        with files.explained(self.path):
            self._database.execute("PRAGMA synchronous = FULL")
            with self._database:
                self._database.execute("BEGIN IMMEDIATE")
                yield
            self._database.execute("PRAGMA synchronous = NORMAL")
        if self._wal_holds_old_text:
            self._empty_wal()
        self._synced_at = time.monotonic()

    def _empty_wal(self, milliseconds: int = 0) -> None:
        """Move the WAL into the main file, unless a reader or a full disk is in the way."""
        self._wal_holds_old_text = True
        with suppress(sqlite3.Error):
            usual = files.pragma(self._database, "busy_timeout")
            files.pragma(self._database, f"busy_timeout = {milliseconds}")
            try:
                self._wal_holds_old_text = files.pragma(self._database, "wal_checkpoint(TRUNCATE)")
            finally:
                files.pragma(self._database, f"busy_timeout = {usual}")

    def _merge_wal(self) -> None:
        """Return to a single file. A reader that stays leaves an empty WAL beside a whole one."""
        with suppress(sqlite3.Error):
            self._database.rollback()  # an interrupt can fall between BEGIN and its guard
            self._empty_wal(milliseconds=2000)
            self._database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    lock = FileLock(files.beside(path, "lock"), timeout=1, thread_local=False)
    try:
        held = lock.acquire()
    except Timeout:
        raise InputError(f"Another crawl is writing to {path}.") from None
    with held:
        yield


def create(
    path: Path,
    settings: dict[str, Any],
    segments: Sequence[Row] = (),
    rows: Sequence[Row] = (),
    made_here: bool = True,
) -> None:
    """Make a store, under another name first, so that a kill never leaves half of one."""
    files.check_new(path)
    draft = files.beside(path, "new")
    for leftover in draft, *files.with_companions(path)[1:]:
        leftover.unlink(missing_ok=True)
    try:
        draft.touch(0o600)
        with closing(files.connect(draft, "rw")) as database:
            database.execute("PRAGMA journal_mode = OFF")
            inode = draft.stat().st_ino if made_here else -1
            _fill(database, settings | {"inode": inode}, segments, rows)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _fill(
    database: sqlite3.Connection,
    settings: Mapping[str, Any],
    segments: Sequence[Row],
    rows: Sequence[Row],
) -> None:
    database.text_factory = bytes
    database.execute("PRAGMA secure_delete = ON")
    database.executescript(f"BEGIN; {schema.TABLES} {';'.join(schema.TRIGGERS.values())}")
    _put(database, settings)
    database.executemany("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)", segments)
    _update_checks(database)  # before the pages, to put the backup ahead of them
    bare = (row[: len(COLUMNS)] for row in rows)
    database.executemany(_INSERT, ((*row, checksum(row)) for row in bare))
    _update_checks(database)
    database.commit()


def _put(database: sqlite3.Connection, settings: Mapping[str, Any]) -> None:
    rows = [(name, to_json(value)) for name, value in settings.items()]
    database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)


def _settings(database: sqlite3.Connection, *names: str) -> dict[str, Any]:
    """The named settings, or else all."""
    rows = ((name.decode(), text) for name, text in table_rows(database, "settings"))
    return {name: json.loads(text) for name, text in rows if name in names or not names}


def _rewrite_settings(database: sqlite3.Connection, changes: dict[str, Any]) -> None:
    """Change settings, and leave no trace of the old values.

    Rows that SQLite has moved can leave copies, which only clearing the table at once zeroes.
    """
    settings = _settings(database) | changes
    database.execute("DROP TRIGGER IF EXISTS settings_delete")  # or it deletes row by row
    database.execute("DELETE FROM settings")
    database.execute(schema.TRIGGERS["settings_delete"])
    _put(database, settings)
    _update_checks(database)


def _update_checks(database: sqlite3.Connection) -> None:
    """Bring the checksums and the backup up to date with the settings and the segments."""
    settings, segments = table_rows(database, "settings"), table_rows(database, "segments")
    database.execute(
        "UPDATE checks SET settings = ?, segments = ?, "
        "pages = max(pages, coalesce((SELECT max(page) + 1 FROM pages), 0))",
        (checksum(settings), checksum(segments)),
    )
    (size,) = database.execute("SELECT length(value) FROM backup").fetchone()
    backup = schema.packed_backup(_settings(database), segments, size)
    database.execute("UPDATE backup SET value = ?", (backup,))


def _erased(attributes: bytes, described: bytes, keys: Collection[int]) -> bytes:
    """Stored attributes without those of some accounts.

    Padded to its old length, so that SQLite overwrites the row and moves no other.
    """
    items = msgspec.json.decode(attributes, type=list[msgspec.Raw])
    for place in np.flatnonzero(np.isin(np.frombuffer(described, KEY), list(keys))):
        items[place] = msgspec.Raw(b"{}")
    return msgspec.json.encode(items)[:-1].ljust(len(attributes) - 1) + b"]"
