import json
import signal
import subprocess
import sys

import pytest

from tests.support.needs import eventually
from tests.support.scripted import error, verdict

SUMMARY_KEYS = {
    *("id", "name", "status", "model", "url", "grading", "scenarios", "rollouts", "finished", "scored", "errors"),
    *("grading_errors", "score", "pass_at_k", "pass_all_k", "tokens", "cost_usd", "judge_cost_usd", "tool_calls"),
    "warnings",
}


def test_run_show_list_grade_and_export(hub, model, judge):
    summary = hub.json(*hub.run_on(model, 8, "--limit", 4, "--name", "[bold]\x1b[2Jnightly", "--price", "2,0.5,8"))
    assert summary.keys() >= SUMMARY_KEYS
    assert (summary["score"]["mean"], summary["cost_usd"], summary["url"]) == (0.75, 0.00176, "/runs/1/")
    assert hub.json("show", 1) == hub.json("list")["runs"][0] == summary
    table = hub.text("show", 1)[0]
    assert all(text in table for text in ("75.0%", "30.1% to 95.4%", "[bold]"))
    assert "\x1b" not in table

    judge.replies(verdict("partial"))
    (hub.folder / "kind.yaml").write_text("- It is kind.\n")
    flags = ("--rubric", "kind.yaml", "--judge", "openai-compatible/j", "--judge-base-url", judge.url)
    assert hub.json("grade", 1, *flags)["score"]["mean"] == 0.5
    assert hub.json("show", 1, "--grading", summary["grading"])["score"]["mean"] == 0.75
    assert [(line["scenario"], line["score"]) for line in hub.export(1)] == [(f"s{n}", 0.5) for n in (1, 2, 3, 4)]
    assert hub.json("export", 1, "--format", "csv", "--output", "out.csv") == {"output": "out.csv"}
    assert len((hub.folder / "out.csv").read_text().splitlines()) == 5
    assert len(model.calls) == 4


def test_stored_suites_and_models_are_run_by_name(hub, model):
    assert hub.json("suite", "preview", hub.suite(4))["grader"] == "answer"
    hub.json("suite", "add", "suite.jsonl", "--name", "sums")
    hub.json("model", "add", "mine", "openai-compatible/scripted", "--base-url", model.url, "--price", "1000,0,1000")
    assert hub.json("run", "sums", "--model", "mine", "--budget", 0.2, status=3)["status"] == "paused"
    assert hub.json("resume", 1, "--budget", 1)["scored"] == 4


def test_bad_input_exits_with_2_names_the_cause_and_stores_nothing(hub, model):
    bad_row = hub.run_on(model, [{"input": "a", "target": "1"}, {"input": "b"}], "--grader", "numeric")
    for arguments, cause in [
        (bad_row, 'suite.jsonl, line 2: "target" is empty'),
        (["run", "missing.csv", "--model", "openai/gpt-5"], "no file or stored suite"),
        (["run", "starter", "--model", "openai/gpt-5"], "OPENAI_API_KEY is not set"),
        (["run", "starter"], "--model"),
        (["show", 7], "no run 7"),
    ]:
        output, messages = hub.text(*arguments, "--json", status=2)
        assert cause in messages
        assert cause in json.loads(output)["error"]["message"]
    assert (hub.json("list"), hub.json("suite", "list"), model.calls) == ({"runs": []}, {"suites": []}, [])


