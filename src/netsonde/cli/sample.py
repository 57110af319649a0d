"""`netsonde sample`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from netsonde.cli import options
from netsonde.cli.budgets import BudgetOptions
from netsonde.cli.crawling import Crawling
from netsonde.cli.crawls import Output, crawl_and_report
from netsonde.cli.reading import Reading
from netsonde.cli.sources import SOURCES, ConnectionOptions, Simulation, open_source


def sample(
    source: Annotated[str, Argument(metavar="SOURCE", help=SOURCES)],
    *,
    crawling: Crawling,
    budget: BudgetOptions,
    output: Output,
    connection: ConnectionOptions,
    simulation: Simulation,
    reading: Reading,
    json: options.Json = False,
) -> None:
    """Crawl a network on a budget, and write the sample. On a file the default method is nc."""
    from netsonde.crawl import sampling

    arguments = budget.arguments() | crawling.arguments()
    output.check(Path(source), reading.attributes, simulation.groups_file, crawling.store)
    opened = open_source(source, connection, simulation, reading)
    crawl_and_report(
        lambda progress: sampling.sample(opened, progress=progress, **arguments), output, json
    )
