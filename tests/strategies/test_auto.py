"""`auto`, against scoring every node afresh from the pages that it asked for."""

import math
from collections import Counter, defaultdict
from statistics import fmean, pstdev

import networkx as nx
import numpy as np
import pytest

import netsonde as ns
from netsonde.strategies.aims import AIMS, Aim, Coefficients

from support.mirror import Mirror
from support.networks import social

PAGE = 3
API = ns.Api(page_size=PAGE)


class Literal:
    def __init__(self, graph, aim, start):
        self.lists, self.aim = Mirror(graph, API).lists, np.array(aim)
        self.sample = nx.empty_graph([start])
        self.shown, self.read = defaultdict(list), defaultdict(list)
        self.time = self.reviewed_at = self.unfinished = 0

    def is_open(self, node):
        return PAGE * len(self.read[node]) < len(self.lists[node, "out"])

    def take(self, node):
        page = [other for other, _ in self.lists[node, "out"][PAGE * len(self.read[node]) :][:PAGE]]
        overlap = fmean(other in self.sample for other in page)
        self.time += 1
        self.latest = [other for other in page if not self.sample.has_edge(node, other)]
        self.sample.add_edges_from((node, other) for other in page)
        self.read[node].append((self.time, overlap))
        self.unfinished += self.is_open(node)
        for other in self.latest:
            self.shown[other].append((self.time, math.log(self.sample.degree[node]), overlap))
        if self.time > 1.2 * self.reviewed_at:
            fames = [math.log(degree) for each, degree in self.sample.degree if self.read[each]]
            edges = self.sample.size()
            cycles = (edges - len(self.sample) + 1) / (edges + 1)
            measures = [1, self.unfinished / self.time, min(pstdev(fames), 1.5), cycles]
            self.weights = Coefficients(*(measures @ self.aim))
            self.reviewed_at, self.mean_log_degree = self.time, fmean(fames)

    def score(self, node):
        times, fames, overlaps = zip(*self.shown[node] or [(0, 0, 0)], strict=True)
        parent_degree, read = fmean(fames) - self.mean_log_degree, self.read[node]
        if read:
            terms = Coefficients(
                begun=1,
                begun_parent_degree=parent_degree,
                begun_recency=math.log(max(times[-1], read[-1][0]) / self.reviewed_at),
                repeats=math.log(1 + self.sample.degree[node] - PAGE * len(read)),
                pages=math.log(len(read)),
                own_overlap=read[-1][1],
            )
        else:
            terms = Coefficients(
                times_seen=math.log(len(times)),
                seen_again=len(times) > 1,
                parent_degree=parent_degree,
                overlap=fmean(overlaps),
                recency=math.log(times[-1] / self.reviewed_at),
                youth=math.log(times[0] / self.reviewed_at),
            )
        return np.dot(terms, self.weights) + max(self.weights.follow, 0) * (node in self.latest)


@pytest.mark.parametrize("seed", range(6))
def test_each_page_is_of_the_highest_score_when_luck_is_negligible(seed, monkeypatch):
    weights = 1e9 * np.random.default_rng(seed).normal(size=(4, len(Coefficients._fields)))
    monkeypatch.setitem(AIMS, "structure", Aim(*(Coefficients(*row) for row in weights)))
    graph = ns.as_graph(nx.powerlaw_cluster_graph(60, 3, 0.5, seed))
    start = 59  # the newest node, whose list is one page
    first, *rest = ns.sample(ns.simulate(graph, API), "auto", start, seed=seed).requests
    literal = Literal(graph, weights, start)
    literal.take(first.node)
    for request in rest:
        scores = {node: literal.score(node) for node in literal.sample if literal.is_open(node)}
        assert scores[request.node] > max(scores.values()) - 100
        literal.take(request.node)
    assert not any(map(literal.is_open, range(60)))


def test_a_draw_is_in_proportion_to_the_exponential_of_the_score(monkeypatch):
    monkeypatch.setitem(AIMS, "structure", Aim(Coefficients(begun=math.log(6))))
    source = ns.simulate(nx.star_graph(9), API)
    thirds = Counter(
        ns.sample(source, "auto", 1, calls=3, seed=seed).requests[2].node for seed in range(800)
    )
    # The hub's second page against the two new leaves of its first: 6 to 1 to 1.
    assert thirds.pop(0) == pytest.approx(600, abs=45)
    assert list(thirds.values()) == pytest.approx([100] * 2, abs=30)


@pytest.mark.parametrize("aim", AIMS)
@pytest.mark.parametrize("directed", [False, True])
def test_a_longer_crawl_extends_a_shorter_and_ends_with_every_page_read_once(aim, directed):
    source = ns.simulate(social(80, directed=directed), API)
    short, whole = (ns.sample(source, "auto", "n9", aim=aim, calls=n, seed=1) for n in (40, None))
    assert short.requests == whole.requests[:40]
    assert Counter(whole.requests) == Counter(ns.sample(source, "bfs", "n9").requests)
    assert whole.trace["id"].to_list() == whole.explored


@pytest.mark.parametrize(
    ("arguments", "method", "options"),
    [
        ({"method": "auto"}, "auto", {"aim": "structure"}),
        ({"goal": "centrality"}, "auto", {"aim": "centrality"}),
        ({"method": "auto", "goal": "neighborhood"}, "bfs", {}),
        ({"method": "auto", "goal": "estimates"}, "frugal", {"whole": True, "degrees_only": False}),
    ],
)
def test_goals(arguments, method, options):
    crawl = ns.sample(social(), calls=5, **arguments)
    assert (crawl.method, crawl.options) == (method, options)
