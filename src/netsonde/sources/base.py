"""The interfaces of a source, of its session with one crawl, and of its connection."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
import polars as pl

from netsonde.graph.core import Graph
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.arrays import COUNTERS, Capacity, Pages, Record, record
from netsonde.pages.budget import UNLIMITED, Budget
from netsonde.pages.buffer import Array, PageBuffer
from netsonde.pages.messages import Page, Request
from netsonde.sources.schema import Schema
from netsonde.sources.scope import Scope

DrawPlan: TypeAlias = Callable[[Graph, np.random.Generator], Iterator[Array]]
"""Gives the rows that a simulator's random calls will return, some at a time."""

WeightCheck: TypeAlias = Callable[[Array, Callable[[int], str]], None]
"""Refuses weights that a strategy cannot use, given a way to name the edge at a position."""


class Stop(BaseException):
    """Ends a crawl. Not an Exception, so that a user's strategy does not catch it by accident."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


@dataclass(frozen=True)
class SessionConfig:
    """What one crawl tells its source."""

    rng: np.random.Generator
    strategy_seed: int
    user_seed: int
    sides: range
    budget: Budget
    max_list: int | None
    whole_lists_only: bool
    scope: Scope | None = None
    plan: DrawPlan | None = None
    check_weights: WeightCheck | None = None
    uses_groups: bool = False
    """If so, a simulator's random calls return groups."""


@dataclass
class Spent:
    """What a live crawl has used, apart from its calls."""

    seconds: float = 0
    failures: int = 0
    extra_calls: int = 0
    """Requests that bring no page, such as finding an account by its handle."""


class History(Protocol):
    """What a connection may ask about the replies so far."""

    draws: int

    @property
    def buffer(self) -> PageBuffer: ...
    @property
    def first_id(self) -> Any: ...
    def has_node(self, node: Hashable) -> bool: ...
    def key_of(self, node: Hashable) -> int: ...
    def attributes_of(self, node: Hashable) -> dict[str, Any]: ...
    def describe(self, attributes: dict[Any, Any]) -> None: ...


class Connection(ABC):
    """One crawl's connection to a source that is asked one page at a time."""

    responses: History
    unfound = codes.GONE
    """The status of a node that a look-up leaves out."""
    exact_ids = True
    """Whether the starts are known to be spelt as pages spell them."""
    may_stop_short = True
    """Whether a list that says it has ended may yet have been cut off."""
    on_wait: Callable[[str, float], None] | None = None
    """Told, now and then, what the connection is waiting for and until when."""

    @property
    def spent(self) -> Spent:
        """The time and the failures so far. Only a live connection counts them."""
        return Spent()

    @abstractmethod
    def fetch(self, request: Request) -> Page: ...

    def starts(self, given: list[Hashable] | None, wanted: int) -> list[Hashable] | None:
        """The ids of the starts that the user named, or of free random ones if there are such."""
        return given

    def can_draw(self) -> bool:
        return True

    def take_over(
        self,
        holds: dict[str, float],
        keep_holds: Callable[[dict[str, float]], None],
        skip: bool,
    ) -> None:
        """Learn until when hosts must be left alone, and how to keep that for the next run."""
        return

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        return


class Session(ABC):
    """A source's side of one crawl. Nodes and edges go by their keys in the page buffer."""

    buffer: PageBuffer
    capacity: Capacity = Capacity()
    """The size to start the crawl's arrays at."""
    states_total: bool = False
    connection: Connection | None = None
    """None if the page buffer holds every page."""
    omits_opted_out = False
    """Whether some lists have no entries for accounts that opted out, as in format 1."""

    @abstractmethod
    def answer(self, pages: Pages) -> bool:
        """Put the reply to the pending request in the buffer. False if nothing is left to draw."""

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
    def group_ids(self, keys: Array) -> list[Any]: ...

    @abstractmethod
    def attributes(self, key: int) -> dict[str, Any]: ...

    @abstractmethod
    def node_table(self, keys: Array) -> pl.DataFrame:
        """Ids and attributes. An account that opted out before it was seen has a row of nulls."""

    @abstractmethod
    def edge_table(self, edge_keys: Array) -> pl.DataFrame | None: ...

    @property
    @abstractmethod
    def weighted(self) -> bool: ...

    @property
    def opted_out(self) -> int:
        return 0

    def named(self, keys: Array) -> Array | None:
        """By key: False for the stand-in of an account that opted out. None if there is none."""
        return None


class Source(ABC):
    """Something to crawl. It keeps nothing from one crawl to the next."""

    api: Api
    directed: bool
    live: bool = False
    """Whether its calls take real time and count against a real quota."""
    is_simulated: bool = False
    files: Sequence[str] = ()
    """The full paths of the files that a simulator was made from, that of its edges first."""
    has_groups: bool = False
    """Whether it lists each user's groups and each group's members."""

    @property
    def schema(self) -> Schema:
        """The attributes whose types are known before any call."""
        return {}

    @abstractmethod
    def connection(self, config: SessionConfig) -> Connection: ...

    def open(self, config: SessionConfig) -> Session | None:
        """A session that holds every page, if it has one. Otherwise it is asked one at a time."""
        return None

    def settings(self) -> dict[str, Any]:
        """What a store keeps of it. A crawl resumes only on a source of the same `identity`."""
        return {}


def new_counters(source: Source, config: SessionConfig, session: Session) -> Record:
    api = source.api
    return record(
        COUNTERS,
        random=config.strategy_seed,
        max_calls=config.budget.max_calls(api, source.live),
        max_explored=config.budget.max_explored,
        max_list=config.max_list or UNLIMITED,
        page_size=api.page_size or 2**31,
        lookup_batch=api.lookup_batch,
        first_side=config.sides[0],
        last_side=config.sides[-1],
        simulated=session.connection is None,
        directed=source.directed,
        offset_paging=api.paging == "offset",
        states_total=session.states_total,
        whole_lists_only=config.whole_lists_only,
        has_groups=source.has_groups,
        endless=config.budget.steps is not None,
    )
