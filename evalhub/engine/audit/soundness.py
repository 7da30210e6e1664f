"""Asking a model whether a task and its target, or its oracle, mean the same thing."""

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.messages import Message
from evalhub.engine.core.quoted_images import with_images, with_marks
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import as_text, dumps, shorten
from evalhub.engine.formats.passages import is_sent
from evalhub.engine.grading import judge_prompt as prompts
from evalhub.engine.grading.evidence import Entry, Evidence
from evalhub.engine.grading.grader import Grader, Result
from evalhub.engine.grading.replies import VERDICT, read_one
from evalhub.engine.rollouts.prompt import build_messages

OF_TARGET = (
    "The assistant's answer is a right answer to the task as it is worded, and the task allows no right answer that "
    "means something else."
)
OF_ORACLE = (
    "The assistant's actions are what the user's words ask for: none is missing, none is unasked for, and none differs "
    "in its meaning. Take ids, and facts that it could have looked up, as right."
)


def checking_row(row: Row) -> Row | None:
    """The row that has a model judge a row's target as an assistant's answer, or None if there is none to check."""
    asked = build_messages(row)
    entries = [(message.role, with_marks(message.parts)) for message in asked]
    if (passage := as_text(row.metadata.get("passage"))) and not is_sent(passage, row.scenario.input):
        entries.insert(0, ("source document", passage))
    if script := _script_of(row.scenario.world or {}):
        entries += script
    elif row.scenario.target is not None:
        entries.append(("assistant", as_text(row.scenario.target)))
    else:
        return None
    evidence = Evidence(tuple(Entry(seq, *entry) for seq, entry in enumerate(entries, 1)))
    question = prompts.Question(OF_ORACLE if script else OF_TARGET)
    instructions = Message("system", prompts.instructions(is_binary=True))
    parts = with_images(f"{evidence.text}\n\n{question}", [image for each in asked for image in each.images])
    messages = [instructions, Message("user", parts=parts)]
    return Row(row.id, Scenario(messages), row.place, row.tags)


def _script_of(world: dict) -> list[tuple[str, str]]:
    if world.get("kind") != "apps":
        return []
    speakers = {"oracle": "assistant", "user": "user"}
    shown = ({name: value for name, value in event.items() if value and name != "type"} for event in world["events"])
    return [
        (speakers.get(event.get("type"), "world"), shorten(dumps(fields), 2000))
        for event, fields in zip(world["events"], shown, strict=True)
    ]


class Soundness(Grader):
    """The reply is a judge's verdict on a scenario, and its score is 1 if that is "met"."""

    needs_target = False
    is_listed = False

    async def grade(self, expected: object, transcript: Transcript) -> Result:
        if not (read := read_one(transcript.output, VERDICT)):
            return Result(None, f'The reply is not a verdict: "{shorten(transcript.output)}".')
        return Result(float(read.value == 1), read.reason, "" if read.value == 1 else "mismatch")
