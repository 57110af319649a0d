"""Attributes coded later, refusals, stored crawls, and the user's own function."""

import math

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import netsonde as ns

from support.fakes import Bluesky
from support.mirror import Mirror
from support.networks import imperfect, social

GRAPH = social(2000)
PAGED = ns.Api(10, random_nodes=True)


@pytest.fixture(scope="module")
def crawl():
    return ns.sample(ns.simulate(GRAPH, PAGED), "rw", calls=900, seed=1)


def party(node):
    return ["red", "red", "blue", None][int(node[1:]) % 4]


def test_attributes_coded_later_in_any_form(crawl, tmp_path):
    coded = {node: party(node) for node in crawl.explored}
    table = pl.DataFrame({"id": list(coded), "party": list(coded.values())})
    table.write_csv(tmp_path / "coded.csv")
    forms = [party, lambda node: {"party": party(node)}, coded, table, tmp_path / "coded.csv"]
    results = [ns.estimate(crawl, "distribution", attribute="party", attributes=f) for f in forms]
    assert all(result.table.equals(results[0].table) for result in results)
    result = results[0]
    assert result.table["value"].to_list() == ["blue", "red"]
    assert result.table["low"][0] < 1 / 3 < result.table["high"][0]
    assert result.missing == pytest.approx(0.25, abs=0.06)
    assert f"{result.missing:.1%} without a value" in result.population


def test_the_rule_for_missing_values(crawl):
    asked = {"attribute": "party", "attributes": party}
    kept = ns.estimate(crawl, "distribution", missing="keep", **asked)
    assert kept.table.row(-1)[:2] == (None, pytest.approx(kept.missing))
    with pytest.raises(ns.InputError, match="have no value of 'party'"):
        ns.estimate(crawl, "distribution", missing="error", **asked)
    with pytest.raises(ns.InputError, match="None of the nodes visited"):
        ns.estimate(crawl, "mean", attribute="x", attributes=lambda node: math.nan)
    ages = ns.estimate(crawl, "mean", attribute="x", attributes=lambda n: party(n) and 40.0)
    assert ages.value == pytest.approx(40)


def test_a_joined_column_replaces_the_sources(crawl):
    result = ns.estimate(crawl, "distribution", attribute="team", attributes=lambda node: "z")
    assert result.table["value", "share"].rows() == [("z", 1)]


def test_by_is_where_for_each_value(crawl):
    asked = {"attribute": "party", "attributes": party}
    table = ns.estimate(crawl, "distribution", by="team", **asked).table
    for team in "ab":
        alone = ns.estimate(crawl, "distribution", where={"team": team}, **asked).table
        assert table.filter(team=team).drop("team").equals(alone)
    nobody = ns.estimate(crawl, "mean_degree", where={"team": "z"})
    assert (nobody.value, nobody.reliable) == (None, False)


@pytest.mark.parametrize("method", ["rw", "mhrw", "mrw", "nrw", "uvs", "edge"])
def test_exported_weights_give_the_estimate(method):
    made = ns.sample(imperfect(GRAPH), method, calls=900, seed=1)
    weights = made.weights.join(made.nodes, "id")
    assert made.weights.columns == ["id", "weight", "batch"]
    assert weights["batch"].n_unique() == 8
    mean = (weights["weight"] * weights["listed"]).sum()
    assert mean == pytest.approx(ns.estimate(made, "mean_degree").value)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"method": "nc"}, "nc visits nodes with unknown chances"),
        ({"method": "bfs"}, "bfs visits"),
        ({"method": "rw", "restart": 0.15}, "restarts"),
        ({"method": "rw", "direction": "out"}, "one direction"),
        ({"method": "iwvs", "target": "wedges"}, "never draws a node with one neighbour"),
    ],
)
def test_a_biased_crawl_is_refused_with_the_command_that_would_do(arguments, cause):
    graph = social(directed=True)
    message = f"{cause}.*netsonde estimate SOURCE mean_degree --calls N"
    with pytest.raises(ns.InputError, match=message):
        ns.estimate(graph, "mean_degree", calls=50, **arguments)
    made = ns.sample(graph, calls=50, **arguments)
    with pytest.raises(ns.InputError, match=message):
        ns.estimate(made, "mean_degree")
    with pytest.raises(ns.InputError, match=cause):
        made.weights  # noqa: B018


