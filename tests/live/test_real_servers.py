"""The connectors against the services' own software. Each test needs a variable that names it."""

import json
import os
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from scipy.stats import chisquare

import netsonde as ns

from support import real_servers
from support.fakes import follows

pytestmark = pytest.mark.slow


def needs(variable):
    return pytest.mark.skipif(variable not in os.environ, reason=f"needs {variable}")


def by_handle(crawl):
    handle = dict(crawl.graph.nodes.select("id", "handle").rows())
    return {(handle[source], handle[target]) for source, target, _ in crawl.graph.edges.rows()}


def statuses(crawl):
    return dict(zip(crawl.graph.nodes["handle"], crawl.nodes["status"], strict=True))


@needs("NETSONDE_TEST_GITEA")
def test_gitea(serve, monkeypatch):
    edges = follows(30)
    edges += [(number, 1) for number in range(31, 131 - sum(target == 1 for _, target in edges))]
    with real_servers.gitea(os.environ["NETSONDE_TEST_GITEA"], edges) as (url, admin, token):
        with pytest.raises(ns.SourceError, match="GITEA_TOKEN"):
            ns.sample(ns.connect("gitea", url), "bfs", "u1")
        monkeypatch.setenv("GITEA_TOKEN", token)
        source = ns.connect("gitea", url)
        for method in "bfs", "nc", "mhrw":
            crawl = ns.sample(source, method, "u1", seed=1)
            assert by_handle(crawl) == {(f"u{a}", f"u{b}") for a, b in edges}
            assert crawl.nodes.select("in_listed", "status").row(0) == (100, "explored")
        assert ns.sample(source, "uvs", nodes=20, seed=1).num_explored == 20

        begun = ns.sample(source, "bfs", "u1", nodes=1)
        admin.post("/admin/users/u40/rename", json={"new_username": "renamed"})
        admin.delete("/admin/users/u41")
        admin.patch(
            "/admin/users/u42", json={"login_name": "u42", "source_id": 0, "visibility": "private"}
        )
        after = statuses(ns.resume(begun.store, nodes=999))
        assert [after[name] for name in ("renamed", "u41", "u42")] == [
            "explored",
            "gone",
            "private",
        ]
        hub = ns.sample(source, "bfs", "u1", nodes=1)
        assert (hub.nodes["in_listed"][0], hub.graph.nodes["followers_count"][0]) == (98, 99)


@needs("NETSONDE_TEST_GITEA")
def test_giteas_population(serve, monkeypatch):
    edges = [(1, 2), (1, 3), (1, 4), (2, 3), (3, 4), *((number, 5) for number in range(6, 60))]
    with real_servers.gitea(os.environ["NETSONDE_TEST_GITEA"], edges) as (url, admin, token):

        def show(name, visibility):
            change = {"login_name": name, "source_id": 0, "visibility": visibility}
            admin.patch(f"/admin/users/{name}", json=change)

        for name, visibility in ("club", "public"), ("circle", "limited"):
            admin.post("/orgs", json={"username": name, "visibility": visibility})
            admin.put(f"/user/following/{name}", headers={"Sudo": "u1"})
        show("u2", "limited")
        monkeypatch.setenv("GITEA_TOKEN", token)
        source = ns.connect("gitea", url)
        crawl = ns.sample(source, "bfs", "u1")
        assert by_handle(crawl) == {("u1", "u3"), ("u1", "u4"), ("u3", "u4"), ("u1", "club")}
        assert crawl.opted_out == 2
        drawn = ns.sample(source, "uvs", nodes=61, steps=900, seed=1).graph.nodes["handle"]
        assert set(drawn) == {"boss", "reader", "club", "u1", *(f"u{n}" for n in range(3, 60))}

        def read_after_a_change(crawler):
            show("u3", "private")
            show("u4", "limited")
            for node in crawler.neighbors(crawler.starts[0]):
                crawler.neighbors(node)

        crawl = ns.sample(source, read_after_a_change, "u1")
        assert crawl.statuses == {"explored": 2, "private": 1, "opted_out": 1}

        begun = ns.sample(source, "bfs", "u5", calls=1, direction="in")
        admin.delete("/user/following/u5", headers={"Sudo": begun.graph.nodes["handle"][1]})
        assert ns.resume(begun.store, calls=2).num_edges == 54


