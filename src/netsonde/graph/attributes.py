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
from netsonde.graph.listing import Place, by_line, by_row, refuse_first, shown
from netsonde.graph.readers import files, parquet
from netsonde.graph.readers.cells import split_cells
from netsonde.graph.readers.header import names_nodes
from netsonde.graph.readers.layout import find_layout, is_number
from netsonde.graph.readers.spellings import TOTAL, as_read, is_pointed, may_differ_unseen
from netsonde.graph.values import as_table, renamed_apart, typed
from netsonde.wording import counted

_ID_NAMES = ("id", "node", "node_id", "nodeid")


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


def read_table(
    path: Path, known: pl.Series, encoding: str | None = None
) -> tuple[pl.DataFrame, Place, bool]:
    """The table, a way to name its rows, and whether its cells are still text."""
    data, _ = files.contents(path)
    if data.startswith(parquet.MAGIC):
        return parquet.read_table(data), by_row, False
    data = files.as_utf8(data, encoding)
    layout = find_layout(data, of_nodes=True)
    top, cells = split_cells(data, layout)
    names = [column[0] or "" for column in top.columns]
    named = any(name.casefold() in _ID_NAMES for name in names)
    if not named and (is_number(names[0]) or names[0] in known):
        names, cells = [""] * layout.width, cells.below(top)
    elif not names[0]:
        table = cells.table(names)
        numbered = named or _first_is_row_numbers(table, known)
        return table[:, 1:] if numbered else table, by_line(cells.lines), True
    return cells.table(names), by_line(cells.lines), True


def _first_is_row_numbers(table: pl.DataFrame, known: pl.Series) -> bool:
    """pandas and R write their index, without a name, whether or not it holds the ids."""
    if table.width < 2 or as_integers(table[:, 0]) is None or table[:, 1].is_duplicated().any():
        return False
    first, second = (ids_as_text(column) for column in table[:, :2])
    fits = [int(column.is_in(known.implode()).sum()) for column in (first, second)]
    if fits[1] < max(fits[0], 1):
        return False
    if fits[1] > fits[0] or first.equals(second) or names_nodes(second.name):
        return True
    raise InputError(
        f"The ids could be in the first column, or in {second.name!r}. Call the right one 'id'."
    )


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
    named = [name for word in _ID_NAMES for name in table.columns if name.casefold() == word]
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
