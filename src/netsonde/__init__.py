"""Study networks that can only be reached through slow, paged, rate-limited APIs."""

from importlib import import_module
from typing import TYPE_CHECKING

from netsonde.errors import InputError, NetsondeError, SourceError

if TYPE_CHECKING:
    from netsonde.graph.convert import as_graph as as_graph
    from netsonde.graph.core import Graph as Graph
    from netsonde.graph.read import read_graph as read_graph

__version__ = "0.1.0.dev0"

# Loaded on first use, so that `netsonde --help` pays for neither Polars nor Numba.
_HOMES = {
    "Graph": "graph.core",
    "as_graph": "graph.convert",
    "read_graph": "graph.read",
}

__all__ = ["InputError", "NetsondeError", "SourceError"]
__all__ += _HOMES


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'netsonde' has no attribute {name!r}")
    return getattr(import_module(f"netsonde.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
