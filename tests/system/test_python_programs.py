"""The Python API in users' own programs: scripts that are interrupted, a Django project, a notebook and a server."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import urllib.request
from contextlib import closing

import pytest

import evalhub
from evalhub.operations.functions import ExchangeCalls
from evalhub.operations.runs import StartRun
from tests.support.needs import ROOT, eventually
from tests.support.python_api import as_openai, examples_in, start_script
from tests.support.scripted import sums

ECHO = 'evalhub.run([{"input": "7", "target": 7}], agent=lambda task: task.prompt)'
UNNAMED_LIBRARIES = "aiohttp anthropic huggingface_hub IPython mcp mcp_types openai peft redis torch transformers trl"


def brief(output):
    return len(output) < 200


def test_importing_it_loads_nothing_else():
    code = "import sys; before = set(sys.modules); import evalhub; print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names] == ["evalhub"]


def test_a_django_project_with_its_own_runs_and_rubrics_is_left_alone(hub, model):
    (hub.folder / "runs").mkdir()
    for name in ("runs/__init__.py", "rubrics.py", "frontend.py"):
        (hub.folder / name).write_text("OWN = True")
    (hub.folder / "site_settings.py").write_text("SECRET_KEY = 'own'\nINSTALLED_APPS = ['runs']")
    hub.environment |= {"DJANGO_SETTINGS_MODULE": "site_settings", "PYTHONPATH": str(hub.folder)}
    hub.environment |= {"DATABASE_URL": f"sqlite:///{hub.folder}/site.db", "REDIS_URL": "redis+socket:///none"}
    hub.environment |= {"HTTP_PROXY": model.url, "http_proxy": model.url, "NO_PROXY": "", "no_proxy": ""}
    code = f"""
        import logging, os, signal
        import django, evalhub, rubrics, runs
        from django.conf import settings

        django.setup()
        logging.basicConfig(level=logging.INFO)
        state = lambda: (dict(os.environ), list(logging.root.handlers), signal.getsignal(signal.SIGINT))
        before = state()
        print({ECHO}.score.mean, state() == before, settings.SECRET_KEY, runs.OWN, rubrics.OWN)
    """
    output, messages = hub.finish(start_script(hub, code))
    assert output == "1.0 True own True True\n"
    assert messages.splitlines()[0] == "Run 1: 1 rollout of rows on agent/python:lambda"
    assert "HTTP Request" not in messages
    assert (model.calls, (hub.folder / "site.db").exists()) == ([], False)


def test_another_programs_database_is_refused_untouched(hub, monkeypatch):
    with closing(sqlite3.connect(path := hub.folder / "shop.db")) as database:
        database.execute("CREATE TABLE orders (id)")
    before = path.read_bytes(), path.stat().st_mode
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{path}")
    with pytest.raises(evalhub.InputError, match="another program's database"):
        evalhub.get(1)
    assert (path.read_bytes(), path.stat().st_mode) == before


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_script_that_is_stopped_leaves_a_run_that_another_resumes(hub, model, how):
    model.hold_after(3)
    start = "import sys, evalhub\ndef brief(output): return True\n"
    keywords = f"model='openai-compatible/m', base_url='{model.url}', concurrency=1"
    script = start_script(hub, f"{start}evalhub.run({sums(8)}, graders=['answer', brief], {keywords})")
    eventually(lambda: len(model.calls) >= 4 or script.poll() is not None)
    assert script.poll() is None, script.stderr.read()
    os.killpg(script.pid, how)
    if how == signal.SIGINT:
        eventually(lambda: hub.json("show", 1)["status"] == "paused")
        model.released.set()
    messages = script.communicate(timeout=120)[1]  # its child shares this pipe, so that has ended too
    model.released.set()
    if how == signal.SIGINT:
        assert "To carry on: evalhub.get(1).resume(graders=[brief])" in messages
        assert messages.endswith("KeyboardInterrupt\n")
    summary = hub.json("show", 1)
    assert (summary["status"], summary["reason"], summary["errors"]) == ("paused", "It was interrupted.", 0)
    assert "evalhub.get(1).resume(graders=...)" in hub.text("resume", 1, status=2)[1]

    ours = "{'django', 'runs', 'rubrics', 'frontend', 'pandas'} & sys.modules.keys()"
    resuming = (
        f"{start}run = evalhub.get(1).resume(graders=[brief])\nprint(run.scored, run.scores['brief'].mean, {ours})"
    )
    assert hub.finish(start_script(hub, resuming))[0] == "8 1.0 set()\n"
    assert len(model.calls) == (8 if how == signal.SIGINT else 9)  # a kill loses the call that was in flight


def test_a_researchers_functions_run_here_and_their_results_are_on_the_server(hub, model, monkeypatch):
    hub.environment["EVALHUB_LEASE_SECONDS"] = "4"
    link = hub.serve("--no-demo")[1]
    tokens = {}
    for name in ("ada", "ben"):
        hub.json("user", "add", name, "--role", "researcher")
        tokens[name] = hub.api("tokens/", {"name": name, "user": name})["token"]
    ada, ben = (evalhub.Client(hub.url, token=token) for token in tokens.values())

    def process() -> int:
        return os.getpid()

    def agent(task):
        return task.call("process")

    rows = [{"input": "Who?", "target": os.getpid()}]
    run = ada.run(rows, agent=agent, tools=[process], graders=["answer", brief])
    assert (run.url, run.score.mean) == (f"{hub.url}/runs/1/", 1)
    assert hub.api("runs/1/")["scores"]["brief"]["mean"] == 1
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
    for page in (link, run.url, f"{hub.url}/rollouts/1/", f"{run.url}audit/"):
        browser.open(page).close()
    with pytest.raises(evalhub.InputError, match="only the local command line"):
        ada.run(rows, agent=agent, tools=__file__)

    # Nobody serves this run's calls, as when its client has crashed.
    abandoned = ada.call(StartRun(suite="rows", agent="python:agent", tools="python:process")).id
    exchange = ExchangeCalls(run=abandoned, session="ben", functions=["agent", "process"])
    eventually(lambda: ben.call(exchange).new or ada.get(abandoned).status == "paused")
    paused = ada.get(abandoned)
    assert (paused.status, paused.errors) == ("paused", 0)
    assert "is not answering. Resume the run from Python" in paused.reason
    with pytest.raises(evalhub.InputError, match="only the user who gave them"):
        ben.get(abandoned).resume(agent=agent, tools=[process])
    monkeypatch.setenv("EVALHUB_SERVER", hub.url)
    monkeypatch.setenv("EVALHUB_TOKEN", tokens["ada"])
    assert evalhub.get(abandoned).resume(agent=agent, tools=[process]).score.mean == 1

    # With no function to lose, Ctrl-C stops only the waiting.
    hub.json("model", "add", "stored", "openai-compatible/m", "--base-url", model.url)

    def interrupting(call):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        model.released.wait()
        return "101"

    model.script = interrupting
    with pytest.raises(KeyboardInterrupt):
        evalhub.run(sums(1), model="stored")
    assert evalhub.get(3).status == "running"


def test_celerys_workers_call_functions_too(cluster, model):
    cluster.text("list")
    cluster.start("worker")
    code = f"""
        import evalhub

        def add(a: int) -> int:
            return a + 100

        agent = lambda task: task.call("add", a=task.prompt.split()[2])
        run = evalhub.run({sums(20)}, agent=agent, tools=[add], graders=["answer", lambda output: int(output)])
        print(run.score.mean, run.scores["lambda"].mean)
    """
    assert cluster.finish(start_script(cluster, code))[0] == "1.0 110.5\n"
    assert cluster.json("show", 1)["scored"] == 20


def test_the_example_runs_in_a_jupyter_kernel_whose_stop_button_pauses_a_run(hub, model):
    from jupyter_client.manager import start_new_kernel

    manager, kernel = start_new_kernel(cwd=hub.folder, env=hub.environment | as_openai(model), startup_timeout=120)

    def cell(code, then=lambda: None):
        outputs = []

        def collect(message):
            outputs.append(message["content"])
            if "Run 3:" in message["content"].get("text", ""):
                then()

        reply = kernel.execute_interactive(code, output_hook=collect, timeout=120)["content"]
        return reply.get("ename"), json.dumps(outputs)

    try:
        error, shown = cell(examples_in("README.md")[0] + "run")
        assert error is None, shown
        assert all(part in shown for part in ("<progress", "32 of 32 rollouts finished", "<table", "75.0%"))
        awaited = cell("async def ok(task=None): return 1\n(await evalhub.arun(rows, agent=ok, grader=ok)).score")
        assert "mean=1.0" in awaited[1]
        slow = "import time\ndef agent(task): time.sleep(pause); return 101\npause = 1\n"
        stopped = cell(f"{slow}evalhub.run(rows, agent=agent, samples=20, concurrency=1)", manager.interrupt_kernel)
        assert (stopped[0], "evalhub.get(3).resume(agent=agent)" in stopped[1]) == ("KeyboardInterrupt", True)
        resumed = cell("pause = 0\nrun = evalhub.get(3).resume(agent=agent, concurrency=64)\nrun.scored, run.errors")
        assert "(160, 0)" in resumed[1]
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_type_checker_knows_the_keywords_and_the_results(tmp_path):
    (tmp_path / "script.py").write_text(
        examples_in("README.md")[0]
        + "evalhub.Client().run('a.csv', model='m', price=(2, 0.5, 8), judge=['a'], stop='.').grade(graders=[brief])\n"
        + "evalhub.run(rows, model='m', temprature=1)\n"
        + "evalhub.run(rows, model='m', max_steps='many')\n"
        + "cost: str = evalhub.get(1).resume(budget=2).cost_usd\n"
    )
    # Most of the time would go on the types of libraries that EvalHub's own signatures do not name.
    skipped = ",".join(f"{name}.*" for name in UNNAMED_LIBRARIES.split())
    (tmp_path / "mypy.ini").write_text(f"[mypy]\n[mypy-{skipped}]\nfollow_imports = skip\n")
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "script.py"]
    found = subprocess.run(command, cwd=tmp_path, env=os.environ | {"MYPYPATH": ROOT}, capture_output=True, text=True)
    errors = [line for line in found.stdout.splitlines() if ": error:" in line]
    assert [line.rpartition(" ")[2] for line in errors] == ["[call-arg]", "[arg-type]", "[assignment]"], found.stdout
