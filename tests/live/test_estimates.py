"""Estimates through the connectors, where what a crawl pays for could bias them."""

import datetime as dt
import json
import random
import shutil
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
import pytest

import netsonde as ns
from netsonde.strategies.registry import CRAWLERS

from support.fakes import Bluesky, Gitea, GitHub, Mastodon, follows, numbered_edges
from support.mirror import Mirror

OPTED_OUT = {"labels": [{"val": "!no-unauthenticated"}]}
BIO = pl.col("description").str.len_chars()
STORES = Path(__file__).parents[1] / "crawl" / "stores"


@cache
def network(accounts):
    return nx.DiGraph(follows(accounts))


def mean(values):
    return np.mean(list(values))


def popular(row):
    return row["followers_count"] > 9


def covers(result, truth):
    return result.reliable and result.low <= truth <= result.high


def federation(serve, edges):
    home, other = serve(Mastodon, edges), serve(Mastodon, edges)
    other.homes, other.extra = home.homes, home.extra
    home.homes.update({number: other.url for number in home.handles if number % 2 == 0})
    return home


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "method"),
    [*((Bluesky, m) for m in ("frugal", "nbrw", "mhrw")), (GitHub, "frugal"), (GitHub, "uvs")],
)
def test_every_account_that_carries_weight_has_its_profile(serve, kind, method):
    graph = network(3000)
    fake = serve(kind, graph.edges)
    fake.extra.update({n: {"followersCount": d + 1} for n, d in graph.in_degree if n % 3 == 0})
    start = None if method == "uvs" else "u1"
    crawl = ns.sample(fake.connect(), method, start, calls=1200, seed=1)
    result = ns.estimate(crawl.store, "mean", attribute="followers_count")
    assert covers(result, mean(dict(graph.in_degree).values()) + (kind is Bluesky) / 3)
    assert result.missing == 0
    weights = crawl.weights.join(crawl.graph.nodes, "id")
    assert (weights["weight"] * weights["followers_count"]).sum() == pytest.approx(result.value)
    assert weights["followers_count"].null_count() == 0
    if method == "nbrw":
        lookups = sum(request.kind == "lookup" for request in crawl.requests)
        assert lookups < 1.5 * crawl.steps / 25


@pytest.mark.parametrize("statistic", ["homophily", "assortativity"])
def test_both_ends_of_every_pair_have_their_profiles(serve, statistic):
    fake = serve(Bluesky, network(3000).edges)
    asked = {"attribute": pl.col("followers_count") > 1, "missing": "error"}
    for calls in 330, 370:
        result = ns.estimate(fake.connect(), statistic, start="u1", calls=calls, seed=1, **asked)
        assert result.missing == 0 < result.samples


def test_profiles_leave_the_path_as_it_is_and_a_resumed_crawl_makes_the_same(serve):
    fake = serve(Bluesky, network(3000).edges)
    crawl = {"source": fake.connect(), "method": "nbrw", "start": "u1", "seed": 1}
    unbroken = ns.sample(**crawl, calls=300)
    bare = ns.sample(**crawl, steps=unbroken.steps, profiles=False)
    assert bare.trace.equals(unbroken.trace)
    assert all(request.kind == "list" for request in bare.requests)
    store = ns.sample(**crawl, calls=1).store
    for calls in [*range(15, 45), 300]:
        resumed = ns.resume(store, calls=calls)
    assert resumed.requests == unbroken.requests
    assert ns.open_crawl(store).weights.equals(unbroken.weights)


