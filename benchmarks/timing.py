"""What the benchmarks share: side-by-side timing, and a table of ratios against their targets."""

import gc
import statistics
import time


def side_by_side(contenders, rounds):
    """Each contender's median seconds. They take turns, and each round gives them a new seed."""
    times = {name: [] for name in contenders}
    for seed in range(rounds + 1):
        for name, run in contenders.items():
            gc.collect()
            started = time.perf_counter()
            run(seed)
            times[name].append(time.perf_counter() - started)
    # The first round loads code, for all alike.
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


def heading(peer):
    print(f"\n{'':34}{'netsonde':>12}{peer:>22}{'ratio':>9}  target", flush=True)


def report(name, ours, theirs, least):
    ratio = theirs / ours
    verdict = "" if least is None else f"{least}x {'met' if ratio >= least else 'MISSED'}"
    print(
        f"{name:34}{ours * 1e3:9,.1f} ms{theirs * 1e3:19,.1f} ms{ratio:8,.1f}x  {verdict}",
        flush=True,
    )
    return ratio
