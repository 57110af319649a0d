"""Parquet tables."""

import polars as pl

from netsonde.errors import InputError

MAGIC = b"PAR1"


def read_table(data: bytes) -> pl.DataFrame:
    try:
        table = pl.read_parquet(data)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"It cannot be read as Parquet: {error}") from None
    # pandas stores its row index under this name.
    return table.drop("__index_level_0__", strict=False)
