"""Adjacency and incidence matrices in text, with or without labels."""

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.graph.edge_table import named_ends, refuse_missing_ids
from netsonde.graph.ids import as_integers, ids_from_text
from netsonde.graph.listing import Listing, by_line, refuse_first, shown, weight_column
from netsonde.graph.matrix import dense_listing
from netsonde.graph.readers.cells import Cells, split_cells
from netsonde.graph.readers.layout import find_layout, is_number
from netsonde.graph.values import is_number as are_numbers
from netsonde.graph.values import parse_numbers

_MOST_EDGE_COLUMNS = 5
"""Of an edge list that has only numbers and no header."""


def read(data: bytes, separator: str | None) -> Listing:
    return listing(*split_cells(data, find_layout(data, separator)))


def is_matrix(first: list[str], below: list[pl.Series]) -> bool:
    """Whether a table is plainly a matrix. Raises an error if it could as well be an edge list."""
    height, width = len(below[0]), len(first)
    if width < 3 or not height or named_ends(first):
        return False
    if not all(are_numbers(column.head(100).cast(pl.String)).all() for column in below[1:]):
        return False
    labels = below[0].head(width).cast(pl.String)
    bare = all(map(is_number, first))
    if not bare and height == width - 1 and set(labels) == set(first[1:]):
        return True
    if weight_column(first):
        return False
    if not first[0] and as_integers(labels) is None:
        return True
    entries = [column.head(100).cast(pl.String) for column in below[1:]]
    # No edge list has only 0 and 1 for targets and for all that follows.
    marks = pl.concat(entries).str.contains(r"^[01]([.,]0+)?(e\+00)?$").all()
    wide = width > _MOST_EDGE_COLUMNS
    if not first[0]:
        doubtful = wide or marks
    elif bare and height == width - 1:
        doubtful = wide or _are_zeros([first[0], *(c[n] for n, c in enumerate(below[1:]))])
    elif height == width and (not any(map(is_number, first)) or first[:3] == ["0", "1", "2"]):
        doubtful = wide or _are_zeros([column[n] for n, column in enumerate(below)])
    else:
        named_rows = not are_numbers(labels).any() and below[0].is_unique().all()
        doubtful = width > 3 and (marks or (named_rows and (entries[0] == "0").any()))
    if doubtful:
        raise InputError(
            "This could be a matrix or a list of edges. Say which with format='matrix' or "
            "format='edges' (--format)."
        )
    return False


def _are_zeros(cells: list[object]) -> bool:
    return all(set(str(cell)) <= set("0.e+") for cell in cells)


def listing(top: Cells, cells: Cells) -> Listing:
    names: list[str | None] = [column[0] for column in top.columns]
    while len(names) > 1 and names[-1] is None and cells.columns[len(names) - 1].is_null().all():
        names.pop()
    if all(name is not None and is_number(name) for name in names):
        cells = cells.below(top)
        columns = cells.columns[: len(names)]
        rows, heads = (
            pl.int_range(len(cells.lines), eager=True),
            pl.int_range(len(names), eager=True),
        )
    else:
        text = cells.columns[0].cast(pl.String)
        labelled = names[0] is None or len(names) != len(text) or not are_numbers(text).all()
        columns = cells.columns[labelled : len(names)]
        heads = pl.Series("header", names[labelled:], dtype=pl.String)
        rows = text.alias("labels") if labelled else heads
        refuse_missing_ids(heads, lambda _: f"line {top.lines[0]}", untyped=True)
        refuse_missing_ids(rows, by_line(cells.lines), untyped=True)
        rows, heads = ids_from_text(rows, heads)
    for labels in rows, heads:
        if labels.is_duplicated().any():
            raise InputError(
                f"The label {shown(labels.filter(labels.is_duplicated())[0])} is repeated."
            )
    if not columns or not len(rows):
        raise InputError("The matrix has no entries.")

    height = len(rows)
    text = pl.concat([column.cast(pl.String) for column in columns])
    numbers = parse_numbers(text)
    # A spreadsheet often has a dash or NA on its diagonal, and nothing for a zero.
    place = np.arange(len(text))
    excused = text.is_null() | (
        text.is_in(["-", "NA"]) & pl.Series(place // height == place % height)
    )
    refuse_first(
        ~numbers.is_finite().fill_null(False) & ~excused,
        lambda entry: f"line {cells.lines[entry % height]}",
        lambda entry: f"The entry {shown(text[entry])} is not a plain, finite number.",
    )
    values = numbers.fill_null(0).to_numpy().reshape(-1, height).T
    same_nodes = len(heads) == height and bool(heads.is_in(rows.implode()).all())
    if same_nodes:
        values = values[:, heads.arg_sort().gather(rows.rank("ordinal") - 1).to_numpy()]
    return dense_listing(values, rows, None if same_nodes else heads)
