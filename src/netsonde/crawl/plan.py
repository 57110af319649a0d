"""A crawl's settings, checked: everything but its source and its starts."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from netsonde import checks
from netsonde.crawl.pair_sampling import PairPlan
from netsonde.designs.base import Design
from netsonde.designs.walks import UserWalkDesign
from netsonde.errors import InputError
from netsonde.pages.budget import Budget
from netsonde.sources.base import SessionConfig, Source
from netsonde.sources.scope import Scope, Within
from netsonde.strategies import registry
from netsonde.strategies.base import Strategy, UserStrategy

Method = str | Callable[..., object]
DIRECTIONS = {"both": range(2), "out": range(1), "in": range(1, 2)}


@dataclass
class Plan:
    method: str
    options: dict[str, Any]
    """The method's, with defaults filled in."""
    seed: int
    budget: Budget
    max_list: int | None
    direction: str
    within: Within | None = None
    pair_plan: PairPlan | None = None
    enough: Callable[[Any], bool] | None = None
    profiles: bool = False
    """Whether it looks up the profile of each node whose lists it reads."""
    strategy: Strategy = dataclasses.field(default_factory=Strategy)
    function: Callable[..., object] | None = None
    """The user's own strategy."""
    design: Design | None = None

    def __post_init__(self) -> None:
        self.seed = checks.whole_number("seed", self.seed, most=2**128)
        checks.one_of("direction", self.direction, DIRECTIONS)
        if self.max_list is not None:
            self.max_list = checks.whole_number("max_list", self.max_list, 1)

    def take(self, method: Method, source: Source) -> None:
        """Set up the method, and refuse one that cannot run with these options on this source."""
        self.function = registry.user_function(method)
        try:
            if self.function is None:
                self.strategy = registry.built_in(str(method), self.options)
                self.strategy.prepare(source, self.budget)
                self.options = dataclasses.asdict(self.strategy)
            else:
                _check_signature(self.function, self.options)
                self.strategy = UserStrategy(bool(registry.stationary_of(self.function)))
            self.design = design_of(method, self.options)
        except InputError as error:
            raise InputError(f"Cannot sample with {self.method}: {error}") from None

    def objection(self, directed: bool) -> str | None:
        return objection_to(self.design, self.method, directed and self.direction != "both")

    def config(self, source: Source, segment: int = 0) -> SessionConfig:
        # The strategy's draws and the source's are apart, so the source cannot change its choices.
        rng = np.random.default_rng([self.seed, segment] if segment else self.seed)
        strategy_seed, user_seed = rng.integers(0, 2**63, 2).tolist()
        return SessionConfig(
            rng,
            strategy_seed,
            user_seed,
            DIRECTIONS[self.direction if source.directed else "out"],
            self.budget,
            self.max_list,
            self.strategy.whole_lists_only,
            None if self.within is None else Scope(self.within),
            self.strategy.draw_plan(),
            self.strategy.check_weights,
            self.strategy.uses_groups,
        )


def design_of(method: Method, options: Mapping[str, Any]) -> Design | None:
    """A method's design. Options that it does not have are ignored."""
    if function := registry.user_function(method):
        return user_design(registry.stationary_of(function))
    kind = registry.built_in_class(str(method))
    names = {field.name for field in dataclasses.fields(kind)}
    return kind(**{name: options[name] for name in names & options.keys()}).design()


def user_design(stationary: str | None) -> Design | None:
    return UserWalkDesign("a random walk of our own", stationary=stationary) if stationary else None


def objection_to(design: Design | None, name: str, one_direction: bool) -> str | None:
    """Why a method's visit probabilities are unknown, if they are."""
    return (
        design.objection(one_direction) if design else f"{name} visits nodes with unknown chances"
    )


def name_of(method: Method) -> str:
    return method if isinstance(method, str) else getattr(method, "__name__", repr(method))


def _check_signature(function: Callable[..., object], options: dict[str, Any]) -> None:
    try:
        inspect.signature(function).bind(None, **options)
    except TypeError as error:
        raise InputError(f"it must take a Crawler and then its options ({error}).") from None
