import gc

import numpy as np
import polars as pl

from netsonde.memory import Block

SIZE = 100_000


def test_memory_that_is_used_again_comes_zeroed():
    for _ in range(10):
        array = Block().zeros(SIZE, np.int64)
        assert not array.any()
        array.fill(7)


def test_memory_is_not_used_again_while_a_view_or_a_column_holds_it():
    view, column = Block().zeros(SIZE, np.int64)[5:].view(np.uint64), Block().zeros(SIZE, np.int64)
    column = pl.Series(column).slice(1)
    gc.collect()
    others = [Block().empty(SIZE, np.int64) for _ in range(10)]
    for other in others:
        other.fill(7)
    assert not view.any()
    assert column.max() == 0


def test_arrays_of_a_block_do_not_overlap():
    block = Block()
    arrays = [block.zeros(size, np.uint8) for size in (70_001, 40 << 20, 20 << 20, 60 << 20, 9)]
    for number, array in enumerate(arrays):
        array.fill(number)
    assert [(array.min(), array.max()) for array in arrays] == [(n, n) for n in range(5)]