@pytest.mark.parametrize("method", ["frugal", "nbrw"])
def test_a_store_without_profiles_is_refused_with_the_command_that_fetches_them(
    serve, command, method
):
    graph = network(3000)
    fake = serve(Bluesky, graph.edges)
    fake.extra.update({n: {"followersCount": d + 1} for n, d in graph.in_degree})
    first = ns.sample(fake.connect(), method, "u1", calls=900, seed=1, profiles=False, store="c.db")
    line = "estimate c.db mean --attribute followers_count --json"
    for refused in line, "estimate c.db mean_degree --where posts_count=3":
        status, _, notes = command(refused)
        assert (status, "netsonde resume c.db --only-profiles" in notes) == (2, True)
    for asked in {"attribute": pl.sum_horizontal(pl.col("^follow.*$"))}, {"where": popular}:
        with pytest.raises(ns.InputError, match="only_profiles"):
            ns.estimate(first, "mean", **{"attribute": "degree"} | asked)
    assert ns.estimate(first, "mean_degree", where=lambda row: row["handle"] < "u5").reliable

    assert command("resume c.db --only-profiles")[0] == 0
    result, crawl = json.loads(command(line)[1]), ns.open_crawl("c.db")
    assert result["low"] < mean(dict(graph.in_degree).values()) + 1 < result["high"]
    assert crawl.trace.equals(first.trace)
    assert crawl.calls - first.calls <= first.num_explored / 25 + 2
    longer = ns.resume("c.db", calls=1100)
    assert longer.trace.head(first.steps).equals(first.trace)
    assert ns.estimate(longer, "mean", attribute="followers_count").missing == 0


def test_an_attribute_that_only_a_functions_look_ups_give():
    graph = nx.barabasi_albert_graph(4000, 2, seed=1)
    mirror = Mirror(ns.as_graph(graph), ns.Api(10, lookup_batch=25))

    def fetch(request):
        page = mirror(request)
        if request.kind == "list":
            return page
        degrees = {node: degree + 1 for node, degree in page.degrees.items()}
        return ns.Page(page.neighbors, degrees=degrees, attributes=[{"x": 1}] * len(degrees))

    source, asked = ns.from_function(fetch, mirror.api), {"start": 5, "calls": 900, "seed": 1}
    assert ns.estimate(source, "mean", attribute="x", **asked).missing == 0
    with pytest.raises(ns.InputError, match=r"did not look up .* profiles=True"):
        ns.estimate(ns.sample(source, "frugal", **asked), "mean", attribute="x")


def test_the_bios_of_remote_accounts_are_not_missing(serve):
    leaves = [(leaf, leaf - 4000) for leaf in range(5000, 6500)]
    fake = federation(serve, [*network(3000).edges, *leaves])
    fake.extra.update({n: {"note": "leaf" if n > 4000 else ""} for n in fake.handles})
    crawl = ns.sample(fake.connect(), start="u1", goal="estimates", calls=1200, seed=1)
    result = ns.estimate(crawl, "mean", attribute=pl.col("description") == "leaf")
    assert result.missing == 0
    assert covers(result, 1 / 3)


@pytest.mark.parametrize("field", ["followers_count", "following_count"])
def test_counts_of_zero_beside_readable_lists(serve, field):
    graph = network(3000)
    fake = serve(Mastodon, graph.edges)
    fake.extra.update({number: {field: 0} for number in graph if number % 5 == 0})
    result = ns.estimate(fake.connect(), "mean_degree", start="u1", calls=1500, seed=1)
    assert covers(result, 2 * graph.size() / 3000)


def test_a_hidden_count_is_no_number(serve):
    graph = network(40)
    fake = serve(Mastodon, graph.edges)
    hiding = [number for number, count in graph.in_degree if count and number % 4 == 0]
    fake.extra.update({number: {"followers_count": -1} for number in hiding})
    result = ns.estimate(fake.connect(), "mean", attribute="followers_count", start="u1", calls=999)
    assert result.value == pytest.approx(mean(d for n, d in graph.in_degree if n not in hiding))
    assert result.missing == pytest.approx(len(hiding) / 40)


def opted_out(serve, accounts):
    graph = network(accounts)
    fake, out = serve(Bluesky, graph.edges), {n for n in graph if n % 4 == 0}
    fake.extra.update(dict.fromkeys(out, OPTED_OUT))
    public = graph.subgraph(set(graph) - out)
    return fake, public.subgraph(nx.node_connected_component(public.to_undirected(), 1))


