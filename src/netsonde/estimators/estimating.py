"""`estimate`: from a source or a crawl to a figure about the whole network."""

import logging
import os
import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.crawl.pair_sampling import rounds
from netsonde.crawl.plan import design_of, name_of, objection_to
from netsonde.crawl.playback import open_crawl
from netsonde.crawl.result import Crawl
from netsonde.crawl.sampling import plan_for, run_plan
from netsonde.crawl.store import is_store
from netsonde.designs.advice import refuse, refuse_biased
from netsonde.designs.base import Design, Needs
from netsonde.errors import InputError, keep_with
from netsonde.estimators import populations
from netsonde.estimators.answers import Answerer
from netsonde.estimators.census import Census
from netsonde.estimators.choosing import BUDGETS, default_method, pair_plan_for
from netsonde.estimators.columns import check_ahead
from netsonde.estimators.crawl_sample import CrawlSample
from netsonde.estimators.exports import as_whole_network, refuse_partial_export
from netsonde.estimators.motifs.counting import TooManyError
from netsonde.estimators.motifs.sample import MotifSample
from netsonde.estimators.neighbor_sample import NeighborSample
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.estimators.precision import Until, parse_precision
from netsonde.estimators.questions import Question, Statistic
from netsonde.estimators.result import Estimate
from netsonde.estimators.unread import refuse_unread
from netsonde.pages.budget import MAX_STEPS
from netsonde.sources.base import Source
from netsonde.sources.scope import Within
from netsonde.sources.simulator import Simulator
from netsonde.strategies import registry

# A search costs far more than a step, so it pays to let the walk move on between two of them.
# One that visits all nodes alike stays put at most of its steps.
_STEPS_BETWEEN_SEARCHES, _STEPS_IF_ALL_ALIKE = 10, 100


