"""Distributions: the share of each value."""

from typing import NamedTuple

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.estimators.columns import MOST_VALUES, categories
from netsonde.estimators.linearized import Linearized, Quantity
from netsonde.estimators.questions import Question
from netsonde.estimators.weighted import Weighted
from netsonde.pages.buffer import Array


class Shares(NamedTuple):
    values: pl.Series
    places: Array
    """By value: its row of the quantity."""
    quantity: Quantity
    """A row for each value that was seen, and a last one for any that was not."""


class Finding(NamedTuple):
    """One figure, the shares of some values, or both."""

    single: Quantity | None
    shares: Shares | None = None
    counts: list[int] | None = None
    """By value, where they are known and asked for."""
    baseline: Quantity | None = None
    """For `homophily` of nearby pairs: what it would be by chance, over all pairs."""


def of_numbers(question: Question, values: Array, weighted: Weighted, gaps: bool) -> Finding:
    """The mean, and a row for each value; with `gaps`, for the whole numbers between them too."""
    whole = values.dtype.kind in "iu" and len(values) and question.values is None
    if not whole or values.min() < 0 or values.max() >= 100 * MOST_VALUES:
        average, among = weighted.mean(values), weighted.observed
        if callable(question.statistic) and len(np.unique(values[among])) > MOST_VALUES:
            return Finding(average)
        return Finding(
            average, of_categories(question, pl.Series("value", values), among, weighted)
        )
    seen, totals = weighted.totals_by(values, int(values.max()) + 1)
    shares = totals / totals.sum()
    mean = (shares * Linearized(seen * 1.0, np.zeros(1))).sum() * (1 if len(seen) else np.nan)
    average = weighted.as_mean(mean, (shares.value * (seen - mean.value) ** 2).sum(), seen)
    rows = seen
    if gaps and len(seen) and seen[-1] - seen[0] < MOST_VALUES:
        rows = np.arange(seen[0], seen[-1] + 1)
    return Finding(
        average, shares_of(question, pl.Series("value", rows), rows, seen, totals, weighted)
    )


def of_categories(
    question: Question, column: pl.Series, among: Array, weighted: Weighted
) -> Shares:
    """A row for each value of the marked units."""
    if question.values is not None:
        try:
            more = pl.Series(list(question.values), strict=False)
            if more.dtype.is_float() and column.dtype.is_integer():
                column = column.cast(more.dtype)
            more = more.cast(column.dtype)
        except (TypeError, pl.exceptions.PolarsError):
            raise InputError(f"values must be like the others, which are {column.dtype}.") from None
        column = pl.concat([column, more.alias(column.name)])
        among = np.append(among, np.ones(len(more), bool))
    values, labels = few_categories(column, among)
    seen, totals = weighted.totals_by(labels, len(values))
    return shares_of(
        question, values.alias("value"), np.arange(len(values)), seen, totals, weighted
    )


def few_categories(column: pl.Series, among: Array) -> tuple[pl.Series, Array]:
    values, labels = categories(column, among)
    if len(values) > MOST_VALUES:
        raise InputError(
            f"{column.name!r} has {len(values):,} different values, and only {MOST_VALUES:,} can "
            "be categories. Group them with a Polars expression, or take them as numbers."
        )
    return values, labels


def shares_of(
    question: Question,
    values: pl.Series,
    labels: Array,
    seen: Array,
    totals: Linearized,
    weighted: Weighted,
) -> Shares:
    places = np.searchsorted(seen, labels)
    totals = totals.placed(np.arange(len(seen)), len(seen) + 1)
    shares = (totals.from_each_on() if question.cumulative else totals) / totals.sum()
    if not question.cumulative:
        places[~np.isin(labels, seen)] = len(seen)
    spread = shares.value * (1 - shares.value)
    return Shares(values, places, Quantity(shares, spread, weighted.size, (0, 1), "share"))