def test_accounts_that_opted_out_count_in_degrees_and_their_share_is_given(serve, tmp_path):
    fake, reached = opted_out(serve, 3000)
    result = ns.estimate(fake.connect(), "mean_degree", start="u1", calls=1500, seed=1)
    assert covers(result, mean(network(3000).degree[node] for node in reached))
    assert result.low > mean(dict(reached.degree).values())
    share = result.population.partition("opted out: ")[2].partition("or ")[2].partition("%")[0]
    assert float(share) == pytest.approx(25, abs=2)
    page = ns.write_report(result.crawl.store, tmp_path / "report.html").read_text()
    assert f"{share}% of the accounts met) were left out" in page


@pytest.mark.parametrize("statistic", ["mean_degree", "reciprocity", "clustering", "num_edges"])
def test_they_count_as_private_accounts_do(serve, statistic):
    fake, _ = opted_out(serve, 200)
    graph = ns.as_graph(network(200))
    mirror = Mirror(graph, ns.Api(100), dict.fromkeys(range(4, 201, 4), "private"))
    private = ns.estimate(mirror.source, statistic, start=1, calls=9999, seed=1)
    live = ns.estimate(fake.connect(), statistic, start="u1", calls=9999, seed=1)
    assert live.exact
    assert live.value == pytest.approx(private.value)


@pytest.mark.parametrize("method", CRAWLERS)
def test_no_part_of_a_result_shows_an_account_that_opted_out(serve, method):
    fake, reached = opted_out(serve, 40)
    crawl = ns.open_crawl(ns.sample(fake.connect(), method, "u1", calls=40, seed=1).store)
    ids = crawl.graph.nodes["id"]
    assert set(map(fake.number, ids)) <= set(reached)
    assert numbered_edges(crawl, fake) <= set(reached.edges)
    assert (crawl.num_nodes, crawl.num_edges) == (len(ids), crawl.graph.num_edges)
    assert crawl.nodes["id"].equals(ids)
    assert sum(crawl.statuses.values()) == len(ids)
    for part in crawl.trace, crawl.selection.nodes, crawl.graph_after(5).nodes:
        assert set(part["id"]) <= set(ids)
    assert all(node in ids for request in crawl.requests for node in request.nodes)
    assert crawl.opted_out
    assert b'"did:plc:4"' not in crawl.store.read_bytes()


def test_own_code_and_coded_attributes_never_meet_one(serve):
    fake, reached = opted_out(serve, 40)

    def search(crawler):
        assert len(crawler.neighbors("did:plc:1")) == reached.degree[1]
        assert crawler.degree("did:plc:1") == network(40).degree[1]
        assert crawler.edges(reached.degree[1] - 1) == crawler.edges()[-1:] != []

    ns.sample(fake.connect(), search, "u1")
    crawl = ns.sample(fake.connect(), "nbrw", "u1", seed=1)
    coded = pl.DataFrame({"id": [f"did:plc:{n}" for n in reached], "x": list(reached)})
    asked = {"attribute": "x", "attributes": coded, "where": lambda row: row["id"][-1] != "3"}
    truth = mean(n for n in reached if n % 10 != 3)
    assert ns.estimate(crawl, "mean", **asked).value == pytest.approx(truth)


@pytest.mark.parametrize("found_by", ["its list", "another list", "a look-up"])
def test_an_account_that_opts_out_later_is_erased_from_the_store(serve, found_by):
    fake = serve(Bluesky, [(1, 2), (1, 3), (2, 3)] if found_by != "its list" else [(1, 3)])
    fake.extra[3] = {"description": "a private matter"}
    method = "nbrw" if found_by == "a look-up" else "bfs"
    budget = {"calls": 6} if found_by == "a look-up" else {"nodes": 1}
    first = ns.sample(fake.connect(), method, "u1", seed=1, **budget)
    assert b"a private matter" in first.store.read_bytes()
    fake.extra[3] |= OPTED_OUT
    for crawl in ns.resume(first.store, nodes=9, calls=99), ns.open_crawl(first.store):
        assert (crawl.opted_out, crawl.graph.nodes["description"].count()) == (1, 0)
    assert not any(b"a private matter" in file.read_bytes() for file in Path().iterdir())


