"""The suite that the runner's benchmarks give the scripted model, and checks that all of it was done."""

import json
import sys
from pathlib import Path

import httpx2

LOOK_UP = {
    "name": "look_up",
    "description": "Read a page of the tables.",
    "parameters": {"type": "object", "properties": {"page": {"type": "integer"}}, "required": ["page"]},
    "result": "Nothing on this page helps.",
}


def write_suite(path: Path, rows: int, with_tool: bool = False) -> Path:
    with path.open("w") as file:
        for n in range(rows):
            row = {"input": f"What is {n + 4} - {n}?", "target": "4"}
            print(json.dumps(row | {"tools": [LOOK_UP]} if with_tool else row), file=file)
    return path


def run_command(suite: Path | str, url: str, connections: int) -> list[str]:
    model = ["--model", "openai-compatible/scripted", "--base-url", url, "--price", "1,1,1"]
    return ["evalhub", "run", str(suite), *model, "--grader", "numeric", "--concurrency", str(connections), "--json"]


def check_summary(output: bytes, rollouts: int) -> None:
    summary = json.loads(output)
    if (summary["scored"], summary["score"]["mean"]) != (rollouts, 1):
        sys.exit(f"Not every rollout was stored and graded: {summary}")


def take_arrivals(url: str, expected: int) -> list[float]:
    arrivals: list[float] = httpx2.get(f"{url}/arrivals").json()
    if len(arrivals) != expected:
        sys.exit(f"The model got {len(arrivals):,} calls, and not {expected:,}.")
    return arrivals
