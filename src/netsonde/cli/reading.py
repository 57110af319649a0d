"""The options for reading a graph file."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from netsonde.cli.output import note
from netsonde.cli.progress import working
from netsonde.errors import InputError

if TYPE_CHECKING:
    from netsonde.graph.core import Graph


@dataclass(frozen=True)
class Reading:
    """`read_graph`'s arguments."""

    attributes: Annotated[
        Path | None, Option(metavar="FILE", help="A table of node attributes, with an id column.")
    ] = None
    directed: Annotated[
        bool | None, Option("--directed/--undirected", help="By default, as the file declares.")
    ] = None
    bipartite: Annotated[
        bool, Option("--bipartite", help="Sources and targets differ, even where their ids agree.")
    ] = False
    weight: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The weights; 'count' counts repeats; 'none' ignores them."),
    ] = None
    columns: Annotated[
        str | None, Option(metavar="A,B", help="Source and target, by name or position from 0.")
    ] = None
    format: Annotated[
        str | None, Option("--format", metavar="NAME", help="The file's format, such as 'matrix'.")
    ] = None
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="What parts the cells of a row, or 'tab'.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="For text that is not Unicode, such as cp1252.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        arguments = asdict(self)
        if self.weight == "none":
            arguments["weight"] = False
        if self.columns is not None:
            arguments["columns"] = [name.strip() for name in self.columns.split(",")]
        if self.separator in ("tab", r"\t"):
            arguments["separator"] = "\t"
        return arguments

    def graph(self, path: str) -> "Graph":
        """Read the file, and say how it was read."""
        from netsonde.graph.read import read_graph

        with working(f"Reading {path}"), naming_flags():
            graph = read_graph(path, **self.arguments())
        for line in graph.notes:
            note(_with_flags(line))
        return graph


@contextmanager
def naming_flags() -> Iterator[None]:
    """Rewords the library's errors, so that they name the command's options."""
    try:
        yield
    except InputError as error:
        raise InputError(_with_flags(str(error))) from None


def _with_flags(text: str) -> str:
    """The message, with the command's options in place of the library's keywords."""
    text = text.replace("weight=False", "--weight none").replace("directed=True", "--directed")
    text = text.replace(" (--format)", "")
    hint = r" (weight|columns|format|encoding|separator)=(?:(['\"])(.+?)\2)?"
    return re.sub(
        hint,
        lambda found: f" --{found[1]}" + (f" {shlex.quote(found[3])}" if found[3] else ""),
        text,
    )
