"""Google's two services: the Gemini API, which takes a key, and Vertex AI, which takes a project and a sign-in."""

import re
from typing import Any
from urllib.parse import urlsplit

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.clouds.cloud import Address, Cloud, Credential, first_set, name_in, url_in
from evalhub.engine.providers.clouds.logins import GOOGLE, google_default_project
from evalhub.engine.providers.spec import Api, ModelSpec

_GEMINI_GATEWAY, _GEMINI_PATH = "GOOGLE_GEMINI_BASE_URL", "/v1beta/openai"
_PROJECT, _LOCATION = r"[A-Za-z0-9][\w.:-]*", r"[a-z][a-z0-9-]*"
_PROJECT_URL = re.compile(r"(.*?)/projects/([^/]+)/locations/([^/]+)(.*)")
_VERSION = re.compile(r"(?<!/)/v1(beta1?)?$")


class Gemini(Cloud):
    own_host = re.compile(r"generativelanguage\.googleapis\.com")
    apis = ("chat",)
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")

    def api_by_name(self) -> Api:
        return "chat"

    def named_addresses(self) -> list[Address]:
        return [Address(url, _GEMINI_GATEWAY, self.key_variables)] if (url := url_in(_GEMINI_GATEWAY)) else []

    def default_address(self) -> Address:
        return Address(f"https://generativelanguage.googleapis.com{_GEMINI_PATH}", "default")

    def api_url(self) -> str:
        url = self.spec.base_url
        is_root = self.own_match(url) or not urlsplit(url).path or self.spec.base_url_env
        return f"{self.site_of(url)}{_GEMINI_PATH}" if is_root and not url.endswith("/openai") else url

    def site_of(self, url: str) -> str:
        return _VERSION.sub("", url.removesuffix("/openai"))


class Vertex(Cloud):
    own_host = re.compile(r"([a-z0-9-]+-)?aiplatform(\.[a-z0-9-]+\.rep)?\.googleapis\.com")
    login = GOOGLE
    not_found_advice = "Check too that the project has the model enabled, and that its location serves it."

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.sdk_writes_path = self.api == "messages"
        if self.sdk_writes_path and "/" in self.model_name():
            raise InputError(f"There is no {spec.label}. Name Claude as vertex/claude-NAME.")

    def api_by_name(self) -> Api:
        name = self.spec.model.lower()
        if "claude" in name:
            return "messages"
        return "responses" if re.match(r"(openai/)?gpt-(?!oss)", name) else "chat"

    def model_name(self) -> str:
        name = self.spec.model
        if self.api != "chat":
            return name.removeprefix("anthropic/").removeprefix("openai/")
        publisher = "google/" if name.startswith(("gemini", "gemma")) else "openai/" * name.startswith("gpt-oss")
        return name if "/" in name else publisher + name

    def named_addresses(self) -> list[Address]:
        variable = "ANTHROPIC_VERTEX_BASE_URL" if self.api == "messages" else "GOOGLE_VERTEX_BASE_URL"
        return [Address(url, variable)] if (url := url_in(variable)) else []

    def default_address(self) -> Address:
        location, variable = self._location()
        host = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}.get(location)
        return Address(f"https://{host or f'{location}-aiplatform'}.googleapis.com/v1", variable or "default")

    def located(self) -> ModelSpec:
        """The address includes the project and the location, so that a resumed run keeps those too."""
        spec = super().located()
        url, is_given = spec.base_url, bool(self.spec.base_url)
        is_whole = is_given and self.api != "messages" and urlsplit(url).path and not self.own_match(url)
        if is_whole or _PROJECT_URL.fullmatch(url):
            return spec
        # Anthropic's variable ends in the version, and Google's does not.
        lacks_version = not urlsplit(url).path or (self.api != "messages" and not _VERSION.search(url))
        place = f"/projects/{self._project()}/locations/{self._location()[0]}"
        return spec.model_copy(update={"base_url": f"{url}{'/v1' * lacks_version}{place}"})

    def _preferred(self, googles: str, anthropics: str) -> str:
        return first_set(anthropics, googles) if self.api == "messages" else first_set(googles, anthropics)

    def _location(self) -> tuple[str, str]:
        """The location, and the variable that it comes from, if any."""
        variable = self._preferred("GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION")
        return name_in(variable, _LOCATION, "us-east5") if variable else "global", variable

    def _project(self) -> str:
        if variable := self._preferred("GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID"):
            return name_in(variable, _PROJECT, "my-project")
        if re.fullmatch(_PROJECT, project := google_default_project()):
            return project
        raise InputError(f"{self.spec.label} needs a Google Cloud project. Set GOOGLE_CLOUD_PROJECT to its id.")

    def api_url(self) -> str:
        if not (parts := _PROJECT_URL.fullmatch(self.spec.base_url)):
            return self.spec.base_url
        if self.api == "messages":
            return parts[1]
        if self.api == "chat" and parts[4].startswith("/endpoints/"):
            return self.spec.base_url
        root = self.spec.base_url[: parts.start(4)]
        return f"{root}/endpoints/openapi" if self.api == "chat" else f"{root}/publishers/openai/v1"

    def site_of(self, url: str) -> str:
        return _VERSION.sub("", url.partition("/projects/")[0])

    def client(self, sdk: Any, credential: Credential, secret: Any, settings: dict[str, Any]) -> Any:
        if self.api != "messages" or not (parts := _PROJECT_URL.fullmatch(self.spec.base_url)):
            return super().client(sdk, credential, secret, settings)
        place = {"base_url": parts[1], "project_id": parts[2], "region": parts[3]}
        return sdk.AsyncAnthropicVertex(access_token=secret, **place, **settings)
