"""Asking a service until it answers, no faster than it allows."""

import json
import math
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import httpx

from netsonde.durations import format_duration
from netsonde.errors import SourceError
from netsonde.sources.web import hosts
from netsonde.sources.web.clock import Clock
from netsonde.sources.web.pacing import Pace
from netsonde.sources.web.transport import Address, Fault, Refusal, Reply, Transport

Result = TypeVar("Result")
Parameters = Mapping[str, Any] | None
Payload = dict[str, str] | None

FIRST_RETRY, LONGEST_RETRY = 0.05, 60.0
_FEW_TRIES = 8
"""For a service that has not answered yet, and for any other host."""
_MOST_THROTTLES = 20
_MOST_REDIRECTS = 5
_LONGEST_HOLD, _LONGEST_REMOTE_HOLD = 25 * 3600, 20 * 60
_REMOTE_PATIENCE = 10 * 60
_SECONDS_DEAD, _MISSES_WHEN_DEAD = 3600, 3
_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, httpx.InvalidURL)


class Throttled(Fault):
    """The host wants fewer calls."""


class _Blocked(Refusal):
    """The host wants no calls for longer than is worth waiting."""


class Unauthorised(SourceError):
    """The service refused the token, or wants one."""


class Unreachable(Exception):
    """A host other than the service's own gives no usable answer."""


class GivenUp(Exception):
    """The user said to skip this call."""


@dataclass(frozen=True)
class Rules:
    """How to treat a service."""

    base: httpx.URL
    user_agent: str
    token: str | None = field(repr=False)
    login: tuple[str, str] | None = field(repr=False)
    """A name and a password, which bring tokens in place of the one given."""
    token_header: str
    token_prefix: str
    token_advice: str
    least_gap: float
    documented_gap: float
    blind_hold: float
    """The first wait after a refusal that names no time."""
    timeout: float
    patience: float
    probe_path: str
    """Something cheap to ask for, to learn whether the network is up."""


