"""Polars expressions over the attributes of nodes."""

from collections.abc import Mapping
from contextlib import suppress
from math import isclose

import polars as pl

from netsonde.errors import InputError

_MADE_UP = pl.Series([3, 1, 10**15, 2, 1])  # also as text and as times, these differ widely
_MOST_ROWS_CHECKED = 6


def names_in(expression: pl.Expr) -> list[str] | None:
    """The columns that it reads, or None if it has a selector or a pattern that may match any."""
    if inputs := expression.meta.pop():
        parts = list(map(names_in, inputs))
        return None if None in parts else list(dict.fromkeys(n for p in parts for n in p or ()))
    selects = expression.meta.is_column_selection() and not expression.meta.is_column()
    return (
        None if selects or expression.meta.has_multiple_outputs() else expression.meta.root_names()
    )


def evaluated(expression: pl.Expr, table: pl.DataFrame, name: str) -> pl.Series:
    """One value for each row. `name` says in an error what the expression is for."""
    try:
        return table.with_columns(expression.alias("id")).get_column("id")
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} cannot be applied: {str(error).splitlines()[0]}") from error


def check_before_crawling(expression: pl.Expr, types: Mapping[str, pl.DataType], name: str) -> None:
    """Refuse an expression that the declared types, or made-up values, show to be unusable."""
    names = names_in(expression) or []
    if names and types.keys() >= set(names):
        evaluated(expression, pl.DataFrame(schema=dict(types)), name)
    for guess in pl.Int64(), pl.String():
        dtypes = dict.fromkeys(["id", *names], guess) | dict(types)
        refuse_aggregates(
            expression, pl.DataFrame({n: _MADE_UP.cast(t) for n, t in dtypes.items()})
        )


def refuse_aggregates(expression: pl.Expr, table: pl.DataFrame) -> None:
    """Refuse an expression whose value for a node depends on the other nodes.

    Rows with different results or extreme inputs are evaluated on their own, and compared. Polars'
    own test also refuses expressions that parse dates or hold a Series.
    """
    agrees = True
    with suppress(Exception):  # any other fault is reported where the expression is used
        whole = evaluated(expression, table, "")
        inputs = [c for c in table.select(names_in(expression) or "*") if c.dtype.is_numeric()]
        extremes = [row for column in inputs for row in (column.arg_min(), column.arg_max())]
        rows = pl.Series([*whole.arg_unique().head(_MOST_ROWS_CHECKED), *extremes])
        for row in rows.drop_nulls().unique():
            alone, among = evaluated(expression, table[row], "").item(), whole[row]
            floats = type(alone) is type(among) is float  # a column may be rounded otherwise
            agrees &= repr(alone) == repr(among) or (floats and isclose(alone, among, rel_tol=1e-6))
    if not agrees:
        raise InputError(
            "An expression must look at one node at a time: a mean, rank or quantile in it would "
            "be that of the unweighted sample. Estimate it first, and use the number."
        )