def estimate(
    source: object,
    statistic: Statistic,
    *,
    attribute: str | pl.Expr | None = None,
    attributes: object = None,
    missing: str = "drop",
    where: Within | None = None,
    by: str | None = None,
    degree: str | None = None,
    pairs: str | None = None,
    numeric: bool | None = None,
    cumulative: bool = False,
    values: Sequence[Any] | None = None,
    size: int | None = None,
    samples: int | None = None,
    until: float | str | None = None,
    **crawling: Any,
) -> Estimate:
    """Estimate a statistic of the whole network, with a 95% interval.

    Args:
        source: A source or a graph, which is then crawled; or a `Crawl` or a store, which is free.
        statistic: A statistic's name, or a function of two nodes' ids.
        attribute: A node attribute's name, or a Polars expression over the attributes.
        attributes: More attributes: a file, a table, a dict by id, or a function of an id.
        missing: Nodes without a value are left out (`drop`), get a row (`keep`), or are an `error`.
        where: The subgroup to describe, in any form that `sample`'s `within` takes.
        by: An attribute, for each of whose values `table` gets its own rows.
        degree: On a directed network: `in`, `out` or `total`.
        pairs: For a statistic of pairs: `all`, `one_hop` or `two_hop`.
        numeric: Whether `assortativity` takes the attribute as numbers. By default only floats.
        cumulative: Give the share of each value and all above it.
        values: Values that get a row even if they are never seen.
        size: For `motifs`: 3, 4 or 5 nodes.
        samples: A budget of nodes or pairs to draw.
        until: Stop once half the interval is this share of the value, such as `"5%"`.
        crawling: The arguments of `sample`, such as `calls`, `method`, `start`, `seed` and `store`.
    """
    question = Question(
        statistic,
        attribute,
        attributes,
        missing,
        where,
        by,
        degree,
        pairs,
        numeric,
        cumulative,
        values,
        size,
    )
    if samples is not None:
        samples = checks.whole_number("samples", samples, 1, MAX_STEPS // 4)
    if until is not None:
        if samples or isinstance(source, Crawl | str | os.PathLike):
            raise InputError(
                "until ends a new crawl, and does not go with samples or a stored one."
            )
        judge = partial(_from_crawl, question=question, samples=None)
        crawling["enough"] = Until(parse_precision("until", until), judge)
    if isinstance(source, str | os.PathLike) and is_store(source):
        source = open_crawl(source)
    if isinstance(source, Crawl):
        if given := [name for name, value in crawling.items() if value is not None]:
            raise InputError(f"This crawl is already made, so it takes no {given[0]}.")
        refuse_partial_export(source)
        return _from_crawl(source, question, samples)
    crawl = _crawl(as_whole_network(source), question, samples, crawling)
    if crawl.stop_reason == "interrupted":
        logging.getLogger("netsonde").warning(
            "The crawl has stopped. Estimating from what it read."
        )
    try:
        return _from_crawl(crawl, question, samples)
    except Exception as error:
        keep_with(error, crawl)
        raise


def _crawl(source: Source, question: Question, samples: int | None, given: dict[str, Any]) -> Crawl:
    given = {name: value for name, value in given.items() if value is not None}
    if given.pop("goal", "estimates") != "estimates":
        raise InputError("estimate has no other goal than estimates.")
    needs, direction = question.needs(source.directed), given.get("direction", "both")
    method = given.pop("method", None) or default_method(question, source, given)
    if not registry.user_function(method):
        suited = needs._replace(attributes=needs.attributes or "within" in given)
        given = registry.built_in_class(method).options_for(suited) | given
    design, one_direction = design_of(method, given), source.directed and direction != "both"
    refuse_biased(objection_to(design, name_of(method), one_direction), question.advice)
    assert design is not None
    refuse(design.refusal(needs), question.advice)
    check_ahead(question, source, direction)
    # A simulator's pages tell all, but nobody knows what else another source's look-ups do.
    if question.needs_attributes and source.api.lookups_tell_more and not source.is_simulated:
        given.setdefault("profiles", True)
    if not (BUDGETS & given.keys() or samples or "steps" in given):
        raise InputError(
            "Give a budget: calls=, seconds=, nodes=, samples= or until= (--calls, --time)."
        )

    pair_plan = None if _by_observation(design, needs) else pair_plan_for(question, design)
    if pair_plan and pair_plan.pairs == "all" and not samples:
        spacing = _STEPS_IF_ALL_ALIKE if design.is_uniform else _STEPS_BETWEEN_SEARCHES
        pair_plan = replace(pair_plan, spacing=spacing if question.kind.searches else 1)
    stride = pair_plan.stride(design) if pair_plan else 1
    if pair_plan and not pair_plan.pays(design):
        pair_plan = None
    if samples:
        draws = _draws_for(samples, question)
        draws += design.burn_in(draws)
        if pair_plan:
            draws = next(pairs for pairs in rounds() if pairs >= draws)
        given["steps"] = min(draws * stride, given.get("steps", MAX_STEPS))
    given.setdefault("seed", secrets.randbits(32))
    if design.from_start and isinstance(source, Simulator) and "start" not in given:
        given["start"] = _random_starts(source, design.count_starts(needs, source.api), given)
    start, store, progress, enough = (
        given.pop(name, None) for name in ("start", "store", "progress", "enough")
    )
    plan = replace(plan_for(source, method, given), pair_plan=pair_plan, enough=enough)
    return run_plan(source, plan, start, store, progress)


def _by_observation(design: Design, needs: Needs) -> bool:
    """Whether the neighbours that it sees answer the question, so that it draws no pairs."""
    return design.observes_neighbors and needs.lengths_suffice


def _random_starts(source: Simulator, count: int, given: dict[str, Any]) -> Any:
    """Random starts in the largest component, where a user's own choice would be."""
    max_list, within = given.get("max_list"), given.get("within")
    rows = populations.main_component(
        source, max_list and checks.whole_number("max_list", max_list, 1), within
    )
    if len(rows) < 2:
        return None
    rng = np.random.default_rng([checks.whole_number("seed", given["seed"], most=2**128), 2**32])
    return (
        source.graph.nodes["id"]
        .gather(rng.choice(rows, min(count, len(rows)), replace=False))
        .to_list()
    )


def _draws_for(samples: int, question: Question) -> int:
    """The number of visits that so many samples take.

    A pair of any two nodes takes two visits, unless it is paid for on its own.
    """
    return samples * (2 if question.pairs == "all" and not question.paid_measure else 1)


def _from_crawl(crawl: Crawl, question: Question, samples: int | None) -> Estimate:
    refuse_biased(crawl.objection, question.advice)
    design, source = crawl.design, crawl.view.source
    assert design is not None
    # A walk that lost its trust in counts has read the lists that tell which edges are mutual.
    needs = question.needs(source.directed and design.reads_whole_lists)
    refuse(design.refusal(needs, crawl.is_census), question.advice)
    result = None
    if crawl.is_census:
        try:
            result = _by_census(crawl, design, question)
        except TooManyError:  # the walk that read them all can still estimate them
            refuse(design.refusal(needs), question.advice)
    result = result or _by_sample(crawl, design, question, samples, needs)
    cost: dict[str, Any] = {"calls": crawl.calls, "seconds": crawl.seconds}
    return replace(result, method=crawl.method, crawl=crawl, rehearsal=source.is_simulated, **cost)


def _answer(crawl: Crawl, answerer: Answerer, whom: str) -> Estimate:
    subject = answerer.subject
    if names := subject.columns.asked_of_source:
        refuse_unread(crawl, subject.known, names, subject.used(None))
    return answerer.answer(whom)


def _by_census(crawl: Crawl, design: Design, question: Question) -> Estimate:
    known, view = ObservedGraph(crawl.view), crawl.view
    population = np.zeros(known.count, bool)
    population[design.census(view)] = True
    if design.in_one_component and len(view.starts):
        population = populations.reached_from(known, view.starts)
    count, doubt = (
        int(population.sum()),
        populations.doubt_about_lists(known, question, walks=False),
    )
    if design.from_start:
        doubt = doubt or populations.walled_in(view, count)
    whom = populations.described(view, design.population, count)
    result = _answer(crawl, Answerer(question, Census(known, population), None, doubt), whom)
    return replace(result, samples=count)


def _by_sample(
    crawl: Crawl, design: Design, question: Question, samples: int | None, needs: Needs
) -> Estimate:
    most = samples and _draws_for(samples, question)
    if _by_observation(design, needs):
        drawn: CrawlSample = NeighborSample(crawl, question, most)
    else:
        kind = MotifSample if question.size else CrawlSample
        drawn = kind(crawl, pair_plan_for(question, design), most, question)
    answerer = Answerer(
        question, drawn, design.independent, populations.doubt_about(drawn, question)
    )
    result = _answer(crawl, answerer, populations.described(crawl.view, design.population, None))
    return replace(result, samples=drawn.count)
