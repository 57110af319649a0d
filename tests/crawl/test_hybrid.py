"""Sources with groups, and crawls through them."""

import json
import math
import random
from collections import Counter
from dataclasses import replace

import networkx as nx
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import netsonde as ns
from netsonde.pages import codes
from netsonde.strategies.registry import HYBRID

from support.mirror import Mirror
from support.networks import edge_set, imperfect, social

API = ns.Api(4, random_groups=True)
every_method = pytest.mark.parametrize("method", HYBRID)


def memberships(users=120, seed=0):
    """Groups have the ids of users, and the last few users have no friend."""
    rng = random.Random(seed)
    groups = [rng.sample(range(users + 5), rng.choice([1, 2, 3, 14])) for _ in range(users // 3)]
    return [(f"n{user}", f"n{group}") for group, some in enumerate(groups) for user in some]


def source(api=API, **more):
    return ns.simulate(social(), api, groups=memberships(), **more)


def groups_drawn(crawl):
    calls = crawl._pages.calls[: crawl.calls]
    return [crawl._group_ids[group] for group in calls["node"][calls["kind"] == codes.RANDOM]]


def assert_same(crawl, other):
    assert crawl.requests == other.requests
    assert crawl.stop_reason == other.stop_reason
    for table in "trace", "memberships", "nodes":
        assert getattr(crawl, table).equals(getattr(other, table))
    assert_frame_equal(crawl.weights, other.weights)


@pytest.mark.slow
@every_method
@settings(max_examples=40)
@given(
    api=st.builds(
        ns.Api,
        page_size=st.none() | st.integers(1, 8),
        paging=st.sampled_from(["cursor", "offset"]),
        reveals=st.sets(st.sampled_from(["total", "degree", "attributes"])),
        random_groups=st.just(True),
    ),
    seed=st.integers(0, 999),
    directed=st.booleans(),
    refused=st.sampled_from([0, 0.1]),
    limits=st.fixed_dictionaries(
        {"calls": st.integers(30, 900)},
        optional={"max_list": st.integers(6, 15), "within": st.just({"team": "a"})},
    ),
)
def test_simulator_and_function_get_the_same_requests(method, api, seed, directed, refused, limits):
    pairs, graph = memberships(50, seed), social(50, seed, directed, weighted=seed % 2)
    simulator = ns.simulate(graph, api, groups=pairs, private=refused, hidden_lists=refused)
    simulated = ns.sample(simulator, method, seed=seed, **limits)
    assume(simulated.steps)
    mirror = Mirror.of(simulator, [*groups_drawn(simulated)], pairs)
    crawl = ns.sample(mirror.source, method, simulated.start or None, seed=seed, **limits)
    assert_same(crawl, simulated)
    assert mirror.requests == crawl.requests
    assert crawl.calls == len(mirror.requests) <= limits["calls"]
    assert max(Counter(r for r in mirror.requests if r.kind == "list").values()) == 1


@every_method
def test_pages_are_charged_and_groups_stay_out_of_the_sample(method):
    pairs = [(user, f"group {group}") for user, group in memberships()]
    simulator = ns.simulate(social(), API, groups=pairs)
    crawl = ns.sample(simulator, method, calls=250, seed=1)
    assert (crawl.calls, crawl.seconds, crawl.stop_reason) == (250, 250, "budget")
    lists = Mirror.of(simulator, memberships=pairs).lists
    asked = [request for request in crawl.requests if request.kind == "list"]
    pages = Counter((request.node, request.which) for request in asked)
    del pages[asked[-1].node, asked[-1].which]
    assert pages == {key: max(math.ceil(len(lists[key]) / 4), 1) for key in pages}

    shown = {"out": set(), "groups": set(), "members": set()}
    for request in asked:
        page = lists[request.node, request.which][4 * request.page :][:4]
        shown[request.which] |= {(request.node, entry) for entry, _ in page}
    assert edge_set(crawl.graph) == set(map(frozenset, shown["out"]))
    seen = shown["groups"] | {(user, group) for group, user in shown["members"]}
    assert sorted(crawl.memberships.rows()) == sorted(seen)
    assert set(crawl.explored) <= set(crawl.graph.nodes["id"]) <= set(simulator.graph.nodes["id"])


@every_method
def test_budgets(method):
    first = ns.sample(source(), method, calls=150, seed=1)
    assert ns.sample(source(), method, calls=61, seed=1).requests == first.requests[:61]
    assert ns.sample(source(), method, nodes=9, seed=1).num_explored == 9
    assert ns.sample(source(), method, steps=5000, seed=1).steps == 5000
    assert ns.sample(source(), method, calls=0, seed=1).memberships.is_empty()


@pytest.mark.parametrize("method", ["rw", "bfs", "uvs"])
def test_other_methods_take_no_notice_of_groups(method):
    grouped = imperfect(social(), groups=memberships(115))
    crawls = [ns.sample(each, method, calls=200, seed=1) for each in (grouped, imperfect(social()))]
    assert crawls[0].requests == crawls[1].requests
    assert crawls[0].memberships.is_empty()


@every_method
@pytest.mark.parametrize("directed", [False, True])
def test_a_resumed_crawl_is_the_unbroken_one(method, directed, tmp_path):
    simulator = imperfect(social(directed=directed), API, groups=memberships())
    path = tmp_path / "crawl.db"
    ns.sample(simulator, method, calls=13, seed=3, max_list=13, store=path)
    for calls in 14, 15, 90, 300:
        resumed = ns.resume(path, simulator, calls=calls)
    whole = ns.sample(simulator, method, calls=300, seed=3, max_list=13)
    assert_same(resumed, whole)
    assert_same(ns.open_crawl(path), whole)
    assert ns.estimate(path, "mean_degree").value == ns.estimate(whole, "mean_degree").value
    with pytest.raises(ns.InputError, match="not the source"):
        ns.resume(path, imperfect(social(directed=directed), API, groups=memberships()[1:]))


def test_a_new_segment_finishes_a_list_that_the_old_one_began(tmp_path, monkeypatch):
    pairs = [
        (f"n{user}", group) for group in range(4) for user in range(25 * group, 25 * group + 40)
    ]
    simulator, path = ns.simulate(social(), API, groups=pairs), tmp_path / "crawl.db"
    assert ns.sample(simulator, "rwt_vsa", calls=5, seed=2, store=path).requests[-1].page == 3
    monkeypatch.setattr("netsonde.strategies.hybrid.walks.WalkWithDrawnGroups.version", 2)
    crawl = ns.resume(path, simulator, calls=10**4)
    assert groups_drawn(crawl)[0] != groups_drawn(crawl)[1]
    assert sorted(crawl.memberships.rows()) == sorted(pairs)
    for name, listing in zip(crawl._group_ids, crawl._pages.groups, strict=False):
        members = crawl.view.ids(crawl._pages.slots[listing["start"] :][: listing["size"]])
        assert members == [user for user, group in pairs if group == name]


@pytest.mark.parametrize(
    ("method", "users", "degrees"), [("vsa", 3, 9), ("rwt_vsa", 17, 70), ("rwt_rwa", 17, 70)]
)
def test_a_crawl_that_has_read_everything_is_exact(method, users, degrees):
    parts = nx.disjoint_union(nx.complete_graph(8), nx.path_graph(8))
    simulator = ns.simulate(parts, groups={0: "a", 9: ["a", "b"], 99: ["b"]})
    result = ns.estimate(simulator, "mean_degree", method=method, calls=10**4, seed=1)
    assert (result.exact, result.value) == (True, pytest.approx(degrees / users))
    assert f"the {users} nodes" in result.population


@every_method
def test_a_crawl_ends_when_no_group_can_be_read(method):
    simulator = ns.simulate(nx.path_graph(5), groups=dict.fromkeys(range(5), "all"))
    crawl = ns.sample(simulator, method, max_list=3, steps=50, seed=1)
    assert crawl.steps == 50 * (method == "rwt_rwa")
    result = ns.estimate(crawl, "mean_degree")
    assert not result.reliable
    assert "1 groups" in result.population


def test_estimate_chooses_the_walk_that_the_api_allows():
    def chosen(api, statistic, **asked):
        return ns.estimate(source(api), statistic, calls=200, seed=1, **asked).method

    assert chosen(API, "distribution", attribute="team") == "rwt_vsa"
    assert chosen(replace(API, random_groups=False), "mean_degree") == "rwt_rwa"
    assert chosen(API, "clustering") not in HYBRID


@every_method
def test_what_they_cannot_answer_is_refused(method):
    crawl = ns.sample(source(), method, calls=200, seed=1)
    for statistic in "num_nodes", "clustering", "distance", "motifs", "assortativity":
        for asked, budget in (crawl, {}), (source(), {"method": method, "calls": 9}):
            with pytest.raises(ns.InputError, match="through groups gives"):
                ns.estimate(asked, statistic, **budget)
    with pytest.raises(ns.InputError, match="source with groups"):
        ns.sample(social(), method, calls=9)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("vsa", {}, "random_groups=True"),
        ("rwt_vsa", {}, "random_groups=True"),
        ("rwt_rwa", {"alpha": 0}, "alpha must be"),
        ("rwt_rwa", {"start": ["n1", "n2"]}, "one start"),
    ],
)
def test_wrong_settings(method, options, message):
    with pytest.raises(ns.InputError, match=message):
        ns.sample(source("SPLL"), method, calls=9, **options)


