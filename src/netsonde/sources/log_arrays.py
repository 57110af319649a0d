"""The page buffer of a response log: its entries, laid out for compiled code."""

import json
from collections.abc import Callable, Sequence

import numpy as np

from netsonde.pages import codes
from netsonde.pages.buffer import PROFILE, REPLY, Array, PageBuffer
from netsonde.pages.messages import Attributes
from netsonde.sources.edge_keys import EdgeKeys
from netsonde.sources.entries import KEY, WEIGHT, Entry, sizes

_FIELDS = ("kind", "node", "side", "number", "total", "status", "last")


class LogArrays:
    def __init__(self, directed: bool) -> None:
        self.buffer = PageBuffer()
        self.weighted = False
        self.edge_attributes: dict[int, Attributes] = {}
        self.entries = 0
        """How many nodes its replies list in all."""
        self._edge_keys = EdgeKeys(directed)
        self._replies = np.zeros(0, REPLY)

    def append(self, entry: Entry, nodes: int) -> None:
        calls, start = len(self.buffer.replies), self.entries
        self.weighted |= entry.weights is not None
        self._extend(1, len(entry.keys) // KEY.itemsize, nodes)
        buffer, part = self.buffer, slice(start, self.entries)
        self._replies[calls] = (start, self.entries, *(getattr(entry, name) for name in _FIELDS))
        buffer.neighbors[part] = np.frombuffer(entry.keys, KEY)
        buffer.profiles[part] = np.frombuffer(entry.profiles, PROFILE) if entry.profiles else 0
        known = self._edge_keys.count
        self._edge_keys.number(buffer.replies[calls:], buffer.neighbors, buffer.edges)
        # An edge keeps the weight and attributes that it was first shown with.
        if entry.weights:
            edges = buffer.edges[part]
            buffer.weights[edges[edges >= known]] = np.frombuffer(entry.weights, WEIGHT)[
                edges >= known
            ]
        if entry.edge_attributes:
            self._describe_edges(part, entry.edge_attributes)

    def load(self, columns: Entry, nodes: int) -> None:
        """Fill empty arrays from stored entries, given as one sequence for each field."""
        stored: Sequence[Sequence[bytes]] = columns  # type: ignore[assignment]
        by_name = dict(zip(Entry._fields, stored, strict=True))
        lengths = sizes(by_name["keys"])
        self.weighted = any(blob is not None for blob in by_name["weights"])
        self._extend(len(lengths), int(lengths.sum()), nodes)
        buffer, replies, part = self.buffer, self.buffer.replies, slice(self.entries)
        for name in _FIELDS:
            replies[name] = by_name[name]
        replies["stop"] = lengths.cumsum()
        replies["start"] = replies["stop"] - lengths
        buffer.neighbors[part] = np.frombuffer(b"".join(by_name["keys"]), KEY)
        profiles = _filled(by_name["profiles"], lengths, np.zeros(1, PROFILE))
        # As bytes, since NumPy copies records one field at a time.
        buffer.profiles[part].view(np.uint8)[:] = profiles.view(np.uint8)
        self._edge_keys.number(replies, buffer.neighbors, buffer.edges)
        if self.weighted:
            weights = _filled(by_name["weights"], lengths, np.ones(1, WEIGHT))
            listed = np.flatnonzero(np.repeat(replies["kind"] == codes.LIST, lengths))
            firsts = listed[np.unique(buffer.edges[listed], return_index=True)[1]]
            buffer.weights[: len(firsts)] = weights[firsts]
        if any(by_name["edge_attributes"]):
            for reply, text in zip(replies, by_name["edge_attributes"], strict=True):
                self._describe_edges(slice(reply["start"], reply["stop"]), json.loads(text or "[]"))

    def hold_nodes(self, nodes: int) -> None:
        if nodes > len(self.buffer.index_of):
            self.buffer = self.buffer._replace(
                index_of=_grown(self.buffer.index_of, nodes, np.zeros)
            )

    def _describe_edges(self, part: slice, rows: Sequence[Attributes | None]) -> None:
        for edge, values in zip(self.buffer.edges[part].tolist(), rows, strict=False):
            if values:
                self.edge_attributes.setdefault(edge, values)

    def _extend(self, calls: int, entries: int, nodes: int) -> None:
        self.hold_nodes(nodes)
        buffer = self.buffer
        calls += len(buffer.replies)
        self.entries += entries
        if self.entries > len(buffer.neighbors):
            names = ("neighbors", "edges", "profiles")
            grown = {name: _grown(getattr(buffer, name), self.entries, np.empty) for name in names}
            shown = _grown(buffer.shown, self.entries, np.zeros)
            buffer = buffer._replace(entry_profiles=grown["profiles"], shown=shown, **grown)
        if self.weighted and len(buffer.weights) < len(buffer.neighbors):
            ones = np.ones(len(buffer.neighbors) - len(buffer.weights))
            buffer = buffer._replace(weights=np.append(buffer.weights, ones))
        if calls > len(self._replies):
            self._replies = _grown(self._replies, calls, np.zeros)
        self.buffer = buffer._replace(replies=self._replies[:calls])


def _grown(array: Array, least: int, make: Callable[..., Array]) -> Array:
    larger = make(max(least + least // 4, 2 * len(array), 1024), array.dtype)
    larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)
    return larger


def _filled(blobs: Sequence[bytes | None], lengths: Array, default: Array) -> Array:
    filler = default.tobytes()
    parts = [blob or filler * count for blob, count in zip(blobs, lengths.tolist(), strict=True)]
    return np.frombuffer(b"".join(parts), default.dtype)
