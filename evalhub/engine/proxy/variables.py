"""The environment of a command that calls its model through the proxy: the proxy's address and key, and no other."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from string import Template

from evalhub.engine.core.credentials import MIN_KEY_LENGTH, holds_key
from evalhub.engine.providers.spec import ModelSpec

QUIET_AGENTS = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "MSWEA_CONFIGURED": "true",
    "MSWEA_COST_TRACKING": "ignore_errors",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
"""What keeps common agents from calling their makers' servers, asking questions, or stopping at an unknown price."""
_SECRET = re.compile(r"(^|_)(\w*KEYS?|TOKEN|SECRETS?|PASSWORD|PASSWD|CREDENTIALS?|AUTH|HEADERS)(_|\d*$)", re.IGNORECASE)
_OF_A_VENDOR = re.compile(
    r"(OPENAI|ANTHROPIC|AZURE|AWS|GOOGLE|GEMINI|VERTEX(AI)?|CLOUDSDK|CLAUDE_CODE_USE|LITELLM_PROXY|OPENROUTER|GROQ|XAI"
    r"|MISTRAL|DEEPSEEK|TOGETHER|FIREWORKS|COHERE|CEREBRAS|PERPLEXITY|OLLAMA)_(?!(\w*_)?MODEL$)|\w+_API_BASE$"
)
_OF_EVALHUB = re.compile(r"EVALHUB_|CELERY_|POSTGRES_|PG[A-Z]+$|(DATABASE_URL|REDIS_URL|DJANGO_SETTINGS_MODULE)$")
_KEY_PREFIXES = {"azure": ("AZURE_",), "bedrock": ("AWS_",), "gemini": ("GEMINI_", "GOOGLE_"), "vertex": ("GOOGLE_",)}


def proxy_variables(url: str, key: str) -> dict[str, str]:
    """OpenAI's base URLs end in /v1, and Anthropic's do not. LiteLLM reads the names that end in API_BASE."""
    openai = dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), f"{url}/v1")
    anthropic = dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"), url)
    return openai | anthropic | {"OPENAI_API_KEY": key, "ANTHROPIC_API_KEY": key} | QUIET_AGENTS


def direct_to_loopback(variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that keep calls to the proxy from going through an HTTP proxy."""
    hosts = variables.get("no_proxy") or variables.get("NO_PROXY") or ""
    return dict.fromkeys(("no_proxy", "NO_PROXY"), hosts if hosts == "*" else f"{hosts},127.0.0.1".lstrip(","))


class AgentVariables:
    """Which of this process's variables an agent may have."""

    def __init__(
        self, models: Sequence[ModelSpec] = (), passed: Iterable[str] = (), other_models: Iterable[ModelSpec] = ()
    ) -> None:
        """The keys of the run's `models` never pass. Those of `other_models` pass if they are among `passed`."""
        self._passed, self._named, self._of_others = set(passed), _named_by(models), _named_by(other_models)
        prefixes = sum((_KEY_PREFIXES.get(spec.provider, ()) for spec in models), ("OPENAI_", "ANTHROPIC_"))
        self._named |= {name for name in os.environ if name.startswith(prefixes) and _SECRET.search(name)}
        values = (os.environ.get(name, "").strip() for name in self._named)
        self._keys = [value for value in values if len(value) >= MIN_KEY_LENGTH]

    def is_model_key(self, name: str, value: str) -> bool:
        """Whether a variable has a model's key, which not even --pass-env gives to the agent."""
        return name in self._named or any(key in value for key in self._keys)

    @cached_property
    def inherited(self) -> dict[str, str]:
        """What a command outside a sandbox keeps: all but keys, vendors' addresses and EvalHub's own settings."""
        return {
            name: value
            for name, value in os.environ.items()
            if not self.is_model_key(name, value) and (name in self._passed or not self._is_withheld(name, value))
        }

    def _is_withheld(self, name: str, value: str) -> bool:
        has_key_beside = name.endswith("_BASE_URL") and f"{name.removesuffix('_BASE_URL')}_API_KEY" in os.environ
        is_named = _SECRET.search(name) or _OF_A_VENDOR.match(name) or _OF_EVALHUB.match(name)
        return bool(is_named or has_key_beside or name in self._of_others or holds_key(value))


def _named_by(models: Iterable[ModelSpec]) -> set[str]:
    """The variables from which these models' keys, addresses and headers are read."""
    names = set[str]()
    for spec in models:
        names |= {spec.api_key_env, spec.base_url_env}
        names.update(*(Template(value).get_identifiers() for value in spec.options.headers.values()))
    return names
