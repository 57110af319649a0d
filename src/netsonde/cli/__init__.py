"""The command. Its modules import the library only once a command runs, so that help is quick."""

import io
import logging
import os
import sys
from typing import Annotated, NoReturn

import typer

from netsonde.cli import backbone, closeness, demo, estimate, info, plan, sample, stores, studies
from netsonde.cli.groups import with_groups
from netsonde.cli.output import Notes, note, outliving_readers
from netsonde.errors import InputError, NetsondeError
from netsonde.signals import interrupting
from netsonde.version import __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(demo.demo, info.info, sample.sample, stores.resume, stores.export, stores.recover),
    *(
        estimate.estimate,
        plan.plan,
        stores.report,
        backbone.backbone,
        closeness.closeness,
        studies.benchmark,
        studies.compare,
    ),
):
    app.command()(with_groups(command))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"netsonde {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Study networks that can only be reached through slow, paged, rate-limited APIs."""


def main() -> None:
    """Exits with 0 when done, 2 on wrong input, 130 when interrupted and 1 on anything else."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("netsonde")
    logger.handlers, logger.propagate = [Notes()], False
    logger.setLevel(logging.INFO)
    with interrupting(ctrl_c=True) as signals, outliving_readers(signals):
        try:
            _run()
        except BaseException:
            # Libraries turn an interrupt into errors of their own, as when it kills a worker.
            if signals:
                sys.exit(130)
            raise


def _run() -> None:
    try:
        app(prog_name="netsonde")
    except InputError as error:
        _fail(error, 2)
    except (NetsondeError, OSError, MemoryError) as error:
        if os.environ.get("NETSONDE_DEBUG"):
            raise
        _fail(error, 1)


def _fail(error: Exception, status: int) -> NoReturn:
    note(f"Error: {str(error) or type(error).__name__}")
    sys.exit(status)
