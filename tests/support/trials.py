"""Playing a coding task in this process, with a scripted model or a built-in agent."""

import io
import json
import tarfile
from dataclasses import dataclass, field

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.usage import NO_USAGE, Cost
from evalhub.engine.providers.provider import Reply
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.tasks.agents import built_in_agent
from evalhub.engine.tasks.environment import TaskEnvironment
from evalhub.engine.tasks.folders import read_task
from evalhub.engine.tasks.grader import Verifier
from evalhub.engine.tasks.snapshots import Snapshot
from evalhub.engine.tasks.work import Work
from evalhub.engine.worlds.options import WorldOptions

PASS_OR_FAIL = "if [ $? = 0 ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n"


def checking(command):
    """A test.sh whose reward is whether this command succeeds."""
    return f"#!/bin/bash\n{command}\n{PASS_OR_FAIL}"


@dataclass
class ScriptedModel:
    """Each turn is a shell command, the editor's arguments, a whole `Reply`, an exception, or None to stop."""

    turns: list
    latency: float = 0.0
    requests: list = field(default_factory=list)
    spec = ModelSpec(provider="openai", model="scripted")

    async def complete(self, request):
        self.requests.append(request)
        turn = self.turns.pop(0) if self.turns else None
        if isinstance(turn, Exception):
            raise turn
        if isinstance(turn, Reply):
            return turn
        name, arguments = ("bash", {"command": turn}) if isinstance(turn, str) else ("editor", turn)
        calls = [ToolCall(f"call_{len(self.requests)}", name, json.dumps(arguments))] if turn else []
        return Reply(
            Message("assistant", "" if turn else "Done.", calls), "stop", NO_USAGE, latency=self.latency, cost=Cost()
        )


class WarningRecorder(Recorder):
    def __init__(self):
        super().__init__()
        self.warnings = []

    def warn(self, text):
        self.warnings.append(text)


@dataclass
class Played:
    stop_reason: str
    recorder: Recorder
    result: object

    @property
    def score(self):
        return self.result.value

    @property
    def results(self):
        return [event.body["result"] for event in Transcript(self.recorder.events).calls]

    @property
    def verifications(self):
        return [event.body["verification"] for event in self.recorder.events if "verification" in event.body]

    @property
    def verification(self):
        return self.verifications[-1]

    @property
    def changes(self):
        listed = [event.body["changes"] for event in self.recorder.events if "changes" in event.body]
        return {change["path"]: change for change in listed[-1]}

    @property
    def withheld(self):
        return sorted(path for path, change in self.changes.items() if "guard" in change)


async def play(folder, *turns, agent="", model=None, recorder=None, max_steps=None, **options):
    row, recorder = read_task(folder), recorder or WarningRecorder()
    options = WorldOptions(**{"sandbox": "bubblewrap"} | options)
    model = model or ScriptedModel(list(turns))

    def converse():
        environment = TaskEnvironment(row.scenario)
        if agent:
            return built_in_agent(agent, environment, recorder, options).run(row.scenario.input)
        return Agent(model, Params(), environment, recorder, 1, max_steps, options).run(row.scenario.input)

    stop_reason, grader = await recorder.run(converse), Verifier()
    return Played(stop_reason, recorder, await grader.grade(grader.expect(row), Transcript(recorder.events)))


def _snapshot(files):
    """A path that ends in / is a folder, and a text that starts with "-> " is a link."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
        for path, text in files.items():
            entry = tarfile.TarInfo(path.strip("/"))
            if path.endswith("/"):
                entry.type = tarfile.DIRTYPE
            elif text.startswith("-> "):
                entry.type, entry.linkname = tarfile.SYMTYPE, text[3:]
            else:
                entry.size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
    return Snapshot(packed)


def work_of(before, after):
    """An agent's work, from the texts of the files that it changed."""
    old, new = _snapshot(before), _snapshot(after)
    return Work({path: "modified" if path in old.entries else "added" for path in sorted(new.entries)}, new, old)
