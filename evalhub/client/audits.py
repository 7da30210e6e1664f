"""Validating coding tasks and auditing runs, as both the command line and Python do it."""

import threading
import time
from typing import Any

from evalhub import display
from evalhub.client.keywords import named_suite, python_keywords, store_suite, stored_rubric
from evalhub.client.progress import say
from evalhub.client.rows import suite_of
from evalhub.client.transport import Transport
from evalhub.client.waiting import POLL_SECONDS, wait_for_runs
from evalhub.engine.core.text import plural
from evalhub.operations.audit_reports import Audit
from evalhub.operations.audits import EstimateAudit, GetAudit, GetAuditProgress, StartAudit
from evalhub.operations.base import in_project
from evalhub.operations.suite_audits import SuiteValidation, ValidateSuite, ValidateTasks
from evalhub.operations.suites import FindSuite, StoredSuite
from evalhub.operations.summaries import ACTIVE


def find_suite(transport: Transport, reference: Any, fields: dict[str, Any], project: str = "") -> StoredSuite:
    """The suite of a name, or of a file, which is stored. The reading keywords are taken out of `fields`."""
    if isinstance(named := named_suite(reference, fields), int | str):
        return transport.call(in_project(FindSuite.parse({"reference": named}), project))
    return store_suite(transport, in_project(named, project))


def start_task_runs(transport: Transport, request: ValidateTasks) -> list[int]:
    """Start what validating some tasks still needs, say so, and return the runs to wait for."""
    runs = transport.call(request).runs
    say(*(f"Run {run.id}: {run.name}, {plural(run.rollouts, 'rollout')}" for run in runs))
    if not runs:
        say("Stored runs show all this already. To run the tasks again: --afresh")
    return [run.id for run in runs]


def validate(transport: Transport, rows: Any, keywords: dict[str, Any], project: str) -> SuiteValidation:
    against = python_keywords(ValidateSuite, {"against": keywords.pop("against", ())}).get("against", ())
    fields = python_keywords(ValidateTasks, keywords)
    suite = find_suite(transport, suite_of(rows), fields, project)
    trials = ValidateTasks.parse(fields | {"suite": suite.id})
    others = [find_suite(transport, suite_of(each), {}, suite.project) for each in against]
    request = trials.part(ValidateSuite).model_copy(update={"against": [f"{s.name}@{s.version}" for s in others]})
    found = transport.call(request)
    if not ((found.tasks or fields) and (runs := start_task_runs(transport, trials))):
        return found
    for run in wait_for_runs(transport, runs, None, threading.Event()):
        say(*[f"Run {run.id} is {run.status}. {run.reason or ''}"] * (run.status in ("paused", "cancelled")))
    return transport.call(request)


def audit(transport: Transport, keywords: dict[str, Any]) -> Audit:
    fields = python_keywords(StartAudit, keywords)
    fields["scanners"] = [
        stored_rubric(transport, each, reuse=False, run=fields["run"]) for each in fields.get("scanners", ())
    ]
    fields["taxonomy"] = stored_rubric(transport, fields.get("taxonomy", ""), reuse=False, run=fields["run"])
    request = StartAudit.parse(fields)
    if (estimate := transport.call(request.part(EstimateAudit))).calls or estimate.cheat_rollouts:
        say(f"It makes {display.estimated(estimate)}.")
    progress = transport.call(request)
    while progress.status in ACTIVE or progress.in_flight:
        time.sleep(POLL_SECONDS)
        progress = transport.call(request.part(GetAuditProgress))
    return transport.call(request.part(GetAudit))
