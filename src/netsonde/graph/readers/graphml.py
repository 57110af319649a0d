"""GraphML. Nested graphs are flattened, and of yEd's drawings only the labels are kept."""

from typing import NamedTuple

from netsonde.graph.listing import Listing, shown
from netsonde.graph.readers.markup import Attributes, XmlReader


class _Key(NamedTuple):
    name: str
    kind: str
    domain: str


def read(data: bytes) -> Listing:
    return _Reader().parse(data).listing()


class _Reader(XmlReader):
    root = "graphml"

    def __init__(self) -> None:
        super().__init__()
        self.keys: dict[str, _Key | None] = {}
        self.key: _Key | None = None
        self.directions: list[bool] = []
        self.graphs = 0

    def start_key(self, given: Attributes) -> None:
        name, kind = given.get("attr.name", given["id"]), given.get("attr.type", "string")
        self.key = None if "yfiles.type" in given else _Key(name, kind, given.get("for", "all"))
        self.keys[given["id"]] = self.key

    def end_default(self, text: str) -> None:
        for domain, items in ("node", self.records.nodes), ("edge", self.records.edges):
            if self.key and self.key.domain in (domain, "all"):
                items.defaults[self.key.name] = self.value(text, self.key.kind, self.key.name)

    def start_graph(self, given: Attributes) -> None:
        self.directions.append(given.get("edgedefault") == "directed")
        if not self.owners:
            self.records.directed = self.directions[-1]
            self.graphs += 1
            if self.graphs > 1:
                self.refuse("A second graph starts here. Give each graph a file of its own.")

    def end_graph(self, _: str) -> None:
        self.directions.pop()

    def start_node(self, given: Attributes) -> None:
        self.owners.append((self.records.nodes, self.records.add_node(given["id"], self.line)))

    def start_edge(self, given: Attributes) -> None:
        if not self.directions:
            self.refuse("The <edge> is outside any <graph>.")
        directed = (
            given["directed"] in ("true", "1") if "directed" in given else self.directions[-1]
        )
        row = self.records.add_edge(given["source"], given["target"], directed, self.line)
        self.owners.append((self.records.edges, row))

    def start_hyperedge(self, _: Attributes) -> None:
        self.refuse("Hyperedges cannot be read.")

    def start_data(self, given: Attributes) -> None:
        if given["key"] not in self.keys:
            self.refuse(f"No <key> declares {shown(given['key'])}.")
        self.key = self.keys[given["key"]]

    def end_data(self, text: str) -> None:
        if self.key and self.open[-2] in ("node", "edge"):
            items, row = self.owners[-1]
            items.values[self.key.name][row] = self.value(text, self.key.kind, self.key.name)

    def end_NodeLabel(self, text: str) -> None:
        if self.owners and text.strip():
            items, row = self.owners[-1]
            items.values["label"].setdefault(row, text.strip())
