"""The result of `estimate` and of `exact`."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import polars as pl

from netsonde.crawl.result import Crawl
from netsonde.graph.write import write_table
from netsonde.wording import figure


@dataclass(frozen=True, repr=False, eq=False)
class Estimate:
    """A figure with its 95% interval. An exact one has `low` and `high` equal to its value."""

    statistic: str
    label: str
    """The question, in words."""
    value: float | None
    """For a distribution of numbers, its mean. None for one of categories, or if undefined."""
    low: float | None
    high: float | None
    reliable: bool
    reason: str | None
    """Why it is not reliable, and what to do."""
    effective_size: float | None
    """How many independent draws would be as precise."""
    table: pl.DataFrame
    """`value`, `share`, `low`, `high`, `reliable`, `effective_size` and `reason`.

    One figure has one row and no `share`. With `by`, the subgroup comes first.
    """
    population: str
    """Whom it describes."""
    exact: bool
    missing: float | None = None
    """The share of the population without a value of the attribute."""
    unseen: float | None = None
    """For a distribution: an upper bound on the share of a value that has no row."""
    related: dict[str, "Estimate"] = field(default_factory=dict)
    """For `distance`, its `effective_diameter`; for `homophily`, its `baseline` over all pairs."""
    samples: int = 0
    """How many nodes or pairs it rests on, repeats included and burn-in left out."""
    method: str | None = None
    calls: int = 0
    seconds: float = 0
    crawl: Crawl | None = None
    """Ask it further questions for free."""
    rehearsal: bool = False
    """Whether the crawl was of a graph that was given, and so describes that graph alone."""

    @property
    def figures(self) -> pl.DataFrame:
        """`table` without its intervals: any subgroup and value, and last the figure."""
        return self.table[:, : self.table.columns.index("low")]

    def write(self, path: str | PathLike[str]) -> Path:
        """Write `table` as CSV, TSV or Parquet."""
        return write_table(self.table, path)

    def __repr__(self) -> str:
        if self.value is None:
            found = f"{self.table.height:,} rows" if "share" in self.table else "undefined"
        elif self.exact:
            found = f"{figure(self.value)}, exact"
        else:
            found = f"{figure(self.value)} ({figure(self.low)} to {figure(self.high)})"
        if baseline := self.related.get("baseline"):
            found += f", against {figure(baseline.value)} by chance"
        found += ". A rehearsal, which describes the given graph alone" * self.rehearsal
        return f"<{self.label}: {found}{'' if self.reliable else f'. Not reliable. {self.reason}'}>"
