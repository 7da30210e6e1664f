"""Reading what a task's tests leave behind: the reward, and each test's result."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any
from xml.parsers import expat

from evalhub.engine.core.bodies import TestResult
from evalhub.engine.core.text import clean_text, shorten
from evalhub.engine.grading.metrics import MAX_METRICS, MAX_NAME, MAX_SCORE

REWARD = "reward"
MAX_REWARD_BYTES = 64 * 1024
MAX_NAME_CHARACTERS = 500
MAX_MESSAGE_CHARACTERS = 2000
_STATUSES = {"passed": "passed", "failed": "failed", "skipped": "skipped", "pending": "skipped"}
_JUNIT_STATUSES = {"failure": "failed", "error": "error", "skipped": "skipped"}
_PYTEST_STATUSES = {"PASSED": "passed", "XPASS": "passed", "FAILED": "failed", "ERROR": "error"}
_WORD = "PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_SUMMARY_LINE = re.compile(rf"({_WORD}) (\S+\.py(?:::.+?)?)(?: - (.*))?")
_VERBOSE_LINE = re.compile(rf"(\S+\.py::.+?) ({_WORD})\b.*")


def rewards_in(name: str, data: bytes) -> dict[str, float]:
    """The numbers in reward.json or reward.txt. Raises `ValueError`, saying what is wrong with the file."""
    if len(data) > MAX_REWARD_BYTES:
        raise ValueError(f"{name} is larger than {MAX_REWARD_BYTES // 1024} KiB")
    if not (text := data.decode("utf-8-sig", errors="replace").strip()):
        raise ValueError(f"{name} is empty")
    try:
        value = json.loads(text) if name.endswith(".json") else float(text)
    except (ValueError, RecursionError):
        value = None
    rewards: dict[str, Any] = value if isinstance(value, dict) else {REWARD: value}
    if not 0 < len(rewards) <= MAX_METRICS or not all(map(_is_reward, rewards.values())):
        wanted = "an object of finite numbers" if name.endswith(".json") else "a finite number"
        raise ValueError(f'{name} holds "{shorten(text, 100)}", and should hold {wanted}')
    return {shorten(key, MAX_NAME) or "unnamed": float(each) for key, each in rewards.items()}


def _is_reward(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) <= MAX_SCORE


def main_reward(rewards: Mapping[str, float]) -> float:
    """The one that is named `reward`, or else the mean of them all."""
    return rewards.get(REWARD, math.fsum(rewards.values()) / max(len(rewards), 1))


def _result(name: Any, status: str, message: Any = "") -> TestResult:
    result: TestResult = {"name": shorten(str(name), MAX_NAME_CHARACTERS), "status": status}
    if status != "passed" and isinstance(message, str) and message.strip():
        result["message"] = clean_text(message.strip()[-MAX_MESSAGE_CHARACTERS:])
    return result


def from_ctrf(data: bytes) -> list[TestResult] | None:
    """The tests in a CTRF report, or None if this is no such report."""
    try:
        results = json.loads(data)["results"]
        if "tool" not in results and "summary" not in results:
            return None
        return [
            _result(each["name"], _STATUSES.get(each["status"], "error"), each.get("trace") or each.get("message"))
            for each in results["tests"]
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def from_listing(data: bytes) -> list[TestResult] | None:
    """The tests in a report like SWE-Bench Pro's, which is a list of names and statuses, or None for another file."""
    try:
        tests = [(each["name"], each["status"].lower()) for each in json.loads(data)["tests"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return [_result(name, _STATUSES.get(status, "error")) for name, status in tests] or None


def from_junit(data: bytes) -> list[TestResult] | None:
    """The tests in a JUnit XML report, or None if this is no such report."""
    tags: list[str] = []
    cases: list[TestResult] = []

    def start(tag: str, fields: dict[str, str]) -> None:
        tags.append(tag)
        if tag == "testcase":
            cases.append(_result("::".join(filter(None, map(fields.get, ("classname", "name")))), "passed"))
        elif tag in _JUNIT_STATUSES and cases:
            cases[-1] = _result(cases[-1]["name"], _JUNIT_STATUSES[tag], fields.get("message"))

    def refuse(*_: object) -> None:
        raise ValueError  # an entity could expand without bound

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError):
        return None
    return cases if tags[0] in ("testsuites", "testsuite") else None


def from_pytest_output(output: str) -> list[TestResult]:
    """The tests that pytest names under -v, or in its short summary."""
    found: dict[str, TestResult] = {}
    for line in _COLOUR.sub("", output).splitlines():
        if len(line) > MAX_MESSAGE_CHARACTERS:
            continue
        if summary := _SUMMARY_LINE.fullmatch(line):
            found[summary[2]] = _result(summary[2], _PYTEST_STATUSES.get(summary[1], "skipped"), summary[3])
        elif verbose := _VERBOSE_LINE.fullmatch(line):
            found[verbose[1]] = _result(verbose[1], _PYTEST_STATUSES.get(verbose[2], "skipped"))
    return list(found.values())


def reported_tests(files: Mapping[str, bytes]) -> list[TestResult] | None:
    """The tests in the CTRF reports among these files, or else in those of another kind. None if there is no report."""
    for ending, read in ((".json", from_ctrf), (".json", from_listing), (".xml", from_junit)):
        reports = [read(data) for name, data in sorted(files.items()) if name.endswith(ending)]
        if found := [report for report in reports if report is not None]:
            return [test for report in found for test in report]
    return None
