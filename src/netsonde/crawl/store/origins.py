"""Keeping outputs off a store, and off the files that a crawl was made from."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from netsonde.crawl.store.files import is_store, with_companions
from netsonde.crawl.store.reading import read_settings
from netsonde.errors import InputError


def refuse_overwriting(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse a target that is an input, another target, a store, or a stored input's origin."""
    if not (targets := list(targets)):
        return
    taken = []
    for path in map(Path.expanduser, inputs):
        taken += with_companions(path) + (_origins(path) if is_store(path) else [])
    for target in targets:
        # A store holds a service's TOML without its path, and no output is of that kind.
        is_toml = target.resolve().suffix.lower() == ".toml"
        if is_toml or is_store(target) or any(_are_one_file(target, path) for path in taken):
            raise InputError(f"That would overwrite {target}. Choose another name.")
        taken.append(target)


def source_files(source: Mapping[str, Any]) -> list[str]:
    """The files that a stored source was made from. Format 1 names only those of the command."""
    if origin := source.get("origin"):
        return list(filter(None, [origin[0], origin[1].get("groups"), origin[2].get("attributes")]))
    return list(source.get("files", ()))


def _origins(store: Path) -> list[Path]:
    """The graph, groups and attributes files. Those that are gone may have moved with the store."""
    paths = list(map(Path, source_files(read_settings(store)["source"])))
    moved = [store.with_name(path.name) for path in paths if path.name and not path.exists()]
    return paths + list(filter(Path.exists, moved))


def _are_one_file(first: Path, second: Path) -> bool:
    """Names that are yet to be made count as one if they would be on a disk that ignores case."""
    try:
        return first.samefile(second)
    except OSError:
        exists = first.exists() or second.exists()
        return not exists and str(first.resolve()).casefold() == str(second.resolve()).casefold()
