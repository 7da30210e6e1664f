"""Time to serve each page with 100,000 rollouts and 1,000,000 events, against an installation a tenth of the size.

    python -m benchmarks.pages [--rollouts 100000] [--database sqlite|postgresql] [--rounds 7] [--only overview]

In the large installation the large runs are ten times as large, and the small ones ten times as many. Both are served
at once, and asked in turn. A page's time includes the requests that it makes to fill itself, but not its static files.

- sudden: the large runs' results changed an instant ago, so the page must add them up itself.
- first: they have changed since the last view, and the server's worker has had its few seconds to take snapshots.
- again: nothing has changed since the last view.
- writing: `evalhub resume` is adding rollouts to the half-done run, and the run and compare pages are that run's.

Overview has a pair of installations of its own, with 200 runs and with 2,000. See `measure_overview`.
"""

import os
import sqlite3
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import httpx2
import psycopg

from benchmarks.processes import EVALHUB, environment_for, evalhub, output_of, parser_for, scratch_folder, serving
from benchmarks.scripted_server import scripted_model
from tests.support.services import Postgres

TARGET = 2
PER_MINUTE = 1800
WRITING_SECONDS = 30
"""The small installation's run has work for a little longer."""
SUDDEN_VIEWS, LARGE_RUNS = 3, 3
COMMON, UNCOMMON, RARE, OLD = "the", "refund", "heron", "legacy"
PAGES = {
    "Runs": ["/runs/"],
    "Runs, by score": ["/runs/?sort=-score"],
    "Run": ["/runs/{run}/"],
    "Run, failures by latency": ["/runs/{run}/?outcome=failed&sort=-latency&page=3"],
    "Breakdown": ["/runs/{run}/breakdown/"],
    "Rollout": ["/rollouts/{rollout}/", "/rollouts/{rollout}/outline/"],
    "Rollout, from a sorted list": ["/rollouts/{rollout}/?list=sort%3D-cost", "/rollouts/{rollout}/outline/"],
    "Compare": ["/compare/?run={older}&run={run}"],
    "Outputs": ["/outputs/?run={older}&run={run}&page=20"],
    "Outputs, scores differ": ["/outputs/?run={older}&run={run}&only=scores-differ"],
    "Search, in 5 rollouts": [f"/search/?q={RARE}"],
    "Search, in 1% of events": [f"/search/?q={UNCOMMON}"],
    "Search, in most events": [f"/search/?q={COMMON}"],
    "Search, the same in one run": [f"/search/?q={COMMON}&run={{older}}&outcome=failed"],
    "Search, all over an old run": [f"/search/?q={OLD}"],
}
FILL = "import sys, evalhub.wsgi, benchmarks.filling; benchmarks.filling.main(*sys.argv[1:])"
CHECKPOINTS = "import sys, evalhub.wsgi, benchmarks.checkpoints; benchmarks.checkpoints.main(*sys.argv[1:])"
FURTHER_RUNS, SCENARIOS = 1800, 40
KINDS = {
    "repeats": "repeats",
    "checkpoints": "checkpoints",
    "families": "models, each with checkpoints",
    "models": "models, with no labels",
}
OVERVIEWS = {"Overview": "/overview/", "Overview, by date": "/overview/?by=date"}
Times = dict[str, tuple[list[float], list[float]]]
"""By page: the small installation's seconds, and the large one's."""


