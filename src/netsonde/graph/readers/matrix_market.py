"""Matrix Market files. Nodes are numbered from 1, as in the file."""

import io
import re

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.graph import limits
from netsonde.graph.ids import two_sides
from netsonde.graph.listing import Listing, by_line, refuse_first, refuse_line, shown
from netsonde.graph.matrix import dense_listing
from netsonde.graph.readers.cells import Cells, split_cells
from netsonde.graph.readers.layout import SPACE, Layout, Row
from netsonde.graph.values import parse_numbers

_BANNER = re.compile(r"(?i)%+\s*MatrixMarket\s+matrix\s+(coordinate|array)\s+(\w+)\s+([\w-]+)")


def read(data: bytes) -> Listing:
    banner = _BANNER.match(data[:200].decode(errors="ignore").lstrip())
    if banner is None:
        refuse_line(
            1, "The Matrix Market banner is missing. For an edge list, pass format='edges'."
        )
    shape, field, symmetry = (word.lower() for word in banner.groups())
    if field == "complex" or symmetry not in ("general", "symmetric"):
        refuse_line(1, f"A {field} {symmetry} matrix is no graph.")
    dense, symmetric = shape == "array", symmetry == "symmetric"
    line, sizes = _sizes(data, 2 if dense else 3)
    height, width = sizes[:2]
    limits.check_declared("nodes", max(height, width), limits.DECLARED_NODES, f"line {line}: ")
    if symmetric and height != width:
        refuse_line(line, "A symmetric matrix must be square.")
    count = (height * (height + 1) // 2 if symmetric else height * width) if dense else sizes[2]
    columns = 1 if dense else 2 if field == "pattern" else 3
    layout = Layout(SPACE, [], [], Row([""] * columns, line, line), numeric=True)
    _, cells = split_cells(data, layout)
    if len(cells.lines) != count:
        refuse_line(line, f"{count:,} entries are declared, and {len(cells.lines):,} follow.")
    row_ids, column_ids = (pl.int_range(1, size + 1, eager=True) for size in (height, width))
    if dense:
        values = _dense(cells, height, width, symmetric)
        return dense_listing(values, row_ids, None if height == width else column_ids)

    sources, targets = _positions(cells, 0, height), _positions(cells, 1, width)
    listing = Listing(sources, targets, ids=row_ids, numbered=True, directed=not symmetric)
    listing.place, listing.needs_weights = by_line(cells.lines), True
    if field != "pattern":
        listing.columns, listing.weight = [cells.columns[2].alias("weight")], "weight"
    if height != width:
        listing.ids, sides = two_sides(row_ids, column_ids, listing.notes)
        listing.node_columns, listing.targets, listing.directed = [sides], targets + height, False
    return listing


def _sizes(data: bytes, count: int) -> tuple[int, list[int]]:
    for line, text in enumerate(io.BytesIO(data), 1):
        if (words := text.split()) and not words[0].startswith(b"%"):
            if len(words) != count or not all(w.isdigit() and len(w) < 19 for w in words):
                refuse_line(line, f"The matrix's size should be here, as {count} whole numbers.")
            return line, list(map(int, words))
    raise InputError("The file ends before the matrix's size.")


def _positions(cells: Cells, column: int, size: int) -> pl.Series:
    given = cells.columns[column]
    numbers = given.cast(pl.Int64, strict=False)
    refuse_first(
        ~numbers.is_between(1, size).fill_null(False),
        by_line(cells.lines),
        lambda row: f"The position {shown(given[row])} is not a whole number from 1 to {size:,}.",
    )
    return numbers - 1


def _dense(cells: Cells, height: int, width: int, symmetric: bool) -> np.ndarray:
    numbers = parse_numbers(cells.columns[0].cast(pl.String))
    bad = ~numbers.is_finite().fill_null(False)
    refuse_first(bad, by_line(cells.lines), lambda _: "The entry is not a plain, finite number.")
    if not symmetric:
        return numbers.to_numpy().reshape(width, height).T
    values = np.zeros((height, width))
    rows, columns = np.triu_indices(height)
    values[rows, columns] = values[columns, rows] = numbers.to_numpy()
    return values
