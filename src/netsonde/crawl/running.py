"""Taking a driver from its starts to the end of its crawl."""

import weakref

import numpy as np

from netsonde.crawl.custom import Crawler
from netsonde.crawl.designs import design_of
from netsonde.crawl.driver import Driver
from netsonde.crawl.follow_up import Follower
from netsonde.crawl.plan import Plan
from netsonde.crawl.result import Crawl
from netsonde.crawl.starts import begin
from netsonde.sources.base import Stop

_FIRST_LOOK = 200


def run(driver: Driver, plan: Plan, start: object) -> str:
    """Gives the reason why it stopped."""
    strategy, meter = plan.strategy, driver.meter
    try:
        begin(driver, start)
        if plan.follow_up:
            design = design_of(plan.method, plan.options)
            walkers = plan.options.get("walkers", 1)
            driver.follower = Follower(driver, design, plan.follow_up, walkers)
        if plan.enough:
            _look_now_and_then(driver, plan)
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


def _look_now_and_then(driver: Driver, plan: Plan) -> None:
    """The meter gets its calls in instalments, and the crawl so far is judged after each."""
    meter, most, crawl = driver.meter, int(driver.meter["max_calls"]), weakref.ref(driver)

    def top_up() -> bool:
        calls, driver = int(meter["calls"]), crawl()
        assert driver is not None
        assert plan.enough is not None
        if calls >= most or meter["explored"] >= meter["max_explored"]:
            return False
        driver.top_up = None  # judging it must not pay for anything
        if plan.enough(Crawl(driver, plan, "running")):
            raise Stop("precise")
        meter["max_calls"], driver.top_up = min(calls + calls // 4, most), top_up
        return True

    meter["max_calls"], driver.top_up = min(max(_FIRST_LOOK, int(meter["calls"])), most), top_up
