"""The mean follower count through the command, on a loopback Bluesky that serves Epinions.

Counts are 3% too high, and 5% of the accounts have opted out. Each seed is crawled twice: in one
go, and with a disk that fills up, after which the crawl is resumed.
"""

import json
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components
from social_graphs import SIX, arguments

import netsonde as ns

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.fakes import Bluesky

QUESTION = ["mean", "--attribute", "followers_count", "--json"]


class Inflated(Bluesky):
    def profile(self, number, detailed=False):
        text = {"displayName": f"Account {number}", "description": "A bio of usual length. " * 8}
        return super().profile(number, detailed) | text | (self.counts[number] if detailed else {})


def serve(graph):
    """The server, a start, and the truth over the accounts that can be reached from it."""
    rng, count = np.random.default_rng(0), graph.num_nodes
    ends = np.stack([graph.sources, graph.targets])
    fake = Inflated((ends.T + 1).tolist())
    out, into = (n + rng.poisson(0.03 * n) for n in (np.bincount(e, minlength=count) for e in ends))
    fake.counts = {
        row + 1: {"followsCount": int(out[row]), "followersCount": int(into[row])}
        for row in range(count)
    }
    public = rng.random(count) >= 0.05
    for row in np.flatnonzero(~public).tolist():
        fake.extra[row + 1] = {"labels": [{"val": "!no-unauthenticated"}]}
    labels = connected_components(graph.to_scipy()[public][:, public], directed=False)[1]
    reached = np.flatnonzero(public)[labels == np.bincount(labels).argmax()]
    return fake, rng.permutation(reached) + 1, into[reached].mean()


def command(*words, disk=None):
    limit = disk and partial(resource.setrlimit, resource.RLIMIT_FSIZE, (disk, disk))
    line = [sys.executable, "-m", "netsonde", *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True, preexec_fn=limit)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--runs", type=int, default=20)
    given = parser.parse_args()
    fake, starts, truth = serve(ns.read_graph(given.data / SIX["Epinions"][0], directed=True))
    print(f"The truth is {truth:.3f}.")
    held = np.zeros(2, int)
    for seed in range(given.runs):
        crawl = ["estimate", "bluesky", *QUESTION, "--base-url", fake.url, "--calls", 6000]
        crawl += ["--start", f"did:plc:{starts[seed]}", "--seed", seed, "--store"]
        with tempfile.TemporaryDirectory() as folder:
            whole, broken = Path(folder, "whole.db"), Path(folder, "broken.db")
            found = [json.loads(command(*crawl, whole).stdout)]
            paused = command(*crawl, broken, disk=2_000_000 + 400_000 * seed)
            assert "disk may be full" in paused.stderr, paused.stderr
            stopped_at = ns.open_crawl(broken).calls
            assert command("resume", broken).returncode == 0
            found.append(json.loads(command("estimate", broken, *QUESTION).stdout))
        fake.calls.clear()
        held += [each["low"] <= truth <= each["high"] for each in found]
        shown = "{value:.3f} ({low:.3f} to {high:.3f}), reliable: {reliable}".format
        print(
            seed, shown(**found[0]), f"| full at call {stopped_at}:", shown(**found[1]), flush=True
        )
    print(f"Covered in {held[0]} of {given.runs}, and in {held[1]} after a full disk.")


if __name__ == "__main__":
    main()
