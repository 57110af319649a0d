"""The commands that take a store: `resume`, `export`, `recover` and `report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netsonde.cli import options
from netsonde.cli.budgets import BudgetOptions
from netsonde.cli.crawls import Output, allow_own_method, crawl_and_report, own_function
from netsonde.cli.output import note, print_json
from netsonde.cli.progress import working
from netsonde.cli.reading import Reading
from netsonde.cli.sources import ConnectionOptions, Simulation, simulated
from netsonde.errors import InputError
from netsonde.wording import counted

Store = Annotated[Path, Argument(metavar="STORE", help="A crawl's store.")]


def resume(
    store: Store,
    *,
    budget: BudgetOptions,
    output: Output,
    skip: Annotated[
        bool, Option("--skip", help="Give up the page that the crawl paused at, if it fails again.")
    ] = False,
    retry: Annotated[
        bool, Option("--retry", help="Try again the accounts whose servers did not answer.")
    ] = False,
    only_profiles: Annotated[
        bool,
        Option(
            "--only-profiles", help="Crawl no further, but fetch the profiles that are lacking."
        ),
    ] = False,
    method: Annotated[
        str | None, Option(metavar="NAME", help="Your own module:function, if the crawl used one.")
    ] = None,
    statistic: Annotated[
        str | None,
        Option(metavar="NAME", help="Your own module:function of pairs, if estimate used one."),
    ] = None,
    connection: ConnectionOptions,
    json: options.Json = False,
) -> None:
    """Go on with a stored crawl. A budget given here is the new total."""
    from netsonde.crawl import resuming
    from netsonde.crawl.store import read_settings

    limits = budget.arguments()
    allow_own_method(method)
    output.check(store)
    source = None
    if origin := read_settings(store.expanduser())["source"].get("origin"):
        table = origin[2].pop("attributes")
        source = simulated(
            origin[0], Simulation(**origin[1]), Reading(table and Path(table), **origin[2])
        )
    crawl_and_report(
        lambda progress: resuming.resume(
            store,
            source,
            method=method,
            statistic=own_function(statistic) if statistic else None,
            progress=progress,
            skip=skip,
            retry=retry,
            only_profiles=only_profiles,
            **limits,
            **connection.arguments(),
        ),
        output,
        json,
    )


def export(store: Store, *, output: Output, json: options.Json = False) -> None:
    """Write a stored crawl's sample to a file. The crawl may still be running."""
    from netsonde.crawl.playback import open_crawl

    if output.out is None:
        raise InputError("Name the file to write, with --out.")
    output.check(store)
    crawl = open_crawl(store)
    files = output.write(crawl)
    if json:
        print_json({"files": files, "num_nodes": crawl.num_nodes, "num_edges": crawl.num_edges})


def recover(
    store: Store,
    *,
    out: Annotated[Path, Option(metavar="FILE", help="The new store to make, such as new.db.")],
    json: options.Json = False,
) -> None:
    """Copy the pages before a store's damage into a new store, which can be resumed."""
    from netsonde.crawl.store import recovery

    with working(f"Reading {store}"):
        pages = recovery.recover(store, out)
    note(f"Wrote {out}, with the first {counted(pages, 'page')} of {store}.")
    if json:
        print_json({"files": [out], "pages": pages})


def report(
    store: Store,
    *,
    out: Annotated[Path, Option(metavar="FILE", help="The page to write, such as report.html.")],
    attributes: Annotated[
        Path | None, Option(metavar="FILE", help="A table of attributes that you coded later.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Write one HTML page about a stored crawl: estimates, pictures and a methods paragraph."""
    from netsonde.report.crawl import write_report

    options.refuse_overwriting([out.expanduser()], [store, attributes])
    with working("Estimating and drawing"):
        page = write_report(store, out, attributes)
    note(f"Wrote {page}.")
    if json:
        print_json({"files": [page]})
