"""The chances of each hybrid method, solved from its rules on a small and awkward network."""

from collections import Counter, defaultdict
from itertools import product

import networkx as nx
import numpy as np
import pytest

import netsonde as ns

from support.mirror import Mirror

pytestmark = pytest.mark.slow

ALPHA, CAP, STEPS = 1.5, 5, 600_000
# Users 0-4 and 5-8 meet only in groups. 9 and 10 have no friend, 11 is private, and 12 has too
# many. 13 and 14 are out of reach. Groups are numbered like users.
FRIENDS = [
    (0, 1),
    (1, 0),
    (1, 2),
    (2, 0),
    (2, 3),
    (3, 4),
    (5, 6),
    (6, 7),
    (7, 8),
    (11, 4),
    (13, 14),
]
FRIENDS += [(12, user) for user in (0, 1, 3, 5, 6, 8)]
MEMBERS = {0: [0, 5, 9], 1: [0, 1, 11, 12], 2: [9, 10], 3: [7], 4: [0, 2, 5, 7]}
MEMBERS |= {5: [0, 1, 3, 6, 9, 10]}  # too large
MEMBERS |= {group: [2, 6] if group == 6 else [2] for group in range(6, 11)}  # 2 is in too many


class Network:
    """What can be read of it."""

    def __init__(self, directed, cap=CAP):
        graph = (nx.DiGraph if directed else nx.Graph)(FRIENDS)
        graph.add_nodes_from([9, 10])
        pairs = [(user, group) for group, users in MEMBERS.items() for user in users]
        draws = iter(np.random.default_rng(0).integers(0, len(MEMBERS), 10**5).tolist())
        api = ns.Api(2, random_groups=True)
        self.mirror = Mirror(ns.as_graph(graph), api, {11: "private"}, None, draws, pairs)
        lists = {key: [end for end, _ in ends] for key, ends in self.mirror.lists.items()}
        self.friends = {
            user: lists[user, "out"] + lists[user, "in"]
            for user in graph
            if user != 11 and max(len(lists[user, "out"]), len(lists[user, "in"])) <= cap
        }
        self.groups = {
            user: lists[user, "groups"] * (len(lists[user, "groups"]) <= cap)
            for user in self.friends
        }
        self.members = {group: users * (len(users) <= cap) for group, users in MEMBERS.items()}

        # The simulator takes millions of draws in a moment. Its seed makes 11 alone private.
        simulators = (
            ns.simulate(graph, api, groups=pairs, private=0.07, seed=seed) for seed in range(999)
        )
        self.simulator = next(
            each
            for each in simulators
            if each.graph.nodes["id"].filter(each.statuses > 0).to_list() == [11]
        )

    def landings(self, groups):
        """From a random one of those groups to a random member, or None if that fails."""
        for group in groups:
            for user in self.members[group] or [None]:
                chance = 1 / len(groups) / max(len(self.members[group]), 1)
                yield user if self.groups.get(user) else None, chance

    def steps(self, user, pull):
        for friend in self.friends[user]:
            yield friend if friend in self.friends else user, 1 / (len(self.friends[user]) + pull)

    def shares(self, user):
        return [1 / len(self.members[g]) for g in self.groups[user] if self.members[g]]


def stationary(moves, start):
    """Over the states that can be reached."""
    states, rows = [start], []
    for state in states:
        rows.append(defaultdict(float))
        for other, chance in moves(state):
            rows[-1][other] += chance
            states += [other] * (other not in states and chance > 0)
    matrix = np.array([[row[state] for state in states] for row in rows])
    assert matrix.sum(axis=1) == pytest.approx(1)
    equations = np.vstack([matrix.T - np.eye(len(states)), np.ones(len(states))])
    solution = np.linalg.lstsq(equations, np.eye(len(states) + 1)[-1])[0]
    return dict(zip(states, solution, strict=True))


def vsa(network):
    """Gives the long-run visits, and the chances that the docs claim."""
    visits = Counter()
    for group, users in network.members.items():
        visits.update(user for user in users if group in network.groups.get(user, ()))
    return visits, {user: len(network.shares(user)) for user in visits}


