"""GraphML and GEXF."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from netsonde.errors import InputError
from netsonde.graph.export import edge_columns, node_columns
from netsonde.graph.listing import shown
from netsonde.graph.writers.text import Part, joined, lines, node_names, plain

if TYPE_CHECKING:
    from netsonde.graph.core import Graph

_PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>\n'
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    space: f"&#{ord(space)};" for space in "\t\n\r"
}
_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\uFFFE\uFFFF]"


def graphml(graph: Graph) -> Iterator[bytes]:
    head = [_PROLOGUE, '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n']
    data: dict[str, list[Part]] = {"node": [], "edge": []}
    for domain, columns in ("node", node_columns(graph)), ("edge", edge_columns(graph)):
        for place, column in enumerate(map(plain, columns)):
            key, name, kind = f"{domain[0]}{place}", _name(column), _type(column)
            head.append(f'<key id="{key}" for="{domain}" attr.name="{name}" attr.type="{kind}"/>\n')
            data[domain].append(joined(f'<data key="{key}">', _text(column), "</data>"))
    yield "".join([*head, f'<graph edgedefault="{_direction(graph)}">\n']).encode()
    ids, ends = _ids_and_ends(graph)
    yield from lines('<node id="', ids, '">', *data["node"], "</node>")
    yield from lines("<edge", *ends, ">", *data["edge"], "</edge>")
    yield b"</graph>\n</graphml>\n"


def gexf(graph: Graph) -> Iterator[bytes]:
    head = [
        _PROLOGUE,
        '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n',
        f'<graph defaultedgetype="{_direction(graph)}" mode="static">\n',
    ]
    rest: dict[str, list[Part]] = {}
    for domain, columns in ("node", node_columns(graph)), ("edge", edge_columns(graph)):
        own: list[Part] = []
        values: list[Part] = []
        head.append(f'<attributes class="{domain}" mode="static">\n')
        for key, column in enumerate(map(plain, columns)):
            name, kind = _name(column), _type(column)
            if (name, kind) == ("label", "string") or (domain, name) == ("edge", "weight"):
                own.append(joined(f' {name}="', _text(column), '"'))
            else:
                head.append(f'<attribute id="{key}" title="{name}" type="{kind}"/>\n')
                values.append(joined(f'<attvalue for="{key}" value="', _text(column), '"/>'))
        head.append("</attributes>\n")
        closing = ["><attvalues>", *values, f"</attvalues></{domain}>"] if values else ["/>"]
        rest[domain] = [*own, *closing]
    yield "".join([*head, "<nodes>\n"]).encode()
    ids, ends = _ids_and_ends(graph)
    yield from lines('<node id="', ids, '"', *rest["node"])
    yield b"</nodes>\n<edges>\n"
    numbers = pl.int_range(graph.num_edges, eager=True)
    yield from lines('<edge id="', numbers, '"', *ends, *rest["edge"])
    yield b"</edges>\n</graph>\n</gexf>\n"


def _direction(graph: Graph) -> str:
    return "directed" if graph.directed else "undirected"


def _ids_and_ends(graph: Graph) -> tuple[pl.Series, list[Part]]:
    names = node_names(graph)
    if len(bad := names.filter(names.str.contains(_FORBIDDEN))):
        raise InputError(f"XML cannot hold the id {shown(bad[0])}. Write CSV or Parquet instead.")
    ids = _text(names)
    return ids, [' source="', ids[graph.sources], '" target="', ids[graph.targets], '"']


def _type(column: pl.Series) -> str:
    if column.dtype.is_numeric():
        return "double" if column.dtype.is_float() else "long"
    return "boolean" if column.dtype == pl.Boolean else "string"


def _name(column: pl.Series) -> str:
    return str(_text(pl.Series("names", [column.name]))[0])


def _text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.cast(pl.String).str.replace("inf", "INF", literal=True)
    if column.dtype != pl.String:
        return column.cast(pl.String)
    if column.str.contains(_FORBIDDEN).any():
        logging.getLogger("netsonde").warning(
            "XML cannot hold the control characters in %r, so each is written as U+FFFD. "
            "CSV and Parquet keep them.",
            column.name,
        )
        column = column.str.replace_all(_FORBIDDEN, "\ufffd")
    return column.str.replace_many(_ESCAPES)
