"""How much of the population has no value, and whether the figure can stand without it."""

import numpy as np

from netsonde.errors import InputError
from netsonde.estimators.statistics import Subject
from netsonde.pages.buffer import Array

# Burn-in alone leaves a few ends of pairs that are not among the nodes visited.
_MOST_UNCODED_PAIRS = 0.02


def check_missing(subject: Subject, members: Array | None) -> tuple[float | None, str | None]:
    """The share without a value, if any value is asked for, and the doubt that this raises."""
    question, columns = subject.question, subject.columns
    tested = columns.tested
    if question.attribute is None and not tested:
        return None, None
    lacking, among = np.zeros(subject.known.count, bool), members
    if members is not None and tested:
        lacking = columns.undecided & ~members
        among = members | lacking
    if subject.has_value is not None:
        lacking |= ~subject.has_value
    if not lacking.any():
        return 0.0, None

    nodes = subject.nodes(among)
    share = float(nodes.mean(lacking).figure.value) if nodes.size else 0.0
    used, of_pairs = subject.used(among), 0.0
    if question.kind.of != "nodes" and (pairs := subject.sample.pairs_drawn()):
        weighted = pairs.among(among)
        of_pairs = float(weighted.mean(lacking[pairs.firsts] | lacking[pairs.seconds]).figure.value)
    rows = np.flatnonzero(used & lacking)
    nobody = 0 < len(rows) == np.count_nonzero(used) and question.attribute is not None
    if nobody or (len(rows) and question.missing == "error"):
        asked = [] if subject.has_value is None else [subject.column.name]
        names = " or ".join(map(repr, asked or tested))
        count = "None of the nodes visited has a" if nobody else f"{len(rows):,} nodes have no"
        examples = ", ".join(map(repr, subject.known.ids(rows[:3])))
        raise InputError(f"{count} value of {names}. They include {examples}.")
    if not share and of_pairs > _MOST_UNCODED_PAIRS:
        return share, (
            f"{of_pairs:.0%} of the pairs have an end without a value, though every node visited "
            "has one, which favours hubs. Code all of crawl.explored."
        )
    if share and question.kind.is_count and not subject.exact:
        return share, (
            f"It counts only nodes that have a value, and {share:.0%} have none. Code them all, or "
            "multiply the subgroup's share by the whole number."
        )
    return share, None
