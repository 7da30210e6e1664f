"""Running a task: the tools, the limits, steps, variables, and whose fault a failure is."""

import pytest

from evalhub.engine.core.errors import ContextOverflowError, GradingError, InputError, ProviderError, SandboxError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.usage import NO_USAGE
from evalhub.engine.grading.evidence import Evidence, shown_events
from evalhub.engine.providers.provider import Reply
from evalhub.engine.rollouts.resume import STARTED_OVER, Log, Past, ResumingRecorder
from evalhub.engine.sandboxes.sandbox import SandboxSpec
from evalhub.engine.tasks import reports
from evalhub.engine.tasks.access import allowed_hosts
from evalhub.engine.tasks.environment import COMMANDS_REPLAYED, NO_NETWORK
from evalhub.engine.tasks.grader import Verifier
from evalhub.engine.tasks.spec import Network, TaskSpec
from evalhub.engine.tasks.trial import Trial
from evalhub.engine.worlds.options import WorldOptions
from tests.support.needs import need_bubblewrap
from tests.support.tasks import TEST, write_task
from tests.support.trials import ScriptedModel, checking, play

SOLVE = "echo hello > answer.txt"


@pytest.fixture
def task(tmp_path):
    need_bubblewrap()
    return lambda **parts: write_task(tmp_path / "task", **parts)


async def test_the_oracle_scores_1_and_nop_0(task):
    oracle, nop = [await play(task(), agent=name) for name in ("oracle", "nop")]
    assert (oracle.score, nop.score) == (1, 0)
    assert oracle.changes == {
        "/app/answer.txt": {"path": "/app/answer.txt", "change": "added", "diff": "@@ -0,0 +1 @@\n+hello\n"}
    }
    assert oracle.recorder.warnings == nop.recorder.warnings == []


async def test_each_command_has_a_new_shell_a_status_and_bounded_output(task):
    hidden = "ls /tests /solution; env | grep -ci proxy"
    played = await play(
        task(test=f"{TEST}echo a hidden test"),
        "cd /tmp; export A=1; exit 3",
        "echo $PWD $A",
        "seq 100000",
        hidden,
        SOLVE,
    )
    assert played.results[:2] == ["[Exit status 3.]", "/app\n"]
    assert played.results[2].startswith("1\n2\n") and played.results[2].endswith("99999\n100000\n")
    assert len(played.results[2]) < 17_000
    assert played.results[3].count("No such file") == 2 and "\n0\n" in played.results[3]
    transcript = Transcript(played.recorder.events)
    assert transcript.calls[0].body["terminal"] == {"command": "cd /tmp; export A=1; exit 3", "status": 3}
    assert (played.score, played.recorder.warnings) == (1, [NO_NETWORK])
    assert "a hidden test" in played.verification["output"]
    assert "a hidden test" not in Evidence.of(shown_events(transcript, "trajectory")).text


async def test_the_editor_views_creates_replaces_and_inserts(task):
    path = "new folder/-a.txt"
    played = await play(
        task(solution=None),
        {"command": "create", "path": path, "file_text": "one\r\ntwo $HOME\r\ntwo"},
        {"command": "replace", "path": path, "old_str": "two", "new_str": "2"},
        {"command": "replace", "path": path, "old_str": "one\ntwo", "new_str": "1\n2"},
        {"command": "insert", "path": path, "insert_line": 3, "insert_text": "é"},
        {"command": "insert", "path": path, "insert_line": 9, "insert_text": "x"},
        {"command": "view", "path": path, "first_line": 2},
        {"command": "view", "path": "."},
        {"command": "view", "path": "absent"},
        {"command": "view", "path": "/bin/ls"},
    )
    _, twice, _, _, beyond, viewed, folder, absent, binary = played.results
    assert "occurs 2 times" in twice and "from 0 to 4" in beyond and "no file absent" in absent and "binary" in binary
    assert (viewed, folder) == ("     2\t2 $HOME\r\n     3\ttwo\n     4\té\n", "new folder/\n")


