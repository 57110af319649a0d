"""A walk as a sample of subgraphs.

A subgraph of the walk's own size counts one over its chance. One that is a node larger has I
connected parts that the walk can be in, and so I (I - 1) moves that show it (PSRW). One that is a
node smaller shares its weight among all that contain it (MSS).

A walk on nodes serves too: its last two or three nodes are a connected subgraph, whose chance is
that of all the ways to walk through it.
"""

from functools import cached_property

import numpy as np

from netsonde.compiled import inline, int64, kernel, popcount
from netsonde.designs.pairs import FORWARD_STEPS
from netsonde.errors import InputError
from netsonde.estimators.crawl_sample import CrawlSample
from netsonde.estimators.motifs.shapes import has_arcs, shapes
from netsonde.estimators.weighted import Observations, Weighted
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.strategies.subgraphs.state import (
    MEMBER,
    SubgraphState,
    adjacent_positions,
    code_bits,
    code_of,
    empty_subgraph,
    joins,
    marks_of,
    put,
    swaps,
)

# `larger` is the size asked for less the walk's. `by_moves` counts only the moves that were made.
# `barred` is how many of a node's entries a walk on nodes never leaves by.
_RULE = fields(i8="larger barred", b1="arcs alike by_moves by_paths")


class MotifSample(CrawlSample):
    def subgraphs(self, size: int, members: Array | None) -> tuple[Weighted, None]:
        known, design, visits = self.known, self.design, self.visits
        # Every neighbour of the subgraph counts, unless that needs more of it than its id.
        choosy, arcs = known.refusals > 0 or members is not None, has_arcs(size, known.directed)
        members_in = design.subgraph_size or (3 if choosy else size - 1)
        larger = size - members_in
        by_moves = larger > 0 and choosy and design.subgraph_size > 0
        if larger < 0 and known.refusals:
            raise InputError(
                "Smaller motifs follow from a walk only if it can read every node, and this one "
                f"was refused some. Run {self._advice}"
            )
        probes = visits.of(self._sampler.pairs.found) if self._sampler else np.empty(0, np.int32)
        rule = record(
            _RULE,
            larger=larger,
            barred=design.two_hop == FORWARD_STEPS,
            arcs=arcs,
            alike=design.is_uniform,
            by_moves=by_moves,
            by_paths=not design.subgraph_size,
        )
        states = self._states if design.subgraph_size else self._paths_of(members_in)
        kinds, batches = shapes(size, arcs), len(visits.sizes)
        sums = np.zeros((3, batches, len(kinds.of_code)))
        inside = known.readable if members is None else known.readable & members
        subgraph = empty_subgraph(members_in, known.count)
        _weigh(known.view.pages, rule, states, probes, visits.batches, inside, subgraph, sums)
        weights = _thinned(*(sums @ kinds.of_code))
        if larger > 0:
            weights /= kinds.parts * (kinds.parts - 1 if by_moves else 1)
        batch, motif = np.nonzero(weights)
        seen = Observations(batch, motif, weights[batch, motif])
        return Weighted(seen, len(kinds.names), visits.sizes), None

    def _paths_of(self, count: int) -> Array:
        """By visit: the last nodes of its walker, if they differ."""
        nodes = self.visits.nodes.astype(np.int32)
        steps, walkers = np.arange(len(nodes)), self.visits.at(self.known.view.pages.walkers)
        earlier = steps[:, None] - np.arange(count)
        states, first = nodes[earlier.clip(0)], (steps - count + 1).clip(0)
        repeats = (states == np.roll(states, 1, axis=1)).any(axis=1)
        states[repeats | (steps < count - 1) | (walkers != walkers[first])] = codes.UNKNOWN
        return np.asarray(states)

    @cached_property
    def _states(self) -> Array:
        """By visit: the node in each position."""
        pages, steps, subgraph = self.known.view.pages, self._crawl.steps, self.design.subgraph_size
        latest = np.full(
            (pages.walkers[:steps].max(initial=0) + 1, subgraph), codes.UNKNOWN, np.int32
        )
        states = np.empty((steps, subgraph), np.int32)
        _replay(pages, latest, states)
        order = self.visits.of(np.arange(steps))
        return np.asarray(states[order])


def _thinned(seen: Array, probed: Array, passed: Array) -> Array:
    """By batch and motif: what was seen, times the share of that motif's probes that were members.

    Each batch also gets its influence on that share, to first order. These add up to zero.
    """
    if not probed.any():
        return seen
    # One more probe, of the average kind, stands in for those that a rare motif lacks.
    prior = probed[probed > 0].min()
    tried = probed.sum(axis=0) + prior
    share = (passed.sum(axis=0) + prior * passed.sum() / probed.sum()) / tried
    influences = (passed - share * probed) * seen.sum(axis=0) / tried
    return np.asarray(seen * share + influences - influences.mean(axis=0))


