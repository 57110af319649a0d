"""`sample`: from a user's arguments to a finished crawl."""

import inspect
import logging
import os
import secrets
import time
from collections.abc import Callable
from dataclasses import fields
from itertools import count
from pathlib import Path
from typing import Any

from netsonde import checks
from netsonde.crawl.driver import Driver, Progress
from netsonde.crawl.goals import GOALS, verdict
from netsonde.crawl.plan import Method, Plan, name_of
from netsonde.crawl.result import Crawl
from netsonde.crawl.running import run
from netsonde.errors import InputError, keep_with
from netsonde.pages.budget import Budget
from netsonde.sources.base import Source
from netsonde.sources.scope import Within
from netsonde.sources.simulator import Simulator, as_source
from netsonde.strategies.aims import AIMS

LIVE_MAX_LIST = 5000


def sample(
    source: object,
    method: Method | None = None,
    start: object = None,
    *,
    seconds: float | None = None,
    calls: int | None = None,
    nodes: int | None = None,
    steps: int | None = None,
    seed: int | None = None,
    store: str | os.PathLike[str] | None = None,
    goal: str | None = None,
    max_list: int | None = None,
    within: Within | None = None,
    direction: str = "both",
    profiles: bool | None = None,
    progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> Crawl:
    """Crawl a source until a budget is spent or nothing new can be reached.

    Unless the source is simulated, Ctrl-C returns the crawl so far, as `interrupted`.

    Args:
        source: From `simulate`, `connect` or `from_function`. A graph stands for `simulate(graph)`.
        method: A method's name, or a function of a `Crawler`. The default is `nc`, but a live
            crawl must name a method or a goal.
        start: One id, several, or None for a random one.
        seconds: A budget of time on the API's clock.
        calls: A budget of calls.
        nodes: A budget of explored nodes.
        steps: A budget of visits. With it, a walk goes on even when it has seen everything.
        seed: The same seed gives the same crawl.
        store: A new file to keep every page in. A live crawl always has one.
        goal: Chooses the method: `estimates`, `structure`, `neighborhood`, or an analysis.
        max_list: The most neighbours to read from one list; 5,000 by default if live.
        within: Which nodes may be explored: a dict of attribute values, a Polars expression, a
            function of a dict of a node's `id` and attributes, or a collection of ids.
        direction: On a directed source, the lists to read: `out`, `in` or `both`.
        profiles: Whether to look up the profile of each node that is read. By default a crawl that
            supports estimates does, if the API has `abridged_profiles`.
        progress: Called with a `Progress` up to ten times a second.
        options: The method's own, such as `restart=0.15` for `rw`.
    """
    source = as_source(source)
    budget = {"seconds": seconds, "calls": calls, "nodes": nodes, "steps": steps}
    limits = {"max_list": max_list, "within": within, "direction": direction}
    given = {"seed": seed, "goal": goal, "profiles": profiles, **budget, **limits, **options}
    return run_plan(source, plan_for(source, method, given), start, store, progress)


def plan_for(source: Source, method: Method | None, given: dict[str, Any]) -> Plan:
    """The checked settings of a crawl, from the arguments of `sample` and the method's options."""
    options = dict(given)
    seed, goal, max_list, within, profiles = (
        options.pop(name, None) for name in ("seed", "goal", "max_list", "within", "profiles")
    )
    budget = Budget(*(options.pop(field.name, None) for field in fields(Budget)))
    direction, method = options.pop("direction", "both"), _method(method, goal, source)
    plan = Plan(
        name_of(method),
        {"aim": goal} | options if method == "auto" and goal else options,
        secrets.randbits(32) if seed is None else seed,
        budget,
        LIVE_MAX_LIST if source.live and max_list is None else max_list,
        direction,
        within,
    )
    plan.take(method, source)
    objection = plan.objection(source.directed)
    if goal == "estimates" and objection:
        raise InputError(f"This crawl would not support estimates, because {objection}.")
    if profiles is None:
        profiles = source.api.abridged_profiles and not objection
    plan.profiles = checks.flag("profiles", profiles) and source.api.lookup_batch > 0
    return plan


def run_plan(
    source: Source,
    plan: Plan,
    start: object,
    store: str | os.PathLike[str] | None,
    progress: Callable[[Progress], None] | None,
) -> Crawl:
    if source.live:
        logging.getLogger("netsonde").warning(verdict(plan.objection(source.directed), plan.design))
    if source.live or store is not None:
        from netsonde.crawl.recording import record

        path = _free_name(source) if store is None else Path(store).expanduser()
        return record(source, plan, start, path, progress)

    driver = Driver(source, plan.config(source), plan.strategy, progress)
    try:
        return Crawl(driver, plan, run(driver, plan, start))
    except KeyboardInterrupt:
        if isinstance(source, Simulator):
            raise  # nothing is lost, and a loop over many crawls must not go on with a short one
        return Crawl(driver, plan, "interrupted")
    except Exception as error:
        keep_with(error, Crawl(driver, plan, "failed"))
        raise


def own_options(options: dict[str, Any]) -> dict[str, Any]:
    """Refuse the options of a method that `sample` would take for its own arguments."""
    for name in options.keys() & inspect.signature(sample).parameters.keys():
        raise InputError(f"{name} is an argument of the crawl, not an option of its method.")
    return options


def _method(method: Method | None, goal: str | None, source: Source) -> Method:
    if goal is not None:
        checks.one_of("goal", goal, GOALS | AIMS)
        if goal in AIMS and (method == "auto" or goal not in GOALS):
            return method or "auto"
        return GOALS[goal] if method in (None, "auto") else method
    if method is None and source.live:
        raise InputError(
            "A live crawl has no default method, since its calls cannot be taken back. Name a "
            "method (--method), or a goal (--goal): 'estimates' for figures about the whole "
            "network, 'structure' for a sample that resembles it, or 'neighborhood' for all that "
            "is near the start."
        )
    return "nc" if method is None else method


def _free_name(source: Source) -> Path:
    stem = f"{source.settings()['name']}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (Path(f"{stem}{f'-{number}' * (number > 1)}.db") for number in count(1))
    return next(name for name in names if not name.exists())
