"""Limits on input, so that a small damaged file cannot fill the memory."""

from netsonde.errors import InputError

LINE_BYTES = 16 * 2**20
COLUMNS = 20_000
DECLARED_NODES = 100_000_000
PAJEK_NODES = 10_000_000
UNPACKED_BYTES = 256 * 2**20
"""Any compressed file may unpack to this much; beyond it, `EXPANSION` applies."""
EXPANSION = 200
NESTING = 200


def check_declared(what: str, number: int, limit: int, place: str = "") -> None:
    if number > limit:
        raise InputError(f"{place}{number:,} {what} are declared, and the limit is {limit:,}.")
