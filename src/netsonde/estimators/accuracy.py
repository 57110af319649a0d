"""How far repeated estimates fall from the truth."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.estimators.result import Estimate


def nmse(estimates: Iterable[Estimate | float], truth: Estimate | float) -> Any:
    """The root of the mean squared error, over the true value, as Towsley's slides define it.

    For a distribution it gives a table of `value`, the true `share` and `nmse`. A value that an
    estimate lacks counts as a share of zero.
    """
    runs = list(estimates)
    if not runs:
        raise InputError("nmse needs at least one estimate.")
    if not isinstance(truth, Estimate) or truth.table.columns[:2] == ["value", "low"]:
        values = np.array([_value(run) for run in runs], float)
        if not (true := _value(truth)):
            raise InputError("NMSE is not defined where the true value is zero.")
        return float(np.sqrt(np.mean((values - true) ** 2)) / abs(true))
    *keys, figure = truth.table.columns[: truth.table.columns.index("low")]
    true_rows = truth.table.select(*keys, figure).filter(pl.col(figure) != 0)
    squares = np.zeros(true_rows.height)
    for run in runs:
        if not isinstance(run, Estimate) or run.table.columns != truth.table.columns:
            raise InputError("The estimates and the truth must answer the same question.")
        found = run.table.select(*keys, found=figure)
        found = true_rows.join(found, keys, "left", nulls_equal=True, maintain_order="left")
        squares += ((found["found"].fill_null(0) - found[figure]) ** 2).to_numpy()
    return true_rows.with_columns(nmse=np.sqrt(squares / len(runs)) / true_rows[figure].abs())


def _value(figure: Estimate | float) -> float | None:
    return figure.value if isinstance(figure, Estimate) else figure
