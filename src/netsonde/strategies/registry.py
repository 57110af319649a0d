"""The methods by name. Each is imported on first use."""

import dataclasses
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from netsonde import checks
from netsonde.errors import InputError

if TYPE_CHECKING:
    from netsonde.strategies.base import Strategy

Function = TypeVar("Function", bound=Callable[..., object])

CRAWLERS = {
    "nc": "nc.sampler:NoiseCorrected",
    "bfs": "bfs:BreadthFirst",
    "dfs": "dfs:DepthFirst",
    "snowball": "fire:Snowball",
    "ff": "fire:ForestFire",
    "sec": "sec:SampleEdgeCounts",
    "rw": "rw:RandomWalk",
    "mhrw": "metropolis:MetropolisWalk",
    "mrw": "mrw:FrontierWalk",
    "nrs": "nrs:NeighborReservoir",
    "nbrw": "nbrw:NonBacktrackingWalk",
    "cnrw": "cnrw:CirculatedWalk",
    "frugal": "frugal.walk:FrugalWalk",
    "disparity": "scored:Disparity",
    "polya": "scored:Polya",
    "ncn": "scored:NodeNoiseCorrected",
    "auto": "auto:Aimed",
    "nrw": "nrw:NeighborhoodWalk",
    "cnarw": "cnarw:CommonNeighborWalk",
    "lerw": "lerw:LoopErasedWalk",
    "diffusion": "diffusion:Diffusion",
    "diffusion_tree": "diffusion:DiffusionTree",
    "expansion": "expansion:Expansion",
    "spikyball": "spikyball:SpikyBall",
    "psrw": "subgraphs.walk:PairwiseWalk",
    "mss": "subgraphs.walk:SubgraphWalk",
    "mhsrw": "subgraphs.walk:MetropolisSubgraphWalk",
}
RANDOM_ACCESS = {
    "uvs": "drawn:UniformVertices",
    "iwvs": "drawn:WeightedVertices",
    "mhwvs": "metropolis:MetropolisVertices",
    "edge": "drawn:RandomEdges",
    "rdn": "drawn:RandomDegreeNodes",
    "rpn": "drawn:RandomPageRankNodes",
    "ties": "drawn:TotallyInducedEdges",
    "pies": "pies:PartiallyInducedEdges",
    "rwj": "rwj:JumpingWalk",
    "shortest_path": "paths:ShortestPaths",
    "rnn": "incident:NodeNeighbors",
    "rne": "incident:NodeEdges",
    "hne": "incident:HybridNodeEdges",
}
HYBRID = {
    "vsa": "hybrid.vsa:GroupSampling",
    "rwt_vsa": "hybrid.walks:WalkWithDrawnGroups",
    "rwt_rwa": "hybrid.walks:WalkWithWalkedGroups",
}
IN_PYTHON = {"within_hops": "netsonde.strategies.within_hops:breadth_first"}
"""The package's own strategies in plain Python, which a store can resume without being given."""
_BUILT_IN = CRAWLERS | RANDOM_ACCESS | HYBRID | {"frontier": CRAWLERS["mrw"]}
_registered: dict[str, Callable[..., object]] = {}
_stationary: dict[Callable[..., object], str] = {}


def register(name: str, stationary: str | None = None) -> Callable[[Function], Function]:
    """A decorator that lets a strategy written in Python be asked for by name.

    Args:
        stationary: For a walk that visits nodes in proportion to their `degree`, or all alike
            (`uniform`). `estimate` then takes it.
    """
    if stationary is not None:
        checks.one_of("stationary", stationary, ("degree", "uniform"))
    if not isinstance(name, str) or name in _BUILT_IN | IN_PYTHON:
        raise InputError(f"register needs a name that no built-in method has, not {name!r}.")

    def add(function: Function) -> Function:
        _registered[name] = function
        if stationary:
            _stationary[function] = stationary
        return function

    return add


def user_function(method: object) -> Callable[..., object] | None:
    """The user's own strategy, if that is what `method` is or names."""
    if callable(method):
        return method
    method = IN_PYTHON.get(str(method), method)
    if isinstance(method, str) and ":" in method:
        try:
            function: Callable[..., object] = resolve_name(method)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"Cannot load {method!r}: {error}.") from error
        return function
    return _registered.get(checks.one_of("method", method, [*_BUILT_IN, *_registered]))


def stationary_of(function: Callable[..., object]) -> str | None:
    """The stationary distribution that a user's walk was registered with."""
    return next((given for each, given in _stationary.items() if each is function), None)


def built_in_class(name: str) -> "type[Strategy]":
    kind: type[Strategy] = resolve_name(f"netsonde.strategies.{_BUILT_IN[name]}")
    return kind


def built_in(name: str, options: Mapping[str, Any]) -> "Strategy":
    kind = built_in_class(name)
    checks.known_options("it", options, [field.name for field in dataclasses.fields(kind)])
    strategy: Strategy = kind(**options)
    return strategy
