"""Models on Amazon Bedrock, whose two endpoints, runtime and Mantle, each have their own form of a model's id."""

import re
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.clouds.cloud import Address, Cloud, Credential, first_set, name_in, url_in
from evalhub.engine.providers.clouds.logins import AWS, aws_profile_region
from evalhub.engine.providers.spec import Api, ModelSpec
from evalhub.engine.providers.transport import NO_KEY

_REGION = r"[a-z]{2}(?:-[a-z]+)+-\d{1,2}"
_RUNTIME_URL, _MANTLE_URL = "ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"
_OPENAI_URL = "AWS_BEDROCK_BASE_URL"
_API_PATH = re.compile(r"(?<!/)(/openai|/anthropic)?(/v1)?$")
# An inference profile, an ARN, or an id with a version.
_RUNTIME_ID = re.compile(r"^(global|apac|us-gov|[a-z]{2})\.[a-z0-9]+\.|:|claude.*-v\d$")
_RESPONSES_MODEL = re.compile(r"openai\.(?!gpt-oss)")
# Mantle serves a model under one of /openai/v1 and /v1, and refuses it under the other.
_UNDER_OPENAI = re.compile(r"openai\.(?!gpt-oss)|xai\.|google\.gemma-[4-9]")


class Bedrock(Cloud):
    own_host = re.compile(
        rf"(?:vpce-[a-z0-9-]+\.)?bedrock-(runtime|mantle)(?:-fips)?\.({_REGION})\.(?:(?:vpce\.)?amazonaws\.com|api\.aws)"
    )
    login = AWS
    key_variables = ("AWS_BEARER_TOKEN_BEDROCK",)
    not_found_advice = (
        "Check the region too. Many models are called by an inference profile, whose id starts with global. or us., "
        "and those that have only the Converse API cannot be called."
    )

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        if "authorization" in map(str.lower, spec.options.headers):
            raise InputError(f"{spec.label} sets Authorization itself. Name a token's variable (--api-key-env).")
        self.is_runtime = self._is_runtime(spec.base_url, spec.base_url_env)
        self.sdk_writes_path = self.is_runtime and self.api == "messages"

    def _is_runtime(self, url: str, variable: str) -> bool:
        if own := self.own_match(url):
            return own[1] == "runtime"
        if variable in (_RUNTIME_URL, _MANTLE_URL):
            return variable == _RUNTIME_URL
        is_mantle_path = self.api == "messages" and url.removesuffix("/v1").endswith("/anthropic")
        return bool(_RUNTIME_ID.search(self.spec.model)) and not is_mantle_path

    def api_by_name(self) -> Api:
        if "claude" in self.spec.model.lower():
            return "messages"
        return "responses" if _RESPONSES_MODEL.search(self.spec.model) else "chat"

    def named_addresses(self) -> list[Address]:
        # Claude goes through whichever of its two gateways is set, so that no form of its id passes one by.
        claude = (_RUNTIME_URL, _MANTLE_URL) if self.is_runtime else (_MANTLE_URL, _RUNTIME_URL)
        variables = claude if self.api == "messages" else (_OPENAI_URL,)
        return [Address(url, variable, self.key_variables) for variable in variables if (url := url_in(variable))]

    def default_address(self) -> Address:
        region, variable = self._configured_region()
        host = f"runtime.{region}.amazonaws.com" if self.is_runtime else f"mantle.{region}.api.aws"
        return Address(f"https://bedrock-{host}", variable)

    def _configured_region(self) -> tuple[str, str]:
        """The region that this process is set to, and the variable that it comes from."""
        if variable := first_set("AWS_REGION", "AWS_DEFAULT_REGION"):
            return name_in(variable, _REGION, "us-east-1"), variable
        if re.fullmatch(_REGION, region := aws_profile_region()):
            return region, "AWS_PROFILE"
        raise InputError(f"{self.spec.label} needs a region. Set AWS_REGION to one such as us-east-1.")

    def _region(self) -> str:
        """The region that requests are signed for."""
        return own[2] if (own := self.own_match(self.spec.base_url)) else self._configured_region()[0]

    def api_url(self) -> str:
        url, is_own = self.spec.base_url, self.own_match(self.spec.base_url)
        if not is_own and (self.spec.base_url_env or url.endswith("/v1")):
            return url
        root = _API_PATH.sub("", url, count=1)
        if self.api == "messages":
            return root if self.is_runtime else f"{root}/anthropic"
        if url.endswith("/v1") and not self.spec.base_url_env:
            return url
        return f"{root}/openai/v1" if self.is_runtime or _UNDER_OPENAI.search(self.spec.model) else f"{root}/v1"

    def site_of(self, url: str) -> str:
        return own[2] if (own := self.own_match(url)) else _API_PATH.sub("", url, count=1)

    def credential(self) -> Credential:
        if (credential := super().credential()).login:
            self._region()
        return credential

    def client(self, sdk: Any, credential: Credential, secret: Any, settings: dict[str, Any]) -> Any:
        region = self._region() if credential.login else None
        if self.api != "messages":
            return sdk.AsyncOpenAI(provider=self._openai_provider(sdk, secret, region), **settings)
        settings = settings | {"base_url": self.api_url().removesuffix("/v1"), "aws_region": region or ""}
        if not region:
            client_class = sdk.AsyncAnthropicBedrock if self.is_runtime else sdk.AsyncAnthropicBedrockMantle
            return client_class(api_key=secret, **settings)
        keys = {"aws_access_key": secret.access_key, "aws_secret_key": secret.secret_key}
        keys["aws_session_token"] = secret.token
        if not self.is_runtime:
            return sdk.AsyncAnthropicBedrockMantle(**keys, **settings)
        # Its constructor takes an empty AWS_BEARER_TOKEN_BEDROCK for a token, and then refuses AWS's keys.
        client = sdk.AsyncAnthropicBedrock(api_key=NO_KEY, **settings)
        vars(client).update(keys, api_key=None)
        return client

    def _openai_provider(self, sdk: Any, secret: Any, region: str | None) -> Any:
        from openai.providers import bedrock

        keys: dict[str, Any] = {"credential_provider": lambda: secret} if region else {"api_key": secret}
        try:
            return bedrock(
                endpoint="runtime" if self.is_runtime else "mantle", region=region, base_url=self.api_url(), **keys
            )
        except sdk.OpenAIError as error:
            raise InputError(f"{self.spec.label} cannot be called at {self.spec.base_url}. {error}") from None
