"""A study of estimators: the NMSE of each value's share, as in Towsley's slides."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.crawl.sampling import sample
from netsonde.errors import InputError
from netsonde.estimators.accuracy import errors_by_row
from netsonde.estimators.estimating import estimate
from netsonde.estimators.exact_values import exact
from netsonde.estimators.interests import add_interests
from netsonde.estimators.questions import Question
from netsonde.graph.core import Graph
from netsonde.sources.adjacency import degrees
from netsonde.sources.simulator import simulate
from netsonde.studies.design import Entry, Study
from netsonde.studies.ledger import Ledger
from netsonde.studies.workers import Shared, Task, digest

_RAW = "raw "
_ASKED = ("pairs", "attribute", "degree")


class Run(NamedTuple):
    statistic: str
    asked: Entry
    method: str
    samples: int
    seed: int


def run_once(run: Run, graph: Graph) -> list[tuple[Any, float]]:
    """Each value seen, and its share. A `raw` method takes what it visits at face value."""
    if run.method.startswith(_RAW):
        crawl = sample(graph, run.method.removeprefix(_RAW), steps=run.samples, seed=run.seed)
        seen = degrees(graph)[crawl.view.keys[crawl.view.trace]]
        values, counts = np.unique(seen, return_counts=True)
        return list(zip(values.tolist(), (counts / len(seen)).tolist(), strict=True))
    result = estimate(
        graph, run.statistic, method=run.method, samples=run.samples, seed=run.seed, **run.asked
    )
    return result.table.filter(pl.col("share") > 0)["value", "share"].rows()


class EstimatorStudy:
    def __init__(self, study: Study) -> None:
        study.check_keys(["experiments", "topologies", "repeats", "seed"])
        self.seed, self.repeats = study.number("seed", 1), study.number("repeats", 100, 1, 100_000)
        entries = study.entries("topologies", "generator", [])
        self._graphs: dict[str, Shared] = {}
        for name, entry in entries.items():
            if graph := study.graph(name, entry, self.seed):
                graph = (
                    graph
                    if "interests" in graph.nodes.columns
                    else add_interests(graph, seed=self.seed)
                )
                identity = (
                    simulate(graph).settings()["identity"],
                    graph.directed,
                    graph.nodes.rows(),
                )
                self._graphs[name] = Shared(graph, identity)
        self._experiments = {}
        for name, entry in study.entries("experiments", "statistic", []).items():
            checks.known_options(
                name, entry, ["topology", "statistic", "methods", "fraction", "samples", *_ASKED]
            )
            if checks.one_of("topology", entry.get("topology"), entries) in self._graphs:
                self._experiments[name] = entry
        if not self._experiments:
            raise InputError(
                "This study's graphs are files. Name the folder that has them, with --data."
            )
        self.truths: dict[str, pl.DataFrame] = {}
        self._runs: list[tuple[str, Entry]] = []

    def tasks(self) -> list[Task]:
        tasks, known = [], {}
        for name, entry in self._experiments.items():
            shared, statistic = self._graphs[entry["topology"]], entry.get("statistic", name)
            asked = {key: entry[key] for key in _ASKED if key in entry}
            if "values" not in Question(statistic, **asked).kind.options:
                raise InputError(f"{name}: the statistic must be a distribution, not {statistic}.")
            if (question := digest(shared.key, statistic, asked)) not in known:
                known[question] = exact(shared.value, statistic, **asked)
            self.truths[name] = known[question].table["value", "share"]
            count = self._size(name, entry, known[question].samples)
            for method in Study(entry, None).entries("methods", "method", []):
                if str(method).startswith(_RAW) and (statistic, asked) != (
                    "degree_distribution",
                    {},
                ):
                    raise InputError(f"{name}: a raw method gives only degree_distribution.")
                run_once(Run(statistic, asked, str(method), 1, 0), shared.value)  # type: ignore[arg-type]
                for repeat in range(self.repeats):
                    run = Run(statistic, asked, method, count, self.seed << 32 | repeat)
                    tasks.append(
                        Task(key := digest(shared.key, run), shared, partial(run_once, run))
                    )
                    self._runs.append(
                        (
                            key,
                            {
                                "experiment": name,
                                "method": method,
                                "samples": count,
                                "repeat": repeat,
                            },
                        )
                    )
        return tasks

    def _size(self, name: str, entry: Entry, population: int) -> int:
        if ("samples" in entry) == ("fraction" in entry):
            raise InputError(f"{name} needs either samples or fraction.")
        if "samples" in entry:
            return checks.whole_number("samples", entry["samples"], 1)
        return max(round(checks.amount("fraction", entry["fraction"]) * population), 1)

    def results(self, ledger: Ledger) -> pl.DataFrame:
        """One row for each value that each run saw."""
        rows = [(*about.values(), *row) for key, about in self._runs for row in ledger.get(key)]
        names = [*self._runs[0][1], "value", "share"]
        return pl.DataFrame(rows, names, orient="row", infer_schema_length=None, strict=False)

    def errors(self, results: pl.DataFrame) -> pl.DataFrame:
        """For each true value: its `share`, the `mean` of its estimates, and their `nmse`."""
        tables = []
        for (name, method, count), rows in results.group_by(
            "experiment", "method", "samples", maintain_order=True
        ):
            truth = self.truths[str(name)].cast({"value": results["value"].dtype})
            table = errors_by_row(truth, rows["value", "share"], self.repeats)
            tables.append(
                table.select(
                    pl.lit(name).alias("experiment"),
                    pl.lit(method).alias("method"),
                    pl.lit(count).alias("samples"),
                    pl.all(),
                )
            )
        return pl.concat(tables)
