"""Gitea, and Forgejo with it. Ids are the accounts' numbers."""

import random
import time
from functools import cached_property
from typing import Any

from netsonde.errors import SourceError
from netsonde.pages.messages import Page, Request
from netsonde.sources.schema import COUNT, TEXT, TIME, Attribute
from netsonde.sources.services.base import Account, Connector, body, items, page_of, picked, segment
from netsonde.sources.web.transport import Reply

_SCHEMA = {
    "handle": Attribute(TEXT, "login"),
    "name": Attribute(TEXT, "full_name"),
    "description": Attribute(TEXT, "description"),
    "location": Attribute(TEXT, "location"),
    "created_at": Attribute(TIME, "created"),
    "follows_count": Attribute(COUNT, "following_count"),
    "followers_count": Attribute(COUNT, "followers_count"),
}
_LISTS = {"out": "following", "in": "followers"}
_SECONDS_FRESH = 600


class Gitea(Connector):
    name = "gitea"
    schema = _SCHEMA
    token_variable = "GITEA_TOKEN"
    token_prefix = "token "

    @cached_property
    def _seen_at(self) -> dict[int, float]:
        """When this run last saw each account under its handle, and public."""
        return {}

    def find(self, name: str) -> Account | str:
        found = self._profile(name.removeprefix("@"))
        if found is None and name.isdecimal():
            found = self._by_id(int(name))
        return found or "is not a public account"

    def read_list(self, request: Request) -> Page:
        # A private account's lists still answer, and a freed handle may be someone else's by now.
        owner, seen_at = self.tape.attributes_of(request.node), self._seen_at.get(request.node)
        if (
            seen_at
            and time.time() < seen_at + _SECONDS_FRESH
            and (page := self._list(request, owner))
        ):
            return page
        account = self._profile(owner["handle"])
        if account is None and self._list(request, owner):
            return Page(status="private")
        if account is None or account[0] != request.node:
            account = self._by_id(request.node)
        return (account and self._list(request, account[1])) or Page(status="gone")

    def draw(self, rng: random.Random) -> Account:
        for _ in range(100):
            if drawn := self._search({"limit": 1, "page": rng.randint(1, self._accounts)}):
                return drawn[0]
        raise SourceError(f"{self.url} lists no public accounts to draw from.")

    @cached_property
    def _accounts(self) -> int:
        return max(self.get(self._api("users/search"), {"limit": 1}, _total) or 0, 1)

    def _list(self, request: Request, owner: dict[str, Any]) -> Page | None:
        size = self.service.api.page_size or 0

        def read(reply: Reply) -> Page:
            users, total = items(body(reply)), _total(reply)
            # The server may give smaller pages than asked, so the cursor counts what has come.
            seen = (request.page * size if request.cursor is None else request.cursor) + len(users)
            more = bool(users) and (total is None or seen < total)
            accounts = self._public(users)
            stated = total if len(accounts) == len(users) else None
            return page_of(
                accounts,
                seen if more else None,
                total=stated,
                last=not more,
                owner={request.node: owner},
            )

        url = self._api(f"users/{segment(owner['handle'])}/{_LISTS[request.which]}")
        return self.get_unless_missing(url, {"page": request.page + 1, "limit": size}, read)

    def _profile(self, login: str) -> Account | None:
        url = self._api(f"users/{segment(login)}")
        found = self.get_unless_missing(url, None, lambda reply: self._public([body(reply)]))
        return found[0] if found else None

    def _by_id(self, number: int) -> Account | None:
        return next((found for found in self._search({"uid": number}) if found[0] == number), None)

    def _search(self, parameters: dict[str, int]) -> list[Account]:
        return self.get(
            self._api("users/search"), parameters, lambda r: self._public(items(body(r)["data"]))
        )

    def _public(self, users: list[Any]) -> list[Account]:
        """An administrator's token is shown private accounts too."""
        accounts: list[Any] = [
            (user["id"], picked(user, _SCHEMA))
            for user in users
            if user["login"] and user.get("visibility") != "private"
        ]
        self._seen_at.update(dict.fromkeys([number for number, _ in accounts], time.time()))
        return accounts

    def _api(self, path: str) -> str:
        return f"{self.url.removesuffix('/api/v1')}/api/v1/{path}"


def _total(reply: Reply) -> int | None:
    if reply.status != 200:
        body(reply)
    return max(int(reply.headers["x-total-count"]), 0) if "x-total-count" in reply.headers else None
