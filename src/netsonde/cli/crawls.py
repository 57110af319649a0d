"""Printing what a crawl found and what it cost."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from netsonde.cli.output import counted, print_facts, print_json, some_of
from netsonde.durations import format_duration

if TYPE_CHECKING:
    from netsonde.crawl.result import Crawl

_STOPS = {
    "budget": "the budget is spent",
    "exhausted": "nothing new can be reached",
    "stalled": "millions of steps in a row found nothing new",
    "finished": "the method has nothing more to do",
    "interrupted": "it was stopped before its end",
    "failed": "the source failed",
}
_JSON_KEYS = (
    *("method", "options", "seed", "start", "stop_reason", "calls", "seconds", "steps"),
    *("num_explored", "num_nodes", "num_edges", "statuses", "explored", "partial", "cut"),
)


def print_crawl(crawl: "Crawl", json: bool) -> None:
    if json:
        graph_keys = "num_nodes", "num_edges", "directed", "weighted", "total_weight"
        graph = {key: getattr(crawl.graph, key) for key in graph_keys}
        result = {key: getattr(crawl, key) for key in _JSON_KEYS}
        print_json({"api": asdict(crawl.api), "graph": graph, **result})
        return
    settings = [f"{name}={value}" for name, value in crawl.options.items()]
    statuses = [f"{count:,} {status}" for status, count in crawl.statuses.items()]
    print_facts(
        {
            "Method": ", ".join([crawl.method, *settings, f"seed {crawl.seed}"]),
            "Start": some_of(crawl.start),
            "Stopped": f"{crawl.stop_reason}: {_STOPS[crawl.stop_reason]}",
            "Cost": f"{counted(crawl.calls, 'call')}, {format_duration(crawl.seconds)}",
            "Sample": f"{counted(crawl.num_nodes, 'node')}, {counted(crawl.num_edges, 'edge')}",
            "Nodes": ", ".join(statuses),
            "Over the cap": some_of(crawl.cut),
        }
    )
