"""Lengths of time, as people write them."""

import re

from netsonde.errors import InputError

_UNITS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
_UNIT = "w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?"
_PART = rf"(\d+\.?\d*|\.\d+) *({_UNIT}) *"


def parse_duration(text: str) -> float:
    """The seconds in `90`, `45m`, `1.5h`, `1h30m` or `2 days`."""
    written = text.strip().lower()
    written += "s" * bool(re.fullmatch(r"[\d.]+", written))
    if len(written) > 100 or not re.fullmatch(f"(?:{_PART})+", written):
        raise InputError(f"{text!r} is no length of time. Write it like 90s, 45m, 1h30m or 7d.")
    # Rounded, so that 0.1h is exactly 360 s.
    return round(sum(float(n) * _UNITS[unit[0]] for n, unit in re.findall(_PART, written)), 9)


def format_duration(seconds: float) -> str:
    """Its two largest units."""
    if seconds < 60:
        return f"{seconds:.3g} s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = [(days, "d"), (hours, "h"), (minutes, "min"), (rest, "s")]
    first = next(place for place, (count, _) in enumerate(parts) if count)
    return " ".join(f"{count:,} {unit}" for count, unit in parts[first : first + 2] if count)
