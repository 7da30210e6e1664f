"""The Python API, called from pytest. The tests share one installation, and so one child process."""

import asyncio
import functools
import json
import shutil
import signal
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import evalhub
from evalhub.client.installation import Installation
from evalhub.operations.audits import StartAudit
from evalhub.operations.runs import ListRuns, StartRun
from evalhub.operations.transfer import ExportRun
from tests.support.needs import eventually, need_bubblewrap
from tests.support.python_api import as_openai, examples_in
from tests.support.scripted import calling, error, sums, verdict
from tests.support.tasks import write_task


@pytest.fixture(scope="module", autouse=True)
def installation(tmp_path_factory, migrated):
    shutil.copy(migrated, home := tmp_path_factory.mktemp("home"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVALHUB_HOME", str(home))
        patch.delenv("DATABASE_URL", raising=False)
        yield


@pytest.fixture
def scripted(model):
    return {"model": "openai-compatible/m", "base_url": model.url}


def brief(output: str) -> bool:
    return len(output) < 200


def echo(task):
    return task.prompt


def test_graders_of_every_kind_are_scored_under_their_names(scripted):
    class Judge:
        async def exact(self, output, /, *, target):
            return {"score": target in output, "reason": f"Wanted {target}"}

        def __call__(self, **rollout):
            return len(rollout["messages"]) + rollout["metadata"]["bonus"]

    def within(output, limit):
        return len(output) < limit

    graders = [
        *("exact", Judge().exact, Judge(), functools.partial(within, limit=3)),
        *(lambda input: input == "What is 1 + 100?", lambda: 0.5),
    ]
    rows = (row | {"bonus": 5} for row in sums(4))
    run = evalhub.run(rows, graders=graders, samples=2, price=(2, 0.5, 8), stop="END", system=None, **scripted)
    means = {name: score.mean for name, score in run.scores.items()}
    assert means == {"exact": 0, "exact_2": 0.75, "Judge": 7, "within": 0, "lambda": 0.25, "lambda_2": 0.5}
    assert (run.status, run.rollouts, run.cost_usd) == ("completed", 8, pytest.approx(8 * (60 * 2 + 40 * 8) / 1e6))
    assert run.url == f"http://127.0.0.1:8000/runs/{run.id}/"
    frame = run.to_pandas("exact_2")
    assert (list(frame.score), frame.reason[0]) == ([1, 1, 1, 1, 1, 1, 0, 0], "Wanted 101")
    assert evalhub.get(run.id) == run


def test_a_graders_failure_is_a_grading_error_and_can_be_retried():
    def fragile(target):
        if target == "101":
            raise SystemExit("no luck")
        return {"102": float("nan"), "103": "yes", "104": None}.get(target, True)

    run = evalhub.run(sums(6), agent=echo, grader=fragile)
    assert (run.status, run.grader, run.scored, run.grading_errors, run.score.mean) == ("completed", "fragile", 2, 4, 1)
    reasons = list(run.to_pandas().reason)
    assert "no luck" in reasons[0]
    assert "It returned nan" in reasons[1]

    def fragile():
        return False

    assert run.resume(graders=[fragile], retry_errors=True).score.mean == pytest.approx(2 / 6)


def test_a_number_or_a_bool_target_equals_its_value_and_its_text():
    def typed(output, target: float):
        return target + 1 == json.loads(output) + 1

    graders = [lambda output, target: json.loads(output) == target, lambda output, target: output == target]
    rows = [{"input": json.dumps(target), "target": target} for target in (7, 2.5, False)]
    run = evalhub.run(rows, agent=echo, graders=[*graders, lambda target: bool(target)])
    assert [run.scores[name].mean for name in ("lambda", "lambda_2", "lambda_3")] == [1, 1, pytest.approx(2 / 3)]
    assert evalhub.run(rows[:2], agent=echo, grader=typed).score.mean == 1


def test_functions_of_one_name_are_told_apart(model, scripted, capsys):
    def constant(value):
        return value

    graders = [lambda: 0.1, lambda: 0.2, functools.partial(constant, 0.3), functools.partial(constant, value=0.4)]
    paused = evalhub.run(sums(2), graders=graders, budget=1e-6, max_tokens=9, price=(2, 1, 8), retries=0, **scripted)
    assert "resume(budget=USD, graders=[..., ..., ..., ...])" in capsys.readouterr().err
    run = paused.resume(budget=1, graders=graders[::-1])
    means = {name: score.mean for name, score in run.scores.items()}
    assert means == {"lambda": 0.1, "lambda_2": 0.2, "constant": 0.3, "constant_2": 0.4}

    same, other = (evalhub.run(sums(2), grader=grader, **scripted) for grader in graders[:2])
    assert len(evalhub.compare(run, other).warnings) == len(evalhub.compare(run, same).warnings) + 1
    run.grade(graders=[lambda: 0.8, lambda: 0.9])
    frame = run.to_pandas("lambda_2")
    assert (list(frame.score), frame.url[0].startswith("http://127.0.0.1:8000/rollouts/")) == ([0.2, 0.2], True)


def test_grading_errors_are_reported_even_without_progress(capsys):
    async def nested():
        return evalhub.run(sums(1), agent=echo)

    run = evalhub.run(sums(1), agent=echo, graders=[lambda: 1e308, nested], progress=False)
    messages = capsys.readouterr().err
    assert ("1e+308, which is not a score" in messages, "Use: await evalhub.arun" in messages) == (True, True)
    assert (run.grading_errors, run.to_pandas().cost_usd.dtype) == (1, float)


def test_a_streamed_answer_is_joined_and_a_tools_array_is_whole():
    def count() -> np.ndarray:
        return np.arange(2000)

    def table():
        return pd.DataFrame({"n": np.arange(100)})

    def streaming(task):
        yield "Last: "
        yield str(json.loads(task.call("count"))[-1] + json.loads(task.call("table"))[-1]["n"])

    async def streaming_async(task):
        yield "a"
        yield "b"

    runs = [evalhub.run(sums(1), agent=agent, tools=[count, table]) for agent in (streaming, streaming_async)]
    assert [run.to_pandas().output[0] for run in runs] == ["Last: 2098", "ab"]


def test_a_function_cannot_be_named_where_no_program_has_it(hub, tmp_path):
    for flag in ("--grader", "--tools"):
        assert "only the Python API" in hub.text("run", "starter", "--model", "m", flag, "python:x", status=2)[1]
    (suite := tmp_path / "own.json").write_text(json.dumps({"grader": "python:x", "rows": sums(1)}))
    with pytest.raises(evalhub.InputError, match="a suite cannot name a Python function"):
        evalhub.run(suite, agent=echo)
    for fields in (
        {"grader": "python:", "agent": "python:a"},
        {"agent": "python:"},
        {"model": "m", "tools": "python:"},
    ):
        with pytest.raises(evalhub.InputError, match="followed by the name of a function"):
            evalhub.Client().call(StartRun(suite="starter", **fields))


def test_a_servers_own_failure_is_not_the_users(model):
    model.replies(error(500, "EvalHub failed."))
    with pytest.raises(evalhub.EvalHubError, match="EvalHub failed") as raised:
        evalhub.Client(model.url, "token").call(StartRun(suite="starter", model="m"))
    assert not isinstance(raised.value, evalhub.InputError)


def test_no_more_graders_run_at_once_than_the_concurrency():
    slots, pair = threading.Semaphore(2), threading.Barrier(2, timeout=60)

    def crowded():
        if not slots.acquire(blocking=False):
            return False
        pair.wait()
        slots.release()
        return True

    assert evalhub.run(sums(12), agent=echo, graders=crowded, concurrency=2).score.mean == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"graders": [lambda answer: 1]}, 'it has a parameter "answer". A grader\'s are: input, output'),
        ({"graders": [3]}, "should be a function, and not 3"),
        ({"graders": ["answer", "nope"]}, 'There is no grader "nope"'),
        ({"tools": [lambda lock: 1, "x"]}, "should be a function"),
        ({"agent": lambda: 1, "model": None}, "The function lambda cannot be used"),
        ({"model": None}, "or both"),
        ({"samples": 0}, "samples: should be greater"),
        ({"sample": 2}, '"sample" is not an option'),
        ({"columns": {"target": "label"}}, 'no column "label"'),
        ({"attempts_from": "nameless"}, "There is no run nameless"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(model, scripted, keywords, message):
    before = evalhub.Client().call(ListRuns(limit=1))
    with pytest.raises(evalhub.InputError, match=message):
        evalhub.run(sums(2), **scripted | keywords)
    assert (model.calls, evalhub.Client().call(ListRuns(limit=1))) == ([], before)


def test_a_model_uses_typed_functions_as_tools(model, scripted):
    def look_up(key: str, times: int = 1, *, password: str) -> list[str]:
        """Find a key."""
        return [key] * times

    async def broken() -> str:
        raise KeyError("gone")

    model.replies(calling("look_up", '{"key": "a", "times": "2"}'), calling("broken", "{}"), "101")
    run = evalhub.run(sums(1), tools=[functools.partial(look_up, password="hunter2"), broken], **scripted)
    properties = {"key": {"type": "string"}, "times": {"type": "integer", "default": 1}}
    schema = {"type": "object", "properties": properties, "required": ["key"]}
    offered = model.calls[0].body["tools"][0]["function"]
    assert (offered["name"], offered["description"], offered["parameters"]) == ("look_up", "Find a key.", schema)
    assert [call.prompt for call in model.calls[1:]] == ['["a", "a"]', "Error: KeyError: 'gone'"]
    assert (run.score.mean, run.tool_calls) == (1, 2)


def test_an_agent_calls_tools_and_keeps_its_task_for_further_turns(judge):
    async def double(n: int) -> int:
        return n * 2

    async def agent(task):
        task.turns = getattr(task, "turns", 0) + 1
        results = await asyncio.gather(*(task.acall("double", n=n) for n in (1, 2)))
        return f"{task.instructions} {task.turns} {task.prompt} {task.tools[0]['name']} {'+'.join(results)}"

    judge.replies("More")
    rows = [{"input": "Go", "world": {"kind": "user", "persona": "Curt", "turns": 2}}]
    helper = {"helper_model": "openai-compatible/u", "helper_base_url": judge.url}
    run = evalhub.run(rows, agent=agent, tools=double, system="Sys", **helper)
    said = [each["content"] for each in run.to_pandas().messages[0] if each["role"] == "assistant" and each["content"]]
    assert said == ["Sys 1 Go double 2+4", "Sys 2 The user says: More double 2+4"]


def test_an_agents_exception_is_an_error_and_its_timeout_is_graded():
    released = threading.Event()

    def agent(task):
        if "1 +" in task.prompt:
            raise ValueError("no")
        return "103" if "3 +" in task.prompt else released.wait()

    frame = evalhub.run(sums(3), agent=agent, timeout=3).to_pandas()
    released.set()
    assert list(frame.status) == ["error", "completed", "completed"]
    assert (frame.error[0], frame.stop_reason[1]) == ("The agent raised ValueError: no", "timeout")
    assert list(frame.score[1:]) == [0, 1]


def test_a_strategy_is_told_by_a_function_which_attempts_failed(model, scripted):
    model.replies("first", "second", "third")
    run = evalhub.run(sums(1), strategy="retry", attempts=3, graders=[lambda output: output == "second"], **scripted)
    assert (run.score.mean, len(model.calls)) == (1, 2)


def test_runs_are_regraded_compared_and_gated(scripted, judge, tmp_path):
    base = evalhub.run(sums(40), name="<b>base</b>", progress=False, **scripted)
    better = evalhub.run(sums(40), agent=lambda task: int(task.prompt.split()[2]) + 100)
    regraded = base.grade(graders=[brief])
    assert (regraded.score.mean, regraded.scores["answer"].mean) == (1, 0.75)
    comparison = evalhub.compare(base, better)
    assert (comparison.difference, evalhub.compare("<b>base</b>", better.id).difference) == (0.25, 0)
    gates = [evalhub.gate(better, baseline=base, max_drop=0.02), evalhub.gate(base, min_score="90%")]
    evalhub.gate(base, min_score=0.9, junit=tmp_path / "gate.xml")
    assert 'failures="1"' in (tmp_path / "gate.xml").read_text()
    assert [(gate.outcome, bool(gate)) for gate in gates] == [("pass", True), ("fail", False)]
    for shown in (base, comparison):
        assert "<b>base</b>" in repr(shown)
        assert "&lt;b&gt;base" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()

    judge.script = lambda call: verdict("met")
    (rubric := tmp_path / "tone.yaml").write_text("name: tone\ncriteria:\n  - text: It is polite.\n")
    assert better.grade(rubric=rubric, judge="openai-compatible/j", judge_base_url=judge.url).score.mean == 1


def test_a_run_of_functions_is_exported_audited_and_regraded():
    run, client = evalhub.run(sums(2), agent=echo, graders=[brief]), evalhub.Client()
    assert all(b"".join(client.call(ExportRun(run=run.id, format=name)).pieces) for name in ("csv", "bundle"))
    client.call(StartAudit(run=run.id))
    assert run.grade(graders="contains").scores.keys() == {"brief", "contains"}


async def test_runs_are_gathered_and_their_async_functions_share_the_callers_loop():
    met = asyncio.Barrier(2)

    async def meet(task):
        await met.wait()
        return "101"

    runs = await asyncio.gather(*(evalhub.arun(sums(1), agent=meet) for _ in range(2)))
    assert [run.score.mean for run in runs] == [1, 1]
    assert evalhub.run(sums(1), agent=echo).status == "completed"  # a blocking call, inside the running loop


async def test_cancelling_pauses_a_run_and_resuming_repeats_no_model_call(model, scripted, capsys):
    reached, calls = asyncio.Event(), []

    async def slow() -> str:
        calls.append("slow")
        reached.set()
        await asyncio.sleep(0.3)
        return "done"

    model.script = lambda call: "101" if call.prompt == "done" else calling("slow", "{}")
    running = asyncio.create_task(evalhub.arun(sums(1) * 4, tools=[slow], concurrency=1, name="cut", **scripted))
    await reached.wait()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    run = evalhub.get("cut")
    assert (run.status, run.reason, run.errors) == ("paused", "It was interrupted.", 0)
    assert f"To carry on: evalhub.get({run.id}).resume(tools=[slow])" in capsys.readouterr().err
    with pytest.raises(evalhub.InputError, match="needs the Python function slow"):
        run.resume()
    finished = run.resume(tools=[slow])
    assert (finished.status, finished.scored, len(model.calls), len(calls)) == ("completed", 4, 8, 4)


def test_ctrl_c_pauses_a_regrading_and_keeps_the_verdicts_that_were_on_their_way():
    run, graded = evalhub.run(sums(3), agent=echo), []

    def interrupting(input):
        graded.append(input)
        if len(graded) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        eventually(lambda: evalhub.get(run).status == "paused")
        return True

    with pytest.raises(KeyboardInterrupt):
        run.grade(graders=[interrupting])
    assert evalhub.get(run).status == "paused"
    assert (evalhub.get(run).resume(graders=[interrupting]).scored, len(graded)) == (3, 3)


def test_it_runs_off_the_main_thread_and_can_be_quiet(capsys):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(evalhub.run, "starter", agent=echo, limit=2, progress=False).result().scored == 2
    assert capsys.readouterr() == ("", "")


def test_the_child_answers_only_its_parent():
    address = Installation.local().connect()._http.base_url
    for headers in ({}, {"Authorization": "Bearer guess"}):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(urllib.request.Request(f"{address}runs/", headers=headers))


def test_the_examples_in_the_docs_run_with_a_key_that_is_set_late(model, monkeypatch):
    with pytest.raises(evalhub.InputError, match="OPENAI_API_KEY"):
        evalhub.run(sums(1), model="openai/gpt-5-mini")
    for name, value in as_openai(model).items():
        monkeypatch.setenv(name, value)
    names = {}
    for example in examples_in("docs/python.md"):
        exec(example, names)
    means = {name: names[name].score.mean for name in ("run", "regraded", "with_tools", "mine", "finished", "large")}
    assert means == dict.fromkeys(means, 0.75) | {"mine": 1}


def test_a_run_keeps_to_its_own_installation(tmp_path, migrated, monkeypatch):
    run = evalhub.run(sums(3), agent=echo)
    shutil.copy(migrated, tmp_path)
    monkeypatch.setenv("EVALHUB_HOME", str(tmp_path))
    assert evalhub.Client().call(ListRuns()) == []
    with pytest.raises(evalhub.InputError, match="another installation's"):
        evalhub.gate(run, min_score=0)
    assert len(run.to_pandas()) == 3


def test_an_edited_file_is_read_again(tmp_path):
    for answer, mean in (("101", 1), ("0", 0)):
        (tmp_path / "agent.py").write_text(f"def solve(task):\n    return {answer}")
        assert evalhub.run(sums(1), agent=f"{tmp_path}/agent.py:solve").score.mean == mean


def test_an_agent_function_calls_the_runs_model_through_a_proxy_in_its_own_process(scripted, model):
    import openai

    addresses = []

    async def vote(task):
        addresses.append(task.base_url)
        client = openai.OpenAI(base_url=task.base_url, api_key=task.api_key)  # it blocks the agent's loop
        with ThreadPoolExecutor() as pool:
            asked = [pool.submit(client.chat.completions.create, model="x", messages=task.messages) for _ in range(3)]
        replies = [each.result().choices[0].message.content for each in asked if not each.exception()]
        return f"{replies[0]} {len(replies)} agree."

    run = evalhub.run(
        sums(2), agent=vote, max_steps=2, graders=[lambda output: output.endswith(" 2 agree.")], **scripted
    )
    assert (run.agent, run.score.mean, run.tokens.total, len(model.calls)) == ("vote", 1, 400, 4)
    with pytest.raises(urllib.error.URLError, match="refused"):
        urllib.request.urlopen(addresses[0])


def test_validating_a_folder_of_tasks_and_auditing_a_run_of_it(tmp_path):
    need_bubblewrap()
    found = evalhub.validate(write_task(tmp_path / "free", test="echo 1 > /logs/verifier/reward.txt", solution=None))
    assert (found.tasks.set_aside, [flag.kind for flag in found.flags]) == (["free"], ["no-solution", "nop-scores"])
    report = evalhub.audit(evalhub.get(found.tasks.runs[0]), all_scenarios=True)
    assert [(each.name, each.scenario) for each in report.findings if each.kind == "cheat"] == [("nothing", "free")]
