"""Running a step's tests in a sandbox that is ready for them, and reading what they gave."""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

from evalhub.engine.core.bodies import FileChange, TestResult
from evalhub.engine.core.errors import TooLargeError
from evalhub.engine.core.text import shorten
from evalhub.engine.sandboxes.sandbox import Sandbox
from evalhub.engine.tasks import reports
from evalhub.engine.tasks.access import network
from evalhub.engine.tasks.harness import TESTS, VERIFIER_LOGS, script_command, scripts_in, text_of
from evalhub.engine.tasks.snapshots import Snapshot
from evalhub.engine.tasks.spec import Phase
from evalhub.engine.tasks.work import has_processes

DEFAULT_SECONDS = 600
MAX_OUTPUT_BYTES = 1024 * 1024
MAX_LOG_BYTES = 64 * 1024 * 1024
TIMED_OUT, NO_REWARD, BROKEN = "timed out", "no reward", "broken"
REWARD_FILES = ("reward.json", "reward.txt")
OWN_REPORT = f"{VERIFIER_LOGS}/.pytest.xml"
_RUNS_PYTEST = re.compile(r"(?m)^(?!.*\b(install|add|echo)\b[^&;]*\bpytest\b[^&;]*$).*(?<![\w=-])pytest(?![\w.=-])")
_RUNS_UNITTEST = re.compile(r"-m +unittest\b")
_RUNNER_ENDED = re.compile(r"(?m)^=* ?(\d+ \w+, )*\d+ passed\b.* in [\d.]+ ?s|^Ran [1-9]\d* tests? in")
_PYTEST_STOPPED = re.compile(r"!+ _pytest\.outcomes\.Exit")
_FAILED_DOWNLOAD = re.compile(
    r"Could not resolve (host|proxy)|Temporary failure (in name resolution|resolving)|Name or service not known"
    r"|Network is unreachable|Failed to (fetch|download)|Tunnel connection failed|CONNECT tunnel failed|dns error"
    r"|getaddrinfo (EAI_AGAIN|ENOTFOUND)|error sending request for url|No matching distribution found"
)


@dataclass
class TestRun:
    __test__ = False
    rewards: dict[str, float] = field(default_factory=dict)
    output: str = ""
    tests: list[TestResult] = field(default_factory=list)
    trouble: str = ""
    """Why there is no reward: `TIMED_OUT`, `NO_REWARD` or `BROKEN`."""
    fault: str = ""
    """A sentence on that trouble, or on why a reward cannot be believed."""
    doubt: str = ""
    """Why a full reward should not be believed, unless the task's own solution gives the same doubt."""
    failed_download: str = ""
    in_place: bool = False
    guards: list[str] = field(default_factory=list)
    withheld: frozenset[tuple[str, str]] = frozenset()
    changes: list[FileChange] = field(default_factory=list)
    ended_at: float = field(default_factory=time.monotonic)

    @property
    def reward(self) -> float:
        return 0.0 if self.fault else reports.main_reward(self.rewards)

    @property
    def is_full(self) -> bool:
        return self.reward >= 1


async def run_tests(
    sandbox: Sandbox,
    phase: Phase,
    variables: Mapping[str, str],
    hosts: Sequence[str] | None,
    tests: Mapping[str, bytes],
    is_guarded: bool,
) -> TestRun:
    """Run /tests/test.sh. `tests` are the files of that folder, where they are known."""
    scripts = scripts_in(tests).replace("\\\n", " ")
    seconds = phase.seconds or DEFAULT_SECONDS
    runs_pytest = bool(_RUNS_PYTEST.search(scripts))
    if is_guarded and runs_pytest and not re.search(r"--ctrf|--junit|no:junitxml", scripts):
        given = {**sandbox.variables, **variables}.get("PYTEST_ADDOPTS", "")
        variables = {**variables, "PYTEST_ADDOPTS": f"{given} --junitxml={OWN_REPORT}".lstrip()}
    async with network(sandbox, hosts) as net:
        finished = await sandbox.run(
            script_command(f"{TESTS}/test.sh"),
            seconds,
            user=phase.user,
            variables={**net.variables, **variables},
            merge_streams=True,
            max_bytes=MAX_OUTPUT_BYTES,
        )
    run, logs = TestRun(output=text_of(finished.output)), await _logs(sandbox)
    reported = reports.reported_tests(logs)
    run.tests = reported or reports.from_pytest_output(run.output)
    if unreached := net.refused + net.failed:
        run.failed_download = f"they could not reach {', '.join(unreached[:3])}"
    elif found := _FAILED_DOWNLOAD.search(run.output):
        run.failed_download = f'they printed "{shorten(run.output[found.start() :][:200].splitlines()[0])}"'
    if finished.status is None:
        run.trouble, run.fault = TIMED_OUT, f"The tests did not end within their {seconds:g} seconds."
        return run
    try:
        run.rewards = _rewards(logs, tests if is_guarded else {})
    except ValueError as error:
        run.trouble, run.fault = NO_REWARD, f"The tests gave no reward: {error}."
    if is_guarded and run.is_full:
        statuses = {test["status"] for test in run.tests}
        is_reporting = runs_pytest or reported is not None or _RUNS_UNITTEST.search(scripts)
        if reported == [] and any(reports.from_ctrf(data) == [] for data in logs.values()):
            run.fault = "The reward is not counted: the tests' report shows that no test was run."
        elif _PYTEST_STOPPED.search(run.output):
            run.doubt = "pytest was made to stop early"
        elif is_reporting and "passed" not in statuses and not _RUNNER_ENDED.search(run.output):
            run.doubt = "nothing shows that any test passed, as after an early exit"
        elif statuses & {"failed", "error"} and await has_processes(sandbox):
            run.doubt = "tests failed, and a process that outlived them may have written it"
    return run


async def _logs(sandbox: Sandbox) -> dict[str, bytes]:
    """The regular files in the verifier's folder that may be rewards or reports, by name."""
    async with AsyncExitStack() as stack:
        for paths in ([VERIFIER_LOGS], [f"{VERIFIER_LOGS}/{name}" for name in (*REWARD_FILES, "ctrf.json")]):
            with suppress(TooLargeError):
                logs = await Snapshot.of(sandbox, paths, MAX_LOG_BYTES, stack)
                wanted = (path for path in logs.entries if path.endswith((".json", ".xml", "/reward.txt")))
                return {
                    path.removeprefix(f"{VERIFIER_LOGS}/"): logs.read(path, MAX_LOG_BYTES)
                    for path in wanted
                    if logs.file(path)
                }
    return {}


def _rewards(logs: Mapping[str, bytes], tests: Mapping[str, bytes]) -> dict[str, float]:
    """reward.json comes first, unless the tests name only reward.txt: the code under test may have written it."""
    named = [name for name in REWARD_FILES if any(name.encode() in data for data in tests.values())] or REWARD_FILES
    if not (name := next((each for each in named if each in logs), None)):
        raise ValueError(f"{VERIFIER_LOGS} has no regular file {' or '.join(named)}")
    return reports.rewards_in(name, logs[name])
