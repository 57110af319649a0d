"""GitHub's REST API. Ids are the permanent numbers of users and of organisations."""

import random
import time
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.messages import Page, Request
from netsonde.sources.base import SessionConfig
from netsonde.sources.schema import COUNT, TEXT, TIME, Attribute
from netsonde.sources.services import offsets
from netsonde.sources.services.base import (
    Account,
    Connector,
    Service,
    body,
    items,
    page_of,
    picked,
    segment,
)
from netsonde.sources.web.transport import Reply

_SCHEMA = {
    "handle": Attribute(TEXT, "login"),
    "type": Attribute(TEXT, "type"),
    "name": Attribute(TEXT, "name", listed=False),
    "description": Attribute(TEXT, "bio", listed=False),
    "location": Attribute(TEXT, "location", listed=False),
    "created_at": Attribute(TIME, "created_at", listed=False),
    "follows_count": Attribute(COUNT, "following", listed=False),
    "followers_count": Attribute(COUNT, "followers", listed=False),
}
_LISTS = {"out": "following", "in": "followers"}
_NO_COUNTS = {"follows_count": None, "followers_count": None}
_SECONDS_BETWEEN_PAGES = 10
"""After a longer break in a list, the page before is read again."""
_SECONDS_A_LOGIN_HOLDS = 24 * 3600
"""A login can change hands, so one that this run has not seen for so long is confirmed."""


class GitHub(Connector):
    name = "github"
    api = Api(100, 0.72, "offset", lookup_batch=1, random_nodes=True, abridged_profiles=True)
    schema = _SCHEMA
    default_url = "https://api.github.com"
    token_variable = "GITHUB_TOKEN"
    missing_sign = b'"Not Found"'
    blind_hold = 60

    def __init__(self, service: Service, config: SessionConfig) -> None:
        super().__init__(service, config)
        self._read_at: dict[Request, float] = {}
        """By the request for a list's next page: when this run read the page before."""
        self._public: set[int] = set()
        """The accounts that have shown an entry or a count in this run."""
        self._logins: dict[int, tuple[str, float]] = {}
        """By account: its login, and when this run saw it."""

    def find(self, name: str) -> Account | str:
        login = name.removeprefix("https://github.com/").removeprefix("@")
        found = self._account(f"users/{segment(login)}")
        if found is None and login.isdecimal():
            found = self._account(f"user/{login}")
        return found or "is not an account"

    def read_list(self, request: Request) -> Page:
        node, number = request.node, request.page
        if (listing := self._list(request, number)) is None:
            return Page(status="gone")
        users, more = listing
        cursor = None
        if more:
            cursor = {"page": number + 1, "after": offsets.anchors(users)}
            self._read_at[replace(request, page=number + 1)] = time.time()
        unbroken = time.time() < self._read_at.pop(request, 0) + _SECONDS_BETWEEN_PAGES
        if isinstance(request.cursor, dict) and not unbroken:
            moved = offsets.skipped(
                users,
                number,
                request.cursor["after"],
                lambda page: (self._list(request, page) or ([], False))[0],
            )
            users = moved + users
        if users:
            self._public.add(node)
        elif node not in self._public and self._was_listed(node):
            if (account := self._by_id(node)) is None:
                return Page(status="gone")
            if _NO_COUNTS.items() <= account[1].items():
                return Page(status="hidden", attributes=dict([account]))
            self._public.add(node)
        return page_of(map(self._described, users), cursor, last=not more)

    def look_up(self, nodes: tuple[Any, ...]) -> Page:
        return page_of(filter(None, map(self._by_id, nodes)))

    def draw(self, rng: random.Random) -> Account:
        """A uniform account, by rejection sampling of ids.

        Taking the next account after a random number would favour those that follow gaps.
        """
        while True:
            if account := self._by_id(rng.randint(1, self._id_bound)):
                return account

    @cached_property
    def _id_bound(self) -> int:
        """The least power of two that no id exceeds."""
        low, high = 0, 40
        while low < high:
            middle = (low + high) // 2
            parameters = {"since": 2**middle, "per_page": 1}
            more = self.get(f"{self.url}/users", parameters, lambda reply: items(body(reply)))
            low, high = (middle + 1, high) if more else (low, middle)
        return 1 << low

    def _account(self, path: str) -> Account | None:
        return self.get_unless_missing(
            f"{self.url}/{path}", None, lambda reply: self._described(body(reply), whole=True)
        )

    def _described(self, user: dict[str, Any], whole: bool = False) -> Account:
        self._logins[int(user["id"])] = user["login"], time.time()
        return int(user["id"]), picked(user, _SCHEMA, whole)

    def _by_id(self, number: int) -> Account | None:
        """The account of that number.

        A private profile states counts of zero, which a list that showed it disproves.
        """
        account = self._account(f"user/{number}")
        if account and not any(map(account[1].get, _NO_COUNTS)) and self._was_listed(number):
            return number, account[1] | _NO_COUNTS
        return account

    def _was_listed(self, node: int) -> bool:
        """Whether any page so far, in this run or a stored one, has the account on it."""
        if not self.responses.has_node(node):
            return False
        key, buffer = self.responses.key_of(node), self.responses.buffer
        ends = buffer.replies["stop"]
        entries = np.flatnonzero(buffer.neighbors[: ends.max(initial=0)] == key)
        return codes.LIST in buffer.replies["kind"][ends.searchsorted(entries, "right")]

    def _list(self, request: Request, page: int) -> tuple[list[Any], bool] | None:
        """A page's entries, and whether more follow."""

        def read(reply: Reply) -> tuple[list[Any], bool]:
            users = [user | {"id": self._described(user)[0]} for user in items(body(reply))]
            return users, reply.next_link() is not None

        def by_login() -> tuple[list[Any], bool] | None:
            url = f"{self.url}/users/{segment(self._logins[node][0])}/{_LISTS[request.which]}"
            parameters = {"per_page": self.service.api.page_size, "page": page + 1}
            return self.get_unless_missing(url, parameters, read)

        node = request.node
        fresh = (
            node in self._logins and time.time() < self._logins[node][1] + _SECONDS_A_LOGIN_HOLDS
        )
        if fresh and (listing := by_login()):
            return listing
        # The login may have changed, and the number never does.
        if (account := self._by_id(node)) is None:
            return None
        self.responses.describe(dict([account]))
        return by_login()
