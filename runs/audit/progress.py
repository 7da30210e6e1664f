"""An audit's passes over a run, and how far they are."""

from evalhub.operations.audit_reports import NOT_AUDITED, AuditProgress
from evalhub.operations.audits import GetAuditProgress
from runs.audit.findings import scans_of
from runs.audit.probing import probe_of
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.jobs.stages import combine
from runs.models import Grading, Job, Purpose, Run
from runs.results.audit_verdicts import latest
from runs.results.lookup import find_grading, find_run


def audited_grading(run: Run, grading_id: int | None) -> Grading | None:
    """The grading that an audit is about. The id of one of the audit's own gradings stands for the primary one."""
    grading = find_grading(run, grading_id)
    return run.grading if grading and grading.purpose else grading


def passes_of(run: Run, grading: Grading | None) -> list[Grading]:
    sorts = latest(Purpose.MODES).filter(run=run).select_related("stage", "rubric__rubric")
    return [*scans_of(run), *sorts, *filter(None, [probe_of(grading)])]


def get_audit_progress(request: GetAuditProgress, caller: Caller) -> AuditProgress:
    sweep()
    return audit_progress(find_run(request.run), request.grading)


def audit_progress(run: Run, grading_id: int | None) -> AuditProgress:
    stages = [each.stage for each in passes_of(run, audited_grading(run, grading_id))]
    status, reason = combine(stages) if stages else (NOT_AUDITED, "")
    jobs = Job.objects.filter(stage__in=stages)
    in_flight = jobs.filter(lease_until__isnull=False).exists()
    return AuditProgress(status=status, reason=reason or None, left=jobs.count(), in_flight=in_flight)
