"""Writing a graph to a file: all of it or nothing."""

from __future__ import annotations

import bz2
import gzip
import logging
import lzma
import os
import secrets
import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.graph.readers.node_table import read_table
from netsonde.graph.spellings import would_be_misread
from netsonde.graph.values import renamed_apart
from netsonde.graph.writers import markup, numbered, tables
from netsonde.signals import ending_cleanly

if TYPE_CHECKING:
    from netsonde.graph.core import Graph

Blocks = Iterable[bytes]

_TABLES: dict[str, Callable[[pl.DataFrame], Blocks]] = {
    ".csv": partial(tables.delimited, separator=","),
    ".tsv": partial(tables.delimited, separator="\t"),
    **dict.fromkeys([".txt", ".edges"], partial(tables.delimited, separator="\t", commented=True)),
    ".parquet": tables.parquet,
}
_COMPLETE = {".graphml": markup.graphml, ".gexf": markup.gexf, ".gml": numbered.gml}
_BARE = {".net": numbered.pajek, ".mtx": numbered.matrix_market}
_COMPRESSIONS: dict[str, Callable[[Any], Any]] = {
    # No name and no time, so that the same graph gives the same bytes.
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": partial(bz2.open, mode="wb"),
    ".xz": partial(lzma.open, mode="wb"),
}


def check_target(path: str | os.PathLike[str]) -> list[Path]:
    """Refuse what cannot be written, before any work is done. Returns the files it could make."""
    path = Path(path).expanduser()
    suffix = _split(path)[1]
    known_suffix(path, suffix, [*_COMPLETE, *_TABLES, *_BARE])
    check_writable(path)
    if suffix in _COMPLETE:
        return [path]
    return [path, beside(path, "nodes"), *([beside(path, "edges")] if suffix in _BARE else [])]


def check_table_target(path: str | os.PathLike[str]) -> Path:
    path = Path(path).expanduser()
    known_suffix(path, _split(path)[1], [".csv", ".tsv", ".parquet"])
    check_writable(path)
    return path


def known_suffix(path: Path, suffix: str, known: list[str]) -> None:
    if suffix not in known:
        raise InputError(f"Cannot tell a format from {path}. End the name in {', '.join(known)}.")


def check_writable(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: permission denied.")


def write_table(table: pl.DataFrame, path: str | os.PathLike[str]) -> Path:
    path = check_table_target(path)
    return replace_files({path: _TABLES[_split(path)[1]](table)})[0]


def write_graph(graph: Graph, path: str | os.PathLike[str]) -> list[Path]:
    path, *companions = check_target(path)
    suffix = _split(path)[1]
    if suffix in _COMPLETE:
        return replace_files({path: _COMPLETE[suffix](graph)})
    as_file = _TABLES.get(suffix, _TABLES[".csv"])
    nodes = tables.node_table(graph)
    extras: dict[Path, pl.DataFrame] = {}
    if suffix in _TABLES:
        edges = tables.edge_table(graph)
        if suffix != ".parquet" and would_be_misread(edges[:, 0], edges[:, 1]):
            raise InputError(
                "Some ids look like a spreadsheet's errors, or like each other, and would not read "
                "back from a text table. Write .parquet or .graphml."
            )
        files = {path: as_file(edges)}
        linked = np.zeros(graph.num_nodes, dtype=np.bool_)
        linked[graph.sources] = linked[graph.targets] = True
        all_nodes_shown = bool(linked.all())
    else:
        files = {path: _BARE[suffix](graph)}
        if graph.edge_attributes is not None:
            extras[beside(path, "edges")] = tables.edge_table(graph)
        numbers = pl.int_range(1, graph.num_nodes + 1, eager=True).alias("id")
        all_nodes_shown = suffix == ".net" or numbers.equals(nodes["id"])
        if not all_nodes_shown:
            nodes = pl.DataFrame(renamed_apart([numbers, nodes["id"].alias("name"), *nodes[:, 1:]]))
    if nodes.width > 1 or not all_nodes_shown:
        extras[beside(path, "nodes")] = nodes
    for old in filter(Path.exists, companions):
        if old not in extras:
            logging.getLogger("netsonde").warning(
                "%s is left as it was, and not needed: do not read it with this graph.", old
            )
        elif not (path.exists() and _is_renewed_by(old, extras[old])):
            raise InputError(
                f"Writing {path} would replace {old}, which holds other data. "
                "Move that file, or choose another name."
            )
    return replace_files(files | {name: as_file(table) for name, table in extras.items()})


def _is_renewed_by(old: Path, table: pl.DataFrame) -> bool:
    """Whether writing the table loses no column of the old file.

    People add their own columns to an exported table, and then export again.
    """
    try:
        return set(read_table(old, pl.Series(dtype=pl.String))[0].columns) <= set(table.columns)
    except InputError:
        return False


def _split(path: Path) -> tuple[str, str, str]:
    """The name's stem, its format's suffix, and its compression's."""
    packing = path.suffix.lower() if path.suffix.lower() in _COMPRESSIONS else ""
    inner = Path(path.stem) if packing else path
    return inner.stem, inner.suffix.lower(), packing


def beside(path: Path, part: str) -> Path:
    stem, suffix, packing = _split(path)
    return path.with_name(f"{stem}.{part}{suffix if suffix in _TABLES else '.csv'}{packing}")


@ending_cleanly()
def replace_files(files: dict[Path, Blocks]) -> list[Path]:
    """Write each file under another name, and rename them once all are whole."""
    drafts = {path: path.resolve().with_name(f".{secrets.token_hex(8)}.part") for path in files}
    try:
        for path, blocks in files.items():
            pack = _COMPRESSIONS.get(_split(path)[2], lambda file: file)
            with drafts[path].open("xb") as file, pack(file) as stream:
                if path.exists():
                    shutil.copymode(path, drafts[path])
                stream.writelines(blocks)
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return list(files)
