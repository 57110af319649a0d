"""`recover`: from a damaged store to a new one that holds the pages before the damage."""

import os
from collections import defaultdict
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from netsonde.crawl.store import files, validation
from netsonde.crawl.store.reading import check_format
from netsonde.crawl.store.records import read_records
from netsonde.crawl.store.schema import COLUMNS, Row, Segment, unpacked_backup
from netsonde.crawl.store.settings import Settings
from netsonde.crawl.store.writing import create, locked
from netsonde.errors import InputError, StoreError
from netsonde.signals import ending_cleanly

_REALS = COLUMNS.index("fetched_at"), COLUMNS.index("seconds")
_AS_IF_KILLED: dict[str, Any] = {"starts": [], "spent": [0, 0, 0], "stop_reason": None}
"""These describe the end of the crawl, which the new store may not reach."""


def recover(store: str | os.PathLike[str], out: str | os.PathLike[str]) -> int:
    """Copy the pages before a store's damage into a new store, and return how many they are.

    The new store opens and resumes like that of a killed crawl. The damaged one is not changed.
    """
    path, out = Path(store).expanduser(), Path(out).expanduser()
    if files.is_running(path):
        raise InputError(f"A crawl is writing to {path}. Stop it first.")
    files.check_existing(path)
    files.check_new(out)
    if out.resolve() in files.with_companions(path):
        raise InputError(f"{out} is part of the store {path}. Choose another name.")
    with files.explained(path), path.open("rb") as file:
        header = file.read(100)
        check_format(int.from_bytes(header[60:64]), path)
        records = read_records(path, header)
    # Each table has its own number of columns.
    by_width: dict[int, list[tuple[int, Row]]] = defaultdict(list)
    for rowid, values in records:
        by_width[len(values)].append((rowid, values))

    backups = (unpacked_backup(values[0]) for _, values in by_width[1])
    settings, segments = next(filter(None, backups), None) or (
        _settings(by_width[2], path),
        _segments(by_width[len(Segment._fields)]),
    )
    # One right checksum shows the format, whatever has become of the header.
    checked = [_page(*found) for found in by_width[len(COLUMNS) + 1]]
    if sound := list(filter(validation.has_its_checksum, checked)):
        rows = _from_the_first(sound)
    else:
        rows = _from_the_first([_page(*found) for found in by_width[len(COLUMNS)]])
        del rows[validation.count_by_structure(rows, settings) :]
    segments = [segment for segment in segments if segment.first_page <= len(rows)]
    # A copy of someone else's store must not become trusted by being recovered.
    made_here = settings.get("inode") == path.stat().st_ino
    with files.explained(out), ending_cleanly(), locked(out):
        # The version 0 is no strategy's, so resuming starts anew on the stored pages.
        segments = segments or [Segment(len(rows), 0)]
        create(out, {**settings, **_AS_IF_KILLED}, segments, rows, made_here)
    return len(rows)


def _settings(found: list[tuple[int, Row]], path: Path) -> Settings:
    """The settings that can be read, with defaults for those that a crawl rewrites."""
    settings: dict[str, Any] = {}
    for _, row in sorted(found, key=lambda record: record[0]):
        settings |= validation.parsed_settings([row]) or {}
    settings = {"inode": -1, "netsonde": "", "created_at": 0} | settings | _AS_IF_KILLED
    if isinstance(start := settings.get("start") or [], list):
        settings.setdefault("start_attributes", [{}] * len(start))
    for candidate in settings, settings | {"budget": {"calls": 0}}:
        if validation.are_settings_well_formed(candidate):
            return candidate
    raise StoreError(
        f"The store {path} is damaged beyond recovery: the settings of its crawl are lost."
    )


def _segments(found: list[tuple[int, Row]]) -> list[Segment]:
    """The segments without their last steps, which resuming makes again."""
    segments: list[Segment] = []
    for _, first_page, version in _from_the_first([(n - 1, *row[:2]) for n, row in found]):
        least = segments[-1].first_page if segments else 0
        if not (type(first_page) is type(version) is int and first_page >= least):
            break
        segments.append(Segment(first_page, version))
    return segments


def _page(rowid: int, values: Row) -> Row:
    """A record as a row of the pages.

    SQLite keeps the page's number as the rowid, and a whole float as an integer.
    """
    row = [rowid, *values[1:]]
    for place in _REALS:
        if type(row[place]) is int:
            row[place] = float(row[place])
    return tuple(row)


def _from_the_first(rows: list[Row]) -> list[Row]:
    """The rows whose first values are 0, 1, 2 and so on, up to the first gap."""
    by_number = {row[0]: row for row in rows}
    return [by_number[number] for number in takewhile(by_number.__contains__, count())]
