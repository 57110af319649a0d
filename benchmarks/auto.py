"""The rank of `auto` and of the score-driven samplers, each beside the eight of the paper."""

import tempfile
from pathlib import Path

import polars as pl
from social_graphs import arguments

import netsonde as ns
from netsonde.studies import design
from netsonde.studies.analyses import ANALYSES
from netsonde.studies.ranking import Scores
from netsonde.studies.samplers import METHODS

if __name__ == "__main__":
    data = arguments(__doc__).parse_args().data
    topologies = design.load("paper", None).settings["topologies"][:7]
    aimed = [{"name": name, "method": "auto", "goal": name} for name in ANALYSES]
    others = ["auto", "disparity", "polya", "ncn"]
    study = {"methods": [*METHODS, *others, *aimed], "topologies": topologies, "repeats": 10}
    with tempfile.TemporaryDirectory() as folder:
        results = ns.benchmark(study, Path(folder), data=data).results
    for name in *others, *ANALYSES:
        rows = results.filter(pl.col("method").is_in([*METHODS, name]))
        among = pl.col("analysis") == name if name in ANALYSES else pl.col("budget") > 0
        print(f"{name:22}{Scores(rows).mean_ranks(among).filter(method=name)['rank'].item():.2f}")
