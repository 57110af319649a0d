"""The `within=` filter applied to the nodes of a response log, as their attributes come in."""

from itertools import chain

import polars as pl

from netsonde import checks
from netsonde.errors import InputError
from netsonde.sources.accounts import Accounts
from netsonde.sources.expressions import check_before_crawling
from netsonde.sources.schema import dtypes, typed_column, typed_row
from netsonde.sources.scope import Scope, WatchedRow

_TYPES_TO_TRY = (pl.Null, pl.String, pl.Float64, pl.Datetime, pl.List(pl.String))


class Verdicts:
    """Each node is judged once, as soon as all that the filter reads of it is known."""

    def __init__(self, scope: Scope, accounts: Accounts) -> None:
        self._scope, self._accounts = scope, accounts
        self._by_key: dict[int, bool] = {}
        self.by_id_alone = not scope.needs_attributes
        if scope.expression is not None:
            for name in scope.columns or () if accounts.schema else ():
                checks.one_of("attribute", name, ["id", *accounts.schema])
            check_before_crawling(scope.expression, dtypes(accounts.schema), "within")

    def of(self, keys: list[int]) -> list[bool | None]:
        """A node's verdict, or None if the filter reads an attribute that has not come yet."""
        self._judge([key for key in keys if key not in self._by_key], self._accounts.unlisted)
        return list(map(self._by_key.get, keys))

    def final(self, key: int) -> bool:
        """The verdict when no more will be learnt, so that what has not come is missing."""
        self._judge([key] * (key not in self._by_key), set())
        return self._by_key[key]

    def _judge(self, keys: list[int], awaited: set[str]) -> None:
        accounts, scope = self._accounts, self._scope
        if scope.function is None:
            awaited = awaited if scope.columns is None else awaited.intersection(scope.columns)
            if keys := [key for key in keys if awaited <= accounts.attributes(key).keys()]:
                self._by_key.update(zip(keys, self._by_expression(keys), strict=True))
            return
        for key in keys:
            values = typed_row(accounts.attributes(key), accounts.schema)
            row = WatchedRow(dict.fromkeys(accounts.schema) | values | {"id": accounts.ids[key]})
            unread = awaited - values.keys()
            try:
                verdict = bool(scope.function(row))
            except Exception:
                if not row.read & unread:
                    raise
            if not row.read & unread:
                self._by_key[key] = verdict

    def _by_expression(self, keys: list[int]) -> list[bool]:
        schema, names = self._accounts.schema, self._scope.columns
        rows = [self._accounts.attributes(key) | {"id": self._accounts.ids[key]} for key in keys]
        table = pl.DataFrame(
            typed_column(name, rows, schema)
            if name in schema
            else pl.Series(name, [row.get(name) for row in rows], strict=False)
            for name in dict.fromkeys(
                chain(["id"], chain(schema, *rows) if names is None else names)
            )
        )
        # An undeclared attribute that none of these has may be of any type that suits the filter.
        untyped = [column.name for column in table if column.dtype == pl.Null]
        errors = []
        for dtype in _TYPES_TO_TRY if untyped else [pl.Null]:
            try:
                return list(
                    map(bool, self._scope.passes(table.cast(dict.fromkeys(untyped, dtype))))
                )
            except InputError as error:
                errors.append(error)
        raise errors[0]
