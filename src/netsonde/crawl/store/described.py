"""An index from a node to the stored pages that hold its attributes."""

import sqlite3
from collections.abc import Collection

import numpy as np

from netsonde.pages.buffer import Array
from netsonde.sources.entries import KEY


class DescribedPages:
    """One linked list of pages for each key. Each page is read once, when first needed."""

    def __init__(self) -> None:
        self._latest: Array = np.empty(0, np.int32)
        """By key: the last page that describes it, or -1."""
        self._links: list[tuple[Array, Array]] = []
        """By page: the keys that it describes, and for each the page before that did, or -1."""

    def pages_of(self, keys: Collection[int], database: sqlite3.Connection) -> list[int]:
        select = "SELECT described FROM pages WHERE page >= ? ORDER BY page"
        for (described,) in database.execute(select, (len(self._links),)):
            self._add(np.frombuffer(described, KEY))
        pages = set()
        for key in keys:
            page = int(self._latest[key]) if key < len(self._latest) else -1
            while page >= 0:
                pages.add(page)
                described, earlier = self._links[page]
                page = int(earlier[described == key][0])
        return sorted(pages)

    def forget(self, keys: Collection[int]) -> None:
        self._latest[[key for key in keys if key < len(self._latest)]] = -1

    def _add(self, keys: Array) -> None:
        if (highest := int(keys.max(initial=0))) >= len(self._latest):
            self._latest = np.pad(self._latest, (0, highest + 1), constant_values=-1)
        self._links.append((keys, self._latest[keys]))
        self._latest[keys] = len(self._links) - 1
