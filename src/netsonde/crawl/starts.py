"""Finding a crawl's first nodes, and reading their lists."""

import logging
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from netsonde.crawl import steps
from netsonde.crawl.driver import Driver
from netsonde.errors import InputError
from netsonde.pages import codes
from netsonde.sources.base import Session

_MOST_DRAWS_A_START = 100
_REFUSALS = {
    codes.HIDDEN: "hides its lists",
    codes.PRIVATE: "is private",
    codes.GONE: "does not exist at the source",
    codes.OUTSIDE: "does not pass the within filter",
    codes.UNREACHABLE: "is on a server that does not answer",
    codes.OPTED_OUT: "has opted out of being crawled",
}
_NOT_FOR_WALKS = {
    codes.CUT: "has a list longer than max_list, which a walk cannot use",
    codes.INCOMPLETE: "has a list that the source did not finish",
}


def begin(driver: Driver, start: object) -> None:
    """Set the driver's starts: those that a crawl can get away from."""
    wanted = driver.strategy.random_starts(driver.source)
    keys = (
        None
        if start is None
        else [driver.session.key_of(node) for node in listed_ids(start, driver.session)]
    )
    if not wanted:
        if keys:
            logging.getLogger("netsonde").warning(
                "This method draws its own nodes: start is unused."
            )
        return
    if driver.config.uses_groups and len(set(keys or ())) > 1:
        raise InputError("A walk through groups takes one start.")
    if keys is None and (free := driver.session.free_starts(wanted)) is not None:
        keys = free.tolist()
    if keys is None:
        nodes = _drawn(driver, wanted)
    else:
        nodes = [driver.discover(key) for key in dict.fromkeys(keys)]
        for node in nodes:
            driver.run(steps.read_node, node)
        _check_refusals(driver, nodes)
    # Through groups, a walk can get away from a user who has no friend.
    usable = [node for node in nodes if driver.config.uses_groups or _usable(driver, node)]
    driver.starts = np.array(usable, np.int64)


def listed_ids(start: Any, session: Session) -> list[Hashable]:
    """One id or several. A tuple is one id if the source has a node like that."""
    if isinstance(start, str | bytes) or not isinstance(start, Iterable):
        return [start]
    if isinstance(start, tuple | frozenset) and session.has_node(start):
        return [start]
    ids = list(start.tolist() if isinstance(start, np.ndarray) else start)
    if isinstance(start, set | frozenset):
        ids.sort(key=repr)  # a set's own order changes from one run of Python to the next
    if not ids or not all(isinstance(node, Hashable) for node in ids):
        raise InputError(f"start takes one id, several ids, or None, not {start!r}.")
    return ids


def _drawn(driver: Driver, wanted: int) -> list[int]:
    if not driver.source.api.random_nodes:
        raise InputError("This source cannot return a random node, so name a start.")
    nodes: list[int] = []
    for _ in range(_MOST_DRAWS_A_START * wanted):
        driver.run(steps.draw_node)
        node = int(driver.pages.calls["node"][driver.counters["calls"] - 1])
        driver.run(steps.read_node, node)
        nodes += [node] * _usable(driver, node)
        if len(nodes) == wanted:
            break
    return list(dict.fromkeys(nodes))


def _usable(driver: Driver, node: int) -> bool:
    state = driver.pages.nodes[node]
    return bool(state["size"]) and int(state["status"]) not in _refusals(driver)


def _refusals(driver: Driver) -> dict[int, str]:
    return _REFUSALS | _NOT_FOR_WALKS if driver.strategy.whole_lists_only else _REFUSALS


def _check_refusals(driver: Driver, nodes: list[int]) -> None:
    pages, refusals = driver.pages, _refusals(driver)
    refused = [
        f"{driver.session.ids(pages.keys[[node]])[0]!r} {refusals[status]}"
        for node, status in zip(nodes, pages.nodes["status"][nodes].tolist(), strict=True)
        if status in refusals
    ]
    listed = "; ".join(refused[:5]) + (f"; and {len(refused) - 5} more" if refused[5:] else "")
    if len(refused) == len(nodes):
        raise InputError(f"The crawl cannot start: {listed}. Choose another start.")
    if refused:
        logging.getLogger("netsonde").warning("Going on without some starts: %s.", listed)
