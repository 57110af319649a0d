"""Taking a driver from its starts to the end of its crawl."""

import numpy as np

from netsonde.crawl.custom import Crawler
from netsonde.crawl.designs import design_of
from netsonde.crawl.driver import Driver
from netsonde.crawl.follow_up import Follower
from netsonde.crawl.plan import Plan
from netsonde.crawl.starts import begin
from netsonde.sources.base import Stop


def run(driver: Driver, plan: Plan, start: object) -> str:
    """Gives the reason why it stopped."""
    strategy, meter = plan.strategy, driver.meter
    try:
        begin(driver, start)
        if plan.follow_up:
            design = design_of(plan.method, plan.options)
            walkers = plan.options.get("walkers", 1)
            driver.follower = Follower(driver, design, plan.follow_up, walkers)
        if plan.function:
            rng = np.random.default_rng(driver.terms.user_seed)
            plan.function(Crawler(driver, rng), **plan.options)
        elif len(driver.starts) or not strategy.random_starts(driver.source):
            driver.run_strategy()
        left = meter["settled"] < meter["nodes"]
        reason = "finished" if left and strategy.may_leave_nodes() else "exhausted"
    except Stop as stop:
        reason = stop.reason
    return "budget" if meter["explored"] >= plan.budget.max_explored else reason
