"""CPU time of exporting a large run on SQLite, against one of a tenth of its size.

    python -m benchmarks.exports [--rollouts 120000] [--formats rollouts,bundle,sft]

Each run is alone in its database. The time is that of the export alone, without the start of the process.
"""

import json
import sys
import time

from benchmarks.processes import environment_for, output_of, parser_for, scratch_folder

TIME_EXPORTS = "import sys, evalhub.wsgi, benchmarks.exports; benchmarks.exports.time_exports(*sys.argv[1:])"


def time_exports(rollouts: str, formats: str) -> None:
    """Fill the installation that the environment names, and print each format's CPU seconds."""
    from benchmarks.filling import one_run
    from evalhub.operations.transfer import ExportRun
    from runs.jobs.caller import Caller
    from runs.transfer.exports import export_run

    run, seconds = one_run(int(rollouts)), {}
    for name in formats.split(","):
        began = time.process_time()
        lines = sum(1 for _ in export_run(ExportRun(run=run.pk, format=name), Caller()).pieces)
        seconds[name] = time.process_time() - began
        print(f"{run.size:9,} rollouts  {name:10} {lines:9,} lines  {seconds[name]:6.2f} s", file=sys.stderr)
    print(json.dumps(seconds))


def main() -> None:
    options, timings = parser_for(__doc__, rollouts=120_000, formats="rollouts,bundle,sft").parse_args(), []
    for size in (options.rollouts // 10, options.rollouts):
        with scratch_folder() as home:
            timings.append(output_of(environment_for(home), sys.executable, "-c", TIME_EXPORTS, size, options.formats))
    small, large = timings
    print("Large over small:", ", ".join(f"{name} {large[name] / small[name]:.1f}" for name in small))


if __name__ == "__main__":
    main()
