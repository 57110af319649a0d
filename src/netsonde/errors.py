"""Every error the package raises on purpose."""


class NetsondeError(Exception):
    """The root of all netsonde's errors."""

    crawl: object = None
    """If it ended a crawl that costs calls: the `Crawl` as far as it got."""
    store: object = None
    """The path of that crawl's store, if it has one to resume from."""


class InputError(NetsondeError, ValueError):
    """An argument or a file is wrong, and the user can put it right."""


class SourceError(NetsondeError):
    """The source of pages failed, or sent something that makes no sense."""


class StoreError(NetsondeError):
    """A store cannot be written or read."""


def keep_with(error: Exception, crawl: object) -> None:
    """Whatever went wrong, the calls that were spent are not lost."""
    error.crawl = crawl  # type: ignore[attr-defined]
    if not isinstance(error, NetsondeError):
        error.add_note("The crawl so far is this error's attribute `crawl`.")
