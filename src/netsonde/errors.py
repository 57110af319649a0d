"""Every error the package raises on purpose."""


class NetsondeError(Exception):
    """The root of all netsonde's errors."""


class InputError(NetsondeError, ValueError):
    """An argument or a file is wrong, and the user can put it right."""


class CrawlError(NetsondeError):
    """A crawl cannot go on for now. The calls already made are not lost."""

    crawl: object = None
    """The `Crawl` as far as it got."""
    store: object = None
    """The path of its store, if it has one to resume from."""


class SourceError(CrawlError):
    """The source of pages failed, or sent something that makes no sense."""


class StoreError(CrawlError):
    """A store cannot be written or read."""
