"""What the benchmarks share: side-by-side timing, and a table of ratios against their targets."""

import gc
import statistics
import time


def side_by_side(contenders, rounds, in_a_row=False):
    """Each contender's median seconds, over as many seeds as there are rounds.

    Contenders take turns, so each run finds the processor's caches filled by another. With
    `in_a_row`, each does all its runs before the next, as a study of many crawls would.
    """
    times = {name: [] for name in contenders}
    runs = [(name, seed) for name in contenders for seed in range(rounds + 1)]
    for name, seed in runs if in_a_row else sorted(runs, key=lambda run: run[1]):
        if not (in_a_row and seed):
            gc.collect()
        started = time.perf_counter()
        contenders[name](seed)
        times[name].append(time.perf_counter() - started)
    # The first round loads code, for all alike.
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


def once(run):
    """The seconds of one run, for a peer that takes too long to repeat."""
    gc.collect()
    started = time.perf_counter()
    run(0)
    return time.perf_counter() - started


def heading(peer, title=""):
    print(f"\n{title:34}{'netsonde':>12}{peer:>22}{'ratio':>9}  target", flush=True)


def report(name, ours, theirs, least):
    ratio = theirs / ours
    verdict = "" if least is None else f"{least}x {'met' if ratio >= least else 'MISSED'}"
    print(
        f"{name:34}{ours * 1e3:9,.1f} ms{theirs * 1e3:19,.1f} ms{ratio:8,.1f}x  {verdict}",
        flush=True,
    )
    return ratio
