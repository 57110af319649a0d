"""A source made of a user's function."""

from collections.abc import Callable
from dataclasses import dataclass

from netsonde import checks
from netsonde.errors import InputError, SourceError
from netsonde.pages.api import Api
from netsonde.pages.messages import Page, Request
from netsonde.sources.base import Connection, SessionConfig, Source
from netsonde.sources.presets import as_api


def from_function(
    fetch: Callable[[Request], Page],
    api: Api | str | None = None,
    directed: bool = False,
    groups: bool = False,
) -> "FunctionSource":
    """Crawl whatever `fetch` can reach.

    Args:
        fetch: Answers a `Request` with a `Page`. It is never asked for a page twice in a crawl.
        api: What its pages reveal, and how long a call counts for. Time is virtual.
        directed: Whether each node has an `in` list as well as an `out` list.
        groups: Whether it also answers for a user's `groups` and a group's `members`.
    """
    if not callable(fetch):
        raise InputError(f"fetch must be a function from a Request to a Page, not {fetch!r}.")
    rules = Api() if api is None else as_api(api)
    return FunctionSource(fetch, rules, bool(directed), checks.flag("groups", groups))


@dataclass(eq=False)
class FunctionSource(Source):
    """Made by `from_function`."""

    fetch: Callable[[Request], Page]
    api: Api
    directed: bool
    has_groups: bool = False

    def connection(self, config: SessionConfig) -> Connection:
        return _FunctionConnection(self.fetch)


@dataclass
class _FunctionConnection(Connection):
    function: Callable[[Request], Page]
    exact_ids = False

    def fetch(self, request: Request) -> Page:
        try:
            return self.function(request)
        except Exception as error:
            raise SourceError(f"The function failed on {request}: {error!r}") from error
