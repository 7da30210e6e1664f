"""Resolves a model's name, as a user gives it, to the spec by which the model is called."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError

from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.engine.core.text import clean_text
from evalhub.engine.providers.keys import refuse_pasted_keys, with_gateway
from evalhub.engine.providers.pricing import pricer_for
from evalhub.engine.providers.provider import Provider, providers
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.settings import ModelAccess, ModelSettings
from runs.jobs.caller import Caller
from runs.models import Endpoint, Queue

_PLAIN_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True)
class ChosenModel:
    label: str
    spec: ModelSpec
    endpoint: Endpoint | None

    @property
    def provider(self) -> Provider:
        return providers.get(self.spec.provider)(self.spec, 1.0)

    def require_price(self, flag: str, budget: str = "a budget") -> None:
        if not pricer_for(self.spec):
            way_out = f"Give one ({flag} IN,CACHED,OUT)."
            raise InputError(f"{self.label} has no known price, so {budget} cannot be kept. {way_out}")


def queue_for(models: list[ChosenModel], hosted: Queue) -> Queue:
    return Queue.GPU if any(model.provider.in_process for model in models) else hosted


def stored_models() -> list[str]:
    return list(Endpoint.objects.order_by("name").values_list("name", flat=True))


def choose_model(reference: str, caller: Caller, **overrides: Any) -> ChosenModel:
    """Resolve PROVIDER/NAME or a stored model's name. `overrides` are fields of `ModelSpec`."""
    spec, endpoint = described_model(reference, caller, **overrides)
    return ChosenModel(endpoint.name if endpoint else spec.label, with_gateway(spec), endpoint)


def access_of(request: ModelAccess) -> dict[str, Any]:
    """What a request says of how to reach its model, as the `overrides` of `choose_model`."""
    overrides = request.model_dump(include={"base_url", "api_key_env", "price", "requests_per_minute"})
    return overrides | ({"options": request.model_options} if isinstance(request, ModelSettings) else {})


def described_model(reference: str, caller: Caller, **overrides: Any) -> tuple[ModelSpec, Endpoint | None]:
    """The model as the user gave it, without this process's gateway, and its stored model if it is one."""
    refuse_pasted_keys({"model": reference})
    overrides = {name: value for name, value in overrides.items() if value not in (None, "", {})}
    if overrides.keys() & {"base_url", "api_key_env", "options"}:
        caller.require_endpoint_admin("Setting a base URL, a key variable or model options")
    provider, slash, name = reference.strip().partition("/")
    endpoint = None
    if slash:
        providers.get(provider)
        if provider == "local":
            name = _local_name(name, caller)
        data: dict[str, Any] = {"provider": provider, "model": name}
    elif endpoint := Endpoint.objects.filter(name=provider).first():
        data = endpoint.spec().model_dump()
        if overrides.get("base_url", data["base_url"]).rstrip("/") != data["base_url"]:
            data["api_key_env"], data["options"]["headers"] = "", {}  # a key goes to its own endpoint alone
        else:
            data["stored_model"] = endpoint.name
        if data["requests_per_minute"] and overrides.get("requests_per_minute", 0) > data["requests_per_minute"]:
            caller.require_endpoint_admin("Raising a stored model's rate limit")
        overrides["options"] = _over(data["options"], overrides.get("options", {}))
    else:
        stored = ", ".join(stored_models()[:20]) or "none"
        raise NotFoundError(
            f'There is no stored model "{reference}". Write PROVIDER/NAME, where the provider is one of '
            f"{', '.join(providers.names())}. Stored models: {stored}."
        )
    refuse_pasted_keys(data | overrides)
    return ModelSpec.parse(data | overrides), endpoint


def _over(stored: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A stored model's options under those of a request, whose headers are added to the stored ones."""
    if isinstance(headers := given.get("headers"), dict):
        return stored | given | {"headers": stored["headers"] | headers}
    return stored | given


def _local_name(name: str, caller: Caller) -> str:
    folder = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if not _PLAIN_HUB_ID.fullmatch(name) or folder.exists():
        caller.require_endpoint_admin("Running a local model that is not named OWNER/NAME on the hub")
    # Whoever resumes the run may be in another folder.
    return str(folder.absolute()) if name and len(name) < 250 and folder.is_dir() else name


def refreshed(stored: dict[str, Any], endpoint: Endpoint | None, api_key_env: str) -> ModelSpec:
    """The spec to resume with. An admin may have corrected the stored model's address, key, headers or rate limit."""
    spec = ModelSpec.parse(stored | ({"api_key_env": api_key_env} if api_key_env else {}))
    endpoint = endpoint or Endpoint.objects.filter(name=spec.stored_model).first()
    if endpoint is None or (now := endpoint.spec()).label != spec.label:
        return spec
    if not _was_given(spec, now.base_url):
        if not spec.stored_model:  # the run was given an address of its own
            return spec
        moved = {"base_url": now.base_url, "base_url_env": "", "api_key_env": api_key_env or now.api_key_env}
        spec = with_gateway(_with_headers(spec, now.options.headers).model_copy(update=moved))
    elif spec.stored_model:
        spec = _with_headers(spec, spec.options.headers | now.options.headers)
    if api_key_env:
        return spec
    changes = {name: getattr(now, name) or getattr(spec, name) for name in ("api_key_env", "requests_per_minute")}
    return spec.model_copy(update=changes)


def _was_given(spec: ModelSpec, base_url: str) -> bool:
    """Whether `base_url` is the address that the spec was given, to which Vertex's project may have been added."""
    given = "" if spec.base_url_env else spec.base_url
    root = given.partition("/projects/")[0]
    return base_url == given or (spec.provider == "vertex" and root != given and root in (base_url, f"{base_url}/v1"))


def _with_headers(spec: ModelSpec, headers: dict[str, str]) -> ModelSpec:
    return spec.model_copy(update={"options": spec.options.model_copy(update={"headers": headers})})


def store_model(name: str, spec: ModelSpec, endpoint: Endpoint | None = None) -> Endpoint:
    endpoint = endpoint or Endpoint.objects.filter(name=clean_text(name)).first() or Endpoint()
    endpoint.name = clean_text(name)
    endpoint.set_spec(spec)
    try:
        endpoint.full_clean()
    except ValidationError as error:
        problems = (
            message if field == "__all__" else f"{field}: {message}"
            for field, messages in error.message_dict.items()
            for message in messages
        )
        raise InputError(" ".join(problems)) from None
    endpoint.save()
    return endpoint
