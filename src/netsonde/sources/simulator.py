"""A graph behind a simulated API, on a virtual clock."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from netsonde import checks
from netsonde.errors import InputError
from netsonde.graph.convert import as_graph
from netsonde.graph.ids import ids_as_text
from netsonde.graph.read import paths_among
from netsonde.pages.api import Api
from netsonde.sources.adjacency import ORDERS
from netsonde.sources.base import Connection, Session, SessionConfig, Source
from netsonde.sources.groups import with_groups
from netsonde.sources.presets import as_api
from netsonde.sources.simulated_connection import SimulatedConnection
from netsonde.sources.simulated_network import SimulatedNetwork
from netsonde.sources.simulator_session import SimulatorSession

IMPERFECTIONS = ("order", "private", "hidden_lists", "count_error", "short_pages", "seed")


def as_source(source: object) -> Source:
    return source if isinstance(source, Source) else simulate(source)


def simulate(
    graph: object,
    api: Api | str | None = None,
    *,
    groups: object = None,
    order: str = "given",
    private: float = 0,
    hidden_lists: float = 0,
    count_error: float = 0,
    short_pages: float = 0,
    seed: int = 0,
) -> "Simulator":
    """Put a graph behind an API.

    Args:
        graph: A `Graph`, or anything `as_graph` accepts.
        api: An `Api` or a preset's name. None is unpaged, with random access.
        groups: Who is in which group: a file or a table of (user, group) rows, a dict from each
            user to their groups, or the name of an attribute that lists them.
        order: How lists are sorted: as the edges were `given`, the last edge first (`recent`),
            highest `degree` first, earliest node first (`age`), or at `random`.
        private: The share of accounts that appear on lists but reveal nothing of their own.
        hidden_lists: The share of the other accounts that show a profile but no lists.
        count_error: How far the count on a profile exceeds its list, as a share, on average.
        short_pages: The share of pages that hold less than a full page, or nothing.
        seed: Decides which accounts and pages those are.
    """
    rules = Api(random_nodes=True, random_groups=groups is not None) if api is None else as_api(api)
    if short_pages and rules.page_size is None:
        raise InputError("short_pages needs an API with a page size.")
    social = as_graph(graph)
    social, grouped = (social, None) if groups is None else with_groups(social, groups)
    return Simulator(
        social,
        rules,
        checks.one_of("order", order, ORDERS),
        checks.share("private", private),
        checks.share("hidden_lists", hidden_lists),
        checks.share("count_error", count_error),
        checks.share("short_pages", short_pages, below_one=True),
        checks.whole_number("seed", seed),
        grouped,
        social.files + paths_among(groups),
    )


@dataclass(eq=False)
class Simulator(SimulatedNetwork):
    """Made by `simulate`."""

    files: Sequence[str] = ()
    origin: Any = None
    """How the command made it, so that the command can make it again."""

    def open(self, config: SessionConfig) -> Session:
        return SimulatorSession(self, config)

    def behind(self, api: Api) -> "Simulator":
        """The same graph and the same refusals, under other rules."""
        return replace(self, api=api, order="given", short_pages=0)

    def connection(self, config: SessionConfig) -> Connection:
        return SimulatedConnection(self, config, SimulatorSession(self, config), self.counts)

    def settings(self) -> dict[str, Any]:
        graph, digest = self.graph, hashlib.sha256()
        names = "\n".join(ids_as_text(graph.nodes["id"])).encode()
        for array in graph.sources, graph.targets, graph.weights:
            digest.update(b"" if array is None else array.tobytes())
        digest.update(names)
        if self.groups:
            ids, memberships = self.groups
            digest.update(memberships.sources.tobytes() + memberships.targets.tobytes())
            digest.update("\n".join(ids_as_text(ids)).encode())
        faults = {name: getattr(self, name) for name in IMPERFECTIONS}
        identity = {"graph": digest.hexdigest(), **faults}
        return {"identity": identity, "origin": self.origin, "files": self.files}
