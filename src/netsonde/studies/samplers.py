"""A study of samplers: methods x APIs x topologies x budgets x repeats."""

import dataclasses
import inspect
import math
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.crawl.plan import Method
from netsonde.crawl.sampling import own_options, sample
from netsonde.errors import InputError
from netsonde.graph.summary import largest_component
from netsonde.pages.api import Api
from netsonde.pages.budget import Budget
from netsonde.sources.presets import as_api
from netsonde.sources.simulator import IMPERFECTIONS, simulate
from netsonde.strategies import registry
from netsonde.studies.analyses import ANALYSES, SAMPLE_PIVOTS, WHOLE_PIVOTS, Profile, in_order
from netsonde.studies.design import Entry, Study, seconds_of
from netsonde.studies.ledger import Ledger
from netsonde.studies.topologies import GENERATORS, with_binary_attributes
from netsonde.studies.workers import Shared, Task, code_of, digest, send_by_value

METHODS = ("nc", "bfs", "dfs", "ff", "sec", "rw", "mhrw", "mrw")
APIS = ("SPHL", "SPLL", "LPHL", "LPLL")
BUDGETS = ("15m", "30m", "1h", "2h", "4h", "8h")
_KEYS = ["methods", "apis", "topologies", "budgets", "repeats", "analyses", "seed", "smoothing"]

OwnAnalysis = Callable[..., float]


class Cell(NamedTuple):
    """One crawl, scored at each budget."""

    method: Method
    options: Entry
    api: Api
    faults: Entry
    start: int
    seed: int
    budgets: list[float]
    analyses: dict[str, str | OwnAnalysis]


def run_cell(cell: Cell, whole: Profile) -> list[list[float]]:
    """By budget: the calls, nodes and edges, and then each analysis."""
    source = simulate(whole.graph, cell.api, **cell.faults)
    start = [whole.graph.nodes["id"][cell.start]] if _takes_a_start(cell.method) else None
    crawl = sample(
        source, cell.method, start, seconds=cell.budgets[-1], seed=cell.seed, **cell.options
    )
    rows: list[list[float]] = []
    for seconds in cell.budgets:
        calls = min(cell.api.calls_within(seconds), crawl.calls)
        if rows and calls == rows[-1][0]:
            rows.append(rows[-1])
            continue
        graph = crawl.graph_after(calls)
        ordered, keys = in_order(graph, crawl.view.keys[: graph.num_nodes])
        profile = Profile(ordered, SAMPLE_PIVOTS, cell.seed)
        values = [
            ANALYSES[analysis].function(profile, whole, keys)
            if isinstance(analysis, str)
            else _number(name, analysis(graph, whole.graph))
            for name, analysis in cell.analyses.items()
        ]
        rows.append([calls, graph.num_nodes, graph.num_edges, *values])
    return rows


def _takes_a_start(method: Method) -> bool:
    return method not in registry.RANDOM_ACCESS


def _number(name: str, value: Any) -> float:
    if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
        raise InputError(f"The analysis {name} gave {value!r}, and must give a finite number.")
    return float(value)


