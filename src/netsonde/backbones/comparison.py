"""The methods side by side on one network."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import polars as pl

from netsonde import checks
from netsonde.backbones.measures import Covariates, Measures, next_period
from netsonde.backbones.names import METHODS
from netsonde.backbones.result import network_of, scored
from netsonde.errors import InputError
from netsonde.graph.listing import Column

FRACTIONS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1)
_ONE_SIZE = ("mst", "ultrametric")
# The two that search are not linear in the edges.
_MOST_ROOTS, _MOST_SEARCHING = 1000, 10**9
_MOST_EDGES_FOR_METRIC = 200_000


def compare_backbones(
    graph: object,
    methods: Sequence[str] | None = None,
    *,
    weight: Column | None = None,
    fractions: Iterable[float] = FRACTIONS,
    edges: Iterable[int] = (),
    truth: object = None,
    covariates: Covariates | None = None,
    later: object = None,
    bipartite: bool | None = None,
    progress: Callable[[str], None] | None = None,
) -> pl.DataFrame:
    """The measures of `measure_backbone`, for each method at its own cut and at each size.

    `cut` is `own`, `fraction` or `edges`. A method that cannot run gets one row, with a `note`.

    Args:
        methods: By default all, but on large graphs `hss` samples roots and `metric` is left out.
        weight: As in `backbone`. It applies to `later` too.
        progress: Called with each method's name as it starts.
    """
    network = network_of(graph, weight, bipartite)
    later = next_period(later, graph, network.graph, weight)
    measures, size = Measures(network, truth, covariates, later), len(network.links.weights)
    sizes: list[dict[str, Any]] = [
        {"fraction": checks.share("fraction", share)} for share in checks.one_or_more(fractions)
    ]
    sizes += [{"edges": checks.whole_number("edges", count)} for count in checks.one_or_more(edges)]
    names = checks.one_or_more(methods) or METHODS
    rows: list[dict[str, Any]] = []
    for method in [checks.one_of("method", name, METHODS) for name in names]:
        if progress:
            progress(method)
        options, note = {}, None
        try:
            if not methods and method == "hss" and size * network.count > _MOST_SEARCHING:
                options, note = (
                    {"roots": _MOST_ROOTS, "seed": 0},
                    f"From {_MOST_ROOTS:,} random roots.",
                )
            searches = method == "metric" or (method == "ultrametric" and network.directed)
            if not methods and searches and size > _MOST_EDGES_FOR_METRIC:
                raise InputError("Left out, since it is slow at this size. Name it to run it.")
            result = scored(network, method, options)
        except InputError as error:
            rows.append({"method": method, "cut": "own", "note": str(error)})
            continue
        own: list[dict[str, Any]] = [] if method == "naive" else [{}]
        for cut in own + sizes * (method not in _ONE_SIZE):
            found = measures.of(result.cut(**cut)[0])
            rows.append({"method": method, "cut": next(iter(cut), "own"), **found, "note": note})
    numbers = dict.fromkeys(measures.of(network.eligible[network.eligible]), pl.Float64)
    schema = {
        "method": pl.String,
        "cut": pl.String,
        **numbers,
        "edges": pl.Int64,
        "note": pl.String,
    }
    return pl.DataFrame(rows, schema)