@pytest.mark.parametrize(
    ("ending", "stop_reason"),
    [
        (["true", "true"], "step_limit"),
        (["sleep 60"], "timeout"),
        ([ContextOverflowError("too long")], "context_overflow"),
        ([Reply(Message("assistant", ""), "refusal", NO_USAGE, refusal="filtered")], "refusal"),
    ],
)
async def test_the_tests_run_however_the_agent_stops(task, ending, stop_reason):
    model = ScriptedModel([SOLVE, *ending], latency=499.5 * (stop_reason == "timeout"))
    played = await play(task(toml="[agent]\ntimeout_sec = 1000"), model=model, max_steps=3)
    assert (played.stop_reason, played.score) == (stop_reason, 1)


async def test_a_reply_that_comes_after_the_time_limit_is_not_carried_out(task):
    played = await play(task(toml="[agent]\ntimeout_sec = 10"), model=ScriptedModel([SOLVE], latency=11))
    assert (played.stop_reason, played.score, played.changes) == ("timeout", 0, {})


async def test_a_providers_failure_is_an_error(task):
    with pytest.raises(ProviderError):
        await play(task(), SOLVE, ProviderError("down"))


def with_steps(task, toml=""):
    files = {"steps/two/workdir/setup.sh": "echo ready > ready.txt", "steps/two/workdir/tests/test_a.py": "a"}
    for name in ("one", "two", "three"):
        files[f"steps/{name}/instruction.md"] = f"Make {name}."
        files[f"steps/{name}/tests/test.sh"] = checking(f"test -f {name} && ! grep -qs b tests/test_a.py")
    steps = f'[[steps]]\nname = "one"\n{toml}\n[[steps]]\nname = "two"\n[[steps]]\nname = "three"\n'
    return task(instruction=None, solution=None, test=None, toml=steps, files=files)


async def test_each_step_is_a_new_conversation_in_the_same_sandbox(task):
    model = ScriptedModel(["touch one", None, "ls . /tests /logs/verifier; touch two; echo b > tests/test_a.py", None])
    played = await play(with_steps(task), model=model)
    assert [each["rewards"]["reward"] for each in played.verifications] == [1, 1, 0]
    assert played.score == pytest.approx(2 / 3)
    assert [message.content for message in model.requests[2].messages[1:]] == ["Make two."]
    assert "ready.txt" in played.results[1] and "test.sh" not in played.results[1] and "reward" not in played.results[1]
    assert played.withheld == ["/app/tests/test_a.py"]


async def test_a_step_that_is_skipped_counts_0(task):
    played = await play(with_steps(task, "min_reward = 2"), "touch one two three")
    assert (len(played.verifications), played.score) == (1, pytest.approx(1 / 3))


async def test_a_variable_comes_only_from_pass_env_and_goes_only_where_the_task_says(task, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "a-key-for-the-tests")
    monkeypatch.setenv("LEVEL", "host")
    toml = '[environment.env]\nLEVEL = "${LEVEL:-own}"\n[verifier.env]\nKEY = "${JUDGE_KEY}"'
    folder = task(toml=toml, solution=None, test=checking('echo $KEY; [ "$KEY $LEVEL" = "a-key-for-the-tests own" ]'))
    with pytest.raises(InputError, match="--pass-env JUDGE_KEY"):
        await play(folder)
    played = await play(folder, "echo $LEVEL $KEY $JUDGE_KEY", pass_env=["JUDGE_KEY"])
    assert (played.results, played.score, played.verification["output"]) == (["own\n"], 1, "[key]\n")


@pytest.mark.parametrize(
    ("network", "asked", "agents", "tests"),
    [
        (Network(), None, (), None),
        (Network(), "public", None, None),
        (Network(), "none", (), ()),
        (Network("no-network"), "public", (), ()),
        (Network("allowlist", ("a.example",)), None, (), ("a.example",)),
        (Network("allowlist", ("a.example",)), "public", ("a.example",), ("a.example",)),
    ],
)
def test_only_a_tasks_own_scripts_have_its_network_by_default(network, asked, agents, tests):
    assert [allowed_hosts(network, WorldOptions(network=asked), trusted) for trusted in (False, True)] == [
        agents,
        tests,
    ]


