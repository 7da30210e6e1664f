"""Partial credit for a question about an inbox, after ART-E, and scaled to lie between 0 and 1."""

import re
from collections.abc import Sequence

from evalhub.engine.core.text import as_text, plural
from evalhub.engine.worlds.apps.comparing import normalised
from evalhub.engine.worlds.apps.email import Mailbox
from evalhub.engine.worlds.simulation.actions import BY_AGENT, Action
from evalhub.engine.worlds.simulation.spec import Step, WorldSpec

ABSTAINED, RIGHT, FOR_SOURCES, FOR_STEPS = 0.25, 0.6, 0.3, 0.1
_ABSTENTION = re.compile(r"\b(?:i dont know|i do not know)\b")


def abstains(answer: Action) -> bool:
    return bool(_ABSTENTION.search(normalised(answer.args.get("content"))))


def email_ids(spec: WorldSpec) -> set[str]:
    boxes = (Mailbox.model_validate(app.state) for app in spec.apps if app.type == "email")
    return {id_ for box in boxes for folder in box.folders.values() for id_ in folder.emails}


def credit(spec: WorldSpec, step: Step, answer: Action, log: Sequence[Action]) -> tuple[float, str, str]:
    """The value of a right answer, the reason for it, and the kind of mistake."""
    wanted, text = set(step.sources or ()), as_text(answer.args.get("content"))
    known = wanted | email_ids(spec)
    cited = {id_ for id_ in known if re.search(rf"(?<![\w-]){re.escape(id_)}(?![\w-])", text)}
    agreement = 2 * len(cited & wanted) / (len(cited) + len(wanted)) if wanted else 1.0
    calls = sum(action.by == BY_AGENT for action in log)
    value = round(RIGHT + FOR_SOURCES * agreement + FOR_STEPS * min(step.steps / calls, 1), 9)
    sources = (
        f"It cites {len(cited & wanted)} of {plural(len(wanted), 'source')}, and {len(cited - wanted)} that are not. "
    )
    reason = f"The answer is right. {sources * bool(wanted)}It took {plural(calls, 'call')}, against {step.steps}."
    return value, reason, "wrong_sources" if agreement < 1 else "many_steps" if calls > step.steps else ""
