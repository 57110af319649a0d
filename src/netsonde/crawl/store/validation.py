"""Telling sound rows from damaged ones: by checksum, or by structure where there is none."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Annotated, Any, Literal, TypeGuard

import msgspec
import numpy as np
from msgspec import Meta

from netsonde.crawl.store.schema import COLUMNS, Row, Segment, by_column, checksum
from netsonde.crawl.store.settings import Count, Seconds, Settings
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import PROFILE, Array
from netsonde.sources.entries import KEY, WEIGHT, sizes

_MALFORMED = ValueError, TypeError, LookupError, OverflowError, msgspec.DecodeError
_Blob = bytes | None
_COLUMN_TYPES: dict[str, Any] = {
    **dict.fromkeys(COLUMNS, _Blob),
    **dict.fromkeys(["page", "node", "number", "failures", "extra_calls"], Count),
    **dict.fromkeys(["keys", "described", "steps"], bytes),
    "kind": Annotated[int, Meta(ge=0, le=codes.RANDOM)],
    "side": Annotated[int, Meta(ge=0, le=codes.MEMBERS)],
    "total": Annotated[int, Meta(ge=codes.UNKNOWN)],
    "status": Annotated[int, Meta(ge=0, le=codes.OPTED_OUT)],
    "last": Literal[0, 1],
    "fetched_at": Annotated[float, Meta(gt=0, lt=1e11)],
    "seconds": Seconds,
}
"""In format 1."""


class _Unread(msgspec.Struct, gc=False):
    """Any JSON object. Its syntax is checked, and nothing is built of it."""


def parsed_settings(rows: Sequence[Row]) -> Any:
    """The settings, as yet unchecked. None if one is not a name with JSON."""
    try:
        return {name.decode(): json.loads(text.decode()) for name, text in rows}
    except (*_MALFORMED, AttributeError):
        return None


def are_settings_well_formed(settings: object) -> TypeGuard[Settings]:
    try:
        found = msgspec.convert(settings, Settings)
        Api(**found["api"]), Budget(**found["budget"])
    except _MALFORMED:
        return False
    return found["seed"] >= 0 and len(found["start"] or ()) == len(found["start_attributes"])


def are_segments_well_formed(segments: Sequence[Row], rows: Sequence[Row], starts: int) -> bool:
    """Whether the segments fit a store whose pages are the sound `rows`."""
    try:
        msgspec.convert(segments, list[tuple[Count, int, Count | None, _Blob, _Blob, _Blob]])
        tails = [Segment(*segment) for segment in segments]
        firsts = [segment.first_page for segment in tails]
        _require(firsts[:1] == [0] or not (firsts or rows))
        _require(all(first <= later for first, later in pairwise([*firsts, len(rows)])))
        steps = [segment.steps or b"" for segment in tails]
        for details in [tail.walkers for tail in tails], [tail.notes for tail in tails]:
            _check_lengths(details, sizes(steps), KEY)
        if (keys := _keys(steps)).size:
            new_ids = list(map(itemgetter(COLUMNS.index("new_ids")), rows))
            _require(keys.max() < max(_item_counts(new_ids, msgspec.Raw).sum(), starts))
    except _MALFORMED:
        return False
    return True


def has_its_checksum(row: Row) -> bool:
    return bool(checksum(row[:-1]) == row[-1])


def count_by_checksum(rows: Sequence[Row]) -> int:
    """How many rows of format 2 come before the first that is damaged or missing."""
    bad = (page for page, row in enumerate(rows) if row[0] != page or not has_its_checksum(row))
    return next(bad, len(rows))


def count_by_structure(rows: Sequence[Row], settings: Settings) -> int:
    """How many rows of format 1 come before the first that no crawl can have written."""

    def is_damaged_by(last: int) -> bool:
        try:
            _check_pages(rows[: last + 1], settings)
        except _MALFORMED:
            return True
        return False

    # All rows are checked at once, which is quick, and only a damaged store is searched.
    if not rows or not is_damaged_by(len(rows) - 1):
        return len(rows)
    return bisect_left(range(len(rows)), True, key=is_damaged_by)


def _check_pages(rows: Sequence[Row], settings: Settings) -> None:
    columns = by_column(rows)
    for name, kind in _COLUMN_TYPES.items():
        msgspec.convert(columns[name], list[kind], builtin_types=[bytes])  # type: ignore[valid-type]
    _require(columns["page"] == tuple(range(len(rows))))
    listed, steps = sizes(columns["keys"]), sizes(columns["steps"])
    for name, counts, item in (
        ("keys", listed, KEY),
        ("profiles", listed, PROFILE),
        ("weights", listed, WEIGHT),
        ("described", _item_counts(columns["attributes"], _Unread), KEY),
        *((name, steps, KEY) for name in ("steps", "walkers", "notes")),
    ):
        _check_lengths(columns[name], counts, item)
    profiles = np.frombuffer(b"".join(filter(None, columns["profiles"])), PROFILE)
    _require((profiles["counts"] >= 0).all(), profiles["status"] < len(codes.STATUS_NAMES))
    _require(np.isfinite(np.frombuffer(b"".join(filter(None, columns["weights"])), WEIGHT)))
    edges = _item_counts(columns["edge_attributes"], _Unread | None)
    _require((edges == 0) | (edges == listed))
    _item_counts(columns["opted_out"], str)
    for cursor in filter(None, columns["next_cursor"]):
        json.loads(cursor.decode())
    # Skipping over an object does not check the encoding of its text.
    for text in filter(None, columns["attributes"] + columns["edge_attributes"]):
        text.decode()
    _check_keys(columns, settings)


def _check_keys(columns: dict[str, Row], settings: Settings) -> None:
    id_type = str | int | dict[Literal["group"], str | int] if "groups" in settings else str | int
    named = _item_counts(columns["new_ids"], id_type).cumsum()
    kind, node, side = (np.array(columns[name]) for name in ("kind", "node", "side"))
    keys, listed, lists = _keys(columns["keys"]), sizes(columns["keys"]), kind == codes.LIST
    _require(node < named, _keys(columns["steps"]) < named.repeat(sizes(columns["steps"])))
    number = np.array(columns["number"])
    _require(lists | ((node == 0) & (number == 0) & (listed > 0)), side[kind == codes.LOOKUP] == 0)
    _require(listed[kind == codes.RANDOM] == 1, side[kind == codes.RANDOM] % codes.GROUPS == 0)
    _require(settings["directed"] or side != 1, "groups" in settings or side < codes.GROUPS)

    # Past the starts, ids are numbered as they first appear: among the described, then the listed.
    blobs = list(map(bytes.__add__, columns["described"], columns["keys"]))
    starts = min(len(set(settings["start"] or ())), named[0])
    highest = np.maximum.accumulate(np.concatenate([[starts - 1], _keys(blobs)]))
    _require(np.diff(highest) <= 1, highest[sizes(blobs).cumsum()] == named - 1)

    # No list holds its owner. Zeroed keys read as the first node, several times in a row, which is
    # sound only of a source that can repeat a neighbour.
    _require(keys != np.where(lists, node, -1).repeat(listed))
    source = settings["source"]
    is_described = "description" in source.get("arguments", {})
    if "identity" in source and source["identity"] != "mediawiki" and not is_described:
        zeros = np.flatnonzero(keys == 0)
        pages = np.searchsorted(listed.cumsum(), zeros, "right")
        _require(~((zeros[2:] - zeros[:-2] == 2) & (pages[2:] == pages[:-2]) & lists[pages[2:]]))

    if settings["api"].get("paging") != "offset":
        # A cursor leads to a page only from those before it.
        owners = (node * (codes.MEMBERS + 1) + side)[lists]
        order = np.argsort(owners, kind="stable")
        earlier = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
        _require(number[lists][order] <= earlier)


def _keys(blobs: Sequence[bytes]) -> Array:
    return np.frombuffer(b"".join(blobs), KEY)


def _item_counts(texts: Sequence[bytes | None], item: Any) -> Array:
    """The lengths of JSON lists, whose items must be of that type."""
    if texts.count(None) == len(texts):
        return np.zeros(len(texts), np.int64)
    decode = msgspec.json.Decoder(list[item]).decode
    return np.array([0 if text is None else len(decode(text)) for text in texts], np.int64)


def _check_lengths(blobs: Sequence[bytes | None], counts: Array, item: np.dtype[Any]) -> None:
    if blobs.count(None) < len(blobs):
        lengths = np.array([-1 if blob is None else len(blob) for blob in blobs], np.int64)
        _require((lengths < 0) | (lengths == counts * item.itemsize))


def _require(*conditions: Any) -> None:
    if not all(map(np.all, conditions)):
        raise ValueError
