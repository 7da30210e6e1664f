"""Work to put through a fault, and what must be true of it afterwards. It is watched in the database itself."""

import random
import re
import secrets
from contextlib import closing

import pytest

from tests.support.needs import eventually
from tests.support.scripted import ScriptedModel, sums, verdict

ROLLOUTS, CRITERIA, CHATS = 16, 2, 560
CONCURRENCY = 4
CALL_USD = 0.1
PRICE = {"input": 1000, "output": 1000}
RUBRIC = {"name": "right", "criteria": [{"text": "It is right."}, {"text": "It contradicts itself.", "weight": -1}]}


def fair_judge(call):
    """A right sum scores 1 and a wrong one 0."""
    asked, said = (int(re.search(pattern, call.prompt)[1]) for pattern in (r"What is (\d+)", r"It is (\d+)"))
    is_met = said == asked + 100 and "contradicts" not in call.prompt.rpartition("Criterion: ")[2]
    return verdict("met" if is_met else "not_met")


class Ordeal:
    def __init__(self, site, seed):
        self.site, self.random = site, random.Random(seed)
        self.model, self.judge, self.gate = ScriptedModel(), ScriptedModel(), ScriptedModel()
        self.judge.script = fair_judge
        self.gate.replies("Go on.")
        self._database = None

    def close(self):
        for server in (self.model, self.judge, self.gate):
            server.close()
        self.disconnect()

    def disconnect(self):
        if self._database:
            self._database.close()
        self._database = None

    def sql(self, query):
        """The first row, or its value if it has only one."""
        self._database = self._database or self.site.connect()
        with closing(self._database.execute(query)) as cursor:
            row = cursor.fetchone() if cursor.description else None
        return row[0] if row and len(row) == 1 else row

    def start_run(self, **fields):
        self.site.api("rubrics/", RUBRIC)
        suite = self.site.api("suites/", {"name": "sums", "rows": sums(ROLLOUTS)})["id"]
        agent = {"model": "openai-compatible/agent", "base_url": self.model.url, "price": PRICE}
        judge = {"judge": "openai-compatible/judge", "judge_base_url": self.judge.url, "judge_price": PRICE}
        usual = {"suite": suite, "rubric": "right", "concurrency": CONCURRENCY}
        return self.site.api("runs/", agent | judge | usual | fields)["id"]

    def start_command(self):
        """The same run from the command line. Returns the process, and a function that waits for the run's id."""
        self.site.api("rubrics/", RUBRIC)
        name = self.site.suite(ROLLOUTS, f"{secrets.token_hex(4)}.jsonl")
        agent = ("--model", "openai-compatible/agent", "--base-url", self.model.url, "--price", "1000,,1000")
        judge = ("--judge", "openai-compatible/judge", "--judge-base-url", self.judge.url, "--judge-price=1000,,1000")
        command = self.site.launch("run", name, *agent, *judge, "--rubric=right", "--concurrency", CONCURRENCY)
        return command, lambda: int(eventually(lambda: re.search(r"Run (\d+):", command.log()))[1])

    def hold_generation(self):
        """At a place of the seed's choosing. Returns how many calls are answered before it."""
        self.model.hold_after(answered := self.random.randint(1, CONCURRENCY))
        return answered

    def until_held(self, run, answered):
        """Until all that was answered is stored, and the worker waits for the model."""
        done = f"SELECT count(*) FROM runs_rollout WHERE run_id = {run} AND status = 'completed'"
        eventually(lambda: self.sql(done) == answered and len(self.model.calls) >= answered + CONCURRENCY)

    def start_import(self):
        """It waits at the gate, if that is held, with its first batch stored."""
        tag, gate = secrets.token_hex(4), [self.gate.url, self.random.randrange(501, CHATS)]
        chats = [
            {"messages": [{"role": "user", "content": f"{tag} {n}"}, {"role": "assistant", "content": "Yes."}]}
            | {"score": n % 2, "usage": {"prompt_tokens": 7, "completion_tokens": 3}}
            for n in range(CHATS)
        ]
        return self.site.upload([chats[0] | {"gate": gate}, *chats[1:]])

    def importer(self, number):
        """The process that is the `number`th to reach the gate."""
        eventually(lambda: len(self.gate.calls) >= number)
        return self.site.process(self.gate.calls[number - 1].body["pid"])

    def until_over(self, table, id_):
        query = f"SELECT status FROM runs_{table} WHERE id = {id_} AND status NOT IN ('queued', 'running')"
        return eventually(lambda: self.sql(query))

    def check_run(self, run, may_pay_twice=0):
        """One result for each rollout, and totals that add up. Only so many answered calls were not used."""
        assert self.until_over("run", run) == "completed", self.site.api(f"runs/{run}/")["reason"]
        summary = self.site.api(f"runs/{run}/")
        counts = [summary[name] for name in ("finished", "scored", "model_calls", "errors", "grading_errors")]
        assert counts == [ROLLOUTS, ROLLOUTS, ROLLOUTS, 0, 0]
        assert (summary["score"]["mean"], summary["tokens"]["total"]) == (0.75, ROLLOUTS * 100)
        assert summary["cost_usd"] == pytest.approx(ROLLOUTS * CALL_USD)
        priced = summary["spent_usd"] - summary["estimated_usd"]
        paid, judged = round(priced / CALL_USD), round(summary["judge_cost_usd"] / CALL_USD)
        assert 0 <= judged - ROLLOUTS * CRITERIA <= paid - ROLLOUTS * (1 + CRITERIA) <= may_pay_twice

        own = f"rollout_id IN (SELECT id FROM runs_rollout WHERE run_id = {run})"
        each = {"score": 1, "verdict": CRITERIA, "event WHERE set_aside = 0": 2, "job": 0}
        for table, wanted in each.items():
            found = self.sql(f"SELECT count(*) FROM (SELECT * FROM runs_{table}) AS found WHERE {own}")
            assert found == wanted * ROLLOUTS, table
        tokens = self.sql(f"SELECT sum(input_tokens + output_tokens) FROM runs_event WHERE set_aside = 0 AND {own}")
        assert tokens == summary["tokens"]["total"]

    def check_import(self, job):
        assert self.until_over("import", job) == "completed"
        [run] = self.site.api(f"imports/{job}/")["runs"]
        assert (run["rollouts"], run["finished"], run["scored"], run["score"]["mean"]) == (CHATS, CHATS, CHATS, 0.5)
        assert run["tokens"]["total"] == CHATS * 10
        own = f"SELECT id FROM runs_rollout WHERE run_id = {run['id']}"
        assert self.sql(f"SELECT count(*) FROM runs_event WHERE actor = 'agent' AND rollout_id IN ({own})") == CHATS
        drafts = (self.sql(f"SELECT count(*) FROM runs_{of} WHERE draft_of_id IS NOT NULL") for of in ("run", "suite"))
        assert list(drafts) == [0, 0]
