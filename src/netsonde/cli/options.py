"""Options that several commands take."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from netsonde.errors import InputError

Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same result.")]


def pairs(name: str, settings: list[str] | None) -> list[tuple[str, str]]:
    """The two sides of each `key=value`."""
    for setting in settings or ():
        if "=" not in setting:
            raise InputError(f"{name} takes NAME=VALUE, not {setting!r}.")
    return [(key.strip(), value) for key, value in (text.split("=", 1) for text in settings or ())]


def typed(text: str) -> Any:
    """A number or a truth value if the text is one, and otherwise the text."""
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text


def choices(name: str, settings: list[str] | None) -> dict[str, list[str]] | None:
    """For each key of `key=value`, the values given."""
    wanted: dict[str, list[str]] = {}
    for key, value in pairs(name, settings):
        wanted.setdefault(key, []).append(value)
    return wanted or None


def refuse_overwriting(targets: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Refuse a target that is an input, a file that a stored input was made from, or a store."""
    from netsonde.crawl.store.origins import refuse_overwriting

    refuse_overwriting(targets, [path for path in inputs if path])
