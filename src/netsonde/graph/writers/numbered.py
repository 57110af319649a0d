"""GML, Pajek and Matrix Market, whose edges name their ends by running numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.graph.export import edge_columns, node_columns
from netsonde.graph.listing import shown
from netsonde.graph.values import renamed_apart
from netsonde.graph.writers.text import Part, joined, lines, node_names, plain

if TYPE_CHECKING:
    from netsonde.graph.core import Graph

_GML_ESCAPED = r'[^ -~]|["&]'


def gml(graph: Graph) -> Iterator[bytes]:
    yield f"graph [\n  directed {int(graph.directed)}\n".encode()
    if not graph.weighted and any(column.name == "value" for column in edge_columns(graph)):
        yield b"  weighted 0\n"
    numbers = pl.int_range(graph.num_nodes, eager=True)
    nodes = [numbers.alias("id"), node_names(graph).alias("label"), *node_columns(graph)]
    yield from lines("  node [", *_gml_pairs(nodes), " ]")
    ends = [pl.Series("source", graph.sources), pl.Series("target", graph.targets)]
    yield from lines("  edge [", *_gml_pairs([*ends, *edge_columns(graph)]), " ]")
    yield b"]\n"


def pajek(graph: Graph) -> Iterator[bytes]:
    names = node_names(graph)
    if len(bad := names.filter(names.str.contains(r'["\r\n\x00]'))):
        raise InputError(f"Pajek cannot hold the id {shown(bad[0])}. Write GraphML or CSV instead.")
    yield f"*Vertices {graph.num_nodes}\n".encode()
    yield from lines(pl.int_range(1, graph.num_nodes + 1, eager=True), ' "', names, '"')
    yield b"*Arcs\n" if graph.directed else b"*Edges\n"
    yield from _entries(graph.sources, graph.targets, graph)


def matrix_market(graph: Graph) -> Iterator[bytes]:
    field = "real" if graph.weighted else "pattern"
    symmetry = "general" if graph.directed else "symmetric"
    yield f"%%MatrixMarket matrix coordinate {field} {symmetry}\n".encode()
    yield f"{graph.num_nodes} {graph.num_nodes} {graph.num_edges}\n".encode()
    rows, columns = graph.sources, graph.targets
    if not graph.directed:
        # The format stores the lower triangle.
        rows, columns = np.maximum(rows, columns), np.minimum(rows, columns)
    yield from _entries(rows, columns, graph)


def _entries(rows: np.ndarray, columns: np.ndarray, graph: Graph) -> Iterator[bytes]:
    weights: list[Part] = [] if graph.weights is None else [" ", pl.Series(graph.weights)]
    return lines(pl.Series(rows + 1), " ", pl.Series(columns + 1), *weights)


def _gml_pairs(columns: list[pl.Series]) -> list[Part]:
    keyed = renamed_apart(plain(column).alias(_gml_key(column.name)) for column in columns)
    return [joined(f" {column.name} ", _gml_value(column)) for column in keyed]


def _gml_key(name: str) -> str:
    key = re.sub(r"\W", "_", name, flags=re.ASCII)
    return key if key[:1].isalpha() else f"x{key}"


def _gml_value(column: pl.Series) -> Part:
    if column.dtype.is_float():
        # A real needs its point, also before an exponent.
        text = column.cast(pl.String).str.replace(r"^(-?\d+)e", "${1}.0e").str.to_uppercase()
        return text.str.replace("^INF", "+INF")
    if column.dtype != pl.String:
        return column.cast(pl.Int8) if column.dtype == pl.Boolean else column
    special = column.str.extract_all(_GML_ESCAPED).explode().drop_nulls().unique()
    escapes = {char: f"&#{ord(char)};" for char in special}
    return joined('"', column.str.replace_many(escapes) if escapes else column, '"')
