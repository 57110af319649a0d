"""The advice that goes with a refusal: the command that would give the estimate."""

import shlex

from netsonde.designs.base import NO_ESTIMATES
from netsonde.errors import InputError


def refuse(refusal: str | None, instead: str) -> None:
    if refusal:
        raise InputError(f"{refusal} {instead}")


def advice(statistic: str, **arguments: str | int | None) -> str:
    """The command, and the call, that crawl for a statistic."""
    given = {name: value for name, value in arguments.items() if value}
    options = "".join(f" --{name} {shlex.quote(str(value))}" for name, value in given.items())
    keywords = "".join(f", {name}={value!r}" for name, value in given.items())
    return (
        f"netsonde estimate SOURCE {statistic}{options} --calls N, "
        f"or ns.estimate(source, {statistic!r}{keywords}, calls=N)."
    )


def refuse_biased(objection: str | None, instead: str) -> None:
    refuse(objection and NO_ESTIMATES.format(objection), instead)
