"""Neighbour lists, in memory or mapped from an edge file. docs/closeness.md gives the format."""

import io
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.graph.core import Graph
from netsonde.graph.readers.files import blaming
from netsonde.graph.writers.text import distinct_names
from netsonde.pages.buffer import Array

SUFFIX = ".nse"
VERSION = 1
_MAGIC = b"\x89NSEDGE\n"
_HEADER = struct.Struct("<8sII")
_FOOTER = struct.Struct("<QQ8s")
_DAMAGED = "The edge file is damaged or cut short. Pack it again."


@dataclass(frozen=True)
class EdgeFile:
    """Neighbour lists as compressed sparse rows.

    The node in row i of `ids` leads to the rows `neighbors[offsets[i] : offsets[i + 1]]`.
    """

    ids: pl.Series
    offsets: Array
    neighbors: Array
    directed: bool

    def __post_init__(self) -> None:
        # Mapped arrays are read-only, and Numba would compile anew for writable ones.
        self.offsets.flags.writeable = self.neighbors.flags.writeable = False


def arcs(sources: Array, targets: Array, directed: bool, reverse: bool) -> Array:
    """The steps that edges allow, as `from << 32 | to`: sorted, without repeats or self-loops."""
    apart = sources != targets
    tails, heads = sources[apart].astype(np.int64), targets[apart].astype(np.int64)
    if reverse:
        tails, heads = heads, tails
    return distinct([tails << 32 | heads] + ([] if directed else [heads << 32 | tails]))


def distinct(parts: list[Array]) -> Array:
    keys = np.concatenate(parts)
    keys.sort()
    first = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return keys[first]


def lists_of(graph: Graph, reverse: bool) -> EdgeFile:
    keys = arcs(graph.sources, graph.targets, graph.directed, reverse)
    offsets = np.searchsorted(keys, np.arange(graph.num_nodes + 1) << 32)
    return EdgeFile(graph.nodes["id"], offsets, keys.astype(np.uint32), graph.directed)


def encoded(ids: pl.Series, directed: bool, batches: Iterable[Array]) -> Iterator[bytes]:
    """An edge file's bytes, from batches of arcs that are in order."""
    yield _HEADER.pack(_MAGIC, VERSION, directed)
    lengths = np.zeros(len(ids) + 1, np.int64)
    for keys in batches:
        np.add.at(lengths[1:], keys >> 32, 1)
        yield keys.astype("<u4").tobytes()
    entries = int(lengths.sum())
    yield bytes(entries % 2 * 4)
    yield lengths.cumsum().astype("<i8").tobytes()
    table = io.BytesIO()
    (ids if ids.dtype == pl.Int64 else distinct_names(ids)).to_frame("id").write_ipc(table)
    yield table.getvalue()
    yield _FOOTER.pack(len(ids), entries, _MAGIC)


def is_edge_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def mapped(path: Path) -> EdgeFile:
    """An edge file mapped into memory, and checked in full, since kernels trust every index."""
    with blaming(path):
        data = np.asarray(np.memmap(path, mode="r"))
        if len(data) < _HEADER.size + _FOOTER.size:
            raise InputError(_DAMAGED)
        _, version, directed = _HEADER.unpack(data[: _HEADER.size].tobytes())
        if version != VERSION:
            raise InputError(f"This is an edge file of version {version}, not {VERSION}.")
        nodes, entries, magic = _FOOTER.unpack(data[-_FOOTER.size :].tobytes())
        offsets_at = _HEADER.size + 4 * (entries + entries % 2)
        ids_at = offsets_at + 8 * (nodes + 1)
        if magic != _MAGIC or ids_at > len(data) - _FOOTER.size:
            raise InputError(_DAMAGED)
        neighbors = data[_HEADER.size : offsets_at].view("<u4")[:entries]
        offsets = data[offsets_at:ids_at].view("<i8")
        try:
            ids = pl.read_ipc(data[ids_at : -_FOOTER.size].tobytes())["id"]
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise InputError(_DAMAGED) from None
        fits = (len(ids), offsets[0], offsets[-1]) == (nodes, 0, entries)
        if not fits or (offsets[1:] < offsets[:-1]).any() or (entries and neighbors.max() >= nodes):
            raise InputError(_DAMAGED)
        return EdgeFile(ids, offsets, neighbors, bool(directed))
