"""A mock batch service, and a handler whose jobs wait on it."""

import asyncio
import json
import re
import time
import urllib.request

from evalhub.engine.core.events import AGENT, Kind
from runs.execution.generate import Generation
from runs.jobs.handler import Wait
from tests.support.scripted import Raw, error

HANDLER = "tests.support.batches:BatchGeneration"
POLL_SECONDS = 0.1


def ask(url, action, handle, **fields):
    request = urllib.request.Request(f"{url}/{action}", json.dumps({"id": handle, **fields}).encode())
    with urllib.request.urlopen(request) as response:
        return json.load(response)


class BatchWork:
    def __init__(self, work):
        self.work = work

    def __getattr__(self, name):
        return getattr(self.work, name)

    async def run(self):
        return Wait(f"batch-{self.row.id}", 0)


class BatchGeneration(Generation):
    def __init__(self, stage, database, budget):
        super().__init__(stage, database, budget)
        self.url = stage.run.model_spec["base_url"]

    def load(self, rollout_ids):
        return [BatchWork(work) for work in super().load(rollout_ids)]

    async def collect(self, work, handle):
        batch = await asyncio.to_thread(ask, self.url, "status", handle)
        if not batch["exists"]:
            await asyncio.to_thread(ask, self.url, "submit", handle, prompt=work.row.scenario.prompt)
        if not batch["reply"]:
            return Wait(handle, POLL_SECONDS)
        work.work.started_at = work.work.finished_at = time.time()
        body = {"message": {"role": "assistant", "content": batch["reply"]}, "input": []}
        work.recorder.add(Kind.MODEL_CALL, AGENT, body)
        return None

    @staticmethod
    def release(stage, handle):
        ask(stage.run.model_spec["base_url"], "cancel", handle)


class BatchService:
    """The script of a `ScriptedModel` that plays the service. A batch is done once `is_ready` is set."""

    def __init__(self):
        self.prompts, self.submitted, self.cancelled = {}, [], []
        self.is_ready = self.refuses_cancels = False

    def __call__(self, call):
        action, handle = call.path.rpartition("/")[2], call.body["id"]
        if action == "submit":
            self.prompts[handle] = call.body["prompt"]
            self.submitted.append(handle)
        elif action == "cancel":
            if self.refuses_cancels:
                return error(503)
            self.prompts.pop(handle, None)
            self.cancelled.append(handle)
        prompt = self.prompts.get(handle)
        reply = f"It is {sum(map(int, re.findall(r'[0-9]+', prompt)))}." if prompt and self.is_ready else ""
        return Raw({"exists": bool(prompt), "reply": reply})
