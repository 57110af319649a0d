"""A live crawl's use of its allowance, its time for each page, and its time to resume.

The server is the tests' fake Bluesky, in a process of its own on loopback. It renders each reply
once, so that its own time hides little of the client's.
"""

import gc
import logging
import math
import multiprocessing
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing, contextmanager
from json import dumps
from pathlib import Path

import httpx
import networkx as nx
from timing import side_by_side

import netsonde as ns

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.fakes import Bluesky
from support.server import Answer

ALLOWANCE, WINDOW, WINDOWS = 300, 30, 3


class Remembering(Bluesky):
    def __init__(self, edges):
        super().__init__(edges)
        self.rendered = {}
        gc.disable()  # the fake's pauses would add to both sides

    def profile(self, number, detailed=False):
        about = {"displayName": f"Account {number}", "description": "A few words about me. " * 4}
        unused = {
            "avatar": f"https://cdn.example/{number:060}",
            "indexedAt": "2024-01-01T00:00:00Z",
        }
        return (
            super().profile(number, detailed)
            | about
            | unused
            | {"createdAt": "2023-05-06T07:08:09Z"}
        )

    def answer(self, call):
        if call.path == "/targets":
            targets = [made.target for made in self.calls[:-1]]
            self.calls.clear()
            return Answer(targets)
        if call.target not in self.rendered:
            self.rendered[call.target] = Answer(dumps(super().answer(call).body).encode())
        return self.rendered[call.target]


class Limited(Bluesky):
    """Like Bluesky's own limiter: a window opens with its first call, and resets round down."""

    ends_at = left = 0

    def answer(self, call):
        if self.now() >= self.ends_at:
            self.ends_at, self.left = self.now() + WINDOW, ALLOWANCE
        self.left -= 1
        answer = super().answer(call) if self.left >= 0 else Answer({}, 429)
        answer.headers = {
            "RateLimit-Remaining": max(self.left, 0),
            "RateLimit-Reset": math.floor(self.ends_at),
        }
        return answer


def _edges(nodes, degree):
    return [(a + 1, b + 1) for a, b in nx.barabasi_albert_graph(nodes, degree, seed=1).edges]


def _serve(nodes, degree, pipe):
    pipe.send(Remembering(_edges(nodes, degree)).url)
    pipe.recv()


@contextmanager
def server(nodes, degree):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(nodes, degree, theirs)
    )
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()


def allowance():
    with Limited(_edges(3000, 3)) as fake:
        fake.clock_error = 3 * 3600
        crawl = ns.sample(fake.connect(), "bfs", "u1", calls=WINDOWS * ALLOWANCE)
    # The last call is the first of the next window, so whole windows and their waits are timed.
    seconds = fake.calls[-1].at - fake.calls[0].at
    used = (len(fake.calls) - 1) / (seconds / WINDOW * ALLOWANCE)
    print(f"Allowance used: {used:.1%} (at least 95%), with {crawl.failures} refusals (none)")


def per_page(nodes, degree, calls=2000):
    with server(nodes, degree) as url, httpx.Client(base_url=url, trust_env=False) as client:

        def ours(_):
            return ns.sample(ns.connect("bluesky", url), "bfs", "u1", calls=calls)

        crawl = ours(0)
        targets = client.get("/targets").json()

        def bare(_):
            for target in targets:
                client.get(target).json()

        times = side_by_side({"ours": ours, "bare": bare}, rounds=5)
    listed = sum(crawl.nodes[f"{which}_listed"].sum() for which in ("out", "in")) / calls
    print(
        f"Pages of {listed:.0f} accounts: {times['ours'] / calls * 1e6:.0f} us each, bare httpx "
        f"{times['bare'] / calls * 1e6:.0f} us: {times['ours'] / times['bare']:.2f}x (at most 1.5x)"
    )


def resuming(method, url):
    crawl = ns.sample(ns.connect("bluesky", url), method, "u1", calls=10_000, seed=1)
    while crawl.num_edges < 1_000_000:
        crawl = ns.resume(crawl.store, calls=int(crawl.calls * 1_020_000 / crawl.num_edges))
    calls, store = crawl.calls, crawl.store

    def read(_):
        with closing(sqlite3.connect(store)) as database:
            return database.execute("SELECT * FROM pages").fetchall()

    def resume(round_number):
        """Up to and including one new page."""
        assert ns.resume(store, calls=calls + round_number + 1).calls > calls

    times = side_by_side({"resume": resume, "read": read}, rounds=7)
    print(
        f"Resuming {method}, {crawl.num_edges:,} edges on {calls:,} pages: "
        f"{times['resume'] * 1e3:.0f} ms, reading {times['read'] * 1e3:.0f} ms: "
        f"{times['resume'] / times['read']:.1f}x (at most 5x)"
    )


def main():
    parts = sys.argv[1:] or ["pages", "resuming", "allowance"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if "pages" in parts:
            per_page(20_000, 2)
            per_page(20_000, 50)
        if "resuming" in parts:
            with server(50_000, 40) as url:
                for method in "rw", "nc":
                    resuming(method, url)
        if "allowance" in parts:
            allowance()


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main()
