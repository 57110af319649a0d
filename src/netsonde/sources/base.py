"""What the driver asks of any source."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from netsonde.graph.core import Graph
from netsonde.pages.api import Api
from netsonde.pages.arrays import Pages, Room
from netsonde.pages.budget import Budget
from netsonde.pages.supply import Array, Supply
from netsonde.sources.scope import Scope

DrawPlan: TypeAlias = Callable[[Graph, np.random.Generator], Iterator[Array]]
"""Gives the rows that a simulator's random calls will return, some at a time."""

WeightCheck: TypeAlias = Callable[[Array, Callable[[int], str]], None]
"""Refuses weights that a strategy cannot use, given a way to name the edge at a position."""


@dataclass(frozen=True)
class Terms:
    """What one crawl tells its source."""

    rng: np.random.Generator
    sides: range
    budget: Budget
    scope: Scope | None = None
    plan: DrawPlan | None = None
    check_weights: WeightCheck | None = None


class Feed(ABC):
    """A source's side of one crawl. Nodes and edges go by their keys in the supply."""

    supply: Supply
    room: Room = Room()
    """The size to start the crawl's arrays at."""
    states_total: bool = False

    @abstractmethod
    def answer(self, pages: Pages) -> bool:
        """Put what the meter asks for in the supply. False if there is nothing more to draw."""

    @abstractmethod
    def key_of(self, node: Hashable) -> int: ...

    def has_node(self, node: Hashable) -> bool:
        """Whether the node is known to exist, without a call."""
        return False

    def free_starts(self, count: int) -> Array | None:
        """Random starts that cost nothing, if the source has them."""
        return None

    @abstractmethod
    def ids(self, keys: Array) -> list[Any]: ...

    @abstractmethod
    def attributes(self, key: int) -> dict[str, Any]: ...

    @abstractmethod
    def node_table(self, keys: Array) -> pl.DataFrame: ...

    @abstractmethod
    def edge_table(self, edge_keys: Array) -> pl.DataFrame | None: ...

    @property
    @abstractmethod
    def weighted(self) -> bool: ...


class Source(ABC):
    """Something to crawl. It keeps nothing from one crawl to the next."""

    api: Api
    directed: bool

    @abstractmethod
    def open(self, terms: Terms) -> Feed: ...
