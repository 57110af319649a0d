"""Tables of node attributes, joined to a graph by id."""

import math
import os
from pathlib import Path

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.graph.core import Graph
from netsonde.graph.edge_table import refuse_missing_ids
from netsonde.graph.ids import as_integers, id_column, ids_as_text, ids_from_text, ids_from_values
from netsonde.graph.listing import Place, by_row, refuse_first, shown
from netsonde.graph.readers import files
from netsonde.graph.readers.node_table import ID_NAMES, read_table
from netsonde.graph.spellings import TOTAL, as_read, is_pointed, may_differ_unseen
from netsonde.graph.values import as_table, renamed_apart, typed
from netsonde.wording import counted


def with_attributes(graph: Graph, attributes: object, encoding: str | None = None) -> Graph:
    """The graph with the table's columns. Nodes that only the table has are added, isolated."""
    if isinstance(attributes, str | os.PathLike):
        path = Path(attributes)
        with files.blaming(path):
            return _joined(graph, *read_table(path, ids_as_text(graph.nodes["id"]), encoding))
    table = as_table(attributes)
    if table is None:
        raise InputError("attributes must be a file's path, or a pandas or Polars table.")
    return _joined(graph, table, by_row, False)


def _joined(graph: Graph, table: pl.DataFrame, place: Place, untyped: bool) -> Graph:
    if not table.height:
        raise InputError("The table of attributes has no rows.")
    ours = ids_as_text(graph.nodes["id"])
    name, notes = _id_name(table, ours), []
    last = table[name][-1]
    if untyped and TOTAL.fullmatch(str(last)) and last not in ours and _ends_in_sums(table):
        table, notes = table.head(-1), [f"Skipped the last row, {shown(last)}."]
    refuse_missing_ids(table[name], place, untyped=untyped)
    if untyped and as_integers(ours) is not None and is_pointed(table[name]):
        table = table.with_columns(table[name].str.strip_suffix(".0"))
    given = ids_from_text(table[name])[0] if untyped else ids_from_values(table[name])
    theirs = _spelt_as(ours, ids_as_text(given))
    first = theirs.is_first_distinct()
    if not first.all():
        comparable = table.select(pl.exclude(pl.Object))
        refuse_first(
            ~first & comparable.select(pl.struct(pl.all()).is_first_distinct()).to_series(),
            place,
            lambda row: f"The node {shown(given[row])} has a second row, with other values.",
        )
        table, given, theirs = table.filter(first), given.filter(first), theirs.filter(first)
    new = ~theirs.is_in(ours.implode())
    if new.all() and len(ours):
        raise InputError(
            f"No id in the column {name!r} is a node of the graph. They look like "
            f"{shown(given[0])}, and the graph's like {shown(graph.nodes['id'][0])}."
        )
    ids = _extended(graph.nodes["id"], given.filter(new))
    rows = pl.concat([ours, theirs.filter(new)]).replace_strict(
        theirs, np.arange(len(theirs), dtype=np.uint32), default=None
    )
    added = int(new.sum())
    old = [
        column.extend_constant(None, added) if added else column for column in graph.nodes[:, 1:]
    ]
    joined = [(typed(c) if untyped else c).gather(rows) for c in table.drop(name)]
    notes.append(f"Attributes are joined on {name!r}.")
    if rows.null_count():
        notes.append(f"The table has no row for {counted(rows.null_count(), 'node')}.")
    if added:
        notes.append(f"Added {counted(added, 'isolated node')} that only the table has.")
    return Graph(
        pl.DataFrame(renamed_apart([ids.alias("id"), *old, *joined])),
        graph.sources,
        graph.targets,
        graph.weights,
        directed=graph.directed,
        edge_attributes=graph.edge_attributes,
        notes=[*graph.notes, *notes],
        summed=graph.summed,
        merged=graph.merged,
        weights_from=graph.weights_from,
    )


def _ends_in_sums(table: pl.DataFrame) -> bool:
    numbers = (column for column in map(typed, table) if column.dtype.is_numeric())
    return any(c[-1] and math.isclose(c[-1], c[:-1].sum(), rel_tol=1e-3) for c in numbers)


def _id_name(table: pl.DataFrame, ours: pl.Series) -> str:
    """The column called `id` or the like, or else the first; failing these, one that fits."""
    named = [name for word in ID_NAMES for name in table.columns if name.casefold() == word]
    likely = (named or table.columns)[0]
    for name in likely, *table.columns:
        column = table[name]
        if name != likely and (column.dtype != pl.String or column.n_unique() < len(column)):
            continue
        if ids_as_text(ids_from_values(column.drop_nulls())).is_in(ours.implode()).any():
            return name
    return likely


def _spelt_as(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    if not (may_differ_unseen(theirs) or may_differ_unseen(ours)):
        return theirs
    normal = as_read(ours)
    first = normal.is_first_distinct()
    alike = as_read(theirs).replace_strict(normal.filter(first), ours.filter(first), default=None)
    return theirs.zip_with(theirs.is_in(ours.implode()) | alike.is_null(), alike)


def _extended(ids: pl.Series, more: pl.Series) -> pl.Series:
    if not len(more):
        return ids
    if pl.Object in (ids.dtype, more.dtype):
        return id_column(ids.to_list() + more.to_list())
    return pl.concat(ids_from_text(ids, more) if ids.dtype != more.dtype else [ids, more])
