"""What is asked of a source, and what it answers."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Attributes: TypeAlias = Mapping[str, Any]
Degree: TypeAlias = int | tuple[int, int] | None

SIDES = ("out", "in")
LISTS = (*SIDES, "groups", "members")


@dataclass(frozen=True, slots=True)
class Request:
    """One call to a source."""

    kind: Literal["list", "lookup", "random"]
    nodes: tuple[Any, ...] = ()
    """The owner of the list, or the nodes to look up."""
    which: str = "out"
    """The list: `out`, or if directed also `in`; a user's `groups`, or a group's `members`.

    A random call with `groups` asks for a group.
    """
    page: int = 0
    """The page's number, from 0."""
    cursor: Any = field(default=None, compare=False)
    """The `next_cursor` of the page before, or None on a first page."""

    @property
    def node(self) -> Any:
        """The owner of the list."""
        return self.nodes[0]


@dataclass(frozen=True, slots=True)
class Page:
    """The answer to a `Request`.

    `degrees` and `attributes` are either in the order of `neighbors` or keyed by id. Keyed by
    id, `attributes` may describe the list's owner too.
    """

    neighbors: Sequence[Hashable] = ()
    """The ids on this page, the nodes a look-up found, or the one random node."""
    next_cursor: Any = None
    """Anything but None if the list goes on."""
    weights: Sequence[float] | None = None
    total: int | None = None
    """The length of the whole list."""
    degrees: Sequence[Degree] | Mapping[Any, Degree] | None = None
    """The counts on the profiles; pairs of (out, in) on a directed source."""
    attributes: Sequence[Attributes | None] | Mapping[Any, Attributes | None] | None = None
    status: str = "ok"
    """`ok`, or why there is no list: `private`, `hidden`, `gone`, `opted_out` or `unreachable`.

    `incomplete` gives up on the rest of a list.
    """
    edge_attributes: Sequence[Attributes | None] | None = None
    last: bool | None = None
    """Whether the list ends here. Only a full page by offset, without `total`, needs to say."""
    opted_out: Collection[Hashable] = ()
    """Accounts left off the page because they asked for that. They count, without identity."""
