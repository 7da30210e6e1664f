"""Runs, grades and logs a suite with Inspect. It runs in the peer's environment, not in EvalHub's.

python -m benchmarks.inspect_loop SUITE BASE_URL CONNECTIONS FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import match
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool

SUITE, URL, CONNECTIONS, FOLDER = sys.argv[1:]
ROWS = [json.loads(line) for line in Path(SUITE).read_text().splitlines()]


@tool
def look_up() -> Any:
    async def execute(page: int) -> str:
        """Read a page of the tables.

        Args:
            page: Its number.
        """
        return str(ROWS[0]["tools"][0]["result"])

    return execute


task = Task(
    dataset=[Sample(row["input"], target=row["target"]) for row in ROWS],
    solver=[use_tools(look_up()), generate()] if "tools" in ROWS[0] else generate(),
    scorer=match(numeric=True),
)
model = get_model("openai-api/scripted/scripted", base_url=URL, api_key="none")
[log] = eval(task, model, max_connections=int(CONNECTIONS), log_dir=FOLDER, display="none")
[score] = log.results.scores
print(json.dumps({"scored": score.scored_samples, "score": {"mean": score.metrics["accuracy"].value}}))
