"""Choosing the links to keep."""

import numpy as np

from netsonde.backbones.edges import Array, Scored, ScoredGraph
from netsonde.wording import counted

TIE_RULE = "the heavier first, then by the order of their ends' ids"


def adjusted(p_values: Array, correction: str | None, tests_an_edge: int) -> Array:
    """The p-values, corrected for multiple tests.

    An edge that passes by either of two tests has its p-value doubled first.
    """
    if correction is None:
        return p_values
    p_values, count = np.minimum(p_values * tests_an_edge, 1), len(p_values)
    if correction == "bonferroni" or not count:
        return np.asarray(p_values * count)
    if correction == "holm":
        order, found = np.argsort(p_values), np.empty(count)
        found[order] = np.maximum.accumulate(p_values[order] * np.arange(count, 0, -1))
        return found
    from scipy.stats import false_discovery_control

    return false_discovery_control(p_values, method="bh" if correction == "fdr" else "by")


def best(network: ScoredGraph, scored: Scored, count: int) -> tuple[Array, list[str]]:
    """Marks exactly that many links, and says if it had to break a tie."""
    scores = scored.scores
    if not 0 < count < len(scores):
        return np.full(len(scores), count > 0), [
            f"There are only {counted(len(scores), 'edge')}."
        ] * (count > len(scores))
    if scored.forest:
        scores = scores + scored.forest()
    least = np.partition(scores, -count)[-count]
    kept, tied = scores > least, np.flatnonzero(scores == least)
    room = count - np.count_nonzero(kept)
    kept[tied if room == len(tied) else network.in_tie_order(tied)[:room]] = True
    equal = scored.scores == scored.scores[tied[0]]
    if kept[equal].all():
        return kept, []
    rule = f"those of one forest, {TIE_RULE}" if scored.forest else TIE_RULE
    taken, all_equal = np.count_nonzero(kept & equal), int(np.count_nonzero(equal))
    return kept, [f"Of {counted(all_equal, 'edge')} with equal scores, {taken:,} are kept: {rule}."]
