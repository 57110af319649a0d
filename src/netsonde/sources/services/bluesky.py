"""Bluesky's AppView. Ids are DIDs."""

from typing import Any

from netsonde.pages.api import Api
from netsonde.pages.messages import Page, Request
from netsonde.sources.base import SessionConfig
from netsonde.sources.schema import COUNT, TEXT, TIME, Attribute
from netsonde.sources.services.base import Account, Connector, Service, body, items, page_of, picked
from netsonde.sources.services.bluesky_session import SignIn
from netsonde.sources.web.transport import Reply

_SCHEMA = {
    "handle": Attribute(TEXT, "handle"),
    "name": Attribute(TEXT, "displayName"),
    "description": Attribute(TEXT, "description"),
    "created_at": Attribute(TIME, "createdAt"),
    "follows_count": Attribute(COUNT, "followsCount", listed=False),
    "followers_count": Attribute(COUNT, "followersCount", listed=False),
    "posts_count": Attribute(COUNT, "postsCount", listed=False),
}
_LISTS = {"out": ("getFollows", "follows"), "in": ("getFollowers", "followers")}


class Bluesky(Connector):
    name = "bluesky"
    api = Api(100, 0.1, reveals=["attributes"], lookup_batch=25, abridged_profiles=True)
    schema = _SCHEMA
    default_url = "https://public.api.bsky.app"
    ids_are_global = True
    token_variable = "BLUESKY_TOKEN"
    sign_in_url = "https://bsky.social"
    login_variables = ("BLUESKY_HANDLE", "BLUESKY_APP_PASSWORD")

    def __init__(self, service: Service, config: SessionConfig) -> None:
        super().__init__(service, config)
        self._xrpc = f"{self.url.removesuffix('/xrpc')}/xrpc"
        if service.rules.login:
            self.get = SignIn(self.client, self._xrpc, *service.rules.login).get

    def find(self, name: str) -> Account | str:
        def read(reply: Reply) -> Account | str:
            if self._is_gone(reply) or (reply.status == 400 and b"valid" in reply.body):
                return "is not an active account"
            profile = body(reply)
            return (
                "has opted out"
                if _opted_out(profile)
                else (profile["did"], picked(profile, _SCHEMA, whole=True))
            )

        actor = name.removeprefix("https://bsky.app/profile/").removeprefix("@")
        return self.get(self._method("actor.getProfile"), {"actor": actor}, read)

    def read_list(self, request: Request) -> Page:
        method, field = _LISTS[request.which]

        def read(reply: Reply) -> Page:
            if self._is_gone(reply):
                return Page(status="gone")
            listing = body(reply)
            subject = listing.get("subject") or {}
            if _opted_out(subject):
                return Page(status="opted_out")
            owner = {request.node: picked(subject, _SCHEMA)}
            return _page(listing[field], listing.get("cursor") or None, owner=owner)

        parameters = {"actor": request.node, "limit": self.service.api.page_size}
        cursor = {"cursor": request.cursor} if request.cursor else {}
        return self.get(self._method(f"graph.{method}"), parameters | cursor, read)

    def look_up(self, nodes: tuple[Any, ...]) -> Page:
        def read(reply: Reply) -> Page:
            if self._is_gone(reply):  # it does not say which of several
                return Page(nodes if len(nodes) > 1 else ())
            return _page(body(reply)["profiles"], whole=True)

        return self.get(self._method("actor.getProfiles"), {"actors": nodes}, read)

    def _method(self, name: str) -> str:
        return f"{self._xrpc}/app.bsky.{name}"

    def _is_gone(self, reply: Reply) -> bool:
        """Whether the reply says that the account is gone.

        Every error is a 400, and only some are about the account.
        """
        if reply.status != 400:
            return False
        error = reply.json()
        if error["error"] in ("ExpiredToken", "InvalidToken"):
            raise self.client.unauthorised(reply)
        return error["error"] in ("AccountTakedown", "AccountDeactivated") or (
            error["error"] == "InvalidRequest"
            and error["message"].startswith(("Actor not found", "Profile not found"))
        )


def _opted_out(profile: dict[str, Any]) -> bool:
    labels = profile.get("labels")
    return bool(labels) and any(
        label.get("val") == "!no-unauthenticated" and not label.get("neg") for label in labels or ()
    )


def _page(profiles: Any, cursor: str | None = None, whole: bool = False, **more: Any) -> Page:
    out = {p["did"] for p in items(profiles) if p.get("labels") and _opted_out(p)}
    accounts = [(p["did"], picked(p, _SCHEMA, whole)) for p in profiles if p["did"] not in out]
    return page_of(accounts, cursor, opted_out=out, **more)
