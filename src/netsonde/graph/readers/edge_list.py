"""Edge lists in text: CSV, TSV and whitespace, with what SNAP, KONECT and NetworkX add to them."""

import ast
import re
from collections.abc import Sequence

import polars as pl

from netsonde.graph.edge_table import choose_ends, named_ends, table_listing
from netsonde.graph.ids import ids_from_text
from netsonde.graph.listing import Column, Listing, by_line, refuse_line, weight_column
from netsonde.graph.readers import adjacency_matrix
from netsonde.graph.readers.cells import Cells, split_cells
from netsonde.graph.readers.header import is_header
from netsonde.graph.readers.layout import SPACE, Layout, find_layout, is_number
from netsonde.graph.spellings import TOTAL
from netsonde.graph.values import columns_of
from netsonde.wording import counted

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", SPACE: "spaces"}
_KONECT = re.compile(r"(sym|asym|bip|directed|undirected|bipartite)\s+(\w+)\s*$")
_SNAP = re.compile(r"(?i)(un)?directed\s+(\w+\s+)?(graph|network)\b")
_WITH_DICTIONARY = re.compile(r"(\S+)\s+(\S+)\s+(\{.*\})\s*")


def read(
    data: bytes,
    columns: Sequence[Column] | None,
    header: bool | None,
    separator: str | None,
    *,
    may_be_matrix: bool,
) -> Listing:
    if re.match(rb"(#.*\n)*+[^\n\"{]*[^\s,;] \{(\}\s*$|'[^'\n]*': )", data[:4096], re.M):
        return _networkx_edges(data)
    layout = find_layout(data, separator)
    if layout.width < 2:
        refuse_line(
            layout.first.line,
            "There is one cell. An edge needs two, parted by a comma, tab, semicolon or space.",
        )
    top, cells = split_cells(data, layout)
    first = [column[0] or "" for column in top.columns]
    if may_be_matrix and columns is None and adjacency_matrix.is_matrix(first, cells.columns):
        return adjacency_matrix.listing(top, cells)
    if header is None and _names_in_comment(layout) and not named_ends(first):
        header = False
    if header is None:
        header = _leaves_a_corner(first) or is_header(first, cells.columns, layout, columns)
    if layout.titles and not header and not layout.titles[0].cells[0].startswith(("#", "%")):
        refuse_line(layout.titles[0].line, "There is one cell, and an edge needs two.")
    how = f"Cells are parted by {_SEPARATORS.get(layout.separator, repr(layout.separator))}"
    notes = [f"{how}, and {f'line {layout.first.line}' if header else 'no line'} is a header."]
    if layout.titles:
        notes.append(f"Skipped {counted(len(layout.titles), 'line')} above the table.")
    if cells.comments:
        notes.append(f"Skipped {counted(cells.comments, 'comment line')} among the rows.")
    if header:
        names, rows, cells = first, len(cells.lines), _without_repeated_headers(first, cells)
        if repeats := rows - len(cells.lines):
            notes.append(f"Skipped {counted(repeats, 'row')} that repeated the header.")
    else:
        names, cells = _names_in_comment(layout), cells.below(top)
    table = cells.table(names or [""] * layout.width)
    if header and not first[0] and columns is None:
        if table.width < 3:
            refuse_line(layout.first.line, "The first cell is empty, and an edge needs two ids.")
        table = table.drop(table.columns[0])
        notes.append("The first column has no name, and is taken for row numbers.")
    source, target = choose_ends(table, columns)
    if table.height > 1 and table[target][-1] is None and TOTAL.fullmatch(str(table[source][-1])):
        table = table.head(-1)
        notes.append("Skipped the last row, which holds totals.")
    listing = table_listing(table, columns, untyped=True, place=by_line(cells.lines))
    listing.notes = notes + (listing.notes[not (names or columns) :])
    if not names and listing.columns and columns is None and is_number(first[2]):
        listing.weight = listing.columns[0].name
    _believe_comments(layout.comments, listing)
    return listing


def _leaves_a_corner(first: list[str]) -> bool:
    """Whether the header's first cell is empty.

    As pandas does above its index. It numbers the columns that have no name.
    """
    by_position = first[1:3] == ["0", "1"]
    return not first[0] and first[1] != "" and (by_position or not is_number(first[1]))


def _without_repeated_headers(names: list[str], cells: Cells) -> Cells:
    """The rows without the headers that files joined end to end have in between."""
    if any(column.dtype != pl.String for column in cells.columns):
        return cells
    same = [c.fill_null("") == name for c, name in zip(cells.columns, names, strict=True)]
    return cells.without(pl.select(pl.all_horizontal(same)).to_series())


def _names_in_comment(layout: Layout) -> list[str]:
    """The names of the columns in a comment, as in SNAP's `# FromNodeId ToNodeId`."""
    for comment in layout.comments[-1:]:
        for names in comment.split(layout.separator), re.split(r"[\s,;]+", comment):
            if len(names) == layout.width and named_ends(names):
                return [name.strip() for name in names]
    return []


def _believe_comments(comments: list[str], listing: Listing) -> None:
    if comments and (konect := _KONECT.match(comments[0])):
        listing.directed = konect[1] in ("asym", "directed")
        listing.bipartite = konect[1].startswith("bip")
        if konect[2] == "unweighted":
            listing.weight = False
    elif snap := next(filter(None, map(_SNAP.match, comments)), None):
        listing.directed = snap[1] is None


def _networkx_edges(data: bytes) -> Listing:
    """What `networkx.write_edgelist` writes by default: `1 2 {'weight': 3}`."""
    ends, records, lines = [], [], []
    for line, text in enumerate(data.decode().split("\n"), 1):
        if parts := _WITH_DICTIONARY.fullmatch(text):
            try:
                records.append({} if parts[3] == "{}" else dict(ast.literal_eval(parts[3])))
            except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                refuse_line(line, "The attributes in braces are not a dictionary of plain values.")
            ends.append(parts.group(1, 2))
            lines.append(line)
        elif text.strip() and not text.startswith("#"):
            refuse_line(line, "This is not two ids without spaces, followed by a dictionary.")
    sources, targets = ids_from_text(*map(pl.Series, zip(*ends, strict=True)))
    columns = columns_of(records)
    weight = weight_column([column.name for column in columns])
    return Listing(sources, targets, columns, weight=weight, place=by_line(lines))
