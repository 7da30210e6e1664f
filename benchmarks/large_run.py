"""Time a rollout and peak memory of `evalhub run`, for a large run against one of a tenth of its size.

    python -m benchmarks.large_run [--rollouts 100000]

Every rollout has a scenario of its own, and is stored and graded. Storing the suite is measured apart.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.processes import Measured, environment_for, measure
from benchmarks.scripted_server import scripted_model
from benchmarks.sums import check_summary, run_command, take_arrivals, write_suite

CONNECTIONS = 128


def store_and_run(folder: Path, url: str, rollouts: int) -> dict[str, Measured]:
    suite, environment = write_suite(folder / "suite.jsonl", rollouts), environment_for(folder / f"home-{rollouts}")
    measure(["evalhub", "list"], environment)  # creates the database
    stored = measure(["evalhub", "suite", "add", str(suite), "--name", "sums"], environment)
    run = measure(run_command("sums", url, CONNECTIONS), environment)
    check_summary(run.output, rollouts)
    take_arrivals(url, rollouts)
    return {"evalhub suite add": stored, "evalhub run": run}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rollouts", type=int, default=100_000)
    sizes = ((rollouts := parser.parse_args().rollouts) // 10, rollouts)
    with tempfile.TemporaryDirectory() as folder, scripted_model() as url:
        results = [store_and_run(Path(folder), url, size) for size in sizes]
    for command in results[0]:
        figures = [
            (1000 * each[command].wall / size, 1000 * each[command].cpu / size, each[command].mib)
            for size, each in zip(sizes, results, strict=True)
        ]
        for size, (wall, cpu, mib) in zip(sizes, figures, strict=True):
            print(f"{command}, {size:,}: {wall:.3f} ms and {cpu:.3f} CPU ms a rollout, {mib:.0f} MiB")
        wall, cpu, mib = (large / small for small, large in zip(*figures, strict=True))
        print(f"{command}, large over small: time {wall:.2f}, CPU time {cpu:.2f}, memory {mib:.2f}")


if __name__ == "__main__":
    main()
