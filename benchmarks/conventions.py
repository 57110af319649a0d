"""How far the ranks of samplers depend on choices that Coscia's paper leaves open."""

import tempfile

import netsonde as ns
from netsonde.studies.samplers import METHODS


def walkers(count):
    return {
        "methods": [
            *(name for name in METHODS if name != "mrw"),
            {"method": "mrw", "walkers": count},
        ]
    }


CHANGES = {
    "as in the preset": {},
    "another seed": {"seed": 2},
    "smoothing 1": {"smoothing": 1},
    "smoothing 5": {"smoothing": 5},
    "2 walkers": walkers(2),
    "100 walkers": walkers(100),
}

if __name__ == "__main__":
    print(f"{'Five generated graphs, 10 repeats':36}", *(f"{name:>5}" for name in METHODS))
    with tempfile.TemporaryDirectory() as folder:
        for label, change in CHANGES.items():
            ranks = dict(ns.benchmark({"repeats": 10} | change, folder).ranks[:, :2].rows())
            print(f"{label:36}", *(f"{ranks[name]:5.2f}" for name in METHODS), flush=True)
