"""What is kept of accounts that are not known to be public."""

import pytest

import netsonde as ns
from netsonde.sources.schema import unlisted

from support.fakes import FAULTS, Gitea, crawl_all, federation, numbered_edges, statuses
from support.server import Answer

TEXTS = {"display_name": "Secret Name", "note": "Secret bio"}
PUBLIC = {"display_name": "Public Name"}


@pytest.fixture
def servers(serve):
    """Accounts 2, 4 and 6 are on the second. Only it knows that 2 opted out."""
    home, other = federation(serve, [(1, 2), (1, 4), (1, 6), (4, 3)])
    home.extra = other.extra = {2: TEXTS | {"noindex": True}, 4: PUBLIC}
    return home, other


def has_secret(folder):
    return any(b"Secret" in file.read_bytes() for file in folder.iterdir())


def look(crawler):
    crawler.look_up(crawler.neighbors(crawler.starts[0]))


def names(crawl, fake):
    return {fake.number(node): name for node, name in crawl.graph.nodes["id", "name"].rows()}


def test_a_remote_accounts_text_waits_for_its_own_server(servers, tmp_path):
    home, _ = servers
    first = crawl_all(home, nodes=1)
    assert not any(names(first, home).values())
    crawl = ns.resume(first.store, nodes=9)
    assert (statuses(crawl, home)[2], names(crawl, home)[4]) == ("opted_out", "Public Name")
    assert not has_secret(tmp_path)


def test_a_remote_start_is_read_on_its_own_server(servers, tmp_path):
    home, other = servers
    domain = other.url.partition("//")[2]
    with pytest.raises(ns.InputError, match="has opted out"):
        ns.sample(home.connect(), "bfs", f"u2@{domain}")
    assert not list(tmp_path.iterdir())
    crawl = ns.sample(home.connect(), "bfs", f"u4@{domain}", nodes=1)
    assert names(crawl, home)[4] == "Public Name"


def test_a_server_does_not_speak_for_anothers_account(servers, tmp_path):
    home, other = servers
    other.extra = other.extra | {3: TEXTS | {"acct": "u3"}}
    assert names(crawl_all(home, start=4, nodes=1), home)[3] is None
    assert not has_secret(tmp_path)


def test_a_look_up_reads_remote_accounts_at_home(servers, tmp_path):
    home, other = servers
    other.gone.add(6)
    crawl = crawl_all(home, look)
    assert statuses(crawl, home) == {1: "explored", 2: "opted_out", 4: "discovered", 6: "gone"}
    assert crawl.graph.nodes.filter(name="Public Name")["server"].to_list() == [other.url]
    assert crawl.calls + crawl.extra_calls == len(home.calls) + len(other.calls)
    assert not has_secret(tmp_path)


@pytest.mark.parametrize(
    "answer",
    [FAULTS["502"], Answer({"error": "This method requires an authenticated user"}, 401)],
)
def test_a_look_up_learns_nothing_from_a_server_that_does_not_answer(servers, answer):
    home, other = servers
    other.fault = lambda call: answer

    def check(crawler):
        look(crawler)
        for node in crawler.neighbors(crawler.starts[0]):
            assert unlisted(home.connect().schema).isdisjoint(crawler.attributes(node))

    assert crawl_all(home, check).statuses == {"explored": 1, "discovered": 3}


def test_a_look_up_of_an_account_of_which_nothing_is_known(servers):
    home, other = servers
    node = f"{other.url}/users/u4"
    with home.connect().connection(crawl_all(home, calls=1)._driver.config) as connection:
        connection.responses = type("History", (), {"attributes_of": lambda node: {}})
        assert connection.fetch(ns.Request("lookup", (node,))).neighbors == [node]
    assert not other.calls


def test_gotosocial_is_unreachable_and_asked_once(servers):
    home, other = servers
    other.fault = lambda call: Answer({"error": "Unauthorized: token not supplied"}, 401)
    assert crawl_all(home).statuses == {"explored": 1, "unreachable": 3}
    assert len(other.calls) == 1


def test_a_login_only_gitea_profile_counts_as_opted_out(serve, tmp_path):
    fake = serve(Gitea, [(1, 2), (2, 3), (1, 3)])
    fake.extra[2] = {"visibility": "limited", "full_name": "Secret Name"}
    crawl = crawl_all(fake)
    assert (numbered_edges(crawl, fake), crawl.opted_out) == ({(1, 3)}, 1)
    assert set(ns.sample(fake.connect(), "uvs", steps=30, seed=1).trace["id"]) == {1, 3}
    with pytest.raises(ns.InputError, match="not a public account"):
        crawl_all(fake, start=2)
    assert not has_secret(tmp_path)


@pytest.mark.parametrize(
    ("visibility", "status"), [("private", "private"), ("limited", "opted_out")]
)
def test_a_gitea_account_that_has_just_left_the_public_is_not_read(serve, visibility, status):
    fake = serve(Gitea, [(1, 2), (2, 3)])

    def change(call):
        if call.path.endswith("u1/followers"):
            fake.extra[2] = {"visibility": visibility}

    fake.fault = change
    assert statuses(crawl_all(fake), fake) == {1: "explored", 2: status}
    assert not any("/u2/" in call.path for call in fake.calls)
