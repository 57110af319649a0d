"""The methods whose chances of visiting a node are known, and what their traces show.

Stored crawls are read by this table, so a method that changes its chances needs a new name.
"""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from netsonde.errors import InputError

# Where a step's pair of nodes comes from. Plain constants, since kernels read them.
PICKED = 0  # random entries of the visited node's lists, which must then be read
STEPS = 1  # the walker's last moves
FORWARD_STEPS = 2  # the same, where it never turned straight back
SCREENED_STEPS = 3  # the same, where a move had to be accepted
ENDS = 4  # the trace is a sequence of edges
EARLIER = 5  # this step's node, and one from long before
PREVIOUS = 6  # this draw, and the one before


class Design(NamedTuple):
    chance: str
    """What visits go by: `one`, `degree`, `wedges`, an edge's `adjacent` ones, or as `noted`."""
    one_hop: int
    two_hop: int
    walks: bool = True
    """Whether it stays in the component of its start."""
    independent: bool = False
    jumps: bool = False
    """Whether it is `frugal`, whose weights follow from the notes in its trace."""
    whole: bool = True
    """Whether it reads the whole lists of each node that it visits."""
    seats: int = 0
    """For a walk on subgraphs, how many nodes they have. `chance` is then theirs."""

    @property
    def through_groups(self) -> bool:
        return self.chance == "noted"

    @property
    def blind_spot(self) -> str | None:
        """Why it describes only two-hop pairs or only motifs, if so."""
        if self.seats:
            return "a walk on subgraphs gives motifs alone"
        if self.chance == "wedges":
            return "target='wedges' never draws a node with one neighbour"
        return None

    @property
    def motif_sizes(self) -> range:
        """Moves along edges string nodes into paths, and a star of five has no path of four."""
        if not self.seats:
            return range(3, 5) if self.two_hop in (STEPS, FORWARD_STEPS) else range(0)
        spread = self.chance != "one"
        return range(max(self.seats - spread, 3), self.seats + spread + 1)

    @property
    def all(self) -> int:
        return PREVIOUS if self.independent and self.one_hop != ENDS else EARLIER


_DESIGNS = {
    **dict.fromkeys(["rw", "mrw", "frontier", "cnrw"], Design("degree", STEPS, STEPS)),
    "nbrw": Design("degree", STEPS, FORWARD_STEPS),
    "frugal": Design("degree", STEPS, PICKED, jumps=True),
    "mhrw": Design("one", SCREENED_STEPS, PICKED),
    "nrw": Design("adjacent", ENDS, ENDS),
    **dict.fromkeys(["psrw", "mss"], Design("degree", PICKED, PICKED)),
    "mhsrw": Design("one", PICKED, PICKED),
    "uvs": Design("one", PICKED, PICKED, walks=False, independent=True),
    "iwvs": Design("degree", PICKED, PICKED, walks=False, independent=True),
    "mhwvs": Design("degree", PICKED, PICKED, walks=False),
    "edge": Design("degree", ENDS, PICKED, walks=False, independent=True),
    **dict.fromkeys(["vsa", "rwt_vsa"], Design("noted", PICKED, PICKED, walks=False)),
    "rwt_rwa": Design("noted", PICKED, PICKED),
}


def design_of(method: str, options: Mapping[str, Any]) -> Design:
    design = _DESIGNS[method]
    if method in ("psrw", "mss", "mhsrw"):
        return design._replace(seats=options["size"] - (method == "psrw"))
    if design.jumps:
        return design._replace(whole=bool(options.get("whole")))
    return design._replace(chance="wedges") if options.get("target") == "wedges" else design


def why_no_estimates(
    method: str, options: Mapping[str, Any], direction: str, directed: bool
) -> str | None:
    """What leaves unknown each node's chance of being visited, if anything does."""
    if method not in _DESIGNS:
        return f"{method} visits nodes with unknown chances"
    if options.get("restart"):
        return "restarts tie a walk to its start"
    if directed and direction != "both" and method not in ("uvs", "vsa"):
        return "a crawl of one direction visits nodes with unknown chances"
    return None


def refuse_biased(objection: str | None, instead: str) -> None:
    if objection:
        raise InputError(
            f"This crawl gives no estimates of the whole network, because {objection}. "
            f"For one, run {instead}"
        )


def advice(statistic: str, **arguments: str | int | None) -> str:
    """The command, and the call, that crawl for a statistic."""
    given = {name: value for name, value in arguments.items() if value}
    options = "".join(f" --{name} {shlex.quote(str(value))}" for name, value in given.items())
    keywords = "".join(f", {name}={value!r}" for name, value in given.items())
    return (
        f"netsonde estimate SOURCE {statistic}{options} --calls N, "
        f"or ns.estimate(source, {statistic!r}{keywords}, calls=N)."
    )
