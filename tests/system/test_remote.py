"""The command line against a server, as a CI job uses it."""

import json
from xml.etree import ElementTree

import pytest

from tests.support.hub import Hub
from tests.support.scripted import verdict
from tests.support.services import free_port
from tests.support.traces import FIXTURES, saved, scored_rows


@pytest.fixture
def ci(hub, tmp_path):
    """Another machine, with a token for `hub`."""
    hub.serve("--no-demo")
    machine = Hub(tmp_path / "ci", EVALHUB_SERVER=hub.url, EVALHUB_TOKEN=hub.token)
    yield machine
    machine.close()
    assert not list(machine.folder.rglob("*.sqlite3"))


def test_a_job_runs_a_suite_once_however_often_it_is_repeated_and_gates_it(hub, ci, model, judge):
    arguments = [*ci.run_on(model, 8), "--name", "nightly", "--idempotency-key", "build 7 é", "--price", "2,0.5,8"]
    summary = ci.json(*arguments)
    assert (ci.json(*arguments), hub.json("show", "nightly"), len(model.calls)) == (summary, summary, 8)
    ci.json("note", "add", 4, "One out.", "--event", 2, "--tag", "slip")
    readings = [("breakdown", 1), ("diff", 1, 4), ("export", 1, "--format", "csv", "--where", "outcome=failed")]
    readings += [("search", "105", "--note", "slip"), ("note", "list", "--run", "nightly"), ("events", 4, 2)]
    for reading in readings:
        assert ci.text(*reading)[0] == hub.text(*reading)[0] != ""

    ci.text("gate", "nightly", "--min-score", "80%", "--junit", "out/gate.xml", "--markdown", "gate.md", status=1)
    assert ElementTree.parse(ci.folder / "out/gate.xml").find("*/*/failure").text.startswith("The mean score, 75%,")
    assert f"[1]({hub.url}/runs/1/)" in (ci.folder / "gate.md").read_text()
    assert ci.json("gate", 1, "--baseline", "nightly")["outcome"] == "pass"

    judge.replies(verdict("met"))
    judging = ("--rubric", "clear-answer", "--judge", "openai-compatible/j", "--judge-base-url", judge.url)
    assert ci.json("grade", 1, *judging)["scored"] == 8
    compared = ("compare", 1, 1, "--grading", summary["grading"])
    assert ci.json(*compared) == hub.json(*compared)
    assert ci.json("resume", 1) == ci.json("wait", 1) == ci.json("cancel", 1) == ci.json("list")["runs"][0]


def test_folders_are_imported_and_bundles_come_back(hub, ci):
    rows = [{"example_id": 0, "prompt": "Q", "completion": "A", "reward": 1}]
    saved(ci.folder, rows, "logs/a/results.jsonl")
    saved(ci.folder, json.dumps({"env_id": "quiz", "model": "m"}), "logs/a/metadata.json")
    saved(ci.folder, "Notes", "logs/README")
    names = [run["name"] for run in ci.json("import", "logs", next(FIXTURES.glob("inspect/team-*")))["runs"]]
    assert names == ["quiz on m", "team on agent"]
    ci.text("export", 2, "--format", "bundle", "--output", "team.jsonl")
    assert [run["id"] for run in ci.json("import", "team.jsonl")["runs"]] == [2]
    assert "its format is not known" in ci.text("import", "logs/README", status=2)[1]
    ci.text("delete", 2, "--yes")
    assert len(hub.json("list")["runs"]) == 1


def test_stored_things_are_managed_as_they_are_locally(hub, ci):
    ci.json("model", "add", "mine", "openai-compatible/a", "--base-url", "http://127.0.0.1:1/v1", "--price", "1,,2")
    ci.json("model", "add", "mine", "openai-compatible/b", "--base-url", "http://127.0.0.1:1/v1")
    saved(ci.folder, "Question;Label\nOne?;1\n", "s.csv")
    ci.json("suite", "add", "s.csv", "--column", "target=Label")
    assert ci.json("suite", "preview", "s.csv", "--rows", 0)["rows"] == []
    saved(ci.folder, "criteria: [Kind]", "r.yaml")
    ci.json("rubric", "add", "r.yaml")
    assert ci.json("user", "add", "reader", "--role", "viewer")["sign_in"].startswith(f"{hub.url}/sign-in/")
    token = ci.json("token", "create", "dashboard", "--read-only")["token"]
    for noun in ("model", "suite", "rubric", "token"):
        assert ci.json(noun, "list") == hub.json(noun, "list")
    assert "This token is read-only" in ci.text("cache", "clear", "--token", token, status=2)[1]
    assert "There is no token" in ci.text("token", "revoke", " ", status=2)[1]
    ci.json("token", "revoke", "dashboard")
    assert "unknown or revoked" in ci.text("--token", token, "list", status=2)[1]
    assert ci.json("model", "remove", "mine") == {"removed": "mine"}


def test_a_server_that_is_away_or_a_missing_token_is_never_a_failed_gate(hub):
    gate = ("gate", 1, "--min-score", 1, "--server", f"http://127.0.0.1:{free_port()}")
    assert "needs a token" in hub.text(*gate, status=2)[1]
    assert "cannot be reached" in hub.text(*gate, "--token", "evh_x", status=2)[1]


def test_a_local_gate_exits_with_its_outcome(hub):
    for name, scores in (("base", [1, 0] * 10), ("same", [0, 1] * 10), ("worse", [0] * 20)):
        hub.json("import", saved(hub.folder, scored_rows(scores), f"{name}.jsonl"))
    for run, flags, status in (("same", (), 0), ("worse", (), 1), ("same", ("--max-drop", 0.05), 3)):
        assert hub.json("gate", run, "--baseline", "base", *flags, status=status)["reason"]
    assert "Difference" in hub.text("compare", "base", "worse")[0]


def test_a_sweep_runs_every_level_here_and_on_a_server(hub, ci, model):
    for machine in (hub, ci):
        levels = ("--reasoning-effort", "low", "--reasoning-effort", "high")
        runs = machine.json("sweep", *machine.run_on(model, 4, *levels)[1:])["runs"]
        assert [(run["name"], run["scored"]) for run in runs] == [
            (f"suite on scripted, effort {e}", 4) for e in levels[1::2]
        ]
    assert sorted(call.body["reasoning_effort"] for call in model.calls) == ["high"] * 8 + ["low"] * 8
    assert ci.text("leaderboard", 1, 4)[0] == hub.text("leaderboard", 1, 4)[0] != ""
