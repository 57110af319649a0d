"""The options that make a source: a live service, or a graph file behind a simulated API."""

import dataclasses
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from netsonde import checks
from netsonde.cli import options
from netsonde.cli.reading import Reading
from netsonde.durations import parse_duration
from netsonde.errors import InputError
from netsonde.sources.services import SERVICES, connect, names_a_service

if TYPE_CHECKING:
    from netsonde.sources.base import Source

SOURCES = f"A graph file, an API's TOML file, or one of {', '.join(SERVICES)}."


@dataclass(frozen=True)
class ConnectionOptions:
    """`connect`'s arguments."""

    base_url: Annotated[str | None, Option(metavar="URL", help="The service's server.")] = None
    rate: Annotated[
        str | None, Option(metavar="N/s", help="Go no faster than this, such as 5/s.")
    ] = None
    contact: Annotated[
        str | None, Option(metavar="ADDRESS", help="Your e-mail or URL, for the User-Agent.")
    ] = None
    timeout: Annotated[
        str | None, Option(metavar="TIME", help="How long to wait for a silent server: 30s.")
    ] = None
    patience: Annotated[
        str | None, Option(metavar="TIME", help="How long an outage pauses the crawl for good: 6h.")
    ] = None
    namespace: Annotated[int | None, Option(metavar="N", help="MediaWiki's namespace: 0.")] = None
    spend_prepaid: Annotated[
        bool, Option("--spend-prepaid", help="Let OpenAlex take prepaid money.")
    ] = False

    def arguments(self) -> dict[str, Any]:
        given = {
            name: value
            for name, value in asdict(self).items()
            if value is not None and value is not False
        }
        return given | {
            name: parse_duration(given[name]) for name in given.keys() & {"timeout", "patience"}
        }


@dataclass(frozen=True)
class Simulation:
    api: Annotated[
        str | None,
        Option(metavar="NAME", help="The API to simulate: SPHL, SPLL, LPHL, LPLL or a service."),
    ] = None
    simulate: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="Change the simulated API, such as page_size=40, reveals=total or private=0.2.",
        ),
    ] = None
    groups: Annotated[
        str | None,
        Option(metavar="FILE", help="Who is in which group: rows of user and group."),
    ] = None

    @property
    def groups_file(self) -> Path | None:
        """The file of groups, or None if `groups` names an attribute."""
        path = Path(self.groups or "").expanduser()
        return path.resolve() if path.is_file() else None


def open_source(
    name: str, connection: ConnectionOptions, simulation: Simulation, reading: Reading
) -> "Source":
    if names_a_service(name):
        refuse_given("a graph file", simulation, reading)
        return connect(name, **connection.arguments())
    refuse_given("a live service", connection)
    if not Path(name).expanduser().exists() and name.isalpha():
        checks.one_of("file or service", name, SERVICES)
    return simulated(name, simulation, reading)


def simulated(path: str, simulation: Simulation, reading: Reading) -> "Source":
    from netsonde.pages.api import Api
    from netsonde.sources.presets import as_api
    from netsonde.sources.simulator import IMPERFECTIONS, simulate

    rules: dict[str, Any] = {}
    faults: dict[str, Any] = {}
    known = [field.name for field in dataclasses.fields(Api)]
    for name, text in options.pairs("--simulate", simulation.simulate):
        checks.one_of("--simulate setting", name, [*known, *IMPERFECTIONS])
        value = text.split(",") if name == "reveals" else options.typed(text)
        (faults if name in IMPERFECTIONS else rules)[name] = value
    groups = str(simulation.groups_file or "") or simulation.groups
    unpaged = Api(random_nodes=True, random_groups=groups is not None)
    api = dataclasses.replace(
        unpaged if simulation.api is None else as_api(simulation.api), **rules
    )
    source = simulate(reading.graph(path), api, groups=groups, **faults)
    table = reading.attributes and reading.attributes.resolve()
    source.origin = [
        str(Path(path).resolve()),
        asdict(simulation) | {"groups": groups},
        asdict(reading) | {"attributes": table},
    ]
    return source


def refuse_given(kind: str, *groups: Any) -> None:
    for group in groups:
        for field in dataclasses.fields(group):
            if getattr(group, field.name) not in (field.default, []):
                raise InputError(f"--{field.name.replace('_', '-')} applies only to {kind}.")
