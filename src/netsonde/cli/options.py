"""Options that several commands take."""

import json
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
