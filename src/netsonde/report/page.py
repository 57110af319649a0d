"""One self-contained HTML page. All text in it is escaped."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from netsonde.graph.write import replace_files
from netsonde.version import __version__
from netsonde.wording import figure


class Section(NamedTuple):
    title: str
    paragraphs: Sequence[str] = ()
    pictures: Sequence[Any] = ()
    """Matplotlib figures."""
    tables: Sequence[pl.DataFrame] = ()


def write_page(path: Path, title: str, sections: Sequence[Section]) -> Path:
    from jinja2 import Environment, PackageLoader

    environment = Environment(
        loader=PackageLoader("netsonde.report", "."), autoescape=True, trim_blocks=True
    )
    environment.filters |= {"cell": _cell, "embedded": _embedded}
    text = environment.get_template("page.html").render(
        title=title, sections=sections, version=__version__
    )
    return replace_files({path: [text.encode(errors="replace")]})[0]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return figure(value, 3) if value is None or isinstance(value, float) else str(value)


def _embedded(picture: Any) -> str:
    return "data:image/png;base64," + base64.b64encode(picture.saved).decode()
