"""The provider of every cloud's models. Each model is called by the hosted adapter of its API."""

from importlib.util import find_spec
from typing import Any, ClassVar

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.anthropic import AnthropicProvider, MessagesAssembler
from evalhub.engine.providers.clouds.azure import Azure
from evalhub.engine.providers.clouds.bedrock import Bedrock
from evalhub.engine.providers.clouds.cloud import Cloud
from evalhub.engine.providers.clouds.google import Gemini, Vertex
from evalhub.engine.providers.clouds.logins import install_advice
from evalhub.engine.providers.clouds.transport import CloudTransport
from evalhub.engine.providers.failures import BlockedError, RejectedError
from evalhub.engine.providers.headers import read_headers
from evalhub.engine.providers.hosted import GATEWAY, NO_STREAM, HostedProvider
from evalhub.engine.providers.openai_chat import ChatProvider
from evalhub.engine.providers.openai_responses import ResponsesProvider
from evalhub.engine.providers.provider import Reply, Request, refuse_settings
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.providers.tool_names import ToolNames

CLOUDS: dict[str, type[Cloud]] = {"azure": Azure, "bedrock": Bedrock, "gemini": Gemini, "vertex": Vertex}
_GUARDRAIL = "amazon-bedrock-guardrailAction"
_OPTIONAL_FOR_GEMINI = {"seed": ("seed",), "logprobs": ("logprobs", "top_logprobs")}


class CloudProvider(HostedProvider):
    vendor: ClassVar[Any] = None
    scores_options = False

    def __new__(cls, spec: ModelSpec, timeout: float) -> "CloudProvider":
        api = CLOUDS[spec.provider](spec).api
        if api == "chat" and spec.provider in ("gemini", "vertex") and "gemini" in spec.model:
            return super().__new__(GeminiChat)
        if api == "messages" and spec.provider == "bedrock":
            return super().__new__(BedrockMessages)
        adapters: dict[str, type[CloudProvider]] = {"chat": Chat, "responses": Responses, "messages": Messages}
        return super().__new__(adapters[api])

    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        self.cloud = cloud = CLOUDS[spec.provider](spec)
        super().__init__(spec.model_copy(update={"base_url": cloud.api_url()}), timeout)
        self.spec, self._may_cut_prompts = spec, False
        self.path = cloud.path(self.path)
        if cloud.own_match(spec.base_url):
            self.adjustments.pop(GATEWAY, None)

    @staticmethod
    def locate(spec: ModelSpec) -> ModelSpec:
        """`spec` with the address that this process's environment gives it, unless it has one."""
        return CLOUDS[spec.provider](spec).located()

    def check_ready(self) -> None:
        read_headers(self.spec.options.headers, self.spec.label)
        self.cloud.credential()

    def connect(self) -> CloudTransport:
        headers = read_headers(self.spec.options.headers, self.spec.label)
        transport = CloudTransport(self.cloud, self.base_url, self.cloud.credential(), self.timeout, headers)
        transport.open(self.sdk_name)
        return transport

    def _body(self, request: Request, names: ToolNames) -> dict[str, Any]:
        return super()._body(request, names) | {"model": self.cloud.model_name()} | self.spec.options.extra_body


class Responses(CloudProvider, ResponsesProvider):
    pass


class Messages(CloudProvider, AnthropicProvider):
    pass


class Chat(CloudProvider, ChatProvider):
    def check(self, params: Params, samples: int) -> list[str]:
        refuse_settings(self.spec, params, thinking_budget="Set a reasoning effort instead.")
        return []


class GeminiChat(Chat):
    def check(self, params: Params, samples: int) -> list[str]:
        if (effort := params.reasoning_effort) in ("xhigh", "max"):
            raise InputError(f'Gemini has no reasoning effort "{effort}". Use none, minimal, low, medium or high.')
        if params.thinking_budget and effort:
            raise InputError("Gemini takes a reasoning effort or a thinking budget, but not both.")
        if "extra_body" in self.spec.options.extra_body:
            refuse_settings(self.spec, params, thinking_budget="The model option extra_body would take its place.")
        return []

    def adjust(self, rejection: RejectedError, request: Request, sent: dict[str, Any]) -> None:
        super().adjust(rejection, request, sent)
        for setting in _OPTIONAL_FOR_GEMINI:
            if f'Unknown name "{setting}"' in str(rejection):
                self.note(setting, f"takes no {setting} setting, so none was sent")

    def build(self, request: Request, names: ToolNames) -> dict[str, Any]:
        body = super().build(request, names)
        for setting in _OPTIONAL_FOR_GEMINI.keys() & self.adjustments.keys():
            body |= dict.fromkeys(_OPTIONAL_FOR_GEMINI[setting])
        if budget := request.params.thinking_budget:
            body["extra_body"] = {"google": {"thinking_config": {"thinking_budget": budget}}}
        return body


class GuardedAssembler(MessagesAssembler):
    """Keeps the mark that Bedrock puts on an event when a guardrail has stepped in."""

    def add(self, event: dict[str, Any]) -> bool:
        is_last = super().add(event)
        if event.get(_GUARDRAIL) == "INTERVENED":
            self._payload[_GUARDRAIL] = event[_GUARDRAIL]
        return is_last


class BedrockMessages(Messages):
    assembler = GuardedAssembler
    # Bedrock takes requests of 20 MB, of which 4 are left to the text.
    image_limits = AnthropicProvider.image_limits._replace(total_size=16_000_000)

    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        super().__init__(spec, timeout)
        # Bedrock's runtime endpoint streams in a binary form, which botocore reads.
        self._lacks_decoder = self.cloud.sdk_writes_path and not find_spec("botocore")
        if self._lacks_decoder:
            self.note(NO_STREAM, f"was not streamed. To stream, {install_advice('bedrock').rstrip('.')}")

    def check_ready(self) -> None:
        if self._lacks_decoder and self._chosen_stream:
            raise InputError(f"To stream {self.spec.label}, {install_advice('bedrock')}")
        super().check_ready()

    def parse(self, payload: dict[str, Any], request: Request, names: ToolNames) -> Reply:
        if payload.get(_GUARDRAIL) == "INTERVENED":  # the text is the guardrail's, and not the model's
            raise BlockedError(f"{self.spec.label} blocked it: a guardrail intervened.", is_free=False)
        return super().parse(payload, request, names)
