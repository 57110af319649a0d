"""What an API offers and charges."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

from netsonde import checks
from netsonde.errors import InputError


@dataclass(frozen=True)
class Api:
    """The rules of an API. By default a whole list takes one call of one second."""

    page_size: int | None = None
    """Neighbours on a full page, or None for lists that are not paged."""
    seconds_per_call: float = 1
    paging: str = "cursor"
    """`cursor`: each page leads to the next. `offset`: any page can be asked for directly."""
    reveals: Collection[str] = ()
    """What a page states: its list's `total`; each neighbour's `degree` or `attributes`."""
    lookup_batch: int = 0
    """How many nodes' degrees and attributes one look-up gives; 0 if there is no such call."""
    random_nodes: bool = False
    """Whether a call can return a node drawn at random."""
    random_groups: bool = False
    """Whether a call can return a group drawn uniformly, if the source has groups."""
    abridged_profiles: bool = False
    """Whether only a look-up gives a node's whole profile, and no list does."""

    def __post_init__(self) -> None:
        reveals = (self.reveals,) if isinstance(self.reveals, str) else tuple(self.reveals)
        for fact in reveals:
            checks.one_of("reveals entry", fact, ("total", "degree", "attributes"))
        checks.one_of("paging", self.paging, ("cursor", "offset"))
        checks.amount("seconds_per_call", self.seconds_per_call)
        for name in "random_nodes", "random_groups", "abridged_profiles":
            checks.flag(name, getattr(self, name))
        batch = checks.whole_number("lookup_batch", self.lookup_batch, most=10**6)
        object.__setattr__(self, "reveals", reveals)
        object.__setattr__(self, "lookup_batch", batch)
        object.__setattr__(self, "abridged_profiles", self.abridged_profiles and batch > 0)
        if self.page_size is not None:
            size = checks.whole_number("page_size", self.page_size, 1, 2**31 - 1)
            object.__setattr__(self, "page_size", size)

    @property
    def lookups_tell_more(self) -> bool:
        """Whether a look-up may give attributes that no page does."""
        on_pages = {"degree", "attributes"} <= set(self.reveals) and not self.abridged_profiles
        return self.lookup_batch > 0 and not on_pages

    def seconds_for(self, calls: int) -> float:
        """How long that many calls take."""
        return float(calls * _decimal(self.seconds_per_call))

    def calls_within(self, seconds: float) -> int:
        """How many calls fit in that time."""
        if not self.seconds_per_call:
            raise InputError("A time budget never runs out when seconds_per_call is 0.")
        return _decimal(seconds) // _decimal(self.seconds_per_call)


def _decimal(number: float) -> Fraction:
    """The number as it was written, so that three calls of 0.1 s fit in 0.3 s."""
    return Fraction(str(float(number)))
