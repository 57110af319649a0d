"""Every error the package raises on purpose."""


class NetsondeError(Exception):
    """The root of all netsonde's errors."""


class InputError(NetsondeError, ValueError):
    """An argument or a file is wrong, and the user can put it right."""


class SourceError(NetsondeError):
    """The source of pages failed, or sent something that makes no sense."""

    crawl: object = None
    """The `Crawl` as far as it got, so that the calls already made are not lost."""
