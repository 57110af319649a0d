"""The options that say how to crawl."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from netsonde.cli import options
from netsonde.cli.crawls import allow_own_method
from netsonde.strategies import registry

_METHODS = (
    f"One of {', '.join(registry.CRAWLERS)}; with random access also "
    f"{', '.join(registry.RANDOM_ACCESS)}; with groups also {', '.join(registry.HYBRID)}; "
    "or your own, as module:function."
)


@dataclass(frozen=True)
class Crawling:
    method: Annotated[str | None, Option(metavar="NAME", help=_METHODS)] = None
    goal: Annotated[
        str | None,
        Option(metavar="NAME", help="Choose the method: estimates, structure, an analysis..."),
    ] = None
    option: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="An option of the method, such as restart=0.15."),
    ] = None
    start: Annotated[
        list[str] | None, Option(metavar="ID", help="Repeat for several. By default a random node.")
    ] = None
    seed: options.Seed = None
    store: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="A new file to keep every page in. A live crawl always has one."
        ),
    ] = None
    direction: Annotated[
        str | None,
        Option(metavar="both|out|in", help="Which lists to read: out is follows, in followers."),
    ] = None
    max_list: Annotated[
        int | None,
        Option(metavar="N", help="The most neighbours to read from one list. Live: 5000."),
    ] = None
    within: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Explore only nodes with this attribute. Repeatable."),
    ] = None
    profiles: Annotated[
        bool | None,
        Option(
            "--profiles/--no-profiles",
            help="Look up the profile of each node read. By default, where estimates need that.",
        ),
    ] = None

    def arguments(self) -> dict[str, Any]:
        """Those of `sample` that were given."""
        from netsonde.crawl.sampling import own_options

        allow_own_method(self.method)
        given = vars(self) | {"start": self.start or None}
        given["within"] = options.choices("--within", self.within)
        settings = options.pairs("--option", given.pop("option"))
        own = own_options({name: options.typed(value) for name, value in settings})
        return {name: value for name, value in given.items() if value is not None} | own
