"""Each connector against a fake of its service."""

from collections import Counter

import polars as pl
import pytest
from scipy.stats import chisquare

import netsonde as ns
from netsonde.strategies.registry import CRAWLERS

from support import fakes
from support.fakes import (
    FAKES,
    FAULTS,
    Bluesky,
    Gitea,
    GitHub,
    Mastodon,
    OpenAlex,
    crawl_all,
    federation,
    follows,
    numbered_edges,
    statuses,
)
from support.server import Answer

every_service = pytest.mark.parametrize("kind", FAKES)


@every_service
@pytest.mark.parametrize(("hub", "most"), [(0, 1000), (130, 1000), (0, 1), (0, 3)])
def test_a_full_crawl_gives_exactly_the_graph(serve, kind, hub, most):
    """With pages clamped to one entry, every count is a multiple of the page size."""
    fake = serve(kind, edges := follows(hub=hub))
    fake.most = most
    crawl = crawl_all(fake)
    assert numbered_edges(crawl, fake) == set(edges)
    assert (crawl.statuses, crawl.stop_reason) == ({"explored": 40 + hub}, "exhausted")
    assert (crawl.calls + crawl.extra_calls, crawl.failures) == (len(fake.calls), 0)
    assert all(call.headers["user-agent"].startswith("netsonde/") for call in fake.calls)


@every_service
def test_a_list_of_exactly_two_full_pages(serve, kind):
    size = ns.simulate(ns.as_graph(fakes.nx.path_graph(2)), kind.name).api.page_size
    fake = serve(kind, [(number, 1) for number in range(2, 2 * size + 2)])
    crawl = crawl_all(fake, nodes=1, direction="in")
    assert (crawl.num_explored, crawl.num_edges) == (1, 2 * size)
    assert crawl.calls == 2 + (kind in (Mastodon, OpenAlex))


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Bluesky, Gitea, GitHub])
@pytest.mark.parametrize("method", CRAWLERS)
def test_a_rehearsal_makes_the_same_calls(serve, kind, method):
    fake = serve(kind, edges := follows(hub=110))
    graph = ns.as_graph(pl.DataFrame(edges, ["source", "target"], orient="row"), directed=True)
    options = {"walkers": 2} if method == "mrw" else {}
    rehearsal = ns.sample(ns.simulate(graph, kind.name), method, 1, calls=40, seed=1, **options)
    live = crawl_all(fake, method, calls=40, **options)
    assert [(r.kind, tuple(map(fake.number, r.nodes)), r.which, r.page) for r in live.requests] == [
        (r.kind, r.nodes, r.which, r.page) for r in rehearsal.requests
    ]


@every_service
@pytest.mark.parametrize(("direction", "edges"), [("out", {(1, 2), (2, 3)}), ("in", {(4, 1)})])
def test_one_direction(serve, kind, direction, edges):
    fake = serve(kind, [(1, 2), (2, 3), (4, 1), (5, 2)])
    assert numbered_edges(crawl_all(fake, direction=direction), fake) == edges


@every_service
def test_faults_change_nothing_but_the_time(serve, kind):
    fake = serve(kind, edges := follows())
    fake.most = 3
    faults = [*FAULTS.values(), Answer([], delay=0.5)]
    fake.fault = lambda call: faults.pop() if faults and len(fake.calls) % 7 == 0 else None
    crawl = ns.sample(fake.connect(timeout=0.3), "bfs", fake.start(1))
    assert not faults
    assert numbered_edges(crawl, fake) == set(edges)
    assert crawl.statuses == {"explored": 40}
    assert crawl.failures >= len(FAULTS) + 1


@every_service
def test_a_deleted_account_is_recorded_and_the_crawl_goes_on(serve, kind):
    fake = serve(kind, [(1, 2), (1, 3), (3, 4)])
    fake.gone.add(2)
    assert statuses(crawl_all(fake), fake) == {
        1: "explored",
        2: "gone",
        3: "explored",
        4: "explored",
    }


@every_service
def test_an_unknown_start_leaves_no_store(serve, kind, tmp_path):
    with pytest.raises(ns.InputError, match="cannot start: 'W99' is not"):
        ns.sample(serve(kind, [(1, 2)]).connect(), "bfs", "W99")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", [Bluesky, GitHub, Gitea, fakes.MediaWiki])
def test_a_renamed_account_keeps_its_id(serve, kind):
    fake = serve(kind, edges := [(1, 2), (2, 3)])
    first = crawl_all(fake, nodes=1)
    fake.handles[2] = "renamed"
    crawl = ns.resume(first.store, nodes=9)
    assert numbered_edges(crawl, fake) == set(edges)
    assert crawl.graph.nodes["handle"].to_list() == ["u1", "renamed", "u3"]


@pytest.mark.parametrize("kind", [Gitea, GitHub])
def test_a_freed_handle_is_not_mistaken_for_its_old_owner(serve, kind):
    fake = serve(kind, [(1, 2), (2, 3), (8, 9)])
    first = crawl_all(fake, nodes=1)
    fake.handles |= {2: "renamed", 8: "u2"}
    assert numbered_edges(ns.resume(first.store, nodes=9), fake) == {(1, 2), (2, 3)}


