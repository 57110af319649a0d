"""The `within=` filter: which nodes a crawl may explore."""

from collections.abc import Callable, Collection, Mapping, Set
from typing import Any, TypeAlias, TypeGuard

import numpy as np
import polars as pl
from numpy.typing import NDArray

from netsonde import checks
from netsonde.errors import InputError

Within: TypeAlias = (
    pl.Expr | Mapping[str, Any] | Callable[[dict[str, Any]], object] | Collection[Any] | pl.Series
)


class Scope:
    """A filter over rows of `id` and attributes. A missing value never passes."""

    def __init__(self, within: Within, name: str = "within") -> None:
        self._name = name
        self._test: pl.Expr | Callable[[dict[str, Any]], object]
        self.columns: list[str] | None = None
        """The columns it reads, where that can be told."""
        if _is_dict(within):
            within = pl.all_horizontal(True, *(_has(*pair) for pair in within.items()))
        if isinstance(within, pl.Expr):
            self._test, self.columns = within, within.meta.root_names()
        elif callable(within) and not isinstance(within, Set):
            self._test = within
        elif isinstance(within, Collection | pl.Series) and not isinstance(within, str):
            ids = set(map(str, within))
            self._test, self.columns = (lambda row: str(row["id"]) in ids), ["id"]
        else:
            raise InputError(
                f"{name} takes a dict of attribute values, a Polars expression, a function of a "
                f"node's attributes, or a collection of ids, not {within!r}."
            )

    @property
    def needs_attributes(self) -> bool:
        return self.columns is None or any(column != "id" for column in self.columns)

    def passes(self, nodes: pl.DataFrame) -> NDArray[np.bool_]:
        for column in self.columns or ():
            checks.one_of("attribute", column, nodes.columns)
        if not isinstance(self._test, pl.Expr):
            return self.passes_rows(nodes.to_dicts())
        try:
            verdicts = nodes.with_columns(self._test.alias("id")).get_column("id")
        except pl.exceptions.PolarsError as error:
            raise InputError(
                f"{self._name} cannot be applied: {str(error).splitlines()[0]}"
            ) from error
        if verdicts.dtype not in (pl.Boolean, pl.Null):
            raise InputError(f"{self._name} must give true or false, not {verdicts.dtype} values.")
        return verdicts.cast(pl.Boolean).fill_null(False).to_numpy()

    def passes_rows(self, rows: list[dict[str, Any]]) -> NDArray[np.bool_]:
        if not isinstance(self._test, pl.Expr):
            return np.array([bool(self._test(row)) for row in rows], dtype=bool)
        columns = {name: [row.get(name) for row in rows] for name in ["id", *(self.columns or ())]}
        return self.passes(pl.DataFrame(columns, strict=False))


def _is_dict(within: object) -> TypeGuard[Mapping[str, Any]]:
    """NetworkX's `G.nodes` is a mapping too, and means its ids."""
    return isinstance(within, Mapping) and not isinstance(within, Set)


def _spellings(text: str) -> list[str]:
    """How a number or a truth value that was written so looks when it is cast to text."""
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
        return sorted(map(str, within))
    plain = {name: _values(wanted) for name, wanted in within.items()}
    kinds = {type(value) for values in plain.values() for value in values}
    return plain if kinds <= {str, int, float, bool} else None


def _values(wanted: Any) -> list[Any]:
    return (
        list(wanted) if isinstance(wanted, Collection) and not isinstance(wanted, str) else [wanted]
    )
