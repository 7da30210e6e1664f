"""Adds the chunks of a Chat Completions stream up to one reply."""

import json
from collections import defaultdict
from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.providers.streams import Assembler

CALL_EXTRA = "extra_content"  # on a tool call, where Gemini puts a signature that must come back
_TEXT_FIELDS = frozenset(("content", "refusal", "reasoning_content", "reasoning"))
STOP_FIELDS = ("stop_reason", "matched_stop")
"""Where vLLM and SGLang name the stop text at which a reply ended."""
_REPLY_FIELDS = ("model", "usage", "service_tier", "x_groq")


class ChatAssembler(Assembler):
    def __init__(self) -> None:
        self._payload: dict[str, Any] = {}
        self._choice: dict[str, Any] = {}
        self._pieces: dict[str, list[Any]] = defaultdict(list)
        self._details: list[dict[str, Any]] = []
        self._logprobs: list[Any] = []
        self._calls: list[dict[str, Any]] = []
        self._call_at: dict[Any, dict[str, Any]] = {}

    def add(self, event: dict[str, Any]) -> bool:
        for key in _REPLY_FIELDS:
            if value := event.get(key):
                self._payload[key] = value
        for part in event.get("choices") or ():
            if part.get("index"):  # a further choice, which only `extra_body` can ask for
                continue
            for key, value in (part.get("delta", part.get("message")) or {}).items():
                if not value:
                    continue
                if key in _TEXT_FIELDS:
                    self._pieces[key].append(value)
                elif key == "reasoning_details":
                    self._details += value
                elif key == "tool_calls":
                    for piece in value:
                        self._add_to_call(piece)
            if logprobs := part.get("logprobs"):
                self._logprobs += logprobs.get("content") or ()
            if part.get("finish_reason") or part.get("error"):
                self._choice |= {key: part[key] for key in ("finish_reason", "error", *STOP_FIELDS) if part.get(key)}
        return False

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        function, index, call_id = piece.get("function") or {}, piece.get("index"), piece.get("id")
        name, arguments = function.get("name") or "", as_text(function.get("arguments"))
        call = self._call_at.get(index)
        if index is None and call_id:
            call = next((each for each in reversed(self._calls) if each["id"] == call_id), call)
        if call is None or (name and _starts_another(call, piece, name, arguments)):
            call = {"id": "", "function": {"name": "", "arguments": ""}}
            self._calls.append(call)
        self._call_at[index] = call
        call["id"] = call["id"] or call_id
        if name != call["function"]["name"]:  # some servers repeat it in every chunk
            call["function"]["name"] += name
        call["function"]["arguments"] += arguments
        if piece.get(CALL_EXTRA):
            call[CALL_EXTRA] = piece[CALL_EXTRA]

    def payload(self, has_ended: bool) -> dict[str, Any] | None:
        if not self._choice and not (has_ended and "usage" in self._payload):
            return None
        message = {key: _joined(pieces) for key, pieces in self._pieces.items()}
        message |= {"tool_calls": self._calls, "reasoning_details": _merged_details(self._details)}
        choice = self._choice | {"message": message, "logprobs": {"content": self._logprobs}}
        return self._payload | {"choices": [choice]}


def _starts_another(call: dict[str, Any], piece: dict[str, Any], name: str, arguments: str) -> bool:
    """Whether a piece with a name begins a new call. Gemini gives parallel calls one index, and at times no id."""
    if piece.get("id") and call["id"] and piece["id"] != call["id"]:
        return True
    so_far = call["function"]
    if not so_far["arguments"]:
        return bool(piece.get("type") and so_far["name"]) and name != so_far["name"]
    try:
        json.loads(so_far["arguments"])
    except ValueError:
        return False
    return bool(arguments) or name != so_far["name"]


def _joined(pieces: list[Any]) -> str | list[dict[str, Any]]:
    """Text, or the parts of Mistral's content, which streams lists of parts and then plain strings."""
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    parts: list[dict[str, Any]] = []
    for piece in pieces:
        for part in [{"type": "text", "text": piece}] if isinstance(piece, str) else piece:
            _add_part(parts, part)
    return parts


def _add_part(parts: list[dict[str, Any]], part: dict[str, Any]) -> None:
    kind = part.get("type")
    if kind not in ("text", "thinking") or not parts or parts[-1].get("type") != kind:
        parts.append(part)
    elif isinstance(parts[-1][kind], str):
        parts[-1][kind] += part[kind]
    else:
        for inner in part[kind]:
            _add_part(parts[-1][kind], inner)


def _merged_details(pieces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """OpenRouter's reasoning blocks, joined from their streamed pieces: a signature holds only for a whole block."""
    blocks: list[dict[str, Any]] = []
    for piece in pieces:
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
        last = blocks[-1] if blocks else {}
        if field and not last.get("signature") and all(last.get(key) == piece.get(key) for key in ("type", "index")):
            text = (last.get(field) or "") + (piece.get(field) or "")
            last |= {key: value for key, value in piece.items() if value} | {field: text}
        else:
            blocks.append(piece)
    return blocks
