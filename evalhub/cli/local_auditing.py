"""Audits on this machine."""

from evalhub.cli.auditing import Auditing
from evalhub.cli.hub import Document
from evalhub.cli.local import LocalHub
from evalhub.engine.grading.grader import graders
from evalhub.operations import audits as requests
from evalhub.operations.filters import Where
from runs.audit import model_tasks, starting, suites
from runs.audit.report import across_runs, audit_progress, audit_report
from runs.audit.validation import validate
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.models import Run
from runs.results.lookup import find_grading, find_run
from runs.results.summary import summarise
from runs.suites.operations import suite_result
from runs.suites.storing import find_suite


class LocalAuditing(LocalHub, Auditing):
    def _planned(self, run: int, fields: Document) -> tuple[Run, requests.NewAudit, Caller]:
        found, wanted = find_run(run), requests.NewAudit.parse(fields)
        grader = grading.grader if (grading := find_grading(found, wanted.grading)) else ""
        is_program = wanted.paid_probes and grader in graders.names() and graders.get(grader).runs_code
        return found, wanted, self._working_caller(is_program or bool(self.owner))

    def estimate_audit(self, run: int, fields: Document) -> Document:
        return starting.estimate_audit(*self._planned(run, fields))

    def start_audit(self, run: int, fields: Document) -> None:
        starting.start_audit(*self._planned(run, fields))

    def audit_progress(self, run: int, grading: int | None) -> Document:
        sweep()
        return audit_progress(find_run(run), grading)

    def audit(self, run: int, fields: Document) -> Document:
        return audit_report(find_run(run), requests.AuditQuery.parse(fields))

    def audits(self, fields: Document) -> Document:
        return across_runs(requests.AcrossRuns.parse(fields))

    def propose_taxonomy(self, fields: Document) -> Document:
        return _summary(model_tasks.propose_taxonomy(requests.NewTaxonomy.parse(fields), self._working_caller()))

    def find_suite(self, reference: str) -> Document:
        return suite_result(find_suite(reference)).model_dump(mode="json")

    def validate(self, suite: int, fields: Document) -> Document:
        return validate(find_suite(suite), requests.Validation.parse(fields))

    def check_soundness(self, suite: int, fields: Document) -> Document:
        wanted = requests.NewSoundnessCheck.parse(fields)
        return _summary(model_tasks.check_soundness(find_suite(suite), wanted, self._working_caller()))

    def plant_cues(self, suite: int, fields: Document) -> Document:
        return suite_result(suites.plant_cues(find_suite(suite), requests.NewCues.parse(fields), Caller())).model_dump(
            mode="json"
        )

    def save_subset(self, suite: int, fields: Document) -> Document:
        return suite_result(
            suites.save_subset(find_suite(suite), requests.NewSubset.parse(fields), Caller())
        ).model_dump(mode="json")

    def save_from_run(self, run: int, grading: int | None, where: Document, fields: Document) -> Document:
        found, wanted = find_run(run), requests.NewSuite.parse(fields)
        return suite_result(
            suites.save_from_run(found, find_grading(found, grading), Where.parse(where), wanted, Caller())
        ).model_dump(mode="json")

    def draft_suite(self, fields: Document) -> Document:
        return _summary(model_tasks.draft_suite(requests.NewQuestions.parse(fields), self._working_caller()))


def _summary(run: Run) -> Document:
    return summarise(find_run(run.pk)).model_dump(mode="json")
