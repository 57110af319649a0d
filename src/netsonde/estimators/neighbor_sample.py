"""A crawl of parts of lists as a sample of nodes and edges."""

from functools import cached_property

import numpy as np

from netsonde.crawl.result import Crawl
from netsonde.designs.partial_lists.design import PartialListDesign
from netsonde.errors import InputError
from netsonde.estimators.crawl_sample import CrawlSample
from netsonde.estimators.questions import Question
from netsonde.estimators.samples import Pairs
from netsonde.estimators.unread import unread
from netsonde.estimators.weighted import Observations, Weighted
from netsonde.pages import codes


class NeighborSample(CrawlSample):
    """A sample of the nodes visited and of those seen on their pages.

    Neighbours count too, if the pages told all that the question asks of them.
    """

    by_observation = True

    def __init__(self, crawl: Crawl, question: Question, samples: int | None) -> None:
        super().__init__(crawl, None, samples, question)
        design, pages = self.design, crawl.view.pages
        assert isinstance(design, PartialListDesign)
        told = "attributes" in crawl.api.reveals or bool(
            design.capabilities(crawl.view)["looks_up"]
        )
        neighbors = not question.needs_attributes or (told and question.attributes is None)
        rules = question.needs_edges, crawl.profiles and question.needs_attributes
        seen = design.observations(self.visits, neighbors, *rules)
        if neighbors and question.needs_attributes:
            used = np.isin(np.arange(self.known.count), seen.seen_nodes)
            names = question.names_among(self.known.table.columns)
            if any(len(unread(crawl, self.known, name, used)) for name in names):
                seen = design.observations(self.visits, False, *rules)
        # Only the nodes that have weight need to be coded.
        self.known.readable = np.zeros(self.known.count, bool)
        self.known.readable[seen.seen_nodes] = True
        described = pages.nodes["known"][seen.seen_nodes] & codes.DESCRIBED
        if (
            question.needs_attributes
            and question.attributes is None
            and not told
            and not described.all()
        ):
            raise InputError(
                f"This crawl did not read every node's attributes. Run {question.advice}"
            )
        pool = Observations(seen.pooled_from, seen.seen_nodes[: len(seen.pooled_from)])
        direct = Observations(seen.batches, seen.nodes, seen.weights)
        self._nodes = Weighted(
            direct,
            self.known.count,
            self.visits.sizes,
            pool=(pool, seen.pooled),
            calibration=(seen.strata, seen.post_strata.influences),
        )
        self._edges = edges = seen.edges if question.needs_edges else None
        if edges is not None and question.pairs and self.known.directed:
            read = pages.nodes["status"] == codes.EXPLORED
            if not (read[edges["source"]] & read[edges["target"]]).all():
                raise InputError(
                    "This crawl read only parts of lists, which do not tell which ties are "
                    f"mutual. Run {question.advice}"
                )
            edges["weight"] /= self.known.arcs(edges["source"], edges["target"])

    def pairs_drawn(self) -> Pairs | None:
        return None if self._edges is None else self._sampled_pairs

    @cached_property
    def _sampled_pairs(self) -> Pairs:
        edges = self._edges
        assert edges is not None
        seen = Observations(edges["batch"].copy(), weights=edges["weight"].copy())
        return Pairs(
            edges["source"], edges["target"], Weighted(seen, len(edges), self.visits.sizes)
        )
