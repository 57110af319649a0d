"""From a question and a sample to an `Estimate`."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from netsonde.estimators import intervals
from netsonde.estimators.intervals import Bounds
from netsonde.estimators.linearized import Quantity
from netsonde.estimators.missing import check_missing
from netsonde.estimators.questions import Question
from netsonde.estimators.result import Estimate
from netsonde.estimators.samples import Sample
from netsonde.estimators.statistics import Subject
from netsonde.estimators.tables import Finding
from netsonde.graph.values import free_name
from netsonde.pages.buffer import Array

_DIAMETER_SHARE = 0.9
_NOBODY = "None of the {:,} nodes seen is in the subgroup. Check the condition, or the ids."


class Answerer:
    def __init__(
        self, question: Question, sample: Sample, independent: bool | None, doubt: str | None
    ):
        """`independent` is None for a census. `doubt` is what is wrong with the whole crawl."""
        self._question, self._independent, self._doubt = question, independent, doubt
        self._mostly_known = sample.nodes().mostly_known
        self.subject = Subject(question, sample, exact=independent is None)

    def answer(self, population: str) -> Estimate:
        # An empty subgroup divides by zero, and is then reported as undefined.
        with np.errstate(all="ignore"):
            return self._answer(population)

    def _answer(self, population: str) -> Estimate:
        question, subject = self._question, self.subject
        members = subject.columns.members
        missing, doubt = check_missing(subject, members)
        if members is not None and not members.any() and not subject.exact:
            self._doubt = _NOBODY.format(subject.known.count)
        self._doubt = self._doubt or doubt
        finding = subject.find(members)
        single, table, unseen = self._rows(finding, question.name)
        if question.by is not None:
            table = self._by_group(question.by, members, table, question.name)
        if members is not None:
            population += ", in the subgroup asked for"
        if missing and question.missing == "drop":
            population += f", but for the {missing:.1%} without a value"
        result = Estimate(
            question.name,
            _label(question, question.name == "assortativity" and subject.numeric),
            table=table,
            population=population,
            exact=subject.exact,
            missing=missing,
            unseen=None if subject.exact else unseen,
            **_headline(single, table),
        )
        if question.name == "distance":
            name = "effective_diameter"
            other = replace(question, statistic=name, by=None, cumulative=False, values=None)
        elif finding.baseline:
            name, other = "baseline", replace(question, pairs="all")
        else:
            return result
        row = table = self._rows(finding, name)[1]
        if other.by is not None:
            table = self._by_group(other.by, members, row, name)
        related = replace(
            result, statistic=other.name, label=_label(other), table=table, **_headline(row, row)
        )
        return replace(result, related={name: related})

    def _by_group(
        self, by: str, members: Array | None, like: pl.DataFrame, statistic: str
    ) -> pl.DataFrame:
        subject, name = self.subject, free_name(by, like.columns)
        tables = []
        for value, group in subject.columns.groups(by, subject.nodes(members).observed):
            finding = subject.find(group if members is None else group & members)
            rows = self._rows(finding, statistic)[1]
            tables.append(rows.insert_column(0, value.new_from_index(0, rows.height).alias(name)))
        if not tables:
            return like.clear().insert_column(0, pl.Series(name, [], pl.String))
        return pl.concat(tables, how="diagonal_relaxed")

    def _rows(
        self, finding: Finding, name: str
    ) -> tuple[pl.DataFrame | None, pl.DataFrame, float | None]:
        """The row of the single figure, the table, and the bound on a share that has no row."""
        if name == "effective_diameter":
            row = self._table(self._quantile(finding))
            return row, row, None
        figure = finding.baseline if name == "baseline" else finding.single
        single = self._table(self._bounds(figure)) if figure else None
        if finding.shares is None:
            assert single is not None
            return single, single, None
        values, places, quantity = finding.shares
        bounds = self._bounds(quantity)
        table = self._table(bounds)[places].rename({"value": "share"})
        if finding.counts is not None:
            table = table.with_columns(count=pl.Series(finding.counts))
        return single, table.insert_column(0, values), float(np.nan_to_num(bounds.high[-1], nan=1))

    def _quantile(self, finding: Finding) -> Bounds:
        """The least distance within which 90% of pairs lie, bounded by that share's intervals."""
        assert finding.shares is not None
        assert finding.single is not None
        (values, places, shares), mean = finding.shares, self._bounds(finding.single)
        if np.isnan(mean.value[0]):
            return mean
        if not self._question.cumulative:
            shares = replace(shares, figure=shares.figure.from_each_on())
        beyond, seen = 1 - _DIAMETER_SHARE + 1e-12, np.zeros(len(shares.figure.value))
        np.maximum.at(seen, places, values.to_numpy())
        # The last row is for all distances longer than any seen.
        seen[-1] = math.inf
        ends = np.array(
            [[seen[share > beyond].max(initial=seen[0])] for share in self._bounds(shares)[:3]]
        )
        return mean._replace(value=ends[0], low=ends[1], high=ends[2])

    def _bounds(self, quantity: Quantity) -> Bounds:
        if self._independent is None:
            return intervals.without_error(quantity)
        return intervals.bounds(quantity, self._independent, self._mostly_known)

    def _table(self, bounds: Bounds) -> pl.DataFrame:
        reasons = [self._doubt or reason for reason in bounds.reason.tolist()]
        columns = {
            name: pl.Series(name, column, pl.Float64, nan_to_null=True)
            for name, column in zip(Bounds._fields[:4], bounds, strict=False)
        }
        size = columns.pop("effective_size")
        reason = pl.Series("reason", reasons, pl.String)
        return pl.DataFrame([*columns.values(), reason.is_null().alias("reliable"), size, reason])


def _headline(single: pl.DataFrame | None, table: pl.DataFrame) -> dict[str, Any]:
    """The figure that stands for a result, and its reliability.

    A distribution of categories is as reliable as its commonest value.
    """
    if single is not None:
        return single.row(0, named=True)
    blank = dict.fromkeys(["value", "low", "high", "effective_size"])
    if not table.height:
        return blank | {"reliable": False, "reason": "No node that was seen is among them."}
    row = table.row(table["share"].arg_max() or 0, named=True)
    return blank | {name: row[name] for name in ("reliable", "reason", "effective_size")}


def _label(question: Question, numeric: bool = False) -> str:
    words = question.name.replace("num_", "number of ").replace("ccdf", "CCDF")
    words = words if callable(question.statistic) else words.replace("_", " ")
    if question.cumulative and "CCDF" not in words:
        words = f"CCDF of {words}" if words != "distribution" else "CCDF"
    if question.degree and question.degree != "total":
        words = words.replace("degree", f"{question.degree}-degree")
    if question.attribute is not None and question.name != "common_interests":
        words += f" of {question.attribute}"
    elif question.name == "assortativity":
        words += " of degree"
    if question.name == "assortativity" and question.attribute is not None:
        words += ", as numbers" if numeric else ", as categories"
    if question.size:
        words += f" of {question.size} nodes"
    if question.pairs:
        words += f" over {question.pairs.replace('_', '-')} pairs"
    return words
