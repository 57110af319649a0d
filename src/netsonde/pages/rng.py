"""Random numbers for kernels: SplitMix64, whose whole state is one word among the counters."""

import numpy as np

from netsonde.compiled import inline
from netsonde.pages.arrays import Record

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def splitmix64(word: np.uint64) -> np.uint64:
    """A one-to-one hash in which every output bit depends on every input bit."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def fraction(word: np.uint64) -> float:
    """A word's leading bits as a number in [0, 1)."""
    return float(np.int64(word >> np.uint64(11))) * 2.0**-53


@inline
def uniform(counters: Record) -> float:
    counters.random += GOLDEN
    return fraction(splitmix64(counters.random))


@inline
def randint(counters: Record, limit: int) -> int:
    """An integer in [0, limit)."""
    return int(uniform(counters) * limit)


@inline
def happens(counters: Record, probability: float) -> bool:
    """True with that probability. A certain outcome uses up no draw."""
    return probability >= 1 or (probability > 0 and uniform(counters) < probability)
