"""Pictures of backbones."""

import os
from typing import Any

import polars as pl

from netsonde.backbones.names import METHODS
from netsonde.errors import InputError
from netsonde.report.pictures import add_legend, logarithmic, look, picture

_MEASURES = ("coverage", "weight_share", "recovery", "quality", "stability")


def plot_comparison(table: pl.DataFrame, path: str | os.PathLike[str] | None = None) -> Any:
    """One panel for each measure in a table from `compare_backbones`."""
    measures = [name for name in _MEASURES if name in table.columns]
    if not measures:
        raise InputError("plot_comparison takes a table from compare_backbones.")
    columns = min(len(measures), 3 if len(measures) != 4 else 2)
    rows = -(-len(measures) // columns)
    with picture(path, 4 * columns + 1.8, 3.4 * rows + 0.3) as figure:
        for place, measure in enumerate(measures, 1):
            curves(figure.add_subplot(rows, columns, place), table, measure)
        add_legend(figure)
        figure.suptitle("Lines: the best edges by score. Marks: a method's own cut.", size="medium")
    return figure


def curves(axes: Any, table: pl.DataFrame, measure: str) -> None:
    for (method,), rows in table.filter(pl.col("edges") > 0).group_by(
        "method", maintain_order=True
    ):
        style, own = look_of(str(method)), rows.filter(cut="own")
        line = rows.filter(pl.col("cut") != "own").sort("fraction")
        axes.plot(line["fraction"], line[measure], **style | {"marker": "", "label": None})
        axes.plot(
            own["fraction"], own[measure], **style, markeredgecolor="white", markersize=8, zorder=3
        )
    if axes.has_data():
        logarithmic(axes, "x")
    axes.set(xlabel="Fraction of edges kept", ylabel=measure.replace("_", " ").capitalize())


def look_of(method: str) -> dict[str, Any]:
    return look(list(METHODS).index(method), method)
