"""One request, and its reply within limits."""

import json
import ssl
import time
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import httpx
import msgspec
from socksio import SOCKSError

from netsonde.sources.web import hosts
from netsonde.sources.web.proxies import proxy_for

MOST_REPLY_BYTES = 32 << 20


class Fault(Exception):
    """A call failed in a way that may pass."""


class Refusal(Exception):
    """A call failed in a way that trying again will not mend."""


class Address(NamedTuple):
    """A URL in two parts, since parsing one takes a tenth of a local call's time."""

    origin: str
    target: str
    """The path and the query, percent-encoded."""

    @classmethod
    def of(cls, url: httpx.URL) -> "Address":
        return cls(hosts.origin(url), url.raw_path.decode())

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def host(self) -> str:
        return self.origin.partition("//")[2]


@dataclass(slots=True)
class Reply:
    status: int
    headers: dict[str, str]
    """By lower-case name."""
    body: bytes

    def json(self) -> Any:
        try:
            try:
                return msgspec.json.decode(self.body)
            except ValueError:
                # Half of a surrogate pair, as in a name cut short, is no text that a file can hold.
                text = json.dumps(json.loads(self.body), ensure_ascii=False)
                return json.loads(text.encode(errors="replace"))
        except (ValueError, RecursionError):
            raise Fault(f"a reply with status {self.status} that is not whole JSON") from None

    def next_link(self) -> httpx.URL | None:
        if "next" not in (links := self.headers.get("link", "")):
            return None
        link = httpx.Response(200, headers={b"link": links.encode("latin-1")}).links.get("next")
        return None if link is None else httpx.URL(link["url"])


class Transport:
    """An HTTP transport that follows no redirect and keeps no cookie."""

    def __init__(self, timeout: float) -> None:
        self.most_seconds = 4 * timeout
        self._timeouts = httpx.Timeout(timeout).as_dict()
        self._pools: dict[tuple[str, str | None], httpx.HTTPTransport] = {}
        self._routes: dict[str, tuple[httpx.URL, str | None]] = {}

    def send(
        self,
        address: Address,
        headers: dict[str, str],
        only_public: bool,
        payload: dict[str, str] | None = None,
    ) -> Reply:
        """A GET, or with a payload a POST. An empty payload is a POST without a body."""
        url, proxy = self.route(address.origin)
        extensions: dict[str, Any] = {"timeout": self._timeouts}
        if proxy is None:
            extensions["target"] = address.target.encode()
        else:
            url = httpx.URL("".join(address))
            extensions["trace"] = self._limit_handshake
        try:
            if only_public:
                hosts.check_public(url, proxied=proxy is not None)
                if proxy is None:
                    extensions["trace"] = _check_peer
            deadline = time.monotonic() + self.most_seconds
            method = "GET" if payload is None else "POST"
            request = httpx.Request(
                method, url, headers=headers, json=payload or None, extensions=extensions
            )
            response = self._pool(url.scheme, proxy).handle_request(request)
            try:
                received = {
                    k.lower().decode("latin-1"): v.decode("latin-1")
                    for k, v in response.headers.raw
                }
                for name in received.keys() & ("link", "ratelimit"):  # these may come several times
                    received[name] = response.headers[name].encode().decode("latin-1")
                return Reply(response.status_code, received, _body(response, received, deadline))
            finally:
                response.close()
        except (httpx.HTTPError, OSError, SOCKSError) as error:
            raise Fault(f"{type(error).__name__}: {error}".removesuffix(": ")) from None

    def close(self) -> None:
        while self._pools:
            self._pools.popitem()[1].close()

    def route(self, origin: str) -> tuple[httpx.URL, str | None]:
        """The host, and the proxy that the environment names for it."""
        if origin not in self._routes:
            url = httpx.URL(origin)
            self._routes[origin] = url, proxy_for(url)
        return self._routes[origin]

    def _limit_handshake(self, event: str, details: dict[str, Any]) -> None:
        """Give a SOCKS handshake a timeout.

        httpcore would wait for ever on a SOCKS proxy that says nothing.
        """
        if event == "socks.connect_tcp.complete":
            stream = details["return_value"]
            stream.read = partial(stream.read, timeout=self._timeouts["read"])

    def _pool(self, scheme: str, proxy: str | None) -> httpx.HTTPTransport:
        if (scheme, proxy) not in self._pools:
            # Loading certificates takes longer than a hundred local calls.
            verify = True if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            self._pools[scheme, proxy] = httpx.HTTPTransport(verify=verify, proxy=proxy)
        return self._pools[scheme, proxy]


def _check_peer(event: str, details: dict[str, Any]) -> None:
    """Check the address that was connected to.

    A name can resolve to another address the second time. Nothing has been sent yet.
    """
    if event == "connection.connect_tcp.complete":
        stream = details["return_value"]
        if not hosts.is_public(stream.get_extra_info("server_addr")[0]):
            stream.close()
            raise hosts.Barred("the host changed to a private address")


def _body(response: httpx.Response, headers: dict[str, str], deadline: float) -> bytes:
    # Each layer of compression can grow a block a thousandfold before its size is seen.
    if (
        headers.get("content-encoding", "gzip").lower() not in ("gzip", "identity")
        or len(response.headers.get_list("content-encoding")) > 1
    ):
        raise Refusal("a reply in an encoding that was not asked for")
    blocks, size = [], 0
    for block in response.iter_bytes():
        blocks.append(block)
        size += len(block)
        if size > MOST_REPLY_BYTES:
            raise Refusal(f"a reply of more than {MOST_REPLY_BYTES >> 20} MB")
        if time.monotonic() > deadline:
            raise Fault("a reply that trickles in")
    return b"".join(blocks)
