"""Whether the first row of an edge list names its columns or is an edge."""

import re
from collections.abc import Sequence

import polars as pl

from netsonde.graph.edge_table import are_twins, named_ends
from netsonde.graph.listing import Column, refuse_line, shown
from netsonde.graph.readers.layout import SPACE, Layout, is_number
from netsonde.graph.values import is_number as are_numbers

_COLUMN_NAME = re.compile(
    r"(?i)((id|node|vertex|name|user|account|actor|author|person|people|friend|member|group|item|"
    r"follow(er|ee|ed|ing)?|parent|child|source|target|from|to|weight|start|end|head|tail|left|"
    r"right|country|word|tag|hashtag|screen)s?[ _.]?)+(\d|(?<=[ _.])[a-z])?"
)
_RARE = 0.02


def is_header(
    cells: list[str], below: list[pl.Series], layout: Layout, columns: Sequence[Column] | None
) -> bool:
    """Whether the first row names the columns.

    Raises an error where the file leaves it open, since either guess could be wrong.
    """
    if named_ends(cells) or any(isinstance(c, str) and not c.isdecimal() for c in columns or ()):
        return True
    if all(map(is_number, cells[:2])):
        return False
    numeric = [_all_numbers(column) for column in below]
    texts = [bool(cell) and not is_number(cell) for cell in cells]
    if any(text and numbers for text, numbers in zip(texts[2:], numeric[2:], strict=True)):
        # "NA" above a column of numbers is a missing value.
        if not _recurs(cells, below):
            return True
    elif any(map(is_number, cells)):
        return False
    if _recurs(cells, below):
        return False
    if all(numeric[:2]) and all(texts[:2]):
        return True
    if _shaped_alike(cells, below):
        return False
    if layout.titles or any(map(names_nodes, cells)) or are_twins(*cells[:2]):
        return True
    if _share_of_lone_pairs(below) < _RARE:
        return True
    if layout.separator == SPACE or not len(below[0]):
        return False
    return refuse_line(
        layout.first.line,
        f"{shown(cells[0])} and {shown(cells[1])} could be column names or an edge. Say which with "
        "header=True or header=False (--header, --no-header), or call them source and target.",
    )


def names_nodes(cell: str) -> bool:
    """Whether this is a usual name for a column of an edge list, such as user_id or node1."""
    return len(cell) < 40 and _COLUMN_NAME.fullmatch(cell) is not None


def _all_numbers(column: pl.Series) -> bool:
    some = column.head(1000).drop_nulls()
    return len(some) > 0 and (some.dtype != pl.String or are_numbers(some).all())


def _recurs(cells: list[str], below: list[pl.Series]) -> bool:
    return any(column.is_in(cells[:2]).any() for column in below[:2] if column.dtype == pl.String)


def _shaped_alike(cells: list[str], below: list[pl.Series]) -> bool:
    """Whether the cells are single letters, or codes such as u17, like the ids below them."""

    def shape(text: str) -> str:
        return "letter" if len(text) == 1 else re.sub(r"\d+", "0", text)

    shapes = {shape(str(node)) for column in below[:2] for node in column.head(100)}
    return all(shape(cell) in shapes for cell in cells[:2])


def _share_of_lone_pairs(below: list[pl.Series]) -> float:
    """The chance that an edge's ends occur nowhere else, as is the case in the first row."""
    rows = len(below[0])
    once = pl.concat([column.cast(pl.String) for column in below[:2]]).is_unique()
    return (int((once[:rows] & once[rows:]).sum()) + 1) / (rows + 2)
