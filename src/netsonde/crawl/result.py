"""The result of a crawl. Everything in it is worked out from the pages, on first use."""

import secrets
from collections.abc import Callable, Collection
from copy import copy
from dataclasses import astuple, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.crawl.driver import Driver
from netsonde.crawl.memberships import memberships_seen
from netsonde.crawl.pair_sampling import ALL_PROBES, PROBES, Network, PairPlan, PairSampler
from netsonde.crawl.plan import Plan
from netsonde.crawl.profiles import profiled_steps
from netsonde.designs.advice import advice, refuse_biased
from netsonde.designs.view import CrawlView
from netsonde.designs.visits import Visits
from netsonde.errors import InputError
from netsonde.graph.core import Graph
from netsonde.graph.ids import id_column, ids_at
from netsonde.graph.pseudonyms import pseudonymized
from netsonde.pages import codes
from netsonde.pages.buffer import Array
from netsonde.pages.messages import LISTS, SIDES, Request
from netsonde.sources.simulator import Simulator

if TYPE_CHECKING:
    from netsonde.crawl.store import Contents

_STATUSES = (*codes.STATUS_NAMES, "partial")
_EXPORTED_BATCHES = 8


class Crawl:
    """What a crawl found and what it cost. Made by `sample`, `resume` and `open_crawl`."""

    def __init__(
        self,
        driver: Driver,
        plan: Plan,
        stop_reason: str,
        store: Path | None = None,
        contents: "Contents | None" = None,
        select: Callable[[Graph], Graph] | None = None,
    ) -> None:
        self._driver, self._pages, self._counters = driver, driver.pages, driver.counters
        self._stored = contents
        self.method = plan.method
        self.options = plan.options
        """The method's options, defaults included."""
        self.seed = plan.seed
        """The seed that repeats this crawl, also when none was given."""
        self.budget, self.direction, self.max_list = plan.budget, plan.direction, plan.max_list
        self.stop_reason = stop_reason
        self.store = store
        """The path of its store, if it has one."""
        self.api = driver.source.api
        self.calls = int(self._counters["calls"])
        self.seconds, self.failures, self.extra_calls = astuple(driver.spent)
        self.opted_out = driver.session.opted_out
        """How many accounts were left out because they asked for that."""
        self.view, self.design = view_of(driver, plan), plan.design
        self.objection = plan.objection(driver.source.directed)
        self.supports_estimates = not self.objection
        self.within, self.pair_plan = plan.within, plan.pair_plan
        self._select = select
        self.steps = int(self._counters["steps"])
        self.num_explored = int(self._counters["explored"])
        self.profiles = plan.profiles
        """Whether it looks up the profile of each node that it reads."""
        self.num_nodes = int(self._counters["nodes"])
        """Explored and discovered alike."""
        self.num_edges = int(self._counters["edges"])
        self._named = named = driver.session.named(self.view.keys)
        if named is not None:
            ends = (end[: self.num_edges] for end in (driver.pages.sources, driver.pages.targets))
            self.num_nodes = int(named.sum())
            self.num_edges = int(np.logical_and(*map(named.take, ends)).sum())

    @cached_property
    def graph(self) -> Graph:
        """The sample: explored and discovered nodes, and every edge that a page showed."""
        return self._without_anonyms(self._seen)

    @cached_property
    def _seen(self) -> Graph:
        """The sample with a row for every index, and so with those who opted out."""
        pages, session, edges = self._pages, self._driver.session, slice(self._counters["edges"])
        source = self._driver.source
        whole = source.graph if isinstance(source, Simulator) else None
        return Graph(
            session.node_table(self.view.keys),
            pages.sources[edges].view(np.int32),
            pages.targets[edges].view(np.int32),
            pages.buffer.weights[pages.edge_keys[edges]] if session.weighted else None,
            directed=source.directed,
            edge_attributes=session.edge_table(pages.edge_keys[edges]),
            merged=whole is not None and whole.merged,
            weights_from=None if whole is None else whole.weights_from,
        )

    def graph_after(self, calls: int) -> Graph:
        """The sample as it was after that many calls."""
        calls = min(checks.whole_number("calls", calls, 1), self.calls)
        if calls == self.calls:
            return self.graph
        nodes, edges = self._pages.calls[["nodes", "edges"]][calls - 1].tolist()
        graph = self._seen.with_edges(np.arange(self._seen.num_edges) < edges)
        graph.nodes = graph.nodes.head(nodes)
        return self._without_anonyms(graph)

    @cached_property
    def selection(self) -> Graph:
        """The subgraph on the explored nodes, or the one that the method defines."""
        if self._select:
            return self._without_anonyms(self._select(self._seen))
        driver = self._driver
        return self._without_anonyms(
            driver.strategy.selection(self._seen, self._pages, driver.state)
        )

    @cached_property
    def start(self) -> list[Any]:
        """The nodes it set out from."""
        return self.view.ids(self._driver.starts)

    @cached_property
    def explored(self) -> list[Any]:
        """The ids whose whole list was read, in that order."""
        return self.view.ids(self._pages.explored[: self._counters["explored"]])

    @cached_property
    def partial(self) -> list[Any]:
        """The ids whose lists were begun and not finished."""
        return self.view.ids(np.flatnonzero(self._statuses == _STATUSES.index("partial")))

    @cached_property
    def cut(self) -> list[Any]:
        """The ids with a list longer than `max_list`."""
        return self.view.ids(np.flatnonzero(self._statuses == codes.CUT))

    @cached_property
    def statuses(self) -> dict[str, int]:
        """How many nodes have each status, for those that occur."""
        statuses = self._statuses if self._named is None else self._statuses[self._named]
        counts = np.bincount(statuses, minlength=len(_STATUSES)).tolist()
        return {name: count for name, count in zip(_STATUSES, counts, strict=True) if count}

    @cached_property
    def nodes(self) -> pl.DataFrame:
        """Each node's `id`, `status`, number of neighbours `listed`, and its profile's `count`.

        On a directed source the last two come once for each list, as `out_listed` and so on. A
        figure that was never learnt is null. Neighbours that opted out count as listed.
        """
        pages, directed = self._pages, self._driver.source.directed
        nodes = pages.nodes[: len(self.view.keys)]
        status = pl.Series("status", _STATUSES, pl.Enum(_STATUSES)).gather(self._statuses)
        columns = [self._seen.nodes["id"], status]
        for side in self._driver.sides:
            prefix, lists = f"{SIDES[side]}_" * directed, pages.lists[nodes["lists"] + side]
            read = (nodes["lists"] > 0) & (lists["latest"] >= 0) & (lists["status"] < codes.HIDDEN)
            counted = nodes["known"] & codes.COUNTED > 0
            columns.append(_where(read, f"{prefix}listed", lists["size"]))
            columns.append(_where(counted, f"{prefix}count", pages.counts[: len(nodes), side]))
        table = pl.DataFrame(columns)
        return table if self._named is None else table.filter(self._named)

    @cached_property
    def memberships(self) -> pl.DataFrame:
        """Each `user` and `group` that a page showed together. `graph` holds no groups."""
        users, groups = memberships_seen(self._pages)
        users = ids_at(self._seen.nodes["id"], users.to_numpy())
        groups = ids_at(id_column(self._group_ids), groups.to_numpy())
        return pl.DataFrame([users.alias("user"), groups.alias("group")])

    @cached_property
    def trace(self) -> pl.DataFrame:
        """One row a step, repeats included: the `id` visited, and which `walker` went there."""
        walkers = self._pages.walkers[: self.steps]
        ids = ids_at(self._seen.nodes["id"], self._pages.trace[: self.steps])
        table = pl.DataFrame([ids, pl.Series("walker", walkers)])
        return table if self._named is None else table.filter(ids.is_not_null())

    @cached_property
    def weights(self) -> pl.DataFrame:
        """For other software: `id`, `weight` and `batch`, one row for each node in each batch.

        The weights add up to one. The batches are stretches of the crawl, to be taken as clusters.
        """
        design = self.design
        refuse_biased(
            self.objection or (design.blind_spot if design else None), advice("STATISTIC")
        )
        assert design is not None
        if self.is_census:
            nodes = design.census(self.view)
            weights, batches = np.ones(len(nodes)), np.zeros(len(nodes), np.int64)
        else:
            visits = Visits.after_burn_in(self.view, design, self.profiled_steps)
            nodes, weights, batches = design.batched_weights(visits, _EXPORTED_BATCHES)
        table = pl.DataFrame({"id": nodes, "weight": weights, "batch": batches})
        table = (
            table.filter(pl.col("weight") > 0).group_by("id", "batch", maintain_order=True).sum()
        )
        ids = ids_at(self._seen.nodes["id"], table["id"].to_numpy())
        return pl.DataFrame([ids, table["weight"] / table["weight"].sum(), table["batch"]])

    @property
    def is_census(self) -> bool:
        """Whether it has read every node that its method could ever reach."""
        ended = self.stop_reason == "exhausted" and self.supports_estimates
        return bool(ended and self.design and self.design.is_census(self.view))

    @cached_property
    def requests(self) -> list[Request]:
        """Every call made, in order, without cursors."""
        ids, requests = self._driver.session.ids(self.view.keys), []
        calls = self._pages.calls[: self.calls][["kind", "node", "side", "number", "start", "size"]]
        for kind, node, side, number, start, size in calls.tolist():
            if kind == codes.LIST:
                owner = (self._group_ids if side == codes.MEMBERS else ids)[node]
                requests.append(Request("list", (owner,), LISTS[side], number))
            elif kind != codes.RANDOM:
                batch = self._pages.slots[start : start + size].tolist()
                requests.append(Request("lookup", tuple(ids[index] for index in batch)))
            else:
                requests.append(Request("random", which=LISTS[side]))
        return requests

    @cached_property
    def fetched_at(self) -> pl.Series | None:
        """When each call was answered, if the crawl has a store."""
        if self.store is None:
            return None
        seconds = pl.Series("fetched_at", self._contents.fetched_at[: self.calls], pl.Float64)
        return (seconds * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC"))

    def write(
        self,
        path: str | PathLike[str],
        *,
        selection: bool = False,
        pseudonymize: bool = False,
        keep: Collection[str] = (),
    ) -> list[Path]:
        """Write the sample, with each node's status as the attribute `crawl_status`.

        Args:
            selection: Write `selection`, and not `graph`.
            pseudonymize: Replace ids with keyed hashes, and drop attributes but those to `keep`.
                The key is the store's; without a store it is new each time.
        """
        if keep and not pseudonymize:
            raise InputError("keep names the attributes that pseudonymize leaves in.")
        from netsonde.crawl.store.origins import refuse_overwriting
        from netsonde.graph.write import check_target

        inputs = [*map(Path, self._driver.source.files), *filter(None, [self.store])]
        refuse_overwriting(check_target(path), inputs)
        graph = copy(self.selection if selection else self.graph)
        status = [] if selection else [self.nodes["status"].cast(pl.String).alias("crawl_status")]
        graph.nodes = graph.nodes.with_columns(status)
        if pseudonymize:
            from netsonde.crawl.store import read_settings

            key = (
                read_settings(self.store)["pseudonym_key"] if self.store else secrets.token_hex(32)
            )
            kept = [keep] if isinstance(keep, str) else list(keep)
            graph = pseudonymized(graph, key.encode(), kept + [column.name for column in status])
        return graph.write(path)

    def pair_sampler(self, wanted: PairPlan) -> PairSampler | None:
        """The pairs of that kind along the trace, or None if the crawl did not read enough."""
        driver, planned = self._driver, self.pair_plan
        if wanted.measure == PROBES and planned == PairPlan(wanted.pairs, ALL_PROBES):
            wanted = PairPlan(wanted.pairs, ALL_PROBES)
        paid = wanted == planned
        ran = next((each for each in driver.rounds if isinstance(each, PairSampler)), None)
        if paid and ran:
            if ran.pair_plan.function is wanted.function:
                return ran
            paid = wanted.measure != "<lambda>()"  # the one name that two functions often share
        if paid and planned:
            wanted = replace(wanted, spacing=planned.spacing)
        assert self.design is not None
        sampler = PairSampler(driver, self.design, wanted)
        sampler.take_unpaid(driver, in_rounds=paid)
        # Those that happen to be at hand are the cheap ones, and no fair sample.
        return sampler if paid or sampler.done >= self.steps // sampler.stride else None

    @property
    def source_name(self) -> str | None:
        """The name of its service, if it has a store and was of one."""
        return self._contents.settings["source"].get("name") if self.store else None

    @property
    def steps_by_call(self) -> Array | None:
        """By call: how many steps came before it, if the crawl has a store."""
        return np.cumsum([len(keys) // 4 for keys in self._contents.steps]) if self.store else None

    @cached_property
    def _group_ids(self) -> list[Any]:
        return self._driver.session.group_ids(self._pages.groups["key"][: self._counters["groups"]])

    @cached_property
    def _contents(self) -> "Contents":
        from netsonde.crawl.store import read

        assert self.store is not None
        return self._stored or read(self.store)

    @cached_property
    def profiled_steps(self) -> int:
        """The steps that count for attributes: those whose nodes' profiles have all been read."""
        return profiled_steps(self._pages, self.steps) if self.profiles else self.steps

    def _without_anonyms(self, graph: Graph) -> Graph:
        if self._named is None:
            return graph
        named = graph.nodes["id"].is_not_null().to_numpy()
        return graph.subgraph(named, np.ones(graph.num_edges, bool))

    @cached_property
    def _statuses(self) -> Array:
        nodes = self._pages.nodes[: len(self.view.keys)]
        begun = (nodes["status"] == codes.OPEN) & (nodes["lists"] > 0)
        return np.where(begun, _STATUSES.index("partial"), nodes["status"])

    def __repr__(self) -> str:
        return (
            f"<Crawl by {self.method}: {self.num_explored:,} of {self.num_nodes:,} nodes explored, "
            f"{self.num_edges:,} edges, {self.calls:,} calls, stopped: {self.stop_reason}>"
        )


def view_of(driver: Driver, plan: Plan) -> CrawlView:
    parts = driver.pages, driver.source, driver.session, driver.starts, driver.sides
    return CrawlView(*parts, plan.max_list, plan.within, partial(Network, driver))


def _where(known: Array, name: str, values: Array) -> pl.Series:
    return pl.Series(name, values.astype(np.int64)).scatter(np.flatnonzero(~known), None)
