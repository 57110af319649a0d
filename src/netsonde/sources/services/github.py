"""GitHub's REST API. Ids are the accounts' permanent numbers."""

import random
from functools import cached_property
from typing import Any

from netsonde.pages.messages import Page, Request
from netsonde.sources.schema import COUNT, TEXT, TIME, Attribute
from netsonde.sources.services.base import Account, Connector, body, items, page_of, picked, segment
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


class GitHub(Connector):
    name = "github"
    schema = _SCHEMA
    default_url = "https://api.github.com"
    token_variable = "GITHUB_TOKEN"
    missing_sign = b'"Not Found"'
    blind_hold = 60

    def find(self, name: str) -> Account | str:
        login = name.removeprefix("https://github.com/").removeprefix("@")
        found = self._account(f"users/{segment(login)}")
        if found is None and login.isdecimal():
            found = self._account(f"user/{login}")
        return found or "is not an account"

    def read_list(self, request: Request) -> Page:
        if page := self._list(request, self.tape.attributes_of(request.node)):
            return page
        # The login may have changed, and the number never does.
        account = self._account(f"user/{request.node}")
        return (account and self._list(request, account[1])) or Page(status="gone")

    def look_up(self, nodes: tuple[Any, ...]) -> Page:
        return page_of(filter(None, (self._account(f"user/{node}") for node in nodes)))

    def draw(self, rng: random.Random) -> Account:
        """Taking the next account after a random number would favour those that follow gaps."""
        while True:
            account = self._account(f"user/{rng.randint(1, self._id_bound)}")
            if account and account[1].get("type", "User") == "User":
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
            f"{self.url}/{path}", None, lambda reply: _described(body(reply), whole=True)
        )

    def _list(self, request: Request, owner: dict[str, Any]) -> Page | None:
        def read(reply: Reply) -> Page:
            more = reply.next_link() is not None
            accounts = map(_described, items(body(reply)))
            return page_of(
                accounts,
                request.page + 1 if more else None,
                last=not more,
                owner={request.node: owner},
            )

        url = f"{self.url}/users/{segment(owner['handle'])}/{_LISTS[request.which]}"
        parameters = {"per_page": self.service.api.page_size, "page": request.page + 1}
        return self.get_unless_missing(url, parameters, read)


def _described(user: dict[str, Any], whole: bool = False) -> Account:
    return int(user["id"]), {"handle": user["login"], **picked(user, _SCHEMA, whole)}
