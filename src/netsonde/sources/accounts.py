"""The ids and attributes of the nodes in a response log, and which accounts opted out."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from netsonde.graph.ids import id_column
from netsonde.graph.values import renamed_apart
from netsonde.pages.buffer import Array
from netsonde.sources.entries import Anonym, Descriptions, digest, joined_lists, stored_ids
from netsonde.sources.schema import Schema, typed_column, unlisted


class Accounts:
    """The accounts by key. Keys count up from zero in the order they were first named."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.unlisted = schema, unlisted(schema)
        self._needs = {name: each.needs for name, each in schema.items() if each.needs}
        self.ids: list[Any] = []
        self.keys: dict[Hashable, int] = {}
        self.opted_out: set[str] = set()
        """The digest of each account that opted out."""
        self.erased: list[int] = []
        """The keys whose attributes a store may still hold, and must erase."""
        self._descriptions = Descriptions()
        self._anonyms: list[int] = []
        self._entered = 0
        self._changed: dict[int, dict[str, Any]] = {}
        self._new_digests: set[str] = set()

    def load(self, columns: Any) -> None:
        """Start from stored entries, given as an `Entry` of one sequence for each field."""
        self.ids = stored_ids(columns.new_ids)
        self._entered = count = len(self.ids)
        self.keys = dict(zip(self.ids, range(count), strict=True))
        self._descriptions.load(columns.described, columns.attributes, count)
        self.opted_out = set(joined_lists(columns.opted_out))
        found = map(self.keys.get, map(Anonym, self.opted_out))
        self._anonyms = [key for key in found if key is not None]

    def intern(self, nodes: Sequence[Any]) -> list[int]:
        """The key of each id, which is a new one if the id is."""
        known = self.keys
        keys: list[Any] = list(map(known.get, nodes))
        if None in keys:
            keys = [known.setdefault(node, len(known)) for node in nodes]
            self.ids += reversed(list(islice(reversed(known), len(known) - len(self.ids))))
        return keys

    def anonyms(self, nodes: Iterable[Hashable]) -> list[Anonym]:
        """The stand-ins of accounts that opted out, in an order that says nothing of them."""
        anonyms = list(map(Anonym, sorted(map(digest, nodes))))
        self._anonyms += self.intern([new for new in anonyms if new not in self.keys])
        return anonyms

    def describe(self, attributes: Mapping[Any, Any]) -> None:
        """Add attributes, given by id."""
        if attributes:
            keys = self.intern(list(attributes))
            self._changed |= self._descriptions.update(keys, list(attributes.values()))

    def opt_out(self, nodes: Collection[Hashable]) -> None:
        """Count these accounts, and erase whatever was known of them."""
        self._new_digests |= set(map(digest, nodes)) - self.opted_out
        self.opted_out |= self._new_digests
        for node in nodes:
            self.erase(node)

    def erase(self, node: Hashable, keep: Collection[str] = ()) -> None:
        key = self.keys.get(node)
        if key is not None and (values := self.attributes(key)).keys() - keep:
            self._descriptions.erase(key)
            self._changed.pop(key, None)
            self.erased.append(key)
            if kept := {name: values[name] for name in keep if name in values}:
                self.describe({node: kept})

    def has_opted_out(self, node: Hashable) -> bool:
        return bool(self.opted_out_among([node]))

    def opted_out_among(self, nodes: Iterable[Hashable]) -> set[Hashable]:
        return {n for n in nodes if digest(n) in self.opted_out} if self.opted_out else set()

    def take_news(self) -> tuple[list[Any], dict[int, dict[str, Any]], list[str]]:
        """The ids, attributes and digests that have come since this was last called."""
        news = self.ids[self._entered :], self._changed, sorted(self._new_digests)
        self._entered, self._changed, self._new_digests = len(self.ids), {}, set()
        return news

    def attributes(self, key: int) -> dict[str, Any]:
        """A node's attributes, as the source gave them."""
        values = self._descriptions.get(key)
        withheld = [n for n, other in self._needs.items() if n in values and other not in values]
        return {n: v for n, v in values.items() if n not in withheld} if withheld else values

    def named(self, keys: Array) -> Array | None:
        """By key: False for a stand-in. None if there is none."""
        if not self._anonyms:
            return None
        named = np.ones(len(self.ids), bool)
        named[self._anonyms] = False
        return np.asarray(named[keys])

    def table(self, keys: Array) -> pl.DataFrame:
        """Ids and typed attributes. A stand-in has a row of nulls."""
        named = self.named(keys)
        listed = (keys if named is None else keys[named]).tolist()
        rows = list(map(self.attributes if self._needs else self._descriptions.get, listed))
        names = dict.fromkeys(chain(self.schema, chain.from_iterable(rows)))
        columns = [typed_column(name, rows, self.schema) for name in names]
        table = pl.DataFrame(renamed_apart([id_column([self.ids[k] for k in listed]), *columns]))
        return table if named is None else spread(table, named)


def spread(table: pl.DataFrame, marked: Array) -> pl.DataFrame:
    """The table's rows at the marked places, and nulls at the others."""
    rows = pl.Series((marked.cumsum() - marked).astype(np.uint32))
    rows = rows.scatter(np.flatnonzero(~marked), None)
    return pl.DataFrame([column.gather(rows) for column in table])