def test_every_form_of_groups_means_the_same(tmp_path):
    rows = [(0, 0), (0, 1), (1, 0), (2, 2), (2, 0)]
    by_user = {0: [0, 1], 1: [0], 2: [2, 0]}
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, by_user, "clubs")
    table = pl.DataFrame([*rows, rows[0]], ["user", "group"], orient="row")
    table.write_csv(tmp_path / "named.csv")
    table.write_csv(tmp_path / "bare.txt", separator="\t", include_header=False)
    as_text = {str(user): groups for user, groups in by_user.items()}
    forms = rows, by_user, as_text, "clubs", table, table[:, ::-1], *tmp_path.iterdir()
    for form in forms:
        crawl = ns.sample(ns.simulate(graph, groups=form), "vsa", seed=1)
        assert sorted(crawl.memberships.rows()) == sorted(rows)


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ({}, "no memberships"),
        ("clubs", "no file and no attribute"),
        (7, "groups takes"),
        ([(0, 1, 2)], "groups takes"),
        ({0: [[1]]}, "groups takes"),
        (pl.DataFrame({"user": [0]}), "groups takes"),
        ([(0, None)], "without a group"),
        ([("chess", 0)], "user comes first"),
    ],
)
def test_wrong_groups(groups, message):
    with pytest.raises(ns.InputError, match=message):
        ns.simulate(nx.path_graph(4), groups=groups)


