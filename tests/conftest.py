import logging
import os
import signal
import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from netsonde import cli
from netsonde.sources.web import client

# The first example of a test may wait for the compiler.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=3000)
settings.load_profile("seeded")

# Under nohup or in the background these are ignored, and would be in the processes that tests stop.
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts servers that end with the test, which runs in an empty folder and without tokens."""
    monkeypatch.chdir(tmp_path)
    for name in [*os.environ]:
        if name.endswith(("_TOKEN", "_API_KEY")) or name.startswith(
            ("NETSONDE_CONTACT", "BLUESKY_")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setattr(client, "FIRST_RETRY", 0.002)
    with ExitStack() as stack:
        yield lambda kind, *arguments: stack.enter_context(kind(*arguments))


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command in this process. Gives its status, its output and its notes."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["netsonde", *line.split()])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    logger = logging.getLogger("netsonde")
    for name in "handlers", "propagate", "level":
        monkeypatch.setattr(logger, name, getattr(logger, name))
    return run
