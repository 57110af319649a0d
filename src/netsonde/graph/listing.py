"""What every reader produces: nodes and edges as the input lists them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NoReturn

import numpy as np
import polars as pl
from numpy.typing import NDArray

from netsonde.checks import one_of
from netsonde.errors import InputError

Column = str | int
Place = Callable[[int], str]
"""Says where a row came from, such as "line 12"."""


def by_row(row: int) -> str:
    return f"row {row + 1}"


def by_line(lines: Sequence[int] | pl.Series) -> Place:
    return lambda row: f"line {lines[row]}"


def refuse_first(bad: pl.Series, place: Place, cause: Callable[[int], str]) -> None:
    """Raise an error for the first marked row, if there is one."""
    if bad.any():
        row = int(bad.arg_true()[0])
        raise InputError(f"{place(row)}: {cause(row)}")


def refuse_line(line: int, cause: str) -> NoReturn:
    raise InputError(f"line {line}: {cause}") from None


def shown(value: object) -> str:
    """A value for a message, cut short."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def find_column(names: Sequence[str], wanted: object) -> str:
    """The column meant by a name, in any case, or by a position counted from 0."""
    if isinstance(wanted, str):
        if wanted in names:
            return wanted
        alike = [name for name in names if name.casefold() == wanted.casefold()]
        if len(alike) == 1:
            return alike[0]
        if wanted.isdecimal():
            wanted = int(wanted)
    if isinstance(wanted, int) and not isinstance(wanted, bool):
        if 0 <= wanted < len(names):
            return names[wanted]
        raise InputError(f"There is no column {wanted}: positions run from 0 to {len(names) - 1}.")
    if not names:
        raise InputError(f"Unknown column {wanted!r}: the edges have no attributes.")
    return one_of("column", wanted, names)


@dataclass
class Listing:
    sources: pl.Series
    targets: pl.Series
    columns: list[pl.Series] = field(default_factory=list)
    """The edges' other columns."""
    ids: pl.Series | None = None
    """The nodes, if the input lists them."""
    node_columns: list[pl.Series] = field(default_factory=list)
    numbered: bool = False
    """The ends are rows in `ids` already."""
    directed: bool | NDArray[np.bool_] | None = None
    """What the input declares, for all its edges or for each."""
    bipartite: bool = False
    """Sources and targets are different nodes, even where their ids are equal."""
    weight: str | Literal[False] | None = None
    """The column of weights unless the user says otherwise. False if the input declares none."""
    header: Sequence[str] | None = None
    """All the columns of a table, ends included, for finding one by position."""
    untyped: bool = False
    """The columns are a text file's cells, whose types are still to be found."""
    needs_weights: bool = False
    """An edge without a weight is a mistake. Otherwise it counts 1."""
    place: Place = by_row
    notes: list[str] = field(default_factory=list)


def weight_column(names: Sequence[str], *others: str) -> str | None:
    """The column that holds weights by its name."""
    if "weight" in names:
        return "weight"
    known = ("weight", "weights", *others)
    return next((name for word in known for name in names if name.casefold() == word), None)
