"""Crawling into a store, and going on from one.

To resume, the strategy runs again from its start over the stored pages, which cost nothing now, so
none of its state is stored. If it no longer takes the stored path, it starts a new segment with all
the pages at hand.
"""

import json
import logging
import secrets
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import asdict, astuple
from pathlib import Path

import numpy as np

from netsonde.crawl import playback
from netsonde.crawl.driver import Driver, Progress
from netsonde.crawl.plan import Plan
from netsonde.crawl.profiles import ProfileReader
from netsonde.crawl.result import Crawl
from netsonde.crawl.running import run
from netsonde.crawl.starts import listed_ids
from netsonde.crawl.steps import play_back
from netsonde.crawl.store import Contents, Store, check_new
from netsonde.errors import InputError, NetsondeError, SourceError, StoreError
from netsonde.pages import codes
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.sources.base import Connection, Source, Stop
from netsonde.sources.entries import KEY, to_json
from netsonde.sources.response_log import ResponseLog
from netsonde.sources.scope import as_plain
from netsonde.strategies.registry import IN_PYTHON, stationary_of
from netsonde.version import __version__

OnProgress = Callable[[Progress], None] | None
_log = logging.getLogger("netsonde")


class _Recorder(Driver):
    """A driver that commits each page, with the steps that led to it, before it is used."""

    store: Store
    stored: Array | None
    """The stored trace, until the strategy has been seen to retrace it."""
    steps_stored = 0

    def __init__(
        self, source: Source, plan: Plan, segment: int, progress: OnProgress, connection: Connection
    ) -> None:
        config = plan.config(source, segment)
        self.responses = ResponseLog(source, config, connection)
        super().__init__(source, config, plan.strategy, progress, self.responses)

    def answer(self) -> bool:
        if self._take_stored_profiles():
            return True
        if not self.on_stored_path():
            raise Stop("departed")
        if not super().answer():
            return False
        assert self.responses.latest is not None
        calls = int(self.counters["calls"])
        steps, spent = self.new_steps(), self.responses.connection.spent
        row = (
            *self.responses.latest.encoded(),
            *steps,
            time.time(),
            spent.seconds,
            spent.failures,
            spent.extra_calls,
        )
        if erased := self.responses.accounts.erased:
            self.store.erase(erased, self.responses.ids(np.array(erased)))
            erased.clear()
        self.store.add_page((calls, *row))
        self.steps_stored = int(self.counters["steps"])
        return True

    def is_replaying(self) -> bool:
        self._take_stored_profiles()
        return self.counters["calls"] < len(self.responses.buffer.replies) or (
            self.stored is not None and self.counters["steps"] < len(self.stored)
        )

    def _take_stored_profiles(self) -> bool:
        """Take the look-ups that are next in the log and are not the strategy's, if any."""
        kinds, first = self.responses.buffer.replies["kind"], int(self.counters["calls"])
        stop = first
        while stop < len(kinds) and kinds[stop] == codes.PROFILES:
            stop += 1
        if stop > first:
            self.run(play_back, stop)
        return stop > first

    def on_stored_path(self) -> bool:
        if self.stored is not None:
            keys = self.stored
            taken = self.pages.keys[self.pages.trace[: min(len(keys), self.counters["steps"])]]
            if self.counters["calls"] < len(self.responses.buffer.replies) or not np.array_equal(
                taken, keys
            ):
                return False
            self.stored, self.steps_stored = None, len(keys)
        return True

    def new_steps(self) -> list[bytes | None]:
        """The keys, walkers and notes of the steps not yet stored. None where all are zero."""
        pages, new = self.pages, slice(self.steps_stored, self.counters["steps"])
        keys, *details = (
            column.astype(KEY, copy=False).tobytes()
            for column in (pages.keys.take(pages.trace[new]), pages.walkers[new], pages.notes[new])
        )
        return [keys, *(detail if detail.strip(b"\0") else None for detail in details)]


def record(source: Source, plan: Plan, start: object, path: Path, progress: OnProgress) -> Crawl:
    """Run a new crawl into a new store.

    The starts are found first, so that a mistyped one leaves no store behind.
    """
    check_new(path)
    if not plan.strategy.storable:
        raise InputError(f"A crawl by {plan.method} cannot be stored. Its seed repeats it.")
    if json.loads(to_json(plan.options)) != plan.options:
        raise InputError("A store can keep only options that are numbers, text, lists or dicts.")
    with source.connection(plan.config(source)) as connection:
        driver = _Recorder(source, plan, 0, progress, connection)
        ids = _starts(driver, start)
        if not all(type(node) in (str, int) for node in ids or ()):
            raise InputError("A store can keep only ids that are text or whole numbers.")
        within = None if plan.within is None else as_plain(plan.within)
        settings = {
            "netsonde": __version__,
            "created_at": time.time(),
            "source": source.settings(),
            "api": asdict(source.api),
            "directed": source.directed,
            "live": source.live,
            **({"groups": True} if source.has_groups else {}),
            "method": plan.method,
            "options": plan.options,
            "seed": plan.seed,
            "max_list": plan.max_list,
            "direction": plan.direction,
            "budget": asdict(plan.budget),
            "within": within,
            "profiles": plan.profiles,
            "follow_up": plan.pair_plan and plan.pair_plan.settings(),
            "own_method": plan.function is not None and plan.method not in IN_PYTHON,
            "stationary": plan.function and stationary_of(plan.function),
            "own_within": plan.within is not None and within is None,
            "whole_lists_only": plan.strategy.whole_lists_only,
            "start": ids,
            "start_attributes": [driver.responses.attributes_of(node) for node in ids or ()],
            "starts": [],
            "spent": astuple(connection.spent),
            "pseudonym_key": secrets.token_hex(32),
            "stop_reason": None,
        }
    with Store(path, settings) as store, connection:
        if source.live:
            _log.info("Storing the crawl in %s.", path)
        return go_on(store, store.contents(), source, plan, progress, connection)


