"""Polars expressions over the attributes of nodes."""

from contextlib import suppress

import polars as pl

from netsonde.errors import InputError

_MADE_UP = [3, 1, 50, 2, 1]
_MOST_ROWS_CHECKED = 6


def evaluated(expression: pl.Expr, table: pl.DataFrame, name: str) -> pl.Series:
    """One value for each row. `name` says in an error what the expression is for."""
    try:
        return table.with_columns(expression.alias("id")).get_column("id")
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} cannot be applied: {str(error).splitlines()[0]}") from error


def refuse_aggregates(expression: pl.Expr, table: pl.DataFrame | None = None) -> None:
    """Refuse an expression whose value for a node depends on the other nodes.

    Some rows are evaluated on their own, and compared. Polars' own test also refuses those that
    parse dates or hold a Series. Without a table, made-up numbers show most such faults.
    """
    if table is None:
        table = pl.DataFrame(dict.fromkeys(["id", *expression.meta.root_names()], _MADE_UP))
    agrees = True
    with suppress(Exception):  # any other fault is reported where the expression is used
        whole = evaluated(expression, table, "")
        distinct = whole.arg_unique().to_list()
        for row in {*distinct[:_MOST_ROWS_CHECKED], distinct[-1], table.height - 1}:
            agrees &= evaluated(expression, table[row], "").equals(whole[row : row + 1])
    if not agrees:
        raise InputError(
            "An expression must look at one node at a time: a mean, rank or quantile in it would "
            "be that of the unweighted sample. Estimate it first, and use the number."
        )
