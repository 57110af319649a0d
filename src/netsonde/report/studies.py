"""The figures of a study."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from netsonde.durations import format_duration
from netsonde.report.pictures import add_legend, logarithmic, look, picture

Panel = tuple[str, str, pl.DataFrame]
"""A title, what is measured, and each `method`'s `mean`, `low` and `high` by `budget`."""


def against_budget(panels: Sequence[Panel], path: Path) -> Any:
    columns = min(len(panels), 2 if len(panels) == 4 else 3)
    rows = -(-len(panels) // columns)
    with picture(path, 3.9 * columns + 1.2, 3.3 * rows) as figure:
        for place, (title, measure, table) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, place)
            for number, ((method,), line) in enumerate(
                table.group_by("method", maintain_order=True)
            ):
                style = look(number, str(method))
                axes.plot(line["budget"], line["mean"], **style, markersize=4, linewidth=1.2)
                if not line["low"].null_count():
                    axes.fill_between(
                        line["budget"],
                        line["low"],
                        line["high"],
                        color=style["color"],
                        alpha=0.15,
                        linewidth=0,
                    )
            budgets = table["budget"].unique().sort()
            axes.set_xscale("log")
            axes.set_xticks(budgets, map(format_duration, budgets), fontsize="small")
            axes.minorticks_off()
            axes.set_title(title)
            axes.set_xlabel("Budget")
            axes.set_ylabel(measure, fontsize="small")
        add_legend(figure)
    return figure


def ranks(table: pl.DataFrame, methods: list[str], path: Path) -> Any:
    with picture(path, 6, 1 + 0.3 * table.height) as figure:
        axes = figure.subplots()
        for place, (method, rank, low, high) in enumerate(table.rows()):
            style = look(methods.index(method), method)
            axes.plot([low, high], [place, place], color=style["color"])
            axes.plot(rank, place, **style)
        axes.set_yticks(range(table.height), table["method"])
        axes.set(
            xlabel="Mean rank, with its 95% interval (lower is better)",
            ylim=(table.height - 0.5, -0.5),
        )
    return figure


def timing(table: pl.DataFrame, path: Path) -> Any:
    with picture(path, 5.5, 3.3) as figure:
        axes = figure.subplots()
        axes.plot(table["edges"], table["seconds"] * 1000, "o-")
        axes.set(
            xlabel="Edges in the sample", ylabel="Milliseconds to score them all", xlim=0, ylim=0
        )
        axes.locator_params(axis="x", nbins=5)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    return figure


def errors(table: pl.DataFrame, title: str, path: Path) -> Any:
    """The true distribution with each method's mean estimate, and their NMSE."""
    with picture(path, 10, 3.6) as figure:
        left, right = figure.subplots(1, 2)
        for number, ((method,), line) in enumerate(table.group_by("method", maintain_order=True)):
            style = look(number, str(method)) | {
                "markersize": 3,
                "linewidth": 0.8 * (line.height < 50),
            }
            seen = line.filter(pl.col("mean") > 0)
            left.plot(seen["value"], seen["mean"], **style)
            right.plot(line["value"], line["nmse"], **style)
        left.plot(
            line["value"],
            line["share"],
            "k_",
            label="truth",
            markersize=6 if line.height < 50 else 2,
        )
        right.axhline(1, color="black", linewidth=0.8, linestyle=":")
        for axes, label in (left, "Share: true, and the mean estimate"), (right, "NMSE"):
            axes.set(xlabel="Value", ylabel=label)
            if line.height >= 50 and line["value"].dtype.is_numeric():
                axes.set_xscale("symlog", linthresh=1, linscale=0.3)
                axes.xaxis.set_major_formatter("{x:g}")
                axes.set_xlim(left=line["value"][0] - 0.2)
            if axes is left or table["nmse"].gt(0).any():
                logarithmic(axes, "y")
        figure.suptitle(title, size="medium")
        add_legend(figure)
    return figure
