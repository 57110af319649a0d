"""How often 95% intervals hold the truth: 2,000 calls, pages of 40, random starts."""

import numpy as np
import polars as pl
from social_graphs import HELD_OUT, SIX, arguments, load

import netsonde as ns

CALLS = 2000


def headline(source, graph, attribute, method, runs):
    questions = {"mean degree": ("mean_degree", {})}
    if attribute:
        commonest = pl.col(attribute) == graph.nodes[attribute].mode()[0]
        questions["commonest value"] = "mean", {"attribute": commonest}
    crawls = [
        ns.estimate(source, "mean_degree", calls=CALLS, seed=seed, method=method).crawl
        for seed in range(runs)
    ]
    for label, (statistic, asked) in questions.items():
        truth = ns.exact(graph, statistic, **asked).value
        rows = pl.concat(ns.estimate(crawl, statistic, **asked).table for crawl in crawls)
        error = np.sqrt(((rows["value"] - truth) ** 2).mean())
        covered = ((rows["low"] <= truth) & (truth <= rows["high"])).mean()
        width = (rows["high"] - rows["low"]).mean() / 2 / (1.96 * error)
        yield label, covered, width, 1 - rows["reliable"].mean(), error / truth


def others(attribute):
    """Each statistic, and whether it is judged by its table's rows."""
    yield from ((name, {}, True) for name in ("degree_distribution", "degree_ccdf"))
    for name in "num_nodes", "num_edges", "clustering", "transitivity", "assortativity":
        yield name, {}, False
    if attribute:
        yield "distribution", {"attribute": attribute}, True
        yield "assortativity", {"attribute": attribute}, False
        yield "mean_degree", {"by": attribute}, True
    yield from (("distance", {}, rows) for rows in (False, True))
    yield "effective_diameter", {}, False
    for pairs in "all", "one_hop", "two_hop":
        yield from (("common_neighbors", {"pairs": pairs}, rows) for rows in (False, True))
        yield "common_interests", {"pairs": pairs}, False
        if attribute:
            yield "homophily", {"pairs": pairs, "attribute": attribute}, False


def judged(results, truth, by_rows):
    """For each figure: whether it held the truth, and whether it was called reliable."""
    if by_rows:
        key, column = truth.table.columns[:2]
        truths = truth.table.select(key, truth=column)
        rows = pl.concat(result.table for result in results).join(truths, key, how="left")
        if "CCDF" in truth.label:
            rows = rows.drop("truth").sort(key).join_asof(truths, on=key, strategy="forward")
    else:
        figures = [(result.low, result.high, result.reliable) for result in results]
        rows = pl.DataFrame(figures, ["low", "high", "reliable"], orient="row")
        rows = rows.with_columns(truth=truth.value)
    held = pl.col("truth").fill_null(0).is_between(pl.col("low") - 1e-12, pl.col("high") + 1e-12)
    return rows.select("reliable", held=held.fill_null(False))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--method", help="by default, the one that estimate chooses")
    parser.add_argument("--others", action="store_true", help="every other statistic")
    parser.add_argument("--held-out", action="store_true", help="four other graphs")
    parser.add_argument("--calls", type=int, default=CALLS, help="for --others")
    given = parser.parse_args()
    lines = {}
    for name in HELD_OUT if given.held_out else SIX:
        graph, attribute = load(given.data, name)
        if given.others:
            graph = ns.add_interests(graph, seed=1)
        api = ns.Api(page_size=40, random_nodes=given.method in ("uvs", "edge", "iwvs", "mhwvs"))
        source = ns.simulate(graph, api)
        if not given.others:
            for label, *figures in headline(source, graph, attribute, given.method, given.runs):
                row = "covered {:.1%}  width {:.2f}  unreliable {:.1%}  RMSE {:.1%}".format(
                    *figures
                )
                print(f"{name:11}{label:17}{row}", flush=True)
            continue
        for statistic, asked, by_rows in others(attribute):
            crawling = {"calls": given.calls, "method": given.method, **asked}
            results = (
                ns.estimate(source, statistic, seed=s, **crawling) for s in range(given.runs)
            )
            rows = judged(results, ns.exact(graph, statistic, **asked), by_rows)
            trusted = rows.filter("reliable")["held"]
            shares = rows["held"].mean(), trusted.mean() or 0, len(trusted) / len(rows)
            cell = "{:4.0%}{:5.0%}{:5.0%}".format(*shares)
            details = [asked.get("pairs"), *(asked.keys() & {"attribute", "by"}), "rows" * by_rows]
            lines.setdefault(" ".join(filter(None, [statistic, *details])), {})[name] = cell
    if lines:
        names = list(HELD_OUT if given.held_out else SIX)
        print("Covered of all figures; covered of the reliable ones; share that is reliable.")
        print(" " * 32, *(f"{name:>16}" for name in names))
        for label, cells in lines.items():
            print(f"{label:32}", *(f"{cells.get(name, ''):>16}" for name in names))


if __name__ == "__main__":
    main()
