"""Pacing, outages and guards."""

import gzip
import logging
import shutil
import socket
import time
import urllib.request
from datetime import UTC, datetime
from email.utils import formatdate

import httpx
import pytest

import netsonde as ns
from netsonde.sources.base import Spent
from netsonde.sources.web import client, clock, hosts, transport
from netsonde.sources.web.pacing import Pace, parse_rate

from support.fakes import (
    FAULTS,
    Bluesky,
    Gitea,
    GitHub,
    Mastodon,
    MediaWiki,
    follows,
    numbered_edges,
)
from support.server import Answer

SECRET = "s3cret-t0ken"
RESETS = {
    "epoch": lambda at, left: {"RateLimit-Remaining": 0, "RateLimit-Reset": int(at)},
    "iso": lambda at, left: {
        "X-RateLimit-Remaining": 0,
        "X-RateLimit-Reset": datetime.fromtimestamp(at, UTC).isoformat().replace("+00:00", "Z"),
    },
    "left": lambda at, left: {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": left},
    "retry after": lambda at, left: {
        "Retry-After": left,
        "X-RateLimit-Remaining": 9,
        "X-RateLimit-Reset": 80_000,
    },
    "structured": lambda at, left: {"RateLimit": f'"day";r=70;t=80000, "r=9,t=1";r=0;t={left}'},
    "older draft": lambda at, left: {"RateLimit": f"limit=100, remaining=0, reset={left}"},
    "retry at": lambda at, left: {"Retry-After": formatdate(at, usegmt=True)},
}


@pytest.mark.parametrize("form", RESETS)
@pytest.mark.parametrize("error", [-5 * 3600, 0, 7 * 3600])
def test_waits_go_by_the_servers_clock(form, error):
    there = time.time() + error
    given = {"Date": formatdate(there, usegmt=True), **RESETS[form](there + 300, 300)}
    pace, headers = Pace(0, 0), {name.lower(): str(value) for name, value in given.items()}
    pace.hear(headers, 50)
    assert 350 - 1e-3 <= pace.retry_at(headers, 50) <= 352.1


@pytest.mark.parametrize(
    ("kind", "status", "form", "error"),
    [(Bluesky, 429, "epoch", 9000), (Mastodon, 429, "iso", -9000), (GitHub, 403, "left", 9000)],
)
def test_a_refusal_in_mid_list_is_waited_out(serve, kind, status, form, error):
    fake = serve(kind, edges := [(1, 2), (1, 3), (1, 4)])
    fake.most, fake.clock_error, refused, reports = 2, error, [], []

    def limit(call):
        if not refused and len(fake.pages_served()) == 1:
            refused.append(call)
            return Answer({}, status, RESETS[form](fake.now() + 1, 1))
        return None

    fake.fault = limit
    crawl = ns.sample(fake.connect(), "bfs", "u1", progress=reports.append, calls=99)
    retry = fake.calls[fake.calls.index(refused[0]) + 1]
    assert retry.target == refused[0].target
    assert retry.at - refused[0].at >= 1
    assert (numbered_edges(crawl, fake), crawl.failures) == (set(edges), 1)
    waiting = next(report for report in reports if report.waiting_for)
    assert ("rate limit" in waiting.waiting_for, waiting.left) == (True, {"calls": 98})
    assert refused[0].at + 0.99 <= waiting.waiting_until <= retry.at + 0.01


@pytest.mark.parametrize(
    "headers",
    [
        lambda left, now: {"X-RateLimit-Remaining": left, "X-RateLimit-Reset": int(now) + 3000},
        lambda left, now: {"RateLimit": [f'"baseline";r={left};t=3000', '"burst";r=50;t=1']},
        lambda left, now: {"RateLimit": f"limit=10, remaining={left}, reset=3000"},
    ],
    ids=["separate", "structured", "older draft"],
)
def test_the_last_allowed_call_is_used_and_no_more(serve, headers):
    fake = serve(GitHub, follows())
    answer = fake.answer

    def counted(call):
        reply = answer(call)
        reply.headers |= headers(10 - len(fake.calls), fake.now())
        return reply

    fake.answer = counted
    crawl = ns.sample(fake.connect(), "bfs", "u1", seconds=60)
    assert (len(fake.calls), crawl.stop_reason) == (10, "budget")
    assert ns.resume(crawl.store).stop_reason == "budget"
    assert len(fake.calls) == 10, "a new run must remember the wait"


class SteppedTime:
    """A clock that moves only when something sleeps or the test says so."""

    now = 1e9

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now += seconds + 1e-6


def test_a_rate_slows_the_crawl_and_time_switched_off_is_free(serve, monkeypatch):
    fake, stepped = serve(Bluesky, follows()), SteppedTime()
    for module in client, clock:
        monkeypatch.setattr(module, "time", stepped)
    first = ns.sample(fake.connect(rate="2/s"), "bfs", "u1", seconds=5.2)
    assert (first.stop_reason, first.calls, first.extra_calls) == ("budget", 10, 1)
    assert first.seconds == pytest.approx(5, abs=0.01)
    stepped.sleep(8 * 3600)
    again = ns.resume(first.store, seconds=10.2)
    assert again.calls == 21
    assert again.seconds == pytest.approx(10, abs=0.01)


def test_a_sleeping_computer_spends_no_time_and_ends_a_wait(monkeypatch):
    for stands_still in True, False:
        now = {"steady": 0, "wall": 0}

        def sleep(_, now=now, stands_still=stands_still):
            now["wall"] += 8 * 3600
            now["steady"] += 0.25 if stands_still else 8 * 3600

        fake = {
            "monotonic": lambda now=now: now["steady"],
            "time": lambda now=now: now["wall"],
            "sleep": sleep,
        }
        monkeypatch.setattr(clock, "time", type("Time", (), fake))
        spent = Spent()
        clock.Clock(spent, None, lambda *_: None).wait(900, "", True)
        assert now["wall"] == 8 * 3600
        assert spent.seconds <= 2


@pytest.mark.parametrize(
    ("name", "options", "gaps"),
    [
        ("bluesky", {"rate": "1000/s"}, (0.1, 0.1)),
        ("github", {"rate": "30/min"}, (2, 0.72)),
        ("mediawiki", {}, (6, 6)),
        ("mediawiki", {"contact": "lab@example.org"}, (0.1, 0.3)),
    ],
)
def test_a_rate_cannot_exceed_the_documented_one(serve, name, options, gaps):
    """Connecting sends nothing."""
    rules = ns.connect(name, **options).rules
    assert (rules.least_gap, rules.documented_gap) == gaps


def test_rates():
    assert [parse_rate(rate) for rate in ("5/s", "300/5min", "3600 / h", 4)] == [0.2, 1, 1, 0.25]
    for rate in "0/s", "fast", "-1":
        with pytest.raises(ns.InputError):
            parse_rate(rate)


def test_database_lag_is_waited_out(serve):
    fake = serve(MediaWiki, [(1, 2)])
    fake.spoil([Answer({"error": {"code": "maxlag"}}, 200, {"Retry-After": 1})], fake.is_page)
    assert ns.sample(fake.connect(), "bfs", "u1").num_explored == 2
    assert fake.calls[2].at - fake.calls[1].at >= 1


@pytest.mark.parametrize(
    ("kind", "answer", "message"),
    [
        (Bluesky, Answer({"error": "ExpiredToken", "message": SECRET}, 400), "BLUESKY_TOKEN"),
        (GitHub, Answer({"message": f"Bad credentials {SECRET}"}, 401), "GITHUB_TOKEN"),
        (Bluesky, Answer({"error": "InvalidRequest", "message": "new rule"}, 400), "new rule"),
        (Gitea, Answer({"message": "scope"}, 403), "status 403"),
        (GitHub, Answer({"message": "no route matched"}, 404), "not the service's own"),
        (Gitea, FAULTS["502"], "status 502"),
        (Mastodon, FAULTS["HTML 404"], "not whole JSON"),
        (Mastodon, Answer(b"[" + b" " * (33 << 20) + b"]"), "more than 32 MB"),
        (
            Mastodon,
            Answer(gzip.compress(b" " * (40 << 20), mtime=0), 200, {"Content-Encoding": "gzip"}),
            "more than 32 MB",
        ),
    ],
    ids=range(9),
)
def test_a_lasting_failure_pauses_and_marks_nobody(
    serve, monkeypatch, caplog, tmp_path, kind, answer, message
):
    monkeypatch.setenv(f"{kind.name.upper()}_TOKEN", SECRET)
    caplog.set_level(logging.DEBUG)
    fake = serve(kind, edges := follows())
    fake.extra[2] = dict.fromkeys(["description", "note", "bio"], f"echo {SECRET}")
    fake.fault = lambda call: answer if len(fake.calls) > 9 else None
    source = fake.connect(patience=0.1)
    with pytest.raises(ns.SourceError, match=message) as raised:
        ns.sample(source, "bfs", "u1")
    paused = raised.value.crawl
    assert (paused.stop_reason, paused.calls + paused.extra_calls) == ("paused", 9)
    assert paused.calls == len(fake.pages_served())
    assert paused.statuses.keys() <= {"explored", "partial", "discovered"}
    fake.fault = lambda call: None
    assert numbered_edges(ns.resume(paused.store), fake) == set(edges)
    assert SECRET in fake.calls[-1].headers["authorization"]
    assert SECRET not in f"{raised.value} {raised.value.__cause__} {source!r} {caplog.text}"
    assert not any(SECRET.encode() in file.read_bytes() for file in tmp_path.iterdir())


def test_a_page_that_always_fails_can_be_skipped(serve):
    fake = serve(Bluesky, [(1, 2), (1, 3), (3, 4)])
    fake.fault = lambda call: (
        FAULTS["502"] if "Follows?actor=did%3Aplc%3A2" in call.target else None
    )
    with pytest.raises(ns.SourceError) as raised:
        ns.sample(fake.connect(patience=0.05), "bfs", "u1")
    assert ns.resume(raised.value.store, skip=True).statuses == {"explored": 3, "incomplete": 1}


def test_a_server_that_is_not_there_fails_soon(serve):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        source = ns.connect("bluesky", f"http://127.0.0.1:{taken.getsockname()[1]}")
        with pytest.raises(ns.SourceError, match="after 8 tries"):
            ns.sample(source, "bfs", "u1")


def test_a_redirect_to_another_host_carries_no_token(serve, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", SECRET)
    fake, other = serve(Gitea, [(1, 2)]), serve(Gitea, [(1, 2)])
    fake.fault = lambda call: Answer(
        {}, 307, {"Location": f"{other.url}{call.target}{'&' if call.query else '?'}t={SECRET}"}
    )
    assert ns.sample(fake.connect(), "bfs", "u1").num_explored == 2
    assert not any(SECRET in str(call) for call in other.calls)


def test_a_copied_store_does_not_choose_where_a_token_goes(serve, monkeypatch):
    fake = serve(Gitea, follows())
    shutil.copy(ns.sample(fake.connect(), "bfs", "u1", calls=2).store, "theirs.db")
    monkeypatch.setenv("GITEA_TOKEN", SECRET)
    with pytest.raises(ns.InputError, match="give the URL again"):
        ns.resume("theirs.db", calls=4)
    assert not any(SECRET in str(call) for call in fake.calls)
    assert ns.resume("theirs.db", calls=4, base_url=fake.url).calls == 4


@pytest.mark.parametrize(
    "url",
    [
        f"https://me:{SECRET}@example.org",
        f"https://example.org?key={SECRET}",
        "ftp://example.org",
        "http://example.org",
    ],
)
def test_urls_that_would_expose_a_token(monkeypatch, url):
    monkeypatch.setenv("GITEA_TOKEN", SECRET)
    with pytest.raises(ns.InputError) as raised:
        ns.connect("gitea", url)
    assert SECRET not in str(raised.value)


@pytest.fixture
def offline(monkeypatch):
    """Names resolve as the test says, and opening any connection fails the test."""
    addresses = {}

    def resolve(host, *_, **__):
        return [(0, 0, 0, "", (address, 0)) for address in addresses[host.decode()]]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))
    return addresses


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "192.168.0.1",
        "169.254.0.9",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "224.0.0.1",
    ],
)
def test_private_addresses_are_barred_without_sending(offline, address):
    offline["social.example.org"] = ["93.184.216.34", address]
    for host in "social.example.org", f"[{address}]" if ":" in address else address:
        with pytest.raises(hosts.Barred):
            transport.Transport(1).send(
                transport.Address(f"https://{host}", "/"), {}, only_public=True
            )
    offline["social.example.org"] = ["93.184.216.34"]
    hosts.check_public(httpx.URL("https://social.example.org"), proxied=False)


