"""`group_closeness` and `choose_group`, and what they return."""

import logging
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from netsonde import checks
from netsonde.closeness.decays import HOPS, worth_by_distance
from netsonde.closeness.edge_file import EdgeFile, is_edge_file, lists_of, mapped
from netsonde.closeness.greedy import grow
from netsonde.closeness.search import Group
from netsonde.crawl.playback import open_crawl
from netsonde.crawl.result import Crawl
from netsonde.crawl.sampling import sample
from netsonde.crawl.store import is_store
from netsonde.errors import InputError
from netsonde.graph.convert import as_graph
from netsonde.graph.core import Graph
from netsonde.graph.ids import find_id
from netsonde.sources.base import Source
from netsonde.sources.simulator import Simulator
from netsonde.wording import counted


@dataclass(frozen=True)
class GroupCloseness:
    group: list[Any]
    """The ids, in the order they were chosen or given."""
    gains: list[float]
    """What each adds to those before it."""
    value: float
    """The group's closeness, by an exact search."""
    reached: list[int]
    """How many nodes lie at each distance from the group, from 0 to `hops`."""
    num_nodes: int
    directed: bool
    decay: str
    hops: int
    calls: int = 0
    notes: tuple[str, ...] = ()
    """Whatever limits the result."""
    crawl: Crawl | None = field(default=None, repr=False, compare=False)
    """The search that was paid for, if there was one."""


def group_closeness(
    graph: object,
    group: object,
    *,
    hops: int = HOPS,
    decay: str = "harmonic",
    reverse: bool = False,
    calls: int | None = None,
    store: str | os.PathLike[str] | None = None,
) -> GroupCloseness:
    """The sum, over the nodes within `hops` of a group, of a falling function of their distance.

    Args:
        graph: An edge file from `pack_edges`, a `Crawl`, anything `as_graph` accepts, or a source.
        group: One id or several.
        decay: `harmonic`, `linear`, `exponential` or `reach`.
        reverse: On a directed graph, measure distances to the group instead of from it.
        calls: The budget for searching a source. Only a simulated one can do without.
        store: A new file for the pages of that search.
    """
    worth = worth_by_distance(decay, hops)
    checks.flag("reverse", reverse)
    members = checks.one_or_more(group)
    if not members:
        raise InputError("The group is empty. Give one id or several.")
    if isinstance(group, set | frozenset):
        members.sort(key=repr)
    crawl, notes = None, list[str]()
    if isinstance(graph, Source):
        starts = group if isinstance(group, tuple) else members  # which may be one id
        crawl = _paid_search(graph, starts, len(worth) - 2, reverse, calls, store)
        graph = crawl.graph
    elif calls is not None or store is not None:
        raise InputError("calls and store apply to a source, from connect or simulate.")
    lists = _lists(graph, reverse, notes)
    if isinstance(group, tuple) and find_id(lists.ids, group) is not None:
        members = [group]
    nodes = Graph(lists.ids.to_frame("id"), *np.empty((2, 0), np.int32))
    found = Group(lists, worth)
    for row in dict.fromkeys(map(nodes.row_of, members)):
        found.add(row)
    if crawl is not None:
        unread = (crawl.nodes["status"] != "explored").to_numpy() & (found.nearest < hops)
        if unread.any():
            notes.append(
                f"The value is a lower bound: the lists of {counted(int(unread.sum()), 'node')} "
                "in range were refused, cut or beyond the budget."
            )
    return _result(found, decay, notes, crawl)


def choose_group(
    graph: object,
    k: int,
    *,
    hops: int = HOPS,
    decay: str = "harmonic",
    reverse: bool = False,
    seed: int | None = 0,
) -> GroupCloseness:
    """Choose `k` nodes of high group closeness, greedily. See `group_closeness` for the arguments.

    The seed steers only which candidates are tried. The gains and the value are exact.
    """
    worth = worth_by_distance(decay, hops)
    k = checks.whole_number("k", k, 1)
    rng = np.random.default_rng(checks.seed(seed))
    if isinstance(graph, Source):
        simulated = "the graph behind the simulator" if isinstance(graph, Simulator) else "a file"
        raise InputError(
            f"Choosing a group needs the whole graph, and a source only shows pages. Give "
            f"{simulated}, or crawl with sample and give the crawl."
        )
    notes: list[str] = []
    group = Group(_lists(graph, checks.flag("reverse", reverse), notes), worth)
    if k > (nodes := len(group.nearest)):
        notes.append(f"k is {k:,} and the graph has {counted(nodes, 'node')}, so all are chosen.")
    grow(group, min(k, nodes), rng)
    return _result(group, decay, notes)


def _paid_search(
    source: Source,
    members: object,
    hops: int,
    reverse: bool,
    calls: int | None,
    store: str | os.PathLike[str] | None,
) -> Crawl:
    if calls is None and not isinstance(source, Simulator):
        raise InputError("A search of a live source needs a budget. Give calls=, and few hops.")
    direction = ("in" if reverse else "out") if source.directed else "both"
    return sample(
        source, "within_hops", members, calls=calls, store=store, direction=direction, hops=hops
    )


def _lists(graph: object, reverse: bool, notes: list[str]) -> EdgeFile:
    if isinstance(graph, str | os.PathLike):
        path = Path(graph).expanduser()
        if is_store(path):
            graph = open_crawl(path)
        elif is_edge_file(path):
            lists = mapped(path)
            if reverse and lists.directed:
                raise InputError("An edge file holds one direction. Give reverse when packing it.")
            return lists
    if isinstance(graph, Crawl):
        graph = graph.graph
        notes.append("This describes the crawl's sample, not the network that it came from.")
    if not isinstance(graph, Graph):
        graph = as_graph(graph, weight=False)
    if graph.weighted:
        notes.append("Distances count hops; the weights are not used.")
    return lists_of(graph, reverse)


def _result(
    group: Group, decay: str, notes: list[str], crawl: Crawl | None = None
) -> GroupCloseness:
    for line in notes:
        logging.getLogger("netsonde").warning(line)
    counts = np.bincount(group.nearest, minlength=len(group.worth))
    return GroupCloseness(
        group=[group.lists.ids[row] for row in group.rows],
        gains=group.gains,
        value=float(counts @ group.worth),
        reached=counts[:-1].tolist(),
        num_nodes=len(group.nearest),
        directed=group.lists.directed,
        decay=decay,
        hops=len(counts) - 2,
        calls=crawl.calls if crawl else 0,
        notes=tuple(notes),
        crawl=crawl,
    )
