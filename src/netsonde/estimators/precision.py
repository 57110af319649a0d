"""Crawling until a figure is precise enough."""

import math
from collections.abc import Callable

from netsonde import checks
from netsonde.crawl.result import Crawl
from netsonde.errors import InputError
from netsonde.estimators.result import Estimate


def parse_precision(name: str, given: object) -> float:
    """A share, from `0.05` or `"5%"`."""
    if isinstance(given, str):
        try:
            given = float(given.strip().removesuffix("%")) / (100 if "%" in given else 1)
        except ValueError:
            raise InputError(f"{name} takes a share such as 5% or 0.05, not {given!r}.") from None
    if not 0 < checks.amount(name, given) < 1:
        raise InputError(f"{name} must lie between 0 and 100%, such as 5% or 0.05, not {given}.")
    return checks.amount(name, given)


def precision_of(result: Estimate) -> float:
    """Half the interval over the value. For categories, of the commonest share."""
    value, low, high = result.value, result.low, result.high
    if value is None and "share" in result.table.columns and result.table.height:
        row = result.table.row(result.table["share"].arg_max() or 0, named=True)
        value, low, high = row["share"], row["low"], row["high"]
    if result.exact:
        return 0
    return (
        (high - low) / 2 / abs(value)
        if value and low is not None and high is not None
        else math.inf
    )


class Until:
    """The sequential stopping rule.

    An interval that is narrow by chance is also the likeliest to miss.

    So the earlier looks must agree: shrunk to the present number of calls, each of the last few
    must be narrow enough too.
    """

    _LOOKS = 3

    def __init__(self, precision: float, estimate: Callable[[Crawl], Estimate]) -> None:
        self._precision, self._estimate = precision, estimate
        self._needed: list[float] = []

    def __call__(self, crawl: Crawl) -> bool:
        result = self._estimate(crawl)
        calls = crawl.calls * (precision_of(result) / self._precision) ** 2
        self._needed.append(calls)
        agreed = (
            len(self._needed) >= self._LOOKS and max(self._needed[-self._LOOKS :]) <= crawl.calls
        )
        return agreed and result.reliable
