"""SIGTERM and SIGHUP, made to unwind the stack as Ctrl-C does."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_NAMES = "SIGTERM", "SIGHUP"
_SECONDS_TO_CLEAN_UP = 10


@contextmanager
def interrupting(ctrl_c: bool = False) -> Iterator[list[int]]:
    """Raise KeyboardInterrupt on both. Gives the signals received, with SIGINT if `ctrl_c`.

    A signal that the program handles or ignores is left alone, as all are outside the main thread.
    """
    received: list[int] = []
    process, quiet_until = os.getpid(), 0.0

    def interrupt(number: int, _: FrameType | None) -> None:
        nonlocal quiet_until
        if os.getpid() != process:  # a forked child has no part in the clean-up
            signal.signal(number, usual[number])
            signal.raise_signal(number)
        received.append(number)
        # A closed terminal sends two signals, and the second must not cut the clean-up short.
        if number == signal.SIGINT or time.monotonic() > quiet_until:
            quiet_until = time.monotonic() + _SECONDS_TO_CLEAN_UP
            raise KeyboardInterrupt

    defaults: dict[int, Any] = {signal.SIGINT: signal.default_int_handler} if ctrl_c else {}
    defaults |= {getattr(signal, name): signal.SIG_DFL for name in _NAMES if hasattr(signal, name)}
    is_main = threading.current_thread() is threading.main_thread()
    usual = {
        n: default for n, default in defaults.items() if is_main and signal.getsignal(n) == default
    }
    try:
        for number in usual:
            signal.signal(number, interrupt)
        yield received
    finally:
        for number, handler in usual.items():
            if signal.getsignal(number) is interrupt:
                signal.signal(number, handler)


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Let SIGTERM and SIGHUP end the process only once the block has unwound."""
    received: list[int] = []
    try:
        with interrupting() as received:
            yield
    finally:
        if received:
            signal.raise_signal(received[0])
