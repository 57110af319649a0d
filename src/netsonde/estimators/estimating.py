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
from netsonde.crawl.designs import Design, design_of, refuse_biased, why_no_estimates
from netsonde.crawl.follow_up import rounds
from netsonde.crawl.plan import name_of
from netsonde.crawl.playback import open_crawl
from netsonde.crawl.result import Crawl
from netsonde.crawl.sampling import sample
from netsonde.crawl.store import is_store
from netsonde.crawl.visits import burn_in
from netsonde.errors import InputError, keep_with
from netsonde.estimators import populations
from netsonde.estimators.answers import Answerer
from netsonde.estimators.census import Census
from netsonde.estimators.choosing import BUDGETS, default_method, follow_up_for, refuse_blind_spots
from netsonde.estimators.columns import check_ahead
from netsonde.estimators.drawn import Drawn
from netsonde.estimators.exports import as_whole_network, refuse_partial_export
from netsonde.estimators.known import Known
from netsonde.estimators.motifs.counting import TooManyError
from netsonde.estimators.motifs.walked import Walked
from netsonde.estimators.precision import Until, parse_precision
from netsonde.estimators.questions import Question, Statistic
from netsonde.estimators.result import Estimate
from netsonde.estimators.sighted import Sighted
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
    by_parts = question.lengths_suffice(source.directed)
    method = given.pop("method", None) or default_method(question, source, given)
    registry.user_function(method)
    if question.pairs == "two_hop" and method in ("iwvs", "mhwvs"):
        given.setdefault("target", "wedges")
    if method in ("psrw", "mss", "mhsrw"):
        given["size"] = question.size or 4
    if method == "frugal":
        given.setdefault("whole", not by_parts)
        given.setdefault("degrees_only", not question.needs_attributes and "within" not in given)
    direction = given.get("direction", "both")
    refuse_biased(
        why_no_estimates(name_of(method), given, direction, source.directed), question.advice
    )
    design = design_of(method, given)
    refuse_blind_spots(design, question, by_parts)
    check_ahead(question, source, direction)
    # A simulator's pages tell all, but nobody knows what else another source's look-ups do.
    if question.needs_attributes and source.api.lookups_tell_more and not source.is_simulated:
        given.setdefault("profiles", True)
    if not (BUDGETS & given.keys() or samples or "steps" in given):
        raise InputError(
            "Give a budget: calls=, seconds=, nodes=, samples= or until= (--calls, --time)."
        )

    follow_up = None if design.jumps and by_parts else follow_up_for(question, design)
    if follow_up and follow_up.pairs == "all" and not samples:
        spacing = _STEPS_IF_ALL_ALIKE if design.chance == "one" else _STEPS_BETWEEN_SEARCHES
        follow_up = replace(follow_up, spacing=spacing if question.kind.searches else 1)
    stride = follow_up.stride(design) if follow_up else 1
    if follow_up and not follow_up.pays(design):
        follow_up = None
    if samples:
        draws = _draws_for(samples, question)
        draws += burn_in(design, draws)
        if follow_up:
            draws = next(pairs for pairs in rounds() if pairs >= draws)
        given["steps"] = min(draws * stride, given.get("steps", MAX_STEPS))
    given.setdefault("seed", secrets.randbits(32))
    if design.walks and isinstance(source, Simulator) and "start" not in given:
        given["start"] = _random_starts(source, method, question, given)
    return sample(source, method, follow_up=follow_up, **given)


def _random_starts(
    source: Simulator, method: str, question: Question, given: dict[str, Any]
) -> Any:
    """In the largest component, as the account that a user would think of is."""
    max_list, within = given.get("max_list"), given.get("within")
    rows = populations.main_component(
        source, max_list and checks.whole_number("max_list", max_list, 1), within
    )
    if len(rows) < 2:
        return None
    count = 2 if question.pairs == "all" and method != "frugal" else 1
    if method in ("mrw", "frontier") and source.api.random_nodes:
        count = checks.whole_number("walkers", given.get("walkers", 10), 1, 10**6)
    rng = np.random.default_rng([checks.whole_number("seed", given["seed"], most=2**128), 2**32])
    return (
        source.graph.nodes["id"]
        .gather(rng.choice(rows, min(count, len(rows)), replace=False))
        .to_list()
    )


def _draws_for(samples: int, question: Question) -> int:
    """A pair of any two nodes takes two visits, unless it is paid for on its own."""
    return samples * (2 if question.pairs == "all" and not question.paid_measure else 1)


def _from_crawl(crawl: Crawl, question: Question, samples: int | None) -> Estimate:
    refuse_biased(crawl._objection, question.advice)
    design = design_of(crawl.method, crawl.options)
    # A walk that lost its trust in counts has read the lists that tell which ties are mutual.
    by_parts = question.lengths_suffice(crawl._driver.source.directed and design.whole)
    if not crawl.is_census or design.through_groups or (design.blind_spot and not design.walks):
        refuse_blind_spots(design, question, by_parts)
    result = None
    if crawl.is_census:
        try:
            result = _by_census(crawl, design, question)
        except TooManyError:  # the walk that read them all can still estimate them
            refuse_blind_spots(design, question, by_parts)
    result = result or _by_sample(crawl, design, question, samples, by_parts)
    cost: dict[str, Any] = {"calls": crawl.calls, "seconds": crawl.seconds}
    return replace(result, method=crawl.method, crawl=crawl, rehearsal=crawl.is_simulated, **cost)


def _answer(crawl: Crawl, answerer: Answerer, whom: str) -> Estimate:
    subject = answerer.subject
    if names := subject.columns.asked_of_source:
        refuse_unread(crawl, subject.known, names, subject.used(None))
    return answerer.answer(whom)


def _by_census(crawl: Crawl, design: Design, question: Question) -> Estimate:
    known, starts = Known(crawl._driver), crawl._driver.starts
    doubt = populations.doubt_about_lists(known, question, walks=False)
    population = np.zeros(known.count, bool)
    population[crawl._census] = True
    if design.walks:
        if len(starts) and not design.through_groups:
            population = populations.reached_from(known, starts)
        doubt = doubt or populations.walled_in(known, population, crawl)
    count = int(population.sum())
    whom = populations.described(known, count, design.walks, design.chance != "one", crawl.method)
    result = _answer(crawl, Answerer(question, Census(known, population), None, doubt), whom)
    return replace(result, samples=count)


def _by_sample(
    crawl: Crawl, design: Design, question: Question, samples: int | None, by_parts: bool
) -> Estimate:
    most = samples and _draws_for(samples, question)
    if design.jumps and by_parts:
        drawn: Drawn = Sighted(crawl, question, most)
    else:
        kind = Walked if question.size else Drawn
        drawn = kind(crawl, follow_up_for(question, design), most, question)
    answerer = Answerer(
        question, drawn, design.independent, populations.doubt_about(drawn, crawl, question)
    )
    reach = design.walks, design.chance != "one", crawl.method
    result = _answer(crawl, answerer, populations.described(drawn.known, None, *reach))
    return replace(result, samples=drawn.count)
