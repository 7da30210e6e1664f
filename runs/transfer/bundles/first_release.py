"""Leaves out of a bundle the unused settings that release 0.1.0 would refuse, so that it opens whatever it can."""

import json
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from evalhub.engine.core.text import dumps
from evalhub.engine.providers.spec import ModelOptions, ModelSpec
from runs.models.settings import StoredRunSettings

_SETTINGS = """protocol latency latency_seconds notifications noise delegate max_tokens temperature top_p seed stop
    reasoning_effort thinking_budget logprobs json_schema concurrency max_retries timeout samples limit system template
    strategy attempts strategy_options prompts attempts_from environment max_steps agent tools mcp_server cache helper
    fork selection uses_feedback""".split()
_SPEC = ("provider", "model", "base_url", "api_key_env", "price", "requests_per_minute", "options")
_OPTIONS = ("stream", "max_tokens_field", "extra_body", "device", "dtype", "revision")
_OF_ONE_INSTALLATION = ("stored_model", "base_url_env")


def without_unused_settings(run: dict[str, Any]) -> dict[str, Any]:
    """A run's record without the later settings that have their defaults. One that 0.1.0 made stays as it is."""
    if run["source"]:
        return run
    settings = _trimmed(stored := json.loads(run["settings"]), StoredRunSettings, _SETTINGS)
    settings |= {"helper": _spec(settings["helper"])} if settings.get("helper") else {}
    text = run["settings"] if settings == stored else dumps(settings)
    return run | {"settings": text, "model_spec": _spec(run["model_spec"])}


def _spec(spec: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in _trimmed(spec, ModelSpec, _SPEC).items() if name not in _OF_ONE_INSTALLATION}
    return kept | ({"options": _trimmed(kept["options"], ModelOptions, _OPTIONS)} if "options" in kept else {})


def _trimmed(values: dict[str, Any], kind: type[BaseModel], known: Collection[str]) -> dict[str, Any]:
    later = {name: info for name, info in kind.model_fields.items() if name not in known}
    return {
        name: value
        for name, value in values.items()
        if name not in later or value != later[name].get_default(call_default_factory=True)
    }
