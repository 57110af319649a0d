"""A paragraph that says how a crawl and its estimates were made."""

from netsonde.crawl.result import Crawl
from netsonde.estimators.known import Known
from netsonde.estimators.populations import opt_outs
from netsonde.estimators.result import Estimate
from netsonde.version import __version__

_COSCIA = "Coscia, M. Noise Corrected Sampling of Online Social Networks."
_TOWSLEY = (
    "Towsley, D., with Wang, P., Lui, J., Zhou, J. and Guan, X. Sampling Large Graphs: "
    "Algorithms and Applications. Talk slides, University of Massachusetts Amherst."
)
_METHODS = {
    "frugal": (
        "a non-backtracking random walk that reads only the pages it needs and, on reaching a "
        "node visited long before, goes on from a random such node"
    ),
    "rw": "a random walk",
    "nbrw": "a non-backtracking random walk",
    "cnrw": "a circulated-neighbours random walk",
    "mhrw": "a Metropolis-Hastings random walk",
    "mrw": "frontier sampling",
    "nrw": "a neighbourhood random walk",
    **dict.fromkeys(["psrw", "mss"], "a random walk on connected subgraphs"),
    "vsa": "visiting the members of random groups",
    "rwt_vsa": "a random walk that jumps to members of random groups",
    "rwt_rwa": "a random walk that changes places with a second walk through groups",
    "uvs": "uniform sampling of nodes",
    "nc": "noise-corrected sampling",
    "bfs": "breadth-first search",
    "dfs": "depth-first search",
}


def methods_text(crawl: Crawl, source: str, degrees: Estimate | None) -> list[str]:
    """The paragraph, and then its references."""
    settings = "".join(f", {name} = {value}" for name, value in crawl.options.items() if value)
    text = (
        f"We crawled {source} with netsonde {__version__}, by "
        f"{_METHODS.get(crawl.method, 'the method')} "
        f"({crawl.method}{settings}, seed {crawl.seed}). The crawl made {crawl.calls:,} calls and "
        f"saw {crawl.num_nodes:,} nodes and {crawl.num_edges:,} edges."
    )
    if crawl._driver.source.live and crawl.fetched_at is not None and crawl.calls:
        first, last = crawl.fetched_at.dt.date()[[0, -1]]
        text += f" The data are of {first}{f' to {last}' * (last != first)}."
    if crawl.graph.directed:
        lists = (
            "outgoing and incoming"
            if crawl.direction == "both"
            else {"out": "outgoing", "in": "incoming"}[crawl.direction]
        )
        text += f" It read {lists} ties."
    if crawl.max_list:
        text += f" No list was read past {crawl.max_list:,} entries."
    if opted_out := opt_outs(Known(crawl._driver)):
        text += f" Accounts that had opted out ({opted_out}) were left out of the sample"
        counted = ", and count without identity in their neighbours' degrees."
        text += "." if crawl._driver.feed.omits_opted_out else counted
    if degrees is None:
        text += (
            " This method favours some nodes by unknown amounts (Coscia), so figures describe "
            "the sample alone."
        )
        return [text, _COSCIA]
    text += f" Figures describe {degrees.population}."
    if degrees.exact:
        return [f"{text} All of these were read, so the figures are exact."]
    text += (
        " Each observation was weighted by the inverse of its chance of being made (Towsley et "
        "al.)."
    )
    if crawl.method == "frugal":
        text += (
            " Neighbours whose degrees the API stated counted as observations; otherwise weights "
            "were calibrated to the entries on the pages read."
        )
    if degrees.samples < crawl.steps:
        text += (
            f" The first {crawl.steps - degrees.samples:,} of {crawl.steps:,} steps were "
            "discarded as burn-in, and the variance was estimated from the slowest cosine "
            "components of the rest, to allow for autocorrelation."
        )
    text += (
        " The 95% intervals are Clopper-Pearson intervals at the effective sample size for "
        "shares, and Student intervals corrected for skew for other figures."
    )
    return [text, _TOWSLEY]
