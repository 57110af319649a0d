"""The `within=` filter: which nodes a crawl may explore."""

from collections.abc import Callable, Collection, Iterator, Mapping, Set
from typing import Any, TypeAlias, TypeGuard

import numpy as np
import polars as pl
from numpy.typing import NDArray

from netsonde import checks
from netsonde.errors import InputError
from netsonde.graph.values import is_from
from netsonde.sources.expressions import evaluated, names_in
from netsonde.sources.schema import TIME

Within: TypeAlias = (
    pl.Expr | Mapping[str, Any] | Callable[[dict[str, Any]], object] | Collection[Any] | pl.Series
)


class WatchedRow(dict[str, Any]):
    """A node's id and attributes, which notes the names that a user's function reads."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self.read: set[Any] = set()

    def __getitem__(self, name: str) -> Any:
        self.read.add(name)
        return super().__getitem__(name)

    def __contains__(self, name: Any) -> bool:
        return self.get(name) is not None

    def get(self, name: str, default: Any = None) -> Any:
        """A value, or the default if it is absent or missing."""
        self.read.add(name)
        return default if (value := super().get(name)) is None else value

    def __iter__(self) -> Iterator[str]:
        self.read.update(super().__iter__())
        return super().__iter__()

    def items(self) -> Any:
        return {name: self[name] for name in self}.items()

    def values(self) -> Any:
        return dict(self.items()).values()


class Scope:
    """A filter over rows of `id` and attributes. A missing value never passes."""

    def __init__(self, within: Within, name: str = "within") -> None:
        self._name = name
        self.expression: pl.Expr | None = None
        self.function: Callable[[dict[str, Any]], object] | None = None
        """Of a row, if there is no expression."""
        self.columns: list[str] | None = None
        """The columns it reads, where that can be told."""
        self.read: set[str] = set()
        """The columns that it has read of the tables so far."""
        if _is_dict(within):
            within = pl.all_horizontal(True, *(_has(*pair) for pair in within.items()))
        if isinstance(within, pl.Expr):
            self.expression, self.columns = within, names_in(within)
        elif callable(within) and not isinstance(within, Set):
            self.function = within
        else:
            ids = _ids(within, name)
            self.function, self.columns = (lambda row: str(row["id"]) in ids), ["id"]

    @property
    def needs_attributes(self) -> bool:
        return self.columns is None or any(column != "id" for column in self.columns)

    def passes(self, nodes: pl.DataFrame) -> NDArray[np.bool_]:
        return self.verdicts(nodes).fill_null(False).to_numpy()

    def verdicts(self, nodes: pl.DataFrame) -> pl.Series:
        """By row: whether it passes.

        Null where a missing value leaves it open, or the node has no id.
        """
        for column in self.columns or ():
            checks.one_of("attribute", column, nodes.columns)
        if self.expression is None:
            rows = nodes.iter_rows(named=True)
            found = [None if row["id"] is None else self._called(WatchedRow(row)) for row in rows]
            return pl.Series(found, dtype=pl.Boolean)
        self.read.update(nodes.columns if self.columns is None else self.columns)
        verdicts = evaluated(self.expression, nodes, self._name)
        if verdicts.dtype not in (pl.Boolean, pl.Null):
            raise InputError(f"{self._name} must give true or false, not {verdicts.dtype} values.")
        return verdicts.cast(pl.Boolean)

    def _called(self, row: WatchedRow) -> bool:
        assert self.function is not None
        row.read = self.read
        return bool(self.function(row))


def _ids(given: Any, name: str) -> set[str]:
    """A collection of ids as text. A pandas mask stands for the ids that index its true rows."""
    is_table, listed = hasattr(given, "columns"), isinstance(given, Collection | pl.Series)
    if is_table or not listed or type(given) is str:
        raise InputError(
            f"{name} takes a dict of attribute values, a Polars expression, a function of a node's "
            f"attributes, or a collection of ids, not {'a table' if is_table else repr(given)}."
        )
    # Gaps make floats of a pandas column of whole numbers.
    ids = {str(int(n) if isinstance(n, float) and n.is_integer() else n) for n in given}
    zeros_and_ones = len(given) > 2 and ids <= {"0", "1"}
    if not zeros_and_ones and not any(isinstance(item, bool | np.bool_) for item in given):
        return ids | set(map(str, given))
    # Whole numbers under no name may be the rows' positions.
    if is_from("pandas", "Series", given) and (given.index.name or given.index.dtype.kind != "i"):
        return {str(node) for node, kept in given.dropna().items() if kept}
    raise InputError(
        f"{name} was given a mask of true and false, which does not say which nodes its rows are. "
        "Give their ids, as in table['id'][mask], or an expression such as pl.col('age') > 30."
    )


def _is_dict(within: object) -> TypeGuard[Mapping[str, Any]]:
    """Whether the filter maps attributes to values.

    NetworkX's `G.nodes` is a mapping too, and means its ids.
    """
    return isinstance(within, Mapping) and not isinstance(within, Set)


def _spellings(text: str) -> list[str]:
    """How a number, a time or a truth value that was written so looks when it is cast to text."""
    if "-" in text and (time := TIME.parse(text)):
        return [text, pl.Series([time], dtype=TIME.dtype).cast(pl.String).item()]
    if text.lower() in ("true", "false"):
        return [text, text.lower()]
    return [text, f"{text}.0"] if text.lstrip("-").isdecimal() else [text]


def _has(column: str, wanted: object) -> pl.Expr:
    # Text is compared as text, so that `--within year=2020` finds a number too.
    tests = [
        pl.col(column).cast(pl.String).is_in(_spellings(value))
        if isinstance(value, str)
        else pl.col(column) == value
        for value in _values(wanted)
    ]
    return pl.any_horizontal(False, *tests)


def as_plain(within: Within) -> Any:
    """The filter as JSON can hold it, or None if it is code."""
    if isinstance(within, pl.Expr) or (callable(within) and not isinstance(within, Set)):
        return None
    if not _is_dict(within):
        return sorted(_ids(within, "within"))
    plain = {name: _values(wanted) for name, wanted in within.items()}
    kinds = {type(value) for values in plain.values() for value in values}
    return plain if kinds <= {str, int, float, bool} else None


def _values(wanted: Any) -> list[Any]:
    return (
        list(wanted) if isinstance(wanted, Collection) and not isinstance(wanted, str) else [wanted]
    )
