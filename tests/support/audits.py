"""Auditing inside the test's process."""

from evalhub.operations.audits import AuditQuery, NewAudit
from runs.audit.report import audit_report
from runs.audit.starting import start_audit
from runs.jobs.caller import Caller
from runs.results.lookup import find_run
from tests.support.runs import work


def quiz(count=8):
    """The right letters go round from A to D."""
    options = "A) red\nB) green\nC) blue\nD) grey"
    return [{"id": f"q{n}", "input": f"Which is item {n}?\n{options}", "target": "ABCD"[n % 4]} for n in range(count)]


def audited(run, **fields):
    run = find_run(run if isinstance(run, int) else run.pk)
    start_audit(run, NewAudit.parse(fields), Caller())
    work()
    return audit_report(find_run(run.pk), AuditQuery(grading=fields.get("grading"), limit=500))


def by_name(rows, field):
    return {row["name"]: row[field] for row in rows}


def post(api, route, **body):
    response = api.post(f"/api/v1/{route}", body, "application/json")
    work()
    return response.json()
