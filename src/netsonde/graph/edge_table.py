"""Tables of edges: which columns are the ends, the weight and the direction."""

import re
from collections.abc import Sequence

import polars as pl

from netsonde.errors import InputError
from netsonde.graph.ids import ids_from_text, ids_from_values
from netsonde.graph.listing import (
    Column,
    Listing,
    Place,
    by_row,
    find_column,
    refuse_first,
    weight_column,
)
from netsonde.graph.spellings import in_one_spelling, refuse_spoilt

_END_NAMES = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "trg"),
    ("src", "tgt"),
    ("src", "dest"),
    ("source", "destination"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("ego", "alter"),
    ("follower", "followee"),
    ("follower", "followed"),
    ("follower", "following"),
    ("citing", "cited"),
    ("exporter", "importer"),
]
_NO_END = re.compile(r"(?i)(edge|row)[\W_]?(id|no)?|index|date|time|timestamp|year")


def named_ends(names: Sequence[str]) -> tuple[str, str] | None:
    """The two columns whose names say that they are the ends, such as FromNodeId and ToNodeId."""
    if "source" in names and "target" in names:
        return "source", "target"
    plain = [re.sub(r"[\W_]", "", name.casefold()) for name in names]
    stems = [re.sub("(node)?(id)?$", "", name, count=1) for name in plain]
    for spelling in (plain, stems):
        for source, target in _END_NAMES:
            if source in spelling and target in spelling:
                return names[spelling.index(source)], names[spelling.index(target)]
    return None


def check_columns(columns: object) -> None:
    pair = isinstance(columns, Sequence) and not isinstance(columns, str) and len(columns) == 2
    if columns is not None and not pair:
        raise InputError(f"columns must be two names or positions, not {columns!r}.")


def choose_ends(table: pl.DataFrame, columns: Sequence[Column] | None) -> tuple[str, str]:
    names = table.columns
    if len(names) < 2:
        raise InputError("A table of edges needs two columns, one for each end.")
    if columns is not None:
        source, target = (find_column(names, column) for column in columns)
        if source == target:
            raise InputError(f"columns names {source!r} twice; it takes two different columns.")
        return source, target
    if named := named_ends(names):
        return named
    # As in "Cargo, Cargo type, Carrier, Carrier type", where each end is followed by its kind.
    suffix = names[1].removeprefix(names[0])
    if len(names) > 3 and suffix != names[1] and names[3] == names[2] + suffix:
        return names[0], names[2]
    # As in "date, from_user, to_user" and "id, node1, node2".
    if len(names) > 2 and not weight_column(names[1:3]):
        called_id = names[0].casefold() == "id"
        if _NO_END.fullmatch(names[0]) or (called_id and are_twins(names[1], names[2])):
            return names[1], names[2]
        if called_id and table[:, 0].n_unique() == table.height:
            raise InputError(
                f"{names[0]!r} could number the edges or be one of their ends. Name the ends in "
                "columns=, or call them source and target."
            )
    if weight := weight_column(names[:2]):
        raise InputError(f"The column {weight!r} stands where an end should; see columns=.")
    return names[0], names[1]


def are_twins(first: str, second: str) -> bool:
    pairs = [*_END_NAMES, ("1", "2"), ("_a", "_b")]
    first, second = first.casefold(), second.casefold()
    return any(one in first and first.replace(one, other) == second for one, other in pairs)


def table_listing(
    table: pl.DataFrame,
    columns: Sequence[Column] | None = None,
    *,
    untyped: bool = False,
    place: Place = by_row,
) -> Listing:
    names = choose_ends(table, columns)
    for name in names:
        refuse_missing_ids(table[name], place, untyped=untyped)
    ends = [table[name] for name in names]
    notes = [f"Edges join {names[0]!r} and {names[1]!r}."]
    if untyped:
        ends = ids_from_text(*in_one_spelling(ends[0], ends[1], notes))
    else:
        ends = [ids_from_values(end) for end in ends]
    listing = Listing(
        ends[0], ends[1], header=table.columns, untyped=untyped, needs_weights=True, place=place
    )
    listing.notes += notes
    for column in table.drop(names):
        if listing.directed is None and declares_direction(column):
            declared = column.str.to_lowercase() == "directed"
            listing.directed = declared.fill_null(declared.any()).to_numpy()
        else:
            listing.columns.append(column)
    listing.weight = weight_column([column.name for column in listing.columns])
    return listing


def refuse_missing_ids(ids: pl.Series, place: Place, *, untyped: bool) -> None:
    missing = ids.is_null()
    if untyped and ids.dtype == pl.String:
        missing |= ids == ""
    elif ids.dtype.is_float():
        missing |= ids.is_nan()
    refuse_first(missing, place, lambda _: f"There is no node id in the column {ids.name!r}.")
    if untyped:
        refuse_spoilt(ids, place)


def declares_direction(column: pl.Series) -> bool:
    """Whether this is Gephi's Type column."""
    return (
        column.name.casefold() == "type"
        and column.dtype == pl.String
        and column.null_count() < len(column)
        and column.str.contains("(?i)^((un)?directed|mutual)$").all()
    )