def test_a_refused_key_exits_with_3_and_is_written_nowhere(hub, model):
    hub.environment["MY_KEY"] = "sk-planted-123"
    model.replies(error(401, "Incorrect key sk-planted-123"))
    printed = hub.text(*hub.run_on(model, 50, "--api-key-env", "MY_KEY"), status=3)
    assert "refused the key" in printed[1]
    assert "planted" not in str(printed)
    assert not any(b"planted" in path.read_bytes() for path in (hub.folder / "home").glob("*.*"))


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 3), (signal.SIGKILL, -signal.SIGKILL)])
def test_an_interrupted_run_loses_nothing_and_is_resumed_without_waiting_for_its_lease(hub, model, number, status):
    hub.environment["EVALHUB_LEASE_SECONDS"] = "100000"
    model.hold_after(5)
    process = hub.start(*hub.run_on(model, 12, "--concurrency", 2))
    eventually(lambda: len(model.calls) == 7 and hub.json("show", 1)["finished"] == 5)
    process.send_signal(number)
    hub.finish(process, status)
    assert (hub.json("show", 1)["status"], hub.json("show", 1)["finished"]) == ("paused", 5)
    model.released.set()
    summary = hub.json("resume", 1)
    assert (summary["scored"], summary["tokens"]["total"], summary["score"]["mean"]) == (12, 1200, 0.75)
    assert len(model.calls) == 12 + 2


def test_cancel_from_another_terminal_ends_the_waiting_command(hub, model):
    model.hold_after(0)
    process = hub.start(*hub.run_on(model, 3, "--json"))
    eventually(lambda: model.calls)
    assert hub.json("cancel", 1)["status"] == "cancelled"
    assert json.loads(hub.finish(process, 3)[0])["status"] == "cancelled"


@pytest.mark.new_home
def test_a_server_leaves_a_commands_run_alone_and_all_share_one_new_database(hub, model):
    hub.environment["MY_KEY"] = "only-the-commands"
    arguments = hub.run_on(model, 200, "--api-key-env", "MY_KEY", "--json")
    commands = [hub.start(*arguments) for _ in range(2)]
    del hub.environment["MY_KEY"]
    server, _ = hub.serve("--no-demo")
    assert [json.loads(hub.finish(command)[0])["scored"] for command in commands] == [200, 200]
    assert [run["status"] for run in hub.api("runs/")["results"]] == ["completed"] * 2
    server.terminate()
    hub.finish(server)


def test_a_killed_server_carries_on_when_it_is_started_again(hub, model):
    hub.environment["EVALHUB_LEASE_SECONDS"] = "100000"
    server, _ = hub.serve("--no-demo")
    hub.json("suite", "add", hub.suite(4))
    model.hold_after(2)
    hub.api("runs/", {"suite": "suite", "model": "openai-compatible/scripted", "base_url": model.url})
    eventually(lambda: hub.api("runs/1/")["finished"] == 2)
    server.kill()
    model.released.set()
    hub.serve("--no-demo")
    eventually(lambda: hub.api("runs/1/")["status"] == "completed")
    assert hub.api("runs/1/")["scored"] == 4


def test_an_empty_installation_does_not_replace_a_backup(hub):
    (hub.folder / "nightly").write_text("good")
    assert "is empty. Check EVALHUB_HOME" in hub.text("backup", "nightly", "--replace", status=2)[1]
    assert (hub.folder / "nightly").read_text() == "good"


def test_a_plugin_file_adds_a_grader(hub, model):
    (hub.folder / "short.py").write_text(
        "from evalhub.engine.grading.grader import Grader, Result, graders\n"
        "class Short(Grader):\n"
        "    async def grade(self, expected, transcript):\n"
        "        return Result(len(transcript.output) / 100)\n"
        "graders.register('short', Short)\n"
    )
    assert hub.json(*hub.run_on(model, 2, "--plugin", "short.py", "--grader", "short"))["score"]["mean"] == 0.1


def test_the_engine_and_the_command_load_no_heavy_package_until_it_is_used(hub):
    heavy = "{'torch', 'openai', 'anthropic', 'celery', 'scipy', 'sympy'}"
    imports = "import sys, evalhub.bootstrap as b; b.setup(); import evalhub.cli.starting, evalhub.cli.in_process"
    code = f"{imports}; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], env=hub.environment, text=True).strip() == "set()"


def test_a_system_file_that_is_one_code_fence_is_sent_as_written(hub, model):
    (hub.folder / "system.md").write_text(fence := "```json\n{}\n```")
    hub.json(*hub.run_on(model, 1, "--system-file", "system.md"))
    assert model.calls[0].body["messages"][0] == {"role": "system", "content": fence}
