"""Whom a figure describes, and whether the crawl can speak for them."""

from weakref import WeakKeyDictionary

import numpy as np

from netsonde.crawl.memberships import unreadable
from netsonde.crawl.result import Crawl
from netsonde.crawl.sightings import most_trust
from netsonde.estimators import collisions
from netsonde.estimators.consistency import counts_are_too_low, disagreement
from netsonde.estimators.drawn import Drawn
from netsonde.estimators.known import Known, read_whole
from netsonde.estimators.questions import Question
from netsonde.graph.core import Graph
from netsonde.graph.summary import component_labels
from netsonde.pages import codes
from netsonde.pages.supply import Array
from netsonde.sources.scope import Within
from netsonde.sources.simulator import Simulator
from netsonde.strategies.frugal.lengths import COUNTS
from netsonde.wording import counted, figure

_LEAST_NETWORK = 10
_LEAST_DRAWS = 100
_LEAST_STEPS = 200
_LEAST_STEPS_FROM_A_SHARED_START = 2000
_LEFT_OUT = {
    codes.CUT: "over max_list",
    codes.HIDDEN: "with hidden lists",
    codes.OUTSIDE: "outside the filter",
}
_LEAST_GROUPS = 30
_THROUGH_GROUPS = {
    "vsa": "that are in a group",
    "rwt_vsa": "that are in a group, or joined by friendships to one that is",
    "rwt_rwa": "that can be reached from the start through friendships and groups",
}
_GROWING = (
    "The walk has not mixed: it keeps meeting its own trail, and yet the network goes on. Crawl "
    "for longer, or draw random nodes with uvs."
)

_main_components: WeakKeyDictionary[Graph, dict[tuple[object, ...], Array]] = WeakKeyDictionary()


def main_component(source: Simulator, max_list: int | None, within: Within | None) -> Array:
    """The rows of the largest set of nodes that one walk can reach."""
    kept = _main_components.setdefault(source.graph, {}) if within is None else {}
    key = source.private, source.hidden_lists, source.seed, max_list
    if key not in kept:
        known = read_whole(source, max_list, within)
        sizes = np.bincount(known.components, known.readable)
        kept.clear()
        kept[key] = np.flatnonzero((known.components == sizes.argmax()) & known.readable)
    return kept[key]


def reached_from(known: Known, starts: Array) -> Array:
    return np.asarray(np.isin(known.components, known.components[starts]) & known.readable)


def described(
    known: Known, count: int | None, from_start: bool, linked: bool = False, method: str = ""
) -> str:
    """With `count`, they have all been read."""
    nodes = "nodes" if count is None else f"{count:,} node{'s' * (count != 1)}"
    if method in _THROUGH_GROUPS:
        words = f"the {nodes} {_THROUGH_GROUPS[method]}"
    elif from_start:
        words = f"the {nodes} that can be reached from the start"
    elif linked:
        words = f"the {nodes} that have a neighbour"
    else:
        words = f"all {nodes}"
    statuses = np.bincount(known.driver.pages.nodes["status"][: known.count])
    left_out = [
        f"{_LEFT_OUT.get(status, codes.STATUS_NAMES[status])}: {statuses[status]:,} met"
        for status in np.flatnonzero(statuses).tolist()
        if codes.EXPLORED < status != codes.OPTED_OUT
    ]
    if opted_out := opt_outs(known):
        left_out.append(f"opted out: {opted_out}")
    users, groups = unreadable(known.driver.pages)
    if users or groups:
        words += f" (unreadable, and so ignored: {groups:,} groups, {users:,} lists of groups)"
    return words + (
        f", without those that cannot be read ({'; '.join(left_out)})" if left_out else ""
    )


def opt_outs(known: Known) -> str | None:
    """How many accounts opted out and their share, in words, if any did."""
    feed = known.driver.feed
    if not feed.opted_out:
        return None
    others = np.count_nonzero(known.driver.pages.nodes["status"][: known.count] != codes.OPTED_OUT)
    share = 100 * feed.opted_out / (feed.opted_out + others)
    return f"{feed.opted_out:,}, or {figure(share, 2)}% of the accounts met"


