"""`write_report`: one page about a crawl."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from netsonde.crawl.playback import open_crawl
from netsonde.crawl.result import Crawl
from netsonde.durations import format_duration
from netsonde.errors import InputError
from netsonde.estimators.columns import Columns
from netsonde.estimators.estimating import estimate
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.estimators.questions import Question
from netsonde.estimators.result import Estimate
from netsonde.graph.write import check_writable, known_suffix
from netsonde.report import crawl_plots
from netsonde.report.methods_text import methods_text
from netsonde.report.page import Section, write_page

_STATISTICS = (
    "mean_degree",
    "num_nodes",
    "num_edges",
    "clustering",
    "transitivity",
    "reciprocity",
    "assortativity",
)
_MOST_VALUES, _MOST_ATTRIBUTES = 12, 6
_LEAST_HOLDERS, _RARE = 5, "(values that few have)"
_SHOWN = ["value", "share", "low", "high", "reliable"]
_SKIPPED = {
    "cut": "A list is longer than max_list.",
    "incomplete": "The source never finished a list.",
    "hidden": "It shows a profile, but no lists.",
    "private": "It shows nothing of its own.",
    "gone": "It no longer exists.",
    "outside": "It does not pass the filter.",
    "unreachable": "Its server did not answer.",
    "opted_out": "It asked not to be crawled.",
}


def write_report(
    crawl: Crawl | str | os.PathLike[str], path: str | os.PathLike[str], attributes: object = None
) -> Path:
    """Write one self-contained HTML page. It names no account, but shows common attribute values.

    Args:
        crawl: A crawl, or its store.
        attributes: More attributes, as `estimate` takes them.
    """
    path = Path(path).expanduser()
    known_suffix(path, path.suffix.lower(), [".html", ".htm"])
    check_writable(path)
    crawl = crawl if isinstance(crawl, Crawl) else open_crawl(crawl)
    degrees, why_not = _try(crawl, "degree_distribution")
    sections = [Section("The crawl", tables=[_facts(crawl)])]
    motifs = [found for size in (3, 4, 5) if (found := _motifs(crawl, size))]
    if degrees is None:
        sections.append(Section("Estimates", [str(why_not)]))
    else:
        sections += [
            _estimates(crawl, degrees),
            *_attributes(crawl, attributes),
            _degrees(crawl, degrees),
            _convergence(crawl, degrees),
        ]
    picture, shown = crawl_plots.sample(crawl)
    caption = (
        f"{shown:,} of the {crawl.num_nodes:,} nodes seen: the first that were read (dark), and "
        "two more from each list."
    )
    sections += [
        *(Section(found.label.capitalize(), tables=[found.table[_SHOWN]]) for found in motifs),
        Section("The sample", [caption], [picture]),
        _skipped(crawl),
        Section(
            "Methods, for a paper",
            methods_text(crawl, _source_name(crawl), degrees or next(iter(motifs), None)),
        ),
    ]
    return write_page(path, f"A crawl of {_source_name(crawl)}", sections)


def _try(crawl: Crawl, statistic: str, **asked: Any) -> tuple[Estimate | None, str | None]:
    try:
        return estimate(crawl, statistic, **asked), None
    except InputError as error:
        return None, str(error)


def _motifs(crawl: Crawl, size: int) -> Estimate | None:
    """Counting those of five nodes in a whole network can take minutes."""
    return None if size == 5 and crawl.is_census else _try(crawl, "motifs", size=size)[0]


def _source_name(crawl: Crawl) -> str:
    simulated = crawl.view.source.is_simulated
    return crawl.source_name or ("a simulated network" if simulated else "a network")


def _facts(crawl: Crawl) -> pl.DataFrame:
    facts = {
        "Method": f"{crawl.method}, seed {crawl.seed}",
        "Cost": f"{crawl.calls:,} calls, {format_duration(crawl.seconds)}",
        "Seen": f"{crawl.num_nodes:,} nodes and {crawl.num_edges:,} edges",
        "Read whole": f"{crawl.num_explored:,} nodes",
        "Stopped": crawl.stop_reason,
    }
    if crawl.fetched_at is not None and crawl.calls:
        days = crawl.fetched_at[[0, -1]].dt.strftime("%Y-%m-%d %H:%M")
        facts["Fetched"] = "{} to {} UTC".format(*days)
    return pl.DataFrame({"": list(facts), " ": list(facts.values())})


def _estimates(crawl: Crawl, degrees: Estimate) -> Section:
    rows, lacking = [], []
    for name in _STATISTICS:
        if result := _try(crawl, name)[0]:
            rows.append(
                (result.label, result.value, result.low, result.high, result.reason or "yes")
            )
        elif name != "reciprocity" or crawl.graph.directed:
            lacking.append(name)
    schema = {"statistic": str, "estimate": float, "low": float, "high": float, "reliable": str}
    text = [
        f"They describe {degrees.population}. "
        + ("They are exact." if degrees.exact else "Intervals are at 95%.")
    ]
    text += [f"This crawl did not read what these need: {', '.join(lacking)}."] * bool(lacking)
    return Section("Estimates", text, tables=[pl.DataFrame(rows, schema, orient="row")])


def _attributes(crawl: Crawl, joined: object) -> list[Section]:
    """The attributes that the report shows.

    Those with few values, coded ones first. A value that few nodes have could name them.
    """
    question = Question("mean_degree", attributes=joined)
    known = ObservedGraph(crawl.view, crawl.design)
    table, own, sections = Columns(known, question).table.drop("id"), known.table, []
    columns = [c for c in table if c.dtype != pl.Object and not c.dtype.is_nested()]
    coded = [c.name for c in columns if c.name not in own.columns or not c.equals(own[c.name])]
    for column in sorted(columns, key=lambda column: column.name not in coded):
        counts = column.drop_nulls().cast(str).alias("value").value_counts()
        common = counts.filter(pl.col("count") >= _LEAST_HOLDERS)["value"].to_list()
        if column.name == "degree" or not common or not 1 < counts.height <= _MOST_VALUES:
            continue
        text_of = pl.col(column.name).cast(str)
        shown = pl.when(text_of.is_in(common).not_()).then(pl.lit(_RARE)).otherwise(text_of)
        more = joined if column.name in coded else None
        if result := _try(crawl, "distribution", attribute=shown, attributes=more)[0]:
            rows = result.table[_SHOWN]
            text = (
                [f"{result.missing:.1%} have no value, and are left out."] if result.missing else []
            )
            sections.append(Section(f"Shares by {column.name}", text, tables=[rows]))
            if len(sections) == _MOST_ATTRIBUTES:
                break
    return sections


def _degrees(crawl: Crawl, degrees: Estimate) -> Section:
    text = "The band is the corrected share's 95% interval."
    if not (crawl.design and crawl.design.independent and crawl.design.is_uniform):
        text = (
            "This method meets well-connected nodes more often than others, so the raw degrees of "
            f"those it read overstate the network's. {text}"
        )
    corrected = estimate(crawl, "degree_ccdf").table
    return Section("Raw and corrected degrees", [text], [crawl_plots.degrees(crawl, corrected)])


def _convergence(crawl: Crawl, degrees: Estimate) -> Section:
    if degrees.exact or degrees.samples < 40:
        return Section("Convergence")
    counts = np.unique(np.linspace(0, degrees.samples, 21)[1:].astype(int))
    table = pl.concat(
        estimate(crawl, "mean_degree", samples=count).table for count in counts.tolist()
    )
    spent, unit = counts + np.sqrt(counts) * (degrees.samples < crawl.steps), "Steps"
    if (steps_by_call := crawl.steps_by_call) is not None:
        spent, unit = np.searchsorted(steps_by_call, spent), "Calls"
    text = (
        "The mean degree, as it would have been estimated along the way. It should settle inside "
        "its later intervals."
    )
    return Section("Convergence", [text], [crawl_plots.convergence(spent, unit, table)])


def _skipped(crawl: Crawl) -> Section:
    counts = crawl.statuses | ({"opted_out": crawl.opted_out} if crawl.opted_out else {})
    rows = [(name, counts[name], why) for name, why in _SKIPPED.items() if name in counts]
    text = [] if rows else ["No node that the crawl asked for was refused."]
    text += [f"{crawl.failures:,} requests failed and were made again."] * bool(crawl.failures)
    tables = [pl.DataFrame(rows, ["status", "nodes", "why"], orient="row")] if rows else []
    return Section("What was skipped", text, tables=tables)
