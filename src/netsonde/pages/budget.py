"""How much a crawl may spend."""

from dataclasses import dataclass

from netsonde import checks
from netsonde.errors import InputError
from netsonde.pages.api import Api

UNLIMITED = 2**62
MAX_STEPS = 100_000_000  # a trace of this length takes 800 MB
MAX_FREE_STEPS = 5_000_000
# With n nodes drawn so far, one more would be missed in 40 n draws with probability e^-40.
DRAWS_PER_NODE = 40


@dataclass(frozen=True)
class Budget:
    """Limits on a crawl. The first one reached stops it, and none is ever exceeded."""

    seconds: float | None = None
    calls: int | None = None
    nodes: int | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if self.seconds is not None:
            object.__setattr__(self, "seconds", checks.amount("seconds", self.seconds))
        for name, most in ("calls", UNLIMITED), ("nodes", UNLIMITED), ("steps", MAX_STEPS):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, checks.whole_number(name, value, most=most))
        if self.steps == 0:
            raise InputError("steps must be at least 1.")

    def max_calls(self, api: Api, live: bool = False) -> int:
        """The limit on calls, and on a virtual clock that on seconds too, as a number of calls."""
        by_time = UNLIMITED if self.seconds is None or live else api.calls_within(self.seconds)
        return min(by_time, UNLIMITED if self.calls is None else self.calls, UNLIMITED)

    @property
    def max_explored(self) -> int:
        return UNLIMITED if self.nodes is None else self.nodes
