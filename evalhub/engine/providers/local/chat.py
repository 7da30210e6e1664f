"""Messages as a local model's tokens, and its text as a message."""

import re
from typing import Any

from evalhub.engine.core.errors import ContextOverflowError, HaltError
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.reasoning import ends_in_thinking, split_thinking
from evalhub.engine.core.text import clean_text
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.local.template import ChatTemplate
from evalhub.engine.providers.local.tool_calls import read_calls
from evalhub.engine.providers.provider import Reply, Request

TAG_TOKENS = 24  # enough to hold any tag that opens or closes reasoning
_MARK = "[the reply]"
_LAST_TAG = re.compile(r"([<\[])([\w:]+[>\]])\s*\Z")


def must_answer_at_once(request: Request) -> bool:
    """Whether the reply's first token has to be its answer: it is only weighed, or bound to a schema with no effort."""
    is_bound = request.params.json_schema is not None and request.params.reasoning_effort in (None, "none")
    return bool(request.choices or request.continuation) or is_bound


class Chat:
    def __init__(self, network: Any, tokenizer: Any, label: str) -> None:
        self.tokenizer, self.label = tokenizer, label
        self.context = getattr(network.config.get_text_config(), "max_position_embeddings", None) or 2**31
        ends = network.generation_config.eos_token_id
        self.end_tokens: set[int] = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
        self.template = ChatTemplate(tokenizer)

    def render(self, request: Request) -> str:
        if any(message.images for message in request.messages):
            raise HaltError(f"{self.label} cannot see images: transformers does not load it as a vision model.")
        effort, is_direct = request.params.reasoning_effort, must_answer_at_once(request)
        variables: dict[str, Any] = {}
        if self.template.switches_thinking and (effort or is_direct):
            variables["enable_thinking"] = effort != "none" and not is_direct
        if effort and self.template.takes_effort and variables.get("enable_thinking", True):
            variables["reasoning_effort"] = effort
        if (
            effort
            and not variables
            and not self.template.opens_thinking
            and "reasoning_effort" not in request.preferred
        ):
            raise HaltError(
                f"{self.label} takes no reasoning effort: its chat template has no switch for thinking. "
                f'Start again without the effort "{effort}".'
            )
        text = self.template.render(request.messages, request.tools, **variables)
        if (is_direct or effort == "none") and ends_in_thinking(text):
            return _LAST_TAG.sub(r"\1\2\n\n\1/\2\n\n", text)
        return text

    def between(self, messages: list[Message], tools: list[Tool]) -> str:
        """What the template puts after a reply, up to the next one, when these messages come between them."""
        turns = [Message("user", "Hello"), Message("assistant", _MARK), *messages]
        return self.template.render(turns, tools).partition(_MARK)[2]

    def encode(self, text: str, is_start: bool = True) -> list[int]:
        is_bare = is_start and not self.tokenizer.chat_template
        return list(self.tokenizer(text, add_special_tokens=is_bare, verbose=False)["input_ids"])

    def check_room(self, prompt: list[int]) -> None:
        if len(prompt) >= self.context:
            raise ContextOverflowError(
                f"The prompt has {len(prompt):,} tokens, and the context of {self.label} holds {self.context:,}."
            )

    def opens_thinking(self, prompt: list[int]) -> bool:
        """Whether a reply to this prompt starts inside its reasoning."""
        return ends_in_thinking(self.tokenizer.decode(prompt[-TAG_TOKENS:]))

    def notes(self, request: Request) -> list[str]:
        """Each way in which the prompt differs from what the request asked for."""
        template, notes = self.template, []
        if request.tools and not template.takes_tools:
            notes.append(f"The chat template of {self.label} has no usable tool format, so tools were prompted.")
        if template.moves_system(request.messages, request.tools):
            notes.append(
                f"The chat template of {self.label} has no place for the system text, so it is in a user turn."
            )
        can_think = template.switches_thinking or template.opens_thinking
        if request.params.json_schema is not None and not request.params.reasoning_effort and can_think:
            notes.append(f"{self.label} wrote JSON without thinking first. A reasoning effort lets it think.")
        if request.params.reasoning_effort == "none" and template.opens_thinking and not template.switches_thinking:
            notes.append(f"The chat template of {self.label} always starts to think, so its thinking was left empty.")
        return notes

    def reply(self, text: str, request: Request, stop_reason: str, prompt: list[int], written: int) -> Reply:
        """Read the model's text as a reply, with its reasoning and tool calls. `written` counts its tokens."""
        reasoning, answer = split_thinking(clean_text(text), opened=self.opens_thinking(prompt))
        message = Message("assistant", answer, reasoning=reasoning)
        if request.tools:
            message.content, message.tool_calls = read_calls(answer, f"call_{len(request.messages)}", request.tools)
        thought = len(self.encode(reasoning, is_start=False)) if reasoning else 0
        stop_reason = "tool_call" if message.tool_calls and stop_reason == "stop" else stop_reason
        usage = Usage(len(prompt), 0, 0, written, min(thought, written))
        return Reply(message, stop_reason, usage, notes=self.notes(request))
