"""One call and its reply, in the plain form that a response log takes and a store keeps."""

import hashlib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from netsonde.errors import SourceError
from netsonde.pages.buffer import Array

KEY = np.dtype("<u4")
WEIGHT = np.dtype("<f8")

_ENCODER = msgspec.json.Encoder(
    enc_hook=lambda value: value.item() if isinstance(value, np.generic) else str(value)
)


def to_json(value: object) -> str:
    try:
        return _ENCODER.encode(value).decode()
    except (TypeError, ValueError) as error:
        raise SourceError(f"A store can keep only what JSON can hold: {error}.") from None


class GroupId(msgspec.Struct, frozen=True):
    """Keeps a group's id apart from the same id of a user."""

    group: Any


class Anonym(msgspec.Struct, frozen=True):
    """Stands on lists for an account that opted out."""

    opted_out: str
    """The `digest` of its id, by which two lists can agree on it."""


def digest(node: Hashable) -> str:
    return hashlib.blake2s(repr(node).encode(), digest_size=5).hexdigest()


class Entry(NamedTuple):
    """One call and its reply.

    Nodes go by keys, which count up from zero in the order of `new_ids`.
    """

    kind: int
    node: int
    side: int
    number: int
    total: int
    status: int
    last: bool
    next_cursor: Any
    keys: bytes
    """The nodes on the page, those looked up, or the one drawn."""
    profiles: bytes | None
    """For each of them, what a strategy may know. None if that is nothing."""
    weights: bytes | None
    new_ids: Any
    described: bytes
    """The nodes whose attributes this reply brought or changed."""
    attributes: Any
    """For each of those, all its attributes so far."""
    edge_attributes: Any
    opted_out: Any
    """The digests of the accounts that this reply was the first to show as opted out."""

    def encoded(self) -> "Entry":
        """The entry with JSON in the fields that hold Python values."""
        cursor = self.next_cursor
        kinds = set(map(type, self.new_ids))
        if GroupId in kinds:
            kinds = {type(new.group if type(new) is GroupId else new) for new in self.new_ids}
        if not kinds <= {str, int, Anonym}:
            raise SourceError("A store can keep only ids that are text or whole numbers.")
        if (
            not isinstance(cursor, str | int | None)
            and msgspec.json.decode(to_json(cursor)) != cursor
        ):
            raise SourceError(f"A store can keep only cursors that are plain JSON, not {cursor!r}.")
        return Entry(
            *self[:7],
            None if cursor is None else to_json(cursor),
            self.keys,
            self.profiles,
            self.weights,
            to_json(self.new_ids) if self.new_ids else None,
            self.described,
            to_json(self.attributes) if self.attributes else None,
            to_json(self.edge_attributes) if self.edge_attributes else None,
            to_json(self.opted_out) if self.opted_out else None,
        )


def joined_lists(texts: Sequence[str | None]) -> list[Any]:
    """The items of many JSON lists, parsed in one go."""
    items: list[Any] = msgspec.json.decode(f"[{','.join([text[1:-1] for text in texts if text])}]")
    return items


def stored_ids(texts: Sequence[str | None]) -> list[Any]:
    """The ids of all keys, from the `new_ids` of stored entries."""
    ids = joined_lists(texts)
    if not any("{" in text for text in texts if text):
        return ids
    return [
        (GroupId if "group" in new else Anonym)(**new) if type(new) is dict else new for new in ids
    ]


def sizes(blobs: Sequence[bytes]) -> Array:
    """How many keys each holds."""
    return np.fromiter(map(len, blobs), np.int64, len(blobs)) // KEY.itemsize


class Descriptions:
    """Each node's attributes. Those from a store are parsed only when they are asked for."""

    def __init__(self) -> None:
        self._by_key: dict[int, dict[str, Any]] = {}
        self._described: Sequence[bytes] = ()
        self._texts: Sequence[bytes] = ()
        self._entry_of: Array = np.empty(0, np.int64)
        """By key: the latest stored entry that describes it, until that is parsed; else -1."""

    def load(self, described: Sequence[bytes], texts: Sequence[bytes], nodes: int) -> None:
        self._described, self._texts, self._entry_of = described, texts, np.full(nodes, -1)
        entries = np.repeat(np.arange(len(described)), sizes(described))
        np.maximum.at(self._entry_of, np.frombuffer(b"".join(described), KEY), entries)

    def get(self, key: int) -> dict[str, Any]:
        if key not in self._by_key and key < len(self._entry_of) and self._entry_of[key] >= 0:
            entry = self._entry_of[key]
            keys = np.frombuffer(self._described[entry], KEY)
            current = (self._entry_of[keys] == entry).tolist()
            rows = zip(keys.tolist(), msgspec.json.decode(self._texts[entry]), current, strict=True)
            self._by_key.update((key, values) for key, values, is_current in rows if is_current)
        return self._by_key.get(key, {})

    def erase(self, key: int) -> None:
        self._by_key.pop(key, None)
        self._entry_of[key : key + 1] = -1

    def update(
        self, keys: list[int], given: Sequence[Mapping[str, Any]]
    ) -> dict[int, dict[str, Any]]:
        """Add attributes. Gives all those of the nodes that changed."""
        changed, by_key, stored = {}, self._by_key, len(self._entry_of)
        for key, values in zip(keys, given, strict=True):
            old = by_key.get(key) or (self.get(key) if key < stored else None)
            if old != values and (new := {**old, **values} if old else dict(values)) != old:
                changed[key] = new
        by_key.update(changed)
        self._entry_of[[key for key in changed if key < stored] if stored else slice(0)] = -1
        return changed
