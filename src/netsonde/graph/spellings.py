"""What spreadsheets and other programs do to the ids in a text table."""

import re

import polars as pl

from netsonde.errors import InputError
from netsonde.graph.ids import as_integers
from netsonde.graph.listing import Place, by_row, refuse_first, shown
from netsonde.graph.values import NUMBER, SHEET_ERRORS

SHEET_ERROR = re.compile("|".join(map(re.escape, SHEET_ERRORS)))
TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")
_ROUNDED = r"^[0-9]([.,][0-9]+)?E\+[0-9]{2}$"
_NOT_ASCII = r"[^\x00-\x7f]"


def refuse_spoilt(ids: pl.Series, place: Place) -> None:
    """Refuse ids that a spreadsheet has rounded or replaced.

    Many different ids become the same one that way, which would look like a hub.
    """
    if ids.dtype != pl.String or not ids.str.contains_any(["#", "E+"]).any():
        return
    spoilt = ids.is_in(SHEET_ERRORS)
    if (rounded := ids.str.contains(_ROUNDED)).any():
        spoilt |= rounded & (rounded | ids.str.contains(NUMBER)).all()
        spoilt |= rounded & ids.str.contains(r"E\+1[1-9]$")  # where rounding begins
    refuse_first(
        spoilt,
        place,
        lambda row: (
            f"The id {shown(ids[row])} is what a spreadsheet made of another. Import the column "
            "as text, and save it again."
        ),
    )


def as_read(ids: pl.Series) -> pl.Series:
    """One spelling for text that looks the same: accents and spaces are stored in two ways."""
    return ids.str.normalize().str.replace_all("\xa0", " ", literal=True)


def may_differ_unseen(ids: pl.Series) -> bool:
    return ids.dtype == pl.String and bool(ids.str.contains(_NOT_ASCII).any())


def is_pointed(ids: pl.Series) -> bool:
    """Whether whole numbers are written with `.0`.

    pandas writes a column of whole numbers that ever had a gap as floats.
    """
    return ids.dtype == pl.String and len(ids) > 0 and ids.str.ends_with(".0").all()


def in_one_spelling(sources: pl.Series, targets: pl.Series, notes: list[str]) -> list[pl.Series]:
    """The ends of edges, where the file spells one node in two ways. The first spelling stays."""
    ends = [sources, targets]
    for floats, whole in (0, 1), (1, 0):
        if is_pointed(ends[floats]) and as_integers(ends[whole]) is not None:
            ends[floats] = ends[floats].str.strip_suffix(".0")
            notes.append(f"The ids in {ends[floats].name!r} are read without their '.0'.")
    if not any(map(may_differ_unseen, ends)):
        return ends
    spellings = pl.concat([end.cast(pl.String) for end in ends]).unique(maintain_order=True)
    table = pl.DataFrame({"given": spellings, "read": as_read(spellings)})
    table = table.with_columns(first=pl.first("given").over("read")).filter(
        pl.col("given") != pl.col("first")
    )
    if not table.height:
        return ends
    notes.append(f"Ids such as {shown(table['first'][0])} are stored in two ways, and read as one.")
    return [end.cast(pl.String).replace(table["given"], table["first"]) for end in ends]


def would_be_misread(sources: pl.Series, targets: pl.Series) -> bool:
    """Whether these ends, written as text, would be taken for spoilt ids or read as other ones."""
    notes: list[str] = []
    try:
        for ends in sources, targets:
            refuse_spoilt(ends, by_row)
    except InputError:
        return True
    in_one_spelling(sources, targets, notes)
    return bool(notes)
