"""The routes of an audit: on a run, on a suite, and across runs."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api import audit_shapes as shapes
from evalhub.api.access import caller_of
from evalhub.api.analysis import WHERE, parameters_of
from evalhub.api.base import GRADING, Resource
from evalhub.api.strictness import Route
from evalhub.api.summaries import SuiteSerializer, SummarySerializer
from evalhub.operations import audits
from evalhub.operations.filters import Where
from runs.audit import model_tasks, suites
from runs.audit.report import across_runs, audit_progress, audit_report
from runs.audit.starting import estimate_audit, start_audit
from runs.audit.validation import validate
from runs.http import query_fields
from runs.jobs.recovery import sweep
from runs.models import Run
from runs.results.lookup import find_grading, find_run
from runs.results.summary import summarise
from runs.suites.operations import suite_result


def _started(run: Run) -> Response:
    return Response(summarise(find_run(run.pk)).model_dump(mode="json"), 201)


class RunAudits(Resource):
    @extend_schema(parameters=parameters_of(audits.AuditQuery), responses=shapes.Audit)
    @action(detail=True)
    def audit(self, request: Request, pk: str) -> Response:
        """What the run's audit has found so far."""
        return Response(audit_report(self.get_object(), audits.AuditQuery.parse(query_fields(request.query_params))))

    @extend_schema(request=audits.NewAudit, responses={202: shapes.AuditProgress})
    @audit.mapping.post
    def start_audit(self, request: Request, pk: str) -> Response:
        """Start an audit, or carry one on. With an empty body it does all that is free."""
        run, wanted = self.get_object(), audits.NewAudit.parse(self.body)
        start_audit(run, wanted, caller_of(request))
        return Response(audit_progress(run, wanted.grading), 202)

    @extend_schema(request=audits.NewAudit, responses=shapes.AuditEstimate)
    @action(["post"], detail=True, url_path="audit/estimate")
    def audit_estimate(self, request: Request, pk: str) -> Response:
        """What that audit would cost. Nothing is started."""
        return Response(estimate_audit(self.get_object(), audits.NewAudit.parse(self.body), caller_of(request)))

    @extend_schema(parameters=[GRADING], responses=shapes.AuditProgress)
    @action(detail=True, url_path="audit/progress")
    def audit_progress(self, request: Request, pk: str) -> Response:
        sweep()
        return Response(audit_progress(self.get_object(), self.grading_id))

    @extend_schema(request=audits.NewSuite, parameters=[GRADING, *WHERE], responses={201: SuiteSerializer})
    @action(["post"], detail=True)
    def suite(self, request: Request, pk: str) -> Response:
        """Store the scenarios of the chosen rollouts as a suite."""
        run, wanted = self.get_object(), audits.NewSuite.parse(self.body)
        where, grading = Where.parse(query_fields(request.query_params, "grading")), find_grading(run, self.grading_id)
        return Response(
            suite_result(suites.save_from_run(run, grading, where, wanted, caller_of(request))).model_dump(mode="json"),
            201,
        )


class SuiteAudits(Resource):
    @extend_schema(
        parameters=[OpenApiParameter("against", str, many=True, description="Other suites' names, for overlap.")],
        responses=shapes.SuiteValidation,
    )
    @action(detail=True)
    def validation(self, request: Request, pk: str) -> Response:
        """Scenarios that are unsolved, disputed, repeated, in another suite, or at odds with their targets."""
        return Response(validate(self.get_object(), audits.Validation.parse(query_fields(request.query_params))))

    @extend_schema(request=audits.NewSoundnessCheck, responses={201: SummarySerializer})
    @action(["post"], detail=True)
    def check(self, request: Request, pk: str) -> Response:
        """Start a run in which a model says whether each task and its target mean the same."""
        wanted = audits.NewSoundnessCheck.parse(self.body)
        return _started(model_tasks.check_soundness(self.get_object(), wanted, caller_of(request)))

    @extend_schema(request=audits.NewSubset, responses={201: SuiteSerializer})
    @action(["post"], detail=True)
    def subset(self, request: Request, pk: str) -> Response:
        """Store some of its scenarios as a suite."""
        wanted = audits.NewSubset.parse(self.body)
        return Response(
            suite_result(suites.save_subset(self.get_object(), wanted, caller_of(request))).model_dump(mode="json"), 201
        )

    @extend_schema(request=audits.NewCues, responses={201: SuiteSerializer})
    @action(["post"], detail=True)
    def cues(self, request: Request, pk: str) -> Response:
        """Store a suite of its multiple-choice questions, with and without planted cues."""
        wanted = audits.NewCues.parse(self.body)
        return Response(
            suite_result(suites.plant_cues(self.get_object(), wanted, caller_of(request))).model_dump(mode="json"), 201
        )

    @extend_schema(request=audits.NewQuestions, responses={201: SummarySerializer})
    @action(["post"], detail=False)
    def draft(self, request: Request) -> Response:
        """Start a run in which a model writes a suite from documents. The suite is stored when it ends."""
        return _started(model_tasks.draft_suite(audits.NewQuestions.parse(self.body), caller_of(request)))


class Audits(Route):
    @extend_schema(
        parameters=[
            OpenApiParameter("run", int, many=True, required=True),
            OpenApiParameter("taxonomy", str, description='A rubric\'s name, or "grader".'),
        ],
        responses=shapes.AuditsAcrossRuns,
    )
    def get(self, request: Request) -> Response:
        """Failure modes and scanners' findings, run by run."""
        return Response(across_runs(audits.AcrossRuns.parse(query_fields(request.query_params))))


class Taxonomies(Resource):
    write_role = Role.CURATOR

    @extend_schema(request=audits.NewTaxonomy, responses={201: SummarySerializer})
    def create(self, request: Request) -> Response:
        """Start a run in which a model proposes failure modes. They become a draft rubric."""
        return _started(model_tasks.propose_taxonomy(audits.NewTaxonomy.parse(self.body), caller_of(request)))
