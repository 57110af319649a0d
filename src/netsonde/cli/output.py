"""Results go to standard output, and notes to standard error."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


def plain(text: object) -> str:
    """Text from a file or a profile, with whatever could steer a terminal spelt out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def note(text: str) -> None:
    print(*map(plain, text.split("\n")), sep="\n", file=sys.stderr)


class Notes(logging.Handler):
    """The handler that prints log records as notes.

    Looks up standard error anew each time, since a progress bar replaces it.
    """

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


class _Lossy:
    """A stream that, once a write has failed and `may_drop` allows it, discards its text."""

    def __init__(self, stream: TextIO, may_drop: Callable[[], object]) -> None:
        self._stream, self._may_drop = stream, may_drop

    def write(self, text: str) -> int:
        with self._dropping():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._dropping():
            self._stream.flush()

    @contextmanager
    def _dropping(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            if not self._may_drop():
                raise
            # Or the text in its buffer would fail again at exit, and change the status.
            with open(os.devnull, "w") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def outliving_readers(signals: Sequence[int]) -> Iterator[None]:
    """Keep a closed terminal or pipe from failing a note, or any output after a signal."""
    out = sys.stdout and _Lossy(sys.stdout, lambda: signals)
    notes = sys.stderr and _Lossy(sys.stderr, lambda: True)
    with redirect_stdout(out), redirect_stderr(notes):
        try:
            yield
        finally:
            if signals and out:
                out.flush()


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
