"""Auditing inside the test's process."""

from evalhub.operations.audits import GetAudit, StartAudit
from runs.audit.report import audit_report
from runs.audit.starting import start_audit
from runs.jobs.caller import Caller
from tests.support.runs import work


def quiz(count=8):
    """The right letters go round from A to D."""
    options = "A) red\nB) green\nC) blue\nD) grey"
    return [{"id": f"q{n}", "input": f"Which is item {n}?\n{options}", "target": "ABCD"[n % 4]} for n in range(count)]


def audited(run, **fields):
    run = run if isinstance(run, int) else run.pk
    start_audit(StartAudit.parse(fields | {"run": run}), Caller())
    work()
    return audit_report(GetAudit(run=run, grading=fields.get("grading"), limit=500), Caller()).model_dump(mode="json")


def by_name(rows, field):
    return {row["name"]: row[field] for row in rows}


def post(api, route, **body):
    response = api.post(f"/api/v1/{route}", body, "application/json")
    work()
    return response.json()