class Installation:
    def __init__(self, home: Path, database_url: str) -> None:
        home.mkdir(exist_ok=True)
        self.home, self.database_url = home, database_url
        self.environment = environment_for(home) | {"DATABASE_URL": database_url}
        self.ids: dict[str, int] = {}
        self.client = httpx2.Client(timeout=600)

    def fill(self, rollouts: int, model_url: str) -> None:
        self.ids = output_of(self.environment, sys.executable, "-c", FILL, rollouts, model_url, PER_MINUTE)

    @contextmanager
    def served(self) -> Iterator[None]:
        with serving([*EVALHUB, "serve", "--no-demo"], self.environment, self.home) as url, self.client:
            self.client.base_url = httpx2.URL(url)
            self.client.get(evalhub(self.environment, "user", "link")["sign_in"])
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        command, before = [*EVALHUB, "resume", str(self.ids["writing"]), "--json"], self.progress()["graded"]
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=self.environment, **quiet) as writer:
            try:
                while writer.poll() is None and self.progress()["graded"] == before:
                    time.sleep(0.5)
                yield
                if writer.poll() is not None:
                    sys.exit("The run stopped writing before the pages had been timed.")
            finally:
                writer.terminate()

    def progress(self) -> Any:
        return self.client.get(f"/api/v1/runs/{self.ids['writing']}/progress/").raise_for_status().json()

    def change_results(self, at: float) -> None:
        """Mark the large runs' results as changed at this time, after which the worker waits for them to be quiet."""
        self._execute(f"UPDATE runs_run SET revision = revision + 1, revised_at = {at} WHERE id >= {self.ids['older']}")

    def wait_for_snapshots(self) -> None:
        current = "runs_snapshot s JOIN runs_run r ON r.id = s.run_id AND r.revision = s.revision"
        while self._execute(f"SELECT count(*) FROM {current}") < LARGE_RUNS:
            time.sleep(0.2)

    def checkpoints(self, action: str, argument: object) -> None:
        output_of(self.environment, sys.executable, "-c", CHECKPOINTS, action, argument)

    def wait_for_standings(self) -> None:
        while self._execute("SELECT (SELECT count(*) FROM runs_run) - (SELECT count(*) FROM runs_standing)"):
            time.sleep(1)

    def overview_seconds(self, page: str, state: str) -> float:
        if state == "first":
            self._execute("UPDATE runs_standing SET tests = '{}'")
            self._execute("UPDATE runs_run SET revision = revision + 1, revised_at = 1e12 WHERE id = 1")
            self._execute("UPDATE runs_standing SET revision = revision + 1 WHERE run_id = 1")
        if state == "sudden":
            self._execute(f"UPDATE runs_run SET revision = revision + 1, revised_at = {time.time() + 3600}")
        began = time.perf_counter()
        response = self.client.get(OVERVIEWS[page]).raise_for_status()
        elapsed = time.perf_counter() - began
        if response.text.count("<figure") < 10 or response.text.count("<td") < 200:
            sys.exit(f"{page} does not show what it should.")
        if state == "sudden":  # no score has really changed
            self._execute("UPDATE runs_standing SET revision = (SELECT revision FROM runs_run WHERE id = run_id)")
        return elapsed

    def _execute(self, statement: str) -> Any:
        file = self.home / "evalhub.sqlite3"
        with closing(psycopg.connect(self.database_url) if self.database_url else sqlite3.connect(file)) as connection:
            cursor = connection.execute(statement)
            value = cursor.fetchall()[0][0] if cursor.description else None
            connection.commit()
        return value

    def seconds(self, page: str, run: str) -> float:
        began = time.perf_counter()
        for path in PAGES[page]:
            response = self.client.get(path.format(run=self.ids[run], **self.ids)).raise_for_status()
        elapsed = time.perf_counter() - began
        if "notice error" in response.text or (page.startswith("Search") and "<mark>" not in response.text):
            sys.exit(f"{page} does not show what it should.")
        return elapsed


def timed(pair: list[Installation], rounds: int, run: str, state: str = "", seconds: float = 600) -> Times:
    times: Times = defaultdict(lambda: ([], []))
    until = time.monotonic() + seconds
    for _ in range(rounds):
        for installation in pair if state == "first" else ():
            installation.change_results(at=0)
            installation.wait_for_snapshots()
        for page in PAGES:
            for installation, own in zip(pair, times[page], strict=True):
                if state == "sudden":
                    installation.change_results(at=time.time() + 3600)
                own.append(installation.seconds(page, run))
        if time.monotonic() > until:
            break
    return times


