"""The `local/` provider: hands requests to the process's one inference thread."""

import asyncio
import json
import os
import re
from importlib.util import find_spec
from pathlib import Path

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.local.batcher import NO_EXTRA, shared_batcher
from evalhub.engine.providers.local.tool_choice import with_tool_use
from evalhub.engine.providers.provider import Provider, Reply, Request, refuse_settings
from evalhub.engine.providers.spec import ModelSpec, Params

HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


class LocalProvider(Provider):
    in_process = True
    weighs_choices = True
    scores_text = True
    scores_options = True
    sends_images = True

    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        self.spec = spec

    def check(self, params: Params, samples: int) -> list[str]:
        advice = "Serve the model with vLLM or llama.cpp, and use openai-compatible/."
        refuse_settings(self.spec, params, thinking_budget=advice)
        if self.spec.base_url:
            raise InputError(f"{self.spec.label} runs in the worker and has no base URL. Use openai-compatible/.")
        if samples > 1 and params.temperature == 0:
            return ["At temperature 0 a local model decodes greedily, so every sample will be the same."]
        return []

    def check_ready(self) -> None:
        if not is_installed():
            raise InputError(NO_EXTRA)
        if not HUB_ID.fullmatch(self.spec.model) and not Path(self.spec.model).is_dir():
            raise InputError(f'"{self.spec.model}" is neither a folder nor the name of a model on the hub.')

    def why_blind(self) -> str:
        """Reads the model's config alone. If that cannot be had here, loading the model will tell."""
        try:
            if not (config := Path(self.spec.model, "config.json")).is_file():
                os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
                from huggingface_hub import hf_hub_download

                config = Path(hf_hub_download(self.spec.model, config.name, revision=self.spec.options.revision))
            return "" if json.loads(config.read_bytes()).get("vision_config") else "its config has no vision part."
        except (ImportError, OSError, ValueError):
            return ""

    async def complete(self, request: Request) -> Reply:
        return await (with_tool_use(request, self._generate) if request.tools else self._generate(request))

    async def _generate(self, request: Request) -> Reply:
        pending = shared_batcher().submit(self.spec, request)
        try:
            return await asyncio.wrap_future(pending.future)
        finally:
            pending.abandoned = True
