"""From a listing to a graph: the rules for direction, weights and repeats, for every input."""

from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from netsonde.checks import flag
from netsonde.errors import InputError
from netsonde.graph.core import Graph, Summed
from netsonde.graph.ids import two_sides
from netsonde.graph.listing import Column, Listing, find_column, refuse_first, shown
from netsonde.graph.merge import merge_repeats
from netsonde.graph.numbering import number_ends
from netsonde.graph.values import parse_numbers, renamed_apart, typed
from netsonde.wording import counted


def build(listing: Listing, directed: bool | None = None, weight: Column | None = None) -> Graph:
    if listing.bipartite:
        listing = _with_sides_apart(listing)
    notes = list(listing.notes)
    if listing.numbered:
        assert listing.ids is not None
        ids = listing.ids
        sources = listing.sources.to_numpy().astype(np.int32)
        targets = listing.targets.to_numpy().astype(np.int32)
    else:
        ids, sources, targets = number_ends(listing.sources, listing.targets, listing.ids)
    weights, columns, weights_from = _weights(listing, weight, notes)
    counting = weights_from == "count" and all(c.name != "count" for c in listing.columns)
    if listing.untyped:
        columns = [typed(column) for column in columns]
    columns = renamed_apart(columns, ("source", "target", "weight"))
    directed, both_ways = _direction(listing, directed, notes)

    merged = merge_repeats(sources, targets, weights, directed=directed, always_add=counting)
    if both_ways is not None:
        # A mirrored list has both directions already, so adding them would double its weights.
        plain = merge_repeats(sources, targets, weights, directed=False, always_add=counting)
        if not (plain and plain.mirrored):
            back = np.flatnonzero(both_ways & (sources != targets))
            rows = np.concatenate([np.arange(len(sources)), back])
            sources, targets = np.append(sources, targets[back]), np.append(targets, sources[back])
            weights = None if weights is None else weights[rows]
            columns = [column.gather(rows) for column in columns]
            merged = merge_repeats(sources, targets, weights, directed=True, always_add=counting)
    summed = None
    if merged is not None:
        if weights is not None and not merged.mirrored:
            summed = Summed(negative_rows=int(np.count_nonzero(weights < 0)))
        repeats = counted(len(sources) - int(np.count_nonzero(merged.keep)), "repeated edge")
        sources, targets, weights = sources[merged.keep], targets[merged.keep], merged.weights
        columns = [column.filter(merged.keep) for column in columns]
        if merged.mirrored:
            notes.append("Every edge is listed in both directions with one weight; kept once.")
        else:
            notes.append(f"Merged {repeats}{'' if weights is None else ', adding the weights'}.")
        if columns:
            notes.append("A merged edge has the attributes of its first row.")
    if loops := int(np.count_nonzero(sources == targets)):
        notes.append(f"Kept {counted(loops, 'self-loop')}.")

    node_columns = [
        column if len(column) == len(ids) else column.extend_constant(None, len(ids) - len(column))
        for column in renamed_apart(listing.node_columns, ["id"])
    ]
    return Graph(
        pl.DataFrame([ids.alias("id"), *node_columns]),
        sources,
        targets,
        weights,
        directed=directed,
        edge_attributes=pl.DataFrame(columns) if columns else None,
        notes=notes,
        summed=summed,
        merged=merged is not None,
        weights_from=weights_from,
    )


def _with_sides_apart(listing: Listing) -> Listing:
    left, sources, _ = number_ends(listing.sources, listing.sources.clear())
    right, targets, _ = number_ends(listing.targets, listing.targets.clear())
    ids, sides = two_sides(left, right, listing.notes)
    ends = pl.Series(sources), pl.Series(targets + len(left))
    return replace(
        listing, sources=ends[0], targets=ends[1], ids=ids, node_columns=[sides], numbered=True
    )


def _direction(
    listing: Listing, asked: bool | None, notes: list[str]
) -> tuple[bool, NDArray[np.bool_] | None]:
    """Whether the graph is directed, and if so which of its edges go both ways."""
    if asked is not None:
        flag("directed", asked)
    if listing.directed is None:
        unsaid = "Undirected, as no direction is declared; directed=True keeps the direction."
        notes.append({None: unsaid, True: "Directed.", False: "Undirected."}[asked])
        return bool(asked), None
    declared = bool(np.any(listing.directed))
    directed = declared if asked is None else asked
    kind = "Directed" if directed else "Undirected"
    notes.append(f"{kind}." if directed == declared else f"{kind} as asked; the input is not.")
    if not directed or np.all(listing.directed):
        return directed, None
    notes.append("Each undirected edge became an edge in each direction.")
    return True, ~np.broadcast_to(listing.directed, len(listing.sources))


def _weights(
    listing: Listing, asked: Column | None, notes: list[str]
) -> tuple[NDArray[np.float64] | None, list[pl.Series], str | Literal[False] | None]:
    """The weights, the columns left over, and the graph's `weights_from`."""
    if not isinstance(asked, Column | None):
        kind = type(asked).__name__
        raise InputError(f"weight takes a column's name or position, 'count' or False, not {kind}.")
    columns = {column.name: column for column in listing.columns}
    counting = asked == "count" and "count" not in columns
    name = listing.weight
    if asked is False or counting:
        rest = [column for column in listing.columns if column.name != name]
        notes.append("Weights count the rows of each edge." if counting else "Weights ignored.")
        return (np.ones(len(listing.sources)), rest, "count") if counting else (None, rest, False)
    if asked is not None and asked is not True:
        name = find_column(listing.header or list(columns), asked)
        if name not in columns:
            raise InputError(f"The column {name!r} cannot be both an end and the weight.")
    if not isinstance(name, str):
        if asked is True:
            raise InputError("No column is called 'weight'. Give weight= the column's name.")
        notes.append("Unweighted; weight= can name a column." if columns else "Unweighted.")
        return None, listing.columns, name
    notes.append(f"Weights are from {name!r}.")
    return _numbers(columns.pop(name), listing, notes), list(columns.values()), name


def _numbers(column: pl.Series, listing: Listing, notes: list[str]) -> NDArray[np.float64]:
    if not (column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.String)):
        texts = [None if value is None else str(value) for value in column.to_list()]
        column = pl.Series(column.name, texts, dtype=pl.String)
    numbers = (
        parse_numbers(column, amounts=True)
        if column.dtype == pl.String
        else column.cast(pl.Float64)
    )
    bad = ~numbers.is_finite().fill_null(False)
    if not listing.needs_weights and column.null_count():
        bad &= column.is_not_null()
        notes.append(f"Gave weight 1 to {counted(column.null_count(), 'edge')} without one.")

    def cause(row: int) -> str:
        if column[row] in (None, ""):
            return f"The weight ({column.name!r}) is missing. Fill it in, or pass weight=False."
        return (
            f"The weight {shown(column[row])} ({column.name!r}) is not a plain, finite number. "
            "Write it like 1234.5, or pass weight=False."
        )

    refuse_first(bad, listing.place, cause)
    return numbers.fill_null(1.0).to_numpy(writable=True)
