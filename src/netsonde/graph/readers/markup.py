"""What GraphML and GEXF share: a streaming XML parser, and attributes of declared types."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn
from xml.parsers import expat

from netsonde.graph import limits
from netsonde.graph.listing import refuse_line, shown
from netsonde.graph.readers.records import Items, Records

Attributes = Mapping[str, str]
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


def _whole(text: str) -> int | float:
    try:
        return int(text)
    except ValueError:
        return float(text)


_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: _TRUTH[text.strip().lower()],
    **dict.fromkeys(["int", "integer", "long", "short", "byte"], _whole),
    **dict.fromkeys(["float", "double"], float),
}


class XmlReader:
    """Calls a subclass's `start_<tag>` with the attributes, and `end_<tag>` with the text."""

    root: str

    def __init__(self) -> None:
        self.records = Records()
        self.open: list[str] = []
        """The tags that enclose the present one, and that one, without their prefixes."""
        self.owners: list[tuple[Items, int]] = []
        """The nodes and edges that are open, each as its kind and its row."""
        self._parser = expat.ParserCreate()

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber

    def parse(self, data: bytes) -> Records:
        handlers = {
            kind: {n.removeprefix(kind): getattr(self, n) for n in dir(self) if n.startswith(kind)}
            for kind in ("start_", "end_")
        }
        starts, ends = handlers["start_"], handlers["end_"]
        open_tags = self.open
        text: list[str] = []
        marks: list[int] = []

        def start(name: str, attributes: Attributes) -> None:
            tag = name.rpartition(":")[2] if ":" in name else name
            if not open_tags and tag != self.root:
                self.refuse(f"The document is a <{tag}>, and not a <{self.root}>.")
            open_tags.append(tag)
            if len(open_tags) > limits.NESTING:
                self.refuse(f"Elements are nested more than {limits.NESTING} deep.")
            marks.append(len(text))
            if tag in starts:
                try:
                    starts[tag](attributes)
                except KeyError as missing:
                    self.refuse(f"The <{tag}> has no {missing}.")

        def end(_: str) -> None:
            mark = marks.pop()
            if open_tags[-1] in ends:
                ends[open_tags[-1]]("".join(text[mark:]))
            del text[mark:]
            open_tags.pop()

        parser = self._parser
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = text.append
        parser.EntityDeclHandler = lambda *_: self.refuse("Entity declarations are not read.")
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            refuse_line(error.lineno, f"The XML is broken: {expat.ErrorString(error.code)}.")
        except LookupError as error:
            self.refuse(f"The XML has an {error}.")
        return self.records

    def end_node(self, _: str) -> None:
        self.owners.pop()

    end_edge = end_node

    def value(self, text: str, kind: str, name: str) -> Any:
        if kind not in _TYPES:
            return text
        try:
            return _TYPES[kind](text) if text.strip() else None
        except (ValueError, KeyError):
            self.refuse(f"{name!r} is declared as {kind}, and {shown(text)} is not one.")

    def refuse(self, cause: str) -> NoReturn:
        refuse_line(self.line, cause)
