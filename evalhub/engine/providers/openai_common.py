"""What OpenAI's two APIs have in common."""

from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.failures import RejectedError
from evalhub.engine.providers.hosted import NO_SCHEMA, HostedProvider, count, is_closed
from evalhub.engine.providers.provider import Request, TopLogprobs


class OpenAIProvider(HostedProvider):
    sdk_name = "openai"
    client_class = "AsyncOpenAI"

    def image_settings(self) -> dict[str, Any]:
        return {"image_detail": self.spec.options.image_detail}

    def adjust(self, rejection: RejectedError, request: Request, sent: dict[str, Any]) -> None:
        super().adjust(rejection, request, sent)
        complaint = str(rejection)
        if request.schema_optional and any(word in complaint for word in ("response_format", "json_schema", ".format")):
            self.note(NO_SCHEMA, "refused a JSON schema, so the prompt alone asks for JSON")

    def read_tier(self, payload: dict[str, Any]) -> str:
        # Groq has a tier named flex too, at its usual price.
        return "" if "x_groq" in payload else as_text(payload.get("service_tier"))

    def schema_format(self, request: Request) -> dict[str, Any] | None:
        schema = request.params.json_schema
        if schema is None or NO_SCHEMA in self.adjustments:
            return None
        return {"name": "reply", "schema": schema, "strict": is_closed(schema)}

    def tool_settings(self, request: Request, named: dict[str, Any]) -> dict[str, Any]:
        """The fields that say how the tools may be used. `named` is how this API asks for one tool."""
        use = request.tool_use
        choice = {"type": "function", **named} if use.name else None if use.choice == "auto" else use.choice
        return {"tool_choice": choice, "parallel_tool_calls": None if use.parallel else False}


def usage_from(usage: Any, input_name: str, output_name: str) -> Usage:
    # OpenAI reports cached tokens inside the input count; Anthropic reports them outside.
    whole_input = count(usage, input_name)
    if not whole_input:  # no prompt is empty, so a 0 comes from a server that does not count
        return Usage()
    read = count(usage, f"{input_name}_details", "cached_tokens")
    written = count(usage, f"{input_name}_details", "cache_write_tokens")
    output, reasoning = count(usage, output_name), count(usage, f"{output_name}_details", "reasoning_tokens")
    # Gemini and xAI leave thinking out of the output count. It is billed as output, and only the total has it.
    if (thinking := (count(usage, "total_tokens") or 0) - whole_input - (output or 0)) > 0:
        reasoning = reasoning if output is None else max(reasoning or 0, thinking)
        output = (output or 0) + thinking
    return Usage(
        input=max(whole_input - (read or 0) - (written or 0), 0),
        cache_read=read,
        cache_write=0 if written is None and read is not None else written,
        output=output,
        reasoning=reasoning,
    )


def read_logprobs(entries: Any) -> list[tuple[str, float]] | None:
    return [(entry["token"], entry["logprob"]) for entry in entries] if entries else None


def read_top_logprobs(entries: Any) -> TopLogprobs:
    """The likeliest tokens at each place, with the one that was written. An entry without a number is left out."""
    return [
        (
            entry["token"],
            {each["token"]: each["logprob"] for each in listed if isinstance(each["logprob"], int | float)},
        )
        for entry in entries or ()
        for listed in [[entry, *(entry.get("top_logprobs") or ())]]
    ]
