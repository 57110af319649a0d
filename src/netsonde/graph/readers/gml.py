"""GML. Keys within a node's or an edge's own lists are joined, as in `graphics_x`."""

import html
import re
from collections.abc import Iterator
from typing import Any

from netsonde.errors import InputError
from netsonde.graph import limits
from netsonde.graph.listing import Listing, refuse_line, shown
from netsonde.graph.readers.records import Records

_PAIR = re.compile(r'(?:\s|#.*)*+(?:(\])|([A-Za-z_]\w*+)\s*+("[^"]*"|\[|[^\s\]"]+)|(\S))')
_ENTITY = re.compile(r"&(?:#(\d{1,7})|#x[\da-fA-F]{1,6}|\w+);")


def read(data: bytes) -> Listing:
    records, graphs = Records(), 0
    path: list[str] = []
    item: dict[str, Any] = {}
    start, weight_names = 0, ["value"]
    for line, key, value in _pairs(data.decode()):
        if value == "[":
            path.append(key)
            graphs += path == ["graph"]
            if graphs > 1:
                refuse_line(line, "A second graph starts here. Give each graph a file of its own.")
            if len(path) > limits.NESTING:
                refuse_line(line, f"Lists are nested more than {limits.NESTING} deep.")
            if len(path) == 2:
                item, start = {}, line
        elif key == "]":
            if not path:
                refuse_line(line, "This bracket closes nothing.")
            if path in (["graph", "node"], ["graph", "edge"]):
                _add(records, path[1], item, start)
            path.pop()
        elif len(path) > 1:
            name = "_".join([*path[2:], key]) if len(path) > 2 else key
            given: Any = _value(value, line)
            if name in item:
                given = (
                    [*item[name], given] if isinstance(item[name], list) else [item[name], given]
                )
            item[name] = given
        elif path == ["graph"] and key == "directed":
            records.directed = value.strip('"') == "1"
        elif path == ["graph"] and (key, value) == ("weighted", "0"):
            weight_names = []
    if path:
        raise InputError(f"The file ends inside a {path[-1]}, so it may be cut short.")
    # `directed` may come after the edges.
    records.directions.clear()
    return records.listing(*weight_names, labels_are_ids=True)


def _pairs(text: str) -> Iterator[tuple[int, str, str]]:
    """Each key with its value, and each closing bracket, after the line it is on."""
    line, position, counted_to = 1, 0, 0
    while pair := _PAIR.match(text, position):
        position, start = pair.end(), pair.start(pair.lastindex or 0)
        line, counted_to = line + text.count("\n", counted_to, start), start
        if pair[4]:
            refuse_line(line, f"A key and a value should be at {shown(text[start : start + 20])}.")
        yield line, pair[1] or pair[2], pair[3]


def _value(text: str, line: int) -> str | int | float:
    if text.startswith('"'):
        return _ENTITY.sub(_character, text[1:-1]) if "&" in text else text[1:-1]
    try:
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        refuse_line(line, f"{shown(text)} is no number, and text needs quotation marks.")


def _character(entity: re.Match[str]) -> str:
    # HTML gives other meanings to the numbers of control characters.
    return (
        chr(int(entity[1])) if entity[1] and int(entity[1]) < 0xD800 else html.unescape(entity[0])
    )


def _add(records: Records, kind: str, item: dict[str, Any], line: int) -> None:
    try:
        if kind == "node":
            items, row = records.nodes, records.add_node(str(item.pop("id")), line)
        else:
            ends = str(item.pop("source")), str(item.pop("target"))
            items, row = records.edges, records.add_edge(*ends, records.directed, line)
    except KeyError as missing:
        refuse_line(line, f"The {kind} has no {missing}.")
    for name, value in item.items():
        items.values[name][row] = value
