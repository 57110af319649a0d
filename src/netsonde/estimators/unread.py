"""Attributes that a crawl did not pay for, which are not missing at random."""

import shlex

import numpy as np

from netsonde.crawl.result import Crawl
from netsonde.errors import InputError
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.pages import codes
from netsonde.pages.buffer import Array
from netsonde.sources.response_log import ResponseLog

_LEAST_EXPECTED = 5  # so many values would all be absent by chance under once in a hundred times


def unread(crawl: Crawl, known: ObservedGraph, name: str, used: Array) -> Array:
    """The indices of the used nodes whose value was never asked for."""
    responses, nobody = known.view.session, np.empty(0, np.int64)
    if (
        known.view.source.is_simulated
        or not isinstance(responses, ResponseLog)
        or name not in known.table.columns
    ):
        return nobody
    nodes, accounts = known.view.pages.nodes[: known.count], responses.accounts
    looked_up = nodes["known"] & (codes.LOOKED_UP | codes.PROFILED) > 0
    valued = known.table[name].is_not_null().to_numpy()
    if accounts.schema:
        rows = np.flatnonzero(used & ~valued & ~looked_up & (name in accounts.unlisted))
        ids = known.ids(rows)
        lacks = [not (name in responses.attributes_of(n) or accounts.has_opted_out(n)) for n in ids]
        return rows.compress(lacks)
    # Where nothing is declared, the values show which calls bring them. Finding a start is one.
    looked_up[known.view.starts] |= known.view.source.live
    for paid in looked_up, looked_up | (nodes["lists"] > 0):
        rows = np.flatnonzero(used & ~paid)
        only_paid = valued.any() and not valued[~paid].any()
        if only_paid and valued[paid].mean() * len(rows) >= _LEAST_EXPECTED:
            return rows
    return nobody


def refuse_unread(crawl: Crawl, known: ObservedGraph, names: list[str], used: Array) -> None:
    for name in names:
        if count := len(unread(crawl, known, name, used)):
            raise InputError(
                f"{name!r} comes only with a whole profile, and this crawl did not look up "
                f"{count:,} of the {np.count_nonzero(used):,} nodes that carry weight. The others "
                f"are no fair sample. {_remedy(crawl)}"
            )


def _remedy(crawl: Crawl) -> str:
    if not crawl.api.lookup_batch:
        return "This source has no look-ups, so code the nodes of crawl.weights yourself."
    if crawl.store is None:
        return "Crawl again with profiles=True."
    return (
        f"Fetch them, {crawl.api.lookup_batch} a call, with: netsonde resume "
        f"{shlex.quote(str(crawl.store))} --only-profiles (in Python, only_profiles=True)."
    )
