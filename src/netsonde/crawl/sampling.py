"""`sample`: from a user's arguments to a finished crawl."""

import dataclasses
import inspect
import secrets
from collections.abc import Callable
from typing import Any

import numpy as np

from netsonde import checks
from netsonde.crawl.custom import Crawler
from netsonde.crawl.driver import Driver, Progress, Stop
from netsonde.crawl.result import Crawl
from netsonde.crawl.starts import begin
from netsonde.errors import InputError, SourceError
from netsonde.pages.budget import Budget
from netsonde.sources.base import Source, Terms
from netsonde.sources.scope import Scope, Within
from netsonde.sources.simulator import Simulator, simulate
from netsonde.strategies import registry
from netsonde.strategies.base import Strategy

_DIRECTIONS = {"both": range(2), "out": range(1), "in": range(1, 2)}


def sample(
    source: object,
    method: str | Callable[..., object] = "nc",
    start: object = None,
    *,
    seconds: float | None = None,
    calls: int | None = None,
    nodes: int | None = None,
    steps: int | None = None,
    seed: int | None = None,
    max_list: int | None = None,
    within: Within | None = None,
    direction: str = "both",
    progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> Crawl:
    """Crawl a source until a budget is spent or nothing new can be reached.

    Unless the source is simulated, Ctrl-C returns the crawl so far, as `interrupted`.

    Args:
        source: From `simulate` or `from_function`. A graph stands for `simulate(graph)`.
        method: A method's name, or a function of a `Crawler`.
        start: One id, several, or None for a random one.
        seconds: A budget of time on the API's clock.
        calls: A budget of calls.
        nodes: A budget of explored nodes.
        steps: A budget of visits. With it, a walk goes on even when it has seen everything.
        seed: The same seed gives the same crawl.
        max_list: The most neighbours to read from one list.
        within: Which nodes may be explored: a dict of attribute values, a Polars expression, a
            function of a dict of a node's `id` and attributes, or a collection of ids.
        direction: On a directed source, the lists to read: `out`, `in` or `both`.
        progress: Called with a `Progress` up to ten times a second.
        options: The method's own, such as `restart=0.15` for `rw`.
    """
    source = source if isinstance(source, Source) else simulate(source)
    budget = Budget(seconds, calls, nodes, steps)
    seed = secrets.randbits(32) if seed is None else checks.whole_number("seed", seed, most=2**128)
    if max_list is not None:
        max_list = checks.whole_number("max_list", max_list, 1)
    sides = _DIRECTIONS[checks.one_of("direction", direction, _DIRECTIONS)]
    function = registry.user_function(method)
    name = method if isinstance(method, str) else getattr(method, "__name__", repr(method))
    try:
        strategy = _strategy(name, function, options, source, budget)
    except InputError as error:
        raise InputError(f"Cannot sample with {name}: {error}") from None

    # The strategy's draws and the source's are apart, so the source cannot change its choices.
    rng = np.random.default_rng(seed)
    random_state, user_seed = rng.integers(0, 2**63, 2).tolist()
    terms = Terms(
        rng,
        sides if source.directed else _DIRECTIONS["out"],
        budget,
        None if within is None else Scope(within),
        strategy.draw_plan(),
        strategy.check_weights,
    )
    driver = Driver(source, terms, strategy, max_list, random_state, progress)

    def result(reason: str) -> Crawl:
        return Crawl(driver, name, options | dataclasses.asdict(strategy), seed, reason)

    try:
        begin(driver, start)
        if function:
            function(Crawler(driver, np.random.default_rng(user_seed)), **options)
        elif len(driver.starts) or not strategy.random_starts(source):
            driver.run_strategy()
        left = driver.meter["settled"] < driver.meter["nodes"]
        reason = "finished" if left and strategy.may_leave_nodes() else "exhausted"
    except Stop as stop:
        reason = stop.reason
    except KeyboardInterrupt:
        if isinstance(source, Simulator):
            raise  # nothing is lost, and a loop over many crawls must not go on with a short one
        return result("interrupted")
    except SourceError as error:
        error.crawl = result("failed")
        raise
    return result("budget" if driver.meter["explored"] >= budget.max_explored else reason)


def own_options(options: dict[str, Any]) -> dict[str, Any]:
    """Refuse the options of a method that `sample` would take for its own arguments."""
    for name in options.keys() & inspect.signature(sample).parameters.keys():
        raise InputError(f"{name} is an argument of the crawl, not an option of its method.")
    return options


def _strategy(
    name: str,
    function: Callable[..., object] | None,
    options: dict[str, Any],
    source: Source,
    budget: Budget,
) -> Strategy:
    if function is None:
        strategy = registry.built_in(name, options)
        strategy.prepare(source, budget)
        return strategy
    try:
        inspect.signature(function).bind(None, **options)
    except TypeError as error:
        raise InputError(f"it must take a Crawler and then its options ({error}).") from None
    return Strategy()
