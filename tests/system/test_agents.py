"""Outside agents, the user's own tools and graders, and worlds in the browser."""

import asyncio
import json
import shlex
import sys

from mcp import Client, StdioServerParameters
from playwright.sync_api import expect

from tests.support.browser import serious_violations
from tests.support.needs import eventually, small_model
from tests.support.worlds import SAY, TIMED, TIMED_STEPS, deleting, over_http, scenario

PYTHON = shlex.quote(sys.executable)
TWO_TURNS = scenario(deleting("c1"), {"say": "Done.", "mentions": []}, {"user": "And Chen."}, deleting("c2"))


def write(hub, name, text):
    (hub.folder / name).write_text(text)
    return name


def over_stdio(hub, *arguments):
    return Client(
        StdioServerParameters(command=str(hub.program), args=["mcp", *arguments], env=hub.environment, cwd=hub.folder)
    )


async def complete(client):
    async with client:
        assert {"get_task", SAY} <= {tool.name for tool in (await client.list_tools()).tools}
        assert "Tidy my contacts." in (await client.call_tool("get_task")).content[0].text
        assert (await client.call_tool("Contacts__delete_contact", {"contact_id": "nobody"})).is_error
        for step in TIMED_STEPS[:3]:
            assert not (await client.call_tool(*step)).is_error
        assert "over" in (await client.call_tool(SAY, {"content": "Done."})).content[0].text
        assert (await client.call_tool(*TIMED_STEPS[0])).is_error


async def test_the_official_mcp_client_completes_a_scenario_over_stdio_and_http(hub):
    suite = hub.suite([TWO_TURNS | {"id": "a"}, TIMED | {"id": "b"}])
    await complete(over_stdio(hub, suite, "--id", "b"))
    server = hub.start("mcp", suite, "--id", "b", "--port", 0, "--json")
    await complete(Client((await asyncio.to_thread(server.stderr.readline)).removeprefix("Connect: ").strip()))
    assert json.loads(hub.finish(server)[0])["score"]["mean"] == 1
    both = [("agent/mcp-client", 1)] * 2
    assert eventually(lambda: [(run["model"], run["score"]["mean"]) for run in hub.json("list")["runs"]] == both)
    assert "Choose one of the 2 scenarios" in hub.text("mcp", suite, status=2)[1]


async def test_a_client_that_leaves_early_is_graded_and_one_that_calls_nothing_is_not_stored(hub):
    async with over_stdio(hub, hub.suite([TIMED])) as client:
        await client.call_tool(*TIMED_STEPS[0])
    async with over_stdio(hub, hub.suite([TIMED])) as client:
        await client.list_tools()
    assert eventually(lambda: [run["mistakes"] for run in hub.json("list")["runs"]] == [{"missing": 1}])


AGENTS = """
import asyncio, os, sys, time

def contact(prompt):
    return {"contact_id": "c2" if "Chen" in prompt else "c1"}

def plain(task):
    if "crash" in task.prompt:
        raise KeyError("oops")
    if "hang" in task.prompt:
        time.sleep(600)
    task.call("Contacts__delete_contact", **contact(task.prompt))
    return "Done."

async def by_mcp(prompt):
    from mcp import Client
    async with Client(os.environ["EVALHUB_MCP_URL"]) as client:
        await client.call_tool("Contacts__delete_contact", contact(prompt))

if __name__ == "__main__":
    asyncio.run(by_mcp(sys.stdin.read()))
    print("Done.")
"""


def test_the_users_own_agent_is_a_function_or_a_command(hub):
    write(hub, "agents.py", AGENTS)
    rows = [TWO_TURNS, *(scenario(deleting("c1"), task=task) for task in ("crash", "hang"))]
    summary = hub.json("run", hub.suite(rows), "--agent", "agents.py:plain", "--timeout", 5)
    assert [(each["status"], each["score"]) for each in hub.export(summary["id"])] == [
        ("completed", 1),
        ("error", None),
        ("completed", 0),
    ]
    assert (summary["model"], summary["cost_usd"], summary["tokens"]["total"]) == ("agent/agents.py:plain", None, None)
    assert "KeyError('oops')" in " ".join(summary["warnings"])
    assert hub.json("run", hub.suite([TWO_TURNS]), "--agent", f"{PYTHON} agents.py")["score"]["mean"] == 1
    assert "no function" in hub.text("run", "starter", "--agent", "agents.py:other", status=2)[1]
    assert "--helper-model" in hub.text("run", "worlds", "--agent", "agents.py:plain", status=2)[1]


GRADER = """
import json, os, subprocess, sys
answer, rollout = sys.stdin.read(), json.load(open(os.environ["EVALHUB_ROLLOUT"]))
if rollout["id"] == "slow":
    subprocess.run([sys.executable, "-c", "import time; time.sleep(600)"])
if rollout["id"] == "half":
    print(json.dumps({"score": 0.5, "reason": "Half."}))
sys.exit(answer != rollout["target"])
"""


def test_a_command_grades_under_a_time_limit_and_no_text_reaches_a_shell(hub):
    hostile = "$(touch planted); 'x' é"
    rows = [{"id": id_, "input": hostile + id_, "target": hostile + id_} for id_ in ("right", "half", "slow")]
    suite = hub.suite([*rows, {"id": "wrong", "input": "a", "target": "b"}])
    grading = ("--grader", "command", "--grader-option", f"run={PYTHON} {write(hub, 'grade.py', GRADER)}")
    summary = hub.json("run", suite, "--agent", "cat", *grading, "--grader-option", "timeout=4")
    assert [each["score"] for each in hub.export(summary["id"])] == [1, 0.5, 0, 0]
    assert (summary["mistakes"], (hub.folder / "planted").exists()) == ({"command_failed": 1, "timeout": 1}, False)


