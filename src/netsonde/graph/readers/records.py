"""Nodes and edges gathered one at a time, by the formats that are not tables."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.graph.ids import ids_from_text
from netsonde.graph.listing import Listing, by_line, refuse_first, shown, weight_column
from netsonde.graph.values import column_of, renamed_apart


class Items:
    """Nodes or edges: the line each starts on, and their attributes."""

    def __init__(self) -> None:
        self.lines: list[int] = []
        self.values: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        """For each attribute, the value in each row that has one."""
        self.defaults: dict[str, Any] = {}

    def add(self, line: int) -> int:
        self.lines.append(line)
        return len(self.lines) - 1

    def columns(self) -> list[pl.Series]:
        rows, columns = range(len(self.lines)), []
        for name in dict.fromkeys([*self.values, *self.defaults]):
            values, default = self.values[name], self.defaults.get(name)
            columns.append(column_of(name, [values.get(row, default) for row in rows]))
        return renamed_apart(columns)


class Records:
    def __init__(self) -> None:
        self.nodes, self.edges = Items(), Items()
        self.ids: list[str] = []
        self.sources: list[str] = []
        self.targets: list[str] = []
        self.directions: list[bool] = []
        self.directed = False
        """The graph's own direction, which an edge may depart from."""

    def add_node(self, node: str, line: int) -> int:
        self.ids.append(node)
        return self.nodes.add(line)

    def add_edge(self, source: str, target: str, directed: bool, line: int) -> int:
        self.sources.append(source)
        self.targets.append(target)
        self.directions.append(directed)
        return self.edges.add(line)

    def listing(self, *weight_names: str, labels_are_ids: bool = False) -> Listing:
        """The nodes and edges as a listing.

        With `labels_are_ids`, distinct labels replace the file's running numbers.
        """
        if not self.ids:
            raise InputError("The file has no nodes.")
        ids = pl.Series(self.ids, dtype=pl.String)
        refuse_first(
            ~ids.is_first_distinct(),
            by_line(self.nodes.lines),
            lambda row: f"The node {shown(ids[row])} is listed a second time.",
        )
        sources, targets = (self._rows(ends, ids) for ends in (self.sources, self.targets))
        labels = self.nodes.values.get("label", {})
        if labels_are_ids and len(set(map(str, labels.values()))) == len(ids):
            ids = pl.Series([str(labels[row]) for row in range(len(ids))])
            del self.nodes.values["label"]
        columns = self.edges.columns()
        return Listing(
            sources,
            targets,
            columns,
            ids=ids_from_text(ids)[0],
            node_columns=self.nodes.columns(),
            numbered=True,
            directed=np.array(self.directions) if self.directions else self.directed,
            weight=weight_column([column.name for column in columns], *weight_names),
            place=by_line(self.edges.lines),
        )

    def _rows(self, ends: list[str], ids: pl.Series) -> pl.Series:
        numbers = pl.int_range(len(ids), dtype=pl.Int32, eager=True)
        rows = pl.Series(ends, dtype=pl.String).replace_strict(ids, numbers, default=None)
        refuse_first(
            rows.is_null(),
            by_line(self.edges.lines),
            lambda row: f"The edge ends at {shown(ends[row])}, which is not among the nodes.",
        )
        return rows
