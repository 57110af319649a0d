"""The attributes that a question is about: the source's, and those that were coded later."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.errors import InputError
from netsonde.estimators.lists import Lists
from netsonde.estimators.observed_graph import ONE_LIST, ObservedGraph
from netsonde.estimators.questions import Question
from netsonde.graph.attributes import with_attributes
from netsonde.graph.core import Graph
from netsonde.graph.readers import files
from netsonde.graph.readers.node_table import read_table
from netsonde.graph.values import as_table, column_of, columns_of, is_missing
from netsonde.graph.writers.text import plain
from netsonde.pages.buffer import Array
from netsonde.sources.accounts import spread
from netsonde.sources.base import Source
from netsonde.sources.expressions import check_before_crawling, evaluated, refuse_aggregates
from netsonde.sources.schema import dtypes
from netsonde.sources.scope import Scope
from netsonde.sources.simulator import Simulator

MOST_VALUES = 10_000
MOST_GROUPS = 1_000


class Columns:
    def __init__(self, known: ObservedGraph, question: Question) -> None:
        self._known, self._joined, self._degree = known, question.attributes, question.degree
        self._question = question
        self._where = None if question.where is None else Scope(question.where, "where")
        self._replaced: list[str] = []

    @cached_property
    def table(self) -> pl.DataFrame:
        """The attributes of every node.

        Joined columns replace the source's of the same name. `degree` is there unless taken.
        """
        known, joined = self._known, self._joined
        table, more = known.table, list[pl.Series]()
        if isinstance(joined, Mapping):
            joined = _lookup(joined)
        if callable(joined):
            rows = np.flatnonzero(known.readable)
            answers: list[Any] = [{}] * known.count
            # A bare value is of the attribute that the question names and the source lacks.
            named = self._question.names
            name = next(
                (n for n in named if n not in [*table.columns, "degree"]), (named or ["value"])[0]
            )
            for row, answer in zip(rows.tolist(), map(joined, known.ids(rows)), strict=True):
                if answer is not None:
                    answers[row] = answer if isinstance(answer, Mapping) else {name: answer}
            more = [column for column in columns_of(answers) if column.name != "id"]
        elif joined is not None:
            nobody, has_id = np.empty(0, np.int32), table["id"].is_not_null()
            ids = table.select("id").filter(has_id)
            coded = with_attributes(Graph(ids, nobody, nobody), joined).nodes.head(ids.height)
            more = (coded if has_id.all() else spread(coded, has_id.to_numpy())).get_columns()[1:]
        self._replaced, table = [column.name for column in more], table.with_columns(more)
        if "degree" not in table.columns and (self._degree or known.has_both_lists):
            table = table.with_columns(degree=known.degrees(self._degree))
        mixed = [column for column in table[:, 1:] if column.dtype == pl.Object]
        table = table.with_columns(column_of(c.name, list(map(_or_none, c))) for c in mixed)
        # To Polars, NaN is greater than any number.
        return table.with_columns(c.fill_nan(None) for c in table[:, 1:] if c.dtype.is_float())

    @property
    def asked_of_source(self) -> list[str]:
        """The source's own attributes that the question may read."""
        if not self._question.needs_attributes:
            return []
        columns = self.table.columns
        # A function may fail on a value that was never asked for, which is then the real fault.
        with suppress(Exception):
            _ = self.members
        asked = self._question.names_among(columns, self._where.read if self._where else ())
        return [name for name in asked if name not in self._replaced]

    def get(self, attribute: str | pl.Expr) -> pl.Series:
        """One column, in which NaN and empty text count as missing."""
        if isinstance(attribute, pl.Expr):
            column = evaluated(attribute, self.table, "The expression").alias("value")
            refuse_aggregates(attribute, self.table)
        else:
            column = self.table[checks.one_of("attribute", attribute, self.table.columns)]
        if column.dtype.is_float():
            return column.fill_nan(None)
        return column.replace("", None) if column.dtype == pl.String else column

    @cached_property
    def members(self) -> Array | None:
        """By node: whether it is in the subgroup, if one is asked for."""
        if self._where is None:
            return None
        if self._where.expression is not None and isinstance(self._question.where, pl.Expr):
            refuse_aggregates(self._where.expression, self.table)
        return self._where.passes(self.table)

    @property
    def tested(self) -> list[str]:
        """The attributes that the subgroup is told by, as far as that can be seen."""
        columns = self._where and self._where.columns
        return [name for name in columns or () if name not in ("id", "degree")]

    @property
    def undecided(self) -> Array:
        """The nodes that a missing value leaves neither inside nor outside the subgroup."""
        assert self._where is not None
        table = self.table
        if not isinstance(self._question.where, pl.Expr):  # which may test for empty text itself
            table = table.with_columns(map(self.get, self.tested))
        return self._where.verdicts(table).is_null().to_numpy()

    def groups(self, by: str, among: Array) -> Iterator[tuple[pl.Series, Array]]:
        """Each value that the marked nodes have, as a column of one, and which nodes have it."""
        values, labels = categories(self.get(by), among)
        if len(values) > MOST_GROUPS:
            raise InputError(
                f"{by!r} has {len(values):,} values; by takes {MOST_GROUPS:,} at most."
            )
        for label in range(len(values)):
            yield values[label : label + 1], labels == label