@pytest.mark.parametrize("kind", [Bluesky, Mastodon, GitHub, OpenAlex])
def test_a_batch_with_a_deleted_account(serve, kind):
    fake = serve(kind, [(1, 2), (1, 3), (3, 4)])

    def look(crawler):
        fake.gone.add(2)
        crawler.look_up(found := crawler.neighbors(crawler.starts[0]))
        assert [crawler.status(node) for node in found] == ["gone", "discovered"]
        assert crawler.degree(found[1]) == 2

    assert crawl_all(fake, look).stop_reason == "finished"


@pytest.mark.parametrize("kind", [GitHub, Gitea, fakes.MediaWiki, OpenAlex])
def test_random_accounts_are_uniform_despite_gaps(serve, kind):
    fake = serve(kind, [(1, 2), (3, 16), (16, 1)])
    crawl = ns.sample(fake.connect(), "uvs", steps=120, seed=1)
    visits = Counter(map(fake.number, crawl.trace["id"]))
    assert visits.keys() == {1, 2, 3, 16}
    assert chisquare(list(visits.values())).pvalue > 0.001


def test_empty_pages_in_mid_list_and_a_count_that_exceeds_the_list(serve):
    fake = serve(Bluesky, [(number, 1) for number in range(2, 120)])
    fake.most, fake.unlisted = 10, set(range(30, 52))
    crawl = crawl_all(fake, nodes=1)
    assert crawl.nodes["in_listed"][0] == 96
    assert crawl.graph.nodes["followers_count"][0] == 118


def test_a_repeated_neighbour_and_a_repeated_cursor(serve):
    fake = serve(Bluesky, [(1, 2), (1, 3), (1, 4)])
    pages = [
        {"follows": list(map(fake.profile, pair)), "cursor": "same"} for pair in ((2, 3), (3, 4))
    ]
    fake.spoil(map(Answer, pages), lambda call: call.path.endswith("Follows"))
    crawl = crawl_all(fake)
    assert crawl.nodes.select("status", "out_listed").row(0) == ("incomplete", 3)
    assert crawl.num_explored == 3


@pytest.mark.parametrize("error", ["AccountTakedown", "AccountDeactivated"])
def test_a_suspended_bluesky_account(serve, error):
    fake = serve(Bluesky, [(1, 2)])
    fake.spoil(
        [Answer({"error": error, "message": ""}, 400)], lambda call: "plc%3A2" in call.target
    )
    assert statuses(crawl_all(fake), fake)[2] == "gone"


@pytest.mark.parametrize(
    ("kind", "flag"),
    [
        (Bluesky, {"labels": [{"val": "!no-unauthenticated"}]}),
        (Mastodon, {"noindex": True}),
        (Mastodon, {"hide_collections": True}),
    ],
)
def test_accounts_that_opted_out_are_left_out_and_counted(serve, kind, flag):
    fake = serve(kind, [(1, 777), (777, 3), (1, 4), (4, 777)])
    fake.extra[777] = flag
    crawl = crawl_all(fake)
    assert numbered_edges(crawl, fake) == {(1, 4)}
    assert crawl.opted_out == ns.open_crawl(crawl.store).opted_out == 1
    assert b"u777" not in crawl.store.read_bytes()
    with pytest.raises(ns.InputError, match="opted out"):
        crawl_all(fake, start=777)


def test_an_account_that_opts_out_later_loses_its_attributes(serve):
    fake = serve(Bluesky, [(1, 2), (2, 3)])
    first = crawl_all(fake, nodes=1)
    fake.extra[2] = {"labels": [{"val": "!no-unauthenticated"}]}
    crawl = ns.resume(first.store, nodes=9)
    assert statuses(crawl, fake) == {1: "explored", 2: "opted_out"}
    assert crawl.graph.nodes["handle"].to_list() == ["u1", None]


def test_a_hidden_list_is_not_degree_zero(serve):
    fake = serve(Mastodon, [(1, 2), (2, 3), (1, 4)])
    fake.hiding.add(2)
    nodes = crawl_all(fake).nodes.select("status", "out_listed", "out_count").rows()
    assert nodes[1:] == [("hidden", None, 1), ("explored", 0, 0)]


@pytest.mark.parametrize(("method", "pages"), [("bfs", 63), ("rw", 1)])
def test_ten_million_followers_do_not_eat_the_budget(serve, method, pages):
    fake = serve(Mastodon, [*follows(), (2, 99), (99, 2)])
    fake.lists[99, "in"] = range(100, 10_000_100)
    crawl = crawl_all(fake, method, calls=150)
    assert list(map(fake.number, crawl.cut)) == [99]
    assert sum(fake.number(r.node) == 99 and r.which == "in" for r in crawl.requests) == pages
    assert crawl.num_explored >= 40


