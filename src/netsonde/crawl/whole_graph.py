"""Reading all of a simulator, for exact values."""

from netsonde.crawl import steps
from netsonde.crawl.driver import Driver
from netsonde.crawl.plan import Plan
from netsonde.crawl.result import view_of
from netsonde.designs.view import CrawlView
from netsonde.pages.api import Api
from netsonde.pages.budget import Budget
from netsonde.sources.scope import Within
from netsonde.sources.simulator import Simulator
from netsonde.strategies.base import UserStrategy


def read_whole(
    source: Simulator, max_list: int | None = None, within: Within | None = None
) -> CrawlView:
    """All that any crawl of a simulator could read. A node's index is its row in the graph."""
    plan = Plan("", {}, 0, Budget(), max_list, "both", within, strategy=UserStrategy(True))
    unpaged = source.behind(Api())
    driver = Driver(unpaged, plan.config(unpaged), plan.strategy)
    driver.run(steps.read_everything, source.graph.num_nodes)
    return view_of(driver, plan)
