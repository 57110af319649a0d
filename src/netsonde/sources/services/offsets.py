"""Lists that are paged by number, where a stated total can be wrong and entries can shift."""

from collections.abc import Callable
from typing import Any

_ANCHORS = 5


def is_last(entries: int, before: int, page: int, size: int | None, total: int | None) -> bool:
    """Whether a page shows that it ends its list. After a full one, the total may be too low."""
    full = before // page if page else size  # the server may give smaller pages than asked
    return not entries or (before + entries == total and entries < (full or 0))


def anchors(users: list[Any]) -> list[int]:
    """The last ids of a page. There are several, since any of them may leave the list."""
    return [user["id"] for user in users[-_ANCHORS:]]


def skipped(
    users: list[Any], page: int, after: list[int], read: Callable[[int], list[Any]]
) -> list[Any]:
    """The entries that unfollows moved from this page to earlier ones, behind their `anchors`."""
    found: list[Any] = []
    if after and not any(user["id"] in after for user in users):
        for earlier in reversed(range(page)):
            for user in reversed(read(earlier)):
                if user["id"] in after:
                    return found
                found.insert(0, user)
    return found
