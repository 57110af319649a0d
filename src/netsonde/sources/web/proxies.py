"""The proxy that the environment names for a host."""

import urllib.request
from contextlib import suppress

import httpx

from netsonde.errors import InputError
from netsonde.sources.web import hosts

_SCHEMES = ("http", "https", "socks5", "socks5h")


def proxy_for(url: httpx.URL) -> str | None:
    if hosts.is_local(url.host) or urllib.request.proxy_bypass(url.host):
        return None
    settings = urllib.request.getproxies()
    kind = url.scheme if url.scheme in settings else "all"
    if not (text := settings.get(kind, "").strip()):
        return None
    text = text if "://" in text else f"http://{text}"
    with suppress(httpx.InvalidURL, ValueError):
        proxy = httpx.URL(text)
        # After a password with a bare /, ? or #, the user's name would pass for the host.
        only_a_host = proxy.host and proxy.raw_path == b"/" and not proxy.fragment
        if proxy.scheme in _SCHEMES and only_a_host and 0 < (proxy.port or 80) < 2**16:
            return text
    # The message leaves the setting out, since it may hold a password.
    raise InputError(
        f"{kind.upper()}_PROXY must look like host:3128, http://user:password@host:3128 or "
        "socks5://host:1080, with any special characters of the password percent-encoded."
    )
