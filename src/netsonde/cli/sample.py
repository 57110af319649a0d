"""`netsonde sample`."""

import dataclasses
import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from netsonde import checks
from netsonde.cli import options
from netsonde.cli.crawls import print_crawl
from netsonde.cli.output import note
from netsonde.cli.progress import crawling, working
from netsonde.cli.reading import Reading
from netsonde.durations import parse_duration
from netsonde.errors import InputError
from netsonde.strategies import registry

if TYPE_CHECKING:
    from netsonde.graph.core import Graph
    from netsonde.sources.base import Source

_METHODS = (
    f"One of {', '.join(registry.CRAWLERS)}; with random access also "
    f"{', '.join(registry.RANDOM_ACCESS)}; or your own, as module:function."
)
_FAULTS = ("order", "private", "hidden_lists", "count_error", "short_pages", "seed")


def sample(
    source: Annotated[str, Argument(metavar="SOURCE", help="A graph file.")],
    *,
    method: Annotated[str, Option(metavar="NAME", help=_METHODS)] = "nc",
    option: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="An option of the method, such as restart=0.15."),
    ] = None,
    start: Annotated[
        list[str] | None, Option(metavar="ID", help="Repeat for several. By default a random node.")
    ] = None,
    time: options.Time = None,
    calls: options.Calls = None,
    nodes: options.Nodes = None,
    steps: options.Steps = None,
    seed: options.Seed = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write the sample, such as x.graphml.")
    ] = None,
    selection: Annotated[
        bool, Option("--selection", help="Write only the nodes that the method chose.")
    ] = False,
    direction: Annotated[
        str, Option(metavar="both|out|in", help="Which lists of a directed network to read.")
    ] = "both",
    max_list: Annotated[
        int | None, Option(metavar="N", help="The most neighbours to read from one list.")
    ] = None,
    within: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Explore only nodes with this attribute. Repeatable."),
    ] = None,
    api: Annotated[
        str | None,
        Option(metavar="NAME", help="The API to simulate: SPHL, SPLL, LPHL or LPLL. Else unpaged."),
    ] = None,
    simulate: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="Change the simulated API, such as page_size=40, reveals=total or private=0.2.",
        ),
    ] = None,
    reading: Reading,
    json: options.Json = False,
) -> None:
    """Crawl a network on a budget, and write the sample."""
    from netsonde.crawl import sampling
    from netsonde.graph.write import check_target

    seconds = None if time is None else parse_duration(time)
    if ":" in method:
        sys.path.append(str(Path.cwd()))
    registry.user_function(method)
    settings = {name: options.typed(value) for name, value in options.pairs("--option", option)}
    wanted = defaultdict(list)
    for name, value in options.pairs("--within", within):
        wanted[name].append(value)
    inputs = [path for path in (Path(source), reading.attributes) if path and path.exists()]
    for target in check_target(out) if out else ():
        if target.exists() and any(map(target.samefile, inputs)):
            raise InputError(f"--out would overwrite the input, {target}. Choose another name.")

    graph = reading.graph(source)
    with crawling() as progress:
        crawl = sampling.sample(
            _simulated(graph, api, simulate),
            method,
            start or None,
            seconds=seconds,
            calls=calls,
            nodes=nodes,
            steps=steps,
            seed=seed,
            max_list=max_list,
            within=wanted or None,
            direction=direction,
            progress=progress,
            **sampling.own_options(settings),
        )
    if out:
        with working(f"Writing {out}"):
            written = crawl.write(out, selection=selection)
        note(f"Wrote {' and '.join(map(str, written))}.")
    print_crawl(crawl, json)
    if crawl.stop_reason == "interrupted":
        raise Exit(130)


def _simulated(graph: "Graph", preset: str | None, changes: list[str] | None) -> "Source":
    from netsonde.pages.api import Api, as_api
    from netsonde.sources.simulator import simulate

    rules: dict[str, Any] = {}
    faults: dict[str, Any] = {}
    known = [field.name for field in dataclasses.fields(Api)]
    for name, text in options.pairs("--simulate", changes):
        checks.one_of("--simulate setting", name, [*known, *_FAULTS])
        value = text.split(",") if name == "reveals" else options.typed(text)
        (faults if name in _FAULTS else rules)[name] = value
    api = Api(random_nodes=True) if preset is None else as_api(preset)
    return simulate(graph, dataclasses.replace(api, **rules), **faults)
