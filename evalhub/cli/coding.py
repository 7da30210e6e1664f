"""Prints a rollout's shell commands, tests or changed files, for `events --show`."""

from collections.abc import Iterator
from textwrap import indent

from evalhub.cli.connection import connect
from evalhub.cli.output import result
from evalhub.engine.core.commands import command_of
from evalhub.engine.core.events import Kind
from evalhub.engine.core.task_reports import ChangeReport, VerifierReport
from evalhub.engine.core.terminal import Screen
from evalhub.operations.events import GetEvent, ListEvents
from evalhub.operations.rollouts import GetRollout


def _show_commands(rollout: int) -> None:
    found, lines = [], list[str]()
    for event in connect().call(ListEvents(rollout=rollout)):
        is_unloaded = event.body is None and event.kind in (Kind.TOOL_CALL, Kind.MESSAGE)
        body = connect().call(GetEvent(event=event.id)).body if is_unloaded else event.body
        if command := command_of(event.name, body or {}):
            found.append({"event": event.seq} | command._asdict())
            ending = ", ".join(filter(None, (f"event {event.seq}", command.ending)))
            lines += f"$ {command.line.rstrip()}", Screen(command.output or "").text, f"[{ending}]\n"
    if not found:
        connect().call(GetRollout(rollout=rollout))  # an error, if there is no such rollout
    result({"commands": found}, "\n".join(filter(None, lines)).rstrip() or "It ran no shell command.")


def _show_tests(rollout: int) -> None:
    reports = connect().call(GetRollout(rollout=rollout)).verifications
    result({"verifications": reports}, "\n\n".join("\n".join(_tests(each)) for each in reports) or "It has no tests.")


def _tests(report: VerifierReport) -> Iterator[str]:
    yield report.heading
    yield from (f"Guard: {each}" for each in report.guards)
    for test in report.tests:
        yield f"{test.status:8}{test.name}"
        if test.message:
            yield indent(Screen(test.message).text, " " * 8)
    if report.output:
        yield f"\nThe verifier's output:\n{Screen(report.output).text}"


def _show_changes(rollout: int) -> None:
    reports = connect().call(GetRollout(rollout=rollout)).changes
    text = "\n\n".join("\n".join(_files(each)) for each in reports)
    result({"changes": reports}, text or "It has no record of changed files.")


def _files(report: ChangeReport) -> Iterator[str]:
    yield report.summary
    yield from (f"\n{file.heading}\n{file.diff}".removesuffix("\n") for file in report.files)


SHOWS = {"commands": _show_commands, "tests": _show_tests, "changes": _show_changes}
