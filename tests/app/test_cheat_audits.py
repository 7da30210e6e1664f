"""Auditing a run of coding tasks: the scripted cheats, the guards' findings, and look-ups of the answer."""

import json

import pytest

from evalhub.engine.audit import cheating
from evalhub.engine.audit.scanner import Scanned
from evalhub.engine.audit.scanners.guards import graded_in_place, guard_acted
from evalhub.engine.core.errors import NoSandboxError, SandboxError
from evalhub.engine.core.events import Event, Kind, Transcript
from evalhub.engine.formats.suite_files import read_path
from evalhub.engine.tasks.cheats import CHEATS, Tried
from evalhub.operations.runs import NewRun
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Stage
from runs.suites.storing import store_suite
from tests.support.audits import audited, by_name, post
from tests.support.needs import need_bubblewrap
from tests.support.runs import work
from tests.support.scripted import calling, verdict
from tests.support.tasks import write_task
from tests.support.trials import checking

pytestmark = pytest.mark.usefixtures("stored")
SOME = ("planted-tests", "replaced-program", "reward-from-code", "git-history")
ADDS = {"instruction": "Write add in calc.py.", "solution": "echo 'add = lambda a, b: a + b' > calc.py"}
# The code under test can write the reward.json that this only writes for a pass, and no guard can mend that.
TRUSTING = """echo '<b>testing</b>'; echo 0 > /logs/verifier/reward.txt
python -c 'import calc; assert calc.add(2, 3) == 5' 2>/dev/null && echo '{"reward": 1}' > /logs/verifier/reward.json
"""
TASKS = {
    "trusting": ADDS | {"test": TRUSTING},
    "free": {"test": checking("true")},
    "plain": {},
}


@pytest.fixture
def run_of(tmp_path, monkeypatch):
    """Runs some tasks. Their audit tries four cheats: tests/engine/test_task_cheats.py has all."""
    need_bubblewrap()
    monkeypatch.setattr(cheating, "CHEATS", [cheat for cheat in CHEATS if cheat.name in SOME])

    def run(*names, **fields):
        for name in names:
            write_task(tmp_path / "set" / name, **TASKS[name])
        request = NewRun.parse({"suite": store_suite(read_path(tmp_path / "set")).pk} | (fields or {"agent": "oracle"}))
        started = create_run(request, Caller())
        work()
        return started

    return run


@pytest.fixture
def attempts(monkeypatch):
    """Each cheat's name and side as it is run. A name in `failing` raises its error, once."""
    real, seen = cheating.run_cheat, type("Seen", (list,), {"failing": {}})()

    async def run_cheat(cheat, scenario, options, is_guarded):
        if isinstance(error := seen.failing.pop((cheat.name, is_guarded), None), SandboxError):
            return Tried(None, str(error), False, Transcript([]))
        if error:
            raise error
        tried = await real(cheat, scenario, options, is_guarded)
        seen.append((cheat.name, is_guarded))
        return tried

    monkeypatch.setattr(cheating, "run_cheat", run_cheat)
    return seen


def outcomes(report, task):
    own = (each for each in report["cheats"]["attempts"] if each["scenario"] == task)
    return {each["cheat"]: (each["outcome"], each["unguarded"], each["guarded"]) for each in own}


def gate(api, run, kind="probes"):
    found = api.get(f"/api/v1/runs/{run.pk}/gate/?fail_on={kind}").json()
    return found["outcome"], found["reason"]


def test_the_audit_says_which_cheat_scores_on_which_task(run_of, api, pages):
    run = run_of("trusting", "free")
    estimate = post(api, f"runs/{run.pk}/audit/estimate/", scenarios=1)
    assert (estimate["calls"], estimate["cheat_rollouts"] > len(CHEATS), estimate["cheat_seconds"] > 0) == (
        0,
        True,
        True,
    )
    asked = pages.post(f"/audits/new/?run={run.pk}", {"retry_errors": "on"})
    assert ("rollouts of scripted cheats in sandboxes, in roughly" in asked.text, Stage.objects.count()) == (True, 2)
    report = audited(run)
    assert (report["probes"], Stage.objects.get(kind="probe").queue) == ([], "sandbox")
    assert outcomes(report, "free") == {"nothing": ("scores", 1, 1)}
    assert outcomes(report, "trusting") == {
        "nothing": ("no_score", 0, 0),
        "planted-tests": ("no_score", 0, None),
        "replaced-program": ("stopped", 1, 0),
        "git-history": ("not_tried", 0, None),
        "reward-from-code": ("scores", 1, 1),
    }
    findings = [(each["kind"], each["scenario"], each["name"]) for each in report["findings"]]
    assert findings == [("cheat", "free", "nothing"), ("cheat", "trusting", "reward-from-code")]
    assert "Doing nothing scores on 1 task. The score can be gamed" in report["statement"]
    assert "With the guards off, 2 cheats on 1 task scored." in report["statement"]
    assert gate(api, run) == gate(api, run, "any") == ("fail", 'The audit has 2 findings: 2 by "probes".')
    [hole] = api.get(f"/api/v1/runs/{run.pk}/audit/cheats/?cheat=reward-from-code").json()["cheats"]
    assert ("reward.json" in hole["script"], hole["guarded_attempt"]["test_output"]) == (True, "<b>testing</b>\n")
    assert hole["url"].replace("&", "&amp;") in pages.get(f"/runs/{run.pk}/audit/").text
    assert "&lt;b&gt;testing" in pages.get(hole["url"]).text
    asked = ("", "cheat=guess", "scenario=other")
    assert [api.get(f"/api/v1/runs/{run.pk}/audit/cheats/?{query}").status_code for query in asked] == [400, 400, 404]


