"""Study networks that can only be reached through slow, paged, rate-limited APIs."""

from importlib import import_module
from typing import TYPE_CHECKING

from netsonde.errors import InputError, NetsondeError, SourceError, StoreError
from netsonde.version import __version__ as __version__

if TYPE_CHECKING:
    from netsonde.backbones.comparison import compare_backbones as compare_backbones
    from netsonde.backbones.measures import measure_backbone as measure_backbone
    from netsonde.backbones.planted import planted_backbone as planted_backbone
    from netsonde.backbones.result import Backbone as Backbone
    from netsonde.backbones.result import backbone as backbone
    from netsonde.closeness.packing import pack_edges as pack_edges
    from netsonde.closeness.result import GroupCloseness as GroupCloseness
    from netsonde.closeness.result import choose_group as choose_group
    from netsonde.closeness.result import group_closeness as group_closeness
    from netsonde.crawl.custom import Crawler as Crawler
    from netsonde.crawl.driver import Progress as Progress
    from netsonde.crawl.playback import open_crawl as open_crawl
    from netsonde.crawl.result import Crawl as Crawl
    from netsonde.crawl.resuming import resume as resume
    from netsonde.crawl.sampling import sample as sample
    from netsonde.crawl.store.recovery import recover as recover
    from netsonde.estimators.accuracy import nmse as nmse
    from netsonde.estimators.estimating import estimate as estimate
    from netsonde.estimators.exact_values import exact as exact
    from netsonde.estimators.interests import add_interests as add_interests
    from netsonde.estimators.mixing import mixing_time as mixing_time
    from netsonde.estimators.result import Estimate as Estimate
    from netsonde.graph.convert import as_graph as as_graph
    from netsonde.graph.core import Graph as Graph
    from netsonde.graph.read import read_graph as read_graph
    from netsonde.graph.summary import describe as describe
    from netsonde.pages.api import Api as Api
    from netsonde.pages.messages import Page as Page
    from netsonde.pages.messages import Request as Request
    from netsonde.report.backbones import plot_comparison as plot_comparison
    from netsonde.report.crawl import write_report as write_report
    from netsonde.report.plots import plot as plot
    from netsonde.sources.function import from_function as from_function
    from netsonde.sources.services import connect as connect
    from netsonde.sources.simulator import simulate as simulate
    from netsonde.strategies.registry import register as register
    from netsonde.studies.analyses import compare_sample as compare_sample
    from netsonde.studies.planning import plan as plan
    from netsonde.studies.running import benchmark as benchmark
    from netsonde.studies.topologies import topology as topology

# Loaded on first use, so that `netsonde --help` pays for neither Polars nor Numba.
_HOMES = {
    "Api": "pages.api",
    "Backbone": "backbones.result",
    "Crawl": "crawl.result",
    "Crawler": "crawl.custom",
    "Estimate": "estimators.result",
    "Graph": "graph.core",
    "GroupCloseness": "closeness.result",
    "Page": "pages.messages",
    "Progress": "crawl.driver",
    "Request": "pages.messages",
    "add_interests": "estimators.interests",
    "as_graph": "graph.convert",
    "backbone": "backbones.result",
    "benchmark": "studies.running",
    "choose_group": "closeness.result",
    "compare_backbones": "backbones.comparison",
    "compare_sample": "studies.analyses",
    "connect": "sources.services",
    "describe": "graph.summary",
    "estimate": "estimators.estimating",
    "exact": "estimators.exact_values",
    "from_function": "sources.function",
    "group_closeness": "closeness.result",
    "measure_backbone": "backbones.measures",
    "mixing_time": "estimators.mixing",
    "nmse": "estimators.accuracy",
    "open_crawl": "crawl.playback",
    "pack_edges": "closeness.packing",
    "plan": "studies.planning",
    "planted_backbone": "backbones.planted",
    "plot": "report.plots",
    "plot_comparison": "report.backbones",
    "read_graph": "graph.read",
    "recover": "crawl.store.recovery",
    "register": "strategies.registry",
    "resume": "crawl.resuming",
    "sample": "crawl.sampling",
    "simulate": "sources.simulator",
    "topology": "studies.topologies",
    "write_report": "report.crawl",
}

__all__ = ["InputError", "NetsondeError", "SourceError", "StoreError"]
__all__ += _HOMES


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'netsonde' has no attribute {name!r}")
    return getattr(import_module(f"netsonde.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
