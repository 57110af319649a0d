"""How many steps a random walk needs to forget its start."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, eigsh

from netsonde import checks
from netsonde.crawl.whole_graph import read_whole
from netsonde.errors import InputError
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.graph.convert import as_graph
from netsonde.graph.summary import is_bipartite
from netsonde.pages.buffer import Array
from netsonde.sources.simulator import simulate

_MOST_WORK = 10**10  # entries visited while following a start
_DENSE = 200


@dataclass(frozen=True)
class Mixing:
    """A walk's mixing times, in steps. They are infinite for one that never settles."""

    modulus: float
    """The largest absolute eigenvalue of the walk, apart from 1."""
    relaxation: float
    """1 / (1 - modulus)."""
    low: float
    high: float
    """Bounds on the mixing time from the worst start."""
    steps: float | None
    """With a start: the first step at which the total variation distance is within `epsilon`."""
    num_nodes: int
    """The size of the component described."""


def mixing_time(
    graph: object, start: object = None, *, epsilon: float = 0.25, lazy: bool = False
) -> Mixing:
    """The mixing time of `rw`, in the start's component or else the largest.

    Args:
        epsilon: How close to its long-run distribution the walk must be, in total variation.
        lazy: Describe a walk that stays put half the time, which mixes on bipartite graphs too.
    """
    graph = as_graph(graph)
    if not 0 < checks.share("epsilon", epsilon) < 0.5:
        raise InputError(f"epsilon must lie between 0 and 0.5, not {epsilon}.")
    known = ObservedGraph(read_whole(simulate(graph)))
    origin = None if start is None else graph.row_of(start)
    labels = known.components
    inside = labels == (np.bincount(labels).argmax() if origin is None else labels[origin])
    if inside.sum() < 2:
        raise InputError("A walk cannot move here: the component has no edge.")
    lists = known.lists.matrix()[inside][:, inside]
    degrees = lists.sum(axis=1)
    if checks.flag("lazy", lazy):
        lists = csr_array((lists + diags_array(degrees)) / 2)
    shares = degrees / degrees.sum()
    modulus = _modulus(lists, degrees)
    relaxation = 1 / (1 - modulus) if modulus < 1 else math.inf
    steps = None
    if origin is not None:
        steps = math.inf if modulus == 1 else _steps(lists, degrees, inside[:origin].sum(), epsilon)
    low = (relaxation - 1) * math.log(1 / (2 * epsilon))
    high = relaxation * math.log(1 / (epsilon * shares.min()))
    return Mixing(modulus, relaxation, low, high, steps, len(degrees))


def _modulus(lists: csr_array[np.float64], degrees: Array) -> float:
    """The second largest eigenvalue modulus, from the walk's symmetric form."""
    if is_bipartite(lists):
        return 1.0
    scale = diags_array(degrees**-0.5)
    walk, top = scale @ lists @ scale, np.sqrt(degrees / degrees.sum())
    if len(top) <= _DENSE:
        return float(np.abs(np.linalg.eigvalsh(walk.toarray() - np.outer(top, top))).max())
    rest = LinearOperator(walk.shape, lambda x: walk @ x - top * (top @ x), dtype=float)
    first = np.random.default_rng(0).normal(size=len(top))
    return float(abs(eigsh(rest, 1, v0=first, ncv=64, tol=1e-9, return_eigenvectors=False)[0]))


def _steps(lists: csr_array[np.float64], degrees: Array, origin: int, epsilon: float) -> int:
    chances, shares = np.zeros(len(degrees)), degrees / degrees.sum()
    chances[origin] = 1
    most = _MOST_WORK // (lists.nnz + 2000)
    for step in range(most):
        if np.abs(chances - shares).sum() / 2 <= epsilon:
            return step
        chances = np.asarray(lists @ (chances / degrees))
    raise InputError(
        f"The walk has not mixed after {most:,} steps. Without a start, it is bounded."
    )
