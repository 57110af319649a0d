"""Gitea, and Forgejo with it. Ids are the numbers of users and of organisations."""

import random
from functools import cached_property
from typing import Any

from netsonde.errors import SourceError
from netsonde.pages.api import Api
from netsonde.pages.messages import Page, Request
from netsonde.sources.schema import COUNT, TEXT, TIME, Attribute
from netsonde.sources.services import offsets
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
_DIRECTORIES = ("users/search", "orgs")
_REFUSALS = {"limited": "opted_out", "private": "private"}
"""By visibility. A token is shown login-only accounts, and an administrator's private ones too."""
_MOST_DRAWS = 1000

User = dict[str, Any] | str
"""A public account's profile, or else the account's status."""
Listing = tuple[list[Any], int | None]
"""The entries of a reply, and the total that it states."""


class _Missing(Exception):
    """A list's owner was deleted just after its profile was read."""


class Gitea(Connector):
    name = "gitea"
    api = Api(50, 0.1, "offset", ["total", "degree", "attributes"], random_nodes=True)
    schema = _SCHEMA
    token_variable = "GITEA_TOKEN"
    token_prefix = "token "

    def find(self, name: str) -> Account | str:
        found = self._profile(name.removeprefix("@"))
        if found == "gone" and name.isdecimal():
            found = self._by_id(int(name)) or found
        return "is not a public account" if isinstance(found, str) else _account(found)

    def read_list(self, request: Request) -> Page:
        # A private account's lists still answer, and a freed handle may be someone else's by now.
        owner = self._profile(self.responses.attributes_of(request.node)["handle"], request.node)
        if owner in ("gone", "private"):
            owner = self._by_id(request.node) or owner
        if isinstance(owner, str):
            return Page(status=owner)
        try:
            return self._page(request, owner)
        except _Missing:
            return Page(status="gone")

    def draw(self, rng: random.Random) -> Account:
        for _ in range(_MOST_DRAWS):
            [path] = rng.choices(_DIRECTORIES, self._sizes)
            page = rng.randint(1, self._sizes[_DIRECTORIES.index(path)])
            for entry in self._directory(path, {"limit": 1, "page": page})[0]:
                # An organisation's entry lacks the counts of its profile.
                found = _visible(entry)
                if isinstance(found, dict) and path == "orgs":
                    found = self._profile(entry["username"], entry["id"])
                if isinstance(found, dict):
                    return _account(found)
        raise SourceError(f"{self.url} lists no public accounts to draw from.")

    @cached_property
    def _sizes(self) -> list[int]:
        users, organisations = (self._directory(p, {"limit": 1})[1] or 0 for p in _DIRECTORIES)
        return [max(users, 1), organisations]

    def _page(self, request: Request, owner: dict[str, Any]) -> Page:
        size = self.service.api.page_size or 0
        url = self._api(f"users/{segment(owner['login'])}/{_LISTS[request.which]}")

        def read(page: int) -> Listing:
            listing = self.get_unless_missing(url, {"page": page + 1, "limit": size}, _listing)
            if listing is None:
                raise _Missing
            return listing

        place = request.cursor
        if not isinstance(place, dict):  # a page out of turn, or a cursor that is only a count
            place = {"seen": place or request.page * size, "total": None, "after": []}
        users, total = read(request.page)
        seen = place["seen"] + len(users)
        last = offsets.is_last(len(users), place["seen"], request.page, size, total)
        # Making sure is an extra call, so that a crawl has the pages of its rehearsal.
        last = last or (seen == total and not read(request.page + 1)[0])
        cursor = None if last else {"seen": seen, "total": total, "after": offsets.anchors(users)}
        if total != place["total"]:
            moved = offsets.skipped(users, request.page, place["after"], lambda page: read(page)[0])
            users = moved + users
        found = [(user["id"], _visible(user)) for user in users]
        return page_of(
            [_account(user) for _, user in found if isinstance(user, dict)],
            cursor,
            total=None if any(user == "private" for _, user in found) else total,
            last=last,
            opted_out=[number for number, user in found if user == "opted_out"],
            owner={request.node: _account(owner)[1]},
        )

    def _profile(self, login: str, number: int | None = None) -> User:
        """The account of that login, if it has that number."""

        def read(reply: Reply) -> User:
            if reply.status == 404 and isinstance(reply.json(), dict):
                return "gone" if b"redirect does not exist" in reply.body else "private"
            user = body(reply)
            return _visible(user) if number in (None, user["id"]) else "gone"

        return self.get(self._api(f"users/{segment(login)}"), None, read)

    def _by_id(self, number: int) -> User | None:
        """The account of that number, or None, also if the administrator turned search off."""
        users, _ = self.get_unless_missing(
            self._api("users/search"), {"uid": number}, lambda reply: _listing(reply, "data")
        ) or ([], None)
        return next((_visible(user) for user in users if user["id"] == number), None)

    def _directory(self, path: str, parameters: dict[str, int]) -> Listing:
        field = None if path == "orgs" else "data"
        return self.get(self._api(path), parameters, lambda reply: _listing(reply, field))

    def _api(self, path: str) -> str:
        return f"{self.url.removesuffix('/api/v1')}/api/v1/{path}"


def _listing(reply: Reply, field: str | None = None) -> Listing:
    entries = items(body(reply)[field] if field else body(reply))
    if not all(type(entry["id"]) is int for entry in entries):
        raise TypeError("an id is no whole number")
    total = reply.headers.get("x-total-count")
    return entries, None if total is None else max(int(total), 0)


def _visible(user: dict[str, Any]) -> User:
    if not (user.get("login") or user.get("username")):
        return "private"
    return _REFUSALS.get(user.get("visibility", ""), user)


def _account(user: dict[str, Any]) -> Account:
    return user["id"], picked(user, _SCHEMA)
