"""Likelihood scoring of a row: one plain-text context, and the log-probability of each option after it."""

import time
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_uppercase

from evalhub.engine.audit.questions import options_in
from evalhub.engine.benchmarks.protocol import Continuations
from evalhub.engine.core.bodies import ModelCallBody, StoredOption
from evalhub.engine.core.errors import ContextOverflowError, InputError
from evalhub.engine.core.events import AGENT, Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row
from evalhub.engine.providers.provider import Request
from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.agent import Model
from evalhub.engine.rollouts.prompt import build_messages
from evalhub.engine.rollouts.recorder import OVERFLOW, Recorder

GRADER = "likelihood"
CUE = "Answer:"


def row_options(row: Row) -> dict[str, str]:
    """A row's options by letter: its choices, or else those that its question lists."""
    return dict(zip(ascii_uppercase, row.scenario.choices, strict=False)) or options_in(row.scenario.prompt)


def default_template(row: Row, of: Continuations) -> str:
    """The conventional prompt: MMLU's for letters, and ARC's for texts. What the row has already is not added."""
    lists = of == "letters" and row.scenario.has_unlisted_options
    if not lists and row.scenario.prompt.rstrip().endswith(CUE):
        return "{input}"
    if of == "texts":
        return f"Question: {{input}}\n{CUE}"
    return f"{{input}}\n{{choices}}\n{CUE}" if lists else f"{{input}}\n{CUE}"


def _messages(row: Row, system: str, template: str, of: Continuations) -> list[Message]:
    return build_messages(row, system, template or default_template(row, of), lists_options=of == "letters")


def example_turns(row: Row, template: str, of: Continuations) -> tuple[Message, Message]:
    """A solved row as the two turns of a few-shot example. The reply is its first right option."""
    target = row.scenario.target
    letter = str(target[0] if isinstance(target, list) else target)
    asked = next(each for each in reversed(_messages(row, "", template, of)) if each.role == "user")
    return asked, Message("assistant", letter if of == "letters" else row_options(row)[letter])


def check_row(row: Row, of: Continuations, source: str) -> None:
    """Refuse a row that cannot be scored by likelihood. `source` names its file."""
    scenario = row.scenario
    has_calls = any(each.tool_calls or each.role == "tool" for each in scenario.input)
    if scenario.images:
        fault = "it has an image, and likelihood scoring sends text alone. Leave such rows out"
    elif scenario.later_turns:
        fault = "it has later turns, which need the model's own replies. Remove them"
    elif scenario.world or scenario.tools or has_calls:
        fault = "it has tools or a world, and a model that is only scored cannot act. Remove them"
    elif not row_options(row):
        fault = 'it has no options to score. Give it "choices" (--column choices=NAME)'
    elif of == "texts" and not scenario.choices:
        fault = 'its options are only in its question. Give it "choices", or use --likelihood-of letters'
    else:
        return
    raise InputError(f"{source}, {row.place}: {fault}, or run without --likelihood.")


@dataclass(frozen=True, slots=True)
class LikelihoodPrompt:
    context: str
    options: dict[str, str]
    """What is scored for each letter."""

    @classmethod
    def of(cls, row: Row, system: str, template: str, of: Continuations) -> "LikelihoodPrompt":
        """No chat template is applied. A reply follows its question after a space, and all else a blank line."""
        messages = _messages(row, system, template, of)
        context = messages[0].content + "".join(
            (" " if (before.role, each.role) == ("user", "assistant") else "\n\n") + each.content
            for before, each in pairwise(messages)
        )
        return cls(context, {letter: text if of == "texts" else letter for letter, text in row_options(row).items()})

    @property
    def request(self) -> Request:
        return Request(
            [Message("user", self.context)], Params(), options=[f" {each}" for each in self.options.values()]
        )


async def score_options(prompt: LikelihoodPrompt, model: Model, recorder: Recorder) -> str:
    """Record the context, and a model call that holds its options' scores and no reply. Returns why it stopped."""
    request = prompt.request
    told = recorder.add(Kind.MESSAGE, "user", {"message": request.messages[0].to_dict()})
    try:
        reply = await recorder.before_model_call() or await model.complete(request)
    except ContextOverflowError as error:
        recorder.add(Kind.ERROR, AGENT, {"text": str(error)}, name=OVERFLOW, is_error=True)
        return "context_overflow"
    body: ModelCallBody = {
        "message": Message("assistant").to_dict(),
        "input": [[told.seq, told.seq]],
        "stop_reason": "refusal" if reply.refusal else "scored",
        "sent": reply.sent,
        # A replayed reply has none, and the recorder keeps the stored event in the place of this one.
        "likelihoods": [
            StoredOption(letter=letter, text=text, logprob=logprob, tokens=tokens, characters=len(text))
            for (letter, text), (logprob, tokens) in zip(prompt.options.items(), reply.likelihoods, strict=False)
        ],
    }
    for name in ("served_by", "notes", "waited", "retries", "cached", "refusal", "tier"):
        if value := getattr(reply, name):
            body[name] = value
    timing = {"started_at": time.time() - (reply.latency or 0.0), "duration": reply.latency}
    recorder.add(Kind.MODEL_CALL, AGENT, body, name=model.spec.label, usage=reply.usage, cost=reply.cost, **timing)
    return "refusal" if reply.refusal else "stop"
