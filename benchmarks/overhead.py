"""`evalhub run`, with everything stored and graded, against Inspect and against an SDK loop that stores nothing.

    python -m benchmarks.overhead                                    # one call a rollout
    python -m benchmarks.overhead --rollouts 200 --tool-calls 10

All are whole processes, start-up included. Each EvalHub run gets a copy of an empty database. Without --inspect,
inspect-ai is installed from PyPI into a temporary environment.
"""

import argparse
import shutil
import statistics
from pathlib import Path

from benchmarks.processes import (
    INSPECT,
    Measured,
    compile_clone,
    environment_for,
    install_peer,
    measure,
    median_and_range,
    parser_for,
    scratch_folder,
)
from benchmarks.scripted_server import scripted_model
from benchmarks.sums import check_summary, run_command, take_arrivals, write_suite


def compare(folder: Path, url: str, options: argparse.Namespace) -> dict[str, list[Measured]]:
    suite = write_suite(folder / "suite.jsonl", options.rollouts, with_tool=options.tool_calls > 0)
    given = [str(suite), url, str(options.connections)]
    peer = options.inspect or (options.inspect_repeats and install_peer(folder, INSPECT, "openai"))
    print(
        f"Creating the database, once: {measure(['evalhub', 'list'], environment_for(folder / 'empty')).cpu:.2f} CPU s"
    )
    results: dict[str, list[Measured]] = {"EvalHub": [], "plain loop": [], "Inspect": []}

    def keep(name: str, measured: Measured) -> None:
        take_arrivals(url, options.rollouts * (options.tool_calls + 1))
        if name != "plain loop":
            check_summary(measured.output, options.rollouts)
        results[name].append(measured)

    for repeat in range(options.repeats):
        home = shutil.copytree(folder / "empty", folder / f"home-{repeat}")
        environment = environment_for(home) | {"XDG_DATA_HOME": str(home), "XDG_CACHE_HOME": str(home)}
        keep("plain loop", measure(["benchmarks.plain_loop", *given], environment))
        keep("EvalHub", measure(run_command(suite, url, options.connections), environment))
        if repeat < options.inspect_repeats:
            keep("Inspect", measure(["benchmarks.inspect_loop", *given, str(home)], environment, peer / "python"))
    return results


def print_ratio(label: str, ratios: list[float]) -> None:
    if ratios:
        print(f"{label}:", median_and_range(ratios, 2, f", {len(ratios)} pairs"))


def main() -> None:
    parser = parser_for(__doc__, rollouts=2000, tool_calls=0, connections=128, repeats=5, inspect_repeats=5)
    parser.add_argument("--inspect", type=Path, help="The bin folder of an environment with inspect-ai and openai.")
    options = parser.parse_args()
    compile_clone()
    with scratch_folder() as folder, scripted_model(tool_calls=options.tool_calls) as url:
        results = compare(folder, url, options)
    for name, runs in results.items():
        if runs:
            cpu, wall, mib = map(statistics.median, zip(*(run[:3] for run in runs), strict=True))
            print(f"{name:10} {cpu:6.2f} CPU s {wall:6.2f} s {options.rollouts / wall:6.1f} rollouts/s {mib:4.0f} MiB")
    plain, inspect = (list(zip(results["EvalHub"], results[name], strict=False)) for name in ("plain loop", "Inspect"))
    print_ratio("EvalHub's CPU time over the plain loop's", [ours.cpu / theirs.cpu for ours, theirs in plain])
    print_ratio("EvalHub's rate over Inspect's", [theirs.wall / ours.wall for ours, theirs in inspect])
    print_ratio("Inspect's CPU time over EvalHub's", [theirs.cpu / ours.cpu for ours, theirs in inspect])


if __name__ == "__main__":
    main()
