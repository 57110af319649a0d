"""Looking up the profile of every node that a crawl reads, in rounds between the method's steps.

An attribute that only some nodes were asked for is not missing at random. The method learns nothing
from these calls, so they leave its path as it is, and can be added to a stored crawl.
"""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from netsonde.crawl import steps
from netsonde.crawl.driver import Driver
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.buffer import Array


def _rounds(batch: int) -> Iterator[int]:
    """The step at which each round is due. No budget enters, so a resumed crawl makes the same.

    A round wastes half a look-up, and the steps after the last one count for no attribute.
    """
    step = 0
    while True:
        step += max(min(batch, max(step, 8)), step // 32)
        yield step


class ProfileReader:
    def __init__(self, batch: int) -> None:
        self._rounds, self._calls_done = _rounds(batch), 0
        self._due = next(self._rounds)

    def catch_up(self, driver: Driver) -> int:
        if self._due <= driver.counters["steps"]:
            self.read(driver)
            self._due = next(self._rounds)
        return self._due

    def read(self, driver: Driver) -> None:
        """Look up the nodes whose lists were begun since the last round."""
        if not driver.is_replaying():
            read_profiles(driver, _read_since(driver.pages, self._calls_done))
            self._calls_done = int(driver.counters["calls"])


def read_profiles(driver: Driver, nodes: Array) -> None:
    """Look up those of the nodes that have not been, a batch a call."""
    nodes, batch = _unprofiled(driver.pages, nodes), driver.source.api.lookup_batch
    for first in range(0, len(nodes), batch):
        driver.run(steps.look_up, codes.PROFILES, nodes[first : first + batch])


def profiled_steps(pages: Pages, taken: int) -> int:
    """How many of the steps taken came before the last round that was finished."""
    if not len(_unprofiled(pages, _read_since(pages, 0))):
        return taken
    rounds = _rounds(int(pages.counters["lookup_batch"]))
    return max(takewhile(lambda step: step < taken, rounds), default=0)


def _read_since(pages: Pages, first_call: int) -> Array:
    calls = pages.calls[first_call : pages.counters["calls"]]
    return np.unique(calls["node"][(calls["kind"] == codes.LIST) & (calls["side"] < codes.GROUPS)])


def _unprofiled(pages: Pages, indices: Array) -> Array:
    """The nodes that still need a look-up. Refused nodes carry no weight, and need none."""
    nodes = pages.nodes[indices]
    unread = nodes["known"] & (codes.LOOKED_UP | codes.PROFILED) == 0
    return np.asarray(indices[unread & (nodes["status"] <= codes.EXPLORED)], np.uint32)