@kernel
def _replay(pages: Pages, latest: Array, states: Array) -> None:
    for step in range(len(states)):
        members = latest[pages.walkers[step]]
        members[pages.notes[step]] = pages.trace[step]
        for position, node in enumerate(members):
            states[step, position] = node


@kernel
def _weigh(
    pages: Pages,
    rule: Record,
    states: Array,
    probes: Array,
    batches: Array,
    inside: Array,
    subgraph: SubgraphState,
    sums: Array,
) -> None:
    everyone = (1 << len(subgraph.nodes)) - 1
    for step, state in enumerate(states):
        if state[-1] < 0:
            continue
        row, newcomers, newcomer = sums[0, batches[step]], 0, 0
        for node in state:
            if not subgraph.marks[node] & MEMBER:
                newcomers, newcomer = newcomers + 1, int64(node)
        if rule.by_moves and newcomers == 1 and inside[newcomer] and not _outside(subgraph, inside):
            code, bits = code_of(subgraph, everyone, rule.arcs)
            row[code | code_bits(pages, subgraph.marks[newcomer], rule.arcs) << bits] += 1
        _place_nodes(pages, subgraph, state)
        outside = _outside(subgraph, inside)
        if rule.by_moves:
            continue
        weight = 1 / _chance(pages, rule, subgraph)
        if rule.larger < 0:
            _weigh_parts(pages, rule, subgraph, outside, weight, row)
        elif not outside:
            code, bits = code_of(subgraph, everyone, rule.arcs)
            if not rule.larger:
                row[code] += weight
            for mark in range(1, marks_of(pages, subgraph) * rule.larger):
                row[code | code_bits(pages, mark, rule.arcs) << bits] += (
                    weight * subgraph.around[mark]
                )
            if len(probes) and probes[step] >= 0:
                for kind in range(1, 2 + inside[probes[step]]):
                    row = sums[kind, batches[step]]
                    _weigh_probe(pages, rule, subgraph, subgraph.marks[probes[step]], weight, row)


@inline
def _chance(pages: Pages, rule: Record, subgraph: SubgraphState) -> float:
    if not rule.by_paths:
        return 1 if rule.alike else max(swaps(pages, subgraph), 1)
    if len(subgraph.nodes) == 2:
        return max(_arcs(pages, subgraph, 0, 1), 1)
    chance = 0.0
    for middle in range(3):
        ways = _arcs(pages, subgraph, middle, (middle + 1) % 3)
        ways *= _arcs(pages, subgraph, middle, (middle + 2) % 3)
        chance += ways / max(pages.nodes[subgraph.nodes[middle]].size - rule.barred, 1)
    return chance or 1.0  # where lists disagree, the path that was walked may not be among them


@inline
def _arcs(pages: Pages, subgraph: SubgraphState, owner: int, other: int) -> int:
    """How many of one position's lists show another's node."""
    width = 1 + int64(pages.counters.directed)
    bits = subgraph.marks[subgraph.nodes[other]] >> width * owner & (1 << width) - 1
    return int64(popcount(np.uint64(bits)))


@inline
def _place_nodes(pages: Pages, subgraph: SubgraphState, state: Array) -> None:
    """Put a subgraph's nodes at their positions.

    A node that stays keeps its position, since a hub takes long to move.
    """
    for node in state:
        for position in range(len(state) * (not subgraph.marks[node] & MEMBER)):
            stays = False
            for other in state:
                stays |= other == subgraph.nodes[position]
            if not stays:
                put(pages, subgraph, position, node)
                break


@inline
def _outside(subgraph: SubgraphState, inside: Array) -> int:
    """A bit for each position that is empty, or has no member."""
    bits = 0
    for position, node in enumerate(subgraph.nodes):
        bits |= (node < 0 or not inside[node]) << position
    return bits


@inline
def _weigh_probe(
    pages: Pages, rule: Record, subgraph: SubgraphState, mark: int, weight: float, row: Array
) -> None:
    """Add the weight of a probed node.

    It was one of all the subgraph's entries, and is among them once for each bit.
    """
    entries = 0
    for node in subgraph.nodes:
        entries += pages.nodes[node].size
    code, bits = code_of(subgraph, (1 << len(subgraph.nodes)) - 1, rule.arcs)
    row[code | code_bits(pages, mark, rule.arcs) << bits] += (
        weight * entries / popcount(np.uint64(mark))
    )


@inline
def _weigh_parts(
    pages: Pages, rule: Record, subgraph: SubgraphState, outside: int, weight: float, row: Array
) -> None:
    for gone in range(len(subgraph.nodes)):
        among = (1 << len(subgraph.nodes)) - 1 ^ 1 << gone
        if not among & outside and joins(subgraph, among, among & -among):
            wholes = 1
            for mark in range(1, marks_of(pages, subgraph)):
                wholes += subgraph.around[mark] * (adjacent_positions(pages, mark) & among != 0)
            row[code_of(subgraph, among, rule.arcs)[0]] += weight / wholes
