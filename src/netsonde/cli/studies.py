"""`netsonde benchmark` and `netsonde compare`."""

import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from netsonde import checks
from netsonde.cli import options
from netsonde.cli.output import note, print_json, print_table
from netsonde.cli.progress import working
from netsonde.cli.reading import Reading
from netsonde.durations import format_duration
from netsonde.errors import InputError
from netsonde.studies.names import PRESETS
from netsonde.wording import figure


def benchmark(
    study: Annotated[
        Path | None, Argument(metavar="[STUDY.toml]", help="A study of your own.")
    ] = None,
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")],
    preset: Annotated[
        str | None,
        Option(metavar="NAME", help=f"One of {', '.join(PRESETS)}. The default is quick."),
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="DIR", help="The folder of the graph files.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Processes; one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Run a study of samplers or estimators. Run it again to go on after an interruption."""
    from netsonde.studies import running

    if study and preset:
        raise InputError("Give a study's file or --preset, not both.")
    chosen = study or checks.one_of("preset", preset or "quick", PRESETS)
    sys.path.append(str(Path.cwd()))
    try:
        with working("Preparing the graphs") as status:
            first: list[tuple[float, int]] = []

            def report(done: int, total: int) -> None:
                first[:] = first or [(time.monotonic(), done)]
                status.fraction, status.text = done / total, f"{done:,} of {total:,} runs"
                if done == total:
                    status.text = "Ranking and drawing"
                elif done > first[0][1]:
                    pace = (time.monotonic() - first[0][0]) / (done - first[0][1])
                    status.text += f", about {format_duration(round(pace * (total - done)))} left"

            result = running.benchmark(
                chosen, out, data=data, workers=workers, scheduler=scheduler, progress=report
            )
    except KeyboardInterrupt:
        note("Interrupted. The same command goes on from here.")
        raise Exit(130) from None
    note(f"Wrote {result.page} and the tables beside it.")
    if json:
        tables = {name: getattr(result, name) for name in ("ranks", "ranks_by", "nmse")}
        print_json(
            {"page": result.page}
            | {n: None if t is None else t.to_dicts() for n, t in tables.items()}
        )
    elif result.ranks is not None:
        rows = [
            [name, *("-" if x is None else f"{x:.2f}" for x in rest)]
            for name, *rest in result.ranks.rows()
        ]
        print_table([result.ranks.columns, *rows])
    elif result.nmse is not None:
        medians = (
            result.nmse["experiment", "method", "nmse"]
            .group_by("experiment", "method", maintain_order=True)
            .median()
        )
        print_table(
            [
                ["experiment", "method", "median NMSE"],
                *([e, m, figure(x, 3)] for e, m, x in medians.rows()),
            ],
            left=2,
        )


def compare(
    sample: Annotated[str, Argument(metavar="SAMPLE", help="A sample's file, or a crawl's store.")],
    graph: Annotated[str, Argument(metavar="GRAPH", help="The graph that it is from.")],
    *,
    seed: Annotated[int, Option(metavar="N", help="Decides pivots and made-up attributes.")] = 0,
    reading: Reading,
    json: options.Json = False,
) -> None:
    """Say how well a sample resembles its whole graph. Reading options apply to the latter."""
    from netsonde.crawl.playback import open_crawl
    from netsonde.crawl.store import is_store
    from netsonde.studies.analyses import ANALYSES, compare_sample

    part = open_crawl(sample) if is_store(sample) else Reading().graph(sample)
    whole = reading.graph(graph)
    with working("Comparing"):
        values = compare_sample(part, whole, seed=seed)
    if json:
        print_json(values)
        return
    print_table([(name, a.label, f"{values[name]:.3f}") for name, a in ANALYSES.items()], left=2)
