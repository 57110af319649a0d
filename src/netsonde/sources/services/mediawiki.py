"""Links between the pages of a MediaWiki. Ids are page ids.

The nodes are the pages of one namespace that are not redirects. A link to a redirect, in whichever
namespace, counts as a link to the page at the end of its chain, in both directions.
"""

import random
import re
from collections.abc import Callable
from functools import cached_property
from operator import itemgetter
from typing import Any

from netsonde.errors import SourceError
from netsonde.pages.api import Api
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
_MOST_TITLE_BYTES = 255
_SCHEMA = {"handle": Attribute(TEXT, "title"), "namespace": Attribute(INTEGER, "ns")}


class MediaWiki(Connector):
    name = "mediawiki"
    api = Api(500, 0.3, reveals=["attributes"], random_nodes=True)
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
        # A reply is a run of a fixed order, whose first page is as likely as the gap before it.
        def read(answer: dict[str, Any]) -> list[Account]:
            pages = [{**page, "pageid": page["id"]} for page in items(answer["query"]["random"])]
            return sorted(map(_described, filter(self._is_node, pages)), key=itemgetter(0))

        parameters = {"rnlimit": "max", "rnfilterredir": "nonredirects"}
        if pages := self._query(read, list="random", rnnamespace=self._namespace, **parameters):
            return rng.choice(pages)
        raise SourceError(f"{self.url} has no pages in namespace {self._namespace} to draw from.")

    def _links(self, request: Request) -> Page:
        """A page of the links from a page.

        A deleted page seems to have no links, and a new redirect those of its target.
        """

        def read(answer: dict[str, Any]) -> tuple[Page, bool]:
            if _is_partial(answer):
                return Page(status="incomplete"), True
            pages = [_described(page) for page in _pages(answer) if self._is_node(page)]
            titled = [page["pageid"] for page in answer.get("query", {}).get("allpages", ())]
            confirmed = request.node in titled or bool(request.cursor and pages)
            return page_of(pages, answer.get("continue")), confirmed

        parameters = {"generator": "links", "gpllimit": "max", **self._by_title(request.node)}
        page, confirmed = self._query(
            read, pageids=request.node, redirects=1, **parameters, **request.cursor or {}
        )
        if confirmed or self._query(self._has_node, pageids=request.node, prop="info"):
            return page
        return Page(status="gone")

    def _by_title(self, node: int) -> dict[str, Any]:
        """Parameters that add the page itself to any query, if it is still a node."""
        title = self.responses.attributes_of(node)["handle"]
        name = title.partition(":")[2] if self._namespace else title
        if ":" in name or len(name.encode()) >= _MOST_TITLE_BYTES:
            return {}  # the server may refuse it as a bound
        bounds = {"apfrom": name, "apto": name, "apnamespace": self._namespace}
        return {"list": "allpages", "apfilterredir": "nonredirects", **bounds}

    def _links_here(self, request: Request) -> Page:
        """The pages that link to it, then those that link to its redirects, and so on."""
        place = request.cursor
        # A cursor with `targets` may name redirects to other pages, so its list starts again.
        if not place or "targets" in place:
            place = {"pages": [request.node], "continue": {}, "waiting": []}

        def read(answer: dict[str, Any]) -> Page:
            if _is_partial(answer):
                return Page(status="incomplete")
            targets = items(answer["query"]["pages"])
            if place["pages"] == [request.node] and not self._has_node(answer):
                return Page(status="gone")
            linking = [page for target in targets for page in target.get("linkshere", ())]
            redirects = [page for target in targets for page in target.get("redirects", ())]
            waiting = place["waiting"] + [page["pageid"] for page in redirects]
            cursor = None
            if "continue" in answer:
                cursor = {**place, "continue": answer["continue"], "waiting": waiting}
            elif waiting:
                cursor = {"pages": waiting[:_BATCH], "continue": {}, "waiting": waiting[_BATCH:]}
            return page_of(map(_described, filter(self._is_node, linking)), cursor)

        # A redirect among `linkshere` may lead elsewhere, and only link here.
        parameters = {"prop": "linkshere|redirects|info", "rdlimit": "max", "rdprop": "pageid"}
        parameters |= {"lhlimit": "max", "lhshow": "!redirect", "lhnamespace": str(self._namespace)}
        targets = "|".join(map(str, place["pages"]))
        return self._query(read, pageids=targets, **parameters, **place["continue"])

    def _is_node(self, page: dict[str, Any]) -> bool:
        return _exists(page) and page["ns"] == self._namespace and not page.get("redirect")

    def _has_node(self, answer: dict[str, Any]) -> bool:
        return any(map(self._is_node, _pages(answer)))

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


def _is_partial(answer: dict[str, Any]) -> bool:
    """Whether the server refused the cursor, or cut its reply short without giving one."""
    cut = "truncated" in str(answer.get("warnings", {}).get("result", ""))
    return "error" in answer or (cut and "continue" not in answer)


def _exists(page: dict[str, Any]) -> bool:
    return "pageid" in page and not page.get("missing")


def _described(page: dict[str, Any]) -> Account:
    return page["pageid"], picked(page, _SCHEMA)
