"""Mastodon. Ids are the accounts' federation-wide URIs.

A server lists only the follows that it knows of, so each account is read on its home server.
Only that server tells whether an account opted out, so only its word on names and bios is kept.
"""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import httpx

from netsonde.pages.api import Api
from netsonde.pages.messages import Page, Request
from netsonde.sources.schema import COUNT, FLAG, TEXT, TIME, Attribute
from netsonde.sources.services.base import Account, Connector, body, items, page_of, picked, segment
from netsonde.sources.web import hosts
from netsonde.sources.web.client import Unreachable
from netsonde.sources.web.transport import Reply

_SCHEMA = {
    "handle": Attribute(TEXT),
    "name": Attribute(TEXT, "display_name", listed=False, needs="local_id"),
    "description": Attribute(TEXT, "note", listed=False, needs="local_id"),
    "created_at": Attribute(TIME, "created_at"),
    "bot": Attribute(FLAG, "bot"),
    "follows_count": Attribute(COUNT, "following_count"),
    "followers_count": Attribute(COUNT, "followers_count"),
    "posts_count": Attribute(COUNT, "statuses_count"),
    "moved_to": Attribute(TEXT),
    "server": Attribute(TEXT, listed=False),
    "local_id": Attribute(TEXT, listed=False),
}
_LISTS = {"out": ("following", "follows_count"), "in": ("followers", "followers_count")}
_PLEROMA_FLAGS = {"follows_count": "hide_follows", "followers_count": "hide_followers"}
_REFUSALS = {
    "opted_out": "has opted out",
    "gone": "is not an active account",
    "private": "is on a server that is not public",
}


