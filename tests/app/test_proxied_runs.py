"""Runs of an outside agent with a model: its calls go through the proxy, and are priced, budgeted and resumed."""

import json
import shlex
import sys

import pytest

from evalhub.engine.formats.suite_files import read_path
from evalhub.operations.runs import NewRun, Resumption, StartSweep
from runs.execution.control import resume_run
from runs.execution.starting import create_run
from runs.execution.sweeps import start_sweep
from runs.jobs.caller import Caller
from runs.jobs.processes import this_process
from runs.models import ACTIVE, Endpoint, Event, Run
from runs.results.events import model_input
from runs.suites.storing import store_suite
from runs.worker import BackgroundWorker
from tests.support.needs import eventually, need_bubblewrap
from tests.support.runs import subset, suite_of, summary_of
from tests.support.scripted import calling, chat, error
from tests.support.tasks import INSTRUCTION, write_task

pytestmark = pytest.mark.usefixtures("stored")
CALLER = Caller(owner=this_process())
SDK_AGENTS = """
import anthropic, openai

def chat(task):
    client = openai.OpenAI(base_url=task.base_url, api_key=task.api_key)
    return client.chat.completions.create(model="any", messages=task.messages).choices[0].message.content

async def responses(task):  # it blocks its loop
    client = openai.OpenAI(base_url=task.base_url, api_key=task.api_key)
    return client.responses.create(model="any", input=task.prompt).output_text

def messages(task):
    client = anthropic.Anthropic(base_url=task.base_url, api_key=task.api_key)
    with client.messages.stream(model="any", max_tokens=100, messages=task.messages) as stream:
        return stream.get_final_text()
"""
ASKING = """
import json, os, sys, urllib.request

def ask(*messages, **more):
    body = json.dumps({"model": "any", "messages": messages, **more}).encode()
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]

def user(text):
    return {"role": "user", "content": text}
"""
THREE_CALLS = """
question = sys.stdin.read()
for text in (question + " Think.", question + " Check.", question):
    reply = ask(user(text))
print(reply["content"])
"""


def command(folder, source, *arguments):
    (path := folder / "agent.py").write_text(ASKING + source)
    return shlex.join([sys.executable, "-S", str(path), *arguments])


def worked(*runs):
    with BackgroundWorker(own_work=True):
        eventually(lambda: all(summary_of(run)["status"] not in ACTIVE for run in runs))
    return summary_of(runs[0])


def run_of(agent, rows=1, **fields):
    run = create_run(NewRun.parse({"suite": suite_of(rows).pk, "model": "agent", "agent": agent} | fields), CALLER)
    return run, worked(run)


def resumed(run, **fields):
    resume_run(run.pk, Resumption(**fields), CALLER)
    return worked(run)


@pytest.mark.parametrize("function", ["chat", "responses", "messages"])
def test_a_function_reaches_the_runs_model_with_either_sdk(function, tmp_path, model):
    (tmp_path / "agents.py").write_text(SDK_AGENTS)
    _, summary = run_of(f"{tmp_path}/agents.py:{function}", 4)
    assert subset(summary, "model", "agent", "warnings") == ("openai-compatible/agent", f"agents.py:{function}", [])
    assert (summary["score"]["mean"], summary["tokens"]["total"], summary["cost_usd"]) == (
        0.75,
        400,
        pytest.approx(0.4),
    )
    assert {call.body["model"] for call in model.calls} == {"agent"}


def test_a_command_has_the_proxys_key_and_no_other(tmp_path, setenv, model):
    secrets = {"OURS": "ours-0123456789", "JUDGES": "judges-0123456789", "ANTHROPIC_AUTH_TOKEN": "token-0123456789"}
    setenv(**secrets, OPENAI_API_KEY="openai-0123456789", SHOP="open")
    Endpoint.objects.filter(name="agent").update(api_key_env="OURS")
    Endpoint.objects.filter(name="judge").update(api_key_env="JUDGES")
    source = "json.dump(dict(os.environ), open(sys.argv[1], 'w'))\nprint(ask(user(sys.argv[2]))['content'])"
    _, summary = run_of(command(tmp_path, source, str(tmp_path / "seen"), "{prompt}"), pass_env=["OURS"])
    seen = json.loads((tmp_path / "seen").read_text())
    assert (summary["score"]["mean"], model.calls[0].headers["authorization"]) == (1, "Bearer ours-0123456789")
    assert (seen["SHOP"], seen["OPENAI_BASE_URL"]) == ("open", seen["ANTHROPIC_BASE_URL"] + "/v1")
    assert "-0123456789" not in str(seen)


