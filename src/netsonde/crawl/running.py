"""Taking a driver from its starts to the end of its crawl."""

import numpy as np

from netsonde.crawl.custom import Crawler
from netsonde.crawl.driver import Driver
from netsonde.crawl.pair_sampling import PairSampler
from netsonde.crawl.plan import Plan
from netsonde.crawl.profiles import ProfileReader
from netsonde.crawl.result import Crawl
from netsonde.crawl.starts import begin
from netsonde.sources.base import Stop

_FIRST_LOOK = 200


def run(driver: Driver, plan: Plan, start: object) -> str:
    """Run a crawl to its end, and return the reason why it stopped."""
    strategy, counters = plan.strategy, driver.counters
    reader = ProfileReader(driver.source.api.lookup_batch) if plan.profiles else None
    try:
        begin(driver, start)
        if plan.pair_plan and plan.design:
            driver.rounds.append(PairSampler(driver, plan.design, plan.pair_plan))
        if reader:
            driver.rounds.append(reader)
        if plan.enough:
            _Instalments(driver, plan)
        if plan.function:
            rng = np.random.default_rng(driver.config.user_seed)
            plan.function(Crawler(driver, rng), **plan.options)
        elif len(driver.starts) or not strategy.random_starts(driver.source):
            driver.run_strategy()
        left = counters["finalized"] < counters["nodes"]
        reason = "finished" if left and strategy.may_leave_nodes() else "exhausted"
    except Stop as stop:
        reason = stop.reason
    if reader and reader in driver.rounds and reason != "departed":
        try:
            reader.read(driver)
        except Stop as stop:
            reason = reason if reason == "precise" else stop.reason
    return "budget" if counters["explored"] >= plan.budget.max_explored else reason


class _Instalments:
    """A budget that is granted a part at a time, with the crawl judged after each."""

    def __init__(self, driver: Driver, plan: Plan) -> None:
        self._plan, self._most = plan, int(driver.counters["max_calls"])
        self._grant(driver, max(_FIRST_LOOK, int(driver.counters["calls"])))

    def _grant(self, driver: Driver, calls: int) -> None:
        driver.counters["max_calls"], driver.top_up = min(calls, self._most), self._look

    def _look(self, driver: Driver) -> bool:
        plan, calls = self._plan, int(driver.counters["calls"])
        if calls >= self._most or driver.counters["explored"] >= driver.counters["max_explored"]:
            return False
        driver.top_up = None  # judging it must not pay for anything
        if plan.enough and plan.enough(Crawl(driver, plan, "running")):
            raise Stop("precise")
        self._grant(driver, calls + calls // 4)
        return True