def test_remote_accounts_are_read_at_home_and_the_token_stays(serve, monkeypatch):
    monkeypatch.setenv("MASTODON_TOKEN", "secret-token")
    home, other = federation(serve, edges := follows())
    crawl = ns.resume(crawl_all(home, calls=30).store, calls=999)
    assert numbered_edges(crawl, home) == set(edges)
    assert all(call.headers["authorization"] == "Bearer secret-token" for call in home.calls)
    assert len(other.pages_served()) == 40
    assert not any("secret" in str(call) for call in other.calls)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (FAULTS["502"], "unreachable"),
        (FAULTS["connection lost"], "unreachable"),
        (FAULTS["HTML 404"], "unreachable"),
        (Answer({"error": {"code": "UNKNOWN_API_ENDPOINT"}}, 404), "unreachable"),
        (Answer(b"<html>Are you human?", 403), "unreachable"),
        (Answer({}, 429, {"Retry-After": 10**6}), "unreachable"),
        (Answer({"error": "This method requires an authenticated user"}, 401), "private"),
    ],
)
def test_a_broken_remote_server_does_not_stop_the_crawl(serve, answer, status):
    home, other = federation(serve, [(1, 2), (1, 3), (1, 4)])
    other.fault = lambda call: answer
    assert statuses(crawl_all(home), home) == {1: "explored", 2: status, 3: "explored", 4: status}


def test_being_offline_does_not_make_remote_accounts_unreachable(serve):
    home, other = federation(serve, [(1, 2)])
    other.spoil([FAULTS["connection lost"]] * 12)
    home.spoil([FAULTS["connection lost"]] * 3, lambda call: "instance" in call.path)
    assert crawl_all(home).statuses == {"explored": 2}


def test_prepaid_money_is_spent_only_when_asked(serve):
    fake = serve(OpenAlex, edges := follows())
    fake.credits = 5
    first = crawl_all(fake, seconds=3600)
    assert (first.stop_reason, fake.credits, fake.prepaid_spent) == ("budget", 0, 0)
    again = ns.resume(first.store)
    assert (again.calls, fake.prepaid_spent) == (first.calls, 0)
    assert numbered_edges(ns.resume(first.store, spend_prepaid=True), fake) == set(edges)
    assert fake.prepaid_spent == 35


def test_credits_that_another_program_used_up_are_noticed_on_resuming(serve):
    fake = serve(OpenAlex, follows())
    first = crawl_all(fake, calls=3, direction="in", seconds=3600)
    fake.credits = 0
    fake.spoil(FAULTS[name] for name in ("HTML", "HTML 404", "error inside a 200"))
    assert (ns.resume(first.store, calls=9).calls, fake.prepaid_spent) == (3, 0)


def test_a_gateways_404_does_not_make_a_work_gone(serve):
    fake = serve(OpenAlex, [(1, 2)])
    fake.spoil([Answer({"message": "no route"}, 404)], lambda call: call.path == "/works/W2")
    assert crawl_all(fake).statuses == {"explored": 2}


def test_a_merged_work(serve):
    fake = serve(OpenAlex, [(1, 2), (3, 4)])
    fake.spoil([Answer({}, 301, {"Location": "/works/W3"})], lambda call: call.path == "/works/W2")
    crawl = crawl_all(fake)
    assert (statuses(crawl, fake)[2], crawl.graph.nodes["merged_into"][1]) == ("gone", "W3")


def test_a_remote_server_that_restarts_is_waited_for(serve):
    home, other = federation(serve, [(1, 2), (1, 4)])
    other.spoil([FAULTS["502"]] * 10, lambda call: len(other.calls) > 2)
    assert crawl_all(home).statuses == {"explored": 3}


@pytest.mark.parametrize("method", ["bfs", "nc", "rw"])
def test_unreachable_accounts_can_be_tried_again(serve, method):
    home, other = federation(serve, edges := follows())
    other.fault = lambda call: FAULTS["connection lost"]
    first = crawl_all(home, method)
    assert first.statuses["unreachable"]
    other.fault = lambda call: None
    for crawl in ns.resume(first.store, retry=True), ns.open_crawl(first.store):
        assert (numbered_edges(crawl, home), crawl.statuses) == (set(edges), {"explored": 40})


def test_a_list_that_is_hidden_halfway(serve):
    fake = serve(Mastodon, [(number, 1) for number in range(2, 202)])
    first = crawl_all(fake, start=2, calls=4)
    fake.hiding, fake.extra[1] = {1}, {"hide_collections": True}
    assert statuses(ns.resume(first.store, calls=5), fake)[1] == "opted_out"


def test_a_store_is_not_resumed_on_another_network(serve):
    first = crawl_all(serve(Gitea, follows()), calls=3)
    with pytest.raises(ns.InputError, match="another network"):
        ns.resume(first.store, base_url=serve(Gitea, follows(seed=2)).url)


def test_free_calls_go_on_without_credits(serve):
    fake = serve(OpenAlex, [(1, 2), (2, 3)])
    fake.credits = 0
    assert crawl_all(fake, direction="out", seconds=60).num_explored == 3
