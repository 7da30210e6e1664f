"""Throughput of 1, 2 and 4 Celery workers against a slow model, and one rate limit shared by all four.

    python -m benchmarks.workers [--rollouts 640] [--seconds 2] [--connections 16] [--requests-per-minute 600]

It starts its own PostgreSQL and Redis, as the tests do. The clock runs from when the run is queued until its last
rollout is graded. Workers are up, and have each called the model, before that.
"""

import argparse
import subprocess
import time
from bisect import bisect_left
from contextlib import ExitStack
from pathlib import Path

import httpx2
import psycopg

from benchmarks.processes import EVALHUB, environment_for, measure, parser_for, scratch_folder
from benchmarks.scripted_server import scripted_model
from benchmarks.sums import check_summary, run_command, take_arrivals, write_suite
from tests.support.services import Postgres, Redis

WORKERS = (1, 2, 4)
WINDOWS = (1, 10)


class Cluster:
    def __init__(self, folder: Path, url: str, options: argparse.Namespace, stack: ExitStack) -> None:
        stack.callback((postgres := Postgres()).remove)
        stack.callback((redis := Redis(folder)).stop)
        self._environment = environment_for(folder / "home")
        self._environment |= {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        self._database = stack.enter_context(psycopg.connect(self._environment["DATABASE_URL"], autocommit=True))
        self._log = stack.enter_context((folder / "log").open("w"))
        self._url, self._stack, self._workers = url, stack, 0
        self._command = run_command(write_suite(folder / "suite.jsonl", options.rollouts), url, options.connections)
        self._connections = options.connections

    def grow_to(self, workers: int) -> None:
        for _ in range(workers - self._workers):
            command = [*EVALHUB, "worker", "--queues", "default,grading", "--json"]
            worker = subprocess.Popen(command, env=self._environment, stdout=subprocess.PIPE, stderr=self._log)
            self._stack.enter_context(worker)
            self._stack.callback(worker.terminate)
            assert worker.stdout
            worker.stdout.readline()
        self._workers = workers
        self.run(3 * workers * self._connections)
        httpx2.get(f"{self._url}/arrivals")
        time.sleep(3)  # so that they start from idle

    def run(self, rollouts: int, *flags: str) -> float:
        """Run this many rollouts, and return the seconds from queueing them to the last grade."""
        check_summary(measure([*self._command, "--limit", str(rollouts), *flags], self._environment).output, rollouts)
        [(took,)] = self._database.execute("SELECT finished_at - created_at FROM runs_run ORDER BY id DESC LIMIT 1")
        return float(took.total_seconds())


def report_limit(arrivals: list[float], per_minute: int) -> None:
    rate = 60 * (len(arrivals) - 1) / (arrivals[-1] - arrivals[0])
    print(f"{WORKERS[-1]} workers under a limit of {per_minute} a minute: {rate:.0f} a minute")
    for seconds in WINDOWS:
        most = max(bisect_left(arrivals, at + seconds) - number for number, at in enumerate(arrivals))
        print(f"  most calls in any {seconds} s: {most}, where an even pace gives {per_minute * seconds / 60:g}")


def main() -> None:
    options = parser_for(__doc__, rollouts=640, seconds=2, connections=16, requests_per_minute=600).parse_args()
    with scratch_folder() as folder, scripted_model(options.seconds) as url, ExitStack() as stack:
        cluster, rates = Cluster(folder, url, options, stack), []
        for workers in WORKERS:
            cluster.grow_to(workers)
            rates.append(options.rollouts / cluster.run(options.rollouts))
            take_arrivals(url, options.rollouts)
            print(f"{workers} at work: {rates[-1]:.1f} rollouts/s, {rates[-1] / rates[0] / workers:.2f} of linear")
        cluster.run(options.rollouts // 2, "--requests-per-minute", str(options.requests_per_minute))
        report_limit(take_arrivals(url, options.rollouts // 2), options.requests_per_minute)


if __name__ == "__main__":
    main()
