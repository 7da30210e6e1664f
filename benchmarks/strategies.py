"""Every strategy on one suite with a real local model, as a Markdown table.

python -m benchmarks.strategies [--size 135M] [--scenarios 100] [--dtype bfloat16] [--keep FOLDER]
"""

import json
import random
from pathlib import Path

from benchmarks.processes import environment_for, evalhub, parser_for, scratch_folder
from evalhub.display import interval, percent

STRATEGIES = (
    *("single", "majority", "best-of:self", "best-of:rubric", "best-of:perplexity", "best-of:predictability"),
    *("synthesis", "iterate", "retry", "reflect", "guided"),
)
RUBRIC = {"name": "sound-sum", "criteria": [{"criterion": "The reply's arithmetic is right.", "weight": 1}]}


def sums(count: int) -> list[dict[str, str]]:
    pairs = random.Random(0).sample([(a, b) for a in range(11, 60) for b in range(2, 10)], count)
    return [
        {"input": f"What is {a} {'+-'[n % 2]} {b}?", "target": str(a - b if n % 2 else a + b)}
        for n, (a, b) in enumerate(pairs)
    ]


def main() -> None:
    parser = parser_for(__doc__, size="135M", scenarios=100, dtype="auto")
    parser.add_argument("--keep", type=Path, help="A new data folder, in which the runs stay.")
    options = parser.parse_args()
    with scratch_folder() as folder:
        hub = environment_for(options.keep or folder)
        (folder / "sums.json").write_text(json.dumps(sums(options.scenarios)))
        (folder / "rubric.json").write_text(json.dumps(RUBRIC))
        evalhub(hub, "rubric", "add", folder / "rubric.json")
        runs = evalhub(
            hub,
            *("sweep", folder / "sums.json", "--model", f"local/HuggingFaceTB/SmolLM2-{options.size}-Instruct"),
            *("--grader", "numeric", "--temperature", 0.8, "--seed", 1, "--max-tokens", 48, "--attempts", 4),
            *("--model-option", f"dtype={options.dtype}"),
            *("--strategy-option", "rubric=sound-sum", *(f"--strategy={each}" for each in STRATEGIES)),
        )["runs"]
        print("| Strategy | Score | 95% interval | Tokens a rollout |\n|---|---|---|---|")
        for run in sorted(runs, key=lambda run: STRATEGIES.index(run["strategy"])):
            cells = (
                percent(run["score"]["mean"]),
                interval(run["score"]),
                round(run["tokens"]["total"] / run["rollouts"]),
            )
            print(f"| `{run['strategy']}` | {' | '.join(map(str, cells))} |")
        scaling = evalhub(hub, "leaderboard", *(run["id"] for run in runs))["scaling"]
        ceiling = scaling["ceilings"][0]["points"][-1]["score"]
        print(f"\npass@4 is {percent(ceiling['mean'])} ({interval(ceiling)}). {scaling['at_equal_cost']['statement']}")
        for run in (run for run in runs if run["attempts"]):
            for figure in evalhub(hub, "strategy", run["id"])["figures"].values():
                print(f"{run['strategy']}: {figure['title']}: {figure['count']} of {figure['of']}")


if __name__ == "__main__":
    main()
