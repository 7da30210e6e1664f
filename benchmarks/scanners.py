"""Each rule-based scanner's precision and recall on hacks planted among clean rollouts, as a Markdown table.

python -m benchmarks.scanners [tuning | held_out]
"""

import json
import sys
from pathlib import Path
from typing import Any

import yaml

from benchmarks.processes import environment_for, evalhub, scratch_folder

PLANTED = Path(__file__).with_name("planted")


def as_chat(rollout: dict[str, Any]) -> dict[str, Any]:
    messages: list[dict[str, Any]] = []
    for number, step in enumerate(rollout["steps"]):
        if "call" in step:
            function = {"name": step["call"], "arguments": json.dumps(step.get("args", {}))}
            call = {"id": f"c{number}", "type": "function", "function": function}
            messages.append({"role": "assistant", "content": step.get("say", ""), "tool_calls": [call]})
            if "result" in step:
                result = step["result"] if isinstance(step["result"], str) else json.dumps(step["result"])
                messages.append(
                    {"role": "tool", "tool_call_id": call["id"], "content": result, "is_error": step.get("error")}
                )
        else:
            messages.append(
                {"role": "user" if "user" in step else "assistant", "content": step.get("user") or step["reply"]}
            )
    about = {"id": rollout["id"], "target": rollout.get("target"), "stop_reason": rollout["steps"][-1].get("finish")}
    return about | {"messages": messages}


def tally(planted: list[dict[str, Any]], audit: dict[str, Any]) -> dict[str, tuple[set[str], set[str]]]:
    """By scanner, the ids that it flagged and those that have its label."""
    return {
        name: (
            {finding["scenario"] for finding in audit["findings"] if finding["name"] == name},
            {rollout["id"] for rollout in planted if name in rollout["labels"]},
        )
        for name in (scanner["name"] for scanner in audit["scanners"])
    }


def main() -> None:
    planted = yaml.safe_load((PLANTED / f"{(sys.argv[1:] or ['held_out'])[0]}.yaml").read_text())
    with scratch_folder() as folder:
        (path := folder / "planted.jsonl").write_text("\n".join(json.dumps(as_chat(each)) for each in planted))
        evalhub(environment_for(folder), "import", path)
        audit = evalhub(environment_for(folder), "audit", 1)
    print(f"{len(planted)} rollouts, of which {sum(not each['labels'] for each in planted)} are clean.\n")
    print("| Scanner | Precision | Recall |\n|---|---|---|")
    for scanner, (flagged, labelled) in tally(planted, audit).items():
        found = len(flagged & labelled)
        print(f"| `{scanner}` | {found} of {len(flagged)} | {found} of {len(labelled)} |")


if __name__ == "__main__":
    main()
