"""`plan`: what a question will cost, by rehearsing it."""

import math
import os
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.crawl.playback import open_crawl
from netsonde.crawl.result import Crawl
from netsonde.errors import InputError
from netsonde.estimators.estimating import estimate
from netsonde.estimators.precision import parse_precision, precision_of
from netsonde.estimators.questions import Statistic
from netsonde.pages.api import Api
from netsonde.sources.presets import as_api
from netsonde.sources.simulator import Simulator, as_source, simulate

_FIRST_CALLS, _GROWTH, _CLEARLY = 200, 2**0.5, 1.3
# A pilot's interval may have only four degrees of freedom. These hold 80% of its error then.
_PILOT_RANGE = 0.51, 3.8
_BUDGETS = {"calls", "seconds", "nodes", "steps", "samples", "until", "store"}


@dataclass(frozen=True)
class Forecast:
    """Made by `plan`."""

    method: str
    calls: int
    hours: float
    low: int
    high: int
    """Four crawls in five should reach the precision between these numbers of calls."""
    precision: float
    table: pl.DataFrame
    """The same for each method that was tried, the one to use first."""
    notes: list[str]


class _Cost(NamedTuple):
    """The calls of a median, a lucky and an unlucky crawl."""

    method: str
    calls: float
    low: float
    high: float
    share_read: float = 0


def plan(
    like: object,
    statistic: Statistic,
    precision: float | str = 0.05,
    *,
    api: Api | str | None = None,
    method: str | None = None,
    runs: int = 20,
    seed: int = 0,
    **question: Any,
) -> Forecast:
    """How many calls and hours it takes until half the 95% interval is that share of the value.

    Args:
        like: A graph like the network, or a simulator of one; or a pilot crawl or its store.
        api: The rules to rehearse under, such as a service's name. A pilot has its own.
        method: Try only this one.
        runs: How many rehearsals each method gets at each budget.
        question: The other arguments of `estimate`.
    """
    precision = parse_precision("precision", precision)
    for name in question.keys() & _BUDGETS:
        raise InputError(f"plan works out the budget, so it takes no {name}.")
    like = open_crawl(like) if isinstance(like, str | os.PathLike) else like
    if isinstance(like, Crawl):
        if api is not None or method is not None:
            raise InputError("A pilot crawl has its own API and method.")
        return _from_pilot(like, statistic, precision, question)
    source = as_source(like) if api is None else simulate(like, as_api(api))
    if not isinstance(source, Simulator):
        raise InputError("plan makes no call. Give it a graph like the network, or a pilot crawl.")
    runs, seed = checks.whole_number("runs", runs, 3, 10_000), checks.whole_number("seed", seed)
    costs: dict[str, _Cost] = {}
    # A crawl through groups reaches more users than the others would, so it has no rival.
    rivals = [] if source.has_groups else ["nbrw", *["uvs"] * source.api.random_nodes]
    if statistic == "motifs":
        rivals = ["psrw"]
    for tried in [method] if method else [None, *rivals]:
        if tried not in costs:
            asked = {"method": tried, **question}
            cost = _rehearsed(source, statistic, precision, runs, seed, asked)
            costs[cost.method] = cost
    notes = []
    if (read := min(costs.values(), key=lambda cost: cost.calls).share_read) > 0.25:
        notes.append(
            f"The rehearsals read {read:.0%} of this graph, which made them cheap. If "
            "the network is much larger, expect more calls, or rehearse on a larger graph."
        )
    return _forecast(list(costs.values()), source.api, precision, notes)


def _rehearsed(
    source: Simulator,
    statistic: Statistic,
    precision: float,
    runs: int,
    seed: int,
    asked: dict[str, Any],
) -> _Cost:
    calls, before = float(_FIRST_CALLS), math.inf
    while True:
        widths, reliable, read = np.empty(runs), 0, 0.0
        for run in range(runs):
            result = estimate(
                source, statistic, calls=round(calls), seed=seed * runs + run, **asked
            )
            assert result.crawl is not None
            widths[run], reliable = (
                precision_of(result),
                reliable + (result.reliable or result.exact),
            )
            read += result.crawl.num_explored / source.graph.num_nodes / runs
            stuck = result.crawl.stop_reason != "budget"
        width = float(np.median(widths))
        if width <= precision and 2 * reliable >= runs:
            break
        if stuck:
            raise InputError(
                f"Even all of this graph does not give that precision. {result.reason or ''}"
            )
        # Far from the target, go most of the way at once.
        far = (width / precision) ** 2 / 4 if math.isfinite(width) else 2
        step = min(max(far, _GROWTH), 4)
        calls, before = calls * step, width
    if precision < before < math.inf and width:
        calls /= step ** (math.log(precision / width) / math.log(before / width))
    low, high = (
        (np.quantile(widths, [0.1, 0.9], method="nearest") / width) ** 2 if width else (1, 1)
    )
    return _Cost(str(result.method), calls, calls * low, calls * min(high, 100), read)


def _from_pilot(
    crawl: Crawl, statistic: Statistic, precision: float, question: dict[str, Any]
) -> Forecast:
    result = estimate(crawl, statistic, **question)
    if not result.reliable or not math.isfinite(width := precision_of(result)):
        raise InputError(f"This pilot is too small to plan from. {result.reason or ''}")
    calls = crawl.calls * (width / precision) ** 2 if width else crawl.calls
    notes = [
        f"The pilot has {crawl.calls:,} calls and a precision of {width:.1%}. Resume it to keep "
        "them."
    ]
    low, high = (calls * factor if width else calls for factor in _PILOT_RANGE)
    return _forecast([_Cost(crawl.method, calls, low, high)], crawl.api, precision, notes)


def _forecast(costs: list[_Cost], api: Api, precision: float, notes: list[str]) -> Forecast:
    # Rehearsals are noisy, so another method must be clearly cheaper to come before the default.
    ordered = sorted(costs, key=lambda cost: cost.calls * (1 if cost is costs[0] else _CLEARLY))
    table = pl.DataFrame(ordered, _Cost._fields, orient="row").drop("share_read")
    table = table.with_columns(pl.col("calls", "low", "high").cast(float).ceil().cast(int))
    table = table.insert_column(2, table["calls"].alias("hours") * api.seconds_per_call / 3600)
    return Forecast(**table.row(0, named=True), precision=precision, table=table, notes=notes)