def test_a_side_call_that_came_first_is_stored_as_one(tmp_path, model, api):
    model.replies("A title", calling("bash", '{"command": "ls"}'), chat("It is 101."))
    source = """
ask({"role": "system", "content": "Write a title."}, question := user(sys.stdin.read()))
tools = [{"type": "function", "function": {"name": "bash", "parameters": {"type": "object"}}}]
reply = ask(question, tools=tools)
print(ask(question, reply, {"role": "tool", "tool_call_id": "c1", "content": "sums"}, tools=tools)["content"])
"""
    _, summary = run_of(command(tmp_path, source))
    calls = list(Event.objects.filter(kind="model_call").order_by("seq"))
    stored = [(call.actor, json.loads(call.body).get("thread")) for call in calls]
    assert stored == [("agent:side call", "side"), ("agent", None), ("agent", None)]
    assert [message.content for message in model_input(calls[2])] == ["What is 1 + 100?", "", "sums"]
    assert (summary["score"]["mean"], summary["model_calls"], summary["tool_calls"]) == (1, 3, 1)


def test_an_agent_that_goes_round_the_proxy_is_warned_of(tmp_path):
    _, summary = run_of(command(tmp_path, "print(101)"))
    assert (summary["score"]["mean"], "made no call through the proxy" in summary["warnings"][0]) == (1, True)


def test_a_failure_that_a_command_swallows_is_an_error(tmp_path, model):
    model.replies(error(400, "It is broken."))
    run, summary = run_of(command(tmp_path, "try: ask(user('Hi'))\nexcept OSError: print(101)"))
    assert (subset(summary, "errors", "scored"), "It is broken" in run.rollouts.get().error) == ((1, 0), True)


def test_what_a_command_printed_before_a_limit_ended_it_is_graded(tmp_path):
    source = "print(ask(user(sys.stdin.read()))['content'])\nask(user('A title, please.'))"
    run, summary = run_of(command(tmp_path, source), max_steps=1)
    assert (summary["score"]["mean"], summary["errors"], run.rollouts.get().stop_reason) == (1, 0, "step_limit")


def test_a_spent_budget_pauses_it_and_no_call_is_paid_for_twice(tmp_path, model):
    run, summary = run_of(command(tmp_path, THREE_CALLS), 2, budget=0.45, concurrency=1)
    assert (subset(summary, "status", "finished", "errors"), len(model.calls)) == (("paused", 1, 0), 4)
    summary = resumed(run, budget=1)
    assert (subset(summary, "status", "scored", "model_calls"), len(model.calls)) == (("completed", 2, 6), 6)
    assert (summary["score"]["mean"], summary["cost_usd"], summary["spent_usd"]) == pytest.approx((1, 0.6, 0.6))


def test_agents_that_are_under_way_together_all_go_on_after_a_pause(tmp_path, model):
    run, summary = run_of(command(tmp_path, THREE_CALLS), 3, budget=0.55)
    assert subset(summary, "status", "errors") == ("paused", 0)
    summary = resumed(run, budget=5)
    assert (subset(summary, "scored", "errors", "model_calls"), len(model.calls)) == ((3, 0, 9), 9)


def test_a_stored_reply_that_is_not_asked_for_again_stays_in_the_totals(tmp_path, model):
    source = "ask(user(f'I am {os.getpid()}.'))\nprint(ask(user(sys.stdin.read()))['content'])"
    run, summary = run_of(command(tmp_path, source), budget=0.15)
    assert summary["status"] == "paused"
    summary = resumed(run, budget=1)
    assert (summary["score"]["mean"], summary["tokens"]["total"], len(model.calls)) == (1, 300, 3)
    assert Event.objects.filter(set_aside=0, actor="agent:interrupted").count() == 1


def test_a_sweep_gives_the_agent_each_model(tmp_path, model, judge, api):
    fields = {"suite": suite_of(1).pk, "models": ["agent", "judge"], "agent": command(tmp_path, THREE_CALLS)}
    ids = [run.id for run in start_sweep(StartSweep.parse(fields), CALLER).runs]
    worked(*Run.objects.filter(pk__in=ids))
    assert (len(model.calls), len(judge.calls)) == (3, 3)
    board = api.get("/api/v1/leaderboard/", {"run": ids}).json()
    assert [run["setting"] for run in board["runs"]] == ["in python agent.py"] * 2


def test_a_command_on_a_plain_suite_is_sandboxed_only_on_request(tmp_path):
    need_bubblewrap()
    (tmp_path / "answers.txt").write_text("101")
    source = f"ask(user('Hi'))\nprint(101 * os.path.exists({str(tmp_path / 'answers.txt')!r}))"
    results = [run_of(command(tmp_path, source), sandbox=sandbox)[1] for sandbox in (None, "bubblewrap")]
    assert [(each["score"]["mean"], each["model_calls"]) for each in results] == [(1, 1), (0, 1)]


def on_task(folder, agent, model="agent", **task):
    need_bubblewrap()
    suite = store_suite(read_path(write_task(folder / "task", **task)))
    fields = {"suite": suite.pk, "model": model, "agent": agent, "sandbox": "bubblewrap"}
    summary = worked(run := create_run(NewRun.parse(fields), CALLER))
    return summary["score"]["mean"], run.rollouts.get()


