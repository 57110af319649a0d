"""Signing in to Bluesky with an app password, and renewing the tokens as they expire."""

import time
from collections.abc import Callable
from contextlib import suppress

from netsonde.sources.services.base import body, is_token
from netsonde.sources.web.client import Client, Parameters, Result, Unauthorised
from netsonde.sources.web.transport import Address, Fault, Reply

# The service allows 30 sign-ins in five minutes and 300 a day, and may count failed ones.
_PROMPT_SIGN_INS, _SIGN_IN_GAP = 10, 300


class SignIn:
    """The tokens of one run. They are kept in memory only."""

    def __init__(self, client: Client, xrpc: str, handle: str, password: str) -> None:
        self._client, self._prefix = client, f"{xrpc}/com.atproto.server"
        self._login = {"identifier": handle, "password": password}
        self._refresh_token: str | None = None
        self._sign_ins, self._signed_in_at = 0, 0.0
        client.before_send = self._space_sign_ins

    def get(self, url: str, parameters: Parameters, read: Callable[[Reply], Result]) -> Result:
        """As `Client.get`. After a refusal it refreshes the tokens, and failing that signs in."""
        client = self._client
        if client.token:
            with suppress(Unauthorised):
                return client.get(url, parameters, read)
        if self._refresh_token:
            with suppress(Unauthorised):
                self._renew("refreshSession", self._refresh_token, {})
                return client.get(url, parameters, read)
        self._renew("createSession", None, self._login)
        return client.get(url, parameters, read)

    def _renew(self, method: str, bearer: str | None, payload: dict[str, str]) -> None:
        client, access = self._client, None
        client.token = bearer
        try:
            access, self._refresh_token = client.post(
                f"{self._prefix}.{method}", payload, self._tokens
            )
        finally:
            client.token = access

    def _tokens(self, reply: Reply) -> tuple[str, str]:
        if reply.status == 400:
            raise self._client.unauthorised(reply)
        answer = body(reply)
        fields = answer if isinstance(answer, dict) else {}
        tokens = fields.get("accessJwt", ""), fields.get("refreshJwt", "")
        if not all(map(is_token, tokens)):
            raise Fault("a sign-in without tokens")  # an excerpt could show one of them
        self._client.hide(*tokens)
        return tokens

    def _space_sign_ins(self, url: Address) -> None:
        if url.path.endswith(".createSession"):
            self._sign_ins += 1
            if self._sign_ins > _PROMPT_SIGN_INS:
                wait = self._signed_in_at + _SIGN_IN_GAP - time.monotonic()
                self._client.clock.wait(wait, "the limit on sign-ins", False)
            self._signed_in_at = time.monotonic()
