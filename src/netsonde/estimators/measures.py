"""What can be measured of a pair of nodes."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from netsonde.errors import InputError
from netsonde.estimators.lists import Lists, in_common, times_listed
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.estimators.samples import Measure
from netsonde.pages.buffer import Array


def distance(known: ObservedGraph, pairs: str) -> Measure:
    """The length of a shortest path between each pair.

    Direction is ignored. Nodes with a common neighbour are one or two steps apart.
    """
    if pairs == "all":
        return Measure("distance")
    return Measure("distance", lambda u, v: 2 - times_listed(known.neighbors, u, v))


def overlap(lists: Lists) -> Measure:
    return Measure("overlap", partial(in_common, lists), shared=lists)


def likeness(labels: Array) -> Measure:
    return Measure("likeness", lambda u, v: labels[u] == labels[v], labels=labels)


def own(known: ObservedGraph, function: Callable[..., object]) -> Measure:
    if reads_network(function):
        return Measure(name_of(function), function=function, is_own=True)
    return Measure(name_of(function), partial(evaluated, known, function), is_own=True)


def name_of(function: Callable[..., object]) -> str:
    name = getattr(function, "__name__", type(function).__name__)
    return f"{name}()"


def reads_network(function: Callable[..., object]) -> bool:
    """Whether it needs a third argument."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return False
    for arguments in 2, 3:
        try:
            signature.bind(*range(arguments))
        except TypeError:
            continue
        return arguments == 3
    raise InputError(
        "A function of a pair takes two ids, and the network as a third if it needs it."
    )


def evaluated(
    known: ObservedGraph, function: Callable[..., object], firsts: Array, seconds: Array
) -> Array:
    return as_numbers(list(map(function, known.ids(firsts), known.ids(seconds))))


def as_numbers(values: Sequence[Any]) -> Array:
    """The values as floats, with NaN for None."""
    kinds = set(map(type, values))
    for kind in kinds - {type(None), np.bool_}:
        if not issubclass(kind, Real):
            raise InputError(
                f"A function of a pair must give a number or None, not a {kind.__name__}."
            )
    array = np.array(values, float if type(None) in kinds else None)
    array = array.astype(float) if array.dtype == object else array
    if np.isinf(array).any():
        raise InputError("The function gave an infinite value. Give None to leave a pair out.")
    return array.astype(np.int64) if array.dtype.kind in "iu" else array
