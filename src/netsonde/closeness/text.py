"""An edge list in text, read a piece at a time by the reader that takes whole files."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import IO

from netsonde.errors import InputError
from netsonde.graph import limits
from netsonde.graph.listing import Column, Listing
from netsonde.graph.read import format_of
from netsonde.graph.readers import edge_list, files
from netsonde.graph.readers.layout import find_layout

PIECE_BYTES = 4 << 20
_HEAD_LINES = 400
_CELL_LINES = 100
NOT_STREAMED = "Read it with read_graph, and pack the graph."


def listings(
    path: Path,
    columns: Sequence[Column] | None,
    header: bool | None,
    separator: str | None,
    encoding: str | None,
) -> Iterator[Listing]:
    """The edges in pieces. Each begins with the file's first rows, so that all are read alike."""
    pieces = _pieces(path, encoding)
    first = next(pieces, b"")
    if format_of(first):
        raise InputError(f"Only an edge list in text is packed from its file. {NOT_STREAMED}")
    layout = find_layout(first, separator)
    listing = edge_list.read(first, columns, header, separator, may_be_matrix=True)
    if listing.bipartite or listing.numbered:
        raise InputError(f"A matrix or a bipartite list is not packed from a file. {NOT_STREAMED}")
    yield listing

    header = not len(listing.sources) or listing.place(0) != f"line {layout.first.line}"
    columns = listing.sources.name, listing.targets.name
    stream = io.BytesIO(first)
    head = _with_quotes_closed(b"".join(islice(stream, layout.first.line + _HEAD_LINES)), stream)
    head_lines = head.count(b"\n")
    skipped = first.count(b"\n") - head_lines
    for piece in pieces:
        try:
            yield edge_list.read(
                head + piece, columns, header, layout.separator, may_be_matrix=False
            )
        except InputError as error:
            raise _further_down(error, skipped) from None
        skipped += piece.count(b"\n")


def _pieces(path: Path, encoding: str | None) -> Iterator[bytes]:
    """Whole rows, as UTF-8."""
    lines = 0
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(path.open("rb"))
            start = stream.peek(16)
            for magic, unpack in files.COMPRESSIONS.items():
                if re.match(magic, start):
                    stream = stack.enter_context(unpack(stream))
            while piece := stream.read(PIECE_BYTES):
                rest = stream.readline(limits.LINE_BYTES)
                if not lines and (piece.startswith(b"PK\x03\x04") or b"\0" in piece):
                    raise InputError(
                        f"Archives, UTF-16 and binary files are not packed. {NOT_STREAMED}"
                    )
                if len(rest) == limits.LINE_BYTES:
                    raise InputError(f"A line is over {limits.LINE_BYTES >> 20} MB long.")
                piece = files.as_utf8(_with_quotes_closed(piece + rest, stream), encoding)
                lines += piece.count(b"\n")
                yield piece
    except InputError as error:
        raise _further_down(error, lines) from None
    except files.DAMAGED as error:
        raise InputError(f"It cannot be read: {getattr(error, 'strerror', 0) or error}.") from None


def _with_quotes_closed(text: bytes, stream: IO[bytes]) -> bytes:
    """A piece that ends outside quotation marks.

    A quoted cell may span lines.
    """
    parts, quotes = [text], text.count(b'"')
    while quotes % 2 and len(parts) <= _CELL_LINES:
        parts.append(stream.readline(limits.LINE_BYTES))
        quotes += parts[-1].count(b'"')
    return b"".join(parts)


def _further_down(error: InputError, lines: int) -> InputError:
    return InputError(re.sub(r"^line (\d+)", lambda at: f"line {int(at[1]) + lines}", str(error)))
