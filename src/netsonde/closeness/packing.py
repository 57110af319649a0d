"""From edges to an edge file, by a merge sort on disk."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.closeness import edge_file, text
from netsonde.errors import InputError
from netsonde.graph.convert import as_graph
from netsonde.graph.edge_table import check_columns
from netsonde.graph.listing import Column, Listing
from netsonde.graph.numbering import number_ends
from netsonde.graph.readers.files import blaming
from netsonde.graph.write import check_writable, known_suffix, replace_files
from netsonde.pages.buffer import Array

BATCH_ARCS = 1 << 20
MOST_NODES = 2**31 - 1


def pack_edges(
    edges: object,
    path: str | os.PathLike[str],
    *,
    directed: bool | None = None,
    reverse: bool = False,
    columns: Sequence[Column] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Path:
    """Write an edge file, which `choose_group` and `group_closeness` map instead of loading.

    Args:
        edges: The path of an edge list in text, which is streamed; or a graph.
        path: The file to write. Its name ends in `.nse`.
        reverse: Turn directed edges round, so that distances run to the group.

    The other arguments are those of `read_graph`.
    """
    path = Path(path).expanduser()
    known_suffix(path, path.suffix, [edge_file.SUFFIX])
    check_writable(path)
    checks.flag("reverse", reverse)
    if not isinstance(edges, str | os.PathLike):
        if (columns, header, separator, encoding) != (None,) * 4:
            raise InputError("columns, header, separator and encoding apply to text files.")
        graph = as_graph(edges, directed=directed, weight=False)
        keys = edge_file.arcs(graph.sources, graph.targets, graph.directed, reverse)
        replace_files({path: edge_file.encoded(graph.nodes["id"], graph.directed, [keys])})
        return path

    check_columns(columns)
    for name, value in ("directed", directed), ("header", header):
        if value is not None:
            checks.flag(name, value)
    if separator is not None and len(str(separator).encode()) != 1:
        raise InputError(f"separator must be one ASCII character, not {separator!r}.")
    source = Path(edges).expanduser()
    if source.resolve() == path.resolve():
        raise InputError(f"That would overwrite {path}. Choose another name.")
    # Beside the result, since the system's own temporary folder may be held in memory.
    with TemporaryDirectory(prefix=".packing-", dir=path.parent) as folder:
        spool = _Spool(Path(folder))
        with blaming(source):
            spool.take(text.listings(source, columns, header, separator, encoding), directed)
        replace_files({path: edge_file.encoded(spool.ids, spool.directed, spool.merged(reverse))})
    return path


class _Spool:
    """Keeps pieces of an edge list on disk, each numbered on its own, until all ids are known."""

    def __init__(self, folder: Path) -> None:
        self.ids = pl.Series("id", [], pl.Int64)
        self.directed = False
        self._folder = folder
        self._pieces: list[Path] = []

    def take(self, listings: Iterable[Listing], directed: bool | None) -> None:
        waiting: list[pl.Series] = []
        directions: set[bool] = set()
        for listing in listings:
            if not self._pieces:
                for line in listing.notes:
                    logging.getLogger("netsonde").info(line)
            if listing.directed is None or directed is False:
                directions.add(bool(directed))
            else:
                directions.update(np.unique(listing.directed).tolist())
            if len(directions) > 1:
                raise InputError(f"Only some of the edges are directed. {text.NOT_STREAMED}")
            ids, sources, targets = number_ends(listing.sources, listing.targets)
            self._pieces.append(piece := self._folder / str(len(self._pieces)))
            ids.to_frame("id").write_parquet(piece.with_suffix(".ids"), compression="lz4")
            np.save(piece.with_suffix(".npy"), [sources, targets])
            # Merging only once as many ids wait as are known keeps the work linear.
            waiting.append(ids)
            if sum(map(len, waiting)) > len(self.ids):
                self._learn(waiting)
        self._learn(waiting)
        if not len(self.ids):
            raise InputError("The file has no edges.")
        self.ids, self.directed = self.ids.sort().rechunk(), True in directions

    def _learn(self, waiting: list[pl.Series]) -> None:
        parts = [self.ids, *waiting]
        kind = pl.Int64 if all(part.dtype == pl.Int64 for part in parts) else pl.String
        self.ids = pl.concat([part.cast(kind) for part in parts]).unique()
        if kind == pl.String:
            # Text is held as views, which would keep every piece's bytes alive.
            self.ids = self.ids + ""
        if len(self.ids) > MOST_NODES:
            raise InputError(f"There are more than {MOST_NODES:,} nodes.")
        waiting.clear()

    def merged(self, reverse: bool) -> Iterator[Array]:
        """All the arcs in order, a range of nodes at a time."""
        counts, ends = np.zeros(len(self.ids), np.int64), [0]
        with (self._folder / "runs").open("wb") as file:
            for piece in self._pieces:
                ids = pl.read_parquet(piece.with_suffix(".ids"))["id"].cast(self.ids.dtype)
                rows = self.ids.search_sorted(ids).to_numpy()
                sources, targets = rows[np.load(piece.with_suffix(".npy"))]
                for suffix in ".ids", ".npy":
                    piece.with_suffix(suffix).unlink()
                keys = edge_file.arcs(sources, targets, self.directed, reverse)
                np.add.at(counts, keys >> 32, 1)
                file.write(keys.data)
                ends.append(ends[-1] + len(keys))
        if not ends[-1]:
            return
        spooled = np.asarray(np.memmap(self._folder / "runs", np.int64, "r"))
        runs = [spooled[start:end] for start, end in pairwise(ends)]
        # Larger batches mean fewer reads of each run, and memory may grow with the nodes.
        batch = max(BATCH_ARCS, len(self.ids))
        cuts = np.searchsorted(counts.cumsum(), np.arange(batch, ends[-1], batch))
        for span in pairwise(np.unique([0, *cuts, len(self.ids)]) << 32):
            yield edge_file.distinct([run[slice(*run.searchsorted(span))] for run in runs])