class SamplerStudy:
    def __init__(self, study: Study) -> None:
        study.check_keys(_KEYS)
        self.seed, self.repeats = study.number("seed", 1), study.number("repeats", 10, 1, 100_000)
        self.budgets = sorted({*map(seconds_of, study.listed("budgets", BUDGETS))})
        self.apis = {name: _api(name, e) for name, e in study.entries("apis", "api", APIS).items()}
        self.methods = {
            n: _method(n, e) for n, e in study.entries("methods", "method", METHODS).items()
        }
        self.lower_is_better: dict[str, bool] = {}
        self.measures: dict[str, str] = {}
        analyses = study.entries("analyses", "function", ANALYSES)
        self.analyses = {name: self._analysis(name, entry) for name, entry in analyses.items()}
        for name, (api, _) in self.apis.items():
            if not Budget(self.budgets[0]).max_calls(api):
                raise InputError(f"The smallest budget has no room for one call of {name}.")
        self.wholes: dict[str, Profile] = {}
        self.ranked: list[str] = []
        smoothing = study.number("smoothing", 2, 0, 100)
        for name, entry in study.entries("topologies", "generator", GENERATORS).items():
            ranked = checks.flag("ranked", entry.pop("ranked", True))
            if graph := study.graph(name, entry, self.seed):
                graph = with_binary_attributes(graph, self.seed, smoothing)
                self.wholes[name] = Profile(graph, WHOLE_PIVOTS, self.seed)
                self.ranked += [name] * ranked
        if not any(map(self._analyses_of, self.ranked)):
            raise InputError("The study has no topology to rank the methods on.")
        self._cells: list[tuple[str, Entry, list[str]]] = []

    def _analysis(self, name: str, entry: Entry) -> str | OwnAnalysis:
        checks.known_options(name, entry, ["function", "better"])
        given = entry.get("function", name)
        if not callable(given) and ":" not in str(given):
            checks.known_options(name, entry, ["function"])
            built_in = ANALYSES[checks.one_of("analysis", given, ANALYSES)]
            self.lower_is_better[name], self.measures[name] = (
                built_in.lower_is_better,
                built_in.label,
            )
            return str(given)
        if "better" not in entry:
            raise InputError(
                f"Say which way the analysis {name} is better: better = 'lower' or 'higher'."
            )
        self.lower_is_better[name] = (
            checks.one_of("better", entry["better"], ("lower", "higher")) == "lower"
        )
        self.measures[name] = f"{entry['better']} is better"
        function: Any = _own(given)
        try:
            inspect.signature(function).bind(None, None)
        except (TypeError, ValueError):
            raise InputError(
                f"The analysis {name} must take a sample and its whole graph."
            ) from None
        return function  # type: ignore[no-any-return]

    def _analyses_of(self, topology: str) -> dict[str, str | OwnAnalysis]:
        """The analyses that apply to a topology.

        As in the paper, communities are judged only where some were planted.
        """
        planted = "community" in self.wholes[topology].graph.nodes.columns
        return {name: a for name, a in self.analyses.items() if planted or a != "communities"}

    def tasks(self) -> list[Task]:
        """The study's tasks.

        Each method is tried here on each API, so that a wrong one stops the study at once.
        """
        tasks = []
        described = {name: _identity(*method) for name, method in self.methods.items()}
        for topology, whole in self.wholes.items():
            analyses, ids = self._analyses_of(topology), whole.graph.nodes["id"]
            graph = (
                simulate(whole.graph).settings()["identity"],
                whole.graph.directed,
                _hash(whole.graph.nodes),
                _hash(whole.graph.edge_attributes),
            )
            shared = Shared(whole, (graph, self.seed))
            scoring = [a if isinstance(a, str) else code_of(a) for a in analyses.values()]
            for api_name, (api, faults) in self.apis.items() if analyses else ():
                source = simulate(whole.graph, api, **faults)
                for method, options in self.methods.values():
                    if isinstance(method, str):
                        sample(source, method, calls=0, **options)
                for repeat, (start, seed) in enumerate(self._starts(whole, source.statuses == 0)):
                    for name, (method, options) in self.methods.items():
                        cell = Cell(
                            method, options, api, faults, start, seed, self.budgets, analyses
                        )
                        key = digest(shared.key, described[name], *cell[2:-1], scoring)
                        tasks.append(Task(key, shared, partial(run_cell, cell)))
                        about = {"topology": topology, "api": api_name, "method": name}
                        about |= {"repeat": repeat, "start": str(ids[start])}  # type: ignore[dict-item]
                        self._cells.append((key, about, list(analyses)))
        return tasks

    def _starts(self, whole: Profile, readable: Any) -> list[tuple[int, int]]:
        """Starts in the largest component. More repeats leave the first ones as they were."""
        simple = whole.simple
        open_part = simple.with_edges(readable[simple.sources] & readable[simple.targets])
        rows = np.flatnonzero(largest_component(open_part))
        draws = np.random.default_rng(self.seed).random((self.repeats, 2))
        return [(int(rows[int(place * len(rows))]), int(seed * 2**32)) for place, seed in draws]

    def results(self, ledger: Ledger) -> pl.DataFrame:
        """One row for each analysis of each crawl at each budget, with its standard `score`."""
        cells = pl.DataFrame([about for _, about, _ in self._cells])
        rows = [
            (number, budget, *row[:3], name, value)
            for number, (key, _, names) in enumerate(self._cells)
            for budget, row in zip(self.budgets, ledger.get(key), strict=True)
            for name, value in zip(names, row[3:], strict=True)
        ]
        names = ["cell", "budget", "calls", "nodes", "edges", "analysis", "value"]
        table = pl.DataFrame(rows, names, orient="row")
        table = cells[table["cell"]].hstack(table.drop("cell"))
        scores, values = np.zeros(table.height), table["value"].to_numpy()
        ranked = table["topology"].is_in(self.ranked).to_numpy()
        for name, lower in self.lower_is_better.items():
            own = (table["analysis"] == name).to_numpy()
            scale = values[own & ranked] if (own & ranked).any() else values[own]
            if len(scale) and (spread := scale.std()):
                scores[own] = (values[own] - scale.mean()) / spread * (-1 if lower else 1)
        return table.with_columns(score=scores)


def _api(name: str, entry: Entry) -> tuple[Api, Entry]:
    rules = [field.name for field in dataclasses.fields(Api)]
    checks.known_options(name, entry, ["api", *rules, *IMPERFECTIONS])
    api = as_api(entry["api"]) if "api" in entry else Api()
    api = dataclasses.replace(api, **{key: entry[key] for key in rules if key in entry})
    return api, {key: entry[key] for key in IMPERFECTIONS if key in entry}


def _method(name: str, entry: Entry) -> tuple[Method, Entry]:
    method = entry.pop("method", name)
    crawling = {key: entry.pop(key) for key in ("goal", "max_list", "direction") if key in entry}
    return _own(method) or method, own_options(entry) | crawling


def _own(given: object) -> Callable[..., object] | None:
    if function := registry.user_function(given):
        send_by_value(function)
    return function


def _identity(method: Method, options: Entry) -> tuple[object, ...]:
    code = registry.built_in_class(method).version if isinstance(method, str) else code_of(method)
    return getattr(method, "__name__", method), code, sorted(options.items())


def _hash(table: pl.DataFrame | None) -> str:
    return "" if table is None else digest(table.rows(), table.columns)
