"""The response log: the session of a source that is asked one page at a time."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import polars as pl

from netsonde.graph.values import columns_of, renamed_apart
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages
from netsonde.pages.budget import DRAWS_PER_NODE
from netsonde.pages.buffer import PROFILE, Array, PageBuffer
from netsonde.pages.messages import LISTS, Request
from netsonde.sources.accounts import Accounts
from netsonde.sources.base import Connection, Session, SessionConfig, Source
from netsonde.sources.entries import KEY, WEIGHT, Anonym, Entry, joined_lists
from netsonde.sources.log_arrays import LogArrays
from netsonde.sources.open_lists import OpenLists, is_last, length_if_cut_off
from netsonde.sources.replies import CheckedPage, checked
from netsonde.sources.schema import typed_row
from netsonde.sources.verdicts import Verdicts

_ANONYM = np.array([((0, 0), 0, codes.OPTED_OUT, 0)], PROFILE)
# The most by which a whole list falls short. Counts include deactivated and blocked accounts.
_TOTAL_TO_LENGTH, _COUNT_TO_LENGTH = 1.05, 1.2


class ResponseLog(Session):
    """Fetches what the kernel asks for, and writes the reply into the page buffer."""

    connection: Connection

    def __init__(self, source: Source, config: SessionConfig, connection: Connection) -> None:
        self._api, self._live, self._config, self.connection = (
            source.api,
            source.live,
            config,
            connection,
        )
        self.accounts = Accounts(source.schema)
        self._twins: dict[Hashable, Hashable] = {}
        """For a start given as "7" or 7, from the other form to that one."""
        self._verdicts = config.scope and Verdicts(config.scope, self.accounts)
        self._open_lists = OpenLists(source.api.paging == "cursor")
        self._arrays = LogArrays(source.directed)
        self._drawn: set[int] = set()
        self._repeated_draws = self.draws = 0
        self.latest: Entry | None = None
        connection.responses = self

    def load(self, columns: Any) -> None:
        """Start from stored entries, given as an `Entry` of one sequence for each field."""
        self.accounts.load(columns)
        count = len(self.accounts.ids)
        self._arrays.load(columns, count)
        buffer, entries = self.buffer, self._arrays.entries
        replies = buffer.replies
        self._open_lists.load(replies, buffer.neighbors, columns.next_cursor)
        for key in buffer.neighbors[replies["start"][replies["kind"] == codes.RANDOM]].tolist():
            self._count_draw(key)
        if self.accounts.opted_out:
            self._load_opt_outs(columns.opted_out)
        sizes = count, entries, entries + entries // 4, len(replies), len(replies)
        self.capacity = Capacity(*(size + size // 8 + 4096 for size in sizes))

    def _load_opt_outs(self, digests: Sequence[str | None]) -> None:
        """Mend what format 1 may hold: profiles of those who opted out, and lists without them."""
        buffer, replies, entries = self.buffer, self.buffer.replies, slice(self._arrays.entries)
        told = buffer.neighbors[entries][buffer.profiles["status"][entries] == codes.OPTED_OUT]
        late = self.ids(np.union1d(told, replies["node"][replies["status"] == codes.OPTED_OUT]))
        self.accounts.opt_out([node for node in late if type(node) is not Anonym])
        pages = (replies["kind"] == codes.LIST) & (replies["status"] == codes.OPEN)
        calls = np.flatnonzero(pages & (replies["side"] < codes.GROUPS))
        listed = joined_lists([digests[call] for call in calls.tolist()])
        self.omits_opted_out = not self.accounts.keys.keys() >= set(map(Anonym, listed))

    @property
    def buffer(self) -> PageBuffer:  # type: ignore[override]
        return self._arrays.buffer

    def answer(self, pages: Pages) -> bool:
        counters = pages.counters
        kind, side = int(counters["ask_kind"]), int(counters["ask_side"])
        # Or a method that changed its mind would spend calls for ever, and off its budget.
        assert self.latest is None or len(self.buffer.replies) <= counters["calls"], (
            "a reply was not used"
        )
        if kind == codes.RANDOM:
            return self._draw(side)
        if kind == codes.LIST:
            self._read_page(pages, int(counters["ask_node"]), side, int(counters["ask_number"]))
        else:
            nodes = pages.slots[counters["slots"] :][: counters["ask_size"]]
            self._look_up(kind, pages.keys[nodes].tolist())
        return True

    def _ask(self, request: Request) -> CheckedPage:
        page = self.connection.fetch(request)
        reply = checked(request, page, self._twins, self.accounts.opted_out_among)
        self.describe(reply.attributes)
        if reply.opted_out:
            self.accounts.opt_out(reply.opted_out)
        return reply

    def _ask_aside(self, node: Hashable) -> CheckedPage:
        """A look-up that is needed to make sense of a page, and is no page itself."""
        reply = self._ask(Request("lookup", (node,)))
        self.connection.spent.extra_calls += 1
        return reply

    def _draw(self, side: int) -> bool:
        # A method that draws groups decides for itself when it has seen them all.
        seen_all = not side and self._repeated_draws > DRAWS_PER_NODE * len(self._drawn)
        if (seen_all and not self._config.budget.steps) or not self.connection.can_draw():
            return False
        reply = self._ask(Request("random", which=LISTS[side]))
        keys = self.accounts.intern(reply.neighbors)
        self._count_draw(keys[0])
        self._enter(codes.RANDOM, reply, keys, about=(0, side, 0, 0, 0, True))
        return True

    def _count_draw(self, key: int) -> None:
        self._repeated_draws = self._repeated_draws + 1 if key in self._drawn else 0
        self._drawn.add(key)
        self.draws += 1

    def _look_up(self, kind: int, keys: list[int]) -> None:
        request = Request("lookup", tuple(self.accounts.ids[key] for key in keys))
        reply = self._ask(request)
        profiles = self._profiles(request.nodes, keys, reply, counts=True, attributes=True)
        found = {*reply.neighbors, *reply.degrees, *reply.attributes}
        for place, node in enumerate(request.nodes):
            if node in reply.opted_out or node not in found:
                profiles["status"][place] = (
                    codes.OPTED_OUT if node in reply.opted_out else self.connection.unfound
                )
        self._enter(kind, reply, keys, profiles)

    def _read_page(self, pages: Pages, index: int, side: int, number: int) -> None:
        key = int((pages.groups["key"] if side == codes.MEMBERS else pages.keys)[index])
        owner, social = self.accounts.ids[key], side < codes.GROUPS
        cursor = self._open_lists.cursor(key, side, number)
        request = Request(
            "list", (owner.group if side == codes.MEMBERS else owner,), LISTS[side], number, cursor
        )
        reply = self._ask_if_allowed(request, key) if social else self._ask(request)
        if reply.weights is not None and self._config.check_weights:
            self._config.check_weights(
                reply.weights, lambda entry: f"{request.node!r} to {reply.neighbors[entry]!r}"
            )

        keys, reveals = self.accounts.intern(reply.neighbors), self._api.reveals
        degrees, described = "degree" in reveals, "attributes" in reveals
        profiles = None
        if social and (degrees or described or self._verdicts or reply.opted_out):
            profiles = self._profiles(reply.neighbors, keys, reply, degrees, described)
            if reply.opted_out and reply.status == codes.OPEN:
                reply.add_anonyms(anonyms := self.accounts.anonyms(reply.opted_out - {owner}))
                keys += self.accounts.intern(anonyms)
                profiles = np.append(profiles, _ANONYM.repeat(len(anonyms)))

        last, status = is_last(self._api, number, reply), reply.status
        if last:
            self._open_lists.close(key, side)
            if social and self._is_cut_off(pages, index, request, reply):
                status = codes.INCOMPLETE
        elif not self._open_lists.leads_on(key, side, number, reply.next_cursor, keys):
            status = codes.INCOMPLETE
        stated = (degrees or "total" in reveals) and reply.total is not None
        about = key, side, number, reply.total if stated else codes.UNKNOWN, status, last
        self._enter(codes.LIST, reply, keys, profiles, about)

    def _ask_if_allowed(self, request: Request, key: int) -> CheckedPage:
        """A page of a node's list, unless the node has opted out or fails the filter."""
        verdicts = self._verdicts
        if verdicts and self._api.abridged_profiles and verdicts.of([key]) == [None]:
            self._ask_aside(request.node)
            if not (verdicts.final(key) or self.accounts.has_opted_out(request.node)):
                self.connection.spent.extra_calls -= 1  # the look-up stands for the page
                return CheckedPage(status=codes.OUTSIDE)
        if self.accounts.has_opted_out(request.node):
            return CheckedPage(status=codes.OPTED_OUT)
        reply = self._ask(request)
        if self._live and reply.status == codes.PRIVATE:
            self.accounts.erase(request.node, keep=["handle"])
        if verdicts and reply.status <= codes.HIDDEN and not verdicts.final(key):
            return CheckedPage(status=codes.OUTSIDE)
        return reply

    def _is_cut_off(self, pages: Pages, index: int, request: Request, reply: CheckedPage) -> bool:
        """Whether a list that ends here is far shorter than its stated length."""
        length = length_if_cut_off(self._api, request.page, reply)
        if not length or not self.connection.may_stop_short:
            return False
        if reply.total is not None:
            return reply.total > _TOTAL_TO_LENGTH * length
        count, side = 0, LISTS.index(request.which)
        if pages.nodes["known"][index] & codes.COUNTED:
            count = int(pages.counts[index, side])
        elif self._live and self._api.lookup_batch:
            count = self._ask_aside(request.node).degrees.get(request.node, (0, 0))[side]
        return count > _COUNT_TO_LENGTH * length

    def describe(self, attributes: dict[Any, Any]) -> None:
        """Learn attributes by id. They are part of the next entry."""
        self.accounts.describe(attributes)

    def _profiles(
        self,
        nodes: Sequence[Any],
        keys: list[int],
        reply: CheckedPage,
        counts: bool,
        attributes: bool,
    ) -> Array:
        """What the strategy may know: only what the API declares, as in a rehearsal."""
        profiles, verdicts = np.zeros(len(keys), PROFILE), self._verdicts
        known = np.zeros(len(keys), np.uint8)
        if counts and reply.degrees and keys:
            stated = list(map(reply.degrees.get, nodes))
            profiles["counts"].flat[:] = [count for pair in stated for count in pair or (0, 0)]
            known += np.frombuffer(bytes(map(bool, stated)), np.uint8) * np.uint8(codes.COUNTED)
            if unlisted := self.accounts.unlisted:
                abridged = [not unlisted <= self.accounts.attributes(key).keys() for key in keys]
                known[abridged] += codes.ABRIDGED
        if attributes:
            described = np.frombuffer(bytes(map(reply.attributes.__contains__, nodes)), np.uint8)
            known += described * np.uint8(codes.DESCRIBED)
        profiles["known"] = known
        if verdicts:
            entries = np.flatnonzero((known & codes.DESCRIBED) | verdicts.by_id_alone)
            outside = [verdict is False for verdict in verdicts.of([keys[e] for e in entries])]
            profiles["status"][entries[np.array(outside, bool)]] = codes.OUTSIDE
        return profiles

    def _enter(
        self,
        kind: int,
        reply: CheckedPage,
        keys: list[int],
        profiles: Array | None = None,
        about: tuple[int, int, int, Any, int, bool] = (0, 0, 0, 0, 0, True),
    ) -> None:
        listed = kind == codes.LIST
        new_ids, changed, digests = self.accounts.take_news()
        self.latest = Entry(
            kind,
            *about,
            reply.next_cursor,
            np.array(keys, KEY).tobytes(),
            None if profiles is None else profiles.tobytes(),
            reply.weights.astype(WEIGHT).tobytes()
            if listed and reply.weights is not None
            else None,
            new_ids,
            np.array(list(changed), KEY).tobytes(),
            list(changed.values()),
            reply.edge_attributes if listed else [],
            digests,
        )
        self._arrays.append(self.latest, len(self.accounts.ids))

    def key_of(self, node: Hashable) -> int:
        if not self.connection.exact_ids and re.fullmatch(r"0|-?[1-9]\d{0,99}", text := str(node)):
            node = self._twins.get(node, node)
            self._twins[int(text) if isinstance(node, str) else text] = node
        key = self.accounts.intern([node])[0]
        self._arrays.hold_nodes(len(self.accounts.ids))
        return key

    @property
    def first_id(self) -> Any:
        return next(iter(self.accounts.ids), None)

    def has_node(self, node: Hashable) -> bool:
        return node in self.accounts.keys

    def ids(self, keys: Array) -> list[Any]:
        return list(map(self.accounts.ids.__getitem__, keys.tolist()))

    def group_ids(self, keys: Array) -> list[Any]:
        return [wrapped.group for wrapped in self.ids(keys)]

    def attributes(self, key: int) -> dict[str, Any]:
        return typed_row(self.accounts.attributes(key), self.accounts.schema)

    def attributes_of(self, node: Hashable) -> dict[str, Any]:
        """A node's attributes, as the source gave them."""
        key = self.accounts.keys.get(node)
        return {} if key is None else self.accounts.attributes(key)

    def node_table(self, keys: Array) -> pl.DataFrame:
        return self.accounts.table(keys)

    def named(self, keys: Array) -> Array | None:
        return self.accounts.named(keys)

    def edge_table(self, edge_keys: Array) -> pl.DataFrame | None:
        if not (rows := self._arrays.edge_attributes):
            return None
        columns = columns_of([rows.get(key, {}) for key in edge_keys.tolist()])
        return (
            pl.DataFrame(renamed_apart(columns, ("source", "target", "weight")))
            if columns
            else None
        )

    @property
    def weighted(self) -> bool:
        return self._arrays.weighted

    @property
    def opted_out(self) -> int:
        return len(self.accounts.opted_out)
