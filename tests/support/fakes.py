"""Services on loopback, written from their documented behaviour. Accounts are numbered from 1."""

import json
import random
from collections import defaultdict

import networkx as nx

import netsonde as ns

from support.server import Answer, Server


def follows(accounts=40, seed=1, hub=0):
    """A connected directed graph. Account 1 has `hub` further followers."""
    rng = random.Random(seed)
    pairs = nx.powerlaw_cluster_graph(accounts, 2, 0.3, seed).edges
    edges = [tuple(rng.sample([a + 1, b + 1], 2)) for a, b in pairs]
    edges += [edge[::-1] for edge in edges[::4]]
    return edges + [(accounts + 1 + extra, 1) for extra in range(hub)]


def numbered_edges(crawl, fake):
    return {(fake.number(a), fake.number(b)) for a, b, *_ in crawl.graph.edges.iter_rows()}


def crawl_all(fake, method="bfs", start=1, **arguments):
    return ns.sample(fake.connect(), method, fake.start(start), seed=1, **arguments)


def statuses(crawl, fake):
    return {fake.number(node): status for node, status in crawl.nodes.select("id", "status").rows()}


class Fake(Server):
    def __init__(self, edges=()):
        super().__init__()
        self.lists = defaultdict(list)
        for source, target in edges:
            self.lists[source, "out"].append(target)
            self.lists[target, "in"].append(source)
        self.handles = {number: f"u{number}" for edge in edges for number in edge}
        self.extra = defaultdict(dict)
        """More fields for an account's profile."""
        self.gone = set()
        """Still on lists, as if they were deleted just after those were read."""
        self.most = 1000
        """The page size that the server clamps to."""

    def connect(self, **options):
        return ns.connect(self.name, self.url, **options)

    def start(self, number):
        return self.handles[number]

    def number(self, node):
        return node

    def by_handle(self, handle):
        number = next((n for n, known in self.handles.items() if known == handle), None)
        return None if number in self.gone else number

    def exists(self, number):
        return number in self.handles and number not in self.gone

    def count(self, number, which):
        return len(self.lists[number, which])

    def page(self, number, which, first, size):
        return list(self.lists[number, which][first : first + size])

    def pages_served(self):
        return [call.target for call in self.calls if call.answered and self.is_page(call)]

    def is_page(self, call):
        return "follow" in call.path.lower()


class Bluesky(Fake):
    name = "bluesky"
    unlisted = frozenset()
    """Counted on profiles, and dropped from pages."""

    def number(self, node):
        return int(node.removeprefix("did:plc:"))

    def profile(self, number, detailed=False):
        counts = {
            "followsCount": self.count(number, "out"),
            "followersCount": self.count(number, "in"),
        }
        basics = {
            "did": f"did:plc:{number}",
            "handle": self.handles.get(number, f"u{number}"),
            "labels": [],
        }
        return basics | (counts if detailed else {}) | self.extra.get(number, {})

    def find(self, actor):
        number = self.number(actor) if actor.startswith("did:") else self.by_handle(actor)
        return number if self.exists(number) else None

    def answer(self, call):
        method = call.path.rpartition(".")[2]
        if method == "getProfiles":
            assert len(call.lists["actors"]) <= 25
            found = filter(None, map(self.find, call.lists["actors"]))
            return Answer({"profiles": [self.profile(number, True) for number in found]})
        if not (number := self.find(call.query["actor"])):
            message = "Profile not found" if method == "getProfile" else "Actor not found: x"
            return Answer({"error": "InvalidRequest", "message": message}, 400)
        if method == "getProfile":
            return Answer(self.profile(number, True))
        which, field = ("out", "follows") if method == "getFollows" else ("in", "followers")
        first, size = int(call.query.get("cursor", 0)), min(int(call.query["limit"]), self.most)
        listed = [n for n in self.page(number, which, first, size) if n not in self.unlisted]
        cursor = {"cursor": str(first + size)} if first + size < self.count(number, which) else {}
        return Answer(
            {"subject": self.profile(number), field: list(map(self.profile, listed)), **cursor}
        )


class BlueskyPds(Bluesky):
    """Takes sign-ins, and answers only calls with a current access token."""

    handle, password = "me.example.test", "abcd-efgh-ijkl-mnop"
    calls_per_token = 10**6
    expiry_status = 400
    refreshes = True

    def __init__(self, edges=()):
        super().__init__(edges)
        self.issued = self.calls_left = 0

    def posts(self):
        return [call.path.rpartition(".")[2] for call in self.calls if call.payload is not None]

    def answer(self, call):
        bearer = call.headers.get("authorization", "").removeprefix("Bearer ")
        expired = Answer({"error": "ExpiredToken", "message": bearer}, self.expiry_status)
        if call.path.endswith("createSession"):
            if json.loads(call.payload) != {"identifier": self.handle, "password": self.password}:
                return Answer({"error": "AuthenticationRequired", "was": str(call.payload)}, 401)
        elif call.path.endswith("refreshSession"):
            if call.payload or bearer != f"jwt-refresh-{self.issued}." or not self.refreshes:
                return expired
        elif bearer == f"jwt-access-{self.issued}." and self.calls_left:
            self.calls_left -= 1
            return super().answer(call)
        else:
            return expired
        self.issued, self.calls_left = self.issued + 1, self.calls_per_token
        return Answer({f"{use}Jwt": f"jwt-{use}-{self.issued}." for use in ("access", "refresh")})