def _starts(driver: _Recorder, start: object) -> list[Hashable] | None:
    if not (wanted := driver.strategy.random_starts(driver.source)):
        return None
    try:
        given = None if start is None else listed_ids(start, driver.session)
        ids = driver.responses.connection.starts(given, wanted)
    except Stop:
        raise InputError("The time budget would end before the rate limit lets it begin.") from None
    if ids is None and not driver.source.api.random_nodes:
        raise InputError("This source cannot return a random node, so name a start.")
    return ids


def go_on(
    store: Store,
    contents: Contents,
    source: Source,
    plan: Plan,
    progress: OnProgress,
    connection: Connection,
    skip: bool = False,
) -> Crawl:
    settings, version = contents.settings, plan.strategy.version
    fresh = not contents.segments or contents.segments[-1].strategy_version != version
    connection.take_over(settings.get("holds", {}), lambda holds: store.put(holds=holds), skip)
    while True:
        if fresh and contents.segments and _is_spent(contents, source, plan):
            # A new segment would replace the trace, and could not get far.
            store.put(stop_reason="budget")
            return playback.played_back(store.contents(), store.path, "budget")
        if fresh:
            if contents.segments:
                _log.warning(
                    "The method left its stored path. It starts anew on the stored pages, and "
                    "estimates rest on its new steps alone."
                )
            store.add_segment(len(contents.steps), version)
            store.put(options=plan.options)
            contents = store.contents()
        driver = _Recorder(source, plan, len(contents.segments) - 1, progress, connection)
        reason = _run_segment(driver, store, contents, plan)
        if reason != "departed":
            break
        fresh = True
    if reason == "interrupted" or driver.stored is not None:
        return playback.played_back(store.contents(), store.path, reason)
    return Crawl(driver, plan, reason, store.path)


def _is_spent(contents: Contents, source: Source, plan: Plan) -> bool:
    """Whether the budget is spent.

    A live crawl ends up to a wait before its time budget does.
    """
    budget, seconds = plan.budget, contents.settings["spent"][0]
    by_time = source.live and budget.seconds is not None and seconds >= 0.9 * budget.seconds
    return by_time or len(contents.steps) >= budget.max_calls(source.api, source.live)


def _run_segment(driver: _Recorder, store: Store, contents: Contents, plan: Plan) -> str:
    start, reason = contents.settings["start"], "failed"
    driver.store, driver.stored = store, playback.stored_trace(contents, with_tail=False)[0]
    try:
        playback.load(driver, contents)
        if not contents.steps:
            driver.responses.describe(
                dict(zip(start or (), contents.settings["start_attributes"], strict=True))
            )
        playback.play(driver, start, contents.segments[-1].first_page)
        reason = run(driver, plan, start)
        # Only a budget under what is spent excuses an end before that of the stored pages.
        if not driver.on_stored_path() and reason != "budget":
            reason = "departed"
    except KeyboardInterrupt:
        reason = "interrupted"
    except NetsondeError as error:
        if isinstance(error, StoreError) or (isinstance(error, SourceError) and driver.source.live):
            reason, error.store = "paused", store.path
        with suppress(NetsondeError):
            error.crawl = playback.played_back(store.contents(), store.path, reason)
        raise
    finally:
        # What a full disk keeps out is only a summary, which resuming makes again.
        with suppress(StoreError):
            _note_stop(driver, reason)
    return reason


def add_profiles(
    store: Store,
    contents: Contents,
    source: Source,
    plan: Plan,
    progress: OnProgress,
    connection: Connection,
) -> Crawl:
    """Look up the profiles that a stored crawl lacks. Its strategy does not run."""
    settings = contents.settings
    connection.take_over(settings.get("holds", {}), lambda holds: store.put(holds=holds), False)
    plan.budget = Budget()
    driver = _Recorder(source, plan, max(len(contents.segments) - 1, 0), progress, connection)
    playback.load(driver, contents)
    playback.play_all(driver, contents)
    # The first new page carries the steps that came after the last old one.
    driver.store, driver.stored = store, None
    driver.steps_stored = len(playback.stored_trace(contents, with_tail=False)[0])
    reason = settings["stop_reason"] or "interrupted"
    try:
        ProfileReader(source.api.lookup_batch).read(driver)
        store.put(profiles=True)
    except KeyboardInterrupt:
        reason = "interrupted"
    return playback.played_back(store.contents(), store.path, reason)


def _note_stop(driver: _Recorder, reason: str) -> None:
    if reason == "departed":
        return
    if driver.stored is None and reason != "interrupted":
        driver.store.put_tail(int(driver.counters["calls"]), driver.new_steps())
    starts = driver.session.ids(driver.pages.keys[driver.starts])
    found = {"starts": starts} if starts else {}
    driver.store.put(stop_reason=reason, spent=astuple(driver.responses.connection.spent), **found)
