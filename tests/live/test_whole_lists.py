"""Replies that would pass for a whole list, a whole batch or a whole population."""

from dataclasses import replace

import pytest

import netsonde as ns
from netsonde.sources.services.base import Connector

from support.fakes import (
    FAULTS,
    Bluesky,
    Gitea,
    GitHub,
    Mastodon,
    MediaWiki,
    OpenAlex,
    crawl_all,
    numbered_edges,
    statuses,
)
from support.server import Answer


def star(followers):
    return [(number, 1) for number in range(2, 2 + followers)]


def time_out(fake, times, when):
    """The next queries that qualify give only their first work."""
    answer, left = fake.answer, [True] * times

    def partial(call):
        reply = answer(call)
        if when in call.target and left and left.pop():
            meta = {"count": 1, "next_cursor": None, "timed_out": True}
            reply.body = {"meta": meta, "results": reply.body["results"][:1]}
        return reply

    fake.answer = partial


@pytest.mark.parametrize(("times", "found"), [(3, ("explored", 30)), (4, ("incomplete", 0))])
def test_a_list_that_times_out(serve, times, found):
    time_out(fake := serve(OpenAlex, star(30)), times, "cites")
    crawl = crawl_all(fake, calls=1, direction="in")
    assert (statuses(crawl, fake)[1], crawl.num_edges) == found
    assert crawl.calls + crawl.extra_calls == len(fake.calls)


@pytest.mark.parametrize(("times", "described"), [(3, 3), (4, 1)])
def test_a_batch_that_times_out(serve, times, described):
    time_out(fake := serve(OpenAlex, [(1, 2), (1, 3), (1, 4)]), times, "openalex")
    crawl = crawl_all(fake, lambda crawler: crawler.look_up(crawler.neighbors("W1")))
    assert crawl.statuses == {"explored": 1, "discovered": 3}
    assert crawl.graph.nodes["followers_count"].count() == 1 + described


def test_a_draw_that_times_out_is_not_used(serve):
    time_out(fake := serve(OpenAlex, star(3)), 7, "sample")
    with pytest.raises(ns.SourceError, match="timed out") as raised:
        ns.sample(fake.connect(), "uvs", nodes=1)
    assert raised.value.crawl.calls == 0
    assert ns.resume(raised.value.store).num_explored == 1


def test_a_truncated_wiki_reply(serve):
    fake = serve(MediaWiki, star(5))
    cut = {"warnings": {"result": {"warnings": "This result was truncated because it would..."}}}
    answer, fake.most = fake.answer, 3
    fake.answer = lambda call: Answer(answer(call).body | cut)
    crawl = crawl_all(fake, calls=2, direction="in")
    assert (statuses(crawl, fake)[1], crawl.num_edges) == ("incomplete", 3)


@pytest.mark.parametrize("kind", [Gitea, OpenAlex, "described"])
@pytest.mark.parametrize("total", [0, 7, 50, 100])
def test_a_total_that_is_too_low_does_not_end_a_list(serve, tmp_path, kind, total):
    fake = serve(Gitea if kind == "described" else kind, star(130))
    fake.count = lambda number, which: total
    (tmp_path / "api.toml").write_text(
        'page_size = 50\n[out]\npath = "/api/v1/users/{id}/followers"\nid = "login"\n'
        'parameters = { limit = 50 }\npaging = "page"\ntotal = "header:X-Total-Count"'
    )
    if kind == "described":
        crawl = ns.sample(ns.connect("api.toml", fake.url), "bfs", "u1", nodes=1)
    else:
        crawl = crawl_all(fake, nodes=1)
    assert crawl.num_edges == 130


@pytest.mark.parametrize("kind", [Gitea, GitHub])
@pytest.mark.parametrize("leaving", [[2], [2, 3, 101], range(2, 62)])
def test_unfollows_in_mid_list_skip_nobody(serve, kind, leaving):
    fake = serve(kind, star(250))
    first = crawl_all(fake, calls=1 + (kind is Gitea), direction="in")
    fake.lists[1, "in"] = [number for number in fake.lists[1, "in"] if number not in leaving]
    crawl = ns.resume(first.store, calls=99, nodes=1)
    assert (numbered_edges(crawl, fake), crawl.nodes["in_listed"][0]) == (set(star(250)), 250)
    assert crawl.calls + crawl.extra_calls == len(fake.calls)


