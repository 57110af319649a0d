"""What each connector declares of its attributes, against what it gives."""

import pytest

import netsonde as ns
from netsonde.sources.schema import unlisted
from netsonde.sources.services import stored_schema

from support.fakes import FAKES, Bluesky, Fake, GitHub, OpenAlex, follows
from support.server import Answer


@pytest.mark.parametrize("kind", FAKES)
def test_every_attribute_is_declared(serve, monkeypatch, kind):
    fake = serve(kind, follows())
    source = fake.connect()
    crawl = ns.sample(source, "bfs", fake.start(1))
    assert {"id"} < set(crawl.graph.nodes.columns) <= {"id", *source.schema}
    monkeypatch.setenv(source.token_variable, "not a token")
    assert stored_schema(source.settings()) == source.schema


@pytest.mark.parametrize("kind", [Bluesky, GitHub, OpenAlex])
def test_a_look_up_gives_all_that_a_list_left_out(serve, kind):
    fake = serve(kind, [(1, 2)])
    names = unlisted(fake.connect().schema)

    def look(crawler):
        [node] = crawler.neighbors(crawler.starts[0])
        assert names.isdisjoint(crawler.attributes(node) or ())
        crawler.look_up([node])
        assert names <= crawler.attributes(node).keys()

    assert names
    assert ns.sample(fake.connect(), look, fake.start(1)).stop_reason == "finished"


def test_a_described_api_declares_nothing_and_has_no_negative_count(serve, tmp_path):
    fake = serve(Fake)
    fake.answer = lambda call: Answer([{"id": "a", "n": 3}, {"id": "b", "n": -1}])
    (tmp_path / "github.toml").write_text(
        '[out]\npath = "/{id}"\npaging = "none"\n[attributes]\nfollowers_count = "n"'
    )
    source = ns.connect("github.toml", fake.url)
    assert source.schema == stored_schema(source.settings()) == stored_schema({}) == {}
    assert ns.sample(source, "bfs", "a").graph.nodes["followers_count"].to_list() == [3, None]
