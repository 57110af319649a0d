"""`netsonde estimate`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from netsonde.cli import options
from netsonde.cli.budgets import BudgetOptions
from netsonde.cli.crawling import Crawling
from netsonde.cli.crawls import named_or_own, pausing, say_how_it_stopped
from netsonde.cli.figures import print_estimate
from netsonde.cli.output import note
from netsonde.cli.progress import working
from netsonde.cli.reading import Reading
from netsonde.cli.sources import SOURCES, ConnectionOptions, Simulation, open_source, refuse_given
from netsonde.errors import InputError
from netsonde.estimators.names import STATISTICS
from netsonde.sources.services import names_a_service

if TYPE_CHECKING:
    from netsonde.estimators.result import Estimate

STATISTIC = f"One of {', '.join(STATISTICS)}; or a function of two nodes, as module:function."


@dataclass(frozen=True)
class Asking:
    attribute: Annotated[
        str | None, Option(metavar="NAME", help="The node attribute that the statistic is of.")
    ] = None
    missing: Annotated[
        str, Option(metavar="drop|keep|error", help="What to do with nodes that have no value.")
    ] = "drop"
    where: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Describe only nodes with this attribute. Repeatable."),
    ] = None
    by: Annotated[
        str | None, Option(metavar="NAME", help="Give a figure for each value of this attribute.")
    ] = None
    degree: Annotated[
        str | None, Option(metavar="in|out|total", help="Which degree, on a directed network.")
    ] = None
    pairs: Annotated[
        str | None,
        Option(metavar="all|one_hop|two_hop", help="Which pairs: all, but one_hop for homophily."),
    ] = None
    numeric: Annotated[
        bool | None,
        Option("--numeric/--categorical", help="How assortativity takes the attribute."),
    ] = None
    cumulative: Annotated[
        bool, Option("--cumulative", help="Give the share of each value and all above it.")
    ] = False
    size: Annotated[
        int | None, Option(metavar="3|4|5", help="How many nodes the motifs have: 3.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        return vars(self) | {"where": options.choices("--where", self.where)}


@dataclass(frozen=True)
class Files:
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the whole table: .csv, .tsv or .parquet.")
    ] = None
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the result: .png, .svg or .pdf.")
    ] = None
    weights: Annotated[
        Path | None, Option(metavar="FILE", help="Write each node's weight, for other software.")
    ] = None

    def check(self, *inputs: Path | None) -> None:
        from netsonde.graph.write import check_table_target
        from netsonde.report.pictures import check_picture_target

        targets = [check_table_target(path) for path in (self.out, self.weights) if path]
        targets += [check_picture_target(self.plot)] if self.plot else []
        options.refuse_overwriting(targets, inputs)

    def write(self, result: "Estimate") -> None:
        written = [result.write(self.out)] if self.out else []
        if self.plot:
            from netsonde.report.plots import plot

            plot(result, self.plot)
            written.append(self.plot)
        if written:
            note(f"Wrote {' and '.join(map(str, written))}.")

    def write_weights(self, result: "Estimate") -> None:
        """Write the crawl's weights.

        Apart, since a crawl that has none must still get its result printed.
        """
        from netsonde.graph.write import write_table

        if self.weights and result.crawl:
            note(f"Wrote {write_table(result.crawl.weights, self.weights)}.")


def estimate(
    source: Annotated[str, Argument(metavar="SOURCE", help=f"{SOURCES} Or a crawl's store.")],
    statistic: Annotated[str, Argument(metavar="STATISTIC", help=STATISTIC)],
    *,
    asking: Asking,
    budget: BudgetOptions,
    samples: Annotated[
        int | None, Option(metavar="N", help="Budget of nodes or pairs to draw.")
    ] = None,
    until: Annotated[
        str | None, Option(metavar="SHARE", help="Stop once half the interval is this small: 5%.")
    ] = None,
    exact: Annotated[
        bool, Option("--exact", help="Give the true value, from the whole of a graph file.")
    ] = False,
    files: Files,
    crawling: Crawling,
    connection: ConnectionOptions,
    simulation: Simulation,
    reading: Reading,
    json: options.Json = False,
) -> None:
    """Estimate a statistic of the whole network, with a 95% interval."""
    from netsonde.crawl.playback import open_crawl
    from netsonde.crawl.store import is_store
    from netsonde.estimators import estimating, exact_values
    from netsonde.estimators.questions import Question

    wanted = named_or_own(statistic)
    question = asking.arguments()
    Question(wanted, **question)
    limits = budget.arguments() | {"samples": samples, "until": until}
    given: dict[str, Any] = {name: value for name, value in limits.items() if value is not None}
    given |= crawling.arguments()
    files.check(Path(source), reading.attributes, crawling.store, simulation.groups_file)
    if exact and files.weights:
        raise InputError("--exact makes no crawl, so there are no weights.")

    stored = is_store(source)
    if stored and exact:
        raise InputError("--exact needs a graph file: a store holds only part of its network.")
    if stored or names_a_service(source):
        question["attributes"], reading = reading.attributes, replace(reading, attributes=None)
    opened: object
    if stored:
        refuse_given("a new crawl", budget, crawling, connection, simulation, reading)
        opened = open_crawl(source)
    else:
        opened = open_source(source, connection, simulation, reading)
    if exact:
        with working("Going through the whole graph"):
            result = exact_values.exact(opened, wanted, **question, **given)
    else:
        with pausing() as progress:
            given |= {} if stored else {"progress": progress}
            result = estimating.estimate(opened, wanted, **question, **given)
    interrupted = not stored and result.crawl is not None and say_how_it_stopped(result.crawl)
    files.write(result)
    print_estimate(result, json)
    files.write_weights(result)
    if interrupted:
        raise Exit(130)