def test_python_functions_and_an_mcp_server_are_tools(hub, model):
    tools = write(hub, "tools.py", 'def halve(number: int) -> float:\n    """Halves."""\n    return 1 / (2 / number)\n')
    server = "from mcp.server import MCPServer\nserver = MCPServer('s')\n@server.tool()\ndef shout(text: str) -> str:\n"
    write(hub, "server.py", f"{server}    return text.upper()\nserver.run()\n")
    model.script = over_http(
        [("halve", {"number": "8"}), ("halve", {"number": 0}), ("shout", {"text": "hi"}), ("shout", {}), "101"]
    )
    assert (
        hub.json(*hub.run_on(model, 1, "--tools", tools, "--mcp-server", f"{PYTHON} server.py"))["score"]["mean"] == 1
    )
    last = model.calls[-1].body
    assert [tool["function"]["name"] for tool in last["tools"]] == ["halve", "shout"]
    results = [message["content"] for message in last["messages"] if message["role"] == "tool"]
    assert (results[:3], results[3][:6]) == (["4.0", "Error: ZeroDivisionError: division by zero", "HI"], "Error:")
    assert "cannot be used" in hub.json(*hub.run_on(model, 1, "--mcp-server", "false"), status=3)["reason"]


def test_check_lists_every_fault_and_python_scenarios_become_a_file(hub):
    (hub.folder / "worlds").mkdir()
    hub.suite([scenario(deleting("c9")), scenario(deleting("c1", id="a", after="a")), TIMED], "worlds/a.jsonl")
    write(hub, "worlds/b.json", "{")
    found = hub.json("check", "worlds/", status=2)
    assert (found["scenarios"], [each["id"] for each in found["problems"]]) == (3, ["1", "2", None])
    story = "from evalhub.engine.worlds.story import Story\nstory = Story('Hi')\n"
    story += "story.say('Hello')\nrows = [story.row('a')]\n"
    write(hub, "story.json", hub.text("suite", "write", write(hub, "story.py", story))[0])
    assert hub.json("check", "story.json", "story.py", "words") == {"scenarios": 52, "problems": []}


def test_a_real_local_model_plays_a_world(hub):
    flags = ("--model", f"local/{small_model()}", "--max-tokens", 24, "--max-steps", 2)
    summary = hub.json(
        "run", hub.suite([scenario(deleting("c1"), apps={"Contacts": TIMED["world"]["apps"]["Contacts"]})]), *flags
    )
    assert (summary["scored"], summary["errors"]) == (1, 0)
    [call, *_] = hub.json("events", 1, "--kind", "model_call")["events"]
    assert call["sim_duration_s"] == round(call["duration_s"], 6) > 0


def test_the_timeline_shows_why_a_slow_agent_fails_and_a_fork_mends_it(hub, model, page):
    model.script = over_http(TIMED_STEPS)
    assert [hub.json(*hub.run_on(model, [TIMED], "--latency", seconds))["score"]["mean"] for seconds in (1, 30)] == [
        1,
        0,
    ]
    page.goto(hub.serve("--no-demo")[1])
    page.goto(f"{hub.url}/rollouts/2/")
    page.wait_for_selector("#timeline[data-drawn]")
    expect(page.get_by_role("button", name="Simulated clock")).to_have_attribute("aria-pressed", "true")
    lane, lanes = page.locator(".names li", has_text="oracle").bounding_box(), page.locator(".lanes").bounding_box()
    page.mouse.move(lanes["x"] + lanes["width"] * 0.65, lane["y"] + 8)
    expect(page.locator(".tip")).to_contain_text("35 s late")
    page.mouse.click(lanes["x"] + lanes["width"] * 0.65, lane["y"] + 8)
    expect(page.locator("#detail .change")).to_contain_text("Contacts / contacts / c2")
    violations = serious_violations(page)

    page.keyboard.press("g")
    expect(page.locator(".node.fail")).to_contain_text("too late at 210 s")
    expect(page.locator(".change")).to_have_count(4)  # two contacts, and two messages
    violations += serious_violations(page)

    page.goto(f"{hub.url}/rollouts/2/?event=3")
    page.get_by_role("link", name="Fork from here").click()
    violations += serious_violations(page)
    page.get_by_label("Text").fill("Tidy my contacts, and allow for your own slowness.")
    model.script = over_http([TIMED_STEPS[0], (TIMED_STEPS[1][0], {"timeout": 60}), *TIMED_STEPS[2:]])
    page.get_by_role("button", name="Fork").click()
    expect(page.locator("#head .outcome.pass").first).to_be_visible()
    page.get_by_role("link", name="Diff with the original").click()
    expect(page.locator(".diff")).to_contain_text("slowness")
    assert violations == []
    assert eventually(lambda: hub.json("world", 3)["events"][2]["status"]) == "matched"


def test_what_an_agent_prints_stays_out_of_the_json_and_its_exit_is_its_own_error(hub):
    (hub.folder / "loud.py").write_text(
        "print('loading')\nasync def agent(task):\n    print('thinking')\n"
        "    if '1 +' in task.prompt:\n        raise SystemExit(4)\n    return '102'\n"
    )
    summary = hub.json("run", hub.suite(2), "--agent", "loud.py:agent")
    assert (summary["status"], summary["errors"], summary["score"]["mean"]) == ("completed", 1, 1)
