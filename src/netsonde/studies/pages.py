"""What a study's page shows."""

from pathlib import Path

import polars as pl

from netsonde.durations import format_duration
from netsonde.report import studies as plots
from netsonde.report.page import Section, write_page
from netsonde.studies.estimates import EstimatorStudy
from netsonde.studies.ranking import Scores
from netsonde.studies.samplers import SamplerStudy

_SCORE = "Standard score (higher is better)"
_BANDS = "Bands are 95% bootstrap intervals over the repeats."


def of_samplers(
    folder: Path,
    plan: SamplerStudy,
    results: pl.DataFrame,
    ranks: pl.DataFrame,
    ranks_by: pl.DataFrame,
    timing: pl.DataFrame,
    notes: list[str],
) -> Path:
    scores, values = Scores(results), Scores(results, "value")
    ranked, figures = pl.col("topology").is_in(plan.ranked), _figures(folder)

    def section(title: str, text: str, dimension: str, panels: list[plots.Panel]) -> Section:
        rows = ranks_by.filter(dimension=dimension)
        table = rows.pivot("method", index="level", values="rank").select("level", *scores.methods)
        picture = plots.against_budget(panels, figures / f"by-{dimension}.png")
        return Section(title, [f"{text} {_BANDS} The table has mean ranks."], [picture], [table])

    def levels(dimension: str, among: pl.Expr) -> list[tuple[str, pl.Expr]]:
        names = scores.tests.filter(among)[dimension].unique(maintain_order=True)
        return [(name, among & (pl.col(dimension) == name)) for name in names]

    def scored(named: list[tuple[str, pl.Expr]]) -> list[plots.Panel]:
        return [(name, _SCORE, scores.curves(among)) for name, among in named]

    by_analysis = [
        (
            name,
            plan.measures[name],
            values.curves(among),
        )
        for name, among in levels("analysis", ranked)
    ]
    kinds = {
        kind: [name for name, whole in plan.wholes.items() if whole.graph.weighted == weighted]
        for kind, weighted in (("Unweighted", False), ("Weighted", True))
    }
    overall = [(kind, pl.col("topology").is_in(names)) for kind, names in kinds.items() if names]
    without = ranks_by.filter(dimension="without")
    budgets = ", ".join(map(format_duration, plan.budgets))
    about = (
        f"Each method crawled each topology through each API from {plan.repeats} shared starts, "
        f"with seed {plan.seed}, and was scored after {budgets}. A test is one topology, API, "
        "analysis and budget. Methods are ranked in each test by their mean; 1 is best."
    )
    graphs = pl.DataFrame(
        {
            "topology": name,
            "nodes": w.graph.num_nodes,
            "edges": w.graph.num_edges,
            "in the ranks": name in plan.ranked,
        }
        for name, w in plan.wholes.items()
    )
    sections = [
        Section(
            "Mean ranks",
            [about, *notes],
            [plots.ranks(ranks, scores.methods, figures / "ranks.png")],
            [ranks, graphs],
        ),
        section("By API", "As Coscia's Figure 7.", "api", scored(levels("api", ranked))),
        section("By analysis", "As Figure 8.", "analysis", by_analysis),
        section(
            "By topology",
            "As Figure 9.",
            "topology",
            scored(levels("topology", pl.col("topology").is_not_null())),
        ),
        section(
            "By budget",
            "As Figure 10, on every topology. The table is of the ranked ones, by seconds.",
            "budget",
            scored(overall),
        ),
        Section(
            "Without each analysis",
            ["Mean ranks with that analysis left out."],
            [],
            [without.pivot("method", index="level", values="rank")] * bool(without.height),
        ),
        Section(
            "Time to score a sample",
            ["As Figure 3, on this machine."],
            [plots.timing(timing, figures / "timing.png")],
        ),
    ]
    return write_page(folder / "index.html", "A study of samplers", sections)


def of_estimators(
    folder: Path, plan: EstimatorStudy, errors: pl.DataFrame, notes: list[str]
) -> Path:
    about = (
        f"NMSE is the root mean squared error of a value's share over its true share, from "
        f"{plan.repeats} runs with seed {plan.seed}. Under 1, an estimate beats guessing zero."
    )
    sections, figures = [Section("Method", [about, *notes])], _figures(folder)
    for number, ((name,), rows) in enumerate(errors.group_by("experiment", maintain_order=True), 1):
        summary = rows.group_by("method", maintain_order=True).agg(
            pl.first("samples"),
            pl.median("nmse").alias("median NMSE"),
            (pl.col("nmse") < 1).mean().alias("share of values under 1"),
            pl.col("share").filter(pl.col("nmse") < 1).sum().alias("their share of the population"),
        )
        picture = plots.errors(rows, str(name), figures / f"experiment-{number}.png")
        sections.append(Section(str(name), [], [picture], [summary]))
    return write_page(folder / "index.html", "A study of estimators", sections)


def _figures(folder: Path) -> Path:
    (folder / "study-figures").mkdir(exist_ok=True)
    return folder / "study-figures"
