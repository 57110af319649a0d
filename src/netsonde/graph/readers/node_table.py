"""Files that hold a table of nodes."""

from pathlib import Path

import polars as pl

from netsonde.errors import InputError
from netsonde.graph.ids import as_integers, ids_as_text
from netsonde.graph.listing import Place, by_line, by_row
from netsonde.graph.readers import files, parquet
from netsonde.graph.readers.cells import split_cells
from netsonde.graph.readers.header import names_nodes
from netsonde.graph.readers.layout import find_layout, is_number

ID_NAMES = ("id", "node", "node_id", "nodeid")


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
    named = any(name.casefold() in ID_NAMES for name in names)
    if not named and (is_number(names[0]) or names[0] in known):
        names, cells = [""] * layout.width, cells.below(top)
    elif not names[0]:
        table = cells.table(names)
        numbered = named or _first_is_row_numbers(table, known)
        return table[:, 1:] if numbered else table, by_line(cells.lines), True
    return cells.table(names), by_line(cells.lines), True


def _first_is_row_numbers(table: pl.DataFrame, known: pl.Series) -> bool:
    """Whether the first column only numbers the rows.

    pandas and R write their index, without a name, whether or not it holds the ids.
    """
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
