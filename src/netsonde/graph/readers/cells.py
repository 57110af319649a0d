"""The cells of a table in a text file. Polars reads regular files, and `csv` all others."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from netsonde.graph.ids import as_integers, written_length
from netsonde.graph.listing import refuse_line
from netsonde.graph.readers.layout import COMMENT, SPACE, TWO_TAGS, Layout, has_mark, rows_of
from netsonde.graph.values import FORMULA, renamed_apart


@dataclass(frozen=True)
class Cells:
    columns: list[pl.Series]
    """Text, or integers where that changes nothing. An empty cell is null."""
    lines: Sequence[int] | pl.Series
    """The line that each row starts on."""
    comments: int = 0
    """How many lines among the rows were skipped as comments."""

    def table(self, names: Sequence[str]) -> pl.DataFrame:
        """The cells as a table.

        Columns without a name are called by their position, or dropped if they are empty.
        """
        return pl.DataFrame(
            renamed_apart(
                column.alias(name or f"column_{place}")
                for place, (name, column) in enumerate(zip(names, self.columns, strict=True))
                if name or place < 2 or column.null_count() < len(column)
            )
        )

    def without(self, rows: pl.Series) -> "Cells":
        if not rows.any():
            return self
        return Cells([c.filter(~rows) for c in self.columns], pl.Series(self.lines).filter(~rows))

    def below(self, top: "Cells") -> "Cells":
        columns = []
        for upper, lower in zip(top.columns, self.columns, strict=True):
            numbers = as_integers(upper) if lower.dtype == pl.Int64 else None
            parts = [upper, lower.cast(pl.String)] if numbers is None else [numbers, lower]
            columns.append(pl.concat(parts))
        if isinstance(self.lines, range) and top.lines[0] + 1 == self.lines.start:
            return Cells(columns, range(top.lines[0], self.lines.stop))
        return Cells(columns, pl.concat([pl.Series(c.lines, dtype=pl.Int64) for c in (top, self)]))


def split_cells(data: bytes, layout: Layout) -> tuple[Cells, Cells]:
    """The first row, and the rows below it."""
    stream = io.BytesIO(data)
    for _ in range(layout.first.line - 1):
        stream.readline()
    top = b"".join(stream.readline() for _ in range(layout.first.line, layout.first.last_line + 1))
    first = _unpadded([_text([cell]) for cell in layout.first.cells], top)
    body, line = stream.read(), layout.first.last_line + 1
    cells = (
        _integers(body, layout, line) or _regular(body, layout, line) or _any(body, layout, line)
    )
    return Cells(first, [layout.first.line]), cells


def _read(body: bytes, layout: Layout, types: list[pl.DataType]) -> list[pl.Series] | None:
    try:
        return pl.read_csv(
            body,
            has_header=False,
            separator=layout.separator,
            quote_char=None,
            schema={str(place): kind for place, kind in enumerate(types)},
        ).get_columns()
    except pl.exceptions.PolarsError:
        return None


def _integers(body: bytes, layout: Layout, line: int) -> Cells | None:
    """The usual large file: two integers a row, and perhaps further numbers."""
    ending = b"\r\n" if body[: body.find(b"\n")].endswith(b"\r") else b"\n"
    types: list[pl.DataType] = [pl.Int64() if n < 2 else pl.String() for n in range(layout.width)]
    columns = _read(body, layout, types) if layout.numeric else None
    if columns is None or any(column.null_count() for column in columns):
        return None
    columns[:2] = [column.rechunk() for column in columns[:2]]
    rows = len(columns[0])
    length = rows * (layout.width - 1 + len(ending)) - len(ending) * (not body.endswith(b"\n"))
    length += sum(written_length(column.to_numpy()) for column in columns[:2])
    length += sum(int(c.str.len_bytes().cast(pl.Int64).sum()) for c in columns[2:])
    # Any "007", "+7" or padding would have made the file longer than that.
    if length != len(body) or any(c.str.contains(r"[^\w.+-]").any() for c in columns[2:]):
        return None
    return Cells(columns, range(line, line + rows))


def _regular(body: bytes, layout: Layout, line: int) -> Cells | None:
    """One row a line, and no separator inside quotation marks."""
    if layout.separator == SPACE:
        if b'"' in body:
            return None
        body = _single_spaced(body)
        if cells := _integers(body, layout, line):
            return cells
    columns = _read(body, layout, [pl.String()] * layout.width)
    # Line numbers hold only if Polars has skipped nothing.
    if columns is None or len(columns[0]) != body.count(b"\n") + (not body.endswith(b"\n")):
        return None
    if columns[0].str.contains(r"^\s*[#%]").any():
        return None
    columns = [column.str.strip_chars() for column in columns]
    if b'"' in body:
        if not all(column.str.contains(r'^("[^"]*"|[^"]*)$').all() for column in columns):
            return None
        columns = [column.str.strip_chars('"') for column in columns]
    columns = list(map(_meant, columns))
    blank = pl.select(pl.all_horizontal(column.is_null() for column in columns)).to_series()
    return Cells(columns, range(line, line + len(blank))).without(blank)


def _any(body: bytes, layout: Layout, line: int) -> Cells:
    width, rows, lines, comments = layout.width, [], [], 0
    text = io.StringIO("\n" * (line - 1) + body.decode(), newline="")
    for row in rows_of(text, layout.separator, strict=True):
        cells = row.cells
        if has_mark(cells[0]) and _is_comment(cells, layout, body):
            comments += 1
            continue
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                refuse_line(
                    row.line,
                    f"There are {len(cells):,} cells, and line {layout.first.line} has {width:,}. "
                    "Put quotation marks around text that has the separator in it.",
                )
            cells = (cells + [""] * width)[:width]
        rows.append(cells)
        lines.append(row.line)
    columns = [_text([cells[place] for cells in rows]) for place in range(width)]
    return Cells(_unpadded(columns, body), lines, comments)


def _is_comment(cells: list[str], layout: Layout, body: bytes) -> bool:
    if TWO_TAGS.match(" ".join(cells)):
        return False
    if layout.separator != SPACE and len(cells) == layout.width and all(cells[:2]):
        return layout.numeric and bool(COMMENT.match(cells[0]))
    marked = layout.numeric or bool(COMMENT.match(cells[0]))
    return marked and not (len(cells) == layout.width and f'"{cells[0]}"'.encode() in body)


def _single_spaced(body: bytes) -> bytes:
    body = body.replace(b"\t", b" ").replace(b"\r", b"")
    while b"  " in body:
        body = body.replace(b"  ", b" ")
    return body.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def _text(cells: list[str]) -> pl.Series:
    return pl.Series(cells, dtype=pl.String)


def _unpadded(columns: list[pl.Series], raw: bytes) -> list[pl.Series]:
    """The cells without the spaces around them, unless those stand inside quotation marks."""
    bare = [column.str.strip_chars() for column in columns]
    if any((old != new).any() for old, new in zip(columns, bare, strict=True)):
        quoted = [q.replace('""', '"') for q in re.findall(r'"((?:[^"]|"")*+)"', raw.decode())]
        bare = [
            old.zip_with(old.is_in(quoted), new) for old, new in zip(columns, bare, strict=True)
        ]
    return list(map(_meant, bare))


def _meant(column: pl.Series) -> pl.Series:
    """Nulls for empty cells, and no apostrophe where one only kept a formula from running."""
    if column.str.starts_with("'").any():
        column = column.str.replace(f"^'({FORMULA})", "${1}")
    empty = column == ""
    return column.set(empty.fill_null(False), None) if empty.any() else column