def check_ahead(question: Question, source: Source, direction: str) -> None:
    """Refuse what is sure to fail once the calls are spent."""
    question.check_direction(source.directed)
    if source.directed and direction != "both":
        by_degree = "degree" in question.name and question.degree == direction
        if not by_degree and question.name not in ("mean", "distribution", "num_nodes"):
            raise InputError(ONE_LIST.format(direction))
    joined = question.attributes
    if isinstance(joined, str | os.PathLike):
        with files.blaming(Path(joined)):
            joined = read_table(Path(joined), pl.Series(dtype=pl.String))[0]
    if callable(joined) or isinstance(joined, Mapping):
        return
    table = pl.DataFrame() if joined is None else as_table(joined)
    if table is None:
        raise InputError("attributes takes a file, a table, a dict by id or a function of an id.")
    # Any other crawl is kept, and can be asked again about an attribute that is coded later.
    if isinstance(source, Simulator) and all(table.columns):
        for name in question.names:
            own = source.graph.nodes.columns
            checks.one_of("attribute", name, [*own, *table.columns, "degree"])
    types = {n: dtype for n, dtype in dtypes(source.schema).items() if n not in table.columns}
    for name, expression in ("attribute", question.attribute), ("where", question.where):
        if isinstance(expression, pl.Expr) and types:
            check_before_crawling(expression, types, name)


def _or_none(value: object) -> object:
    return None if is_missing(value) else value


def _lookup(coded: Mapping[Any, Any]) -> Any:
    """A function from an id to its coded value.

    7 and "7" find each other, as they do in a file.
    """
    by_text = {str(node): value for node, value in coded.items()}
    return lambda node: coded.get(node, by_text.get(str(node)))


def categories(column: pl.Series, among: Array | None = None) -> tuple[pl.Series, Array]:
    """The sorted values of the marked rows, a missing one last, and each row's place in them."""
    if column.dtype == pl.Object or column.dtype.is_nested() or column.dtype == pl.Null:
        column = plain(column)
    values = (column if among is None else column.filter(among)).unique().sort(nulls_last=True)
    places = np.arange(len(values))
    if not len(values):
        return values, np.full(len(column), -1)
    return values, column.replace_strict(values, places, default=-1).to_numpy()


def numbers(column: pl.Series) -> Array:
    """The column as numbers, with zeros for missing values."""
    if not (column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null)):
        example = next((value for value in column if value is not None), None)
        raise InputError(
            f"{column.name!r} has values such as {example!r}, which are not numbers. "
            "The statistic 'distribution' gives the share of each value."
        )
    if column.dtype != pl.Boolean and not column.dtype.is_integer():
        column = column.cast(pl.Float64)
        if column.is_infinite().any():
            raise InputError(f"{column.name!r} has an infinite value.")
    values = column.fill_null(strategy="zero").to_numpy()
    return values.astype(bool) if np.isin(values, (0, 1)).all() else values


def item_lists(column: pl.Series) -> Lists:
    """A column of sets: lists, or text parted by commas, semicolons or bars."""
    if column.dtype == pl.Object:
        cells = [None if cell is None else list(map(str, _items(cell))) for cell in column]
        column = column_of(column.name, cells).cast(pl.List(pl.String))
    elif not column.dtype.is_nested():
        parts = column.cast(pl.String).str.extract_all(r"[^,;|\[\]]+")
        trimmed = pl.element().str.strip_chars(" \t\"'")
        column = parts.list.eval(trimmed.filter(trimmed != ""))
    column = column.list.drop_nulls().list.unique()
    sizes = column.list.len().fill_null(0).to_numpy().astype(np.uint32)
    values, labels = categories(column.filter(sizes > 0).explode())
    starts = sizes.cumsum(dtype=np.uint32) - sizes
    return Lists(starts, sizes, labels.astype(np.uint32), len(values))


def _items(cell: Any) -> Any:
    if isinstance(cell, str):
        return filter(None, map(str.strip, re.split("[,;|]", cell)))
    return cell if isinstance(cell, list | tuple | set | frozenset) else [cell]