def test_a_command_works_inside_its_task_and_reaches_only_the_proxy(tmp_path, model, setenv):
    setenv(OPENAI_API_KEY="openai-0123456789", SHOP="open")
    model.replies("hello")
    source = f"""
open("answer.txt", "w").write(ask(user(sys.stdin.read()))["content"])
try: urllib.request.urlopen({model.url!r})
except OSError as error: reached = error.reason
seen = [os.path.exists({str(tmp_path / "task")!r}), "SHOP" in os.environ, "-0123456789" in str(os.environ)]
print(seen, type(reached).__name__, list(json.load(open(os.environ["EVALHUB_TASK"]))))
sys.exit(3)
"""
    score, rollout = on_task(tmp_path, command(tmp_path, source))
    assert (score, rollout.stop_reason, model.calls[0].prompt.strip()) == (1, "agent_error", INSTRUCTION.strip())
    assert rollout.preview == "[False, False, False] ConnectionRefusedError ['messages', 'tools']"


@pytest.mark.parametrize(
    ("agent", "score", "ending"),
    [("no-such-agent", None, "exit status 127"), ("sh -c 'echo hello > answer.txt; sleep 600'", 1, "timeout")],
)
def test_a_command_that_cannot_start_is_an_error_and_one_out_of_time_is_graded(agent, score, ending, tmp_path):
    found, rollout = on_task(tmp_path, agent, "", toml=f"[agent]\ntimeout_sec = {2 if score else 60}")
    assert (found, ending in rollout.error + rollout.stop_reason) == (score, True)


def test_a_function_acts_on_a_task_with_its_bash_tool(tmp_path, model):
    model.replies(calling("bash", '{"command": "echo hello > answer.txt"}'))
    (tmp_path / "own.py").write_text(
        """
import json, openai
def solve(task):
    client = openai.OpenAI(base_url=task.base_url, api_key=task.api_key)
    tools = [{"type": "function", "function": tool} for tool in task.tools]
    reply = client.chat.completions.create(model="m", messages=task.messages, tools=tools)
    [call] = reply.choices[0].message.tool_calls
    task.call(call.function.name, **json.loads(call.function.arguments))
    raise RuntimeError("Too many turns.")
"""
    )
    score, rollout = on_task(tmp_path, f"{tmp_path}/own.py:solve")
    assert (score, rollout.stop_reason, rollout.tool_calls) == (1, "agent_error", 1)


def test_a_command_is_started_again_for_each_step_of_its_task(tmp_path, model):
    model.script = lambda call: call.prompt.split()[-1]
    test = "#!/bin/bash\n[ \"$(cat said)\" = '{}' ] && r=1 || r=0\necho $r > /logs/verifier/reward.txt\n"
    files = {}
    for name, said in (("one", "one"), ("two", "onetwo"), ("three", "other")):
        files |= {f"steps/{name}/instruction.md": f"Say {name}", f"steps/{name}/tests/test.sh": test.format(said)}
    toml = "".join(f'[[steps]]\nname = "{name}"\n' for name in ("one", "two", "three"))
    source = "open('said', 'a').write(ask(user(sys.argv[1]))['content'])\nsys.exit('one' in sys.argv[1])"
    parts = {"instruction": None, "solution": None, "test": None, "toml": toml, "files": files}
    score, rollout = on_task(tmp_path, command(tmp_path, source, "{prompt}"), **parts)
    assert [call.prompt.strip() for call in model.calls] == ["Say one", "Say two", "Say three"]
    assert (score, rollout.model_calls) == (pytest.approx(2 / 3), 3)


def test_a_sandboxed_command_reaches_its_tools_and_finds_no_key_in_any_process(tmp_path, model, setenv):
    need_bubblewrap()
    setenv(OURS="ours-0123456789")
    Endpoint.objects.filter(name="agent").update(api_key_env="OURS")
    source = """
import glob
call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "look", "arguments": {}}}
headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
request = urllib.request.Request(os.environ["EVALHUB_MCP_URL"], json.dumps(call).encode(), headers)
seen = b""
for path in glob.glob("/proc/*/environ") + glob.glob("/proc/*/cmdline"):
    try: seen += open(path, "rb").read()
    except OSError: pass
ask(user(str([b"OPENAI_API_KEY=" in seen, b"-0123456789" in seen])))
print(json.load(urllib.request.urlopen(request))["result"]["content"][0]["text"])
"""
    row = {"input": "Look.", "target": "a cat", "tools": [{"name": "look", "result": "a cat"}]}
    _, summary = run_of(command(tmp_path, source), [row], sandbox="bubblewrap")
    assert (summary["score"]["mean"], summary["tool_calls"], model.calls[0].prompt) == (1, 1, "[True, False]")


def test_the_stored_input_of_a_growing_message_is_whole(tmp_path, model):
    source = "text = sys.stdin.read()\nfor n in range(5): text += f' {n} ' * 400 + ask(user(text))['content']\nprint(1)"
    run_of(command(tmp_path, source))
    inputs = [model_input(call)[0].content for call in Event.objects.filter(kind="model_call").order_by("seq")]
    assert inputs == [call.prompt for call in model.calls]
    assert max(len(each.body) for each in Event.objects.all()) < len(inputs[-1]) / 2
