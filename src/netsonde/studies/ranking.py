"""Ranks of methods as in Coscia's section 5, with intervals from a bootstrap over the repeats."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy.stats import rankdata

from netsonde.pages.buffer import Array

DIMENSIONS = ("topology", "api", "analysis", "budget")
_RESAMPLES = 1000


class Scores:
    """The results by test, method and repeat. A test is one level of each dimension."""

    def __init__(self, results: pl.DataFrame, column: str = "score") -> None:
        self.methods = results["method"].unique(maintain_order=True).to_list()
        self.tests = results.select(DIMENSIONS).unique(maintain_order=True)
        rows = results.join(self.tests.with_row_index("test"), DIMENSIONS)
        repeats = results["repeat"].n_unique()
        self.values = np.zeros((self.tests.height, len(self.methods), repeats))
        places = rows["method"].replace_strict(self.methods, range(len(self.methods)))
        self.values[rows["test"], places, rows["repeat"]] = rows[column]
        # Methods share their starts, so they share a resample. The first is the study itself.
        counts = np.random.default_rng(0).multinomial(repeats, [1 / repeats] * repeats, _RESAMPLES)
        self._weights = np.vstack([np.ones(repeats), counts]).T / repeats

    def mean_ranks(self, among: pl.Expr) -> pl.DataFrame:
        """The methods are ranked in each test, and their ranks averaged, as in Table 3."""
        values = self.values[self.tests.select(among).to_series().to_numpy()]
        total = sum(_ranks(self._resampled(test)) for test in values)
        return self._table("rank", np.asarray(total) / len(values)).sort(
            "rank", maintain_order=True
        )

    def ranks_of_means(self, among: pl.Expr) -> pl.DataFrame:
        """Scores are averaged at each budget and then ranked, as in sections 5.1 to 5.3."""
        ranks = [_ranks(means) for _, means in self._by_budget(among)]
        return self._table("rank", np.mean(ranks, axis=0))

    def curves(self, among: pl.Expr) -> pl.DataFrame:
        tables = (
            self._table("mean", means).with_columns(budget=b) for b, means in self._by_budget(among)
        )
        return pl.concat(tables)

    def _by_budget(self, among: pl.Expr) -> Iterator[tuple[float, Array]]:
        tests = self.tests.with_row_index().filter(among)
        for (budget,), rows in tests.group_by("budget", maintain_order=True):
            yield budget, self._resampled(self.values[rows["index"].to_numpy()].mean(axis=0))

    def _resampled(self, by_method_and_repeat: Array) -> Array:
        # Not a matrix product, whose rounding can differ between two equal rows.
        return np.asarray((by_method_and_repeat[:, :, None] * self._weights).sum(axis=1))

    def _table(self, name: str, resampled: Array) -> pl.DataFrame:
        low, high = np.quantile(resampled[:, 1:], [0.025, 0.975], axis=1)
        table = pl.DataFrame(
            {"method": self.methods, name: resampled[:, 0], "low": low, "high": high}
        )
        alone = self.values.shape[2] == 1
        return table.with_columns(
            pl.lit(None, pl.Float64).alias(end) for end in ("low", "high") if alone
        )


def _ranks(scores: Array) -> Array:
    """The ranks, highest first. Tied methods share their mid-rank."""
    return np.asarray(rankdata(-scores, axis=0))


def by_dimension(scores: Scores, ranked: Sequence[str]) -> pl.DataFrame:
    """Both kinds of rank at each level of each dimension, and without each analysis."""
    counted, tables = pl.col("topology").is_in(list(ranked)), []
    levels = [
        (
            dimension,
            level,
            (pl.col(dimension) == level) & (counted if dimension != "topology" else True),
        )
        for dimension in DIMENSIONS
        for level in scores.tests[dimension].unique(maintain_order=True)
    ]
    levels += [
        ("without", level, (pl.col("analysis") != level) & counted)
        for d, level, _ in levels
        if d == "analysis"
    ]
    for dimension, level, among in levels:
        if scores.tests.select(among.any()).item():
            of_means = scores.ranks_of_means(among).select("method", rank_of_mean="rank")
            table = scores.mean_ranks(among).join(of_means, "method", maintain_order="left")
            name = f"{level:g}" if dimension == "budget" else level
            tables.append(
                table.select(
                    pl.lit(dimension).alias("dimension"), pl.lit(name).alias("level"), pl.all()
                )
            )
    return pl.concat(tables)
