"""Short ways to build the engine's values."""

import json

from evalhub.engine.core.events import Event, Kind, Transcript
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.formats.read_options import ReadOptions
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source
from evalhub.engine.grading.asking import Asker, Memory
from evalhub.engine.grading.evidence import Evidence
from evalhub.engine.grading.grader import graders
from evalhub.engine.grading.judge import Judge
from evalhub.engine.grading.judge_prompt import Question
from evalhub.engine.providers.provider import Request
from evalhub.engine.providers.spec import Params


def ask(text="What is 2 + 3?", tools=(), sample=1, **params):
    return Request([Message("user", text)], Params(**params), list(tools), sample)


def transcript(reply, calls=()):
    made = [ToolCall("c", name, text if isinstance(text, str) else json.dumps(text)) for name, text in calls]
    return Transcript(
        [
            Event(1, Kind.MESSAGE, "user", {"message": Message("user", "Well?").to_dict()}),
            Event(2, Kind.MODEL_CALL, "agent", {"message": Message("assistant", reply, made).to_dict()}),
        ]
    )


def row(target):
    return Row("1", Scenario([Message("user", "Well?")], target))


async def grade(name, target, reply, calls=(), **settings):
    grader = graders.get(name)(settings)
    try:
        return await grader.grade(grader.expect(row(target)), transcript(reply, calls))
    finally:
        await grader.aclose()


async def judged(client, said, criteria, target=None, max_characters=None, **options):
    judge = Judge(Asker(client, Params(), max_characters), **options)
    return await judge.decide(Evidence.of(said.events, target), [Question(text) for text in criteria], Memory())


def read(name, content, answers=None, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return read_suite(Source(name, data), ReadOptions(**options), answers and Source("answers.jsonl", answers.encode()))


def lines(*rows):
    return "".join(f"{json.dumps(each)}\n" for each in rows)
