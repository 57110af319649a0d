"""APIs by name: the archetypes of Coscia's paper, and each service at its documented limits."""

from netsonde import checks
from netsonde.pages.api import Api
from netsonde.sources.services import SERVICES, connector_of

# Coscia's Table 1: small or large pages, high or low latency.
ARCHETYPES = {
    "SPHL": Api(page_size=10, seconds_per_call=10),
    "SPLL": Api(page_size=5, seconds_per_call=2),
    "LPHL": Api(page_size=100, seconds_per_call=20),
    "LPLL": Api(page_size=40, seconds_per_call=4),
}


def as_api(api: Api | str) -> Api:
    """An `Api`, or the preset of that name in any letter case."""
    if isinstance(api, Api):
        return api
    names = {name.lower(): name for name in (*ARCHETYPES, *SERVICES)}
    name = checks.one_of("API", names.get(str(api).lower(), api), names.values())
    return ARCHETYPES.get(name) or connector_of(name).api
