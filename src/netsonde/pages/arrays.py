"""The arrays that hold everything a crawl has paid for.

Nodes are numbered in the order they were discovered, so these arrays come out the same whichever
source filled them, and a strategy cannot tell one source from another.
"""

from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from netsonde.pages.buffer import Array, PageBuffer

Record: TypeAlias = Any
"""One row of a structured array. Kernels get it by reference, and use its fields as attributes."""

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])


def fields(**names_by_type: str) -> np.dtype[np.void]:
    """A structured type: `fields(f8="a b", u4="c")` has floats a and b and an integer c."""
    columns = [(name, kind) for kind, names in names_by_type.items() for name in names.split()]
    return np.dtype(columns, align=True)


def record(kind: np.dtype[np.void], **values: object) -> Record:
    """A single record, zero but for the given fields."""
    row = np.zeros(1, kind)[0]
    for name, value in values.items():
        row[name] = value
    return row


# `next_choice` is a hint for prefetching: how far along the next page, from 0 to 1, a walk goes.
COUNTERS = fields(
    u8="random",
    f8="next_choice",
    i8="""
        max_calls max_explored max_list page_size lookup_batch first_side last_side
        nodes finalized explored edges slots lists calls steps groups finalized_groups
        paid_at_step pause_at_step draws_used wanted
        halt ask_kind ask_node ask_side ask_number ask_size
    """,
    b1="simulated directed offset_paging states_total whole_lists_only endless has_groups",
)

# Once a node is finalized, its lists lie joined in slots[start : start + size], out-list first.
# `lists` is the row of its out-list in Pages.lists, or zero before anything of it is read.
NODE = fields(u4="start size lists", u1="status known")

# `latest` is the call that brought the highest page, `unread` the lowest page not yet read.
LIST = fields(
    i8="total", u4="start size", i4="latest unread last_page", u1="status", b1="scattered"
)

# One row a call. `earlier` is the call that brought the next lower page of the same list.
# `nodes` and `edges` are the sample's size after the call.
CALL = fields(u4="node start size nodes edges", i4="number earlier", u1="kind side")

# A user's groups or a group's members, in slots[start : start + size]. Only a group has a `key`.
AFFILIATIONS = fields(u4="key start size", i4="unread", u1="status")


class Capacity(NamedTuple):
    """How much the arrays can hold."""

    nodes: int = 1024
    edges: int = 4096
    slots: int = 4096
    calls: int = 1024
    steps: int = 1024
    groups: int = 1024


class Pages(NamedTuple):
    """All that a crawl has paid for.

    The counters say how much of each array is in use. Nodes and lists start as zeros.
    """

    counters: Record
    buffer: PageBuffer
    nodes: Array
    keys: Array
    """By node: its key in the page buffer."""
    counts: Array
    """By node: the out and in counts on its profile, if COUNTED."""
    lists: Array
    slots: Array
    """The nodes on every page and in every look-up."""
    sources: Array
    """The ends of each edge, once, in the order the edges were first shown."""
    targets: Array
    edge_keys: Array
    explored: Array
    calls: Array
    trace: Array
    """The node visited at each step."""
    walkers: Array
    """Which walker took each step."""
    notes: Array
    """What a method must record of each step for its weights to be known."""
    joined: Array
    """By node: its list of groups. Empty, as is `groups`, if the source has none."""
    groups: Array
    """By group: its list of members."""


def allocate(counters: Record, buffer: PageBuffer, capacity: Capacity) -> Pages:
    has_groups = int(counters["has_groups"])
    return Pages(
        counters=counters,
        buffer=buffer,
        nodes=np.zeros(capacity.nodes, NODE),
        keys=np.empty(capacity.nodes, np.uint32),
        counts=np.empty((capacity.nodes, 2), np.int32),  # apart, since few APIs give any
        lists=np.zeros((1 + int(counters["directed"])) * capacity.calls + 1, LIST),
        explored=np.empty(capacity.calls, np.uint32),
        calls=np.empty(capacity.calls, CALL),
        slots=np.empty(capacity.slots, np.uint32),
        sources=np.empty(capacity.edges, np.uint32),
        targets=np.empty(capacity.edges, np.uint32),
        edge_keys=np.empty(capacity.edges, np.uint32),
        trace=np.empty(capacity.steps, np.uint32),
        walkers=np.zeros(capacity.steps, np.uint32),  # apart, since most crawls have one walker
        notes=np.zeros(capacity.steps, np.uint32),
        joined=np.zeros(capacity.nodes * has_groups, AFFILIATIONS),
        groups=np.zeros(capacity.groups * has_groups, AFFILIATIONS),
    )


def carried_over(old: Arrays, new: Arrays) -> Arrays:
    """The old tuple, with each array that is longer in the new one copied into that."""
    parts = []
    for before, after in zip(old, new, strict=True):
        if isinstance(before, np.ndarray) and len(after) > len(before):
            after[: len(before)] = before
            parts.append(after)
        elif isinstance(before, tuple):
            parts.append(carried_over(before, after))
        else:
            parts.append(before)
    return type(old)(*parts)
