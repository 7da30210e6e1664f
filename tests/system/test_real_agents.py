"""Published agents, unchanged, finish a task through the proxy from inside a sandbox.

They are large, so they are not installed with the tests. Install mini-swe-agent and openai-agents in virtual
environments, and list those in EVALHUB_TEST_AGENTS, as in PATH.
"""

import json
import os
from pathlib import Path

import pytest

from tests.support.needs import ROOT, need_bubblewrap
from tests.support.python_api import examples_in
from tests.support.scripted import chat
from tests.support.tasks import write_task

COMMANDS = ["ls", "echo hello > answer.txt", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"]


def installed(package):
    for folder in map(Path, filter(None, os.environ.get("EVALHUB_TEST_AGENTS", "").split(os.pathsep))):
        if any(folder.glob(f"lib/python*/site-packages/{package}")):
            return folder / "bin"
    pytest.skip(f"needs a virtual environment with the package {package}, in EVALHUB_TEST_AGENTS")


def mini_swe_agent(folder):
    words = "-m openai/any -y --exit-immediately --cost-limit 0 -t {prompt}"
    assert f'--agent "mini {words}"' in (ROOT / "docs/proxy.md").read_text()
    return f"{installed('minisweagent')}/mini {words}"


def agents_sdk(folder):
    (folder / "agent.py").write_text(next(code for code in examples_in("docs/proxy.md") if "from agents" in code))
    return f"{installed('agents')}/python agent.py"


def solving(usages):
    """A model that runs `COMMANDS` and then stops. Its token counts, which go in `usages`, differ for each call."""

    def script(call):
        step = sum(message["role"] == "tool" for message in call.body["messages"])
        usages.append(usage := (len(json.dumps(call.body)) // 4, 20 + step))
        if step == len(COMMANDS):
            return chat("It is done.", usage=usage)
        function = {"name": "bash", "arguments": json.dumps({"command": COMMANDS[step]})}
        return chat(
            "Next.", "tool_calls", usage, tool_calls=[{"id": f"c{step}", "type": "function", "function": function}]
        )

    return script


@pytest.mark.parametrize("agent", [mini_swe_agent, agents_sdk])
def test_it_finishes_a_task_and_its_tokens_are_the_servers_own(agent, hub, model):
    need_bubblewrap()
    model.script = solving(usages := [])
    write_task(hub.folder / "hello")
    flags = ["--model", "openai-compatible/scripted", "--base-url", model.url, "--sandbox", "bubblewrap"]
    summary = hub.json("run", "hello", "--agent", agent(hub.folder), *flags)
    assert (summary["score"]["mean"], summary["model_calls"], summary["tool_calls"]) == (1, len(usages), 3)
    assert [summary["tokens"][name] for name in ("input", "output")] == list(map(sum, zip(*usages, strict=True)))
