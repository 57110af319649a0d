"""Running a crawl, writing its sample, and printing what it found and what it cost."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from netsonde.cli import options
from netsonde.cli.output import note, print_facts, print_json, some_of
from netsonde.cli.progress import crawling, working
from netsonde.durations import format_duration
from netsonde.errors import InputError, NetsondeError, SourceError
from netsonde.strategies import registry
from netsonde.wording import counted

if TYPE_CHECKING:
    from netsonde.crawl.result import Crawl

_STOPS = {
    "budget": "the budget is spent",
    "precise": "the figure is as precise as was asked",
    "exhausted": "nothing new can be reached",
    "stalled": "millions of steps in a row found nothing new",
    "finished": "the method has nothing more to do",
    "interrupted": "it was stopped before its end",
    "failed": "the source failed",
    "paused": "the source or the disk failed, and it can be resumed",
    "running": "it has not stopped yet",
}
_JSON_KEYS = (
    *("method", "options", "seed", "start", "stop_reason", "calls", "seconds", "steps"),
    *("num_explored", "num_nodes", "num_edges", "statuses", "explored", "partial", "cut"),
    *(
        "store",
        "failures",
        "extra_calls",
        "opted_out",
        "supports_estimates",
        "max_list",
        "direction",
    ),
)


@dataclass(frozen=True)
class Output:
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write the sample, such as x.graphml.")
    ] = None
    selection: Annotated[
        bool, Option("--selection", help="Write only the nodes that the method chose.")
    ] = False
    pseudonymize: Annotated[
        bool, Option("--pseudonymize", help="Write keyed hashes for ids, and no attributes.")
    ] = False
    keep: Annotated[
        list[str] | None, Option(metavar="A,B", help="The attributes that --pseudonymize keeps.")
    ] = None

    def check(self, *inputs: Path | None) -> None:
        from netsonde.graph.write import check_target

        if self.keep and not self.pseudonymize:
            raise InputError("--keep names the attributes that --pseudonymize leaves in.")
        if self.out is None and (self.selection or self.pseudonymize):
            raise InputError("Name the file to write, with --out.")
        options.refuse_overwriting(check_target(self.out) if self.out else (), inputs)

    def write(self, crawl: "Crawl") -> list[Path]:
        if self.out is None:
            return []
        keep = [name.strip() for names in self.keep or () for name in names.split(",")]
        with working(f"Writing {self.out}"):
            files = crawl.write(
                self.out, selection=self.selection, pseudonymize=self.pseudonymize, keep=keep
            )
        note(f"Wrote {' and '.join(map(str, files))}.")
        return files


def allow_own_method(method: str | None) -> None:
    """Make a user's method importable, and refuse an unknown one before any file is read."""
    if method is not None:
        own_function(method)


def named_or_own(name: str) -> Any:
    return own_function(name) if ":" in name else name


def own_function(name: str) -> Any:
    """The function that module:function names. The module may be in the current folder."""
    if ":" in name:
        sys.path.append(str(Path.cwd()))
    return registry.user_function(name)


@contextmanager
def pausing() -> Iterator[Callable[[Any], None]]:
    """Shows a crawl's progress, and if it fails says how to go on."""
    try:
        with crawling() as progress:
            yield progress
    except NetsondeError as error:
        if error.store is None:
            if store := getattr(error.crawl, "store", None):
                note(f"The crawl is kept in {store}, and can be asked again for free.")
            raise
        note(f"Error: {error}")
        note(f"The crawl is paused. Go on with: {_resuming(error.crawl, error.store)}")
        if isinstance(error, SourceError) and "token" not in str(error):
            note("If it is only this page that fails, add --skip to leave it out.")
        raise Exit(1) from None


def say_how_it_stopped(crawl: "Crawl") -> bool:
    """Say why the crawl stopped, and return whether it was interrupted."""
    interrupted = crawl.stop_reason == "interrupted"
    if interrupted and crawl.store:
        note(f"Interrupted. Go on with: {_resuming(crawl, crawl.store)}")
    if "unreachable" in crawl.statuses:
        note("Some servers did not answer. To try their accounts again, resume with --retry.")
    return interrupted


def crawl_and_report(run: Callable[[Any], "Crawl"], output: Output, json: bool) -> None:
    with pausing() as progress:
        crawl = run(progress)
    interrupted = say_how_it_stopped(crawl)
    output.write(crawl)
    print_crawl(crawl, json)
    if interrupted:
        raise Exit(130)


def _resuming(crawl: Any, store: object) -> str:
    own = ["--method", crawl.method] if crawl and ":" in crawl.method else []
    path = f"./{store}" if str(store).startswith("-") else str(store)
    return shlex.join(["netsonde", "resume", path, *own])


def print_crawl(crawl: "Crawl", json: bool) -> None:
    if json:
        graph_keys = "num_nodes", "num_edges", "directed", "weighted", "total_weight"
        graph = {key: getattr(crawl.graph, key) for key in graph_keys}
        result = {key: getattr(crawl, key) for key in _JSON_KEYS}
        print_json(
            {"api": asdict(crawl.api), "budget": asdict(crawl.budget), "graph": graph, **result}
        )
        return
    settings = [f"{name}={value}" for name, value in crawl.options.items()]
    statuses = [f"{count:,} {status}" for status, count in crawl.statuses.items()]
    print_facts(
        {
            "Method": ", ".join([crawl.method, *settings, f"seed {crawl.seed}"]),
            "Start": some_of(crawl.start),
            "Stopped": f"{crawl.stop_reason}: {_STOPS[crawl.stop_reason]}",
            "Cost": f"{counted(crawl.calls, 'call')}, {format_duration(crawl.seconds)}",
            "Sample": f"{counted(crawl.num_nodes, 'node')}, {counted(crawl.num_edges, 'edge')}",
            "Nodes": ", ".join(statuses),
            "Over the cap": some_of(crawl.cut),
            "Opted out": crawl.opted_out and f"{counted(crawl.opted_out, 'account')}, left out",
            "Other requests": (crawl.failures or crawl.extra_calls)
            and f"{crawl.failures:,} failed, {crawl.extra_calls:,} brought no page",
            "Estimates": crawl.store
            and ("supported" if crawl.supports_estimates else "not supported"),
            "Store": crawl.store,
        }
    )