def test_pairs_that_happen_to_be_at_hand_are_no_sample(crawl):
    with pytest.raises(ns.InputError, match=r"did not read what that needs.*distance --pairs all"):
        ns.estimate(crawl, "distance")
    with pytest.raises(ns.InputError, match="did not read"):
        ns.estimate(ns.sample(GRAPH, "uvs", calls=500), "clustering")
    with pytest.raises(ns.InputError, match="did not read"):
        ns.estimate(
            ns.sample(imperfect(GRAPH), "rw", calls=900, seed=1), "distance", pairs="two_hop"
        )
    assert crawl.calls == crawl.view.pages.counters["calls"] == 900


def test_uniform_draws_of_one_direction():
    graph = social(900, directed=True)
    made = ns.sample(graph, "uvs", direction="out", steps=20_000, seed=1)
    result = ns.estimate(made, "mean_degree", degree="out")
    assert result.value == pytest.approx(graph.num_edges / 900, rel=0.03)
    with pytest.raises(ns.InputError, match="only the out lists"):
        ns.estimate(made, "mean_degree")


def test_the_population_names_who_is_left_out():
    result = ns.estimate(imperfect(GRAPH), "mean_degree", calls=900, max_list=30, seed=1)
    for part in (
        "reached from the start",
        "private",
        "hidden lists",
        f"max_list: {len(result.crawl.cut)}",
    ):
        assert part in result.population
    assert ns.estimate(GRAPH, "mean_degree", method="uvs", calls=99).population == "all nodes"


@pytest.mark.parametrize(
    ("statistic", "arguments", "message"),
    [
        ("mean_degre", {}, "Did you mean 'mean_degree'"),
        ("mean", {}, "needs the name of an attribute"),
        ("mean", {"attribute": "taem"}, "Did you mean 'team'"),
        ("mean", {"attribute": "x", "attributes": "absent.csv"}, "absent.csv"),
        ("mean_degree", {"pairs": "all"}, "takes no pairs"),
        ("distance", {"pairs": "three_hop"}, "Unknown pairs"),
        ("reciprocity", {}, "directed"),
        ("mean_degree", {"where": 3}, "where takes"),
        ("mean_degree", {"calls": None}, "Give a budget"),
        ("mean_degree", {"call": 5}, "no option 'call'"),
        ("mean_degree", {"where": {"taem": "a"}}, "Did you mean 'team'"),
        ("mean_degree", {"attributes": 5}, "attributes takes"),
        (
            "mean_degree",
            {"where": pl.col("degree") > pl.col("degree").median()},
            "one node at a time",
        ),
        (lambda u: 1, {}, "takes two ids"),
    ],
)
def test_a_wrong_question_costs_no_call(statistic, arguments, message):
    with pytest.raises(ns.InputError, match=message) as raised:
        ns.estimate(GRAPH, statistic, **{"calls": 50} | arguments)
    assert raised.value.crawl is None


def test_a_question_that_fails_late_keeps_its_crawl():
    with pytest.raises(ns.InputError, match="not numbers") as raised:
        ns.estimate(Mirror(GRAPH, PAGED).source, "mean", attribute="team", start="n1", calls=50)
    assert raised.value.crawl.calls == 50


def test_an_error_in_the_users_code_keeps_the_crawl():
    for statistic, asked in (
        ("mean", {"attribute": "x", "attributes": {}.__getitem__}),
        (lambda u, v, _: {}[u], {}),
    ):
        with pytest.raises(KeyError) as raised:
            ns.estimate(GRAPH, statistic, calls=50, **asked)
        assert raised.value.crawl.calls > 0


@pytest.mark.parametrize("blank", [math.nan, pd.NA, ""])
def test_every_spelling_of_a_missing_value(crawl, blank):
    for statistic in "distribution", "homophily":
        results = [
            ns.estimate(crawl, statistic, attribute="p", attributes=lambda n, b=b: party(n) or b)
            for b in (None, blank)
        ]
        assert results[0].table.equals(results[1].table)


def test_a_dict_can_give_the_subgroups(crawl):
    coded = {node: party(node) for node in crawl.explored}
    table = ns.estimate(crawl, "mean_degree", by="party", attributes=coded).table
    assert table["party"].to_list() == ["blue", "red", None]
    count = ns.estimate(crawl, "num_nodes", where={"party": "red"}, attributes=coded)
    assert "counts only nodes that have a value" in count.reason


