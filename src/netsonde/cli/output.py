"""Results go to standard output, and notes to standard error."""

import json
import logging
import sys
from collections.abc import Iterable, Mapping, Sequence


def plain(text: object) -> str:
    """Text from a file or a profile, with whatever could steer a terminal spelt out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def note(text: str) -> None:
    print(*map(plain, text.split("\n")), sep="\n", file=sys.stderr)


class Notes(logging.Handler):
    """Looks up standard error anew each time, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def print_json(result: Mapping[str, object]) -> None:
    print(json.dumps(result, default=str))


def print_facts(facts: Mapping[str, object]) -> None:
    """One line a fact, leaving out those that are empty."""
    print_table([(name, str(value)) for name, value in facts.items() if value], left=2)


def print_table(rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """The first `left` columns are aligned left, and the rest right."""
    cells = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(padded).rstrip())


def some_of(names: Sequence[object], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more