def rwt_vsa(network):
    def moves(user):
        pull = ALPHA * sum(network.shares(user))
        yield from network.steps(user, pull)
        for other, chance in network.landings(MEMBERS):
            jump = pull / (len(network.friends[user]) + pull)
            yield user if other is None else other, jump * chance

    visits = stationary(moves, 0)
    return visits, {u: len(network.friends[u]) + ALPHA * sum(network.shares(u)) for u in visits}


def rwt_rwa(network):
    def moves(state):
        user, second = state
        pull = ALPHA * bool(network.groups[user])
        yield from (((other, second), chance) for other, chance in network.steps(user, pull))
        jump = pull / (len(network.friends[user]) + pull)
        for other, chance in network.landings(network.groups[second]):
            odds = 0 if other is None else len(network.groups[second]) / len(network.groups[other])
            yield (other, user), jump * chance * min(odds, 1)
            yield (second, user), jump * chance * max(1 - odds, 0)

    visits = Counter()
    for (user, _), chance in stationary(moves, (0, 0)).items():
        visits[user] += chance
    return visits, {u: len(network.friends[u]) + ALPHA * bool(network.groups[u]) for u in visits}


def normalised(weights):
    return {key: weight / sum(weights.values()) for key, weight in weights.items()}


def crawl_by(chain, source, **more):
    options = {vsa: {}, rwt_vsa: {"alpha": ALPHA}, rwt_rwa: {"alpha": ALPHA, "start": 9}}[chain]
    return ns.sample(source, chain.__name__, seed=1, **options | more)


def weights_of(crawl):
    return dict(crawl.weights.group_by("id").sum().select("id", "weight").iter_rows())


@pytest.mark.parametrize(
    ("chain", "directed", "cap"), list(product([vsa, rwt_vsa, rwt_rwa], [False, True], [CAP, None]))
)
def test_visits_follow_the_solved_chain_and_weights_undo_them(chain, directed, cap):
    network = Network(directed, cap or 99)
    visits, claimed = chain(network)
    assert normalised(visits) == pytest.approx(normalised(claimed), abs=1e-10)
    if cap:
        assert set(visits) == ({0, 1, 5, 6, 7, 9, 10} if chain is vsa else set(range(11)))

    crawl = crawl_by(chain, network.simulator, steps=STEPS, max_list=cap)
    seen = dict(crawl.trace["id"].value_counts().iter_rows())
    assert normalised(seen) == pytest.approx(normalised(visits), rel=0.05)
    assert weights_of(crawl) == pytest.approx(dict.fromkeys(visits, 1 / len(visits)), rel=0.05)

    degrees = [len(network.friends[user]) for user in visits]
    assert ns.estimate(crawl, "mean_degree").value == pytest.approx(np.mean(degrees), rel=0.015)
    table = ns.estimate(crawl, "degree_distribution").table
    shares = {value: share for value, share in table[:, :2].iter_rows() if share}
    assert shares == pytest.approx(normalised(Counter(degrees)), rel=0.05)


@pytest.mark.parametrize("chain", [vsa, rwt_vsa, rwt_rwa])
def test_private_groups_and_one_sided_memberships_leave_the_weights_right(chain):
    network = Network(directed=False, cap=99)
    lists = network.mirror.lists
    del lists[5, "members"]
    lists[0, "members"].remove((9, None))
    lists[7, "groups"].remove((4, None))
    lists[2, "members"] *= 2
    steps = STEPS if chain is rwt_rwa else 100_000
    crawl = crawl_by(chain, network.mirror.source, steps=steps)
    # 9 and 10 now have only each other.
    reached = {
        vsa: {0, 1, 2, 5, 6, 7, 9, 10, 12},
        rwt_vsa: {*range(11), 12},
        rwt_rwa: {9, 10},
    }[chain]
    assert weights_of(crawl) == pytest.approx(dict.fromkeys(reached, 1 / len(reached)), rel=0.1)
    if chain is rwt_rwa:
        weights = weights_of(crawl_by(chain, network.mirror.source, steps=steps, start=0))
        assert weights == pytest.approx(dict.fromkeys([*range(9), 12], 0.1), rel=0.05)
