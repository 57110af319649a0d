"""Exact counts of motifs.

Those of 3 and 4 nodes follow from degrees, triangles, cycles and cliques. For the others, each
subgraph of one node fewer is listed once, and all the ways to add a node are counted at a stroke.
"""

import math

import numpy as np

from netsonde.compiled import int64, kernel, popcount
from netsonde.errors import InputError
from netsonde.estimators.lists import Lists, row_of
from netsonde.estimators.motifs.shapes import has_arcs, shapes
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.buffer import Array
from netsonde.strategies.subgraphs.state import (
    LEFT_OUT,
    SubgraphState,
    code_bits,
    code_of,
    empty_subgraph,
    marks_of,
    put,
)

MOST_LISTED = 2 * 10**9


class TooManyError(InputError):
    """There are too many subgraphs to list."""


def count_motifs(known: ObservedGraph, size: int, members: Array) -> list[int]:
    """The count of each motif among the marked nodes, in the order of `shapes`."""
    matrix = known.neighbors.matrix(members, members)
    rising = np.argsort(np.diff(matrix.indptr), kind="stable")
    arcs = has_arcs(size, known.directed)
    if not arcs:
        matrix = matrix[rising][:, rising]
        matrix.sort_indices()
        counts = _by_formulas(Lists.from_matrix(matrix), min(size, 4))
        if size < 5:
            return counts
        if sum(counts) > MOST_LISTED:
            raise TooManyError(
                f"Counting the motifs of 5 nodes would list all {sum(counts):,} subgraphs of 4, "
                f"and the limit is {MOST_LISTED:,}. Estimate them."
            )
    subgraph, kinds = empty_subgraph(size - 1, known.count), shapes(size, arcs)
    subgraph.marks[~members] = LEFT_OUT
    tally, waiting = np.zeros(len(kinds.of_code), np.int64), np.empty(known.count + 1, np.uint32)
    # Hubs first, so that their long lists are marked once and not under every other node.
    roots, done, places = rising[members[rising]][::-1].copy(), ~members, np.zeros((2, size), int)
    while len(roots):  # in parts, to let Ctrl-C through
        taken = _extend_all(known.view.pages, subgraph, arcs, roots, done, waiting, places, tally)
        roots = roots[taken:]
    return list((tally @ kinds.of_code // kinds.parts).tolist())


def _by_formulas(lists: Lists, size: int) -> list[int]:
    """The motif counts by closed formulas.

    First with repeats, as subgraphs that may have more edges than the motif.
    """
    count = len(lists.sizes)
    triangles = np.zeros(len(lists.items), np.int32)
    most = min(math.isqrt(len(lists.items)) + 1, count)  # no node has more neighbours above it
    work, adjacency = (
        np.zeros((4, count + 1), np.int64),
        np.zeros((most, most // 64 + 1), np.uint64),
    )
    cycles, cliques = _find_dense(lists, size == 4, work, adjacency, triangles)
    degrees = lists.sizes.astype(np.int64)
    closed = int(triangles.sum(dtype=np.int64)) // 3
    if size == 3:
        return [_sum_of_choices(degrees, 2) - 3 * closed, closed]
    near, far = degrees.repeat(degrees), degrees[lists.items]
    diamonds = _sum_of_choices(triangles, 2) - 6 * cliques
    paws = int((triangles * (near + far - 4)).sum()) // 2 - 4 * diamonds - 12 * cliques
    cycles -= diamonds + 3 * cliques
    stars = _sum_of_choices(degrees, 3) - paws - 2 * diamonds - 4 * cliques
    paths = int(((near - 1) * (far - 1)).sum()) // 2 - 3 * closed
    paths -= 4 * cycles + 2 * paws + 6 * diamonds + 12 * cliques
    return [paths, stars, cycles, paws, diamonds, cliques]


def _sum_of_choices(sizes: Array, taken: int) -> int:
    """A sum of binomial coefficients, in Python's integers, since it can pass 2^63."""
    times = np.bincount(sizes)
    return sum(math.comb(size, taken) * int(times[size]) for size in np.flatnonzero(times).tolist())


@kernel
def _find_dense(
    lists: Lists, four: bool, work: Array, adjacency: Array, triangles: Array
) -> tuple[int, int]:
    """Each edge's triangles, at its lower end's entry; then cycles and cliques of four.

    Nodes are numbered by rising degree and lists are sorted, so few neighbours are above a node.
    `adjacency` has a bit for each edge among those.
    """
    entry_of, paths, shared, above = work[0], work[1], work[2], work[3]
    starts, sizes, items, _ = lists
    cycles = cliques = 0
    for node in range(len(sizes)):
        above[node] = starts[node] + np.searchsorted(row_of(lists, node), node)
    for low in range(len(sizes)):
        first, stop = int64(above[low]), int64(starts[low]) + int64(sizes[low])
        ours = range(first, stop)
        for entry in ours:
            entry_of[items[entry]] = entry + 1
        words = (stop - first) // 64 + 1
        for entry in range(stop - 1, first - 1, -1):
            middle, count, row = items[entry], 0, entry - first
            adjacency[row, :words] = 0
            for further in range(above[middle], starts[middle] + sizes[middle]):
                closing = entry_of[items[further]]
                if closing:
                    for side in entry, further, closing - 1:
                        triangles[side] += 1
                    shared[count] = place = closing - 1 - first
                    adjacency[row, place >> 6] |= np.uint64(1) << np.uint64(place & 63)
                    count += 1
            for high in shared[: count * four]:
                for word in range(high >> 6, words):
                    cliques += popcount(adjacency[row, word] & adjacency[high, word])
        for entry in ours:
            entry_of[items[entry]] = 0
    for top in range(len(sizes) * four):
        count = 0
        for middle in items[starts[top] : above[top]]:
            for opposite in row_of(lists, middle):
                if opposite >= top:
                    break
                cycles += paths[opposite]
                shared[count] = opposite
                count += paths[opposite] == 0
                paths[opposite] += 1
        for opposite in shared[:count]:
            paths[opposite] = 0
    return cycles, cliques


@kernel
def _extend_all(
    pages: Pages,
    subgraph: SubgraphState,
    arcs: bool,
    roots: Array,
    done: Array,
    waiting: Array,
    places: Array,
    tally: Array,
) -> int:
    """Wernicke's enumeration from some roots, and how many. A node waits once it is a neighbour."""
    heads, tails, last, listed = places[0], places[1], len(subgraph.nodes) - 1, 0
    for taken, root in enumerate(roots):
        position, waiting[0], heads[0], tails[0], done[root] = 0, root, 0, 1, True
        while position >= 0:
            if heads[position] == tails[position]:
                put(pages, subgraph, position, codes.UNKNOWN)
                position -= 1
                continue
            node = int64(waiting[heads[position]])
            heads[position] += 1
            if position == last:
                put(pages, subgraph, position, node)
                code, bits = code_of(subgraph, (2 << last) - 1, arcs)
                for mark in range(1, marks_of(pages, subgraph)):
                    tally[code | code_bits(pages, mark, arcs) << bits] += subgraph.around[mark]
                listed += 1
                continue
            put(pages, subgraph, position, codes.UNKNOWN)
            tail, state = tails[position], pages.nodes[node]
            for other in pages.slots[state.start : state.start + state.size]:
                if not (subgraph.marks[other] or done[other]):
                    waiting[tail], done[other] = other, True  # a mutual edge is listed twice
                    tail += 1
            for other in waiting[tails[position] : tail]:
                done[other] = False
            put(pages, subgraph, position, node)
            position += 1
            heads[position], tails[position] = heads[position - 1], tail
        if listed > 1 << 18:
            return taken + 1
    return len(roots)
