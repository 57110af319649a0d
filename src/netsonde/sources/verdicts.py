"""The `within=` filter applied to the nodes of a tape, as their attributes come in."""

from typing import Any

import polars as pl

from netsonde import checks
from netsonde.errors import InputError
from netsonde.sources.accounts import Accounts
from netsonde.sources.expressions import refuse_aggregates
from netsonde.sources.schema import typed_column, typed_row
from netsonde.sources.scope import Scope

_TYPES_TO_TRY = (pl.Null, pl.String, pl.Float64, pl.Datetime, pl.List(pl.String))


class _UnreadError(Exception):
    """The filter reads an attribute that only the account's whole profile has."""


class _Row(dict[str, Any]):
    """An account's attributes, which raise `_UnreadError` for those still to be read."""

    def __init__(self, values: dict[str, Any], unread: set[str]) -> None:
        super().__init__(values)
        self._unread = unread

    def __contains__(self, name: object) -> bool:
        if name in self._unread:
            raise _UnreadError
        return super().__contains__(name)

    def __missing__(self, name: str) -> Any:
        raise _UnreadError if name in self._unread else KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


class Verdicts:
    """Each node is judged once, as soon as all that the filter reads of it is known."""

    def __init__(self, scope: Scope, accounts: Accounts) -> None:
        self._scope, self._accounts = scope, accounts
        self._by_key: dict[int, bool] = {}
        self.by_id_alone = not scope.needs_attributes
        if scope.expression is not None:
            refuse_aggregates(scope.expression)
            if accounts.schema:  # so that a wrong name or type costs no call
                for name in scope.columns or ():
                    checks.one_of("attribute", name, ["id", *accounts.schema])
                if "id" not in (scope.columns or ()):
                    self._by_expression([])

    def of(self, keys: list[int]) -> list[bool | None]:
        """None where the filter reads an attribute that has not come yet."""
        self._judge([key for key in keys if key not in self._by_key], self._accounts.unlisted)
        return list(map(self._by_key.get, keys))

    def final(self, key: int) -> bool:
        """The verdict when no more will be learnt, so that what has not come is missing."""
        self._judge([key] * (key not in self._by_key), set())
        return self._by_key[key]

    def _judge(self, keys: list[int], awaited: set[str]) -> None:
        accounts, scope = self._accounts, self._scope
        if scope.function is None:
            awaited = awaited.intersection(scope.columns or ())
            if keys := [key for key in keys if awaited <= accounts.attributes(key).keys()]:
                self._by_key.update(zip(keys, self._by_expression(keys), strict=True))
            return
        for key in keys:
            values = typed_row(accounts.attributes(key), accounts.schema)
            row = dict.fromkeys(accounts.unlisted - awaited) | values | {"id": accounts.ids[key]}
            try:
                self._by_key[key] = bool(scope.function(_Row(row, awaited - values.keys())))
            except _UnreadError:
                continue

    def _by_expression(self, keys: list[int]) -> list[bool]:
        accounts = self._accounts
        rows = [accounts.attributes(key) | {"id": accounts.ids[key]} for key in keys]
        table = pl.DataFrame(
            typed_column(name, rows, accounts.schema)
            if name in accounts.schema
            else pl.Series(name, [row.get(name) for row in rows], strict=False)
            for name in dict.fromkeys(["id", *(self._scope.columns or ())])
        )
        # An undeclared attribute that none of these has may be of any type that suits the filter.
        untyped = [column.name for column in table if column.dtype == pl.Null]
        errors = []
        for dtype in _TYPES_TO_TRY if untyped else [pl.Null]:
            try:
                verdicts: list[bool] = self._scope.passes(
                    table.cast(dict.fromkeys(untyped, dtype))
                ).tolist()
                return verdicts
            except InputError as error:
                errors.append(error)
        raise errors[0]
