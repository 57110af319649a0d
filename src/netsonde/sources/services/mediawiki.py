"""Links between the pages of a MediaWiki. Ids are page ids.

A link to a redirect counts as a link to its target, in both directions. Links to pages that do not
exist are left out.
"""

import random
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from netsonde.pages.messages import Page, Request
from netsonde.sources.schema import INTEGER, TEXT, Attribute
from netsonde.sources.services.base import Account, Connector, Service, body, items, page_of, picked
from netsonde.sources.web import hosts
from netsonde.sources.web.client import Result, Throttled, refusal
from netsonde.sources.web.transport import Fault, Reply

_WIKIMEDIA = re.compile(
    r"(^|\.)(wiki(pedia|media|data|books|news|quote|source|versity|voyage|functions)|wiktionary|mediawiki)\.org$"
)
_BATCH = 50
_SCHEMA = {"handle": Attribute(TEXT, "title"), "namespace": Attribute(INTEGER, "ns")}


class MediaWiki(Connector):
    name = "mediawiki"
    schema = _SCHEMA
    default_url = "https://en.wikipedia.org"
    token_variable = "MEDIAWIKI_TOKEN"
    blind_hold = 5
    options = {"namespace": 0}  # noqa: RUF012

    @classmethod
    def gaps(cls, service: Service) -> tuple[float, float]:
        unidentified = (
            _WIKIMEDIA.search(hosts.base_url(service.base_url).host) and not service.contact
        )
        return (6, 6) if unidentified else super().gaps(service)

    def find(self, name: str) -> Account | str:
        def read(answer: dict[str, Any]) -> list[Account]:
            return [_described(page) for page in _pages(answer) if _exists(page)]

        # These characters would make it several titles.
        found = [] if re.search(r"[|\x1f]", name) else self._query(read, titles=name, redirects=1)
        if not found and name.isdecimal():
            found = self._query(read, pageids=name, redirects=1)
        if found and found[0][1]["namespace"] != self._namespace:
            return f"is in namespace {found[0][1]['namespace']}; see the option namespace"
        return found[0] if found else "is not a page"

    def read_list(self, request: Request) -> Page:
        return self._links(request) if request.which == "out" else self._links_here(request)

    def draw(self, rng: random.Random) -> Account:
        # One a call, since only the first of a reply is random.
        def read(answer: dict[str, Any]) -> Account:
            page = answer["query"]["random"][0]
            return _described({**page, "pageid": page["id"]})

        return self._query(read, list="random", rnlimit=1, rnnamespace=self._namespace)

    def _links(self, request: Request) -> Page:
        def read(answer: dict[str, Any]) -> Page | None:
            if "error" in answer:
                return Page(status="incomplete")
            if "query" not in answer and "continue" not in answer:
                return None
            pages = [p for p in _pages(answer) if _exists(p) and p["ns"] == self._namespace]
            return page_of(map(_described, pages), answer.get("continue"))

        parameters = {"generator": "links", "gpllimit": "max", "gplnamespace": self._namespace}
        page = self._query(
            read, pageids=request.node, redirects=1, **parameters, **request.cursor or {}
        )
        if page is None:
            # A deleted page gets the same reply as one without links.
            exists = self._query(
                lambda answer: any(map(_exists, _pages(answer))), pageids=request.node
            )
            return Page(status="ok" if exists else "gone")
        return page

    def _links_here(self, request: Request) -> Page:
        """The pages that link to it, and then those that link to its redirects."""
        place = request.cursor or {"targets": [request.node], "continue": {}, "redirects": []}

        def read(answer: dict[str, Any]) -> Page:
            if "error" in answer:
                return Page(status="incomplete")
            targets = items(answer["query"]["pages"])
            if not request.page and not any(map(_exists, targets)):
                return Page(status="gone")
            linking = [page for target in targets for page in target.get("linkshere", ())]
            redirects = place["redirects"]
            if place["targets"] == [request.node]:
                redirects = redirects + [page["pageid"] for page in linking if page.get("redirect")]
            cursor = None
            if "continue" in answer:
                cursor = {**place, "continue": answer["continue"], "redirects": redirects}
            elif redirects:
                cursor = {
                    "targets": redirects[:_BATCH],
                    "continue": {},
                    "redirects": redirects[_BATCH:],
                }
            return page_of((_described(p) for p in linking if not p.get("redirect")), cursor)

        parameters = {"prop": "linkshere", "lhlimit": "max", "lhnamespace": self._namespace}
        targets = "|".join(map(str, place["targets"]))
        return self._query(read, pageids=targets, **parameters, **place["continue"])

    def _query(self, read: Callable[[dict[str, Any]], Result], /, **parameters: Any) -> Result:
        def checked(reply: Reply) -> Result:
            answer = body(reply)
            code = answer["error"]["code"] if "error" in answer else None
            if code in ("maxlag", "ratelimited"):
                raise Throttled
            if code and code.startswith(("internal_api_error", "readonly")):
                raise Fault(f"the error {code}")
            if code and code.startswith(("readapidenied", "mwoauth")):
                raise self.client.unauthorised(reply)
            if code not in (None, "badcontinue"):
                raise refusal(reply)
            if not answer.keys() & {"query", "batchcomplete", "continue", "error"}:
                raise Fault("a reply that answers no query")
            return read(answer)

        fixed = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5}
        return self.get(self._endpoint, parameters | fixed, checked)

    @property
    def _namespace(self) -> int:
        return int(self.service.options["namespace"])

    @cached_property
    def _endpoint(self) -> str:
        if self.url.endswith(".php"):
            return self.url
        wikimedia = _WIKIMEDIA.search(self.service.rules.base.host)
        return f"{self.client.home}/w/api.php" if wikimedia else f"{self.url}/api.php"


def _pages(answer: dict[str, Any]) -> list[Any]:
    return items(answer.get("query", {}).get("pages", []))


def _exists(page: dict[str, Any]) -> bool:
    return "pageid" in page and not page.get("missing")


def _described(page: dict[str, Any]) -> Account:
    return page["pageid"], picked(page, _SCHEMA)
