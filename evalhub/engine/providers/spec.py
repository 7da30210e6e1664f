"""Which model to call, where, and with what settings."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from evalhub.engine.core.credentials import NOT_A_VARIABLE, VARIABLE
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import shorten
from evalhub.engine.providers.headers import checked_headers

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Api = Literal["chat", "responses", "messages"]
Dollars = Annotated[float, Field(ge=0, le=1e9)]


class Price(Options):
    """US dollars per million tokens."""

    input: Dollars
    cached: Dollars | None = None
    output: Dollars
    cache_write: Dollars | None = None
    """The input price, if not given."""

    @model_validator(mode="before")
    @classmethod
    def _from_parts(cls, given: Any) -> Any:
        """A price may also be the text IN,CACHED,OUT, or a sequence of those numbers."""
        if not isinstance(given, str | list | tuple):
            return given
        parts = (
            [part.strip().removeprefix("$") or None for part in given.split(",")] if isinstance(given, str) else given
        )
        if len(parts) not in (3, 4):
            raise InputError(
                f'The price "{shorten(str(given), 60)}" should be IN,CACHED,OUT in US dollars per million tokens, '
                "such as 2,0.5,8. Leave CACHED empty if you do not know it."
            )
        return dict(zip(("input", "cached", "output", "cache_write"), parts, strict=False))


class ModelOptions(Options):
    stream: bool | None = None
    """Hosted models. By default a reply that may be long is streamed."""
    max_tokens_field: Literal["max_completion_tokens", "max_tokens"] = "max_completion_tokens"
    """Compatible servers: the name under which the token limit is sent."""
    extra_body: dict[str, Any] = Field(default_factory=dict)
    """Hosted models: fields added to every request."""
    headers: Annotated[dict[str, str], AfterValidator(checked_headers)] = Field(default_factory=dict)
    """Hosted models: headers added to every request. $NAME in a value stands for that environment variable."""
    api: Api | None = None
    """Models on a cloud: the API to call, where the model's name does not tell."""
    api_version: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d(-preview)?$")] | None = None
    """Azure: a dated API to call in place of v1, such as 2024-10-21."""
    sees_images: bool | None = None
    """Whether the model takes images, in place of what its name or its server's token counts suggest."""
    image_detail: Literal["auto", "low", "high", "original"] = "auto"
    """OpenAI's APIs: the `detail` of each image. Local models: high lets the processor enlarge small images."""
    device: str = "auto"
    """Local models: auto, cpu, mps, cuda or cuda:N."""
    dtype: Literal["auto", "float32", "float16", "bfloat16"] = "auto"
    revision: str | None = None
    """Local models: a branch, tag or commit on the hub."""


def checked_url(url: str) -> str:
    """A base URL without its closing slash. The `ValueError` for a bad one does not repeat it."""
    if not (url := url.strip().rstrip("/")):
        return url
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url
    except ValueError:
        is_address = False
    if not is_address:
        raise ValueError("should be an http or https address, such as http://localhost:8000/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("is stored, so it cannot hold credentials or a query. Put the key in a variable")
    return url


class ModelSpec(Options):
    provider: str
    model: str = Field(min_length=1, max_length=300)
    base_url: Annotated[str, AfterValidator(checked_url)] = ""
    base_url_env: str = ""
    """The variable from which `base_url` was read or built, or "default". Empty if the user gave the address."""
    api_key_env: str = ""
    """The name of the environment variable that holds the key. The key itself is never stored."""
    price: Price | None = None
    requests_per_minute: int | None = Field(default=None, ge=1, le=10**9)
    options: ModelOptions = Field(default_factory=ModelOptions)
    stored_model: str = ""
    """The name of the stored model whose address it has. A correction of that address reaches a resumed run."""

    @property
    def label(self) -> str:
        return f"{self.provider}/{self.model}"

    def is_same_model(self, other: Self) -> bool:
        """Whether two specs are equal but for the name of the stored model."""
        return self == other.model_copy(update={"stored_model": self.stored_model})

    @field_validator("api_key_env")
    @classmethod
    def _check_variable(cls, name: str) -> str:
        if name and not VARIABLE.fullmatch(name):
            raise ValueError(NOT_A_VARIABLE)
        return name


class Params(Options):
    """Settings for generation. One that is not set is not sent."""

    max_tokens: int | None = Field(default=None, ge=1, le=10_000_000)
    temperature: float | None = Field(default=None, ge=0, le=10)
    top_p: float | None = Field(default=None, gt=0, le=1)
    seed: int | None = Field(default=None, ge=0, le=2**31 - 1)
    stop: list[Annotated[str, Field(min_length=1)]] | None = None
    """Text at which a reply ends."""
    reasoning_effort: Effort | None = None
    thinking_budget: int | None = Field(default=None, ge=1, le=10_000_000)
    """The most tokens to think for."""
    logprobs: bool = Field(default=False, title="Store logprobs")
    """Store each output token's log probability."""
    json_schema: dict[str, Any] | None = Field(default=None, title="JSON schema for replies")
    """Asks for a reply that is JSON of this schema."""


DEFAULT_RETRIES = 5
DEFAULT_TIMEOUT = 600.0
