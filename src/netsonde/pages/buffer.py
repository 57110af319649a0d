"""The page buffer: the replies that a source holds ready, as arrays for compiled code.

A simulator holds every list. Any other source holds a response log: its replies so far, in the
order they were asked for. Only this package reads a page buffer, never a strategy. Nodes and groups
go by *keys* here, which are the source's own numbers for them. No group has the key of a node.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

# Part of the store's format.
PROFILE = np.dtype([("counts", "<i4", 2), ("known", "u1"), ("status", "u1"), ("spare", "<u2")])
REPLY = np.dtype(
    [
        ("start", "i8"),
        ("stop", "i8"),
        ("kind", "u1"),
        ("node", "u4"),
        ("side", "u1"),
        ("number", "i4"),
        ("total", "i8"),
        ("status", "u1"),
        ("last", "?"),
    ],
    align=True,
)
AFFILIATION_LIST = np.dtype([("start", "i8"), ("length", "i8"), ("status", "u1")], align=True)

# Each list starts at one of this many places in `page_marks`.
MARK_STARTS = 1 << 16


class PageBuffer(NamedTuple):
    """The replies that are ready. Arrays that do not apply to a source stay empty."""

    neighbors: Array = np.empty(0, np.uint32)
    """For each entry of a list or a reply, the node's key."""
    edges: Array = np.empty(0, np.uint32)
    """For each entry, the key of its edge, which is the same from either end."""
    weights: Array = np.empty(0, np.float64)
    """By edge key."""
    entry_profiles: Array = np.empty(0, PROFILE)
    """What a page says of a neighbour: by key in a simulator, by entry in a response log."""
    profiles: Array = np.empty(0, PROFILE)
    """What a look-up says, indexed likewise."""
    index_of: Array = np.empty(0, np.uint32)
    """By key: the node's index in the crawl plus one, or zero before it is discovered."""
    shown: Array = np.empty(0, np.uint8)
    """By edge key: one bit for each end whose list has shown the edge."""

    # Simulators only.
    offsets: Array = np.empty(0, np.uint32)
    """Where each list starts. A directed graph has a key's out-list, then its in-list."""
    statuses: Array = np.empty(0, np.uint8)
    """By key: why its lists are refused, or OPEN."""
    page_marks: Array = np.empty(0, np.int64)
    """Running total of a stream of page sizes, when some pages are short."""
    draws: Array = np.empty(0, np.uint32)
    """The next random nodes or groups."""
    affiliation_lists: Array = np.empty(0, AFFILIATION_LIST)
    """By key: where a user's groups, or a group's members, lie in `affiliations`."""
    affiliations: Array = np.empty(0, np.uint32)

    # Response logs only.
    replies: Array = np.empty(0, REPLY)
