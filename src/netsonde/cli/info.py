"""`netsonde info`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument

from netsonde.cli import options
from netsonde.cli.crawls import print_crawl
from netsonde.cli.output import print_facts, print_json, some_of
from netsonde.cli.reading import Reading


def info(
    file: Annotated[str, Argument(metavar="FILE", help="A graph file, or a crawl's store.")],
    *,
    reading: Reading,
    json: options.Json = False,
) -> None:
    """Describe a graph file, and say how it was read; or describe a stored crawl."""
    from netsonde.crawl.store import is_store
    from netsonde.graph.summary import describe

    if is_store(file):
        from netsonde.crawl.playback import open_crawl

        print_crawl(open_crawl(file), json)
        return

    about = describe(reading.graph(file))
    if json:
        print_json(asdict(about))
        return
    print_facts(
        {
            "Nodes": f"{about.num_nodes:,}",
            "Edges": f"{about.num_edges:,}, {'directed' if about.directed else 'undirected'}",
            "Total weight": f"{about.total_weight:,.12g}" if about.weighted else "unweighted",
            "Degree": f"mean {about.mean_degree:,.2f}, highest {about.max_degree:,}",
            "Components": f"{about.components:,}, the largest of {about.largest_component:,} nodes",
            "Self-loops": about.self_loops and f"{about.self_loops:,}",
            "Isolated nodes": about.isolated and f"{about.isolated:,}",
            "Node attributes": some_of(about.node_attributes),
            "Edge attributes": some_of(about.edge_attributes),
        }
    )
