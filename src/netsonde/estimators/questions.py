"""What is asked, checked before any call is spent."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from netsonde import checks
from netsonde.crawl.pair_sampling import HOPS
from netsonde.designs.advice import advice
from netsonde.designs.base import Needs
from netsonde.errors import InputError
from netsonde.estimators.measures import name_of, reads_network
from netsonde.estimators.names import LENGTHS, STATISTICS, WHOLE_LISTS, Kind
from netsonde.sources.expressions import check_before_crawling, names_in
from netsonde.sources.scope import Scope, Within

Statistic = str | Callable[..., object]


@dataclass
class Question:
    statistic: Statistic
    attribute: str | pl.Expr | None = None
    attributes: object = None
    missing: str = "drop"
    where: Within | None = None
    by: str | None = None
    degree: str | None = None
    pairs: str | None = None
    numeric: bool | None = None
    cumulative: bool = False
    values: Sequence[Any] | None = None
    size: int | None = None

    def __post_init__(self) -> None:
        if callable(self.statistic):
            self.name, self.kind = (
                name_of(self.statistic),
                Kind("pairs", WHOLE_LISTS, options="cumulative values"),
            )
            reads_network(self.statistic)
        else:
            self.name = checks.one_of("statistic", self.statistic, STATISTICS)
            self.kind = STATISTICS[self.name]
        options = self.kind.options.split() + ["pairs"] * (self.kind.of == "pairs")
        for name in "attribute", "pairs", "numeric", "values", "cumulative", "size":
            value = getattr(self, name)
            if value is not None and value is not False and name not in options:
                raise InputError(f"{self.name} takes no {name}.")
        if self.name == "common_interests" and self.attribute is None:
            self.attribute = "interests"
        if self.kind.needs_attribute and self.attribute is None:
            raise InputError(
                f"{self.name} needs the name of an attribute: attribute= (--attribute)."
            )
        if not isinstance(self.attribute, str | pl.Expr | None):
            raise InputError("attribute takes a name or a Polars expression.")
        for expression in self.attribute, self.where:
            if isinstance(expression, pl.Expr):
                check_before_crawling(expression, {}, "The expression")
        if not isinstance(self.by, str | None):
            raise InputError("by takes the name of one attribute.")
        if isinstance(self.values, str | int | float):
            self.values = [self.values]
        if self.kind.of == "pairs":
            usual = "one_hop" if self.kind.has_baseline else "all"
            self.pairs = checks.one_of("pairs", self.pairs or usual, HOPS)
        if self.name == "motifs":
            self.size = checks.whole_number("size", 3 if self.size is None else self.size, 3, 5)
        if self.degree is not None:
            checks.one_of("degree", self.degree, ("in", "out", "total"))
        if self.where is not None:
            Scope(self.where, "where")
        self.cumulative = checks.flag("cumulative", self.cumulative) or self.name == "degree_ccdf"
        checks.one_of("missing", self.missing, ("drop", "keep", "error"))
        if self.missing == "keep" and self.name != "distribution":
            raise InputError(
                "missing='keep' gives missing values a row, so only distribution takes it."
            )

    def check_direction(self, directed: bool) -> None:
        """Refuse what only a directed network can answer."""
        if not directed and (self.name == "reciprocity" or self.degree in ("in", "out")):
            asked = self.name if self.name == "reciprocity" else f"degree={self.degree!r}"
            raise InputError(
                f"{asked} needs a directed network, and this one is undirected. If its edges have "
                "a direction, give directed=True (--directed) when it is read."
            )

    @property
    def names(self) -> list[str]:
        """The attributes that it names."""
        names = [name for name in (self.attribute, self.by) if isinstance(name, str)]
        if isinstance(self.attribute, pl.Expr):
            names += names_in(self.attribute) or []
        return names + ([] if self.where is None else Scope(self.where).columns or [])

    def names_among(self, columns: list[str], by_where: Collection[str] | None = None) -> list[str]:
        """The columns that it may read, given those that `where` was seen to read, if any."""
        opaque = isinstance(self.attribute, pl.Expr) and names_in(self.attribute) is None
        opaque |= by_where is None and self.where is not None and Scope(self.where).columns is None
        names = {*self.names, *(by_where or ())}
        return [name for name in columns if name != "id" and (opaque or name in names)]

    @property
    def paid_measure(self) -> str | None:
        """The name of what must be found out of each pair, if its two nodes' lists do not tell."""
        if callable(self.statistic):
            return self.name if reads_network(self.statistic) else None
        return "distance" if self.kind.searches and self.pairs == "all" else None

    @property
    def needs_attributes(self) -> bool:
        return any(part is not None for part in (self.attribute, self.where, self.by))

    @property
    def needs_edges(self) -> bool:
        return self.kind.of == "edges" or self.pairs == "one_hop"

    @property
    def of_single_nodes(self) -> bool:
        return self.kind.of == "nodes" and not self.kind.is_count

    def lengths_suffice(self, directed: bool) -> bool:
        """Whether it needs no more of a node's lists than how long they are, and some entries."""
        if self.pairs in ("all", "two_hop"):
            return self.pairs == "all" and self.kind.has_baseline
        # A mutual edge is one pair, and only a whole list tells if an edge is mutual.
        return self.kind.reads == LENGTHS and not (self.pairs and directed)

    def needs(self, directed: bool) -> Needs:
        sufficient = self.lengths_suffice(directed)
        return Needs(self.of_single_nodes, sufficient, self.needs_attributes, self.pairs, self.size)

    @property
    def advice(self) -> str:
        attribute = self.attribute if isinstance(self.attribute, str) else None
        return advice(
            self.name.removesuffix("()"), pairs=self.pairs, attribute=attribute, size=self.size
        )
