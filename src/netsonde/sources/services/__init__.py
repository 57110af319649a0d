"""Live services, one module each."""

import os
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from netsonde import checks
from netsonde.errors import InputError

if TYPE_CHECKING:
    from netsonde.sources.schema import Schema
    from netsonde.sources.services.base import Connector, Service

SERVICES = {
    "bluesky": "Bluesky",
    "mastodon": "Mastodon",
    "github": "GitHub",
    "gitea": "Gitea",
    "mediawiki": "MediaWiki",
    "openalex": "OpenAlex",
}


def names_a_service(text: str) -> bool:
    return text.lower() in SERVICES or text.lower().endswith(".toml")


def connector_of(name: str) -> type["Connector"]:
    connector: type[Connector] = resolve_name(f"{__name__}.{name}:{SERVICES[name]}")
    return connector


def stored_schema(stored: Mapping[str, Any] | None) -> "Schema":
    """The attributes that a stored crawl's source declares. Only a named service has any."""
    arguments = (stored or {}).get("arguments")
    if stored and arguments and "description" not in arguments and stored["name"] in SERVICES:
        return connector_of(stored["name"]).schema
    return {}


def connect(
    service: str | os.PathLike[str],
    base_url: str | None = None,
    *,
    rate: str | float | None = None,
    contact: str | None = None,
    timeout: float = 30,
    patience: float = 6 * 3600,
    **options: Any,
) -> "Service":
    """A live source. Nothing is sent until a crawl starts, and tokens come from the environment.

    Args:
        service: A service's name, or the path of a TOML file that describes an API.
        base_url: The server, if it is not the service's usual one.
        rate: A pace such as "5/s". It can only slow the crawl down.
        contact: An e-mail address or URL for the User-Agent. By default NETSONDE_CONTACT.
        timeout: The seconds to wait for a silent server.
        patience: The seconds of outage after which the crawl pauses.
        options: The service's own, such as `namespace=` for MediaWiki.
    """
    from netsonde.sources.services import described
    from netsonde.sources.services.base import Service

    common: dict[str, Any] = {
        "rate": rate,
        "contact": contact,
        "timeout": timeout,
        "patience": patience,
    }
    if str(service).lower().endswith(".toml"):
        return described.service(service, base_url, common, options)
    name = checks.one_of("service", str(service).lower(), SERVICES)
    connector = connector_of(name)
    for option, value in options.items():
        if option not in connector.options:
            hint = f" Put the token in {connector.token_variable}." * ("token" in option)
            raise InputError(f"{name} has no option {option!r}.{hint}")
        is_flag = isinstance(connector.options[option], bool)
        (checks.flag if is_flag else checks.whole_number)(option, value)
    return Service(
        connector,
        name,
        base_url or connector.usual_url(),
        options=connector.options | options,
        api=connector.api,
        token_variable=connector.token_variable,
        token_prefix=connector.token_prefix,
        **common,
    )


def reconnect(stored: Mapping[str, Any], changes: Mapping[str, Any], made_here: bool) -> "Service":
    """The service of a stored crawl. Someone else's store must not choose where a secret goes."""
    before = stored["arguments"]
    arguments = {**before, **({} if made_here else {"contact": None}), **changes}
    service = connect(
        f"{stored['name']}.toml" if "description" in arguments else stored["name"], **arguments
    )
    moved = str(service.base_url).rstrip("/") != before["base_url"].rstrip("/")
    if (moved and not service.connector.ids_are_global) or any(
        changes.get(name, before.get(name)) != before.get(name)
        for name in ("namespace", "description")
    ):
        raise InputError(
            f"That would be another network than the one at {before['base_url']} in the store."
        )
    usual = service.base_url in (service.connector.default_url, service.connector.usual_url())
    if service.secret_variable and not (made_here or usual or "base_url" in changes):
        raise InputError(
            f"This store is a copy, and would send {service.secret_variable} to "
            f"{service.base_url}. If that is right, give the URL again as base_url (--base-url)."
        )
    return service
