"""The look of every plot, and saving one."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsonde.graph.write import check_writable, known_suffix, replace_files

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKERS = "osD^vP*Xh<>"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a label such as $x$ is the user's text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "savefig.dpi": 150,
}


def check_picture_target(path: str | os.PathLike[str]) -> Path:
    path = Path(path).expanduser()
    known_suffix(path, path.suffix.lower(), [".png", ".svg", ".pdf"])
    check_writable(path)
    return path


@contextmanager
def picture(
    path: str | os.PathLike[str] | None,
    width: float = 7,
    height: float = 4.5,
    embedded: bool = False,
) -> Iterator["Figure"]:
    """A figure to draw on, which is then saved if there is a path. No window ever opens.

    If saved or `embedded`, it keeps its bytes as `saved`, as its style ends with this block.
    """
    import matplotlib
    from matplotlib.figure import Figure

    target = None if path is None else check_picture_target(path)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height), layout="constrained")
        yield figure
        if target or embedded:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=target.suffix[1:].lower() if target else "png")
            vars(figure)["saved"] = buffer.getvalue()
        if target:
            replace_files({target: [buffer.getvalue()]})


def logarithmic(axes: Any, which: str) -> None:
    """Make an axis logarithmic, with plain numbers for ticks in place of formulas."""
    from matplotlib.ticker import LogFormatter, NullFormatter, StrMethodFormatter

    getattr(axes, f"set_{which}scale")("log")
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    low, high = axis.get_view_interval()
    axis.set_minor_formatter(LogFormatter() if low >= 1 and high < 30 * low else NullFormatter())


def look(number: int, label: str) -> dict[str, Any]:
    """The colour and the mark of a line.

    Lines differ in their marks too, for those who cannot tell the colours apart.
    """
    color = "black" if number == 10 else f"C{number % 10}"
    # Matplotlib leaves a label that starts with an underscore out of the legend.
    return {"color": color, "marker": _MARKERS[number % len(_MARKERS)], "label": f" {label}"}


def add_legend(figure: Any) -> None:
    lines: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        lines |= dict(zip(labels, handles, strict=True))
    figure.legend(lines.values(), lines.keys(), loc="outside right center")