@pytest.mark.parametrize(
    ("kind", "cursor"),
    [
        (Gitea, 50),
        (GitHub, 1),
        (MediaWiki, {"targets": [1], "continue": {"lhcontinue": "500"}, "redirects": [601]}),
        (MediaWiki, {"targets": [601], "continue": {}, "redirects": []}),
    ],
)
def test_a_cursor_of_the_first_release_resumes(serve, monkeypatch, kind, cursor):
    fake, fetch = serve(kind, [*star(510), (600, 601)]), Connector.fetch
    with monkeypatch.context() as patch:
        patch.setattr(Connector, "fetch", lambda *a: replace(fetch(*a), next_cursor=cursor))
        first = crawl_all(fake, calls=1, direction="in")
    crawl = ns.resume(first.store, calls=99, nodes=1)
    assert (numbered_edges(crawl, fake), crawl.num_explored) == (set(star(510)), 1)


@pytest.mark.parametrize("kind", [Gitea, GitHub, OpenAlex])
def test_draws_and_lists_cover_one_population(serve, kind):
    fake = serve(kind, edges := [(1, 2), (1, 3), (3, 2), (4, 3)])
    fake.organisations, fake.expansion, fake.extra[2] = {2}, {4}, {"type": "Organization"}
    assert numbered_edges(crawl_all(fake), fake) == set(edges)
    drawn = ns.sample(fake.connect(), "uvs", steps=40, seed=1).trace["id"]
    assert set(map(fake.number, drawn)) == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("profile", "status"),
    [
        ({"following_count": -1}, "hidden"),
        ({"following_count": 0, "pleroma": {"hide_follows": True}}, "hidden"),
        ({"following_count": 0, "pleroma": {"hide_followers": True}}, "explored"),
    ],
)
def test_an_empty_list_beside_a_hidden_count(serve, profile, status):
    fake = serve(Mastodon, [(1, 2), (2, 3)])
    fake.hiding, fake.extra[2] = {2}, profile
    assert statuses(crawl_all(fake, direction="out"), fake) == {1: "explored", 2: status}


def test_a_hidden_count_beside_a_list_that_ends_on_a_full_page(serve):
    fake = serve(Mastodon, star(80))
    fake.extra[1] = {"followers_count": -1}
    assert crawl_all(fake, nodes=1).nodes.select("status", "in_listed").row(0) == ("explored", 80)


@pytest.fixture
def private_profiles(serve):
    """Accounts 2 and 3 are private, and 4 and 5 have one tie each."""
    fake = serve(GitHub, [(1, 2), (3, 1), (1, 4), (5, 1)])
    fake.lists[2, "in"] = fake.lists[3, "out"] = []
    return fake


@pytest.mark.parametrize(
    ("direction", "reached"), [("out", {2, 4}), ("in", {3, 5}), ("both", {2, 3, 4, 5})]
)
@pytest.mark.parametrize("pause_at", [1, 9])
def test_a_private_github_profile_is_hidden(private_profiles, direction, reached, pause_at):
    first = crawl_all(private_profiles, nodes=pause_at, direction=direction)
    found = statuses(ns.resume(first.store, nodes=9), private_profiles)
    assert found == {n: "hidden" if n in (2, 3) else "explored" for n in {1, *reached}}


def test_a_private_github_profile_states_no_counts(private_profiles):
    crawl = crawl_all(private_profiles, lambda crawler: crawler.look_up(crawler.neighbors(1)))
    counts = dict(crawl.graph.nodes.select("id", "followers_count").rows())
    assert counts == {1: 2, 2: None, 3: None, 4: 1, 5: 0}


def test_a_drawn_github_account_without_ties_has_degree_zero(serve):
    fake = serve(GitHub)
    fake.handles[1] = "alone"
    assert ns.sample(fake.connect(), "uvs", steps=3).statuses == {"explored": 1}


def test_a_batch_that_is_skipped_or_refused_makes_nobody_gone(serve):
    def look(crawler):
        crawler.look_up(crawler.neighbors(crawler.starts[0]))

    fake, expected = serve(Bluesky, star(2)), {"explored": 1, "discovered": 2}
    fake.fault = lambda call: FAULTS["502"] if "getProfiles" in call.path else None
    with pytest.raises(ns.SourceError) as raised:
        ns.sample(fake.connect(patience=0.05), look, "u1")
    assert ns.resume(raised.value.store, method=look, skip=True).statuses == expected
    refusal = Answer({"error": "AccountTakedown", "message": ""}, 400)
    fake.spoil([refusal], lambda call: "getProfiles" in call.path)
    assert crawl_all(fake, look).statuses == expected
