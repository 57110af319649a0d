"""Pajek's .net files. Of a drawing only the coordinates are kept."""

import re

import polars as pl

from netsonde.graph import limits
from netsonde.graph.listing import Listing, refuse_line, shown
from netsonde.graph.readers.layout import is_number
from netsonde.graph.readers.records import Records

_WORD = re.compile(r'"[^"]*"|\S+')
_LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


def read(data: bytes) -> Listing:
    reader = _Reader()
    for line, text in enumerate(data.decode().split("\n"), 1):
        words = _WORD.findall(text) if '"' in text else text.split()
        if words and not words[0].startswith(("%", "#")):
            reader.line = line
            reader.take(words)
    records = reader.records
    records.directed = reader.section.startswith("*arcs")
    listing = records.listing(labels_are_ids=True)
    if reader.first_mode:
        sides = pl.int_range(len(records.ids), eager=True) >= reader.first_mode
        listing.node_columns.append(sides.cast(pl.Int64).alias("bipartite"))
    return listing


class _Reader:
    def __init__(self) -> None:
        self.records = Records()
        self.line = self.first_mode = self.matrix_row = 0
        self.section = ""

    def take(self, words: list[str]) -> None:
        if words[0].startswith("*"):
            self._start_section(words[0].lower(), words[1:])
        elif self.section == "*vertices":
            self._vertex(words)
        elif self.section in ("*arcs", "*edges"):
            if len(words) < 2:
                refuse_line(self.line, "An edge needs two vertices.")
            weighted = len(words) > 2 and not words[2].isalpha()
            self._link(words[0], words[1], words[2] if weighted else None)
        elif self.section.endswith("list"):
            for target in words[1:]:
                self._link(words[0], target, None)
        elif self.section == "*matrix":
            self._matrix_row(words)
        else:
            refuse_line(self.line, "A Pajek file starts with *Vertices.")

    def _start_section(self, name: str, rest: list[str]) -> None:
        if name == "*vertices" and not self.records.ids:
            if not rest or not all(word.isdecimal() and len(word) < 19 for word in rest[:2]):
                refuse_line(self.line, "*Vertices must be followed by their number.")
            count, self.first_mode = int(rest[0]), int(rest[1]) if rest[1:] else 0
            limits.check_declared("vertices", count, limits.PAJEK_NODES, f"line {self.line}: ")
            self.records.ids = list(map(str, range(1, count + 1)))
            self.records.nodes.lines = [self.line] * count
        elif name not in _LINKS and (name != "*network" or self.records.ids):
            refuse_line(self.line, f"{shown(name)} cannot be read here. Save one network as .net.")
        self.section, self.matrix_row = name, 0

    def _vertex(self, words: list[str]) -> None:
        row, values = int(self._number(words[0])) - 1, self.records.nodes.values
        if len(words) > 1:
            values["label"][row] = words[1].removeprefix('"').removesuffix('"')
        for axis, word in zip("xyz", words[2:], strict=False):
            if not is_number(word):
                break
            values[axis][row] = float(word.replace(",", "."))

    def _link(self, source: str, target: str, weight: str | None) -> None:
        directed = self.section.startswith("*arcs") or (
            self.section == "*matrix" and not self.first_mode
        )
        row = self.records.add_edge(self._number(source), self._number(target), directed, self.line)
        if weight is not None:
            self.records.edges.values["weight"][row] = weight

    def _matrix_row(self, words: list[str]) -> None:
        self.matrix_row += 1
        if len(words) != (width := len(self.records.ids) - self.first_mode):
            refuse_line(
                self.line, f"The row has {len(words):,} entries, and should have {width:,}."
            )
        for target, word in enumerate(words, self.first_mode + 1):
            if word.strip("0."):
                self._link(str(self.matrix_row), str(target), word)

    def _number(self, word: str) -> str:
        count = len(self.records.ids)
        if not (word.isdecimal() and len(word) < 19 and 1 <= int(word) <= count):
            refuse_line(self.line, f"{shown(word)} is not a vertex's number, from 1 to {count:,}.")
        return self.records.ids[int(word) - 1]
