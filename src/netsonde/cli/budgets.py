"""The options for a crawl's budget."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from netsonde.durations import parse_duration


@dataclass(frozen=True)
class BudgetOptions:
    time: Annotated[
        str | None,
        Option("--time", metavar="TIME", help="Budget of time spent crawling: 90s, 6h, 7d."),
    ] = None
    calls: Annotated[int | None, Option(metavar="N", help="Budget of calls.")] = None
    nodes: Annotated[int | None, Option(metavar="N", help="Budget of explored nodes.")] = None
    steps: Annotated[
        int | None, Option(metavar="N", help="Budget of visits, repeats included.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        seconds = None if self.time is None else parse_duration(self.time)
        return {"seconds": seconds, "calls": self.calls, "nodes": self.nodes, "steps": self.steps}
