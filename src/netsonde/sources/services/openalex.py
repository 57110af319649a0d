"""Citations between OpenAlex's works. Ids are like W2741809807."""

import random
import re
from dataclasses import replace
from typing import Any, cast

from netsonde.errors import SourceError
from netsonde.pages.api import Api
from netsonde.pages.messages import Page, Request
from netsonde.sources.base import SessionConfig
from netsonde.sources.schema import COUNT, INTEGER, TEXT, Attribute
from netsonde.sources.services.base import (
    FOREIGN_404,
    LEAST_GAP,
    Account,
    Connector,
    Service,
    body,
    items,
    page_of,
    picked,
    segment,
)
from netsonde.sources.web.transport import Address, Fault, Reply

_SCHEMA = {
    "handle": Attribute(TEXT, "doi", listed=False),
    "title": Attribute(TEXT, "display_name", listed=False),
    "year": Attribute(INTEGER, "publication_year", listed=False),
    "follows_count": Attribute(COUNT, listed=False),
    "followers_count": Attribute(COUNT, "cited_by_count", listed=False),
    "merged_into": Attribute(TEXT, listed=False),
}
_SELECT = ",".join(["id", "referenced_works", *(a.field for a in _SCHEMA.values() if a.field)])
_ANY_WORK = "W2741809807"
_TRIES = 4
"""For a query that times out. Each costs a credit."""


class OpenAlex(Connector):
    name = "openalex"
    api = Api(100, 8.64, reveals=["total"], lookup_batch=100, random_nodes=True)
    schema = _SCHEMA
    default_url = "https://api.openalex.org"
    ids_are_global = True
    token_variable = "OPENALEX_API_KEY"
    options = {"spend_prepaid": False}  # noqa: RUF012

    def __init__(self, service: Service, config: SessionConfig) -> None:
        super().__init__(service, config)
        self.client.before_send = self._guard_money
        self.client.is_free = _is_free
        if service.options["spend_prepaid"]:
            self.client.is_prepaid = _has_prepaid

    @classmethod
    def gaps(cls, service: Service) -> tuple[float, float]:
        return LEAST_GAP, LEAST_GAP

    def find(self, name: str) -> Account | str:
        key = name.removeprefix("https://openalex.org/")
        if doi := re.search(r"\b10\.\d+/.+", key):
            path = "doi:" + "/".join(map(segment, doi[0].split("/")))
        else:
            path = segment(key.upper())
        work = self._work(path)
        return _described(work) if work else "is not a work"

    def read_list(self, request: Request) -> Page:
        if request.which == "in":
            cursor = request.cursor or "*"
            page, whole = self._works({"filter": f"cites:{request.node}", "cursor": cursor})
            return page if whole else Page(status="incomplete")
        work = self._work(segment(request.node))
        if work is None:
            return Page(status="gone")
        node, values = _described(work)
        if node != request.node:
            known = dict.fromkeys(_SCHEMA) | self.responses.attributes_of(request.node)
            return Page(status="gone", attributes={request.node: known | {"merged_into": node}})
        cited = list(dict.fromkeys(map(_short, work["referenced_works"])))
        return Page(cited, total=len(cited), attributes={node: values})

    def look_up(self, nodes: tuple[Any, ...]) -> Page:
        page, whole = self._works({"filter": f"openalex:{'|'.join(nodes)}"})
        return page if whole else replace(page, neighbors=nodes)

    def draw(self, rng: random.Random) -> Account:
        page, whole = self._works({"sample": 1, "seed": rng.randrange(2**31)})
        if not whole:
            raise SourceError(f"{self.url} timed out {_TRIES} times while drawing a work.")
        return next(iter(cast(dict[str, Any], page.attributes).items()))

    def _work(self, path: str) -> dict[str, Any] | None:
        """One work, which is free of charge."""

        def read(reply: Reply) -> dict[str, Any] | None:
            # The service's own 404 may be HTML, but a proxy's would lack its headers.
            if reply.status == 404 and "x-ratelimit-remaining" in reply.headers:
                return None
            if reply.status == 404:
                raise Fault(FOREIGN_404)
            work: dict[str, Any] = body(reply)
            _described(work)
            return work

        return self.get(f"{self.url}/works/{path}", {"select": _SELECT}, read)

    def _works(self, parameters: dict[str, Any]) -> tuple[Page, bool]:
        """A query's reply, and whether it is whole. One that times out gives what it has found."""
        size = self.service.api.page_size or 0

        def read(reply: Reply) -> tuple[Page, bool]:
            answer = body(reply)
            works, meta = items(answer["results"]), answer["meta"]
            total, whole = max(int(meta["count"]), 0), not meta.get("timed_out")
            if whole and "sample" in parameters and not works:
                raise Fault("a draw without a work")
            # An empty last page would cost a credit.
            last = parameters.get("cursor") == "*" and total == len(works) < size
            cursor = None if last else meta.get("next_cursor")
            return page_of(map(_described, works), cursor, total=total), whole

        # Single fetches and references cover every work, and queries by default only the core.
        fixed = {"corpus": "all", "per_page": size, "select": _SELECT}
        for _ in range(_TRIES):
            page, whole = self.get(f"{self.url}/works", parameters | fixed, read)
            if whole:
                break
        return page, whole

    def _guard_money(self, url: Address) -> None:
        """Keep the crawl from spending money without leave.

        Past the day's free credits, the service takes prepaid money without asking.

        So a call that costs is sent only when a reply of today has shown that a credit is left.
        """
        client = self.client
        if _is_free(url) or self.service.options["spend_prepaid"]:
            return
        while (pace := client.pace(client.home)).remaining is None:
            self.get(
                f"{self.url}/works/{self.responses.first_id or _ANY_WORK}",
                {"select": "id"},
                _is_theirs,
            )
            if pace.remaining is None:
                return  # a server without a budget
            client.wait_for(client.home)


def _is_free(url: Address) -> bool:
    return not url.path.endswith("/works")


def _is_theirs(reply: Reply) -> None:
    """Check that a reply is OpenAlex's own.

    Stumbles over a page from anyone else, whose lack of rate headers would prove nothing.
    """
    if "x-ratelimit-remaining" not in reply.headers:
        _short(body(reply)["id"])


def _has_prepaid(reply: Reply) -> bool:
    return bool(re.search("[1-9]", reply.headers.get("x-ratelimit-prepaid-remaining-usd", "")))


def _short(url: str) -> str:
    if not re.fullmatch(r"W\d+", key := url.rpartition("/")[2]):
        raise ValueError(f"{url!r} is no work's id")
    return key


def _described(work: dict[str, Any]) -> Account:
    references = len(set(map(_short, items(work["referenced_works"]))))
    return _short(work["id"]), {**picked(work, _SCHEMA, whole=True), "follows_count": references}
