"""The settings of a store. Their names are those on disk, so none can be renamed."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import Meta

Count = Annotated[int, Meta(ge=0, lt=2**31)]
Seconds = Annotated[float, Meta(ge=0, lt=1e15)]


class PairSettings(TypedDict):
    pairs: Literal["all", "one_hop", "two_hop"]
    measure: str | None
    spacing: int


class Settings(TypedDict):
    source: dict[str, Any]
    api: dict[str, Any]
    budget: dict[str, Any]
    method: str
    options: dict[str, Any]
    seed: int
    max_list: Annotated[int, Meta(ge=1)] | None
    direction: Literal["both", "out", "in"]
    within: dict[str, Any] | list[str] | None
    directed: bool
    live: bool
    own_method: bool
    own_within: bool
    whole_lists_only: bool
    start: list[str | int] | None
    start_attributes: list[dict[str, Any]]
    starts: list[str | int]
    stop_reason: str | None
    pseudonym_key: str
    netsonde: str
    created_at: float
    inode: int
    spent: NotRequired[tuple[Seconds, Count, Count]]
    """Seconds, failures and extra calls."""
    follow_up: NotRequired[PairSettings | None]
    holds: NotRequired[dict[str, float]]
    """By host: until when it must be left alone."""
    groups: NotRequired[bool]
    profiles: NotRequired[bool]
    stationary: NotRequired[Literal["degree", "uniform"] | None]
