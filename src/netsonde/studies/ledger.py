"""The finished tasks of a study, kept so that it can go on after any interruption."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from netsonde.errors import InputError, StoreError

_FILE = "progress.db"
_RESULTS = (
    *("results.parquet", "ranks.csv", "ranks-by.csv", "nmse.csv", "timing.csv", "index.html"),
    *(f"study-figures/{name}.png" for name in ("by-*", "experiment-*", "ranks", "timing")),
)


class Ledger:
    """Rows by a digest of all that they depend on, so an edited study redoes only what changed."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL;"
            "CREATE TABLE IF NOT EXISTS tasks (key TEXT PRIMARY KEY, rows TEXT NOT NULL)"
        )

    def keys(self) -> set[str]:
        return {key for (key,) in self._database.execute("SELECT key FROM tasks")}

    def add(self, done: dict[str, Any]) -> None:
        with self._database:
            rows = [(key, json.dumps(value)) for key, value in done.items()]
            self._database.executemany("INSERT OR REPLACE INTO tasks VALUES (?, ?)", rows)

    def get(self, key: str) -> Any:
        return json.loads(
            self._database.execute("SELECT rows FROM tasks WHERE key = ?", [key]).fetchone()[0]
        )


def check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the results.")
    if not (folder / _FILE).exists() and (others := _results_in(folder)):
        raise InputError(
            f"{folder} has a {others[0].name} that no study made. Name another folder."
        )


def clear_results(folder: Path) -> None:
    """Delete the result files, since those of another study would look current."""
    for file in _results_in(folder):
        file.unlink()


def _results_in(folder: Path) -> list[Path]:
    return [file for pattern in _RESULTS for file in folder.glob(pattern)]


@contextmanager
def ledger_in(folder: Path) -> Iterator[Ledger]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(folder / f"{_FILE}-lock", timeout=1),
            closing(sqlite3.connect(folder / _FILE)) as database,
        ):
            yield Ledger(database)
    except Timeout:
        raise InputError(f"Another study is writing to {folder}.") from None
    except sqlite3.Error as error:
        raise StoreError(f"Cannot use {folder / _FILE}: {error}.") from error
