"""Deployments on Azure OpenAI and Microsoft Foundry."""

import re
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.clouds.cloud import Address, Cloud, Credential, name_in, url_in
from evalhub.engine.providers.clouds.logins import ENTRA
from evalhub.engine.providers.spec import Api, ModelSpec
from evalhub.engine.providers.transport import NO_KEY

_ENDPOINT, _TOKEN = "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_AD_TOKEN"
_FOUNDRY_URL, _FOUNDRY_RESOURCE = "ANTHROPIC_FOUNDRY_BASE_URL", "ANTHROPIC_FOUNDRY_RESOURCE"
_OPENAI_KEYS, _FOUNDRY_KEYS = ("AZURE_OPENAI_API_KEY", _TOKEN), ("ANTHROPIC_FOUNDRY_API_KEY",)
_API_PATH = re.compile(r"(?<!/)/(openai|anthropic)(/v1(/(responses|messages|chat/completions))?|/deployments/.*)?$")
# Older and other vendors' models have Chat Completions alone. These reason between tool calls only on Responses.
_REASONING_MODEL = re.compile(r"(?<![a-z0-9])(gpt-?[5-9]|o[1-9](?![a-z0-9])|codex)", re.IGNORECASE)


class Azure(Cloud):
    own_host = re.compile(r"([a-z0-9-]+)\.(?:openai|cognitiveservices|services\.ai)\.azure\.com")
    login = ENTRA
    not_found_advice = (
        "On Azure the name is the deployment's. If it does not tell the API, set the model option api to chat, "
        "responses, or messages for Claude."
    )

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        if "/" in spec.model:
            raise InputError(f'A deployment on Azure has no "/" in its name, so there is no {spec.label}.')
        self.key_variables = (*_FOUNDRY_KEYS, *_OPENAI_KEYS) if self.api == "messages" else _OPENAI_KEYS

    def api_by_name(self) -> Api:
        if "claude" in self.spec.model.lower():
            return "messages"
        return "responses" if _REASONING_MODEL.search(self.spec.model) and not self.spec.options.api_version else "chat"

    def named_addresses(self) -> list[Address]:
        found = []
        if self.api == "messages":
            if url := url_in(_FOUNDRY_URL):
                found.append(Address(url, _FOUNDRY_URL, _FOUNDRY_KEYS))
            elif resource := name_in(_FOUNDRY_RESOURCE, r"[A-Za-z0-9-]+", "my-resource"):
                found.append(Address(_foundry_url(resource), _FOUNDRY_RESOURCE, _FOUNDRY_KEYS))
        if url := url_in(_ENDPOINT):
            found.append(Address(url, _ENDPOINT, _OPENAI_KEYS))
        return found

    def default_address(self) -> Address:
        other = f"{_FOUNDRY_RESOURCE} to its name, or " if self.api == "messages" else ""
        raise InputError(
            f"{self.spec.label} needs the address of its Azure resource. Set {other}{_ENDPOINT} to "
            "https://RESOURCE.openai.azure.com, or give a base URL."
        )

    def located(self) -> ModelSpec:
        """Azure itself always has the v1 API. A gateway may pass on only the dated one that its users have set."""
        spec = super().located()
        is_gateway = not self.spec.base_url and not self.own_match(spec.base_url) and not spec.base_url.endswith("/v1")
        if not is_gateway or self.api == "messages" or spec.options.api_version:
            return spec
        version = name_in("OPENAI_API_VERSION", r"\d{4}-\d\d-\d\d(-preview)?|v1|preview|latest", "2024-10-21")
        dated = spec.options.model_copy(update={"api_version": version})
        return spec.model_copy(update={"options": dated}) if version[:1].isdigit() else spec

    def api_url(self) -> str:
        url = self.spec.base_url
        root, own = _API_PATH.sub("", url), self.own_match(url)
        if self.api == "messages" and own:
            return _foundry_url(own[1])
        is_whole = root.endswith("/v1") or (self.spec.base_url_env == _FOUNDRY_URL and root == url)
        if is_whole:
            return root
        if self.api == "messages":
            return f"{root}/anthropic"
        return f"{root}/openai" if self.spec.options.api_version else f"{root}/openai/v1"

    def path(self, usual: str) -> str:
        if self.api == "messages" or not (version := self.spec.options.api_version):
            return usual
        return f"{f'/deployments/{self.spec.model}' if self.api == 'chat' else ''}{usual}?api-version={version}"

    def site_of(self, url: str) -> str:
        return own[1] if (own := self.own_match(url)) else _API_PATH.sub("", url).removesuffix("/v1")

    def key_headers(self, credential: Credential) -> dict[str, str]:
        # The dated API and API Management read a key from this header alone.
        return {"api-key": credential.key} if credential.key and not _is_token(credential) else {}

    def client(self, sdk: Any, credential: Credential, secret: Any, settings: dict[str, Any]) -> Any:
        if self.api != "messages":
            return super().client(sdk, credential, secret, settings)
        # With no `api_key`, the client would look for Anthropic's own credentials.
        token = {"api_key": NO_KEY, "azure_ad_token_provider": lambda: secret}
        key = token if _is_token(credential) else {"api_key": secret}
        return sdk.AsyncAnthropicFoundry(base_url=self.api_url(), **key, **settings)


def _foundry_url(resource: str) -> str:
    return f"https://{resource.lower()}.services.ai.azure.com/anthropic"


def _is_token(credential: Credential) -> bool:
    return bool(credential.login) or credential.variable == _TOKEN or credential.key.startswith("eyJ")