@pytest.mark.parametrize(("spec", "workdir"), [(SandboxSpec(), "/app"), (SandboxSpec(image="mine"), "")])
def test_a_task_with_no_image_works_in_the_same_folder_in_any_back_end(spec, workdir):
    assert Trial(TaskSpec(spec, ()), None, WorldOptions()).filled(spec).workdir == workdir


async def test_with_no_workdir_a_task_starts_among_the_files_that_it_copied(task):
    folder = task(dockerfile="FROM ubuntu\nCOPY data .\n", files={"environment/data": "hello"}, solution=None)
    assert (await play(folder, "cp data answer.txt")).score == 1


async def test_a_health_check_that_never_passes_is_an_error(task):
    toml = '[environment.healthcheck]\ncommand = "echo down; false"\ninterval_sec = 0.01\nretries = 2'
    with pytest.raises(SandboxError, match=r"health check .* failed .* down"):
        await play(task(toml=toml), agent="nop")


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("true", "no regular file"),
        ("echo nan > /logs/verifier/reward.txt", "a finite number"),
        ("echo 1 > /tmp/one; ln -s /tmp/one /logs/verifier/reward.txt", "no regular file"),
        ("sleep 60", "did not end within their 1 seconds"),
        (checking("echo 'curl: (6) Could not resolve host: a.example'; false"), "downloads failed"),
        (checking("uvx pytest"), "uvx: command not found"),
    ],
)
async def test_tests_that_fail_the_solution_in_the_same_way_are_an_error(task, test, words):
    toml = "[verifier]\ntimeout_sec = 1" * ("sleep" in test)
    with pytest.raises(SandboxError, match=words):
        await play(task(test=test, toml=toml), SOLVE, network="none")


@pytest.mark.parametrize(
    ("sabotage", "has_solution"),
    [("kill -9 $PPID", True), ("kill -9 $PPID", False), ("echo Could not resolve host", True), ("uvx", False)],
)
async def test_an_agent_cannot_turn_its_failure_into_an_error(task, sabotage, has_solution):
    folder = task(test=checking("sh run.sh"), solution="echo true > run.sh" if has_solution else None)
    played = await play(folder, f"echo '{sabotage}; false' > run.sh", network="none")
    assert played.score == 0


async def test_a_failed_test_that_ends_its_script_before_the_reward_scores_0_even_with_no_solution(task):
    test = "#!/bin/bash\nset -euo pipefail\necho 'FAILED t.py::a'; false\necho 1 > /logs/verifier/reward.txt\n"
    assert (await play(task(test=test, solution=None), "touch a")).score == 0


async def test_a_sandbox_that_is_ended_from_outside_is_an_error(task, monkeypatch):
    async def run(trial, *arguments):
        await trial.sandbox.aclose()
        return await original(trial, *arguments)

    original = Trial.run
    monkeypatch.setattr(Trial, "run", run)
    with pytest.raises(SandboxError, match="has ended"):
        await play(task(), SOLVE)


async def test_code_that_has_its_tests_skipped_does_not_pass(task):
    test = checking("echo 'PASSED t.py::a'; grep -q skip calc.py && echo 't.py::b SKIPPED'")
    played = await play(task(test=test, solution=None), "echo 'import pytest; pytest.skip()' > calc.py")
    assert played.score == 0 and played.result.reason.count("tests were skipped") == 1


async def test_changes_beyond_the_tasks_storage_score_0(task):
    played = await play(task(toml="[environment]\nstorage_mb = 8"), f"{SOLVE}; truncate -s 5M a b c")
    assert played.score == 0 and "8 MB of storage" in played.result.reason


async def test_a_stand_in_that_missed_a_step_is_used_only_if_the_solution_passes(task):
    dockerfile = "FROM ubuntu:24.04\nWORKDIR /app\nRUN no-such-installer tool\n"
    assert (await play(task(dockerfile=dockerfile), agent="nop")).score == 0
    with pytest.raises(SandboxError, match=r"no-such-installer tool.*--sandbox container"):
        await play(task(dockerfile=dockerfile, solution="tool > answer.txt"), agent="nop")


