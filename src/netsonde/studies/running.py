"""`benchmark`: from a study to its tables, figures and page."""

import logging
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import polars as pl

from netsonde import checks
from netsonde.backbones.result import backbone
from netsonde.crawl.sampling import sample
from netsonde.graph.core import Graph
from netsonde.graph.write import write_table
from netsonde.studies import design, pages
from netsonde.studies.estimates import EstimatorStudy
from netsonde.studies.ledger import check_folder, clear_results, ledger_in
from netsonde.studies.ranking import Scores, by_dimension
from netsonde.studies.samplers import SamplerStudy
from netsonde.studies.workers import run_tasks


@dataclass(frozen=True)
class Benchmark:
    """Made by `benchmark`. Each table is also a file in the folder."""

    results: pl.DataFrame
    ranks: pl.DataFrame | None
    """Of a study of samplers: each `method`'s mean `rank`, with a 95% interval."""
    ranks_by: pl.DataFrame | None
    """The same for each `level` of each `dimension`."""
    nmse: pl.DataFrame | None
    """Of a study of estimators."""
    page: Path


def benchmark(
    study: object,
    out: str | os.PathLike[str],
    *,
    data: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Benchmark:
    """Run a study, or go on with one that was interrupted.

    Args:
        study: A TOML file, a dict of the same keys, or the preset `quick`, `paper` or `pairs`.
        out: The folder for the results.
        data: The folder of the study's graph files, if not that of the study itself.
        workers: How many processes to use; by default one for each core.
        scheduler: The address of a Dask scheduler, to run there.
        progress: Called with the number of runs done and their total.
    """
    folder = Path(out).expanduser()
    check_folder(folder)
    workers = (
        joblib.cpu_count() if workers is None else checks.whole_number("workers", workers, 1, 4096)
    )
    loaded = design.load(study, data)
    plan = EstimatorStudy(loaded) if "experiments" in loaded.settings else SamplerStudy(loaded)
    for note in loaded.notes:
        logging.getLogger("netsonde").warning(note)
    tasks = {task.key: task for task in plan.tasks()}
    with ledger_in(folder) as ledger:
        finished = ledger.keys() & tasks.keys()
        if done := len(finished):
            logging.getLogger("netsonde").info(f"{done:,} of {len(tasks):,} runs are done already.")
        for results in run_tasks(
            [t for key, t in tasks.items() if key not in finished], workers, scheduler
        ):
            ledger.add(results)
            done += len(results)
            if progress:
                progress(done, len(tasks))
        table = plan.results(ledger)
        clear_results(folder)
        write_table(table, folder / "results.parquet")
        if isinstance(plan, EstimatorStudy):
            errors = plan.errors(table)
            write_table(errors, folder / "nmse.csv")
            return Benchmark(
                table, None, None, errors, pages.of_estimators(folder, plan, errors, loaded.notes)
            )
        scores = Scores(table)
        ranks, ranks_by = (
            scores.mean_ranks(pl.col("topology").is_in(plan.ranked)),
            by_dimension(scores, plan.ranked),
        )
        timing = _scoring_times(
            max((whole.graph for whole in plan.wholes.values()), key=lambda g: g.num_edges)
        )
        for name, written in ("ranks", ranks), ("ranks-by", ranks_by), ("timing", timing):
            write_table(written, folder / f"{name}.csv")
        page = pages.of_samplers(folder, plan, table, ranks, ranks_by, timing, loaded.notes)
        return Benchmark(table, ranks, ranks_by, None, page)


def _scoring_times(graph: Graph) -> pl.DataFrame:
    """The paper's Figure 3: how long the noise-corrected scores of a growing sample take."""
    crawl, rows = (
        sample(
            Graph(graph.nodes[:, :1], graph.sources, graph.targets),
            "rw",
            steps=graph.num_edges,
            seed=0,
        ),
        [],
    )
    for calls in np.unique(
        np.geomspace(1 + crawl.calls / 300, crawl.calls, 12).astype(int)
    ).tolist():
        part, seconds = crawl.graph_after(calls), []
        for _ in range(5):
            started = time.perf_counter()
            backbone(part)
            seconds.append(time.perf_counter() - started)
        rows.append({"edges": part.num_edges, "seconds": float(np.median(seconds))})
    return pl.DataFrame(rows)
