"""What the connectors share."""

import os
import random
import re
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import quote

import httpx

from netsonde import checks
from netsonde.errors import InputError
from netsonde.pages.api import Api
from netsonde.pages.messages import Page, Request
from netsonde.sources.base import Connection, SessionConfig, Source, Spent
from netsonde.sources.schema import Schema
from netsonde.sources.web import hosts
from netsonde.sources.web.client import (
    Client,
    GivenUp,
    Parameters,
    Result,
    Rules,
    Unreachable,
    refusal,
)
from netsonde.sources.web.clock import Clock
from netsonde.sources.web.pacing import parse_rate
from netsonde.sources.web.transport import Fault, Reply
from netsonde.version import __version__

LEAST_GAP = 0.1
FOREIGN_404 = "a 404 that is not the service's own"
Account = tuple[Hashable, dict[str, Any]]
"""An id, and its attributes."""


class Connector(Connection):
    """One crawl's calls to a service. A subclass knows the service's paths and replies."""

    name: ClassVar[str]
    api: ClassVar[Api]
    """Its rules at the documented limits, which are also the simulator's preset of its name."""
    schema: ClassVar[Schema] = {}
    """Every attribute that it can give."""
    default_url: ClassVar[str | None] = None
    token_variable: ClassVar[str]
    sign_in_url: ClassVar[str | None] = None
    """If the service takes sign-ins, the server to use with one. `default_url` takes none."""
    login_variables: ClassVar[tuple[str, str]] = ("", "")
    """Those of a name and a password."""
    token_prefix: ClassVar[str] = "Bearer "
    missing_sign: ClassVar[bytes] = b""
    """A pattern that the service's own 404 has in it."""
    probe_path: ClassVar[str] = "/"
    blind_hold: ClassVar[float] = 2
    ids_are_global: ClassVar[bool] = False
    """Whether every server of the service has the same accounts under the same ids."""
    options: ClassVar[dict[str, Any]] = {}
    """Those that only this service has, with their defaults."""

    def __init__(self, service: "Service", config: SessionConfig) -> None:
        self.service, self._seed = service, config.user_seed
        self.url = str(service.rules.base).rstrip("/")
        self.client = Client(service.rules, Clock(Spent(), config.budget.seconds, self._waiting))
        self.get = self.client.get

    @classmethod
    def login(cls) -> tuple[str, str] | None:
        name, password = (os.environ.get(variable, "").strip() for variable in cls.login_variables)
        if password and not name:
            raise InputError(" is needed beside ".join(cls.login_variables) + ".")
        return (name.removeprefix("@"), password) if password else None

    @classmethod
    def usual_url(cls) -> str | None:
        """The server when the user names none."""
        return cls.sign_in_url if cls.login() else cls.default_url

    @classmethod
    def gaps(cls, service: "Service") -> tuple[float, float]:
        """The seconds between calls: at least, and as long as no header states the limit."""
        return LEAST_GAP, cls.api.seconds_per_call

    @abstractmethod
    def find(self, name: str) -> Account | str:
        """The account that the user means, or why a crawl cannot start from it."""

    @abstractmethod
    def read_list(self, request: Request) -> Page: ...

    def look_up(self, nodes: tuple[Any, ...]) -> Page:
        raise NotImplementedError

    def draw(self, rng: random.Random) -> Account:
        raise NotImplementedError

    def get_unless_missing(
        self, url: str, parameters: Parameters, read: Callable[[Reply], Result]
    ) -> Result | None:
        """What `read` makes of a reply, unless the thing is missing.

        None for a 410, or a 404 in the service's own words. A gateway's 404 is a fault.
        """

        def reader(reply: Reply) -> Result | None:
            if reply.status in (404, 410) and isinstance(reply.json(), dict):
                if reply.status == 404 and not re.search(self.missing_sign, reply.body):
                    raise Fault(FOREIGN_404)
                return None
            return read(reply)

        return self.get(url, parameters, reader)

    @property
    def spent(self) -> Spent:
        return self.client.clock.spent

    def fetch(self, request: Request) -> Page:
        requests = self.spent.extra_calls
        try:
            if request.kind == "list":
                return self.read_list(request)
            if request.kind == "lookup":
                return self.look_up(request.nodes)
            # Seeded by the draw's number, so that a resumed crawl draws what an unbroken one would.
            return page_of([self.draw(random.Random(f"{self._seed} {self.responses.draws}"))])
        except (Unreachable, GivenUp) as error:
            if request.kind == "lookup":
                return Page(request.nodes)  # nothing is learnt, so nobody is gone
            if request.kind == "random":
                self.client.skip = False
                return self.fetch(request)
            begun = isinstance(error, GivenUp) or request.cursor
            return Page(status="incomplete" if begun else "unreachable")
        finally:
            self.client.skip = False
            self.spent.extra_calls -= self.spent.extra_calls > requests

    def starts(self, given: list[Hashable] | None, wanted: int) -> list[Hashable] | None:
        if given is None:
            return None
        refused, accounts = [], {}
        for name in map(str, given):
            try:
                found = self.find(name.strip()) if name.strip() else "is no name"
            except Unreachable:
                found = "is on a server that does not answer"
            if isinstance(found, str):
                refused.append(f"{name!r} {found}")
            else:
                accounts[found[0]] = found[1]
        if refused:
            raise InputError(f"The crawl cannot start: {'; '.join(refused)}.")
        self.responses.describe(accounts)
        return list(accounts)

    def take_over(
        self,
        holds: dict[str, float],
        keep_holds: Callable[[dict[str, float]], None],
        skip: bool,
    ) -> None:
        self.client.holds |= holds
        self.client.keep_holds, self.client.skip = keep_holds, skip

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def _waiting(self, reason: str, until: float) -> None:
        if self.on_wait:
            self.on_wait(reason, until)