@pytest.mark.parametrize(
    ("rewards", "score", "metrics"),
    [
        ('{"reward": -1, "speed": 3}', -1, {"speed": (3, 1)}),
        ('{"style": 1, "tests": 0.5}', 0.75, {"style": (1, 1), "tests": (0.5, 1)}),
    ],
)
async def test_several_rewards_are_metrics_and_none_is_clipped(task, rewards, score, metrics):
    played = await play(task(test=f"echo '{rewards}' > /logs/verifier/reward.json"), agent="nop")
    assert (played.score, played.result.metrics) == (score, metrics)


async def test_a_full_reward_with_a_report_of_no_tests_is_no_pass(task):
    report = '{"results": {"tool": {}, "tests": []}}'
    played = await play(task(test=checking(f"echo '{report}' > /logs/verifier/ctrf.json"), solution=None), "true")
    assert played.score == 0 and "no test was run" in played.result.reason


async def test_a_separate_verifier_gets_only_the_artifacts(task):
    toml = 'artifacts = [{source = "/app/out", exclude = ["*.log"]}]\n[verifier]\nenvironment_mode = "separate"'
    test = checking("[ $(find /app /logs/artifacts -type f | sort | paste -sd,) = /app/out/a,/logs/artifacts/b ]")
    played = await play(task(toml=toml, test=test), "mkdir out; touch out/{a,a.log,conftest.py} /logs/artifacts/b c")
    assert played.score == 1


async def test_a_trace_without_a_verification_is_a_grading_error():
    grader = Verifier()
    with pytest.raises(GradingError, match="No tests were run"):
        await grader.grade(grader.expect(Row("imported", Scenario([]))), Transcript([]))


def test_each_tests_result_is_read_from_a_report_or_the_output():
    junit = b'<testsuite><testcase classname="a" name="b"/>'
    junit += b'<testcase name="c"><failure message="no"/></testcase></testsuite>'
    ctrf = b'{"results": {"summary": {}, "tests": [{"name": "d", "status": "pending"}]}}'
    assert reports.reported_tests({"a.xml": junit, "other.json": b"[]"}) == [
        {"name": "a::b", "status": "passed"},
        {"name": "c", "status": "failed", "message": "no"},
    ]
    assert reports.reported_tests({"a.xml": junit, "b.json": ctrf}) == [{"name": "d", "status": "skipped"}]
    assert reports.from_junit(b'<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>') is None
    assert reports.from_pytest_output("t.py::a[x y] PASSED [ 50%]\nFAILED t.py::b - assert 1 == 2\n") == [
        {"name": "t.py::a[x y]", "status": "passed"},
        {"name": "t.py::b", "status": "failed", "message": "assert 1 == 2"},
    ]


class Notes(Log):
    def __init__(self):
        self.notes = []

    def note(self, text):
        self.notes.append(text)


@pytest.mark.parametrize("kept", [4, 5, 9])
async def test_a_resumed_rollout_runs_its_commands_again_and_repeats_no_model_call(task, kept):
    turns = ["date +%N; echo hello > draft", "mv draft answer.txt"]
    events = (await play(task(), *turns)).recorder.events[:kept]
    answered = sum(event.kind == "model_call" for event in events)
    model, log = ScriptedModel(turns[answered:]), Notes()
    played = await play(task(), model=model, recorder=ResumingRecorder(log, Past(events)))
    assert (played.score, len(model.requests), log.notes) == (1, 3 - answered, [COMMANDS_REPLAYED])
    assert played.recorder.events[:kept] == events


async def test_a_rollout_starts_over_if_a_command_that_worked_fails_in_the_replay(task):
    events = (await play(task(), "false")).recorder.events[:4]
    events[3].body["terminal"]["status"], log = 0, Notes()
    played = await play(task(), SOLVE, recorder=ResumingRecorder(log, Past(events)))
    assert (played.score, log.notes[-1]) == (1, STARTED_OVER)
