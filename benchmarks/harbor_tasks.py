"""`evalhub run` on Harbor tasks, against Harbor itself, with the oracle and the no-op agent, under one podman.

    python -m benchmarks.harbor_tasks TASKS --harbor VENV/bin

DOCKER_HOST names podman's socket. The environment has harbor==0.26.0 and podman-compose, on Python 3.12. Where no
registry is at hand, benchmarks/stand_in_images.sh makes the images. A first run, not timed, builds them.
Both are whole processes, timed by the clock, since most of the work is in the engine and its containers.
"""

import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from benchmarks.processes import (
    EVALHUB,
    compile_clone,
    environment_for,
    evalhub,
    median_and_range,
    parser_for,
    scratch_folder,
)

HOST_NETWORK = {"services": {"main": {"network_mode": "host", "build": {"network": "host"}}}}
Rewards = dict[str, float | None]


def by_evalhub(tasks: Path, agent: str, at_once: int, folder: Path) -> tuple[float, Rewards]:
    environment, began = environment_for(folder / "home"), time.perf_counter()
    run = evalhub(environment, "run", tasks, "--agent", agent, "--sandbox", "container", "--concurrency", at_once)
    seconds = time.perf_counter() - began
    command = [*EVALHUB, "export", str(run["id"]), "--format", "rollouts"]
    rollouts = map(json.loads, subprocess.check_output(command, env=environment).splitlines())
    return seconds, {each["scenario"]: each["score"] for each in rollouts}


def by_harbor(programs: Path, tasks: Path, agent: str, at_once: int, folder: Path) -> tuple[float, Rewards]:
    (overlay := folder / "host.yaml").write_text(json.dumps(HOST_NETWORK))
    job = folder / "jobs" / uuid4().hex
    command = [programs / "harbor", "run", "-p", tasks, "-a", agent, "-e", "podman", "-n", at_once, "--force-build"]
    command += ["--no-delete", "--extra-docker-compose", overlay, "--jobs-dir", job.parent, "--job-name", job.name]
    environment = os.environ | {"HARBOR_TELEMETRY": "0", "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    environment["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    began = time.perf_counter()
    subprocess.run(list(map(str, command)), env=environment, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - began
    trials = [json.loads(path.read_text()) for path in job.glob("*/result.json")]
    return seconds, {
        each["task_name"]: ((each["verifier_result"] or {}).get("rewards") or {}).get("reward") for each in trials
    }


def main() -> None:
    parser = parser_for(__doc__, repeats=3, at_once=2, agents="oracle,nop")
    parser.add_argument("tasks", type=lambda name: Path(name).resolve())
    parser.add_argument("--harbor", type=Path, required=True, help="The folder of Harbor's commands.")
    options = parser.parse_args()
    compile_clone()
    with scratch_folder() as folder:
        sides: dict[str, Callable[[str], tuple[float, Rewards]]] = {
            "EvalHub": lambda agent: by_evalhub(options.tasks, agent, options.at_once, folder),
            "Harbor": lambda agent: by_harbor(options.harbor, options.tasks, agent, options.at_once, folder),
        }
        for side in sides.values():
            side("nop")
        for agent in options.agents.split(","):
            ratios = []
            for _ in range(options.repeats):
                results = {name: side(agent) for name, side in sides.items()}
                for name, (seconds, rewards) in results.items():
                    print(f"{agent:6} {name:7} {seconds:6.1f} s  {dict(sorted(rewards.items()))}", flush=True)
                ratios.append(results["Harbor"][0] / results["EvalHub"][0])
            print(f"{agent}: Harbor's time over EvalHub's: {median_and_range(ratios, 2)}")


if __name__ == "__main__":
    main()
