"""The pictures in a crawl's report."""

from typing import Any

import numpy as np
import polars as pl

from netsonde.crawl.result import Crawl
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.pages.buffer import Array
from netsonde.report.pictures import logarithmic, picture

_MOST_NODES = 300


def degrees(crawl: Crawl, corrected: pl.DataFrame) -> Any:
    visited = np.unique(crawl.view.trace)
    raw = ObservedGraph(crawl.view, crawl.design).degrees()[visited]
    values, counts = np.unique(raw[raw > 0], return_counts=True)
    corrected = corrected.filter(pl.col("value") > 0, pl.col("share") > 0)
    with picture(None, embedded=True) as figure:
        axes = figure.subplots()
        axes.step(
            values,
            counts[::-1].cumsum()[::-1] / max(len(raw), 1),
            color="C1",
            label="Raw: the nodes visited",
        )
        axes.step(
            corrected["value"], corrected["share"], color="C0", label="Corrected: the network"
        )
        axes.fill_between(
            corrected["value"], corrected["low"], corrected["high"], step="pre", alpha=0.2
        )
        if corrected.height:
            logarithmic(axes, "x")
            logarithmic(axes, "y")
            axes.set_ylim(corrected["share"][-1] / 3, 1.3)
        axes.set(xlabel="Degree", ylabel="Share with this degree or more")
        axes.legend()
    return figure


def convergence(spent: Array, unit: str, table: pl.DataFrame) -> Any:
    with picture(None, height=3.5, embedded=True) as figure:
        axes = figure.subplots()
        axes.plot(spent, table["value"], "o-", markersize=3)
        axes.fill_between(spent, table["low"].to_numpy(), table["high"].to_numpy(), alpha=0.2)
        axes.set(xlabel=unit, ylabel="Mean degree, with its 95% interval", xlim=0)
    return figure


def sample(crawl: Crawl) -> tuple[Any, int]:
    """Draw the sample.

    Also gives how many nodes it shows. Of each list, only the first few new ones are drawn.
    """
    import networkx as nx
    from matplotlib.collections import LineCollection

    graph, read = crawl.graph, (crawl.nodes["status"] != "discovered").to_numpy()
    shown = read & (read.cumsum() <= _MOST_NODES // 3)
    ends = np.stack([graph.sources, graph.targets])
    fringe = pl.DataFrame(
        {"near": np.where(shown[ends[0]], *ends), "far": np.where(shown[ends[0]], *ends[::-1])}
    )
    fringe = (
        fringe.filter(shown[ends].sum(axis=0) == 1).group_by("near", maintain_order=True).head(2)
    )
    shown[fringe["far"].to_numpy()] = True
    network: nx.Graph[int] = nx.Graph(ends[:, shown[ends].all(axis=0)].T.tolist())
    network.add_nodes_from(np.flatnonzero(shown).tolist())
    places = (
        nx.kamada_kawai_layout(network)
        if len(network) > 2 and nx.is_connected(network)
        else nx.spring_layout(network, seed=0)
    )
    with picture(None, 7, 6, embedded=True) as figure:
        axes = figure.subplots()
        lines = [(places[u], places[v]) for u, v in network.edges]
        axes.add_collection(LineCollection(lines, colors="0.75", linewidths=0.5))
        points = np.array([places[node] for node in network]).reshape(-1, 2)
        dark = read[np.array(network, int)]
        sizes, colors = np.where(dark, 16, 6), np.where(dark, "#1f4e79", "#9dc3e6")
        axes.scatter(points[:, 0], points[:, 1], s=sizes, c=colors.tolist(), zorder=3)
        axes.set_axis_off()
    return figure, len(network)