@needs("NETSONDE_TEST_MEDIAWIKI")
def test_mediawikis_redirects_and_draws(serve):
    redirects = {
        "Tagged": "[[A]] [[B]]",
        "Double": "[[Single]]",
        "Single": "[[C]]",
        "Help:Inward": "[[D]]",
        "Detour": "[[Help:Inward]]",
        "Outward": "[[Help:Page]]",
        "Loop": "[[Pool]]",
        "Pool": "[[Loop]]",
        "Broken": "[[Nowhere]]",
    }
    texts = {title: f"#REDIRECT {links}" for title, links in redirects.items()}
    texts |= dict.fromkeys(["A", "B", "C", "D", "Help:Page"], "[[Main Page]]")
    texts |= {"E": "[[Tagged]] [[Double]] [[Outward]] [[Loop]] [[Broken]] [[Help:Page]]"}
    texts |= {"F": "[[Help:Inward]]", "G": "[[Detour]]"}
    expected = {("E", "A"), ("E", "C"), ("F", "D"), ("G", "D"), *((n, "Main Page") for n in "ABCD")}
    with real_servers.mediawiki(os.environ["NETSONDE_TEST_MEDIAWIKI"], texts) as (url, edit):
        source, pages = ns.connect("mediawiki", url), [*"ABCDEFG", "Main Page"]
        for direction in "out", "in":
            crawl = ns.sample(source, "bfs", pages, direction=direction)
            assert (by_handle(crawl), crawl.extra_calls) == (expected, len(pages))
        help_pages = ns.sample(ns.connect("mediawiki", url, namespace=12), "bfs", "Help:Page")
        assert (help_pages.statuses, help_pages.extra_calls) == ({"explored": 1}, 1)
        drawn = ns.sample(source, "uvs", steps=200, seed=1)
        assert set(drawn.graph.nodes["handle"]) == set(pages)
        assert chisquare(list(Counter(drawn.trace["id"]).values())).pvalue > 0.001

        begun = [ns.sample(source, "bfs", "E", nodes=1, direction=way) for way in ("out", "both")]
        begun.append(ns.sample(source, "bfs", "Main Page", nodes=1, direction="in"))
        edit("A", "#REDIRECT [[G]]")
        for crawl in begun:
            assert statuses(ns.resume(crawl.store, nodes=99))["A"] == "gone"


@needs("NETSONDE_TEST_MEDIAWIKI")
def test_mediawiki(serve):
    edges = follows(30, hub=505) + [(1, number) for number in range(31, 536)]
    texts = defaultdict(str, {f"U{number}": "Text." for edge in edges for number in edge})
    for source, target in edges:
        name = f"Alias{target}" if (source + target) % 5 == 0 and target < 30 else f"U{target}"
        texts[f"U{source}"] += f" [[{name}]]"
    texts["U2"] += " [[Nowhere]] [[Talk:U1]] [[Alias2]] [[u3]] [[Alias3]]"
    texts |= {f"Alias{number}": f"#REDIRECT [[U{number}]]" for number in range(1, 30)}
    expected = {(f"U{a}", f"U{b}") for a, b in [*edges, (2, 3)]}
    with real_servers.mediawiki(os.environ["NETSONDE_TEST_MEDIAWIKI"], texts) as (url, _):
        source = ns.connect("mediawiki", url)
        crawl = ns.sample(source, "bfs", "alias1")
        assert by_handle(crawl) == expected
        # Each list is whole by itself, also where links go through redirects.
        for which in "out", "in":
            assert crawl.nodes[f"{which}_listed"].sum() == len(expected)
        assert crawl.statuses == {"explored": 535}
        assert ns.sample(source, "uvs", nodes=5).num_explored == 5


@needs("NETSONDE_TEST_BLUESKY")
def test_bluesky(serve):
    """Started by tests/live/bluesky/run, which names a file of what it seeded."""
    seeded = json.loads(Path(os.environ["NETSONDE_TEST_BLUESKY"]).read_text())
    source, edges = ns.connect("bluesky", seeded["url"]), set(map(tuple, seeded["edges"]))
    for method in "bfs", "nc", "mhrw":
        crawl = ns.sample(source, method, "user1.test", seed=1)
        assert by_handle(crawl) == edges
        assert (crawl.statuses.keys(), crawl.opted_out) == ({"explored"}, 1)
    assert any(request.kind == "lookup" for request in crawl.requests)
    assert 100 < crawl.nodes["in_listed"][0] < crawl.graph.nodes["followers_count"][0]

    for did in seeded["gone"]:
        with pytest.raises(ns.InputError, match="not an active account"):
            ns.sample(source, "bfs", did)
    with source.connection(crawl._driver.config) as line:
        assert {line.fetch(ns.Request("list", (did,))).status for did in seeded["gone"]} == {"gone"}
        batch = line.fetch(ns.Request("lookup", (*seeded["gone"], *crawl.start)))
        assert batch.neighbors == crawl.start


@needs("NETSONDE_TEST_BLUESKY")
def test_signing_in_to_bluesky(serve, monkeypatch):
    seeded = json.loads(Path(os.environ["NETSONDE_TEST_BLUESKY"]).read_text())
    monkeypatch.setenv("BLUESKY_HANDLE", "user1.test")
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", seeded["app_password"])
    source = ns.connect("bluesky", seeded["pds"])
    crawl = ns.sample(source, "bfs", "user1.test")
    assert by_handle(crawl) == set(map(tuple, seeded["edges"]))
    with source.connection(crawl._driver.config) as line:
        request = ns.Request("lookup", tuple(crawl.start))
        line.fetch(request)
        line.client.token = seeded["expired_token"]
        assert line.fetch(request).neighbors == crawl.start
        # One sign-in, one refused call and one refresh.
        assert (line.spent.extra_calls, line.spent.failures) == (2, 1)

    monkeypatch.setenv("BLUESKY_APP_PASSWORD", "aaaa-bbbb-cccc-dddd")
    with pytest.raises(ns.SourceError, match="Check BLUESKY_HANDLE"):
        ns.sample(ns.connect("bluesky", seeded["pds"]), "bfs", "user1.test")
