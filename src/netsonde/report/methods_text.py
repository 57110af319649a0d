"""A paragraph that says how a crawl and its estimates were made."""

from netsonde.crawl.result import Crawl
from netsonde.estimators.populations import opt_outs
from netsonde.estimators.result import Estimate
from netsonde.version import __version__

_COSCIA = "Coscia, M. Noise Corrected Sampling of Online Social Networks."
_WITHOUT_DESIGN = {
    "nc": "noise-corrected sampling",
    "bfs": "breadth-first search",
    "dfs": "depth-first search",
}


def methods_text(crawl: Crawl, source: str, degrees: Estimate | None) -> list[str]:
    """The paragraph, and then its references."""
    settings = "".join(f", {name} = {value}" for name, value in crawl.options.items() if value)
    design = crawl.design
    method = design.description if design else _WITHOUT_DESIGN.get(crawl.method, "the method")
    text = (
        f"We crawled {source} with netsonde {__version__}, by "
        f"{method} "
        f"({crawl.method}{settings}, seed {crawl.seed}). The crawl made {crawl.calls:,} calls and "
        f"saw {crawl.num_nodes:,} nodes and {crawl.num_edges:,} edges."
    )
    if crawl.view.source.live and crawl.fetched_at is not None and crawl.calls:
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
    if opted_out := opt_outs(crawl.view):
        text += f" Accounts that had opted out ({opted_out}) were left out of the sample"
        counted = ", and count without identity in their neighbours' degrees."
        text += "." if crawl.view.session.omits_opted_out else counted
    if degrees is None or design is None:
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
        f"al.).{design.weighting}"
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
    return [text, design.citation]
