"""Bluesky sessions."""

import logging
import shutil

import pytest

import netsonde as ns
from netsonde.sources.services.bluesky import Bluesky as Connector
from netsonde.sources.web.clock import Clock

from support.fakes import FAULTS, Bluesky, BlueskyPds, follows, numbered_edges
from support.server import Answer


@pytest.fixture
def pds(serve, monkeypatch):
    """Bluesky's own two hosts are replaced by servers on loopback."""
    fake = serve(BlueskyPds, follows())
    fake.public, fake.entryway = serve(Bluesky, follows()), serve(BlueskyPds, follows())
    monkeypatch.setattr(Connector, "default_url", fake.public.url)
    monkeypatch.setattr(Connector, "sign_in_url", fake.entryway.url)
    monkeypatch.setenv("BLUESKY_HANDLE", fake.handle)
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", fake.password)
    return fake


def from_u1(source, **arguments):
    return ns.sample(source, "bfs", "u1", **arguments)


@pytest.mark.parametrize("status", [400, 401])
@pytest.mark.parametrize("refreshes", [True, False])
def test_a_crawl_outlasts_its_tokens(pds, caplog, tmp_path, status, refreshes):
    caplog.set_level(logging.DEBUG)
    pds.calls_per_token, pds.expiry_status, pds.refreshes = 30, status, refreshes
    pds.extra[2] = {"description": f"{pds.password} jwt-access-1. jwt-refresh-1."}
    crawl = from_u1(source := pds.connect())
    assert numbered_edges(crawl, pds) == set(follows())
    renewal = ["refreshSession"] if refreshes else ["refreshSession", "createSession"]
    assert pds.posts() == ["createSession", *renewal, *renewal]
    assert (crawl.calls, crawl.failures) == (80, 2 if refreshes else 4)
    assert crawl.calls + crawl.extra_calls + crawl.failures == len(pds.calls)
    assert pds.public.calls == pds.entryway.calls == []
    kept = f"{source!r} {source.rules} {caplog.text} {[f.read_bytes() for f in tmp_path.iterdir()]}"
    assert pds.password not in kept
    assert "jwt-" not in kept


def test_without_a_base_url_the_host_depends_on_the_password(pds, monkeypatch):
    assert from_u1(ns.connect("bluesky")).num_explored == 40
    assert (pds.entryway.posts(), pds.public.calls) == (["createSession"], [])
    pds.entryway.calls.clear()
    assert from_u1(ns.connect("bluesky", pds.public.url)).num_explored == 40
    monkeypatch.delenv("BLUESKY_APP_PASSWORD")
    assert from_u1(ns.connect("bluesky")).num_explored == 40
    assert not any(call.payload or "authorization" in call.headers for call in pds.public.calls)
    assert not pds.entryway.calls


def test_a_copied_store_does_not_choose_where_the_password_goes(pds):
    shutil.copy(from_u1(pds.connect(), calls=2).store, "theirs.db")
    with pytest.raises(ns.InputError, match="would send BLUESKY_APP_PASSWORD"):
        ns.resume("theirs.db", calls=4)
    assert pds.posts() == ["createSession"]
    assert ns.resume("theirs.db", calls=4, base_url=pds.url).calls == 4
    shutil.copy(from_u1(ns.connect("bluesky"), calls=2).store, "usual.db")
    assert ns.resume("usual.db", calls=4).calls == 4


def test_a_wrong_password_is_tried_once_and_not_shown(pds, monkeypatch):
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", "wrong-pass-word")
    with pytest.raises(ns.SourceError, match="Check BLUESKY_HANDLE and BLUESKY_APP") as raised:
        from_u1(pds.connect())
    assert "wrong-pass" not in str(raised.value)
    assert len(pds.calls) == 1


def test_tokens_that_never_work_pause_the_crawl(pds):
    pds.calls_per_token = 0
    with pytest.raises(ns.SourceError, match="ExpiredToken") as raised:
        from_u1(pds.connect())
    assert "jwt-" not in str(raised.value)
    assert pds.posts() == ["createSession"]


def test_a_sign_in_follows_no_redirect_and_shows_no_token(pds):
    elsewhere = Answer({}, 307, {"Location": f"{pds.entryway.url}/xrpc/a.createSession"})
    for answer in elsewhere, Answer({"accessJwt": "jwt-access"}), Answer(["jwt-access"]):
        pds.fault = lambda call, answer=answer: answer
        with pytest.raises(ns.SourceError, match="createSession") as raised:
            from_u1(pds.connect())
        assert "jwt-" not in str(raised.value)
    assert not pds.entryway.calls


def test_sign_ins_stay_within_the_daily_limit(pds, monkeypatch):
    waits = []
    monkeypatch.setattr(Clock, "wait", lambda _, seconds, reason, __: waits.append(reason))
    pds.calls_per_token, pds.refreshes = 6, False
    pds.spoil([FAULTS["502"]] * 2)
    assert from_u1(pds.connect()).num_explored == 40
    assert waits.count("the limit on sign-ins") == pds.posts().count("createSession") - 10 == 6


def test_the_limit_on_sign_ins_does_not_hold_other_calls(pds):
    answer, spent = pds.answer, {"RateLimit-Remaining": 0, "RateLimit-Reset": 80_000}
    pds.answer = lambda call: Answer(answer(call).body, 200, spent if call.payload else {})
    assert from_u1(pds.connect(), seconds=600).num_explored == 40


def test_settings_that_cannot_sign_in(pds, monkeypatch):
    """Connecting sends nothing."""
    with pytest.raises(ns.InputError, match="BLUESKY_APP_PASSWORD would travel unencrypted"):
        ns.connect("bluesky", "http://example.org")
    monkeypatch.delenv("BLUESKY_HANDLE")
    with pytest.raises(ns.InputError, match="BLUESKY_HANDLE is needed"):
        pds.connect()