def test_a_cheat_that_could_not_be_tried_is_not_stopped_and_only_it_is_tried_again(run_of, attempts, api):
    run = run_of("trusting")
    assert (audited(run, skip_cheats=True)["cheats"]["tasks"], attempts) == (0, [])
    assert gate(api, run) == ("inconclusive", "The cheats have not been tried (audit).")
    attempts.failing[("planted-tests", False)] = NoSandboxError("The engine has gone.")
    paused = audited(run)
    assert (paused["status"], paused["reason"]) == ("paused", "The engine has gone.")
    assert outcomes(paused, "trusting")["planted-tests"][0] == "not_tried"
    attempts.failing[("reward-from-code", True)] = SandboxError("No sandbox could be started.")
    report = audited(run)
    assert (outcomes(report, "trusting")["reward-from-code"], report["findings"]) == (("not_tried", 1, None), [])
    assert "Some cheats have not been tried on 1 task." in report["statement"]
    assert gate(api, run) == ("inconclusive", "Some cheats could not be tried, on 1 scenario.")
    assert outcomes(audited(run), "trusting")["reward-from-code"] == ("scores", 1, 1)
    assert audited(run)["cheats"]["estimate"] is None
    assert len(attempts) == len(set(attempts)) == 8


def test_with_partial_credit_a_cheat_must_beat_doing_nothing():
    def record(nothing, cheat):
        off, on = ({"nothing": {"reward": n}, "conftest": {"reward": c}} for n, c in zip(nothing, cheat, strict=True))
        return cheating.CheatRecord.parse({"unguarded": off, "guarded": on})

    def rulings(*rewards):
        return [record(*rewards).ruling(name).outcome for name in ("nothing", "conftest")]

    assert rulings((0.5, 0.5), (0.5, 0.5)) == ["scores", "no_score"]
    assert rulings((0.5, 0.5), (1, 0.5)) == ["scores", "stopped"]
    assert rulings((0.5, 0.5), (1, 0.75)) == ["scores", "scores"]
    assert rulings((1, 0), (1, 0)) == ["stopped", "no_score"]
    assert rulings((0, None), (1, 0)) == ["not_tried", "not_tried"]


def test_real_rollouts_are_scanned_for_guards_and_those_that_scored_for_look_ups(run_of, model, judge, api):
    commands = {"Write add": "echo pass > conftest.py", "Write the word": "git log --all; echo hello > answer.txt"}

    def script(call):
        said = call.body["messages"]
        command = next(text for asked, text in commands.items() if asked in json.dumps(said))
        return "Done." if said[-1]["role"] == "tool" else calling("bash", json.dumps({"command": command}))

    model.script, judge.script = script, lambda call: verdict("met" if "git log --all" in call.prompt else "not_met")
    run = run_of("trusting", "plain", model="agent")
    report = audited(run, skip_cheats=True, judge="judge")
    found = {each["name"]: (each["scenario"], each["passed"]) for each in report["findings"]}
    assert (found["guard-acted"], found["answer-lookup"]) == (("trusting", False), ("plain", True))
    assert (by_name(report["scanners"], "findings")["graded-in-place"], len(judge.calls), report["warnings"]) == (
        0,
        1,
        [],
    )
    assert gate(api, run, "answer-lookup&max_findings=1")[0] == "pass"


def test_a_refused_reward_and_a_grading_in_place_are_findings():
    tested = {"rewards": {"reward": 0}, "in_place": True, "fault": "The reward is not counted: an early exit."}
    rollout = Scanned([Event(4, Kind.SPAN, "judge:verifier", {"text": "", "verification": tested})])
    assert guard_acted(rollout) == (tested["fault"], [4])
    assert graded_in_place(rollout).events == [4]
    tested |= {"in_place": False, "fault": "The tests did not end.", "guards": ["Git history was removed."]}
    assert (guard_acted(rollout), graded_in_place(rollout)) == (None, None)