class Mastodon(Fake):
    name = "mastodon"

    def __init__(self, edges=()):
        super().__init__(edges)
        self.homes = defaultdict(lambda: self.url)
        self.hiding = set()

    def number(self, node):
        return int(node.rpartition("/u")[2])

    def account(self, number):
        home = self.homes[number]
        account = {
            "id": str(number + 1000 * self.server_port),
            "acct": f"u{number}" + ("" if home == self.url else f"@{home.partition('//')[2]}"),
            "uri": f"{home}/users/u{number}",
            "following_count": self.count(number, "out"),
            "followers_count": self.count(number, "in"),
            "noindex": None,
            "hide_collections": None,
            "discoverable": False,
        } | self.extra.get(number, {})
        if home != self.url:
            del account["noindex"]
        return account

    def answer(self, call):
        missing, rest = Answer({"error": "Record not found"}, 404), call.parts[3:]
        if call.parts[2] == "instance":
            return Answer({})
        if not rest:
            numbers = (int(local) - 1000 * self.server_port for local in call.lists["id[]"])
            return Answer([self.account(number) for number in numbers if self.exists(number)])
        if rest == ["lookup"]:
            number = self.by_handle(call.query["acct"].partition("@")[0])
            return Answer(self.account(number)) if number else missing
        if not self.exists(number := int(rest[0]) - 1000 * self.server_port):
            return missing
        if len(rest) == 1:
            return Answer(self.account(number))
        which, first = "out" if rest[1] == "following" else "in", int(call.query.get("max_id", 0))
        size = min(int(call.query["limit"]), 80, self.most)
        listed = [] if number in self.hiding else self.page(number, which, first, size)
        if self.homes[number] != self.url:
            listed = [other for other in listed if self.homes[other] == self.url]
        link = f'<{self.url}{call.path}?limit={size}&max_id={first + size}>; rel="next"'
        return Answer(
            list(map(self.account, listed)), 200, {"Link": link} if len(listed) == size else {}
        )


def federation(serve, edges):
    home, other = serve(Mastodon, edges), serve(Mastodon, edges)
    other.homes = home.homes
    home.homes.update({number: other.url for number in home.handles if number % 2 == 0})
    return home, other


class GitHub(Fake):
    name = "github"

    def user(self, number, detailed=False):
        counts = {"following": self.count(number, "out"), "followers": self.count(number, "in")}
        basics = {"id": number, "login": self.handles[number], "type": "User"}
        return basics | (counts if detailed else {}) | self.extra.get(number, {})

    def answer(self, call):
        if call.parts == ["users"]:
            later = sorted(n for n in self.handles if n > int(call.query["since"]))
            return Answer(list(map(self.user, later[:1])))
        number = int(call.parts[1]) if call.parts[0] == "user" else self.by_handle(call.parts[1])
        if not self.exists(number):
            return Answer({"message": "Not Found"}, 404)
        if len(call.parts) == 2:
            return Answer(self.user(number, True))
        which, page = "out" if call.parts[2] == "following" else "in", int(call.query["page"])
        size = min(int(call.query["per_page"]), 100, self.most)
        more = page * size < self.count(number, which)
        link = {"Link": f'<{self.url}{call.path}?page={page + 1}>; rel="next"'} if more else {}
        return Answer(
            list(map(self.user, self.page(number, which, (page - 1) * size, size))), 200, link
        )


class Gitea(Fake):
    name = "gitea"
    organisations = frozenset()

    def user(self, number):
        counts = {
            "following_count": self.count(number, "out"),
            "followers_count": self.count(number, "in"),
        }
        return {"id": number, "login": self.handles[number], **counts} | self.extra.get(number, {})

    def answer(self, call):
        rest, of_organisations = call.parts[3:], call.parts[2] == "orgs"
        if rest == ["search"] or of_organisations:
            numbers = [
                n
                for n in sorted(self.handles)
                if self.exists(n)
                and int(call.query.get("uid", n)) == n
                and (n in self.organisations) == of_organisations
            ]
            shown = numbers[int(call.query.get("page", 1)) - 1 :][:1]
            entries = [self.user(n) | {"username": self.handles[n]} for n in shown]
            reply = entries if of_organisations else {"data": entries}
            return Answer(reply, 200, {"X-Total-Count": len(numbers)})
        if not (number := self.by_handle(rest[0])):
            return Answer({"message": "user redirect does not exist"}, 404)
        if len(rest) == 1:
            return Answer(self.user(number))
        which, size = (
            "out" if rest[1] == "following" else "in",
            min(int(call.query["limit"]), 50, self.most),
        )
        listed = self.page(number, which, (int(call.query["page"]) - 1) * size, size)
        return Answer(
            list(map(self.user, listed)), 200, {"X-Total-Count": self.count(number, which)}
        )


