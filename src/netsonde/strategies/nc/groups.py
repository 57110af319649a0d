"""Groups of edges with the same weight and end strengths, and so with the same score.

An edge joins or leaves its group, and a uniform member is drawn, in constant time. Groups are
numbered from 1, and 0 means none.
"""

from typing import NamedTuple

import numpy as np

from netsonde.compiled import helper, inline
from netsonde.pages.arrays import Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.rng import splitmix64

# Its members lie in pool[start : start + size]. `next` chains a bucket, or the unused groups.
_GROUP = fields(f8="n a b", u4="start size capacity next")
_MEMBERSHIP = fields(u4="group place")
_TALLY = fields(i8="made unused buckets pool_used edges", u4="latest")


class ScoreClasses(NamedTuple):
    tally: Record
    groups: Array
    buckets: Array
    pool: Array
    memberships: Array
    """By edge."""


def empty_groups(edges: int) -> ScoreClasses:
    return ScoreClasses(
        record(_TALLY, buckets=2),
        np.empty(edges + 1, _GROUP),
        np.zeros(2 * edges + 2, np.uint32),
        np.empty(4 * edges + 4, np.uint32),
        np.zeros(edges, _MEMBERSHIP),
    )


@inline
def join(table: ScoreClasses, edge: int, n: float, a: float, b: float) -> int:
    """Put the edge in its group. Gives the group if that is new, and otherwise zero."""
    tally, groups = table.tally, table.groups
    # The new neighbours of one node mostly go to one group.
    if not (tally.latest and groups[tally.latest].size and _is(groups[tally.latest], n, a, b)):
        tally.latest = _find(table, n, a, b)
    index: int = tally.latest
    group = groups[index]
    if group.size == group.capacity:
        _enlarge(table, group)
    table.pool[group.start + group.size] = edge
    table.memberships[edge].group, table.memberships[edge].place = index, group.size
    group.size += 1
    tally.edges = max(tally.edges, edge + 1)
    return index if group.size == 1 else 0


@helper
def _find(table: ScoreClasses, n: float, a: float, b: float) -> int:
    index: int = table.buckets[_bucket(table, n, a, b)]
    while index and not _is(table.groups[index], n, a, b):
        index = table.groups[index].next
    return index or _make(table, n, a, b)


@inline
def _is(group: Record, n: float, a: float, b: float) -> bool:
    return bool(group.n == n and group.a == a and group.b == b)


@helper
def leave(table: ScoreClasses, edge: int) -> int:
    """Take the edge out of its group. Gives the group if that ends it, and otherwise zero."""
    membership = table.memberships[edge]
    index = int(membership.group)
    group = table.groups[index]
    group.size -= 1
    last = table.pool[group.start + group.size]
    table.pool[group.start + membership.place] = last
    table.memberships[last].place = membership.place
    membership.group = 0
    if group.size:
        return 0
    bucket = _bucket(table, group.n, group.a, group.b)
    if table.buckets[bucket] == index:
        table.buckets[bucket] = group.next
    else:
        before = table.groups[table.buckets[bucket]]
        while before.next != index:
            before = table.groups[before.next]
        before.next = group.next
    group.next, table.tally.unused = table.tally.unused, index
    return index


@inline
def member(table: ScoreClasses, index: int, place: int) -> int:
    return int(table.pool[table.groups[index].start + place])


@inline
def _bucket(table: ScoreClasses, n: float, a: float, b: float) -> np.uint64:
    # Irrational factors keep small whole numbers from adding up alike.
    mixed = np.float64(n * 0.7548776662466927 + a + b * 1361.5698402909981)
    return splitmix64(mixed.view(np.uint64)) & np.uint64(table.tally.buckets - 1)


@inline
def _make(table: ScoreClasses, n: float, a: float, b: float) -> int:
    tally = table.tally
    index: int = tally.unused
    if index:
        tally.unused = table.groups[index].next  # its place in the pool is used again, too
    else:
        if tally.made == tally.buckets:
            _double_buckets(table)
        tally.made += 1
        index = tally.made
        table.groups[index].start = table.groups[index].capacity = 0
    group = table.groups[index]
    group.n, group.a, group.b, group.size = n, a, b, 0
    _chain(table, index)
    return index


@inline
def _chain(table: ScoreClasses, index: int) -> None:
    group = table.groups[index]
    bucket = _bucket(table, group.n, group.a, group.b)
    group.next, table.buckets[bucket] = table.buckets[bucket], index


@inline
def _double_buckets(table: ScoreClasses) -> None:
    """Double the hash table. Called only when no group is unused."""
    for bucket in range(table.tally.buckets):
        table.buckets[bucket] = 0
    table.tally.buckets *= 2
    for index in range(1, table.tally.made + 1):
        _chain(table, index)


@helper
def _enlarge(table: ScoreClasses, group: Record) -> None:
    tally, capacity = table.tally, max(2 * group.size, 1)
    if tally.pool_used + capacity > len(table.pool):
        _pack(table)
    for place in range(group.size):
        table.pool[tally.pool_used + place] = table.pool[group.start + place]
    group.start, group.capacity = tally.pool_used, capacity
    tally.pool_used += capacity


@inline
def _pack(table: ScoreClasses) -> None:
    """Close the gaps in the pool. Members keep their places, so this never changes a crawl."""
    tally = table.tally
    tally.pool_used = 0
    for group in table.groups[1 : tally.made + 1]:
        group.start, group.capacity = tally.pool_used, group.size
        tally.pool_used += group.size
    for edge in range(tally.edges):
        membership = table.memberships[edge]
        if membership.group:
            table.pool[table.groups[membership.group].start + membership.place] = edge