class Client:
    def __init__(self, rules: Rules, clock: Clock) -> None:
        self._rules, self.clock = rules, clock
        self.home, self.is_local = hosts.origin(rules.base), hosts.is_local(rules.base.host)
        self._transport = Transport(rules.timeout)
        self._transport.route(self.home)  # an unusable proxy is named before a store is made
        self._headers = {
            "User-Agent": rules.user_agent,
            "Accept": "application/json",
            "Accept-Encoding": "gzip",
        }
        self._secrets: set[str] = set()
        self.token = rules.token
        """Sent to the service's own host, and to no other."""
        self.hide(rules.token, rules.login and rules.login[1])
        self._paces: dict[str, Pace] = {}
        self._dead_until: dict[str, float] = {}
        self._misses: Counter[str] = Counter()
        self._answered = False
        self._call_seconds = 0.0
        self.answers = 0
        self.skip = False
        self.holds: dict[str, float] = {}
        """By host: until when it must be left alone, in the seconds of `time.time`."""
        self.keep_holds: Callable[[dict[str, float]], None] = lambda _: None
        self.before_send: Callable[[Address], None] | None = None
        self.is_free: Callable[[Address], bool] = lambda _: False
        """Whether a call leaves the allowance untouched."""
        self.is_prepaid: Callable[[Reply], bool] | None = None
        """Whether a reply shows that calls may go on past the allowance."""

    def hide(self, *secrets: str | None) -> None:
        """Keep these out of every error and every reply from now on."""
        for secret in filter(None, secrets):
            escaped = json.dumps(secret)[1:-1]
            self._secrets |= {secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe="")}

    def get(self, url: str, parameters: Parameters, read: Callable[[Reply], Result]) -> Result:
        """What `read` makes of a reply. If it stumbles over the reply's shape, that is a fault too.

        It sees replies with a status of 2xx or 4xx, but for 401 and refusals for speed.
        """
        url += f"?{urlencode(parameters, doseq=True)}" if parameters else ""
        if url.startswith(f"{self.home}/"):
            target = Address(self.home, url.removeprefix(self.home))
        elif (target := Address.of(httpx.URL(url))).origin != self.home:
            return self._get_remote(target, read)
        return self._ask_home(target, read)

    def post(self, url: str, payload: dict[str, str], read: Callable[[Reply], Result]) -> Result:
        """As `get`, to trade a secret for tokens at the service's own host.

        No redirect is followed, and `read` sees a successful reply with its secrets.
        """
        return self._ask_home(Address(self.home, url.removeprefix(self.home)), read, payload)

    def _ask_home(
        self, target: Address, read: Callable[[Reply], Result], payload: Payload = None
    ) -> Result:
        patience = min(self._rules.patience, max(self.clock.budget or math.inf, 10))
        few = self.skip or not self._answered
        try:
            return self._retrying(target, read, _FEW_TRIES if few else None, patience, payload)
        except (Fault, Refusal, hosts.Barred) as error:
            if self.skip and not isinstance(error, _Blocked):
                raise GivenUp from None
            raise SourceError(
                self._redacted(f"{self.home} gave {error} for {target.path}.")
            ) from None

    def pace(self, origin: str) -> Pace:
        if origin not in self._paces:
            self._paces[origin] = Pace(self._rules.least_gap, self._rules.documented_gap)
            self._paces[origin].held_until = (
                time.monotonic() + self.holds.get(self._quota(origin), 0) - time.time()
            )
        return self._paces[origin]

    def abandon(self, origin: str) -> None:
        """Take another host than the service's own to be unreachable for a while."""
        self._dead_until[origin] = time.monotonic() + _SECONDS_DEAD

    def close(self) -> None:
        self._transport.close()

    def _get_remote(self, url: Address, read: Callable[[Reply], Result]) -> Result:
        origin = url.origin
        if time.monotonic() < self._dead_until.get(origin, -math.inf):
            raise Unreachable
        online = False
        while True:
            answers = self.answers
            try:
                # A host that has answered before is probably just restarting.
                known = self._misses.get(origin) == 0 and not online
                tries = None if known else 1 if online else _FEW_TRIES
                patience = (
                    min(self._rules.patience, _REMOTE_PATIENCE) if known else self._rules.timeout
                )
                result = self._retrying(url, read, tries, patience)
                self._misses[origin] = 0
                return result
            except (Refusal, hosts.Barred):
                raise Unreachable from None
            except Fault:
                if online:
                    self._misses[origin] += 1
                    if self.answers == answers or self._misses[origin] >= _MISSES_WHEN_DEAD:
                        self.abandon(origin)
                    raise Unreachable from None
            # It may be this computer that is offline. Asking the service itself waits that out.
            failures = self.clock.spent.failures
            self.get(self.home + self._rules.probe_path, None, lambda _: None)
            online = self.clock.spent.failures == failures

    def _retrying(
        self,
        url: Address,
        read: Callable[[Reply], Result],
        tries: int | None,
        patience: float,
        payload: Payload = None,
    ) -> Result:
        origin, faults, throttles, failing = url.origin, 0, 0, 0.0
        while True:
            reply, started = None, time.monotonic()
            try:
                reply = (
                    self._following_redirects(url) if payload is None else self._send(url, payload)
                )
                result = self._understood(reply, read, origin)
            except Throttled:
                throttles += 1
                self._hold(origin, reply, throttles)
            except (Refusal, Unauthorised):
                self.clock.spent.failures += 1
                raise
            except Fault as fault:
                self.clock.spent.failures += 1
                faults += 1
                failing += min(time.monotonic() - started, self._transport.most_seconds)
                if faults == tries or failing >= patience:
                    raise Fault(
                        f"{fault}, after {faults} tries in {format_duration(failing)},"
                    ) from None
                delay = min(FIRST_RETRY * 2 ** min(faults - 1, 30), LONGEST_RETRY) * random.uniform(
                    1, 1.2
                )
                if reply and "retry-after" in reply.headers:
                    now = time.monotonic()
                    stated = (self.pace(origin).retry_at(reply.headers, now) or now) - now
                    delay = max(delay, min(stated, patience))
                self.clock.wait(
                    delay, self._redacted(f"another try at {url.host}, after {fault}"), False
                )
                failing += delay
            else:
                self._answered |= origin == self.home
                self.clock.spent.extra_calls += 1
                return result

    def _understood(self, reply: Reply, read: Callable[[Reply], Result], origin: str) -> Result:
        status = reply.status
        if status == 429 or (status == 403 and _is_about_speed(reply)):
            raise Throttled
        if status >= 500 or status == 408:
            raise Fault(f"status {status}")
        if status == 401 and origin == self.home:
            raise self.unauthorised(reply)
        try:
            return read(reply)
        except _MISSHAPEN as error:
            if status >= 300:
                raise refusal(reply) from None
            raise Fault(f"a reply of the wrong shape ({error!r}): {_excerpt(reply)}") from None

    def unauthorised(self, reply: Reply) -> Unauthorised:
        problem = self._redacted(f"{self.home} gave {refusal(reply)}.")
        return Unauthorised(f"{problem} {self._rules.token_advice}")

    def _hold(self, origin: str, reply: Reply | None, throttles: int) -> None:
        self.clock.spent.failures += 1
        if throttles > (_MOST_THROTTLES if origin == self.home else _FEW_TRIES):
            raise _Blocked("one refusal for speed after another")
        pace, now = self.pace(origin), time.monotonic()
        stated = pace.retry_at(reply.headers, now) if reply else None
        first = self._rules.blind_hold if stated is None else FIRST_RETRY
        pace.held_until = max(stated or now, now + min(first * 2 ** (throttles - 1), 900))

    def _following_redirects(self, url: Address) -> Reply:
        for redirects in count():
            reply = self._send(url)
            if reply.status not in (301, 302, 303, 307, 308):
                break
            try:
                url = Address.of(httpx.URL("".join(url)).join(reply.headers["location"]))
            except (KeyError, ValueError, httpx.InvalidURL):
                raise Fault("a redirect to nowhere") from None
            if redirects == _MOST_REDIRECTS or not re.match("https?://.", url.origin):
                raise Fault("a redirect that cannot be followed")
            self.clock.spent.extra_calls += 1
        return reply

    def _send(self, url: Address, payload: Payload = None) -> Reply:
        origin, clock = url.origin, self.clock
        pace, at_home = self.pace(origin), origin == self.home
        self.wait_for(origin, free=self.is_free(url))
        if self.before_send:
            self.before_send(url)
        sent_at = time.monotonic()
        pace.send(sent_at)
        rules, headers = self._rules, self._headers
        if at_home and self.token:
            headers = headers | {rules.token_header: rules.token_prefix + self.token}
        try:
            reply = self._transport.send(url, headers, not (at_home or self.is_local), payload)
        except Fault:
            clock.tick(0)
            raise
        now = clock.tick(self._transport.most_seconds * (reply.status < 500))
        self._call_seconds = max(0.9 * self._call_seconds, min(now - sent_at, self._rules.timeout))
        self.answers += 1
        if payload is None:  # signing in has a limit of its own
            pace.hear(reply.headers, now)
        if self.is_prepaid and self.is_prepaid(reply):
            pace.remaining = None
        if payload is None or reply.status != 200:
            self._redact(reply)
        return reply

    def _redact(self, reply: Reply) -> None:
        for secret in self._secrets:
            if len(secret) > 7:  # a shorter one may be part of an id
                reply.body = reply.body.replace(secret.encode(), b"[token]")
                for name in reply.headers.keys() & ("link", "location"):
                    reply.headers[name] = reply.headers[name].replace(secret, "[token]")

    def wait_for(self, origin: str, free: bool = False) -> None:
        clock, pace = self.clock, self.pace(origin)
        now = clock.tick(self._transport.most_seconds)
        wait = max(pace.ready_at(free) - now, 0)
        if wait > (_LONGEST_HOLD if origin == self.home else _LONGEST_REMOTE_HOLD):
            raise _Blocked(f"a limit that ends only in {format_duration(wait)}")
        if wait > 2:
            self.holds = {host: end for host, end in self.holds.items() if end > time.time()}
            self.holds[self._quota(origin)] = time.time() + wait
            self.keep_holds(self.holds)
        clock.check(wait + 2 * self._call_seconds)
        if wait:
            clock.wait(wait, f"the rate limit of {origin.partition('//')[2]}", True)
        pace.reach(now + wait)

    def _quota(self, origin: str) -> str:
        """The key of the allowance that calls count against.

        A token, or leave to spend money, brings an allowance of its own.
        """
        has_token = bool(self._rules.token or self._rules.login)
        return origin + " token" * has_token + " prepaid" * bool(self.is_prepaid)

    def _redacted(self, text: str) -> str:
        for spelling in self._secrets:
            text = text.replace(spelling, "[token]")
        return text


def refusal(reply: Reply) -> Exception:
    """The error for a reply that a connector has no use for.

    For a reply that a connector has no use for. One that is not JSON may be a proxy's.
    """
    kind = Refusal if reply.body.lstrip()[:1] in (b"{", b"[") else Fault
    return kind(f"status {reply.status} ({_excerpt(reply)})")


def _is_about_speed(reply: Reply) -> bool:
    spent = reply.headers.get("x-ratelimit-remaining") == "0"
    return spent or "retry-after" in reply.headers or b"rate limit" in reply.body[:2000].lower()


def _excerpt(reply: Reply) -> str:
    return " ".join(reply.body[:200].decode(errors="replace").split())
