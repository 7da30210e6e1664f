"""Options' log-probabilities from a Completions endpoint that echoes its prompts with theirs, as vLLM's does.

The server's tokenizer is not at hand, and its `text_offset` counts special tokens as text. So the context goes as a
prompt of its own, beside one for each option, and an option's tokens are those past the context's count.
"""

import re
import unicodedata
from typing import Any

from evalhub.engine.core.errors import ContextOverflowError, HaltError, TransientError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.failures import BlockedError, NoEchoError, NoRoomError, RejectedError
from evalhub.engine.providers.hosted import HostedProvider
from evalhub.engine.providers.provider import Reply, Request

WAY_OUT = "Use a server that can, such as vLLM, or a local/ model, or run without --likelihood."
_ASKED = {"max_tokens": 1, "temperature": 0, "echo": True, "logprobs": 1}
_NOT_SENT = ("stream", "stream_options", "n", "max_completion_tokens")
_UNSUPPORTED = re.compile(r"\becho\b|logprobs|HTTP 501", re.IGNORECASE)
_NOT_PLAIN = re.compile(r"[^a-z0-9]+")


class EchoScorer:
    """Scores the options of requests for one provider, through its transport."""

    def __init__(self, provider: HostedProvider) -> None:
        self._provider, self._label = provider, provider.spec.label
        self._has_worked = False
        """Until a call has worked, a failure is taken to be the server's, and stops the run."""

    async def score(self, request: Request) -> Reply:
        provider, prompts = self._provider, request.scored_texts
        extra = {name: value for name, value in provider.spec.options.extra_body.items() if name not in _NOT_SENT}
        sent = {"model": provider.spec.model} | extra | _ASKED
        try:
            payload = await self._post(sent | {"prompt": prompts})
        except BlockedError as error:
            usage = Usage(input=0, output=0) if error.is_free else Usage()
            return Reply(Message("assistant"), "refusal", usage, sent, refusal=str(error), is_unmetered=True)
        known = payload if isinstance(payload, dict) else {}
        reply = Reply(Message("assistant"), "stop", provider.read_usage(known), sent, str(known.get("model") or ""))
        reply.tier, reply.notes = provider.read_tier(known), list(provider.adjustments.values())
        try:
            choices = sorted(payload["choices"], key=lambda choice: choice.get("index", 0))
            context, *wholes = (_prompt_logprobs(*pair) for pair in zip(choices, prompts, strict=True))
            reply.likelihoods = [_summed(whole[len(context) :]) for whole in wholes]
            if not any(logprob for logprob, _ in reply.likelihoods):
                raise ValueError("no two options can both be certain")
        except (AttributeError, LookupError, TypeError, ValueError):
            if self._has_worked:
                raise provider.transport.unreadable("the log-probabilities do not cover the prompt") from None
            fault = "did not echo the prompt's tokens with their log-probabilities, so it cannot score options"
            raise NoEchoError(f"{self._label} {fault}. {WAY_OUT}", reply) from None
        self._has_worked = True
        return reply

    async def _post(self, body: dict[str, Any]) -> Any:
        transport = self._provider.transport
        cannot = f"Likelihood scoring needs /completions with echo and logprobs. {WAY_OUT}"
        try:
            payload, headers, _ = await transport.post("/completions", body, self._provider.assembler())
            if isinstance(payload, dict) and payload.get("error"):
                raise transport.failure(200, payload, headers)
        except NoRoomError:
            raise ContextOverflowError(f"The prompt fills the context of {self._label}.") from None
        except HaltError as error:
            raise HaltError(f"{error} {cannot}") if " was not found " in str(error) else error from None
        except (RejectedError, TransientError) as error:
            if not self._has_worked and (isinstance(error, RejectedError) or _UNSUPPORTED.search(str(error))):
                raise HaltError(f"{error} {cannot}") from None
            raise
        return payload


def _prompt_logprobs(choice: dict[str, Any], prompt: str) -> list[Any]:
    """The log-probability of each of a prompt's tokens. Raises `ValueError` unless the echoed tokens cover it."""
    tokens, logprobs = choice["logprobs"]["tokens"], choice["logprobs"]["token_logprobs"]
    # The one generated token is dropped. Where that ended the text, some servers have left it out already.
    wrote = not (choice.get("text") == prompt and tokens[-1] and prompt.endswith(tokens[-1]))
    kept = len(tokens) - wrote
    # Servers spell spaces, special tokens and parts of characters in their own ways, which only adds letters.
    echoed = iter(_plain("".join(tokens[:kept])))
    if kept < 1 or len(tokens) != len(logprobs) or not all(letter in echoed for letter in _plain(prompt)):
        raise ValueError("the echoed tokens do not cover the prompt")
    return list(logprobs[:kept])


def _plain(text: str) -> str:
    return _NOT_PLAIN.sub("", unicodedata.normalize("NFC", text).lower())


def _summed(logprobs: list[Any]) -> tuple[float, int]:
    if not logprobs:
        raise ValueError("an option has no tokens")
    return float(sum(logprobs)), len(logprobs)
