"""Sends a request through an SDK's client for a cloud, which is built anew whenever its token is renewed."""

import asyncio
from collections.abc import Mapping
from typing import Any

from evalhub.engine.core.errors import EvalHubError, HaltError, UnreachableError
from evalhub.engine.providers.clouds.cloud import Cloud, Credential
from evalhub.engine.providers.clouds.errors import usual_status
from evalhub.engine.providers.error_bodies import read_error
from evalhub.engine.providers.failures import classify
from evalhub.engine.providers.headers import Headers
from evalhub.engine.providers.streams import Assembler, BodyReader
from evalhub.engine.providers.transport import NO_KEY, Transport


class RefusedCredentialError(HaltError):
    """The cloud did not take the key or the token."""


class CloudTransport(Transport):
    def __init__(self, cloud: Cloud, url: str, credential: Credential, timeout: float, headers: Headers) -> None:
        headers = headers._replace(values=cloud.key_headers(credential) | headers.values)
        super().__init__(cloud.spec.label, url, credential.key, credential.variable, timeout, headers)
        self._cloud, self._credential, self._source = cloud, credential, credential.source
        self._secret: Any = None
        self._renewing = asyncio.Lock()
        if credential.login:
            self._key_advice = f"It came from {credential.login.name}. {credential.login.advice}"

    def open(self, sdk_name: str) -> None:
        """Import the SDK and build its client. This blocks."""
        self._settings = self._load(sdk_name)
        self._take(self._source() if self._source else self._key or NO_KEY)

    def _take(self, secret: Any) -> None:
        if secret == self._secret:
            return
        if self._source:
            parts = [secret] if isinstance(secret, str) else [secret.secret_key, secret.token or "", secret.access_key]
            self._secrets = [*self._secrets, *parts]
        self._use(self._cloud.client(self._sdk, self._credential, secret, self._settings), is_vendor=False)
        self._secret = secret

    async def _renewed(self, refused: Any = None) -> Any:
        """The token to send now. After the cloud has refused one, the sign-in is looked for again."""
        login = self._credential.login

        def renew() -> None:
            if login and refused == self._secret:
                self._source = login.find()
            if self._source:
                self._take(self._source())

        async with self._renewing:
            try:
                await asyncio.to_thread(renew)
            except Exception as error:  # its text may quote a secret
                fault = f"The token of {self._label} could not be renewed ({type(error).__name__})."
                raise UnreachableError(f"{fault} {self._key_advice}") from None
            return self._secret

    async def post(self, path: str, body: dict[str, Any], assembler: Assembler) -> tuple[Any, Mapping[str, str], bool]:
        secret = await self._renewed() if self._source else None
        try:
            payload, headers, was_streamed = await super().post(path, body, assembler)
        except RefusedCredentialError:
            # A token can be revoked, and a file of keys written again, before the library expects it.
            if secret is None or await self._renewed(refused=secret) == secret:
                raise
            payload, headers, was_streamed = await super().post(path, body, assembler)
        if isinstance(payload, dict) and (served := headers.get("x-ms-served-model")):
            payload["model"] = self.quote(served)  # the body of Azure's Responses API names only the deployment
        return payload, headers, was_streamed

    async def _send(self, path: str, body: dict[str, Any]) -> Any:
        if self._cloud.sdk_writes_path:
            return await self._client.post(path, body=body, cast_to=self._http.Response, stream=True)
        return await super()._send(path, body)

    async def _read(self, response: Any, reader: BodyReader) -> None:
        if "vnd.amazon.eventstream" not in response.headers.get("content-type", ""):
            return await super()._read(response, reader)
        from anthropic._cloud_clients.bedrock._stream_decoder import to_sse_response
        from botocore.eventstream import ParserError

        try:
            return await super()._read(to_sse_response(response), reader)
        except ParserError as error:
            raise ValueError(error) from None

    def failure(self, status: int, body: Any, headers: Mapping[str, str]) -> EvalHubError:
        error = read_error(body)
        if kind := headers.get("x-amzn-errortype", "").partition(":")[0]:
            error.codes.append(kind)
        error.usual_status = usual_status(status, error)
        failure = classify(self._label, status, error, headers, self._key_advice, self.quote)
        if (error.usual_status or status) == 401 and isinstance(failure, HaltError):
            return RefusedCredentialError(str(failure))
        if (error.usual_status or status) == 404 and isinstance(failure, HaltError):
            return HaltError(f"{failure} It was called at {self._base_url}. {self._cloud.not_found_advice}".rstrip())
        return failure
