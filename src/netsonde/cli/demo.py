"""`netsonde demo`."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

from netsonde.cli import options
from netsonde.cli.output import print_json, print_table
from netsonde.cli.progress import working
from netsonde.durations import format_duration


def demo(
    seed: Annotated[int, Option(metavar="N", min=0, help="Decides the graph and the crawls.")] = 1,
    json: options.Json = False,
) -> None:
    """Sample a generated graph with several methods on one budget, and compare them."""
    from netsonde.studies.demo import METHODS, RUNS, SECONDS, compare, demo_source

    outcomes = []
    with working("Sampling") as status:
        source = demo_source(seed)
        for outcome in compare(source, seed):
            outcomes.append(outcome)
            status.fraction = len(outcomes) / len(METHODS)
    graph, api = source.graph, source.api
    if json:
        sizes = {"num_nodes": graph.num_nodes, "num_edges": graph.num_edges}
        print_json({**sizes, "seconds": SECONDS, "outcomes": list(map(asdict, outcomes))})
        return

    print(
        f"A network of {graph.num_nodes:,} nodes and {graph.num_edges:,} edges, with mean degree "
        f"{2 * graph.num_edges / graph.num_nodes:.1f}, lies behind\nan API that gives "
        f"{api.page_size} neighbours every {api.seconds_per_call} s. Each method has "
        f"{format_duration(SECONDS)}. Means of {RUNS} runs:\n"
    )
    header = "method", "explored", "nodes seen", "edges seen", "mean degree", "degree error"
    rows = [
        (
            outcome.method,
            *(
                f"{size:,.0f}"
                for size in (outcome.num_explored, outcome.num_nodes, outcome.num_edges)
            ),
            f"{outcome.mean_degree:.1f}",
            f"{outcome.degree_distance:.2f}",
        )
        for outcome in outcomes
    ]
    print_table([header, *rows])
    print(
        "\nThe last two columns describe the explored nodes. The error is the largest gap between\n"
        "their cumulative degree distribution and the network's: 0 is a perfect match.\n\n"
        "Try your own graph:\n"
        "  netsonde sample edges.csv --method nc --api SPLL --time 1h --out sample.graphml"
    )
