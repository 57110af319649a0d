"""`netsonde backbone`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from netsonde import checks
from netsonde.backbones.names import CORRECTIONS, METHODS
from netsonde.cli import options
from netsonde.cli.output import note, print_facts, print_json, print_table
from netsonde.cli.progress import working
from netsonde.cli.reading import Reading, naming_flags
from netsonde.errors import InputError
from netsonde.wording import figure

if TYPE_CHECKING:
    from netsonde.backbones.edges import ScoredGraph
    from netsonde.graph.core import Graph

_COMPARED_FRACTION = 0.1


@dataclass(frozen=True)
class Cut:
    alpha: Annotated[float | None, Option(metavar="A", help="Keep p-values below this: 0.05.")] = (
        None
    )
    min_score: Annotated[
        float | None, Option(metavar="S", help="Keep scores of at least this.")
    ] = None
    edges: Annotated[int | None, Option(metavar="N", help="Keep the N best edges.")] = None
    fraction: Annotated[float | None, Option(metavar="F", help="Keep this share of the edges.")] = (
        None
    )
    correction: Annotated[
        str | None, Option(metavar="NAME", help=f"For many tests: {', '.join(CORRECTIONS)}.")
    ] = None


@dataclass(frozen=True)
class Judging:
    truth: Annotated[
        Path | None, Option(metavar="FILE", help="The true backbone, to measure recovery.")
    ] = None
    covariates: Annotated[
        str | None,
        Option(
            metavar="A,log(B)", help="Edge columns that predict the weight, to measure quality."
        ),
    ] = None
    later: Annotated[
        str | None,
        Option(metavar="FILE|COLUMN", help="The next period's weights, to measure stability."),
    ] = None

    def arguments(self, file: str, graph: "Graph", reading: Reading) -> dict[str, Any]:
        """The next period's file is read like the first."""
        from netsonde.backbones.measures import next_period

        def read(path: str, directed: bool, weight: Any) -> "Graph":
            return replace(reading, directed=directed, weight=weight).graph(path)

        plain = replace(
            reading, directed=graph.directed, attributes=None, weight=None, columns=None
        )
        return {
            "truth": self.truth and plain.graph(str(self.truth)),
            "covariates": self.covariates and [name.strip() for name in self.covariates.split(",")],
            "later": next_period(self.later, file, graph, reading.weight, read),
        }


def backbone(
    file: Annotated[str, Argument(metavar="FILE", help="A weighted graph.")],
    *,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"One of {', '.join(METHODS)}. The default is nc."),
    ] = None,
    option: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="An option of the method, such as roots=500 for hss."),
    ] = None,
    cut: Cut,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the backbone, or the comparison's table.")
    ] = None,
    scores: Annotated[
        Path | None, Option(metavar="FILE", help="Write every edge's score and p-value.")
    ] = None,
    compare: Annotated[
        bool, Option("--compare", help="Run all methods, or each --method, side by side.")
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the comparison: .png, .svg or .pdf.")
    ] = None,
    judging: Judging,
    reading: Reading,
    json: options.Json = False,
) -> None:
    """Keep the edges of a weighted network that matter."""
    from netsonde.backbones.result import check_cut, network_of
    from netsonde.graph.write import check_table_target, check_target
    from netsonde.report.pictures import check_picture_target

    check_cut(**vars(cut))
    methods = [checks.one_of("method", name, METHODS) for name in method or ()]
    settings = {name: options.typed(value) for name, value in options.pairs("--option", option)}
    if compare and (scores or settings or cut != Cut(edges=cut.edges, fraction=cut.fraction)):
        raise InputError(
            "--compare takes --edges or --fraction, and no other cut, option or --scores."
        )
    if not compare and (plot or len(methods) > 1):
        raise InputError("--plot and several methods go with --compare.")
    targets = [check_table_target(path) for path in (scores, compare and out) if path]
    targets += check_target(out) if out and not compare else []
    targets += [check_picture_target(plot)] if plot else []
    inputs = Path(file), reading.attributes, judging.truth, Path(judging.later or file)
    options.refuse_overwriting(targets, inputs)

    graph = reading.graph(file)
    with naming_flags():
        network = network_of(graph, bipartite=settings.pop("bipartite", None))
        judged = judging.arguments(file, graph, reading)
    if compare:
        _compare(network, methods, cut, judged, out, plot, json)
    else:
        _extract(network, (methods or ["nc"])[0], settings, cut, judged, out, scores, json)


def _extract(
    network: "ScoredGraph",
    method: str,
    settings: dict[str, Any],
    cut: Cut,
    judged: dict[str, Any],
    out: Path | None,
    scores: Path | None,
    json: bool,
) -> None:
    from netsonde.backbones import result
    from netsonde.backbones.measures import Measures
    from netsonde.graph.write import write_table

    with working(f"Scoring by {method}"):
        measures = Measures(network, **judged)
        scored = result.scored(network, method, settings)
        marks, notes = scored.cut(**vars(cut))
        found = measures.of(marks)
    for line in notes:
        note(line)
    with working("Writing"):
        files = scored.subgraph(marks).write(out) if out else []
        files += [write_table(scored.scores, scores)] if scores else []
    if files:
        note(f"Wrote {' and '.join(map(str, files))}.")
    if json:
        sizes = {"num_nodes": network.count, "num_edges": found["edges"]}
        more = {"error_bound": scored.error_bound, "notes": notes, "files": files}
        print_json({"method": method, **sizes, **found, **more})
        return
    count, _ = found.pop("edges"), found.pop("fraction")
    print_facts(
        {
            "Method": method + ", as bipartite" * (network.two_sided and not network.directed),
            "Edges": f"{count:,} of {scored.num_edges:,}",
            **{
                name.replace("_", " ").capitalize(): figure(value, 3)
                for name, value in found.items()
            },
            "Scores": scored.error_bound and f"all within {scored.error_bound:.2g}, at 95%",
        }
    )


def _compare(
    network: "ScoredGraph",
    methods: list[str],
    cut: Cut,
    judged: dict[str, Any],
    out: Path | None,
    plot: Path | None,
    json: bool,
) -> None:
    from netsonde.backbones.comparison import compare_backbones
    from netsonde.graph.write import write_table
    from netsonde.report.backbones import plot_comparison

    size = cut.edges
    if size is None:
        share = _COMPARED_FRACTION if cut.fraction is None else cut.fraction
        size = int(share * len(network.links.weights) + 0.5)
    with working("Comparing") as status:
        table = compare_backbones(
            network.graph,
            methods,
            edges=[size],
            progress=lambda name: setattr(status, "text", f"Scoring by {name}"),
            **judged,
        )
    if out:
        write_table(table, out)
    if plot:
        plot_comparison(table, plot)
    if out or plot:
        note(f"Wrote {' and '.join(str(path) for path in (out, plot) if path)}.")
    if json:
        print_json({"table": table.to_dicts()})
        return
    for kind, title in ("own", "At its own cut"), ("edges", "At one size"):
        rows = table.filter(cut=kind).drop("cut", "note").drop_nulls("edges")
        lines = [
            [name, f"{count:,}", *(figure(x, 3) for x in rest)]
            for name, count, *rest in rows.rows()
        ]
        print_table([[title, *rows.columns[1:]], *lines])
        print()
    for name, text in table["method", "note"].drop_nulls().unique(maintain_order=True).rows():
        print_table([[f"{name}: {text}"]])
