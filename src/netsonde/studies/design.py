"""A study as its TOML file describes it, checked before any work is done."""

import glob
import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.durations import parse_duration
from netsonde.errors import InputError
from netsonde.graph.convert import as_graph
from netsonde.graph.core import Graph
from netsonde.graph.read import read_graph
from netsonde.graph.readers.files import blaming, read_toml
from netsonde.graph.summary import largest_component
from netsonde.studies.names import PRESETS
from netsonde.studies.topologies import topology

Entry = dict[str, Any]


@dataclass
class Study:
    settings: Entry
    folder: Path | None
    """Where its files are. A preset has only the one given as `data`."""
    notes: list[str] = field(default_factory=list)

    def check_keys(self, known: list[str]) -> None:
        for key in self.settings:
            checks.one_of("key of a study", key, known)

    def number(self, key: str, default: int, least: int = 0, most: int = 2**32 - 1) -> int:
        return checks.whole_number(key, self.settings.get(key, default), least, most)

    def listed(self, key: str, default: Any) -> list[Any]:
        items = self.settings.get(key, list(default))
        if not isinstance(items, list | tuple) or not items:
            raise InputError(f"{key} must be a list with something in it, not {items!r}.")
        return list(items)

    def entries(self, key: str, main: str, default: Any) -> dict[str, Entry]:
        """A list of names or tables, by name. A bare name is the table's `main` key."""
        found: dict[str, Entry] = {}
        for item in self.listed(key, default):
            entry = dict(item) if isinstance(item, Mapping) else {main: item}
            given = entry.get(main) or entry.get("file")
            name = entry.pop("name", None) or (
                given if isinstance(given, str) else getattr(given, "__name__", None)
            )
            if not isinstance(name, str):
                raise InputError(f"This entry of {key} needs a name: {item!r}.")
            if not re.search(r"\w", name) or name == "level" or name.startswith("^"):
                raise InputError(f"An entry of {key} cannot be called {name!r}.")
            if name in found:
                raise InputError(
                    f"Two entries of {key} are called {name!r}. Give each its own name."
                )
            found[name] = entry
        return found

    def graph(self, name: str, entry: Entry, seed: int) -> Graph | None:
        """A study's graph, or None for a preset's file when no data folder was given."""
        entry = dict(entry)
        graph: Graph
        largest = checks.flag("largest_component", entry.pop("largest_component", False))
        added = entry.pop("weight") if isinstance(entry.get("weight"), list) else None
        if "graph" in entry:
            graph = with_options(name, as_graph, entry.pop("graph"), **entry)
        elif "file" in entry:
            if self.folder is None:
                self.notes.append(f"{name} is left out, since no data folder was given (--data).")
                return None
            paths = {
                key: self._find(entry.pop(key)) for key in ("file", "attributes") if key in entry
            }
            graph = with_options(name, read_graph, paths.pop("file"), **paths, **entry)
        else:
            graph = with_options(
                name, topology, entry.pop("generator", name), **{"seed": seed} | entry
            )
        if added:
            for column in added:
                checks.one_of("weight column", column, graph.edges.columns)
            weights = graph.edges.select(
                pl.sum_horizontal(pl.col(added).cast(pl.Float64))
            ).to_series()
            graph = Graph(
                graph.nodes,
                graph.sources,
                graph.targets,
                weights.to_numpy(),
                directed=graph.directed,
            )
        if not (graph.sources != graph.targets).any():
            raise InputError(f"{name} has no edge to crawl along.")
        return (
            graph.subgraph(largest_component(graph), np.ones(graph.num_edges, bool))
            if largest
            else graph
        )

    def _find(self, name: object) -> Path:
        assert self.folder is not None
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"A file's name must be text, not {name!r}.")
        path = self.folder / Path(name).expanduser()
        # A bare name may be one folder down, as in a collection of data sorted by kind.
        below = (
            []
            if path.exists() or path.name != name
            else [*self.folder.glob(f"*/{glob.escape(path.name)}")]
        )
        return below[0] if len(below) == 1 else path


def load(study: object, data: str | os.PathLike[str] | None) -> Study:
    """A study from a dict, a preset's name, or a TOML file."""
    folder = None if data is None else Path(data).expanduser()
    if folder and not folder.is_dir():
        raise InputError(f"There is no data folder {folder}.")
    if isinstance(study, Mapping):
        return Study(dict(study), folder or Path())
    if not isinstance(study, str | os.PathLike):
        raise InputError("A study is a TOML file, a dict of the same keys, or a preset's name.")
    if study in PRESETS:
        return Study(
            read_toml(Path(str(files("netsonde.studies") / "presets" / f"{study}.toml"))), folder
        )
    path = Path(study).expanduser()
    if not path.exists() and not path.suffix:
        checks.one_of("preset", str(study), PRESETS)
    # The user's own methods and analyses may be beside the study.
    if (beside := str(path.parent.resolve())) not in sys.path:
        sys.path.append(beside)
    with blaming(path):
        return Study(read_toml(path), folder or path.parent)


def with_options(
    name: str, function: Callable[..., Any], *arguments: object, **options: Any
) -> Any:
    known = list(inspect.signature(function).parameters)[len(arguments) :]
    checks.known_options(name, options, known)
    try:
        return function(*arguments, **options)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def seconds_of(budget: object) -> float:
    return parse_duration(budget) if isinstance(budget, str) else checks.amount("A budget", budget)
