"""Reading a graph from a file of any format."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from netsonde.checks import flag, one_of
from netsonde.errors import InputError
from netsonde.graph.attributes import with_attributes
from netsonde.graph.build import build
from netsonde.graph.core import Graph
from netsonde.graph.edge_table import check_columns, table_listing
from netsonde.graph.listing import Column, Listing
from netsonde.graph.readers import (
    adjacency_matrix,
    edge_list,
    files,
    gexf,
    gml,
    graphml,
    matrix_market,
    pajek,
    parquet,
)

_SIGNS = {
    "parquet": parquet.MAGIC + rb"\x15",
    "mtx": rb"\s*%+\s*MatrixMarket",
    "gexf": rb"\s*(<[?!].*?)?<(\w+:)?gexf\b",
    "graphml": rb"\s*(<[?!].*?)?<(\w+:)?graphml\b",
    "pajek": rb"([%#][^\n]*\n|\s)*+\*(vertices|network)\s",
    "gml": rb"((#|creator\s|version\s)[^\n]*\n|\s)*+graph\s*\[",
}
_SUFFIXES = {f".{name}": name for name in _SIGNS} | {".pq": "parquet"}
_LISTS = {"csv": None, "tsv": "\t", "edges": None, "edgelist": None, "snap": None, "konect": None}
FORMATS = (*_LISTS, "matrix", *_SIGNS)


def read_graph(
    path: str | os.PathLike[str],
    *,
    attributes: object = None,
    directed: bool | None = None,
    bipartite: bool = False,
    weight: Column | None = None,
    columns: Sequence[Column] | None = None,
    format: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Graph:
    """Read a graph. Its `notes` say how the file was understood, and what was merged.

    Args:
        attributes: A table of node attributes, or its path.
        directed: By default what the file declares, and otherwise undirected.
        bipartite: An edge list's sources and targets are different nodes, even with equal ids.
        weight: A column's name or position; "count" to count repeated rows; False for none.
        columns: The source and target columns, by name or by position from 0.
        format: One of `FORMATS`. By default it is told from the contents.
        header: Whether an edge list's first row names its columns.
        separator: The character between cells. A space stands for any whitespace.
        encoding: Needed only for text that is not Unicode, such as "cp1252".
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read_graph takes a path, not {type(path).__name__}; see as_graph.")
    check_columns(columns)
    if format is not None:
        one_of("format", format, FORMATS)
    if header is not None:
        flag("header", header)
    if separator is not None and not re.fullmatch(r"[\t !#-~]", str(separator)):
        raise InputError(f"separator must be one ASCII character, not {separator!r}.")
    path = Path(path).expanduser()
    with files.blaming(path):
        listing = listing_of(path, format, columns, header, separator, encoding)
        if flag("bipartite", bipartite):
            if listing.numbered:
                raise InputError("bipartite applies to lists of edges, and this lists its nodes.")
            listing.bipartite = True
        graph = build(listing, directed, weight)
        if not graph.num_nodes and attributes is None:
            raise InputError("The file has no edges.")
    graph = graph if attributes is None else with_attributes(graph, attributes, encoding)
    graph.files = paths_among(path, attributes)
    return graph


def paths_among(*given: object) -> tuple[str, ...]:
    """The full paths of those that name a file."""
    paths = (Path(each).expanduser() for each in given if isinstance(each, str | os.PathLike))
    return tuple(str(path.resolve()) for path in paths if path.is_file())


def listing_of(
    path: Path,
    format: str | None = None,
    columns: Sequence[Column] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Listing:
    data, suffix = files.contents(path)
    if not data or data.isspace():
        raise InputError("The file is empty.")
    format = format or format_of(data) or _SUFFIXES.get(suffix)
    if format == "parquet":
        return table_listing(parquet.read_table(data), columns)
    # XML declares its own encoding.
    if format not in ("graphml", "gexf"):
        data = files.as_utf8(data, encoding)
    if format is None and re.match(rb'\s*(\{\s*"|\[\s*[\[{]|<[?!]|<html)', data[:100]):
        raise InputError(f"This is JSON or markup. The formats read are {', '.join(FORMATS)}.")
    if format is None or format in _LISTS:
        separator = separator or _LISTS.get(format or "csv")
        return edge_list.read(data, columns, header, separator, may_be_matrix=format is None)
    if columns is not None:
        raise InputError(f"columns applies to tables of edges, and this is read as {format}.")
    if format == "matrix":
        return adjacency_matrix.read(data, separator)
    readers = {"mtx": matrix_market, "graphml": graphml, "gexf": gexf, "gml": gml, "pajek": pajek}
    listing: Listing = readers[format].read(data)
    return listing


def format_of(data: bytes) -> str | None:
    # Without byte-order marks and null bytes, the signs show in any Unicode encoding.
    head = data[:8192].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    return next((name for name, sign in _SIGNS.items() if re.match(sign, head, re.I | re.S)), None)
