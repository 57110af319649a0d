"""Section 4 of Coscia's paper: Figure 4, and the experiments of Figures 5 and 6 and Table 2."""

import argparse
from pathlib import Path

import polars as pl

import netsonde as ns
from netsonde.report.backbones import curves, look_of
from netsonde.report.pictures import add_legend, picture

METHODS = ["nc", "disparity", "hss", "doubly_stochastic", "mst", "naive", "polya"]
NOISES = [0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3]
SIZES = ["log(leaving)", "log(arriving)"]


def recovery(out, repeats=30):
    rows = []
    for noise in NOISES:
        for seed in range(repeats):
            graph, truth = ns.planted_backbone(noise, seed=seed)
            table = ns.compare_backbones(
                graph, METHODS, fractions=[], edges=[truth.num_edges], truth=truth
            )
            rows.append(at_one_size(table).select("method", "recovery", noise=noise))
    means = pl.concat(rows).group_by("method", "noise", maintain_order=True).mean()
    print("Figure 4: recovery", means.pivot("noise", index="method"))
    with picture(out / "recovery.png") as figure:
        axes = figure.subplots()
        for (method,), line in means.group_by("method", maintain_order=True):
            axes.plot(line["noise"], line["recovery"], **look_of(method))
        axes.set(xlabel="Noise", ylabel="Jaccard index with the planted backbone", ylim=(0, 1.02))
        add_legend(figure)


def at_one_size(table):
    """As in the paper, two methods have no threshold to set."""
    fixed = pl.col("method").is_in(["mst", "doubly_stochastic"])
    return table.filter(
        pl.col("cut") == pl.when(fixed).then(pl.lit("own")).otherwise(pl.lit("edges"))
    )


def networks(folder):
    """Each one's edges, whether they are directed, and the covariates of place."""

    def read(name):
        return pl.read_csv(folder / f"{name}.csv.gz", infer_schema_length=None, null_values=["NA"])

    migration = read("migration_1960_2000").rename({"src": "source", "trg": "target"})
    place = ["log(dist)", "contig", "comlang_off", "colony"]
    geography = migration.select("source", "target", "dist", *place[1:])
    space = read("country_space_1998_2000").select(
        source=pl.col("src").str.to_uppercase(),
        target=pl.col("trg").str.to_uppercase(),
        weight="weight",
    )
    yield "Country space", space.join(geography, ["source", "target"], "left"), False, place
    flights = read("usairports_2010_12").group_by(source="from", target="to", maintain_order=True)
    yield (
        "Flights",
        flights.agg(weight=pl.sum("Passengers"), dist=pl.max("Distance")),
        True,
        place[:1],
    )
    stocks = migration.select("source", "target", weight="Y1990", later="Y2000")
    yield "Migration", stocks.join(geography, ["source", "target"]), True, place
    trade = read("trade_agtpa").rename({"exporter": "source", "importer": "target"})
    later = trade.filter(year=2006).select("source", "target", later="trade")
    trade = trade.filter(year=2005).rename({"trade": "weight"}).join(later, ["source", "target"])
    yield "Trade", trade, True, ["log(dist)", "cntg", "lang", "clny", "rta"]


def real(folder, out):
    tables, qualities = {}, []
    for name, edges, directed, place in networks(folder):
        edges = edges.filter(pl.col("source") != pl.col("target"), pl.col("weight") > 0)
        graph = ns.as_graph(edges, directed=directed)
        network = graph.to_networkx()
        views = (network.out_degree, network.in_degree) if directed else [network.degree] * 2
        leaving, arriving = (dict(view(weight="weight")) for view in views)
        edges = edges.with_columns(
            leaving=pl.col("source").replace_strict(leaving),
            arriving=pl.col("target").replace_strict(arriving),
        )
        graph = ns.as_graph(edges, directed=directed)
        size = ns.backbone(graph, "hss").keep(min_score=1e-9).num_edges
        later = "later" if "later" in edges.columns else None
        for model, covariates in ("place", place), ("gravity", place + SIZES):
            tables[name] = ns.compare_backbones(
                graph, METHODS, edges=[size], covariates=covariates, later=later
            )
            column = pl.lit(f"{name}, {size} of {graph.num_edges}")
            qualities.append(
                at_one_size(tables[name]).select(
                    "method", "quality", model=pl.lit(model), on=column
                )
            )
        print(name, tables[name].drop_nulls("note")["note"].to_list())
        for measure in {"coverage", "stability"} & {*tables[name].columns}:
            rows = tables[name].filter(pl.col("cut") != "edges")
            rows = rows.with_columns(
                at=pl.when(cut="own")
                .then(pl.lit("own"))
                .otherwise(pl.col("fraction").round(2).cast(str))
            )
            print(measure, rows.pivot("at", index="method", values=measure))
    for (model,), rows in pl.concat(qualities).group_by("model", maintain_order=True):
        print(f"Table 2: quality, by {model}", rows.pivot("on", index="method", values="quality"))
    panels = [
        (name, m) for m in ("coverage", "stability") for name in tables if m in tables[name].columns
    ]
    with picture(out / "coverage-stability.png", 12.5, 6.5) as figure:
        for axes, (name, measure) in zip(figure.subplots(2, 3).flat, panels, strict=True):
            curves(axes, tables[name], measure)
            axes.set_title(name)
        add_legend(figure)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the weighted networks")
    parser.add_argument("out", type=Path, help="the folder to draw in")
    given = parser.parse_args()
    pl.Config(
        tbl_cols=-1,
        tbl_width_chars=160,
        float_precision=2,
        tbl_formatting="NOTHING",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
    ).__enter__()
    recovery(given.out)
    real(given.data, given.out)
