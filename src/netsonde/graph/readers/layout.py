"""How a table in a text file is laid out, judged from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from netsonde.errors import InputError
from netsonde.graph import limits
from netsonde.graph.edge_table import named_ends
from netsonde.graph.listing import refuse_line
from netsonde.graph.spellings import SHEET_ERROR

SPACE = " "
"""As a separator, any run of spaces and tabs."""
COMMENT = re.compile(r"[#%]([#%\s=*-]|$)")
"""Certainly a comment, whereas `#metoo` may be an id."""
TWO_TAGS = re.compile(r"#\w+[\s,;|]+#\w")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")
_SAMPLE_LINES = 200
_TITLE_LINES = 10

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


@dataclass(frozen=True)
class Row:
    cells: list[str]
    line: int
    last_line: int

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Layout:
    separator: str
    comments: list[str]
    """Those above the first row, without their marks."""
    titles: list[Row]
    """Lines above the first row that are no part of the table."""
    first: Row
    """The header, or the first row of data."""
    numeric: bool
    """Rows start with a number, so whatever starts with # or % is a comment."""

    @property
    def width(self) -> int:
        return len(self.first.cells)


def find_layout(data: bytes, separator: str | None = None, *, of_nodes: bool = False) -> Layout:
    lines = _head(data)
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):
        separator, lines[0] = separator or declared[1], "\n"
    marked = [has_mark(line.lstrip(" ")) for line in lines]
    plain = [line for line, mark in zip(lines, marked, strict=True) if not mark]
    numeric = _start_with_numbers([line for line in plain if line.strip()][1:] or plain)
    numeric = numeric and not any(map(TWO_TAGS.match, lines))
    doubtful = sum(
        mark and not COMMENT.match(line) for line, mark in zip(lines, marked, strict=True)
    )
    numeric = numeric and doubtful <= max(len(plain), _TITLE_LINES)
    is_comment = [
        mark and (numeric or bool(COMMENT.match(line.lstrip())))
        for line, mark in zip(lines, marked, strict=True)
    ]
    body = ["\n" if skip else line for line, skip in zip(lines, is_comment, strict=True)]
    separator = separator or _separator(body)
    rows = list(islice(rows_of(body, separator, strict=False), _SAMPLE_LINES))
    if not rows:
        raise InputError("The file has no rows, only blank lines and comments.")
    start = _table_start(rows, of_nodes)
    first, below = rows[start], rows[start + 1 :]
    # R leaves the row names' column out of the header.
    short_header = below and all(len(row.cells) == len(first.cells) + 1 for row in below)
    if (
        short_header
        and any(row.cells[-1] for row in below)
        and not all(map(is_number, first.cells))
    ):
        first = (
            Row(["", *first.cells], first.line, first.last_line) if _names_rows(below) else first
        )
    if len(first.cells) > limits.COLUMNS:
        refuse_line(first.line, f"There are more than {limits.COLUMNS:,} columns.")
    above = zip(lines[: first.line - 1], marked, strict=False)
    comments = [line.strip().lstrip("#%").strip() for line, mark in above if mark]
    return Layout(separator, comments, rows[:start], first, numeric)


def rows_of(lines: list[str] | io.StringIO, separator: str, *, strict: bool) -> Iterator[Row]:
    """The rows that have anything in them. Cells keep any padding on their right."""
    texts = (
        (text.strip().replace("\t", " ") + "\n" for text in lines) if separator == SPACE else lines
    )
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(cells, line, reader.line_num)
            line = reader.line_num + 1
    except csv.Error as error:
        refuse_line(line, f"A quotation mark is not closed, or is out of place ({error}).")


def has_mark(text: str) -> bool:
    """Whether it starts as a comment would."""
    return text.startswith(("#", "%")) and not SHEET_ERROR.match(text)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def _head(data: bytes) -> list[str]:
    """The lines up to some way into the table, however many comments come first."""
    stream, rows = io.BytesIO(data), 0
    lines: list[str] = []
    while rows < _SAMPLE_LINES and (line := stream.readline(limits.LINE_BYTES)):
        if len(line) == limits.LINE_BYTES:
            refuse_line(len(lines) + 1, f"The line is over {limits.LINE_BYTES >> 20} MB long.")
        lines.append(line.decode().replace("\r", "").rstrip("\n") + "\n")
        rows += bool(line.strip()) and not COMMENT.match(lines[-1])
    if not any(line.strip() for line in lines):
        raise InputError("The file is empty.")
    return lines


def _start_with_numbers(lines: list[str]) -> bool:
    """Whether the lines start with two numbers. One is too few: a hashtag may be tied to 2020."""
    starts = [re.match(r'\s*"?-?\d+"?\s*[\s,;|]\s*"?-?\d', line) for line in lines if line.strip()]
    return len(starts) > 0 and all(starts)


def _separator(lines: list[str]) -> str:
    """The mark that cuts most rows into the same number of cells. Spaces are the last resort."""
    words = [line.split() for line in lines if line.strip()][1:] or [" ".join(lines).split()]
    if all(len(row) > 1 and all(map(is_number, row[:2])) for row in words):
        return (
            "\t"
            if all("\t" in line and " " not in line for line in lines if line.strip())
            else SPACE
        )
    best, best_share = SPACE, 0.4
    for mark in "\t;,|":
        widths = [len(row.cells) for row in rows_of(lines, mark, strict=False)]
        split = Counter(width for width in widths if width > 1)
        # Short rows count for something, so that they get their own message later.
        share = (max(split.values(), default=0) + split.total()) / (2 * len(widths) or 1)
        if share > best_share:
            best, best_share = mark, share
    filled = [line for line in lines if line.strip()]
    aligned = len({len(line.split()) for line in filled}) == 1
    return SPACE if best == "\t" and aligned and not all("\t" in line for line in filled) else best


def _table_start(rows: list[Row], of_nodes: bool) -> int:
    """How many rows of titles stand above the table."""
    for place, row in enumerate(rows[:_TITLE_LINES]):
        set_off = place and rows[place - 1].last_line + 1 < row.line
        narrower = all(above.filled != row.filled for above in rows[:place])
        titled = all(above.cells[0] and above.filled < row.filled for above in rows[:place])
        has_id = of_nodes and titled and row.cells[0].casefold() == "id"
        if has_id or (named_ends(row.cells) and (set_off or narrower)):
            return place
    start = next(
        (
            place
            for place, row in enumerate(rows[:_TITLE_LINES])
            if row.filled > 1 or not row.cells[0]
        ),
        0,
    )
    while start + 1 < len(rows) and rows[start].cells[0].startswith(("#", "%")):
        if len(rows[start].cells) == len(rows[-1].cells):
            break
        start += 1
    return start


def _names_rows(rows: list[Row]) -> bool:
    return len({row.cells[0] for row in rows}) == len(rows)
