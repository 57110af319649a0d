"""What a crawl's pages showed of groups."""

import numpy as np
import polars as pl

from netsonde.pages import codes
from netsonde.pages.arrays import Pages


def memberships_seen(pages: Pages) -> pl.DataFrame:
    """The indices of each `user` and `group`, once, in the order they were first shown."""
    calls = pages.calls[: pages.counters["calls"]]
    calls = calls[(calls["kind"] == codes.LIST) & (calls["side"] >= codes.GROUPS)]
    sizes = calls["size"].astype(np.int64)
    slots = np.arange(sizes.sum()) + (calls["start"] - (sizes.cumsum() - sizes)).repeat(sizes)
    owners, entries = calls["node"].repeat(sizes), pages.slots[slots]
    of_users = (calls["side"] == codes.GROUPS).repeat(sizes)
    ends = np.where(of_users, owners, entries), np.where(of_users, entries, owners)
    return pl.DataFrame(ends, schema=["user", "group"], orient="col").unique(maintain_order=True)
