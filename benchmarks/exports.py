"""CPU time of exporting a large run on SQLite, against one of a tenth of its size.

    python -m benchmarks.exports [--rollouts 120000] [--formats rollouts,bundle,sft]

Each run is alone in its database. The time is that of the export alone, without the start of the process.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.processes import environment_for

if TYPE_CHECKING:
    from runs.models import Run

TIME_EXPORTS = "import sys, evalhub.wsgi, benchmarks.exports; benchmarks.exports.time_exports(*sys.argv[1:])"


def fill(rollouts: int) -> "Run":
    """A finished and graded run of one call a rollout. Django must be set up first."""
    from benchmarks import filling
    from evalhub.operations.runs import NewRun
    from runs.db.columns import result_values
    from runs.execution.starting import create_run
    from runs.jobs.caller import Caller

    stories = [filling._story(seed, "") for seed in range(filling.STORIES)]
    results = [result_values(story.events, story.totals(), "stop", "", (0, 1)) for story in stories]
    for story in stories:
        del story.events[2:]
    model = {"model": "openai-compatible/scripted", "base_url": "https://example.invalid/v1"}  # it is never called
    with filling._in_bulk():
        request = model | {"suite": filling._suite(rollouts // 2).pk, "grader": "numeric", "samples": 2}
        run = create_run(NewRun.parse(request), Caller())
        filling._add_events(stories, [(id_, id_ % len(stories)) for id_ in filling._finish(run, rollouts, results)])
    run.refresh_from_db()
    return run


def time_exports(rollouts: str, formats: str) -> None:
    """Fill the installation that the environment names, and print each format's CPU seconds."""
    from evalhub.operations.transfer import ExportRun
    from runs.jobs.caller import Caller
    from runs.transfer.exports import export_run

    run, seconds = fill(int(rollouts)), {}
    for name in formats.split(","):
        began = time.process_time()
        lines = sum(1 for _ in export_run(ExportRun(run=run.pk, format=name), Caller()).pieces)
        seconds[name] = time.process_time() - began
        print(f"{run.size:9,} rollouts  {name:10} {lines:9,} lines  {seconds[name]:6.2f} s", file=sys.stderr)
    print(json.dumps(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rollouts", type=int, default=120_000)
    parser.add_argument("--formats", default="rollouts,bundle,sft")
    options, timings = parser.parse_args(), []
    for size in (options.rollouts // 10, options.rollouts):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-c", TIME_EXPORTS, str(size), options.formats]
            timings.append(json.loads(subprocess.check_output(command, env=environment_for(Path(folder)))))
    small, large = timings
    print("Large over small:", ", ".join(f"{name} {large[name] / small[name]:.1f}" for name in small))


if __name__ == "__main__":
    main()
