"""Telling the export of a crawl from a whole network."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from netsonde.crawl.result import Crawl
from netsonde.errors import InputError
from netsonde.graph.readers.node_table import read_table
from netsonde.graph.write import beside
from netsonde.graph.writers.text import plain
from netsonde.sources.base import Source
from netsonde.sources.simulator import Simulator, as_source


def as_whole_network(given: object) -> Source:
    """`as_source`, but for a graph whose `crawl_status` shows unread nodes, which is refused."""
    source = as_source(given)
    if isinstance(source, Simulator):
        _refuse_unread_nodes(source.graph.nodes, source)
    return source


def refuse_partial_export(crawl: Crawl) -> None:
    """Refuse a crawl that was made of such a graph."""
    if (source := crawl.view.source).is_simulated:
        graph = source.graph if isinstance(source, Simulator) else crawl.graph
        _refuse_unread_nodes(graph.nodes, source)


def _refuse_unread_nodes(nodes: pl.DataFrame, source: Source) -> None:
    """Refuse a graph whose `crawl_status` shows unread nodes.

    A table of edges has the column in the file beside it.
    """
    where = "its column crawl_status"
    if "crawl_status" not in nodes.columns and source.files:
        table = beside(Path(source.files[0]), "nodes")
        with suppress(InputError, OSError):
            nodes = read_table(table, pl.Series(dtype=pl.String))[0]
            where = f"the column crawl_status of {table}"
    if "crawl_status" not in nodes.columns:
        return
    if unread := int((plain(nodes["crawl_status"]).cast(pl.String) != "explored").sum()):
        raise InputError(
            f"This graph is the sample of a crawl, and no whole network: {where} shows that "
            f"{unread:,} of its {nodes.height:,} nodes were not read whole. For figures of the "
            "network, give estimate the crawl's store. To describe the sample itself, remove that "
            "column."
        )
