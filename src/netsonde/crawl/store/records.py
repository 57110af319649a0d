"""The rows in a damaged SQLite file, read block by block without SQLite.

SQLite finds rows through its header, its schema and a tree whose upper blocks lie anywhere in the
file, so the loss of one block can hide every row from it. The layout is that of
https://www.sqlite.org/fileformat2.html, which calls a block a page.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from netsonde.crawl.store import files
from netsonde.crawl.store.schema import Row

_USUAL_SIZE = 4096
_SIZES = [2**power for power in range(9, 17)]
_TABLE_LEAF = b"\x0d"
_WIDTHS = 0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0
"""By serial type: NULL, six sizes of integer, a float, 0, 1, and two that are not used."""


def read_records(path: Path, header: bytes) -> list[tuple[int, Row]]:
    """The rowid and the values of all that looks like a row of any table."""
    stated = int.from_bytes(header[16:18])
    sizes = {_USUAL_SIZE} | {size for size in (stated, stated << 16) if size in _SIZES}
    return max((list(_records(_blocks(path, size), size)) for size in sizes), key=len)


def _blocks(path: Path, size: int) -> dict[int, bytes]:
    """The blocks of the file.

    By number, with the WAL's committed changes. A block that cannot be read is left out.
    """
    blocks = {}
    with path.open("rb", buffering=0) as file:
        for number, start in enumerate(range(0, path.stat().st_size, size), 1):
            with suppress(OSError):
                file.seek(start)
                blocks[number] = file.read(size)
    with suppress(FileNotFoundError), files.beside(path, "wal").open("rb") as file:
        salt, changed = file.read(32)[16:24], {}
        while len(frame := file.read(24 + size)) == 24 + size and frame[8:16] == salt:
            changed[int.from_bytes(frame[:4])] = frame[24:]
            if any(frame[4:8]):  # a commit
                blocks |= changed
                changed.clear()
    return blocks


def _records(blocks: dict[int, bytes], size: int) -> Iterator[tuple[int, Row]]:
    most_local, least_local = size - 35, (size - 12) * 32 // 255 - 23
    for block in blocks.values():
        cells = int.from_bytes(block[3:5]) if block.startswith(_TABLE_LEAF) else 0
        for pointer in range(8, min(8 + 2 * cells, size), 2):
            with suppress(IndexError, ValueError):
                length, place = _varint(block, int.from_bytes(block[pointer : pointer + 2]))
                rowid, place = _varint(block, place)
                spilling = least_local + (length - least_local) % (size - 4)
                end = place + next(n for n in (length, spilling, least_local) if n <= most_local)
                rest = _overflow(blocks, block[end : end + 4], length - (end - place))
                yield rowid, _values(block[place:end] + rest)


def _overflow(blocks: dict[int, bytes], link: bytes, length: int) -> bytes:
    """That many bytes from a chain of blocks, or as many as are there."""
    data, visited = bytearray(), set()
    while len(data) < length and (number := int.from_bytes(link[:4])) not in visited:
        visited.add(number)
        link = blocks.get(number, b"")
        data += link[4:]
    return bytes(data[:length])


def _values(payload: bytes) -> Row:
    """A record's values, with text as bytes, and None for one that is cut off."""
    header_end, place = _varint(payload, 0)
    start = header_end
    values: list[Any] = []
    while place < header_end:
        serial, place = _varint(payload, place)
        width = _WIDTHS[serial] if serial < 12 else (serial - 12) // 2
        data, start = payload[start : start + width], start + width
        if not serial or len(data) < width:
            values.append(None)
        elif serial == 7:
            values.append(struct.unpack(">d", data)[0])
        elif serial < 12:
            values.append(1 if serial == 9 else int.from_bytes(data, signed=True))
        else:
            values.append(data)
    return tuple(values)


def _varint(data: bytes, place: int) -> tuple[int, int]:
    """A number of up to eight bytes, and the place after it."""
    value = 0
    for end in range(place, place + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError
