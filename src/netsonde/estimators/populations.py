"""Whom a figure describes, and whether the crawl can speak for them."""

from weakref import WeakKeyDictionary

import numpy as np

from netsonde.crawl.whole_graph import read_whole
from netsonde.designs.groups import unreadable
from netsonde.designs.view import CrawlView
from netsonde.estimators.consistency import disagreement
from netsonde.estimators.crawl_sample import CrawlSample
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.estimators.questions import Question
from netsonde.graph.core import Graph
from netsonde.pages import codes
from netsonde.pages.buffer import Array
from netsonde.sources.scope import Within
from netsonde.sources.simulator import Simulator
from netsonde.wording import counted, figure

_LEAST_NETWORK = 10
_LEAST_DRAWS = 100
_LEFT_OUT = {
    codes.CUT: "over max_list",
    codes.HIDDEN: "with hidden lists",
    codes.OUTSIDE: "outside the filter",
}
_main_components: WeakKeyDictionary[Graph, dict[tuple[object, ...], Array]] = WeakKeyDictionary()


def main_component(source: Simulator, max_list: int | None, within: Within | None) -> Array:
    """The rows of the largest set of nodes that one walk can reach."""
    kept = _main_components.setdefault(source.graph, {}) if within is None else {}
    key = source.private, source.hidden_lists, source.seed, max_list
    if key not in kept:
        known = ObservedGraph(read_whole(source, max_list, within))
        sizes = np.bincount(known.components, known.readable)
        kept.clear()
        kept[key] = np.flatnonzero((known.components == sizes.argmax()) & known.readable)
    return kept[key]


def reached_from(known: ObservedGraph, starts: Array) -> Array:
    return np.asarray(np.isin(known.components, known.components[starts]) & known.readable)


def described(view: CrawlView, population: str, count: int | None) -> str:
    """A design's `population` and those left out, in words. With `count`, all have been read."""
    words = population.format("nodes" if count is None else counted(count, "node"))
    statuses = np.bincount(view.nodes["status"])
    left_out = [
        f"{_LEFT_OUT.get(status, codes.STATUS_NAMES[status])}: {statuses[status]:,} met"
        for status in np.flatnonzero(statuses).tolist()
        if codes.EXPLORED < status != codes.OPTED_OUT
    ]
    if opted_out := opt_outs(view):
        left_out.append(f"opted out: {opted_out}")
    users, groups = unreadable(view)
    if users or groups:
        words += f" (unreadable, and so ignored: {groups:,} groups, {users:,} lists of groups)"
    return words + (
        f", without those that cannot be read ({'; '.join(left_out)})" if left_out else ""
    )


def opt_outs(view: CrawlView) -> str | None:
    """How many accounts opted out and their share, in words, if any did."""
    session = view.session
    if not session.opted_out:
        return None
    others = np.count_nonzero(view.nodes["status"] != codes.OPTED_OUT)
    share = 100 * session.opted_out / (session.opted_out + others)
    return f"{session.opted_out:,}, or {figure(share, 2)}% of the accounts met"


def walled_in(view: CrawlView, size: int) -> str | None:
    """What is wrong with taking all that a walk could reach for the network."""
    if isinstance(view.source, Simulator):
        small = 2 * size < len(main_component(view.source, view.max_list, view.within))
    else:
        statuses = view.nodes["status"]
        refused = int(np.sum((statuses > codes.EXPLORED) & (statuses != codes.OUTSIDE)))
        small = size < _LEAST_NETWORK or size <= refused
    if small:
        return (
            f"The start is cut off from the network: only {size:,} can be reached from it, and the "
            "figure describes them alone. Choose another start."
        )
    return None


def doubt_about_lists(known: ObservedGraph, question: Question, walks: bool) -> str | None:
    """What is wrong with the lists that were read. Only a walk's chances rest on their agreeing."""
    of_attributes = question.name in ("mean", "distribution") and "degree" not in question.names
    if known.view.session.omits_opted_out and not of_attributes:
        return (
            "This store has lists from which an earlier version dropped the accounts that opted "
            "out, so its degrees are too low. Start a new crawl."
        )
    share, changed = disagreement(known)
    if changed:
        return (
            f"The network changed during the crawl: {share:.0%} of the edges are on the lists of "
            "only one of their ends, though lists that were read at about the same time agree. "
            "Start a new crawl, and finish it within a shorter time."
        )
    if share and walks:
        return (
            f"{share:.0%} of the edges are on the lists of only one of their ends, so a walk's "
            "chances are not known. Use a source that lists both ends, or draw random nodes with "
            "uvs."
        )
    return None


def doubt_about(sample: CrawlSample, question: Question) -> str | None:
    """What makes every figure of a crawl unreliable."""
    known, visits, design = sample.known, sample.visits, sample.design
    if visits.count < _LEAST_DRAWS:
        draws = counted(visits.count, "usable draw")
        return f"The crawl is too short: it has {draws}. Crawl for longer."
    doubt = doubt_about_lists(known, question, design.relies_on_edges)
    if doubt := doubt or design.doubt_about_start(visits):
        return doubt
    if design.in_one_component and known.view.is_finalized:
        return walled_in(known.view, len(known.view.explored))
    return design.doubt_about_mixing(visits)
