"""The store: a crawl's settings, pages and trace, in one SQLite file."""

from netsonde.crawl.store.files import check_new, is_running, is_store, with_companions
from netsonde.crawl.store.reading import read, read_settings
from netsonde.crawl.store.schema import FORMAT, Contents, Segment
from netsonde.crawl.store.writing import Store

__all__ = [
    "FORMAT",
    "Contents",
    "Segment",
    "Store",
    "check_new",
    "is_running",
    "is_store",
    "read",
    "read_settings",
    "with_companions",
]
