"""Graphs from text, and graphs as plain values to compare."""

import netsonde as ns


def read(folder, text, name="edges.csv", **options):
    path = folder / name
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return ns.read_graph(path, **options)


def rows(graph):
    """The edges as (source, target), with the weight if there is one."""
    return [row[: 2 + graph.weighted] for row in graph.edges.iter_rows()]


def contents(graph):
    """All that a graph holds, whatever the order of its rows, with ids as text."""

    def given(row, *keys):
        return {
            name: value for name, value in row.items() if name not in keys and value is not None
        }

    ends = tuple if graph.directed else frozenset
    return (
        graph.directed,
        {str(row["id"]): given(row, "id") for row in graph.nodes.to_dicts()},
        {
            ends([str(row["source"]), str(row["target"])]): given(row, "source", "target")
            for row in graph.edges.to_dicts()
        },
    )