class MediaWiki(Fake):
    name = "mediawiki"

    def is_page(self, call):
        return "generator" in call.query or "linkshere" in call.query.get("prop", "")

    def article(self, number):
        return {"pageid": number, "ns": 0, "title": self.handles[number]}

    def answer(self, call):
        query = call.query
        if query.get("list") == "random":
            # A run of a fixed order, from a start that favours the pages behind long gaps.
            order = sorted(self.handles)
            [first] = random.Random(len(self.calls)).choices(range(len(order)), order)
            run = (order[first:] + order[:first])[: int(query["rnlimit"].replace("max", "500"))]
            pages = [{"id": number, "ns": 0, "title": self.handles[number]} for number in run]
            return Answer({"query": {"random": pages}})
        number = self.by_handle(query["titles"]) if "titles" in query else int(query["pageids"])
        own = self.article(number) if self.exists(number) else {"missing": True}
        if not self.is_page(call):
            return Answer({"batchcomplete": True, "query": {"pages": [own]}})
        which, key = ("out", "gplcontinue") if "generator" in query else ("in", "lhcontinue")
        first, size = int(query.get(key, 0)), min(500, self.most)
        listed = list(map(self.article, self.page(number, which, first, size))) * self.exists(
            number
        )
        pages = listed if which == "out" else [own | {"linkshere": listed}]
        reply = {"batchcomplete": True} | ({"query": {"pages": pages}} if pages else {})
        if query.get("list") == "allpages":
            titled = [own] if own.get("title") == query["apfrom"] else []
            reply.setdefault("query", {})["allpages"] = titled
        if listed and first + size < self.count(number, which):
            reply["continue"] = {key: str(first + size), "continue": "||"}
        return Answer(reply)


class OpenAlex(Fake):
    name = "openalex"
    credits = 10**6
    prepaid_spent = 0
    expansion = frozenset()
    """The works outside the core corpus."""

    def start(self, number):
        return f"W{number}"

    def number(self, node):
        return int(node[1:])

    def is_page(self, call):
        return call.query.get("select") != "id"

    def work(self, number):
        cited = [f"https://openalex.org/W{other}" for other in self.lists[number, "out"]]
        return {
            "id": f"https://openalex.org/W{number}",
            "referenced_works": cited,
            "cited_by_count": self.count(number, "in"),
        }

    def answer(self, call):
        answer = self._single(call) if len(call.parts) == 2 else self._several(call.query)
        answer.headers = {
            "X-RateLimit-Remaining": self.credits,
            "X-RateLimit-Reset": 40_000,
            "X-RateLimit-Prepaid-Remaining-USD": 5,
        }
        return answer

    def _single(self, call):
        number = self.number(call.parts[1])
        return Answer(self.work(number)) if self.exists(number) else Answer(b"<html>", 404)

    def _several(self, query):
        self.prepaid_spent += not self.credits
        self.credits = max(self.credits - 1, 0)
        kind, _, value = query.get("filter", "").partition(":")
        cursor, unseen = None, () if query.get("corpus") == "all" else self.expansion
        if "sample" in query:
            works = sorted(self.handles.keys() - unseen)
            numbers, count = [random.Random(query["seed"]).choice(works)], 1
        elif kind == "openalex":
            numbers = list(filter(self.exists, map(self.number, value.split("|"))))
            count = len(numbers)
        else:
            first, size = (
                int(query["cursor"].replace("*", "0")),
                min(int(query["per_page"]), self.most),
            )
            numbers, count = (
                self.page(self.number(value), "in", first, size),
                self.count(self.number(value), "in"),
            )
            cursor = str(first + size) if numbers else None
        return Answer(
            {
                "meta": {"count": count, "next_cursor": cursor},
                "results": [self.work(number) for number in numbers if number not in unseen],
            }
        )


FAKES = [Bluesky, Mastodon, GitHub, Gitea, MediaWiki, OpenAlex]
FAULTS = {
    "502": Answer(b"<html>Bad Gateway</html>", 502),
    "connection lost": Answer(list(range(100)), cut_at=9),
    "truncated JSON": Answer(b'{"followers": [{"did": "d'),
    "HTML": Answer(b"<html>Log in to the hotel's network</html>"),
    "HTML 404": Answer(b"<html>No such site</html>", 404),
    "error inside a 200": Answer({"error": {"code": "internal_api_error_X"}}),
    "null": Answer(None),
    "429 without a time": Answer({}, 429, {"Retry-After": 0}),
}