def test_another_server_does_not_bring_back_an_account_that_opted_out(serve):
    fake = federation(serve, [(1, 2), (1, 3), (3, 2)])
    fake.extra[2] = {"noindex": True}
    account = fake.account
    fake.account = lambda number: account(number) | {"noindex": None}
    crawl = ns.sample(fake.connect(), "bfs", "u1")
    assert (crawl.statuses["opted_out"], crawl.graph.nodes["handle"][1]) == (1, None)
    assert crawl.nodes["out_listed"].to_list() == [2, None, 1]
    assert b"u2@" not in crawl.store.read_bytes()


def test_an_account_that_turns_private_keeps_only_its_handle(serve):
    fake = serve(Gitea, [(1, 2)])
    fake.extra[2] = {"description": "a private matter"}
    first = ns.sample(fake.connect(), "bfs", "u1", nodes=1)
    fake.extra[2]["visibility"] = "private"
    for crawl in ns.resume(first.store, nodes=9), ns.open_crawl(first.store):
        assert crawl.graph.nodes["handle", "description"].row(1) == ("u2", None)
    assert b"a private matter" not in first.store.read_bytes()


def test_a_store_of_format_1_withholds_the_bios_of_unread_remote_accounts(serve):
    shutil.copyfile(STORES / "format-1-federation.db", "c.db")
    nodes = ns.open_crawl("c.db").graph.nodes
    assert nodes["description"].to_list() == ["bio 1", None, "bio 3"]


def test_a_store_of_format_1_that_dropped_them_says_so(serve):
    shutil.copyfile(STORES / "format-1-opt-outs.db", "c.db")
    crawl = ns.open_crawl("c.db")
    assert "degrees are too low" in ns.estimate(crawl, "mean_degree").reason
    assert ns.estimate(crawl, "mean", attribute=pl.col("handle") < "u2").reliable
    with pytest.raises(ns.InputError, match="--only-profiles"):
        ns.estimate(crawl, "mean", attribute="followers_count")


@pytest.mark.parametrize(
    ("kind", "field", "listed"),
    [
        (Bluesky, "followersCount", 100),
        (GitHub, "followers", 100),
        (Mastodon, "followers_count", 80),
    ],
)
@pytest.mark.parametrize(("more", "status"), [(150, "incomplete"), (4, "explored")])
def test_a_list_that_ends_on_a_full_page_far_below_its_count(
    serve, kind, field, listed, more, status
):
    fake = serve(kind, [(number, 1) for number in range(2, listed + 2)])
    fake.extra[1] = {field: listed + more}
    result = ns.estimate(fake.connect(), "num_nodes", start="u2", calls=999, seed=1)
    assert result.crawl.nodes["status"][1] == status
    assert result.reliable == (result.value == listed + 1) == (status == "explored")
    assert result.crawl.calls + result.crawl.extra_calls == len(fake.calls)


def test_a_cut_off_list_whose_last_page_was_filtered(serve):
    fake = serve(Bluesky, [(number, 1) for number in range(2, 102)])
    fake.extra[1], fake.unlisted = {"followersCount": 250}, {5}
    assert ns.sample(fake.connect(), "bfs", "u1", calls=2).statuses["incomplete"] == 1


def test_homophily_of_a_crawl_that_was_made_for_any_estimate(serve):
    graph = network(3000)
    fake = serve(Bluesky, graph.edges)
    fake.extra.update({n: {"followersCount": d + 1} for n, d in graph.in_degree})
    crawl = ns.sample(fake.connect(), start="u1", goal="estimates", calls=1500, seed=1)
    truth = mean((u < 300) == (v < 300) for u, v in graph.to_undirected().edges)
    early = pl.col("handle").str.slice(1).cast(int) < 300
    assert covers(ns.estimate(crawl, "homophily", attribute=early), truth)


