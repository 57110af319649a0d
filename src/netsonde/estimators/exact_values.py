"""`exact`: the true value, from the whole graph."""

from dataclasses import replace
from typing import Any

import numpy as np

from netsonde.crawl.starts import listed_ids
from netsonde.crawl.whole_graph import read_whole
from netsonde.errors import InputError
from netsonde.estimators import populations
from netsonde.estimators.answers import Answerer
from netsonde.estimators.census import Census
from netsonde.estimators.exports import as_whole_network
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.estimators.questions import Question, Statistic
from netsonde.estimators.result import Estimate
from netsonde.sources.scope import Within
from netsonde.sources.simulator import Simulator


def exact(
    graph: object,
    statistic: Statistic,
    *,
    start: object = None,
    max_list: int | None = None,
    within: Within | None = None,
    **asked: Any,
) -> Estimate:
    """The value that `estimate` tends to. It takes the same arguments of the question.

    Args:
        graph: A graph, or a simulator, whose unreadable accounts are then left out.
        start: Describe only the nodes that a walk from here can reach.
        max_list, within: Leave out the nodes that a crawl with these would.
    """
    source = as_whole_network(graph)
    if not isinstance(source, Simulator):
        raise InputError("exact needs the whole graph. For any other source, use estimate.")
    for name in asked.keys() - Question.__dataclass_fields__.keys():
        raise InputError(f"exact draws no sample, so it takes no {name}.")
    question = Question(statistic, **asked)
    known = ObservedGraph(read_whole(source, max_list, within))
    population = known.readable
    if start is not None:
        rows = [source.graph.row_of(node) for node in listed_ids(start, known.view.session)]
        population = populations.reached_from(known, np.array(rows))
    count = int(population.sum())
    whom = "all {}" if start is None else "the {} that can be reached from the start"
    words = populations.described(known.view, whom, count)
    census = Census(known, population)
    result = Answerer(question, census, None, None).answer(words)
    return replace(result, samples=census.pairs_counted if question.pairs else count)