@dataclass(eq=False)
class Service(Source):
    """Made by `connect`."""

    connector: type[Connector]
    name: str
    base_url: str | None
    rate: str | float | None
    contact: str | None
    timeout: float
    patience: float
    options: dict[str, Any]
    api: Api
    token_variable: str | None
    directed: bool = True
    token_header: str = "Authorization"
    token_prefix: str = "Bearer "
    rules: Rules = field(init=False, repr=False)
    secret_variable: str | None = field(init=False, repr=False)
    """The variable whose token or password is sent, if any is."""

    live = True

    def __post_init__(self) -> None:
        if self.base_url is None:
            raise InputError(f"Name the {self.name} server, with base_url= (--base-url).")
        base = hosts.base_url(self.base_url)
        local = hosts.is_local(base.host)
        public = str(base).rstrip("/") == self.connector.default_url
        login = None if public else self.connector.login()
        token = None if login else os.environ.get(self.token_variable or "", "").strip() or None
        if token and not is_token(token):
            raise InputError(f"{self.token_variable} has characters that no token has.")
        variables = self.connector.login_variables
        self.secret_variable = variables[1] if login else self.token_variable if token else None
        if self.secret_variable and base.scheme != "https" and not local:
            raise InputError(f"{self.secret_variable} would travel unencrypted. Use an https URL.")
        advice = f"Put a valid token in {self.token_variable}." if self.token_variable else ""
        if login:
            advice = f"Check {' and '.join(variables)}."
        elif self.connector.sign_in_url:
            advice += f" Or sign in, with {' and '.join(variables)}."
        self.contact = self.contact or os.environ.get("NETSONDE_CONTACT") or None
        if self.contact and not re.fullmatch(r"[ -'*-~]{1,200}", self.contact):
            raise InputError("contact must be an e-mail address or a URL, in plain ASCII.")
        if not checks.amount("timeout", self.timeout):
            raise InputError("timeout must be more than 0.")
        about = f"research crawler; {self.contact}" if self.contact else "research crawler"
        # A documented limit is that of the public service, not of one's own copy.
        limited = not local or "rate" in self.options.get("description", ())
        least_gap, documented_gap = self.connector.gaps(self) if limited else (0, 0)
        self.rules = Rules(
            base,
            f"netsonde/{__version__} ({about}) httpx/{httpx.__version__}",
            token,
            login,
            self.token_header,
            self.token_prefix,
            advice,
            max(least_gap, 0 if self.rate is None else parse_rate(self.rate)),
            documented_gap,
            self.connector.blind_hold,
            self.timeout,
            checks.amount("patience", self.patience),
            self.connector.probe_path,
        )

    @property
    def schema(self) -> Schema:
        return self.connector.schema

    def connection(self, config: SessionConfig) -> Connection:
        return self.connector(self, config)

    def settings(self) -> dict[str, Any]:
        """What a store keeps of it: never the token, nor leave to spend money."""
        kept = {name: value for name, value in self.options.items() if name != "spend_prepaid"}
        arguments = {"base_url": self.base_url, "rate": self.rate, "timeout": self.timeout}
        arguments |= {"patience": self.patience, "contact": self.contact, **kept}
        return {"name": self.name, "identity": self.name, "arguments": arguments}


def is_token(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"[!-~]+", text))


def segment(text: object) -> str:
    """Text as one part of a path, whatever is in it."""
    return quote(str(text), safe="@:").replace(".", "%2E" if text in (".", "..") else ".")


def body(reply: Reply) -> Any:
    """The JSON of a reply that went well."""
    if reply.status != 200:
        raise refusal(reply)
    return reply.json()


def items(value: object) -> list[Any]:
    """The value if it is a list. Looping over an error object would pass for reading one."""
    if not isinstance(value, list):
        raise TypeError("a list is missing")
    return value


def picked(record: Mapping[str, Any], schema: Schema, whole: bool = False) -> dict[str, Any]:
    """A record's fields under our names. Only a whole profile gives those that lists may lack."""
    values = {}
    for name, (_, theirs, listed, _) in schema.items():
        if (theirs in record) if listed else whole:
            values[name] = record.get(theirs) if theirs else None
    return values


def page_of(accounts: Iterable[Account], next_cursor: Any = None, **more: Any) -> Page:
    """A page of accounts, with degrees from `follows_count` and `followers_count`."""
    attributes = dict(accounts)
    if not set(map(type, attributes)) <= {str, int}:
        raise TypeError("an id is neither text nor a whole number")
    degrees = {
        node: (out, inward)
        for node, values in attributes.items()
        if "followers_count" in values
        and type(inward := values["followers_count"]) is int
        and type(out := values.get("follows_count")) is int
        and 0 <= out | inward < 2**31
    }
    owner = more.pop("owner", {})
    return Page(
        list(attributes),
        next_cursor,
        degrees=degrees,
        attributes=attributes | owner if owner else attributes,
        **more,
    )
