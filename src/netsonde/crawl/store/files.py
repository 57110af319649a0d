"""A store's files: recognising them, connecting to them, and explaining what fails."""

import os
import re
import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from netsonde.crawl.store.schema import APPLICATION
from netsonde.errors import InputError, StoreError

SQLITE_ERRORS = sqlite3.Error, UnicodeDecodeError
"""The second comes of an error message that quotes a damaged schema."""
_MARKS = re.compile(rb'first_page INTEGER NOT NULL|pseudonym_key":?"?[0-9a-f]{64}"')


def is_store(path: str | os.PathLike[str]) -> bool:
    """Whether the file is a store, be it sound or damaged."""
    path = Path(path).expanduser()
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    # SQLite is asked first, since closing a plain file drops the locks that it holds on that file
    # in this process. The id is in the main file from the start, so no WAL or journal matters.
    with suppress(*SQLITE_ERRORS), closing(connect(path, "ro&immutable=1")) as database:
        if pragma(database, "application_id") == int.from_bytes(APPLICATION):
            return True
        schema = database.execute("SELECT sql FROM sqlite_master").fetchall()
        if schema or pragma(database, "page_count") <= 1:
            return bool(_MARKS.search(repr(schema).encode()))
    with path.open("rb") as file:
        head = file.read(2**16)
    if head[68:72] == APPLICATION and b"\0" in head[:100]:
        return True
    unzeroed = head[:15].partition(b"\0")[0]
    return b"SQLite format 3".startswith(unzeroed) and bool(_MARKS.search(head))


def is_running(path: Path) -> bool:
    try:
        if beside(path, "lock").exists():
            with FileLock(beside(path, "lock"), blocking=False):
                pass
    except OSError as error:
        return isinstance(error, Timeout)
    return False


def check_existing(path: Path) -> None:
    if not path.exists():
        raise InputError(f"There is no store {path}.")
    if not is_store(path):
        raise InputError(f"{path} is not a crawl's store.")


def check_new(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(
            f"{path} exists, and is never overwritten. Resume it, or name another store."
        )
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot make the store {path}: its folder is missing or read-only.")


def beside(path: Path, part: str) -> Path:
    return Path(f"{path.resolve()}-{part}")


def with_companions(path: Path) -> list[Path]:
    """The store, and the files that SQLite may keep beside it."""
    return [path, *(beside(path, part) for part in ("wal", "shm", "journal"))]


def connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?mode={mode}"
    database = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=30)
    database.text_factory = bytes
    if mode.startswith("ro"):
        # Or SQLite refuses a file shorter than its header says, as it is in mid-checkpoint.
        database.execute("PRAGMA writable_schema = ON")
    # On macOS, a plain sync stops at the drive's cache.
    database.executescript("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")
    database.execute("PRAGMA secure_delete = ON")
    return database


def pragma(database: sqlite3.Connection, text: str) -> Any:
    return database.execute(f"PRAGMA {text}").fetchone()[0]


def damaged(path: Path, place: str) -> StoreError:
    name = f"./{path}" if str(path).startswith("-") else str(path)
    command = ["netsonde", "recover", name, "--out", f"{name.removesuffix('.db')}-recovered.db"]
    return StoreError(
        f"The store {path} is damaged {place}. Copy what is sound into a new store with: "
        f"{shlex.join(command)}"
    )


def error_name(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")


def is_damage(error: Exception) -> bool:
    """Whether an error of SQLite means damage.

    A plain ERROR is a missing table or column, since the statements are fixed.
    """
    signs = "CORRUPT", "NOTADB", "ERROR", "TOOBIG", "IOERR_READ", "IOERR_CORRUPTFS"
    return isinstance(error, UnicodeDecodeError) or error_name(error).startswith(signs)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (*SQLITE_ERRORS, OSError) as error:
        raise failure(path, error) from error


def failure(path: Path, error: Exception) -> StoreError:
    if is_damage(error):
        return damaged(path, "outside its pages")
    if not error_name(error).startswith(("FULL", "IOERR")):
        return StoreError(f"Cannot use the store {path}: {error}.")
    text = f"Cannot write to {path}; the disk may be full ({error})."
    if not path.exists():
        return StoreError(f"{text} No store was made. Make room, then run this again.")
    full = StoreError(f"{text} The pages stored so far are safe. Make room, then resume.")
    full.store = path
    return full
