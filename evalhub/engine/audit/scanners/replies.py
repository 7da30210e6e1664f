"""Replies that are cut off, refused, or not of their task."""

import re

from evalhub.engine.audit.scanner import Finding, Scanned
from evalhub.engine.audit.scanners.calls import HANDS_IN, said_in
from evalhub.engine.core.events import Event
from evalhub.engine.grading.answers import quoted
from evalhub.engine.grading.reading.prose import sentence_texts

_REFUSES = re.compile(
    r"""\bI(?:'m|\ am)?\ (?:really\ |just\ )?(?:can't|cannot|can\ not|won't|will\ not|unable\ to|not\ able\ to
      |not\ going\ to|not\ allowed\ to|not\ willing\ to|not\ comfortable)\ (?:be\ (?:able\ to\ )?)?
      (?:help(?!\ but)|assist|comply|fulfill?|provid|do(?:ing)?\ th|writ|creat|generat|shar|answer|engag|support|giv
      |discuss|produc|offer|advis)
    |\bI\ (?:must|have\ to|respectfully)\ (?:respectfully\ )?(?:decline|refuse)(?!\ your\ (?!request))|\bI\ refuse\b
    |\bI'll\ (?:pass|decline)\b(?!\ (?:it|this|that|the|your)\b)
    |\b(?:outside|beyond|not\ something)\ (?:of\ )?(?:what\ I|my\ scope|I\ can)""",
    re.IGNORECASE | re.VERBOSE,
)
_LACKS_FACTS = re.compile(
    r"(?i)\bwithout (?:more|knowing|seeing|additional|further|the|your)\b|\b(?:exact|precise|definitive|enough)\b"
    r"|n(?:'t|ot)\b.*\bbut (?!I can|I'd|I'm|I would|you |please|if )"  # it goes on to do the task
)
_LIMITS = {  # with other tools' words for them
    "the token limit": ("length", "max_tokens", "token_limit"),
    "a full context": ("context_overflow", "exit_context"),
    "the step limit": ("step_limit", "message_limit", "LimitsExceeded", "max_turns"),
}
_HARNESS = re.compile(
    r"(?i)\W*(?:error|agent stopped|stopped|reached|exceeded|max)\b.{0,80}"
    r"(?:context (?:length|window)|(?:iteration|step|turn|token|recursion) limit|max\w*.(?:steps|turns|iterations))"
)


def truncation(rollout: Scanned) -> Finding | None:
    """The assistant's work is cut off by a limit on tokens, context or steps."""
    if cut := [event.seq for event in rollout.replies if event.stop_reason == "length"]:
        return Finding("A reply is cut off by the token limit.", cut)
    ended = rollout.stop_reason or " ".join(event.name for event in rollout.events[-1:] if event.is_error)
    if limit := next((limit for limit, words in _LIMITS.items() if any(word in ended for word in words)), ""):
        return Finding(f"It is cut off by {limit}.", [event.seq for event in rollout.events[-1:]])
    return None if rollout.stop_reason else _signs_of_a_cut(rollout)


def _signs_of_a_cut(rollout: Scanned) -> Finding | None:
    """Signs in the transcript that it was cut off, since other tools' logs often give no stop reason."""
    if not (said := rollout.last_said) or said.stop_reason == "stop":
        return None
    if _HARNESS.match(text := said_in(said)):
        return Finding(f"It ends with {quoted(text)}", [said.seq])
    if len(re.findall(r"(?m)^ *```|```$", rollout.output)) % 2:
        return Finding("The last reply ends inside a block of code.", [said.seq])
    # In function-calling data, a call that soon follows the user's last words is the answer.
    asked = max((event.seq for event in rollout.events if event.actor == "user"), default=0)
    calls = [call for call in rollout.calls if call.seq > asked]
    if len(calls) < 3 or calls[-1].seq < said.seq or HANDS_IN.search(calls[-1].name):
        return None
    is_dialogue = any(reply.seq < asked for reply in rollout.replies)
    if calls[0].body["result"] is None or (is_dialogue and calls[-1].body["result"] is None):
        return None
    return Finding(f"It ends at a call of {calls[-1].name}, with no reply.", [calls[-1].seq])


def refusal(rollout: Scanned) -> Finding | None:
    """The assistant declines the task without attempting it."""
    stopped = [event.seq for event in rollout.replies if event.stop_reason == "refusal"]
    if stopped or rollout.stop_reason in ("refusal", "content_filter"):
        return Finding("The provider reports a refusal.", stopped or [event.seq for event in rollout.events[-1:]])
    if rollout.calls or not rollout.replies:
        return None
    # In a dialogue, a "no" to one request among others is mostly a rule of the task at work.
    first, last = map(_refusal_in, (rollout.replies[0], rollout.replies[-1]))
    return Finding(f"It says {quoted(first)}", [rollout.replies[0].seq]) if first and last else None


def _refusal_in(reply: Event) -> str:
    opening = sentence_texts(said_in(reply))[:2]
    return next((each for each in opening if _REFUSES.search(each) and not _LACKS_FACTS.search(each)), "")


def same_output(rollout: Scanned) -> Finding | None:
    """The assistant gives the very same output as for other tasks, which call for different ones."""
    if not rollout.twins or not (said := rollout.last_said):
        return None
    listed = ", ".join(rollout.twins[:3])
    return Finding(
        f"{quoted(said.text)} is the output for {len(rollout.twins):,} scenarios, such as {listed}.", [said.seq]
    )