def test_a_public_server_cannot_send_the_crawl_to_a_local_one(serve, monkeypatch):
    home, other = serve(Mastodon, [(1, 2), (1, 3)]), serve(Mastodon, [(1, 2)])
    home.homes[2] = other.url
    source = home.connect()
    monkeypatch.setattr(hosts, "is_local", lambda host: False)
    monkeypatch.setattr(urllib.request, "getproxies", dict)
    assert ns.sample(source, "bfs", "u1").statuses == {"explored": 2, "unreachable": 1}
    assert not other.calls


def test_a_name_that_turns_local_is_dropped_before_anything_is_sent(serve, monkeypatch):
    fake = serve(Mastodon)
    monkeypatch.setattr(hosts, "check_public", lambda *_, **__: None)
    with pytest.raises(hosts.Barred):
        transport.Transport(1).send(transport.Address(fake.url, "/"), {}, only_public=True)
    assert not fake.calls


@pytest.mark.parametrize("start", ["../../admin", "..", "a?b=c#d", "a/b"])
def test_a_start_stays_one_part_of_the_path(serve, start):
    fake = serve(GitHub, [(1, 2)])
    fake.handles[1] = start
    assert ns.sample(fake.connect(), "bfs", start).num_explored == 2


def test_a_token_is_hidden_however_it_is_echoed(serve, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", "abcd/efgh+ijkl")
    fake = serve(Gitea)
    fake.spoil([Answer(rb'{"error": "abcd\/efgh+ijkl abcd%2Fefgh%2Bijkl"}', 401)])
    with pytest.raises(ns.SourceError, match=r"\[token\] \[token\]"):
        ns.sample(fake.connect(), "bfs", "u1")


def test_an_allowance_that_is_spent_before_the_start(serve):
    fake = serve(GitHub, [(1, 2)])
    fake.spoil([Answer({}, 403, RESETS["left"](0, 3000))])
    with pytest.raises(ns.InputError, match="time budget would end"):
        ns.sample(fake.connect(), "bfs", "u1", seconds=600)


def test_the_contact_lasts_through_resuming(serve):
    fake = serve(Bluesky, follows())
    first = ns.sample(fake.connect(contact="lab@example.org"), "bfs", "u1", calls=2)
    ns.resume(first.store, calls=3)
    assert "lab@example.org" in fake.calls[-1].headers["user-agent"]
