"""Crawling into a store, and going on from one.

To resume, the strategy runs again from its start over the stored pages, which cost nothing now, so
none of its state is stored. If it no longer takes the stored path, it starts a new segment with all
the pages at hand.
"""

import logging
import os
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

import numpy as np

from netsonde.crawl import playback
from netsonde.crawl.driver import Driver, Progress
from netsonde.crawl.plan import Method, Plan
from netsonde.crawl.result import Crawl
from netsonde.crawl.running import run
from netsonde.crawl.starts import listed_ids
from netsonde.crawl.store import Contents, Store, check_new
from netsonde.errors import InputError, NetsondeError, SourceError, StoreError
from netsonde.pages.api import Api
from netsonde.pages.supply import Array
from netsonde.sources.base import Line, Source, Stop
from netsonde.sources.entries import KEY
from netsonde.sources.scope import Within, as_plain
from netsonde.sources.simulator import as_source
from netsonde.sources.tape import Tape
from netsonde.version import __version__

OnProgress = Callable[[Progress], None] | None
_log = logging.getLogger("netsonde")


class _Recorder(Driver):
    """A driver that commits each page, with the steps that led to it, before it is used."""

    store: Store
    stored: tuple[Array, Array] | None
    """The stored trace, until the strategy has been seen to retrace it."""
    steps_stored = 0

    def __init__(
        self, source: Source, plan: Plan, segment: int, progress: OnProgress, line: Line
    ) -> None:
        terms = plan.terms(source, segment)
        self.tape = Tape(source, terms, line)
        super().__init__(source, terms, plan.strategy, progress, self.tape)

    def answer(self) -> bool:
        if not self.on_stored_path():
            raise Stop("departed")
        if not super().answer():
            return False
        assert self.tape.latest is not None
        calls = int(self.meter["calls"])
        steps, spent = self.new_steps(), self.tape.line.spent
        seconds = spent.seconds if self.source.live else 0
        row = (
            *self.tape.latest.encoded(),
            *steps,
            time.time(),
            seconds,
            spent.failures,
            spent.extra_calls,
        )
        self.store.add_page((calls, *row))
        self.steps_stored = int(self.meter["steps"])
        return True

    def on_stored_path(self) -> bool:
        if self.stored is not None:
            keys, _ = self.stored
            taken = self.pages.keys[self.pages.trace[: min(len(keys), self.meter["steps"])]]
            if self.meter["calls"] < len(self.tape.supply.replies) or not np.array_equal(
                taken, keys
            ):
                return False
            self.stored, self.steps_stored = None, len(keys)
        return True

    def new_steps(self) -> tuple[bytes, bytes | None]:
        pages, new = self.pages, slice(self.steps_stored, self.meter["steps"])
        walkers = pages.walkers[new].astype(KEY, copy=False).tobytes()
        keys = pages.keys.take(pages.trace[new]).astype(KEY, copy=False)
        return keys.tobytes(), walkers if walkers.strip(b"\0") else None


def record(source: Source, plan: Plan, start: object, path: Path, progress: OnProgress) -> Crawl:
    """The starts are found first, so that a mistyped one leaves no store behind."""
    check_new(path)
    if not plan.strategy.storable:
        raise InputError(f"A crawl by {plan.method} cannot be stored. Its seed repeats it.")
    with source.line(plan.terms(source)) as line:
        driver = _Recorder(source, plan, 0, progress, line)
        wanted = plan.strategy.random_starts(source)
        ids = (
            line.starts(None if start is None else listed_ids(start, driver.feed), wanted)
            if wanted
            else None
        )
        if wanted and ids is None and not source.api.random_nodes:
            raise InputError("This source cannot return a random node, so name a start.")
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
            **{
                name: getattr(plan, name)
                for name in ("method", "options", "seed", "max_list", "direction")
            },
            "budget": asdict(plan.budget),
            "within": within,
            "own_method": plan.function is not None,
            "own_within": plan.within is not None and within is None,
            "whole_lists_only": plan.strategy.whole_lists_only,
            "start": ids,
            "start_attributes": [driver.tape.attributes_of(node) for node in ids or ()],
            "starts": [],
            "spent": astuple(line.spent),
            "pseudonym_key": secrets.token_hex(32),
            "stop_reason": None,
        }
    with Store(path, settings) as store, line:
        if source.live:
            _log.info("Storing the crawl in %s.", path)
        return _go_on(store, store.contents(), source, plan, progress, line)