def test_coding_only_the_nodes_visited_is_not_enough_for_pairs():
    made = ns.estimate(GRAPH, "clustering", method="iwvs", calls=900, seed=1).crawl
    asked = {"pairs": "one_hop", "attribute": "x"}
    visited = dict.fromkeys(made.weights["id"], 1)
    assert "crawl.explored" in ns.estimate(made, "homophily", attributes=visited, **asked).reason
    with pytest.raises(ns.InputError, match="have no value"):
        ns.estimate(made, "homophily", attributes=visited, missing="error", **asked)


@pytest.mark.parametrize(("method", "count"), [("uvs", 30), ("mhwvs", 20), ("edge", 20)])
def test_a_census_is_of_the_same_nodes_as_an_estimate(method, count):
    network = nx.disjoint_union(nx.cycle_graph(20), nx.empty_graph(10))
    result = ns.estimate(network, "num_nodes", method=method, calls=10_000, seed=1)
    assert (result.exact, result.value, result.crawl.weights.height) == (True, count, count)


def adamic_adar(u, v, network):
    common = set(network.neighbors(u)) & set(network.neighbors(v))
    return sum(1 / math.log(max(network.degree(node), 2)) for node in sorted(common))


def test_a_function_pays_for_what_it_reads():
    graph = social(150)
    network = graph.to_networkx()
    truth = np.mean([index for *_, index in nx.adamic_adar_index(network, network.edges)])
    assert ns.exact(graph, adamic_adar, pairs="one_hop").value == pytest.approx(truth)
    result = ns.estimate(graph, adamic_adar, pairs="one_hop", samples=5000, seed=1)
    assert result.low < truth < result.high < 1.2 * truth
    paid = ns.estimate(GRAPH, adamic_adar, pairs="one_hop", calls=300, seed=1)
    assert paid.calls == 300
    assert set(paid.crawl.explored) > set(paid.crawl.trace["id"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statistic", "arguments"),
    [
        ("mean_degree", {}),
        ("clustering", {"method": "uvs"}),
        ("distance", {}),
        ("distance", {"method": "uvs"}),
        ("common_neighbors", {"pairs": "all"}),
        ("common_neighbors", {"pairs": "two_hop", "method": "nrw"}),
        ("common_neighbors", {"pairs": "two_hop", "method": "mhwvs"}),
        (adamic_adar, {"pairs": "two_hop"}),
    ],
)
def test_stored_and_resumed_crawls_give_the_same_estimate(statistic, arguments, tmp_path, caplog):
    source, pairs = imperfect(social(1500, directed=True)), arguments.get("pairs")
    whole = ns.estimate(source, statistic, calls=2500, seed=1, **arguments)
    ns.estimate(source, statistic, calls=700, seed=1, store=tmp_path / "c.db", **arguments)
    own = {"statistic": statistic} if callable(statistic) else {}
    resumed = ns.resume(tmp_path / "c.db", source, calls=2500, **own)
    assert "left its stored path" not in caplog.text
    for made in resumed, ns.open_crawl(tmp_path / "c.db"):
        again = ns.estimate(made, statistic, pairs=pairs)
        assert again.table.equals(whole.table)
        assert again.samples == whole.samples > 5


def test_a_live_service(serve):
    graph = social(60, directed=True)
    edges = [(int(u[1:]) + 1, int(v[1:]) + 1) for u, v in graph.edges["source", "target"].rows()]
    fake = serve(Bluesky, edges)
    result = ns.estimate(fake.connect(), "reciprocity", start="u1", samples=3000, seed=1)
    assert result.low < nx.overall_reciprocity(graph.to_networkx()) < result.high
    assert (
        ns.estimate(ns.open_crawl(result.crawl.store), "reciprocity", samples=3000).value
        == result.value
    )


def test_a_subgroup_that_is_never_null_has_no_missing_share(crawl):
    asked = {"statistic": "mean_degree", "attributes": lambda node: {"party": party(node)}}
    red = pl.col("party").str.contains("red")
    settled, unsettled = (ns.estimate(crawl, where=w, **asked) for w in (red.fill_null(False), red))
    assert (settled.missing, settled.value) == (0, unsettled.value)
    assert "without a value" not in settled.population
    assert unsettled.missing == pytest.approx(1 / 3, abs=0.07)


@pytest.mark.parametrize(
    "is_red",
    [
        pl.col("day").str.to_datetime().dt.year() == 2024,
        pl.col("day").str.to_date().dt.year() == 2024,
        pl.col("day").is_in(pl.Series(["2024-05-01"]).implode()),
        pl.col("day").map_elements(lambda day: day[3] == "4", return_dtype=pl.Boolean),
        pl.col("day").str.split("-").list.eval(pl.element() == "2024").list.any(),
    ],
)
def test_expressions_of_one_node_are_taken(crawl, is_red):
    days = {"attributes": lambda n: {"day": f"202{3 + (party(n) == 'red')}-05-01"}}
    expected = ns.estimate(crawl, "mean", attribute="x", attributes=lambda n: party(n) == "red")
    assert ns.estimate(crawl, "mean", attribute=is_red, **days).value == expected.value
    assert ns.estimate(crawl, "mean", attribute=is_red, where=is_red, **days).value == 1
    with pytest.raises(ns.InputError, match="one node at a time"):
        ns.estimate(crawl, "mean_degree", where=is_red > is_red.mean(), **days)


def test_a_mask_is_taken_only_if_it_names_its_nodes(crawl):
    table = pd.DataFrame(GRAPH.nodes.to_dict(as_series=False))
    expected = ns.estimate(crawl, "mean_degree", where={"team": "a"}).value
    by_id = table.set_index("id")["team"] == "a"
    assert ns.estimate(crawl, "mean_degree", where=by_id).value == expected
    mask = table["team"] == "a"
    for unnamed in mask, mask.to_numpy(), mask.tolist(), GRAPH.nodes["team"] == "a":
        with pytest.raises(ns.InputError, match="mask of true and false"):
            ns.estimate(crawl, "mean_degree", where=unnamed)
    with pytest.raises(ns.InputError, match="not a table"):
        ns.sample(GRAPH, within=table[mask])


@pytest.mark.parametrize("degree", ["in", "out"])
def test_an_undirected_network_has_no_in_or_out_degree(crawl, degree):
    for ask, source in (ns.estimate, crawl), (ns.estimate, GRAPH), (ns.exact, GRAPH):
        with pytest.raises(ns.InputError, match="needs a directed network"):
            ask(source, "mean_degree", degree=degree)


def test_homophily_is_of_neighbours_with_the_baseline_beside_it():
    network = nx.planted_partition_graph(3, 400, 0.02, 0.003, seed=1)
    alike = np.mean([u // 400 == v // 400 for u, v in network.edges])
    chance = 399 / 1199
    truth = ns.exact(network, "homophily", attribute="block")
    assert (truth.value, truth.related["baseline"].value) == pytest.approx((alike, chance))
    for method in "frugal", "nbrw", "uvs":
        found = ns.estimate(
            network, "homophily", attribute="block", method=method, calls=700, seed=1
        )
        assert found.low < alike < found.high
        assert found.related["baseline"].low < chance < found.related["baseline"].high
    by_block = ns.exact(network, "homophily", attribute="block", by="block").related["baseline"]
    assert by_block.table["value"].to_list() == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("divisor", [3, 7, 10, 365, 1e6])
def test_a_division_is_no_aggregate(crawl, divisor):
    found = ns.estimate(crawl, "mean", attribute=pl.col("degree") / divisor)
    assert found.value == pytest.approx(ns.estimate(crawl, "mean_degree").value / divisor)
    with pytest.raises(ns.InputError, match="one node at a time"):
        ns.estimate(crawl, "mean", attribute=pl.col("degree").clip(0, pl.quantile("degree", 0.99)))


def test_nan_is_missing_in_an_expression_too(crawl):
    ages = {"attributes": lambda node: {"age": 20.0 if party(node) else math.nan}}
    old = ns.estimate(crawl, "mean", attribute=pl.col("age") > 60, **ages)
    assert (old.value, old.missing) == (0, pytest.approx(0.25, abs=0.06))
    assert ns.estimate(crawl, "mean_degree", where=pl.col("age") < 30, **ages).missing > 0.2


def test_ids_as_floats_a_mask_of_ones_and_a_subgroup_of_nobody():
    crawl = ns.sample(nx.barabasi_albert_graph(900, 3, seed=1), "rw", calls=300, seed=1)
    by_ints, by_floats = (
        ns.estimate(crawl, "mean_degree", where=np.arange(0, 900, 2, kind)) for kind in (int, float)
    )
    assert by_ints.value == by_floats.value is not None
    with pytest.raises(ns.InputError, match="mask of true and false"):
        ns.estimate(crawl, "mean_degree", where=[0, 1] * 450)
    assert "Check the condition" in ns.estimate(crawl, "mean_degree", where=["nobody"]).reason