def measure(pair: list[Installation], rounds: int) -> dict[str, Times]:
    with ExitStack() as stack:
        for installation in pair:
            stack.enter_context(installation.served())
        timed(pair, 1, "newer")  # the servers load their templates, and add up the small runs
        found = {"sudden": timed(pair, SUDDEN_VIEWS, "newer", "sudden"), "first": timed(pair, rounds, "newer", "first")}
        found["again"] = timed(pair, rounds, "newer")
        for installation in reversed(pair):
            stack.enter_context(installation.writing())
        before, began = [each.progress()["graded"] for each in pair], time.monotonic()
        found["writing"] = timed(pair, rounds * 3, "writing", seconds=WRITING_SECONDS)
        added = [each.progress()["graded"] - count for each, count in zip(pair, before, strict=True)]
        print("Rollouts written a second:", *(f"{count / (time.monotonic() - began):.0f}" for count in added))
    return found


def measure_overview(database: str, pair: list[Installation], rounds: int, is_sudden: bool) -> None:
    """20 checkpoints on 10 suites, against those with 1,800 further runs of each kind in turn.

    In a first view a run has changed, so the page lays all of them out again, and makes every paired test. The worker
    has stored each run's score. In a sudden view it has not, since every run's results changed an instant ago.
    """
    states = {"first": rounds, "again": rounds} | ({"sudden": 1} if is_sudden else {})
    print(f"{database:50}", *(f"{state:>21}" for state in states))
    for installation in pair:
        installation.checkpoints("team", SCENARIOS)
    pair[1].checkpoints("grow", FURTHER_RUNS)
    with ExitStack() as stack:
        for installation in pair:
            stack.enter_context(installation.served())
        for installation in pair:
            installation.wait_for_standings()
            installation.overview_seconds("Overview", "again")  # the server loads its templates
        for kind, words in KINDS.items():
            if kind != "repeats":
                pair[1].checkpoints("recast", kind)
            for page in OVERVIEWS:
                cells = []
                for state, count in states.items():
                    times = [[each.overview_seconds(page, state) for each in pair] for _ in range(count)]
                    cells.append(_cell(*(statistics.median(own) * 1000 for own in zip(*times, strict=True))))
                print(f"{f'{page}: more {words}':50}", *cells, flush=True)


def _cell(small: float, large: float) -> str:
    return f"{small:8.0f} {large:5.0f} {large / small:5.1f}x"


def report(database: str, found: dict[str, Times]) -> None:
    print(f"{database:28}", *(f"{state:>21}" for state in found), f"{'slowest, writing':>18}")
    for page in PAGES:
        medians = ([statistics.median(each) * 1000 for each in times[page]] for times in found.values())
        cells = (_cell(small, large) for small, large in medians)
        print(f"{page:28}", *cells, *(f"{max(each) * 1000:8.0f}" for each in found["writing"][page]), flush=True)


def _pair(folder: Path, postgres: Postgres | None) -> list[Installation]:
    folder.mkdir()
    return [Installation(folder / name, postgres.new_database() if postgres else "") for name in ("small", "large")]


def main() -> None:
    parser = parser_for(__doc__, rollouts=100_000, rounds=7)
    parser.add_argument("--database", choices=("sqlite", "postgresql"), help="By default, each in turn.")
    parser.add_argument("--only", choices=("overview", "others"), help="By default, both.")
    parser.add_argument("--sudden", action="store_true", help="Also time sudden views of Overview, which are slow.")
    options = parser.parse_args()
    print(f"Median milliseconds when small and when large, and their ratio. The target is at most {TARGET}.")
    for database in [options.database] if options.database else ["sqlite", "postgresql"]:
        with scratch_folder() as folder, scripted_model() as model_url, ExitStack() as stack:
            if database == "postgresql" and not Postgres.binaries():
                sys.exit("PostgreSQL's initdb is not installed.")
            if postgres := Postgres() if database == "postgresql" else None:
                stack.callback(postgres.remove)
            if options.only != "overview":
                pair = _pair(folder / "others", postgres)
                for installation, rollouts in zip(pair, (options.rollouts // 10, options.rollouts), strict=True):
                    installation.fill(rollouts, model_url)
                report(database, measure(pair, options.rounds))
            if options.only != "others":
                measure_overview(database, _pair(folder / "overview", postgres), options.rounds, options.sudden)
    print(f"Load average: {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