def test_the_commands_take_groups(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    social().write("friends.graphml")
    pl.DataFrame(memberships(), ["user", "group"], orient="row").write_csv("groups.csv")
    common = "--groups groups.csv --api SPLL --seed 1"
    command(f"sample friends.graphml {common} --method rwt_rwa --calls 40 --store crawl.db")
    command("resume crawl.db --calls 300")
    command("report crawl.db --out report.html")
    assert "through friendships and groups" in (tmp_path / "report.html").read_text()
    simulator = ns.simulate("friends.graphml", "SPLL", groups="groups.csv")
    assert_same(ns.open_crawl("crawl.db"), ns.sample(simulator, "rwt_rwa", calls=300, seed=1))
    printed = command(f"estimate friends.graphml mean_degree {common} --calls 300 --json")[1]
    expected = ns.estimate(simulator, "mean_degree", calls=300, seed=1)
    assert json.loads(printed)["value"] == expected.value


@every_method
def test_a_store_of_thousands_of_groups_with_the_ids_of_users(method, tmp_path):
    pairs = [(user, (user * step) % 3001) for user in range(1500) for step in (1, 7, 31)]
    pairs += [(0, group) for group in range(1200)]
    simulator = ns.simulate(nx.cycle_graph(1500), ns.Api(500, random_groups=True), groups=pairs)
    ns.sample(simulator, method, 0, calls=2500, seed=1, store=tmp_path / "crawl.db")
    whole = ns.sample(simulator, method, 0, calls=2500, seed=1)
    assert whole.memberships["group"].n_unique() > 1024
    assert_same(ns.open_crawl(tmp_path / "crawl.db"), whole)


@pytest.mark.parametrize(
    "text",
    [
        "group,user\n7,0\n7,1\n2,1\n",
        "Group_id;member\n7;0\n7;1\n2;1\n",
        "id,user_name,user_id,group_id\n1,al,0,7\n2,bo,1,7\n3,bo,1,2\n",
        "% bip unweighted\n0 7\n1 7\n1 2\n",
        "% sym unweighted\n0 7 1 1999\n1 7 1 2001\n1 2 1 2002\n",
    ],
)
def test_files_of_memberships(tmp_path, text):
    (tmp_path / "g.txt").write_text(text)
    source = ns.simulate(nx.path_graph(8), groups=tmp_path / "g.txt")
    assert set(ns.sample(source, "vsa", seed=1).memberships.rows()) == {(0, 7), (1, 7), (1, 2)}


def test_no_membership_is_lost_or_made_up(tmp_path):
    (tmp_path / "g.txt").write_text("0 a b c\n1 a\n2 b c\n3 d\n")
    with pytest.raises(ns.InputError, match="one user and one group"):
        ns.simulate(nx.path_graph(4), groups=tmp_path / "g.txt")
    source = ns.simulate(nx.path_graph(4), groups={0: 1, 1: 1, 2: float("nan"), 3: ""})
    assert set(ns.sample(source, "vsa", seed=1).memberships.rows()) == {(0, 1), (1, 1)}
