"""GEXF. A value that changes over time is read as its last one."""

from netsonde.graph.listing import Listing, shown
from netsonde.graph.readers.markup import Attributes, XmlReader
from netsonde.graph.readers.records import Items


def read(data: bytes) -> Listing:
    reader = _Reader()
    listing = reader.parse(data).listing()
    if reader.dynamic:
        listing.notes.append("Times are ignored, and a changing attribute has its last value.")
    return listing


class _Reader(XmlReader):
    root = "gexf"

    def __init__(self) -> None:
        super().__init__()
        self.declared: dict[tuple[Items, str], tuple[str, str]] = {}
        """The name and type of each attribute of nodes or of edges."""
        self.declaring = self.records.nodes
        self.latest = "", "string"
        self.dynamic = False

    def start_graph(self, given: Attributes) -> None:
        self.records.directed = given.get("defaultedgetype") == "directed"
        self.dynamic = given.get("mode") == "dynamic"

    def start_attributes(self, given: Attributes) -> None:
        self.declaring = self.records.edges if given["class"] == "edge" else self.records.nodes

    def start_attribute(self, given: Attributes) -> None:
        self.latest = given.get("title", given["id"]), given.get("type", "string")
        self.declared[self.declaring, given["id"]] = self.latest

    def end_default(self, text: str) -> None:
        name, kind = self.latest
        self.declaring.defaults[name] = self.value(text, kind, name)

    def start_node(self, given: Attributes) -> None:
        self._enter(self.records.nodes, self.records.add_node(given["id"], self.line), given)

    def start_edge(self, given: Attributes) -> None:
        records = self.records
        directed = given["type"] == "directed" if "type" in given else records.directed
        row = records.add_edge(given["source"], given["target"], directed, self.line)
        if "weight" in given:
            records.edges.values["weight"][row] = self.value(given["weight"], "double", "weight")
        self._enter(records.edges, row, given)

    def _enter(self, items: Items, row: int, given: Attributes) -> None:
        self.owners.append((items, row))
        if "label" in given:
            items.values["label"][row] = given["label"]

    def start_attvalue(self, given: Attributes) -> None:
        key = given.get("id") or given["for"]
        if not self.owners:
            return
        items, row = self.owners[-1]
        if (items, key) not in self.declared and key != "weight":
            self.refuse(f"No <attribute> declares {shown(key)}.")
        name, kind = self.declared.get((items, key), ("weight", "double"))
        items.values[name][row] = self.value(given["value"], kind, name)
