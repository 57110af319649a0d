"""Which hosts may be contacted."""

import ipaddress
import socket

import httpx

from netsonde.errors import InputError

_LOCAL_NAMES = (".localhost", ".local", ".test", ".internal", ".home.arpa")
_EMBEDS_IPV4 = [ipaddress.ip_network(net) for net in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]


class Barred(Exception):
    """A host that a reply named must not be contacted."""


def base_url(text: object) -> httpx.URL:
    try:
        url = httpx.URL(str(text) if "://" in str(text) else f"https://{text}")
    except (httpx.InvalidURL, ValueError):
        url = httpx.URL()
    # The message leaves the URL out, since it may hold a secret.
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise InputError(
            "The base URL must look like https://example.org, with no user name, password or "
            "query. Tokens come from the environment."
        )
    return url


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def is_local(host: str) -> bool:
    """Whether a host is local.

    By its spelling alone: a hotel's login page can make any name resolve to a local address.
    """
    try:
        return not is_public(host)
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_NAMES)


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if any(ip in network for network in _EMBEDS_IPV4):
        ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)
    return ip.is_global and not ip.is_multicast


def check_public(url: httpx.URL, proxied: bool) -> None:
    """Raise `Barred` unless the host is public, or OSError if its name does not resolve."""
    if url.scheme != "https" or url.userinfo or is_local(url.host):
        raise Barred(f"{origin(url)} is not a public HTTPS host")
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise Barred(f"{url.host} is no host name") from None
    except OSError:
        if proxied:
            return  # the proxy resolves names
        raise
    if not all(is_public(str(address[0])) for *_, address in found):
        raise Barred(f"{url.host} resolves to a private address")