def resume(
    store: str | os.PathLike[str],
    source: object = None,
    *,
    seconds: float | None = None,
    calls: int | None = None,
    nodes: int | None = None,
    steps: int | None = None,
    method: Method | None = None,
    within: Within | None = None,
    progress: OnProgress = None,
    skip: bool = False,
    **connection: Any,
) -> Crawl:
    """Go on with a stored crawl, to the same end as if it had never stopped.

    Args:
        source: Needed again unless the crawl was of a service.
        seconds, calls, nodes, steps: New totals. Those not given stay as they were.
        method, within: Needed again if they were your own function or an expression.
        skip: Give up the page that the crawl paused at, and mark its list incomplete.
        connection: Arguments of `connect` to change, such as `rate`.
    """
    with Store(Path(store).expanduser()) as writer:
        contents = writer.contents()
        settings = contents.settings
        plan = playback.stored_plan(settings)
        totals: dict[str, Any] = {
            "seconds": seconds,
            "calls": calls,
            "nodes": nodes,
            "steps": steps,
        }
        plan.budget = replace(plan.budget, **{k: v for k, v in totals.items() if v is not None})
        source = _source(settings, source, connection, writer.path)
        for name, given in ("method", method), ("within", within):
            if settings[f"own_{name}"] and given is None:
                raise InputError(f"This crawl's {name} is your own code. Give {name} again.")
            if given is not None and not settings[f"own_{name}"] and given != settings[name]:
                raise InputError(f"A crawl keeps its {name}. Start a new crawl to change it.")
        plan.within = settings["within"] if within is None else within
        plan.take(method or plan.method, source)
        plan.budget.max_calls(source.api, source.live)
        origin = (
            {"source": source.settings(), "inode": writer.path.stat().st_ino} if source.live else {}
        )
        writer.put(budget=asdict(plan.budget), stop_reason=None, **origin)
        with source.line(plan.terms(source)) as line:
            return _go_on(writer, contents, source, plan, progress, line, skip)


def _source(
    settings: dict[str, Any], given: object, connection: Mapping[str, Any], path: Path
) -> Source:
    if given is None and settings["live"]:
        from netsonde.sources.services import reconnect

        return reconnect(settings["source"], connection, settings["inode"] == path.stat().st_ino)
    if connection:
        raise InputError(f"{', '.join(connection)} applies only when a service is connected anew.")
    if given is None:
        raise InputError("This crawl was not of a service, so give its source again.")
    source = as_source(given)
    same_rules = (source.api, source.directed) == (Api(**settings["api"]), settings["directed"])
    if not same_rules or source.settings().get("identity") != settings["source"].get("identity"):
        raise InputError("This is not the source that the stored crawl was of.")
    return source


def _go_on(
    store: Store,
    contents: Contents,
    source: Source,
    plan: Plan,
    progress: OnProgress,
    line: Line,
    skip: bool = False,
) -> Crawl:
    settings, version = contents.settings, plan.strategy.version
    fresh = not contents.segments or contents.segments[-1].strategy_version != version
    line.take_over(settings.get("holds", {}), lambda holds: store.put(holds=holds), skip)
    while True:
        if fresh:
            if contents.segments:
                _log.warning("The method left its stored path. It starts anew on the stored pages.")
            store.add_segment(len(contents.steps), version)
            contents = store.contents()
        driver = _Recorder(source, plan, len(contents.segments) - 1, progress, line)
        reason = _run_segment(driver, store, contents, plan)
        if reason != "departed":
            break
        fresh = True
    if reason == "interrupted" or driver.stored is not None:
        return playback.played_back(store.contents(), store.path, reason)
    return Crawl(driver, plan, reason, store.path)


def _run_segment(driver: _Recorder, store: Store, contents: Contents, plan: Plan) -> str:
    start, reason = contents.settings["start"], "failed"
    driver.store, driver.stored = store, playback.stored_trace(contents, with_tail=False)
    try:
        playback.load(driver, contents)
        if not contents.steps:
            driver.tape.describe(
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


def _note_stop(driver: _Recorder, reason: str) -> None:
    if reason == "departed":
        return
    if driver.stored is None and reason != "interrupted":
        driver.store.put_tail(int(driver.meter["calls"]), *driver.new_steps())
    starts = driver.feed.ids(driver.pages.keys[driver.starts])
    found = {"starts": starts} if starts else {}
    driver.store.put(stop_reason=reason, spent=astuple(driver.tape.line.spent), **found)