def walled_in(known: Known, population: Array, crawl: Crawl) -> str | None:
    """What is wrong with taking all that a walk could reach for the network."""
    source, size = known.driver.source, int(population.sum())
    if isinstance(source, Simulator):
        small = 2 * size < len(main_component(source, crawl.max_list, crawl.within))
    else:
        statuses = known.driver.pages.nodes["status"][: known.count]
        refused = int(np.sum((statuses > codes.EXPLORED) & (statuses != codes.OUTSIDE)))
        small = size < _LEAST_NETWORK or size <= refused
    if small:
        return (
            f"The start is cut off from the network: only {size:,} can be reached from it, and the "
            "figure describes them alone. Choose another start."
        )
    return None


def doubt_about_lists(known: Known, question: Question, walks: bool) -> str | None:
    """What is wrong with the lists that were read. Only a walk's chances rest on their agreeing."""
    of_attributes = question.name in ("mean", "distribution") and "degree" not in question.names
    if known.driver.feed.omits_opted_out and not of_attributes:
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


def doubt_about(sample: Drawn, crawl: Crawl, question: Question) -> str | None:
    """What makes every figure of a crawl unreliable."""
    known, visits, design = sample.known, sample.visits, sample.design
    if visits.count < _LEAST_DRAWS:
        draws = counted(visits.count, "usable draw")
        return f"The crawl is too short: it has {draws}. Crawl for longer."
    by_draws = design.independent or crawl.method == "vsa"
    if doubt := doubt_about_lists(known, question, walks=not by_draws):
        return doubt
    if by_draws:
        return None if design.independent else _doubt_about_groups(crawl)
    if design.jumps and most_trust(crawl._pages, visits) == COUNTS and counts_are_too_low(known):
        return (
            "The walk believed counts that are lower than the edges it saw. Start a new crawl, "
            "or use the method nbrw."
        )
    starts = crawl._driver.starts
    walkers = 1 if design.jumps else max(len(starts), crawl.options.get("walkers", 1))
    shared = walkers > max(len(starts), 1)
    steps = crawl.steps // walkers
    if steps < (_LEAST_STEPS_FROM_A_SHARED_START if shared else _LEAST_STEPS):
        each = f"each of its {walkers} walkers" if walkers > 1 else "it"
        fewer = ", or with one walker" * shared
        return (
            f"The crawl is too short: {each} took {steps:,} steps, too few to forget the start. "
            f"Crawl for longer{fewer}."
        )
    if len(starts) > 1 and not _have_met(known, starts):
        return (
            "The walks never met, so their starts may lie in parts of the network that are not "
            "connected. Crawl for longer, or from one start."
        )
    if design.walks and known.driver.meter["settled"] == known.count and not design.through_groups:
        return walled_in(
            known, known.driver.pages.nodes["status"][: known.count] == codes.EXPLORED, crawl
        )
    if design.jumps:
        return _GROWING if collisions.keeps_growing(crawl._pages, known) else None
    if collisions.lingers(visits.nodes, known.count):
        return (
            "The walk has not mixed: it keeps meeting the nodes it saw lately, and not those it "
            "saw early on. Crawl for longer, or draw random nodes with uvs."
        )
    return None


def _doubt_about_groups(crawl: Crawl) -> str | None:
    drawn = np.count_nonzero(crawl._pages.calls["kind"][: crawl.calls] == codes.RANDOM)
    if drawn < _LEAST_GROUPS:
        return f"The crawl is too short: it drew {drawn} groups. Crawl for longer."
    if unreadable(crawl._pages)[1] and not (crawl.options["check_groups"] or crawl.max_list):
        return (
            "Some groups cannot be read, and the earlier version that made this crawl counted "
            "their members for too little. Start a new crawl."
        )
    return None


def _have_met(known: Known, starts: Array) -> bool:
    """Listing the same node is enough, unless that one cannot be read."""
    pages, edges = known.driver.pages, slice(known.driver.meter["edges"])
    passable, ends = (
        pages.nodes["status"] <= codes.EXPLORED,
        (pages.sources[edges], pages.targets[edges]),
    )
    usable = passable[ends[0]] & passable[ends[1]]
    labels = component_labels(known.count, ends[0][usable], ends[1][usable])
    return len(set(labels[starts].tolist())) == 1
