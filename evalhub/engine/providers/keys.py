"""Where a model is called, and which key, if any, that address may be sent."""

import os
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from evalhub.engine.core.credentials import is_variable_name, refuse_keys, require_variable_name
from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.headers import refuse_pasted_headers
from evalhub.engine.providers.provider import providers
from evalhub.engine.providers.spec import ModelSpec, checked_url

LOOPBACK = ("localhost", "127.0.0.1", "::1")
USE_A_VARIABLE = "Put the key in an environment variable, and name that variable (--api-key-env, or api_key_env)."


@dataclass(frozen=True)
class Vendor:
    """A provider's own endpoint, and the variables from which its SDK reads a key and a gateway's address."""

    url: str
    key_env: str
    url_env: str = ""
    token_env: str = ""
    """The variable that is read where `key_env` is not set."""

    def gateway(self) -> str:
        """The address that this process's environment puts in the vendor's place, or ""."""
        try:
            url = checked_url(os.environ.get(self.url_env, ""))
        except ValueError as error:
            raise InputError(f"{self.url_env} {error}.") from None
        refuse_keys(url, self.url_env, f"Put the key in {self.key_env}.")
        return "" if _same_address(url, self.url) else url

    def is_default(self, base_url: str) -> bool:
        """Whether the SDK would call this address by itself, so that the SDK's variables were set for it."""
        return _same_address(base_url or self.url, self.gateway() or self.url)


def _same_address(one: str, other: str) -> bool:
    # OpenAI's base URLs end in /v1 and Anthropic's do not. People type both.
    return one.removesuffix("/v1") == other.removesuffix("/v1")


def with_gateway(spec: ModelSpec) -> ModelSpec:
    """`spec` at the gateway that this process's environment names, unless the user gave it an address.

    Without a gateway here, one that `spec` was started on is kept, so that its prompts never go to the vendor. It is
    also kept where the spec names its own key or headers, which were meant for that gateway. A cloud's model is given
    its address once, and keeps it.
    """
    if spec.base_url_env and (spec.api_key_env or spec.options.headers):
        return spec
    provider = providers.get(spec.provider)
    if locate := getattr(provider, "locate", None):
        return locate(spec)
    vendor: Vendor | None = getattr(provider, "vendor", None)
    if vendor and (spec.base_url_env or not spec.base_url) and (url := vendor.gateway()):
        return spec.model_copy(update={"base_url": url, "base_url_env": vendor.url_env})
    return spec


def key_variable(spec: ModelSpec, vendor: Vendor | None) -> str:
    """The variable to read, or "". The usual key leaves this machine only for the address that it was set for."""
    if spec.api_key_env or vendor is None:
        return spec.api_key_env
    is_set, gateway = bool(os.environ.get(vendor.key_env)), vendor.gateway()
    if vendor.is_default(spec.base_url):
        if not is_set and os.environ.get(vendor.token_env):
            return vendor.token_env
        return vendor.key_env if is_set or not gateway else ""  # a gateway may need no key
    if _same_address(spec.base_url or vendor.url, vendor.url):
        raise InputError(
            f"{vendor.key_env} is taken to be the key of {gateway}, which {vendor.url_env} names, so it is not sent to "
            f"{vendor.url}. Name the variable with that address's key (--api-key-env), or unset {vendor.url_env}."
        )
    if urlsplit(spec.base_url).hostname in LOOPBACK:
        return vendor.key_env if is_set and not gateway else ""
    if spec.base_url_env:
        raise InputError(
            f"{spec.label} was started on the gateway {spec.base_url}, and {vendor.url_env} does not name it here, "
            f"so {vendor.key_env} may be another address's key. Set both variables."
        )
    return ""


def read_key(spec: ModelSpec, vendor: Vendor | None) -> str:
    return key_in(variable, spec) if (variable := key_variable(spec, vendor)) else ""


def key_in(variable: str, spec: ModelSpec) -> str:
    """The key in an environment variable, which must be set."""
    key = os.environ.get(variable, "").strip()
    if not key:
        # A name in mixed case may be a key pasted in the wrong place, so it is not repeated.
        shown = variable if variable.isupper() and is_variable_name(variable) else "that was named for it"
        raise InputError(f"{spec.label} needs a key, but the environment variable {shown} is not set.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The key in {variable} has a line break or a character that no key has. Copy it again.")
    return key


def refuse_pasted_keys(fields: dict[str, Any]) -> None:
    """Refuse a key in any of these fields of a `ModelSpec`, before they are stored.

    `ModelSpec` does not check this itself, because it must also read whatever earlier releases stored.
    """
    require_variable_name(fields.get("api_key_env", ""), "api_key_env")
    if isinstance(options := fields.get("options"), dict):
        refuse_pasted_headers(options.get("headers"))
    for field, place in (("model", "The model's name"), ("base_url", "The base URL"), ("options", "A model option")):
        refuse_keys(fields.get(field), place, USE_A_VARIABLE)
