"""`netsonde sample`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netsonde.cli import options
from netsonde.cli.budgets import Budget
from netsonde.cli.crawls import Output, allow_own_method, crawl_and_report
from netsonde.cli.reading import Reading
from netsonde.cli.sources import Connection, Simulation, open_source
from netsonde.sources.services import SERVICES
from netsonde.strategies import registry

_SOURCES = f"A graph file, an API's TOML file, or one of {', '.join(SERVICES)}."
_METHODS = (
    f"One of {', '.join(registry.CRAWLERS)}; with random access also "
    f"{', '.join(registry.RANDOM_ACCESS)}; or your own, as module:function. On a file: nc."
)


def sample(
    source: Annotated[str, Argument(metavar="SOURCE", help=_SOURCES)],
    *,
    method: Annotated[str | None, Option(metavar="NAME", help=_METHODS)] = None,
    goal: Annotated[
        str | None,
        Option(metavar="NAME", help="Choose the method for estimates, structure or neighborhood."),
    ] = None,
    option: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="An option of the method, such as restart=0.15."),
    ] = None,
    start: Annotated[
        list[str] | None, Option(metavar="ID", help="Repeat for several. By default a random node.")
    ] = None,
    budget: Budget,
    seed: options.Seed = None,
    store: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="A new file to keep every page in. A live crawl always has one."
        ),
    ] = None,
    output: Output,
    direction: Annotated[
        str,
        Option(metavar="both|out|in", help="Which lists to read: out is follows, in followers."),
    ] = "both",
    max_list: Annotated[
        int | None,
        Option(metavar="N", help="The most neighbours to read from one list. Live: 5000."),
    ] = None,
    within: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Explore only nodes with this attribute. Repeatable."),
    ] = None,
    connection: Connection,
    simulation: Simulation,
    reading: Reading,
    json: options.Json = False,
) -> None:
    """Crawl a network on a budget, and write the sample."""
    from netsonde.crawl import sampling

    limits = budget.arguments()
    allow_own_method(method)
    settings = {name: options.typed(value) for name, value in options.pairs("--option", option)}
    wanted = defaultdict(list)
    for name, value in options.pairs("--within", within):
        wanted[name].append(value)
    output.check(Path(source), reading.attributes, store)
    opened = open_source(source, connection, simulation, reading)
    crawl_and_report(
        lambda progress: sampling.sample(
            opened,
            method,
            start or None,
            seed=seed,
            store=store,
            goal=goal,
            max_list=max_list,
            within=wanted or None,
            direction=direction,
            progress=progress,
            **limits,
            **sampling.own_options(settings),
        ),
        output,
        json,
    )
