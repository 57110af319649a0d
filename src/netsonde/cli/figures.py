"""Printing an estimate."""

import math
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from netsonde.cli.output import note, print_facts, print_json, print_table, some_of
from netsonde.durations import format_duration
from netsonde.wording import counted, figure

if TYPE_CHECKING:
    from netsonde.estimators.result import Estimate

_MOST_ROWS = 40


def print_estimate(result: "Estimate", json: bool) -> None:
    if json:
        print_json(_plain(result))
        return
    crawl, rows = result.crawl, result.table.columns[:2] != ["value", "low"]
    size = result.effective_size and f", worth {result.effective_size:,.0f} independent ones"
    print_facts(
        {
            "Statistic": result.label,
            "Mean" if "share" in result.table else "Value": result.value is not None
            and _with_interval(result),
            **{
                name.replace("_", " ").capitalize(): _with_interval(other)
                for name, other in result.related.items()
            },
            "Reliable": "yes" if result.reliable else f"NO. {result.reason}",
            "Describes": result.population,
            "Source": result.rehearsal
            and "a file. This is a rehearsal: it describes that file, and no network beyond it.",
            "Draws": not result.exact and f"{result.samples:,}{size or ''}",
            "Crawl": crawl
            and f"{crawl.method}, seed {crawl.seed}, {counted(crawl.calls, 'call')}, "
            f"{format_duration(crawl.seconds)}",
            "Over the cap": crawl and some_of(crawl.cut),
            "Store": crawl and crawl.store,
        }
    )
    if rows:
        print()
        _print_rows(result)


def _with_interval(result: "Estimate") -> str:
    if result.exact:
        return f"{figure(result.value, 8)} (exact)"
    return f"{figure(result.value)} (95% interval: {figure(result.low)} to {figure(result.high)})"


def _print_rows(result: "Estimate") -> None:
    table = result.table
    *keys, name = result.figures.columns
    shown = table
    if table.height > _MOST_ROWS and name == "share" and len(keys) == 1:
        shown = table.filter(table["share"].rank("ordinal", descending=True) <= _MOST_ROWS)
    shown = shown.head(_MOST_ROWS)
    numbers = [name] if result.exact else [name, "low", "high"]
    counts = table.columns[table.columns.index("reason") + 1 :]
    reasons = list(dict.fromkeys(shown["reason"].drop_nulls()))
    lines = [
        [
            *("(missing)" if row[key] is None else str(row[key]) for key in keys),
            *(figure(row[column]) for column in numbers),
            *(f"{row[column]:,}" for column in counts),
            f"[{reasons.index(row['reason']) + 1}]" if row["reason"] else "",
        ]
        for row in shown.iter_rows(named=True)
    ]
    print_table([[*keys, *numbers, *counts, ""], *lines], left=len(keys))
    for number, reason in enumerate(reasons, 1):
        print(f"[{number}] Not reliable. {reason}")
    if result.unseen is not None:
        print(f"A value that was never seen may have a share of up to {figure(result.unseen, 2)}.")
    if table.height > shown.height:
        note(f"These are {shown.height} of {table.height:,} rows. --out and --json give them all.")


def _plain(result: "Estimate") -> dict[str, Any]:
    """The value for JSON, which has no infinity, so that an open end is null."""
    found = {field.name: getattr(result, field.name) for field in fields(result)}
    crawl = found.pop("crawl")
    found["table"] = [_finite(row) for row in result.table.to_dicts()]
    found["related"] = {name: _plain(other) for name, other in result.related.items()}
    if crawl:
        found["crawl"] = {
            key: getattr(crawl, key) for key in ("seed", "stop_reason", "store", "cut")
        }
    return _finite(found)


def _finite(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in values.items()
    }
