"""Messages as a local model's tokens, and its text as a message."""

from functools import cached_property
from typing import Any

from evalhub.engine.core.errors import ContextOverflowError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.text import clean_text
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.local.tool_prompt import native_chat, prompted_chat, read_calls, tool_schemas
from evalhub.engine.providers.provider import Reply, Request

_MARK = "[the reply]"


class Chat:
    def __init__(self, network: Any, tokenizer: Any, label: str) -> None:
        self.tokenizer, self.label = tokenizer, label
        self.context = getattr(network.config.get_text_config(), "max_position_embeddings", None) or 2**31
        ends = network.generation_config.eos_token_id
        self.end_tokens: set[int] = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}

    def render(self, request: Request) -> str:
        if request.tools and self.takes_tools:
            return self._template(native_chat(request.messages), tools=tool_schemas(request.tools))
        return self._plain(prompted_chat(request.messages, request.tools))

    def between(self, messages: list[Message], has_tools: bool) -> str:
        """What the template puts after a reply, up to the next one, when these messages come between them."""
        turns = [Message("user", "Hello"), Message("assistant", _MARK), *messages]
        is_native = has_tools and self.takes_tools
        text = self._template(native_chat(turns)) if is_native else self._plain(prompted_chat(turns, []))
        return text.partition(_MARK)[2]

    def encode(self, text: str, is_start: bool = True) -> list[int]:
        is_bare = is_start and not self.tokenizer.chat_template
        return list(self.tokenizer(text, add_special_tokens=is_bare, verbose=False)["input_ids"])

    def check_room(self, prompt: list[int]) -> None:
        if len(prompt) >= self.context:
            raise ContextOverflowError(
                f"The prompt has {len(prompt):,} tokens, and the context of {self.label} holds {self.context:,}."
            )

    def _plain(self, chat: list[dict[str, Any]]) -> str:
        return self._template(chat) if self.tokenizer.chat_template else "\n\n".join(turn["content"] for turn in chat)

    def _template(self, chat: list[dict[str, Any]], **extras: Any) -> str:
        return str(self.tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True, **extras))

    @cached_property
    def takes_tools(self) -> bool:
        """Whether the chat template shows tools, and asks for calls in the form that `read_calls` reads."""
        probe = [{"type": "function", "function": {"name": "probe_tool", "description": "", "parameters": {}}}]
        try:
            text = self._template([{"role": "user", "content": "Hello"}], tools=probe)
        except Exception:
            return False
        return "probe_tool" in text and "<tool_call>" in text and '"arguments"' in text

    def reply(self, text: str, request: Request, stop_reason: str, read: int, written: int) -> Reply:
        """`read` and `written` count tokens."""
        reasoning, answer = split_thinking(clean_text(text))
        message, notes = Message("assistant", answer, reasoning=reasoning), []
        if request.tools:
            message.content, message.tool_calls = read_calls(answer, id_prefix=f"call_{len(request.messages)}")
            if not self.takes_tools:
                notes.append(f"The chat template of {self.label} has no usable tool format, so tools were prompted.")
        thought = len(self.encode(reasoning, is_start=False)) if reasoning else 0
        stop_reason = "tool_call" if message.tool_calls and stop_reason == "stop" else stop_reason
        return Reply(message, stop_reason, Usage(read, 0, 0, written, min(thought, written)), notes=notes)
