"""The connectors against the services' own software. Each test needs a variable that names it."""

import json
import os
from collections import defaultdict
from pathlib import Path

import pytest

import netsonde as ns

from support import real_servers
from support.fakes import follows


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
    with real_servers.mediawiki(os.environ["NETSONDE_TEST_MEDIAWIKI"], texts) as url:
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
    with source.line(crawl._driver.terms) as line:
        assert {line.fetch(ns.Request("list", (did,))).status for did in seeded["gone"]} == {"gone"}
        batch = line.fetch(ns.Request("lookup", (*seeded["gone"], *crawl.start)))
        assert batch.neighbors == crawl.start
