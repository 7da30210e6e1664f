"""What the strategies say to a model. A run may replace any of them."""

import re
from collections.abc import Mapping

from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.evidence import defused

PROMPTS = {
    "select": """Here is a task, and several attempts at it.

{task}

{attempts}

Decide which attempt is most likely to be right. End your reply with its number, in this form: Best: 2""",
    "synthesis": """Several people have each tried the same task. You are not shown the task, only their work.

{attempts}

Work out what was asked, and write one answer that reconciles theirs. Keep what holds up, mend what does not, and go \
against all of them if they are all mistaken. Give the answer itself, and not a review, with its result in the form \
that they use.""",
    "criteria": """Here is a good reply to some task.

{answer}

Write {count} criteria for marking other replies to that task. Each is one yes-or-no statement that begins \
"The reply", is specific, is hard to meet by chance, and states its facts, so that a marker needs nothing else. Reply \
with one JSON object, whose "criteria" is a list of texts.""",
    "reflect": """You were given this task:

{task}

This was your attempt, and it failed:

{previous}

In a few sentences, say what probably went wrong and what to do differently. Do not try the task again yet.""",
    "retry_reflected": """{task}

An earlier attempt of yours failed, and you noted this afterwards:

{reflection}

Now try the task again.""",
    "improve": """{task}

Your last answer was:

{previous}

Check it, and write a better one, whole. If it is already right, give it again.""",
    "diverge": """{task}

Your last answer was:

{previous}

Leave that approach aside. Solve the task in a clearly different way, and write the answer whole.""",
    "write_hint": """A student cannot do this task:

{task}

The reference answer is:

{reference}

Write a hint of one or two sentences that points to the method. It must not state the answer, or any part of it.""",
    "hinted": """{task}

Hint: {hint}""",
}
_PLACEHOLDER = re.compile(r"(?<!\\boxed)\{(\w+)\}")
_KNOWN = {name for text in PROMPTS.values() for name in _PLACEHOLDER.findall(text)} | {"question", "input", "target"}


def check_prompts(own: Mapping[str, str]) -> None:
    """Refuse a prompt with a placeholder that the one it replaces lacks, so that none can show the target."""
    for name, text in own.items():
        if name not in PROMPTS:
            raise InputError(f'There is no prompt "{name}". The prompts are: {", ".join(PROMPTS)}.')
        allowed, used = set(_PLACEHOLDER.findall(PROMPTS[name])), set(_PLACEHOLDER.findall(text)) & _KNOWN
        if (extra := used - allowed) or (missing := allowed - used - {"task", "count"}):
            fault = f"cannot have {{{min(extra)}}}" if extra else f"needs {{{min(missing)}}}"
            takes = ", ".join(f"{{{each}}}" for each in sorted(allowed))
            raise InputError(f'The prompt "{name}" {fault}. It takes: {takes}.')


def filled(name: str, own: Mapping[str, str], **values: str) -> str:
    """Fill in a prompt's placeholders. Other braces are text, and what is filled in is never read as a template."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), own.get(name) or PROMPTS[name])


def quoted(tag: str, text: str) -> str:
    """Wrap text in a tag that it cannot close. A judge's fence will not do: small models answer with its hash."""
    inner = re.sub(rf"<(?=/?{tag}\b)", "< ", defused(text), flags=re.IGNORECASE)
    return f"<{tag}>\n{inner}\n</{tag}>"
