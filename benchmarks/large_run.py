"""Time a rollout and peak memory of `evalhub run`, for a large run against one of a tenth of its size.

    python -m benchmarks.large_run [--rollouts 100000]

The command is given a file. Every rollout has a scenario of its own, and is stored and graded.
"""

from pathlib import Path

from benchmarks.processes import environment_for, measure, parser_for, scratch_folder
from benchmarks.scripted_server import scripted_model
from benchmarks.sums import check_summary, run_command, take_arrivals, write_suite

CONNECTIONS = 128


def figures_of(folder: Path, url: str, rollouts: int) -> tuple[float, float, float]:
    suite, environment = write_suite(folder / "suite.jsonl", rollouts), environment_for(folder / f"home-{rollouts}")
    measure(["evalhub", "list"], environment)  # creates the database
    run = measure(run_command(str(suite), url, CONNECTIONS), environment)
    check_summary(run.output, rollouts)
    take_arrivals(url, rollouts)
    wall, cpu = 1000 * run.wall / rollouts, 1000 * run.cpu / rollouts
    print(f"{rollouts:,}: {wall:.3f} ms and {cpu:.3f} CPU ms a rollout, {run.mib:.0f} MiB", flush=True)
    return wall, cpu, run.mib


def main() -> None:
    rollouts = parser_for(__doc__, rollouts=100_000).parse_args().rollouts
    with scratch_folder() as folder, scripted_model() as url:
        figures = [figures_of(folder, url, size) for size in (rollouts // 10, rollouts)]
    wall, cpu, mib = (large / small for small, large in zip(*figures, strict=True))
    print(f"Large over small: time {wall:.2f}, CPU time {cpu:.2f}, memory {mib:.2f}")


if __name__ == "__main__":
    main()
