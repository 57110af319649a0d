"""Which crawl a question needs."""

from collections.abc import Collection

from netsonde.crawl.goals import GOALS
from netsonde.crawl.pair_sampling import ALL_PROBES, PROBES, PairPlan
from netsonde.designs.base import Design
from netsonde.designs.pairs import PICKED
from netsonde.estimators.questions import Question
from netsonde.sources.base import Source

BUDGETS = {"seconds", "calls", "nodes", "enough"}


def default_method(question: Question, source: Source, given: Collection[str]) -> str:
    if source.has_groups and question.of_single_nodes:
        return "rwt_vsa" if source.api.random_groups and "start" not in given else "rwt_rwa"
    if question.size:
        return "psrw" if question.size == 5 else "nbrw"
    # Each search should count as much as any other, so the walk is to visit all nodes alike.
    if question.pairs == "all" and question.kind.searches:
        return "mhrw"
    # Jumps break up two-step paths, and bring parts of the crawl together that should be far apart.
    far_apart = question.pairs in ("all", "two_hop") or question.kind.is_count
    far_apart &= not question.lengths_suffice(source.directed)
    return "nbrw" if far_apart or BUDGETS.isdisjoint(given) else GOALS["estimates"]


def pair_plan_for(question: Question, design: Design) -> PairPlan | None:
    if question.size == 4 and not design.subgraph_size:
        return PairPlan("two_hop", ALL_PROBES if question.needs_attributes else PROBES)
    function = (
        question.statistic if callable(question.statistic) and question.paid_measure else None
    )
    if question.kind.of == "pairs" and (question.pairs != "all" or question.paid_measure):
        return PairPlan(str(question.pairs), question.paid_measure, function=function)
    sizing = question.kind.is_count and design.one_hop != PICKED
    return PairPlan("one_hop") if question.kind.of == "edges" or sizing else None
