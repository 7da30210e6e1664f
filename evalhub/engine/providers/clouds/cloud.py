"""What each cloud declares about a model, and the one rule for which credential an address may be sent."""

import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlsplit

from evalhub.engine.core.credentials import refuse_keys
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.providers.clouds.logins import Login, Source
from evalhub.engine.providers.keys import LOOPBACK, USE_A_VARIABLE, key_in
from evalhub.engine.providers.spec import Api, ModelSpec, checked_url

_MODEL_NAME = re.compile(r"[A-Za-z0-9][\w.:@-]*(/[A-Za-z0-9][\w.:@-]*)*", re.ASCII)


class Address(NamedTuple):
    url: str
    variable: str
    """The variable that it comes from, or "default"."""
    key_variables: tuple[str, ...] = ()
    """The variables whose keys were set for this address."""


@dataclass(frozen=True)
class Credential:
    """A key from a variable, or a sign-in with the source of its tokens, or neither."""

    variable: str = ""
    key: str = field(default="", repr=False)
    login: Login | None = None
    source: Source | None = None


class Cloud(ABC):
    """One model on one cloud. The model's name chooses among the cloud's APIs, and is never a part of a host."""

    own_host: ClassVar[re.Pattern[str]]
    apis: ClassVar[tuple[Api, ...]] = ("chat", "responses", "messages")
    login: ClassVar[Login | None] = None
    key_variables: tuple[str, ...] = ()
    not_found_advice = ""
    sdk_writes_path = False
    """The SDK's client moves the model into the path, which it does only for a relative path and a body of values."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        if not _MODEL_NAME.fullmatch(spec.model):
            shown = shorten(spec.model, 80)
            raise InputError(f'"{shown}" cannot be a model on {spec.provider}. Use letters, digits and . : @ - _ /')
        self.api: Api = spec.options.api or self.api_by_name()
        if self.api not in self.apis:
            raise InputError(f'{spec.label} has no API "{self.api}". Choose from: {", ".join(self.apis)}.')

    @abstractmethod
    def api_by_name(self) -> Api:
        """The API that serves a model of this name."""

    @abstractmethod
    def named_addresses(self) -> list[Address]:
        """The addresses that this process's environment names for the model, the preferred one first."""

    @abstractmethod
    def default_address(self) -> Address:
        """The address where none is named. Raises an `InputError` that names the variable which it lacks."""

    @abstractmethod
    def api_url(self) -> str:
        """The spec's base URL, completed to the root of the model's API."""

    @abstractmethod
    def site_of(self, url: str) -> str:
        """What two URLs have in common if one key is good for both."""

    def model_name(self) -> str:
        """The model's name as it is sent."""
        return self.spec.model

    def path(self, usual: str) -> str:
        return usual

    def key_headers(self, credential: Credential) -> dict[str, str]:
        """Headers that carry the key, besides those that the SDK's client adds."""
        return {}

    def client(self, sdk: Any, credential: Credential, secret: Any, settings: dict[str, Any]) -> Any:
        """The SDK's client. `secret` is the key, or what the credential's source last returned."""
        return sdk.AsyncOpenAI(api_key=secret, base_url=self.api_url(), **settings)

    def located(self) -> ModelSpec:
        """The spec with the address that it is to keep."""
        if self.spec.base_url:
            return self.spec
        address = next(iter(self.named_addresses()), None) or self.default_address()
        return self.spec.model_copy(update={"base_url": address.url, "base_url_env": address.variable})

    def own_match(self, url: str) -> re.Match[str] | None:
        """The match of `own_host`, if the URL is the cloud's own."""
        parts = urlsplit(url)
        return self.own_host.fullmatch(parts.hostname or "") if parts.scheme == "https" else None

    def credential(self) -> Credential:
        """The credential that the model's address may be sent. It may block.

        A usual key goes to the address that it was set for, and a sign-in to the cloud or to an address that the
        environment names. Either also goes to a proxy on loopback, unless a gateway is set.
        """
        spec, named = self.spec, self.named_addresses()
        if spec.api_key_env:
            return self._key_in(spec.api_key_env)
        if here := [each for each in named if self.site_of(each.url) == self.site_of(spec.base_url)]:
            return self._usual(named, tuple(variable for each in here for variable in each.key_variables))
        if self.own_match(spec.base_url):
            if other := next((each for each in named if first_set(*each.key_variables)), None):
                raise InputError(
                    f"{first_set(*other.key_variables)} is taken to be the key of {other.url}, which {other.variable} "
                    f"names, so it is not sent to {spec.base_url}. Set {other.variable} as it was, unset it, or name "
                    "the variable with that address's key (--api-key-env)."
                )
            return self._usual(named, self.key_variables)
        is_proxy = urlsplit(spec.base_url).hostname in LOOPBACK and all(self.own_match(each.url) for each in named)
        if spec.base_url_env and not is_proxy:
            raise InputError(
                f"{spec.label} was started on {spec.base_url}, and {spec.base_url_env} does not name it here, so the "
                "usual key may be another address's. Set it as it was, or name the key's variable (--api-key-env)."
            )
        if is_proxy and (variable := first_set(*self.key_variables)):
            return self._key_in(variable)
        try:
            return self._usual([], self.key_variables) if is_proxy else Credential()
        except InputError:
            return Credential()  # a proxy may need none

    def _usual(self, named: list[Address], variables: tuple[str, ...]) -> Credential:
        """The key in the first of `variables` that is set, or else the sign-in."""
        if self.own_match(self.spec.base_url):  # a key that no address claims was set for the cloud
            claimed = {variable for each in named for variable in each.key_variables}
            variables += tuple(variable for variable in self.key_variables if variable not in claimed)
        if (variable := first_set(*variables)) or not self.login:
            return self._key_in(variable or variables[0])
        return Credential(login=self.login, source=self.login.start(self.spec.label, variables))

    def _key_in(self, variable: str) -> Credential:
        return Credential(variable, key_in(variable, self.spec))


def first_set(*variables: str) -> str:
    """The name of the first of these environment variables that has a value, or ""."""
    return next((variable for variable in variables if os.environ.get(variable, "").strip()), "")


def url_in(variable: str) -> str:
    """The address in an environment variable, or ""."""
    try:
        url = checked_url(os.environ.get(variable, ""))
    except ValueError as error:
        raise InputError(f"{variable} {error}.") from None
    refuse_keys(url, variable, USE_A_VARIABLE)
    return url


def name_in(variable: str, pattern: str, example: str) -> str:
    """The region, project or resource in an environment variable, or "". It becomes a part of an address."""
    if (name := os.environ.get(variable, "").strip()) and not re.fullmatch(pattern, name):
        raise InputError(f"{variable} should be a name such as {example}.")
    return name
