"""Any paged JSON API, described in a TOML file. docs/services.md has the keys."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from netsonde import checks
from netsonde.errors import InputError
from netsonde.graph.readers import files
from netsonde.pages.api import Api
from netsonde.pages.messages import Page, Request
from netsonde.sources.services import offsets
from netsonde.sources.services.base import (
    Account,
    Connector,
    Service,
    body,
    items,
    page_of,
    segment,
)
from netsonde.sources.web.pacing import parse_rate
from netsonde.sources.web.transport import Refusal, Reply

_TOP = {
    **dict.fromkeys(
        ["name", "base_url", "rate", "token_variable", "token_header", "token_prefix"], str
    ),
    **dict.fromkeys(["out", "in", "profile", "attributes"], dict),
    "page_size": int,
    "private_status": int,
}
_LIST = {
    **dict.fromkeys(["path", "items", "id", "paging", "parameter", "next", "total"], str),
    "first_page": int,
    "parameters": dict,
}
_PROFILE = {"path": str, "id": str, "item": str, "parameters": dict}
_PAGING = {"cursor": "cursor", "page": "page", "offset": "offset", "link": "", "none": ""}
"""Each kind of paging, and the parameter it uses by default."""


def service(
    path: str | os.PathLike[str],
    base_url: str | None,
    common: dict[str, Any],
    options: dict[str, Any],
) -> Service:
    """The service that a TOML file describes.

    A store keeps the `description`, and passes it back among the options.
    """
    path = Path(path).expanduser()
    with files.blaming(path):
        if unknown := options.keys() - {"description"}:
            raise InputError(f"It has no option {unknown.pop()!r}.")
        described = options.get("description") or files.read_toml(path)
        _check(described)
        fields = described.get("attributes", {})
        lists = [described[which] for which in ("out", "in") if which in described]
        facts = {
            "total": all("total" in listing for listing in lists),
            "attributes": bool(fields),
            "degree": len(lists) == 2 and {"follows_count", "followers_count"} <= fields.keys(),
        }
        api = Api(
            described.get("page_size"),
            parse_rate(described.get("rate", "1/s")),
            reveals=[fact for fact, given in facts.items() if given],
        )
        return Service(
            Described,
            re.sub(r"[^\w-]", "-", described.get("name", path.stem)),
            base_url or described.get("base_url"),
            options={"description": described},
            api=api,
            token_variable=described.get("token_variable"),
            directed="in" in described,
            **{
                name: described[name]
                for name in ("token_header", "token_prefix")
                if name in described
            },
            **common,
        )


def _check(described: dict[str, Any]) -> None:
    _check_keys(described, _TOP, "out")
    for name, kinds in ("out", _LIST), ("in", _LIST), ("profile", _PROFILE):
        if (table := described.get(name)) is None:
            continue
        _check_keys(table, kinds, "path", f" in [{name}]")
        parameters = table.get("parameters", {})
        if not re.fullmatch(r"/[!-~]*", table["path"]) or re.search("[?#]", table["path"]):
            raise InputError(f"The path in [{name}] must start with /; a query goes in parameters.")
        if "{id}" not in f"{table['path']} {parameters}":
            raise InputError(f"[{name}] needs {{id}} in its path or parameters.")
        for key in filter(
            re.compile("(?i)(api|access|auth).?(key|token)|secret").search, parameters
        ):
            raise InputError(f"{key!r} would be kept in the store. Use token_variable instead.")
        if kinds is _LIST:
            if "paging" not in table and "next" not in table:
                raise InputError(f"[{name}] needs paging, one of {', '.join(_PAGING)}.")
            paging = checks.one_of("paging", table.get("paging", "cursor"), _PAGING)
            if paging == "cursor" and "next" not in table:
                raise InputError(f"[{name}] needs next, the field that holds the next cursor.")
    fields = described.get("attributes", {})
    _check_keys(fields, dict.fromkeys(fields, str), None, " in [attributes]")
    if not re.fullmatch(r"[\w-]+", described.get("token_header", "Authorization"), re.ASCII):
        raise InputError("token_header must be a header's name.")
    if not re.fullmatch(r"[ -~]*", described.get("token_prefix", "")):
        raise InputError("token_prefix must be plain ASCII.")


def _check_keys(
    table: Mapping[str, Any], kinds: Mapping[str, type], needed: str | None, where: str = ""
) -> None:
    words = {str: "text in quotation marks", int: "a whole number", dict: "a table"}
    for key, value in table.items():
        if type(value) is not kinds[checks.one_of(f"key{where}", key, kinds)]:
            raise InputError(f"{key}{where} must be {words[kinds[key]]}.")
    if needed and needed not in table:
        raise InputError(f"{needed}{where} is missing.")


class Described(Connector):
    @classmethod
    def gaps(cls, service: Service) -> tuple[float, float]:
        return service.api.seconds_per_call, 0

    def find(self, name: str) -> Account | str:
        if (table := self.service.options["description"].get("profile")) is None:
            return name, {}

        def read(reply: Reply) -> Account:
            return self._account(_field(body(reply), table.get("item")), table)

        return self.get_unless_missing(*self._address(table, name), read) or "is not an account"

    def read_list(self, request: Request) -> Page:
        table = self.service.options["description"][request.which]
        paging = table.get("paging", "cursor")
        url, parameters = self._address(table, request.node)
        name = table.get("parameter", _PAGING[paging])
        if paging == "link":
            parameters |= request.cursor or {}
        elif paging == "page":
            parameters[name] = table.get("first_page", 1) + request.page
        elif paging == "offset" or request.cursor is not None:
            parameters[name] = request.cursor or 0

        def read(reply: Reply) -> Page:
            if reply.status == self.service.options["description"].get("private_status"):
                return Page(status="private")
            answer = body(reply)
            entries = items(_field(answer, table.get("items")))
            total = max(int(_field(answer, table["total"], reply)), 0) if "total" in table else None
            cursor: Any = None
            if paging == "link":
                cursor = (link := reply.next_link()) and dict(link.params)
            elif paging == "cursor":
                cursor = _optional(answer, table["next"], reply) or None
                parent, full = table["next"].rpartition(".")[0], self.service.api.page_size
                if len(entries) == full and parent and _optional(answer, parent) is None:
                    raise Refusal(f"a full page without {parent!r}, where its cursor should be,")
            elif paging != "none":
                before, size = request.cursor or 0, self.service.api.page_size
                if not offsets.is_last(len(entries), before, request.page, size, total):
                    cursor = before + len(entries)
            return page_of((self._account(entry, table) for entry in entries), cursor, total=total)

        # Some servers give a 404 for the page after the last.
        missing = (
            "gone" if not request.page else "ok" if paging in ("page", "offset") else "incomplete"
        )
        return self.get_unless_missing(url, parameters, read) or Page(status=missing)

    def _address(self, table: Mapping[str, Any], node: str) -> tuple[str, dict[str, Any]]:
        parameters = {
            name: str(value).lower()
            if isinstance(value, bool)
            else str(value).replace("{id}", node)
            for name, value in table.get("parameters", {}).items()
        }
        return self.url + table["path"].replace("{id}", segment(node)), parameters

    def _account(self, entry: Any, table: Mapping[str, Any]) -> Account:
        """An entry's id and attributes. Ids are text, as the start is."""
        node = _field(entry, table.get("id", "id")) if isinstance(entry, dict) else entry
        if type(node) not in (str, int):
            raise TypeError(f"{node!r} is no id")
        fields = self.service.options["description"].get("attributes", {})
        values = {name: _optional(entry, path) for name, path in fields.items()}
        values = {name: value for name, value in values.items() if value is not None}
        for name in "follows_count", "followers_count":
            if isinstance(count := values.get(name), int | float) and count < 0:
                values[name] = None  # hidden
        return str(node), values


def _field(value: Any, path: str | None, reply: Reply | None = None) -> Any:
    """What a path such as `meta.next` or `header:X-Total` leads to."""
    if reply and path and path.startswith("header:"):
        return reply.headers[path.removeprefix("header:").strip().lower()]
    for part in path.split(".") if path else ():
        value = value[int(part) if isinstance(value, list) else part]
    return value


def _optional(value: Any, path: str, reply: Reply | None = None) -> Any:
    try:
        return _field(value, path, reply)
    except (LookupError, TypeError):
        return None
