"""Columns of attributes: from Python values, from pandas, and from text."""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from netsonde.graph.ids import as_integers

NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
FORMULA = r"'*\s*[=+@-]"
"""How text starts that a spreadsheet would run, or that looks as if it was kept from running."""
SHEET_ERRORS = ["#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!"]
_NO_VALUE = [
    *SHEET_ERRORS,
    "",
    "NA",
    "N/A",
    "n/a",
    "NaN",
    "nan",
    "NULL",
    "null",
    "None",
    "\\N",
    "-",
]
# Postcodes, telephone numbers and long ids look like numbers, and would be spoilt as floats.
_CODE = r"^(-?0[0-9]|\+[0-9]+$|-?[0-9]{16,}$)"


def free_name(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken."""
    candidate, number = name, 0
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def renamed_apart(columns: Iterable[pl.Series], reserved: Iterable[str] = ()) -> list[pl.Series]:
    """The columns, under names that differ from each other and from the reserved ones."""
    taken = set(reserved)
    renamed = []
    for column in columns:
        renamed.append(column.alias(free_name(column.name, taken)))
        taken.add(renamed[-1].name)
    return renamed


def column_of(name: str, values: Sequence[Any]) -> pl.Series:
    """A typed column where the values share a type, otherwise the objects themselves."""
    values, kinds = list(values), set(map(type, values))
    if any(issubclass(kind, np.generic) for kind in kinds):
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
        kinds = set(map(type, values))
    kinds -= {type(None)}
    if kinds == {int, float} and all(abs(v) <= 2**53 for v in values if isinstance(v, int)):
        return pl.Series(name, values, dtype=pl.Float64, strict=False)
    if len(kinds) <= 1:
        try:
            column = pl.Series(name, values)
            # Polars turns tuples into lists and fills out dictionaries.
            if kinds <= {int, float, str, bool} or column.to_list() == values:
                return column
        except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            pass
    return pl.Series(name, values, dtype=pl.Object)


def columns_of(records: Sequence[Mapping[Any, Any]]) -> list[pl.Series]:
    """One column for each key that any record has."""
    keys = dict.fromkeys(chain.from_iterable(records))
    return renamed_apart(column_of(str(k), [record.get(k) for record in records]) for k in keys)


def is_missing(value: object) -> bool:
    """Whether a value is missing, in any of the ways that pandas marks it."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float | str) and (value != value or value == "")


def is_from(library: str, kind: str, value: object) -> bool:
    """`isinstance` for a library that need not be installed or imported."""
    return library in sys.modules and isinstance(value, getattr(sys.modules[library], kind))


def as_table(value: Any, index_first: bool = True) -> pl.DataFrame | None:
    """A Polars or pandas table as a Polars one, without PyArrow. None for anything else."""
    if isinstance(value, pl.DataFrame | pl.LazyFrame):
        return value.lazy().collect() if isinstance(value, pl.LazyFrame) else value
    if not is_from("pandas", "DataFrame", value):
        return None
    if all(name is not None and name not in value.columns for name in value.index.names):
        order = [*value.columns, *value.index.names]
        value = (
            value.reset_index()
            if index_first or value.index.nlevels > 1
            else value.reset_index()[order]
        )
    columns = []
    for name, column in value.items():
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            columns.append(pl.Series(str(name), column.to_numpy(), nan_to_null=True))
        else:
            cells = column.astype(object).where(column.notna(), None)
            columns.append(column_of(str(name), cells.tolist()))
    return pl.DataFrame(renamed_apart(columns))


def is_number(text: pl.Series) -> pl.Series:
    """Which cells are numbers, with a decimal point or a decimal comma."""
    return text.str.replace(",", ".", literal=True).str.contains(NUMBER)


def parse_numbers(text: pl.Series, amounts: bool = False) -> pl.Series:
    """Floats, and nulls for the rest. Commas are decimal only if they cannot mark thousands."""
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.null_count() == text.null_count():
        return numbers
    text = _ungrouped(text, amounts)
    numbers = text.cast(pl.Float64, strict=False)
    decimal = text.str.contains(r"^[+-]?[0-9]+,[0-9]+([eE][+-]?[0-9]+)?$")
    thousands = text.str.contains(r"^[+-]?[1-9][0-9]{0,2},[0-9]{3}$")
    if (decimal & ~thousands).any() and not text.str.contains(".", literal=True).any():
        return text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return numbers


def _ungrouped(text: pl.Series, amounts: bool) -> pl.Series:
    """The cells without marks for thousands.

    Without marks for thousands, where some cell has the other mark for its decimals.

    Two marks in one cell tell as much, but only of `amounts`: 100,200,300 could be a list.
    """
    for mark, point in (",", "."), (".", ","), ("\xa0\u202f", ".,"):
        groups = rf"^[+-]?[1-9][0-9]{{0,2}}([{mark}][0-9]{{3}})+"
        grouped = text.str.contains(rf"{groups}([{point}][0-9]+)?$")
        told = text.str.contains(rf"[{point}]([0-9]{{1,2}}|[0-9]{{4,}})$|{groups}[{point}]").any()
        told |= amounts and text.str.contains(rf"[{mark}].*[{mark}]|^[+-]?0[{point}]").any()
        marked = text.str.contains(f"[{mark}]")
        if (told or len(mark) > 1) and marked.any() and (grouped == marked).all():
            plain = text.str.replace_all(f"[{mark}]", "")
            return plain.str.replace(",", ".", literal=True) if told else plain
    return text


def typed(text: pl.Series) -> pl.Series:
    """A text column as integers, floats or booleans if all its values are; otherwise unchanged."""
    if text.dtype != pl.String:
        return text
    given = text.set(text.is_in(_NO_VALUE).fill_null(False), None)
    if given.null_count() == len(given):
        return text
    if (integers := as_integers(given)) is not None:
        return integers
    if given.str.contains("(?i)^(true|false)$").all():
        return given.str.to_lowercase() == "true"
    numbers = parse_numbers(given)
    all_numbers = numbers.null_count() == given.null_count() and numbers.is_finite().any()
    return numbers if all_numbers and not given.str.contains(_CODE).any() else text