@pytest.mark.parametrize("calls", [1400, 99_999])
def test_a_network_that_changed_between_two_runs(serve, calls):
    fake, rng = serve(Bluesky, network(600).edges), random.Random(1)
    first = ns.sample(fake.connect(), "nbrw", "u1", calls=500, seed=1)
    for source, target in rng.sample(sorted(network(600).edges), 600):
        fake.lists[source, "out"].remove(target)
        fake.lists[target, "in"].remove(source)
    crawl = ns.resume(first.store, calls=calls)
    assert "The network changed" in ns.estimate(crawl, "mean_degree").reason


@pytest.mark.parametrize(
    "within",
    [
        pl.col("description").str.contains("x").fill_null(False),
        pl.col("created_at").dt.year() == 2024,
        pl.col("created_at") > dt.date(2024, 1, 1),
        pl.col("posts_count") > 0,
        lambda row: (row.get("posts_count") or 0) > 0,
        {"posts_count": 3},
        {"created_at": "2024-11-05T10:00:00.000Z"},
        pl.sum_horizontal(pl.col("^posts.*$", "followers_count")) > 2,
        lambda row: "x" in (row["description"] or ""),
        lambda row: "description" in row and "x" in row["description"],
        lambda row: {**row}["posts_count"] == 3,
        lambda row: row["posts_count"] > 0 and "x" in row.get("description", ""),
    ],
)
def test_a_filter_sees_each_attribute_with_its_type_whichever_call_brings_it(serve, within):
    fake = serve(Bluesky, [(1, 2), (1, 3), (2, 4), (3, 5), (2, 6), (6, 7)])
    inside = {"description": "x", "createdAt": "2024-11-05T10:00:00.000Z"}
    fake.extra.update(dict.fromkeys([1, 2, 6], inside))
    profile = fake.profile
    posts = lambda n: {"postsCount": 3 * (n in fake.extra)}  # noqa: E731
    fake.profile = lambda n, detailed=False: profile(n, detailed) | (posts(n) if detailed else {})
    crawl = ns.sample(fake.connect(), "bfs", "u1", within=within)
    assert list(map(fake.number, crawl.explored)) == [1, 2, 6]
    assert crawl.calls + crawl.extra_calls == len(fake.calls)
    assert crawl.graph.nodes["created_at"][0] == dt.datetime(2024, 11, 5, 10, tzinfo=dt.UTC)
    for name in "g.graphml", "g.gexf", "g.gml", "g.csv", "g.parquet":
        assert ns.read_graph(crawl.write(name)[0]).num_edges == crawl.num_edges


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (pl.col("created_at").str.contains("2024"), "cannot be applied"),
        (BIO.mean() <= BIO, "one node at a time"),
        (pl.col("posts_count") > pl.col("posts_count").mean(), "one node at a time"),
    ],
)
@pytest.mark.parametrize("name", ["where", "within"])
def test_a_condition_that_cannot_work_costs_no_call(serve, name, condition, message):
    fake = serve(Bluesky, follows())
    with pytest.raises(ns.InputError, match=message):
        ns.estimate(fake.connect(), "mean_degree", start="u1", calls=9, **{name: condition})
    assert not fake.calls


def test_a_filter_on_an_attribute_that_the_service_lacks_is_refused(serve):
    with pytest.raises(ns.InputError, match="Unknown attribute 'bio'"):
        ns.sample(serve(Bluesky, follows()).connect(), "bfs", "u1", within={"bio": "x"})


def test_a_filter_on_an_undeclared_attribute_that_a_whole_page_lacks():
    friends, bios = {1: [2], 2: [1, 3], 3: [2]}, {1: {"bio": "x"}, 2: {"bio": "x"}, 3: {}}
    source = ns.from_function(lambda request: ns.Page(friends[request.node], attributes=bios))
    crawl = ns.sample(source, "bfs", 1, within=pl.col("bio").str.contains("x"))
    assert crawl.explored == [1, 2]
