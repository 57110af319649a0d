"""Options that several commands take."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from netsonde.cli.output import note
from netsonde.errors import InputError

if TYPE_CHECKING:
    from netsonde.graph.core import Graph


Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same result.")]

Time = Annotated[
    str | None, Option(metavar="TIME", help="Budget of time on the API's clock: 90s, 6h, 7d.")
]
Calls = Annotated[int | None, Option(metavar="N", help="Budget of calls.")]
Nodes = Annotated[int | None, Option(metavar="N", help="Budget of explored nodes.")]
Steps = Annotated[int | None, Option(metavar="N", help="Budget of visits, repeats included.")]

Attributes = Annotated[
    Path | None, Option(metavar="FILE", help="A table of node attributes, with the ids first.")
]
Directed = Annotated[
    bool | None, Option("--directed/--undirected", help="By default, as the file declares.")
]
Weight = Annotated[
    str | None,
    Option(metavar="COLUMN", help="The weight column; 'count' counts repeats; 'none' ignores it."),
]
Columns = Annotated[
    str | None, Option(metavar="A,B", help="The source and target columns, by name or position.")
]
Format = Annotated[
    str | None, Option("--format", metavar="NAME", help="The file's format, such as 'matrix'.")
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
]
Separator = Annotated[str | None, Option(metavar="CHAR", help="What parts the cells of a row.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="For text that is not Unicode, such as cp1252.")
]


def load_graph(
    path: str,
    attributes: Path | None,
    directed: bool | None,
    weight: str | None,
    columns: str | None,
    file_format: str | None,
    header: bool | None,
    separator: str | None,
    encoding: str | None,
) -> "Graph":
    """Read the file, and say how it was read."""
    from netsonde.cli.progress import working
    from netsonde.graph.read import read_graph

    with working(f"Reading {path}"):
        graph = read_graph(
            path,
            attributes=attributes,
            directed=directed,
            weight=False if weight == "none" else weight,
            columns=None if columns is None else [name.strip() for name in columns.split(",")],
            format=file_format,
            header=header,
            separator="\t" if separator in ("tab", r"\t") else separator,
            encoding=encoding,
        )
    for line in graph.notes:
        note(line)
    return graph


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
