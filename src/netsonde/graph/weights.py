"""The rule for a graph whose weights matter, and may be in a column of another name."""

import re

import polars as pl

from netsonde.errors import InputError
from netsonde.graph.core import Graph

_NO_WEIGHT = re.compile(r"(?i)(edge.?)?id|index|label|date|time(stamp)?|year")
_NUMBER = re.compile(r"(?i)[+-]?\.?\d[\d.,\s]*(e[+-]?\d+)?")
_CELLS_READ = 1000


def refuse_unnamed_weights(graph: Graph) -> None:
    """Refuse an unweighted graph with a column of numbers, unless it is unweighted by choice."""
    if graph.weighted or graph.weights_from is False or graph.edge_attributes is None:
        return
    for column in graph.edge_attributes:
        if not _NO_WEIGHT.fullmatch(column.name) and _holds_numbers(column):
            raise InputError(
                f"No column is called 'weight'. Name the weights, such as weight={column.name!r}, "
                "or give weight=False."
            )


def _holds_numbers(column: pl.Series) -> bool:
    """Whether a column is of numbers.

    Most cells suffice, since one like "<5" makes text of a whole column.
    """
    cells = column.drop_nulls().head(_CELLS_READ).to_list()
    numbers = sum(bool(_NUMBER.fullmatch(str(cell))) for cell in cells)
    return 2 * numbers > len(cells) or (column.dtype.is_numeric() and bool(cells))
