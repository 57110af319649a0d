"""`resume`: from a store and a new budget back to a running crawl."""

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from netsonde.crawl import playback
from netsonde.crawl.plan import Method
from netsonde.crawl.recording import OnProgress, add_profiles, go_on
from netsonde.crawl.result import Crawl
from netsonde.crawl.store import Store
from netsonde.crawl.store.settings import Settings
from netsonde.errors import InputError
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.budget import Budget
from netsonde.sources.base import Source
from netsonde.sources.scope import Within
from netsonde.sources.simulator import as_source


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
    statistic: Callable[..., object] | None = None,
    progress: OnProgress = None,
    skip: bool = False,
    retry: bool = False,
    only_profiles: bool = False,
    **connection: Any,
) -> Crawl:
    """Go on with a stored crawl, to the same end as if it had never stopped.

    Args:
        source: Needed again unless the crawl was of a service.
        seconds, calls, nodes, steps: New totals. Those not given stay as they were.
        method, within: Needed again if they were your own function or an expression.
        statistic: Needed again if `estimate` made the crawl for a function that reads the network.
        skip: Give up the page that the crawl paused at, and mark its list incomplete.
        retry: Let the method try again the accounts that were unreachable.
        only_profiles: Crawl no further, but look up the profiles that estimates need and the store
            lacks. These calls are beyond its budget.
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
        if only_profiles:
            if any(total is not None for total in totals.values()):
                raise InputError("only_profiles crawls no further, so it takes no budget.")
            if not source.api.lookup_batch:
                raise InputError("This source has no look-ups.")
            with source.connection(replace(plan, budget=Budget()).config(source)) as opened:
                return add_profiles(writer, contents, source, plan, progress, opened)
        for name, given, stored, is_own in (
            ("method", method, settings["method"], settings["own_method"]),
            ("within", within, settings["within"], settings["own_within"]),
        ):
            if is_own and given is None:
                raise InputError(f"This crawl's {name} is your own code. Give {name} again.")
            if given is not None and not is_own and given != stored:
                raise InputError(f"A crawl keeps its {name}. Start a new crawl to change it.")
        if plan.pair_plan and plan.pair_plan.is_own:
            if statistic is None:
                raise InputError("This crawl's statistic is your own code. Give statistic again.")
            plan.pair_plan = replace(plan.pair_plan, function=statistic)
        plan.within = settings["within"] if within is None else within
        plan.take(method or plan.method, source)
        plan.budget.max_calls(source.api, source.live)
        origin = (
            {"source": source.settings(), "inode": writer.path.stat().st_ino} if source.live else {}
        )
        if "profiles" not in settings:  # format 1
            plan.profiles = source.api.abridged_profiles and not plan.objection(source.directed)
        writer.put(budget=asdict(plan.budget), stop_reason=None, profiles=plan.profiles, **origin)
        if retry and codes.UNREACHABLE in contents.entries.status:
            writer.add_segment(len(contents.steps), plan.strategy.version)
            writer.reopen_unreachable()
            contents = writer.contents()
        with source.connection(plan.config(source)) as opened:
            return go_on(writer, contents, source, plan, progress, opened, skip)


def _source(settings: Settings, given: object, connection: Mapping[str, Any], path: Path) -> Source:
    if given is None and settings["live"]:
        from netsonde.sources.services import reconnect

        return reconnect(settings["source"], connection, settings["inode"] == path.stat().st_ino)
    if connection:
        raise InputError(f"{', '.join(connection)} applies only when a service is connected anew.")
    if given is None:
        raise InputError("This crawl was not of a service, so give its source again.")
    source = as_source(given)
    rules: dict[str, Any] = {"abridged_profiles": source.api.abridged_profiles}
    stored_api = Api(**rules | settings["api"])
    same_rules = (source.api, source.directed) == (stored_api, settings["directed"])
    same_rules &= source.has_groups == ("groups" in settings)
    if not same_rules or source.settings().get("identity") != settings["source"].get("identity"):
        raise InputError("This is not the source that the stored crawl was of.")
    return source
