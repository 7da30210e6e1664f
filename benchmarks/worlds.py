"""Scenarios a second with an instant scripted agent: `evalhub run` beside ARE's own runner, on the same files.

    python -m benchmarks.worlds [--scenarios 60] [--concurrency 16] [--repeats 2] [--peer FOLDER]

Both are whole processes that call one server on loopback in the ReAct protocol, verify every scenario, and store its
trace. ARE is installed from PyPI, unless --peer names the bin folder of an environment that has it.
"""

import json
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks.processes import environment_for, install_peer, measure, median_and_range, parser_for, scratch_folder

PEER = "meta-agents-research-environments==1.2.0"
TARGET = 20
Call = tuple[str, str, dict[str, Any]]
MAIL: Call = ("Emails", "send_email", {"recipients": ["p1@example.com"], "subject": "Hello", "content": "Hello."})
LOOK: Call = ("Contacts", "get_contacts", {})
WAIT: Call = ("SystemApp", "wait_for_notification", {"timeout": 120})
DELETE: Call = ("Contacts", "delete_contact", {"contact_id": "c2"})
DONE: Call = ("AgentUserInterface", "send_message_to_user", {"content": "Done."})
CALLS_BY_TASK = {"errand-chain": [LOOK, MAIL, DELETE, DONE], "errand-timed": [LOOK, MAIL, WAIT, DELETE, DONE]}


def event(id_: str, kind: str, call: Call, after: list[str], delay: float) -> dict[str, Any]:
    app, function, args = call
    typed = [
        {
            "name": name,
            "value": value if isinstance(value, str) else json.dumps(value),
            "value_type": type(value).__name__,
        }
        for name, value in args.items()
    ]
    action = {"action_id": id_, "app": app, "function": function, "operation_type": None, "args": typed}
    about = {"class_name": "Event" if kind == "USER" else "OracleEvent", "event_type": kind, "event_id": id_}
    return about | {"dependencies": after, "event_time": None, "event_relative_time": delay, "action": action}


def scenario(number: int) -> dict[str, Any]:
    task = list(CALLS_BY_TASK)[number % len(CALLS_BY_TASK)]
    events = [event("0", "USER", ("AgentUserInterface", "send_message_to_agent", {"content": task}), [], 0)]
    for step, call in enumerate((MAIL, DELETE, DONE), 1):
        events.append(
            event(str(step), "AGENT", call, [str(step - 1)], 120 if call is DELETE and "timed" in task else 1)
        )
    cards = {
        f"c{n}": {"contact_id": f"c{n}", "first_name": f"P{n}", "last_name": f"Of{number}", "is_user": n == 0}
        | {"email": f"p{n}@example.com", "age": 30, "gender": "Unknown", "status": "Unknown"}
        for n in range(20)
    }
    folders: dict[str, Any] = {
        name: {"folder_name": name, "emails": []} for name in ("INBOX", "SENT", "DRAFT", "TRASH")
    }
    apps = [
        ("AgentUserInterface", "AgentUserInterface", {"messages": []}),
        ("Contacts", "Contacts", {"view_limit": 10, "contacts": cards}),
        ("Emails", "EmailClientV2", {"user_email": "p0@example.com", "view_limit": 5, "folders": folders}),
    ]
    return {
        "version": "are_simulation_v1",
        "metadata": {"definition": {"scenario_id": f"s{number}", "start_time": 1_728_975_600.0, "tags": ["Execution"]}},
        "apps": [dict(zip(("name", "class_name", "app_state"), app, strict=True)) for app in apps],
        "events": events,
    }


class ScriptedAgent(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        steps = next(steps for task, steps in CALLS_BY_TASK.items() if task in str(messages[1:]))
        app, function, args = steps[min(sum(each["role"] == "assistant" for each in messages), len(steps) - 1)]
        action = json.dumps({"action": f"{app}__{function}", "action_input": args})
        choice = {
            "index": 0,
            "finish_reason": "stop",
            "message": {"role": "assistant", "content": f"Thought: On.\nAction:\n{action}"},
        }
        body = json.dumps(
            {"id": "1", "object": "chat.completion", "created": 0, "model": "s", "choices": [choice]}
        ).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def ours(files: Path, url: str, concurrency: int, home: Path) -> tuple[float, int]:
    """The seconds that `evalhub run` takes on the scenarios, and how many pass."""
    run = ["evalhub", "run", str(files), "--model", "openai-compatible/scripted", "--base-url", url, "--json"]
    measured = measure([*run, "--protocol", "react", "--concurrency", str(concurrency)], environment_for(home))
    summary = json.loads(measured.output)
    return measured.wall, round(summary["score"]["mean"] * summary["scored"])


def theirs(files: Path, url: str, concurrency: int, home: Path, peer: Path, executor: str) -> tuple[float, int]:
    run = [str(peer / "are-benchmark"), "run", "--dataset", str(files.parent), "--agent", "default", "--num_runs", "1"]
    run += ["--max_concurrent_scenarios", str(concurrency), "--executor_type", executor, "--output_dir", str(home)]
    run += ["--config", files.name]
    for role in ("", "judge_"):
        run += [f"--{role}model", "openai/scripted", f"--{role}provider", "local", f"--{role}endpoint", url]
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "HF_HUB_OFFLINE": "1", "OPENAI_API_KEY": "none"}
    began = time.perf_counter()
    ended = subprocess.run(
        [*run, "--log-level", "ERROR"], env=environment_for(home) | offline, capture_output=True, text=True
    )
    seconds = time.perf_counter() - began
    if not (results := home / "output.jsonl").exists():
        sys.exit(f"ARE failed:\n{ended.stdout[-2000:]}{ended.stderr[-2000:]}")
    return seconds, sum(json.loads(line)["score"] == 1 for line in results.read_text().splitlines())


def main() -> None:
    parser = parser_for(__doc__, scenarios=60, concurrency=16, repeats=2)
    parser.add_argument("--executor", choices=["thread", "process"], default="thread", help="ARE's.")
    parser.add_argument("--peer", type=Path)
    options = parser.parse_args()
    ThreadingHTTPServer.request_queue_size = 256
    with scratch_folder() as folder, ThreadingHTTPServer(("127.0.0.1", 0), ScriptedAgent) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, ratios = f"http://127.0.0.1:{server.server_port}/v1", []
        peer = options.peer or install_peer(folder, PEER)
        (files := folder / "scenarios" / "execution").mkdir(parents=True)
        for number in range(options.scenarios):
            (files / f"s{number}.json").write_text(json.dumps(scenario(number)))
        for repeat in range(options.repeats):
            sides = {
                "ARE": theirs(files, url, options.concurrency, folder / f"are-{repeat}", peer, options.executor),
                "EvalHub": ours(files, url, options.concurrency, folder / f"home-{repeat}"),
            }
            for side, (seconds, passed) in sides.items():
                print(f"{side:8} {options.scenarios / seconds:6.2f} a second, {passed} of {options.scenarios} passed")
            ratios.append(sides["ARE"][0] / sides["EvalHub"][0])
        server.shutdown()
    print("Ratio:", median_and_range(ratios, 1, f" over {len(ratios)} pairs; the target is {TARGET}"))


if __name__ == "__main__":
    main()
