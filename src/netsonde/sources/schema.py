"""The attributes that a service declares: their types, and which of them its lists leave out."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeAlias

import polars as pl

from netsonde.graph.values import column_of


class ValueType(NamedTuple):
    dtype: pl.DataType
    parse: Callable[[Any], Any]
    """From what the service sent to a value of that type, or to None if it is no such value."""


def _time(value: Any) -> datetime | None:
    try:
        moment = datetime.fromisoformat(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError):
        return None


TEXT = ValueType(pl.String(), lambda value: value if type(value) is str else None)
FLAG = ValueType(pl.Boolean(), lambda value: value if type(value) is bool else None)
INTEGER = ValueType(pl.Int64(), lambda n: n if type(n) is int and abs(n) < 2**63 else None)
COUNT = ValueType(pl.Int64(), lambda n: n if type(n) is int and 0 <= n < 2**63 else None)
"""A negative count is a hidden one."""
TIME = ValueType(pl.Datetime("us", "UTC"), _time)


class Attribute(NamedTuple):
    type: ValueType
    field: str | None = None
    """The service's name for it, or None if the connector works it out."""
    listed: bool = True
    """False if a list may show the account without it.

    Then an account's attributes lack this name until its whole profile is read, and have it from
    then on, if only with None for a value.
    """
    needs: str | None = None
    """Another attribute, without which this one is withheld. Format 1 stored it regardless."""


Schema: TypeAlias = Mapping[str, Attribute]


def unlisted(schema: Schema) -> set[str]:
    """The attributes that only a whole profile is sure to give."""
    return {name for name, attribute in schema.items() if not attribute.listed}


def dtypes(schema: Schema) -> dict[str, pl.DataType]:
    return {name: attribute.type.dtype for name, attribute in schema.items()}


def typed_row(row: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """One account's attributes, as values of their declared types."""
    return {n: schema[n].type.parse(value) if n in schema else value for n, value in row.items()}


def typed_column(name: str, rows: Sequence[Mapping[str, Any]], schema: Schema) -> pl.Series:
    """One attribute of many accounts, of its declared type or else that of its values."""
    values = [row.get(name) for row in rows]
    if name not in schema:
        return column_of(str(name), values)
    dtype, parse = schema[name].type
    return pl.Series(name, [None if value is None else parse(value) for value in values], dtype)
