"""Running a study's tasks: in this process, in several by joblib, or on a Dask cluster."""

import hashlib
import pickle
import signal
import sys
import sysconfig
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from netsonde.errors import InputError, NetsondeError
from netsonde.version import __version__

_CELLS_A_JOB = 8
_INSTALLED = (
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
    str(Path(__file__).parents[1]),
)
_unpacked: dict[str, Any] = {}


class Shared:
    """Something large that many tasks need. It goes to each worker once."""

    def __init__(self, value: object, identity: object) -> None:
        self.value, self.key = value, digest(identity)

    @cached_property
    def packed(self) -> bytes:
        return pickle.dumps(self.value)


class Task(NamedTuple):
    key: str
    """A digest of all that its result depends on."""
    shared: Shared
    run: Callable[[Any], Any]
    """Of the shared value. It gives something that JSON can hold."""


def digest(*parts: object) -> str:
    return hashlib.sha256(repr((__version__, parts)).encode()).hexdigest()[:24]


def code_of(function: Callable[..., object]) -> str:
    """A digest of a user's function with all that it holds, and of the user's other modules."""
    modules = [module for module in list(sys.modules.values()) if _is_users(module)]
    texts = sorted(Path(str(module.__file__)).read_bytes() for module in modules)
    try:
        return digest(cloudpickle.dumps(function), texts)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"{function!r} cannot be sent to a worker: {error}") from None


def send_by_value(function: Callable[..., object]) -> None:
    """Have a user's module pickled by value.

    A worker on another machine cannot import a module that is not installed.
    """
    if _is_users(module := sys.modules.get(getattr(function, "__module__", ""))):
        cloudpickle.register_pickle_by_value(module)


def _is_users(module: Any) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    if not isinstance(file, str) or not file.endswith(".py") or file.startswith(_INSTALLED):
        return False
    return "site-packages" not in file and Path(file).is_file() and module.__name__ != "__main__"


def run_tasks(
    tasks: Sequence[Task], workers: int, scheduler: str | None
) -> Iterator[dict[str, Any]]:
    """Gives results by key, some at a time and in any order."""
    groups: dict[Shared, list[Task]] = defaultdict(list)
    for task in tasks:
        groups[task.shared].append(task)
    jobs = [
        (shared, {task.key: task.run for task in group[first : first + _CELLS_A_JOB]})
        for shared, group in groups.items()
        for first in range(0, len(group), _CELLS_A_JOB)
    ]
    if scheduler and jobs:
        yield from _on_dask(jobs, scheduler)
    elif workers > 1 and len(jobs) > 1:
        yield from _by_joblib(jobs, workers)
    else:
        yield from ({task.key: task.run(task.shared.value)} for task in tasks)


Job = tuple[Shared, dict[str, Callable[[Any], Any]]]


def _do(key: str, packed: bytes | Path, runs: dict[str, Callable[[Any], Any]]) -> dict[str, Any]:
    if (value := _unpacked.get(key)) is None:
        value = pickle.loads(packed.read_bytes() if isinstance(packed, Path) else packed)
        _unpacked.clear()
        _unpacked[key] = value
    return {name: run(value) for name, run in runs.items()}


def _by_joblib(jobs: list[Job], workers: int) -> Iterator[dict[str, Any]]:
    from joblib import Parallel, delayed

    _start_resource_trackers()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        # joblib replaces a worker whose memory has grown, as it does with each larger graph.
        warnings.filterwarnings("ignore", "A worker stopped while")
        for shared in {shared for shared, _ in jobs}:
            Path(folder, shared.key).write_bytes(shared.packed)
        parallel = Parallel(min(workers, len(jobs)), return_as="generator_unordered", batch_size=1)
        yield from parallel(delayed(_do)(s.key, Path(folder, s.key), runs) for s, runs in jobs)


def _start_resource_trackers() -> None:
    """Start the resource trackers.

    With SIGHUP blocked. They outlive Ctrl-C to clean up after the workers, but not a hang-up.
    """
    if sys.platform == "win32":
        return
    from multiprocessing import resource_tracker

    import joblib.externals.loky.backend.resource_tracker as of_loky  # type: ignore[import-untyped]

    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    try:
        resource_tracker.ensure_running()
        of_loky.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _on_dask(jobs: list[Job], address: str) -> Iterator[dict[str, Any]]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError(
            "A scheduler needs Dask: install netsonde with the extra `dask`."
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # Submitted and not scattered, so that the scheduler can give it again if a worker dies.
        sent = {
            s: client.submit(bytes, s.packed, key=f"shared-{s.key}") for s in {s for s, _ in jobs}
        }
        futures = [
            client.submit(
                _do_remotely,
                __version__,
                shared.key,
                sent[shared],
                cloudpickle.dumps(runs),
                pure=False,
                priority=-number,
            )
            for number, (shared, runs) in enumerate(jobs)
        ]
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except (KilledWorker, CancelledError) as error:
            raise NetsondeError(
                f"The cluster failed: {error}. Run the study again to go on."
            ) from error


def _do_remotely(version: str, key: str, packed: bytes, runs: bytes) -> dict[str, Any]:
    if version != __version__:
        raise InputError(f"A worker has netsonde {__version__}, and this machine {version}.")
    return _do(key, packed, pickle.loads(runs))
