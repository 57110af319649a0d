"""Where each unfinished list stands, where it ends, and when it is given up as incomplete."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.buffer import Array
from netsonde.pages.messages import LISTS
from netsonde.sources.replies import CheckedPage

MAX_EMPTY_PAGES = 1000
MAX_REPEATED_PAGES = 3
_LEAST_TELLING_PAGE = 20  # with smaller pages, many whole lists end on a full one
_FULL = 0.9  # a service may filter a page after it has filled it


def is_last(api: Api, number: int, reply: CheckedPage) -> bool:
    """Whether the list ends with this page."""
    if reply.last is not None:
        return reply.last
    if api.paging == "offset" and api.page_size and reply.next_cursor is None:
        full, end = reply.listed >= api.page_size, (number + 1) * api.page_size
        # A total that the entries have already exceeded says nothing of the end.
        believed = reply.total is not None and reply.total >= end - api.page_size + reply.listed
        return (reply.total or 0) <= end if believed else not full
    return reply.next_cursor is None


def length_if_cut_off(api: Api, number: int, reply: CheckedPage) -> int:
    """The room on a list's pages if it ends on a full one, as a cut-off list does; or else 0."""
    size = api.page_size or 0
    after_full_page = not reply.listed and api.paging == "cursor"
    full = _FULL * size <= reply.listed <= size
    telling = size >= _LEAST_TELLING_PAGE and (full or after_full_page)
    return (number + full) * size if telling and reply.status == codes.OPEN else 0


@dataclass(slots=True)
class _Listing:
    cursors: dict[int, Any] = field(default_factory=dict)
    """By the number of the page they lead to."""
    used: set[str] = field(default_factory=set)
    latest: list[int] | None = None
    repeats: int = 0
    """How many pages in a row were the same as the one before."""


class OpenLists:
    def __init__(self, by_cursor: bool) -> None:
        self._by_cursor = by_cursor
        self._lists: dict[tuple[int, int], _Listing] = {}

    def cursor(self, key: int, side: int, number: int) -> Any:
        listing = self._lists.get((key, side))
        return listing.cursors.get(number) if listing else None

    def close(self, key: int, side: int) -> None:
        self._lists.pop((key, side), None)

    def leads_on(self, key: int, side: int, number: int, cursor: Any, keys: list[int]) -> bool:
        """Note a page that is not the last. False for a list that would never end."""
        listing = self._lists.setdefault((key, side), _Listing())
        listing.cursors[number + 1] = cursor
        listing.repeats = listing.repeats + 1 if keys == listing.latest else 0
        listing.latest = keys
        if self._by_cursor:
            if repr(cursor) in listing.used:
                return False
            listing.used.add(repr(cursor))
        return listing.repeats + 1 < (MAX_REPEATED_PAGES if keys else MAX_EMPTY_PAGES)

    def load(self, replies: Array, neighbors: Array, cursors: list[str | None]) -> None:
        """Take up the lists that stored replies leave unfinished."""
        lists = len(LISTS) * replies["node"].astype(np.int64) + replies["side"]
        listed = replies["kind"] == codes.LIST
        ended = lists[listed & (replies["last"] | (replies["status"] != codes.OPEN))]
        for call in np.flatnonzero(listed & ~np.isin(lists, ended)).tolist():
            fields = ["start", "stop", "node", "side", "number"]
            start, stop, key, side, number = replies[fields][call].item()
            self.leads_on(
                key,
                side,
                number,
                json.loads(cursors[call] or "null"),
                neighbors[start:stop].tolist(),
            )