class Mastodon(Connector):
    name = "mastodon"
    api = Api(80, 1, reveals=["degree", "attributes"], lookup_batch=40)
    schema = _SCHEMA
    token_variable = "MASTODON_TOKEN"
    missing_sign = rb'(?i)"error":\s*"(record )?not found"'
    probe_path = "/api/v1/instance"

    def find(self, name: str) -> Account | str:
        user, _, domain = name.removeprefix("@").partition("@")
        if address := re.fullmatch(r"https?://([^/]+)/(?:@|users/)([^/@]+)/?", name):
            domain, user = address.groups()
        found = self._account(self.url, f"{user}@{domain}" if domain else user)
        if found == "gone" and re.fullmatch(r"[\w.-]+(:\d+)?", domain):
            # The server knows only the accounts that it has met.
            elsewhere = f"{self.service.rules.base.scheme}://{domain}"
            if elsewhere != self.url and not self.client.is_local:
                found = self._account(elsewhere, user)
        if isinstance(found, str):
            return _REFUSALS[found]
        home = self._at_home(str(found[0]), found[1])
        return _REFUSALS[home] if isinstance(home, str) else (found[0], home)

    def read_list(self, request: Request) -> Page:
        home = self._at_home(request.node, self.responses.attributes_of(request.node))
        if isinstance(home, str):
            return Page(status=home)
        path, count = _LISTS[request.which]

        def read(reply: Reply) -> Page:
            if self._is_closed(reply, home["server"]):
                return Page(status="private")
            link = reply.next_link()
            # The link itself is not followed, since it could lead anywhere.
            cursor = None if link is None else dict(link.params)
            return self._page(body(reply), home["server"], cursor, owner={request.node: home})

        url = f"{home['server']}/api/v1/accounts/{segment(home['local_id'])}"
        parameters = {**(request.cursor or {}), "limit": self.service.api.page_size}
        page = self.get_unless_missing(f"{url}/{path}", parameters, read) or Page(status="gone")
        nothing = not (page.neighbors or page.opted_out or page.next_cursor)
        read_before = request.page * (self.service.api.page_size or 0) if request.cursor else 0
        if nothing and page.status == "ok" and _may_exceed(home.get(count), read_before):
            # An owner who hides the list, is suspended or blocks us gets the same empty reply.
            now = self.get_unless_missing(
                url, None, lambda reply: _refusal(body(reply)) or _values(body(reply), True)
            )
            if not isinstance(now, dict):
                return Page(status=now or "gone")
            hidden = _may_exceed(now.get(count), 0) and not read_before
            return replace(page, status="hidden" if hidden else "ok")
        return page

    def look_up(self, nodes: tuple[Any, ...]) -> Page:
        """The accounts as their own servers give them.

        An account that its server says nothing of stays as it was.
        """
        by_server: dict[str, dict[Any, Any]] = defaultdict(dict)
        accounts: dict[Any, Any] = {}
        opted_out: list[Any] = []
        for node in nodes:
            known = self.responses.attributes_of(node)
            if "local_id" in known:
                by_server[known["server"]][node] = known
                continue
            try:
                home = self._at_home(node, known)
            except Unreachable:
                home = known
            if home == "opted_out":
                opted_out.append(node)
            elif home != "gone":
                accounts[node] = known if isinstance(home, str) else home
        for server, local in by_server.items():
            page = self._batch(server, [known["local_id"] for known in local.values()])
            accounts |= page.attributes if page else local  # type: ignore[arg-type]
            opted_out += page.opted_out if page else ()
        return page_of(accounts.items(), opted_out=opted_out)

    def _batch(self, server: str, ids: list[str]) -> Page | None:
        """Several accounts of one server, in one call.

        None if the server does not answer, or is older than 4.3 and has no such call.
        """
        with suppress(Unreachable):
            return self.get_unless_missing(
                f"{server}/api/v1/accounts", {"id[]": ids}, lambda r: self._page(body(r), server)
            )
        return None

    def _is_closed(self, reply: Reply, server: str) -> bool:
        """Whether the reply says that another server wants a login.

        By Mastodon's own words, since GoToSocial refuses such calls for public accounts too.
        """
        refused = reply.status in (401, 403) and server != self.url
        return refused and "requires an authenticated user" in reply.json()["error"]

    def _at_home(self, node: str, known: dict[str, Any]) -> dict[str, Any] | str:
        """The account's attributes as its own server gives them, or else its status."""
        if "local_id" in known:
            return known
        if not (server := _origin(node)) or "handle" not in known:
            raise Unreachable
        found = self._account(server, known["handle"].partition("@")[0])
        if isinstance(found, str):
            return found
        if found[0] != node or "local_id" not in found[1]:
            raise Unreachable
        return found[1]

    def _account(self, server: str, acct: str) -> Account | str:
        def read(reply: Reply) -> Account | str:
            if self._is_closed(reply, server):
                return "private"
            if reply.status == 401:
                self.client.abandon(server)
            account = body(reply)
            return _refusal(account) or self._described(account, server)

        return (
            self.get_unless_missing(f"{server}/api/v1/accounts/lookup", {"acct": acct}, read)
            or "gone"
        )

    def _page(self, accounts: Any, server: str, cursor: Any = None, **more: Any) -> Page:
        kept, opted_out = [], []
        for account in items(accounts):
            if not (status := _refusal(account)):
                kept.append(self._described(account, server))
            elif status == "opted_out":
                opted_out.append(_uri(account))
        return page_of(kept, cursor, opted_out=opted_out, **more)

    def _described(self, account: dict[str, Any], server: str) -> Account:
        uri, (user, _, domain) = _uri(account), account["acct"].partition("@")
        # A server speaks for its own accounts only.
        at_home = not domain and (server == self.url or _origin(uri) == server)
        values = _values(account, at_home)
        values["handle"] = f"{user}@{domain or server.partition('//')[2]}"
        if account.get("moved") and _refusal(account["moved"]) != "opted_out":
            values["moved_to"] = _uri(account["moved"])
        if at_home:
            values |= {"server": server, "local_id": str(account["id"])}
        elif "local_id" in (known := self.responses.attributes_of(uri)):
            return uri, known
        return uri, values


def _values(account: dict[str, Any], at_home: bool) -> dict[str, Any]:
    values = picked(account, _SCHEMA, whole=at_home)
    # Pleroma and Akkoma flag a hidden list, and may then state a count of zero.
    for count, flag in _PLEROMA_FLAGS.items():
        if (account.get("pleroma") or {}).get(flag) and not values.get(count):
            values[count] = None
    return values


def _may_exceed(count: Any, entries: int) -> bool:
    """Whether a count allows for more entries. A hidden one, which is often -1, does."""
    return COUNT.parse(count) is None or count > entries


def _refusal(account: dict[str, Any]) -> str | None:
    if account.get("noindex") is True or account.get("hide_collections") is True:
        return "opted_out"
    return "gone" if account.get("suspended") else None


def _uri(account: dict[str, Any]) -> str:
    """An account's federation-wide URI.

    Servers before 4.2 give only the profile's address, from which Mastodon's URI follows.
    """
    uri: str = account.get("uri") or account["url"].replace("/@", "/users/")
    return uri.strip()


def _origin(uri: str) -> str | None:
    return _checked_origin("/".join(uri.split("/", 3)[:3]))


@lru_cache(maxsize=4096)
def _checked_origin(text: str) -> str | None:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and not url.userinfo:
            return hosts.origin(url)
    return None
