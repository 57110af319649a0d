"""Checking a `Page` from outside, and putting it in one standard form."""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from netsonde.errors import SourceError
from netsonde.pages import codes
from netsonde.pages.buffer import Array
from netsonde.pages.messages import SIDES, Attributes, Page, Request
from netsonde.sources.entries import Anonym, GroupId

_STATUSES = {"ok": codes.OPEN} | {
    name: codes.STATUS_NAMES.index(name)
    for name in ("hidden", "private", "gone", "opted_out", "unreachable", "incomplete")
}
_MOST_COUNT = 2**31 - 1
OptOuts: TypeAlias = Callable[[Iterable[Any]], set[Any]]
"""Gives those of some ids that are known to have opted out."""


@dataclass(slots=True)
class CheckedPage:
    """A page without self-loops, with degrees and attributes keyed by id."""

    neighbors: list[Any] = field(default_factory=list)
    next_cursor: Any = None
    weights: Array | None = None
    total: int | None = None
    degrees: dict[Any, tuple[int, int]] = field(default_factory=dict)
    attributes: dict[Any, Attributes] = field(default_factory=dict)
    status: int = codes.OPEN
    edge_attributes: list[Attributes | None] = field(default_factory=list)
    opted_out: set[Any] = field(default_factory=set)
    last: bool | None = True
    listed: int = 0
    """How many entries the page had, a self-loop and those that opted out included."""

    def add_anonyms(self, anonyms: list[Anonym]) -> None:
        """Add stand-ins for those who opted out, at the end of the page."""
        self.neighbors += anonyms
        if self.weights is not None:
            self.weights = np.append(self.weights, np.ones(len(anonyms)))
        if self.edge_attributes:
            self.edge_attributes += [None] * len(anonyms)


def checked(
    request: Request, page: Page, twins: Mapping[Any, Any], opted_out_among: OptOuts
) -> CheckedPage:
    """The page in its standard form, without those who opted out.

    One server may show an account that another has shown to have opted out.
    """
    try:
        of_groups = request.which == "groups"
        reply = _standard(request, page, {} if of_groups else twins, opted_out_among)
        return reply if request.which in SIDES else _of_affiliations(request, reply)
    except Exception as error:
        raise SourceError(f"The answer to {request} cannot be used: {error}.") from error


def _of_affiliations(request: Request, reply: CheckedPage) -> CheckedPage:
    """A checked page of groups or members.

    Of all that such a page says beside its list, only the members' attributes are kept.
    """
    if request.which == "groups":
        reply.neighbors, reply.attributes = list(map(GroupId, reply.neighbors)), {}
    described = [node for node in reply.neighbors if node in reply.attributes]
    attributes = {node: reply.attributes[node] for node in described}
    return replace(reply, weights=None, edge_attributes=[], attributes=attributes)


def _standard(
    request: Request, page: Page, twins: Mapping[Any, Any], earlier: OptOuts
) -> CheckedPage:
    if not isinstance(page, Page):
        raise TypeError(f"it is a {type(page).__name__}, not a netsonde.Page")
    if page.status not in _STATUSES:
        raise ValueError(f"its status {page.status!r} is none of {', '.join(_STATUSES)}")
    if isinstance(page.neighbors, str):
        raise TypeError("its neighbors are one string, not a list of ids")
    neighbors = (
        [twins.get(node, node) for node in page.neighbors] if twins else list(page.neighbors)
    )
    distinct = set(neighbors)
    if None in distinct:
        raise ValueError("one of its neighbors is None")
    if request.kind == "random" and len(neighbors) != 1:
        raise ValueError("its neighbors must be exactly one node")

    subjects = list(request.nodes) if request.kind == "lookup" and not neighbors else neighbors
    degrees = _by_id("degrees", page.degrees, subjects)
    attributes = _by_id("attributes", page.attributes, subjects)
    for twin in twins:
        for stated in degrees, attributes:
            if twin in stated:
                stated[twins[twin]] = stated.pop(twin)
    if not all(issubclass(kind, Mapping) for kind in set(map(type, attributes.values()))):
        raise TypeError("its attributes must hold one dict a node, in order or keyed by id")
    given = request.nodes if page.status == "opted_out" else page.opted_out
    opted_out = {twins.get(node, node) for node in given}
    listed = len(neighbors) + len(opted_out - distinct)
    opted_out |= earlier(attributes.keys() | distinct if request.which in SIDES else attributes)
    for node in opted_out:
        attributes.pop(node, None)
    if page.status != "ok":
        return CheckedPage(
            attributes=attributes, status=_STATUSES[page.status], opted_out=opted_out
        )

    reply = CheckedPage(
        neighbors,
        page.next_cursor,
        total=None if page.total is None else _count(page.total),
        degrees={node: pair for node, degree in degrees.items() if (pair := _counts(degree))},
        attributes=attributes,
        opted_out=opted_out,
        last=page.last,
        listed=listed,
    )
    if page.weights is not None:
        reply.weights = np.array(_in_step("weights", page.weights, neighbors), dtype=float)
        if not np.isfinite(reply.weights).all():
            raise ValueError("one of its weights is missing or infinite")
    if page.edge_attributes is not None:
        reply.edge_attributes = _in_step("edge_attributes", page.edge_attributes, neighbors)
        if not all(isinstance(values, Mapping | None) for values in reply.edge_attributes):
            raise TypeError("its edge_attributes must hold one dict a neighbour")
    social = request.kind == "list" and request.which in SIDES
    if social and (dropped := distinct & {request.node, *opted_out}):
        others = [entry for entry, node in enumerate(neighbors) if node not in dropped]
        reply.neighbors = [neighbors[entry] for entry in others]
        reply.weights = None if reply.weights is None else reply.weights[others]
        if reply.edge_attributes:
            reply.edge_attributes = [reply.edge_attributes[entry] for entry in others]
    return reply


def _in_step(name: str, values: Iterable[Any], nodes: list[Any]) -> list[Any]:
    listed = list(values)
    if len(listed) != len(nodes):
        raise ValueError(f"it has {len(listed)} {name} for {len(nodes)} nodes")
    return listed


def _by_id(name: str, values: Iterable[Any] | None, nodes: list[Any]) -> dict[Any, Any]:
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        values = dict(zip(nodes, _in_step(name, values, nodes), strict=True))
    return {node: value for node, value in values.items() if value is not None}


def _counts(degree: Any) -> tuple[int, int] | None:
    """A node's counts, or None if one is negative, which says that it is hidden."""
    out, inward = degree if isinstance(degree, tuple | list | np.ndarray) else (degree, 0)
    if type(out) is type(inward) is int and 0 <= out | inward <= _MOST_COUNT:
        return out, inward
    return None if min(out, inward) < 0 else (_count(out), _count(inward))


def _count(value: Any) -> int:
    count = operator.index(value)
    if not 0 <= count <= _MOST_COUNT:
        raise ValueError(f"{count} is no length of a list")
    return count
