"""A stored crawl, rebuilt from its pages alone. No strategy runs, so any version can read it."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from netsonde.crawl import steps, store
from netsonde.crawl.driver import Driver
from netsonde.crawl.pair_sampling import PairPlan
from netsonde.crawl.plan import Plan, design_of, user_design
from netsonde.crawl.result import Crawl
from netsonde.crawl.running import run
from netsonde.crawl.store import Contents
from netsonde.crawl.store.origins import source_files
from netsonde.crawl.store.settings import Settings
from netsonde.errors import InputError
from netsonde.graph.core import Graph
from netsonde.pages.api import Api
from netsonde.pages.budget import UNLIMITED, Budget
from netsonde.pages.buffer import Array
from netsonde.pages.messages import Page, Request
from netsonde.sources.base import Connection, SessionConfig, Source, Spent, Stop
from netsonde.sources.entries import KEY
from netsonde.sources.response_log import ResponseLog
from netsonde.sources.schema import Schema
from netsonde.sources.services import stored_schema
from netsonde.strategies import registry
from netsonde.strategies.base import UserStrategy


class _NoConnection(Connection):
    def __init__(self) -> None:
        self._spent = Spent()

    @property
    def spent(self) -> Spent:
        return self._spent

    def fetch(self, request: Request) -> Page:
        raise Stop("budget")


@dataclass(eq=False)
class _Stored(Source):
    described_as: dict[str, Any]
    api: Api
    directed: bool
    live: bool
    has_groups: bool

    def __post_init__(self) -> None:
        self.is_simulated = "origin" in self.described_as
        self.files = source_files(self.described_as)

    @property
    def schema(self) -> Schema:
        return stored_schema(self.described_as)

    def connection(self, config: SessionConfig) -> Connection:
        return _NoConnection()


def open_crawl(path: str | os.PathLike[str]) -> Crawl:
    """The crawl in a store, as far as it has got. It may still be running."""
    path = Path(path).expanduser()
    running = store.is_running(path)
    contents = store.read(path)
    reason = contents.settings["stop_reason"] or ("running" if running else "interrupted")
    return played_back(contents, path, reason)


def played_back(contents: Contents, path: Path, reason: str) -> Crawl:
    settings = contents.settings
    plan = stored_plan(settings)
    driver = _driver(contents, plan)
    play_all(driver, contents)
    in_python = settings["own_method"] or plan.method in registry.IN_PYTHON
    select = None if in_python else partial(_selection, driver, contents, path)
    return Crawl(driver, plan, reason, path, contents, select)


def stored_plan(settings: Settings) -> Plan:
    pairs, own = settings.get("follow_up"), settings["own_method"]
    return Plan(
        method=settings["method"],
        options=settings["options"],
        seed=settings["seed"],
        max_list=settings["max_list"],
        direction=settings["direction"],
        budget=Budget(**settings["budget"]),
        pair_plan=PairPlan(pairs["pairs"], pairs["measure"], pairs["spacing"]) if pairs else None,
        profiles=settings.get("profiles", False),
        strategy=UserStrategy(settings["whole_lists_only"]),
        design=user_design(settings.get("stationary"))
        if own
        else design_of(settings["method"], settings["options"]),
    )


def load(driver: Driver, contents: Contents) -> None:
    """Put the stored replies in the driver's log, not yet paid for."""
    responses = driver.session
    assert isinstance(responses, ResponseLog)
    responses.load(contents.entries)
    spent = responses.connection.spent
    spent.seconds, spent.failures, spent.extra_calls = contents.settings["spent"]
    driver.allocate()


def play(driver: Driver, start: list[Any] | None, pages: int) -> None:
    """Take the first pages in their stored order, whatever the budget."""
    for node in start or ():
        driver.discover(driver.session.key_of(node))
    limits = {name: driver.counters[name] for name in ("max_calls", "max_explored")}
    for name in limits:
        driver.counters[name] = UNLIMITED
    if pages:
        driver.run(steps.play_back, pages)
    for name, limit in limits.items():
        driver.counters[name] = limit


def play_all(driver: Driver, contents: Contents) -> None:
    """Take all the stored pages, the trace and the starts."""
    play(driver, contents.settings["start"], len(contents.steps))
    keys, walkers, notes = stored_trace(contents, with_tail=True)
    driver.pages = driver.pages._replace(
        trace=driver.pages.buffer.index_of[keys] - 1, walkers=walkers, notes=notes
    )
    driver.counters["steps"] = len(keys)
    driver.starts = np.array(
        [driver.discover(driver.session.key_of(n)) for n in contents.settings["starts"]], int
    )


def stored_trace(contents: Contents, with_tail: bool) -> list[Array]:
    """The keys, walkers and notes of the latest segment's steps."""
    if not contents.segments:
        return [np.empty(0, KEY)] * 3
    segment = contents.segments[-1]
    has_tail = with_tail and segment.tail_page == len(contents.steps)
    columns = [
        [*getattr(contents, name)[segment.first_page :], *[getattr(segment, name)] * has_tail]
        for name in ("steps", "walkers", "notes")
    ]
    return [
        np.frombuffer(
            b"".join(
                [part or bytes(len(keys)) for part, keys in zip(parts, columns[0], strict=True)]
            ),
            KEY,
        )
        for parts in columns
    ]


def _driver(contents: Contents, plan: Plan) -> Driver:
    settings = contents.settings
    api, groups = Api(**settings["api"]), "groups" in settings
    source = _Stored(settings["source"], api, settings["directed"], settings["live"], groups)
    driver = Driver(source, plan.config(source, max(len(contents.segments) - 1, 0)), plan.strategy)
    load(driver, contents)
    return driver


def _selection(played: Driver, contents: Contents, path: Path, seen: Graph) -> Graph:
    settings, plan = contents.settings, stored_plan(contents.settings)
    plan.strategy = registry.built_in(plan.method, plan.options)
    if not plan.strategy.selects_by_state:
        return plan.strategy.selection(seen, played.pages, None)
    # Only the strategy knows which nodes it kept, so it goes over the pages again.
    driver, segment = _driver(contents, plan), contents.segments[-1]
    if segment.strategy_version != plan.strategy.version:
        raise InputError(
            f"Another version of {plan.method} made {path}, so only its graph is known."
        )
    play(driver, settings["start"], segment.first_page)
    return Crawl(driver, plan, run(driver, plan, settings["start"])).selection
