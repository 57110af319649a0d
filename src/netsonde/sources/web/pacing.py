"""When a host may be asked next, by its headers and by its own clock."""

import math
import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from netsonde.durations import parse_duration
from netsonde.errors import InputError

_SECONDS_IN_1990 = 631_152_000  # a larger reset is a date, and a smaller one the time left
_PREFIXES = "x-ratelimit-", "ratelimit-", "x-rate-limit-"
_PARAMETER = re.compile(r"\b([a-z]+)=([\d.]+)")
_ROUNDING = 1.0
"""A whole number of seconds may have been rounded down."""


def parse_rate(rate: object) -> float:
    """The seconds between calls at a rate such as `5/s`, `300/5min` or 5 (a second)."""
    parts = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(?:/\s*(\d[\d.]*)?\s*([a-z]+))?\s*", str(rate))
    if not parts or not float(parts[1]):
        raise InputError(f"{rate!r} is no rate. Write it like 5/s, 300/5min or 5000/h.")
    return parse_duration(f"{parts[2] or 1}{parts[3] or 's'}") / float(parts[1])


class Pace:
    """One host's limits. Times are those of `time.monotonic`."""

    def __init__(self, least_gap: float, documented_gap: float) -> None:
        """The documented gap between calls applies until the host's headers say more."""
        self._least_gap, self._gap = least_gap, max(least_gap, documented_gap)
        self._sent_at = self.held_until = self.resets_at = -math.inf
        self._date = ""
        self._server_lead: float | None = None
        """The least by which the server's clock is ahead of ours."""
        self.remaining: float | None = None

    def ready_at(self, free: bool) -> float:
        spent = not free and self.remaining is not None and self.remaining < 1
        return max(self._sent_at + self._gap, self.held_until, self.resets_at if spent else 0)

    def reach(self, now: float) -> None:
        """Forget what has run out by now. After a sleep, that is later than the clock says."""
        self.held_until = -math.inf
        if now >= self.resets_at:
            self.remaining = None

    def send(self, now: float) -> None:
        self._sent_at = now
        if self.remaining is not None:
            self.remaining -= 1  # a call counts also when its reply is lost

    def hear(self, headers: Mapping[str, str], now: float) -> None:
        if (date := headers.get("date", "")) != self._date:
            self._date = date
            self._set_clock(date, now)
        stated = [(left, -reset) for left, reset in self._limits(headers, now) if left is not None]
        if stated:
            # The limit with the fewest calls left, and of those the one that lasts longest.
            self.remaining, reset = min(stated)
            self.resets_at, self._gap = -reset, self._least_gap

    def retry_at(self, headers: Mapping[str, str], now: float) -> float | None:
        """When a refused call may be made again, if the host says."""
        text = headers.get("retry-after")
        if (seconds := _number(text)) is not None:
            return now + seconds
        if at := self._time(text, now):
            return at
        # With calls remaining, some other limit than that one was hit.
        return max((reset for left, reset in self._limits(headers, now) if not left), default=None)

    def _limits(self, headers: Mapping[str, str], now: float) -> list[tuple[float | None, float]]:
        """For each limit that is stated, the calls left and when it is reset."""
        texts = [(headers.get(f"{p}remaining"), headers.get(f"{p}reset")) for p in _PREFIXES]
        if "ratelimit" in headers:
            texts += _structured(headers["ratelimit"])
        return [(_number(left), at) for left, reset in texts if (at := self._time(reset, now))]

    def _set_clock(self, date: str, now: float) -> None:
        # A Date is rounded down and arrives late, so the highest lead seen is the nearest.
        if (seconds := _date(date)) is not None:
            lead, known = seconds - now, self._server_lead
            self._server_lead = lead if known is None or lead < known - 5 else max(lead, known)

    def _time(self, text: str | None, now: float) -> float | None:
        """A moment, from seconds left, seconds or milliseconds since 1970, or a date."""
        if text is None:
            return None
        seconds = _number(text)
        if seconds is None:
            seconds = _date(text)
        elif seconds < _SECONDS_IN_1990:
            return now + seconds + _ROUNDING
        elif seconds > 1000 * _SECONDS_IN_1990:
            seconds /= 1000
        if seconds is None:
            return None
        lead = time.time() - now if self._server_lead is None else self._server_lead
        return seconds - lead + (_ROUNDING if seconds.is_integer() else 0.05)


def _structured(header: str) -> list[tuple[str | None, str | None]]:
    """The limits in a `RateLimit` header.

    From `"name";r=5;t=60` for each policy, or the older `limit=9, remaining=5, reset=60`.
    """
    header = re.sub(r'"(\\.|[^"\\])*"', "", header)
    policies = [dict(_PARAMETER.findall(policy)) for policy in header.split(",")]
    older = dict(_PARAMETER.findall(header))
    return [(p.get("r"), p.get("t")) for p in policies] + [
        (older.get("remaining"), older.get("reset"))
    ]


def _number(text: str | None) -> float | None:
    try:
        return number if text and math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def _date(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text) if text[:4].isdigit() else parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
