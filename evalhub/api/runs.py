from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.access import caller_of
from evalhub.api.analysis import WHERE, BreakdownSerializer, parameters_of
from evalhub.api.audits import RunAudits
from evalhub.api.base import GRADING, IDEMPOTENCY_KEY, TIMEOUT, AnyAccept, IdFilter
from evalhub.api.comparisons import GATE_PARAMETERS, GateSerializer
from evalhub.api.rubric_shapes import Calibration, CriteriaReport
from evalhub.api.strategies import StrategyReportSerializer
from evalhub.api.summaries import ProgressSerializer, SuiteSerializer, SummarySerializer
from evalhub.api.training_shapes import Signal
from evalhub.api.waiting import wait_until
from evalhub.engine.core.errors import InputError
from evalhub.gate_reports import junit, markdown
from runs.analysis.breakdown import breakdown
from runs.analysis.buffers import save_buffer
from runs.analysis.criteria import by_criterion, criteria_report
from runs.analysis.gate import gate
from runs.analysis.strategy import strategy_report
from runs.execution.control import cancel_run, delete_run, resume_run
from runs.execution.gradings import grade_run
from runs.execution.starting import create_run
from runs.http import calibration_for, export_response, query_fields, whole_number
from runs.jobs.recovery import sweep
from runs.models import ACTIVE, Run, Status, without_steps
from runs.requests import GateRequest, NewBuffer, NewGrading, NewRun, Resumption
from runs.results.lookup import all_runs, find_grading, find_run
from runs.results.progress import progress_of
from runs.results.sorting import SORT_HELP
from runs.results.summary import run_record, status_under, summarise
from runs.suites.reading import suite_fields
from runs.training.requests import DataQuery, SignalQuery
from runs.training.signal import signal_report


class RunFilter(filters.FilterSet):
    status = filters.ChoiceFilter(choices=Status.choices)
    suite = filters.CharFilter(method="_of_suite", help_text="An id, a NAME for all its versions, or NAME@VERSION.")
    model = filters.CharFilter()
    name = filters.CharFilter()
    training = IdFilter("training__training", help_text="Its steps, which are otherwise left out, and its evaluations.")

    def _of_suite(self, runs: QuerySet[Run], _: str, reference: str) -> QuerySet[Run]:
        name, at, version = reference.partition("@")
        if at:
            return runs.filter(suite__name=name, suite__version=whole_number({"version": version}, "version") or 0)
        is_id = name.isascii() and name.isdecimal() and len(name) <= 18
        return runs.filter(suite=int(name)) if is_id else runs.filter(suite__name=name)


class RecordSerializer(serializers.Serializer):
    suite = serializers.CharField()
    suite_digest = serializers.CharField()
    model = serializers.JSONField(allow_null=True)
    settings = serializers.JSONField()
    package_version = serializers.CharField()


class Runs(RunAudits):
    queryset = all_runs()
    serializer_class = SummarySerializer
    filterset_class = RunFilter
    order = "-id"
    write_role = Role.RESEARCHER

    def summary(self, run: Run, grading_id: int | None = None, status: int = 200) -> Response:
        run = find_run(run.pk)
        return Response(SummarySerializer(summarise(run, find_grading(run, grading_id))).data, status)

    def list(self, request: Request) -> Response:
        """Summaries, newest first."""
        runs = self.get_queryset() if request.query_params.get("training") else without_steps(self.get_queryset())
        return self.page_of(self.filter_queryset(runs), SummarySerializer, summarise)

    @extend_schema(parameters=[GRADING])
    def retrieve(self, request: Request, pk: str) -> Response:
        return self.summary(self.get_object(), self.grading_id)

    @extend_schema(request=NewRun, parameters=[IDEMPOTENCY_KEY], responses={201: SummarySerializer})
    def create(self, request: Request) -> Response:
        """Start a run. It returns at once: ask the run's `wait` until its status is neither queued nor running."""
        return self.summary(create_run(NewRun.parse(self.body), caller_of(request), self.idempotency_key), status=201)

    @extend_schema(parameters=[GRADING, TIMEOUT])
    @action(detail=True)
    def wait(self, request: Request, pk: str) -> Response:
        """The summary, as soon as the run is neither queued nor running, or when the time is up."""
        run = self.get_object()
        grading = find_grading(run, self.grading_id)
        wait_until(request, lambda: status_under(find_run(run.pk), grading)[0] not in ACTIVE)
        return self.summary(run, self.grading_id)

    @extend_schema(parameters=[GRADING], responses=ProgressSerializer)
    @action(detail=True)
    def progress(self, request: Request, pk: str) -> Response:
        """Counts only, which is cheaper than the summary of a large run."""
        run = self.get_object()
        find_grading(run, self.grading_id)
        sweep()
        return Response(ProgressSerializer(progress_of(run.pk, self.grading_id)).data)

    @extend_schema(
        parameters=GATE_PARAMETERS,
        responses={
            (200, "application/json"): GateSerializer,
            (200, "application/xml"): OpenApiTypes.STR,
            (200, "text/markdown"): OpenApiTypes.STR,
        },
    )
    @action(detail=True, content_negotiation_class=AnyAccept)
    def gate(self, request: Request, pk: str) -> HttpResponse:
        """Pass, fail or inconclusive. The status is 200 for all three, and nothing is stored."""
        verdict = gate(self.get_object(), GateRequest.parse(query_fields(request.query_params, "format")))
        match request.query_params.get("format") or "json":
            case "json":
                return Response(verdict)
            case "junit":
                return HttpResponse(junit(verdict), "application/xml; charset=utf-8")
            case "markdown":
                return HttpResponse(markdown(verdict, settings.PUBLIC_URL), "text/markdown; charset=utf-8")
        raise InputError('"format" should be json, junit or markdown.')

    def destroy(self, request: Request, pk: str) -> Response:
        """Researchers may delete their own runs, and admins any."""
        delete_run(self.get_object().pk, caller_of(request))
        return Response(status=204)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        run = self.get_object()
        cancel_run(run.pk, caller_of(request))
        return self.summary(run)

    @extend_schema(request=Resumption)
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        """Carry on with what is unfinished, and optionally with what ended in an error."""
        run, resumption = self.get_object(), Resumption.parse(self.body)
        resume_run(run.pk, resumption, caller_of(request))
        return self.summary(run, resumption.grading)

    @extend_schema(request=NewGrading, parameters=[IDEMPOTENCY_KEY], responses={201: SummarySerializer})
    @action(["post"], detail=True)
    def grade(self, request: Request, pk: str) -> Response:
        """Grade the stored rollouts again, without calling the agent. The summary is under the new grading."""
        run = self.get_object()
        grading = grade_run(run, NewGrading.parse(self.body), caller_of(request), self.idempotency_key)
        return self.summary(run, grading.pk, status=201)

    @extend_schema(parameters=[GRADING], responses=BreakdownSerializer)
    @action(detail=True)
    def breakdown(self, request: Request, pk: str) -> Response:
        """Scores by tag, distributions, tools, and why rollouts ended."""
        run = self.get_object()
        return Response(breakdown(run, find_grading(run, self.grading_id)))

    @extend_schema(parameters=[GRADING], responses=StrategyReportSerializer)
    @action(detail=True)
    def strategy(self, request: Request, pk: str) -> Response:
        """Its score by the number of attempts, and what its strategy did."""
        run = self.get_object()
        return Response(strategy_report(run, find_grading(run, self.grading_id)))

    @extend_schema(request=NewBuffer, parameters=[GRADING], responses={201: SuiteSerializer})
    @action(["post"], detail=True)
    def buffer(self, request: Request, pk: str) -> Response:
        """Of a run that iterated: store the histories with the most varied rewards as a suite."""
        run, wanted = self.get_object(), NewBuffer.parse(self.body)
        return Response(
            suite_fields(save_buffer(run, find_grading(run, self.grading_id), wanted, caller_of(request))), 201
        )

    @extend_schema(parameters=parameters_of(SignalQuery), responses=Signal)
    @action(detail=True)
    def signal(self, request: Request, pk: str) -> Response:
        """Each scenario's rewards and GRPO advantages, and the groups that teach nothing."""
        return Response(signal_report(self.get_object(), SignalQuery.parse(query_fields(request.query_params))))

    @extend_schema(parameters=[GRADING], responses=CriteriaReport)
    @action(detail=True)
    def criteria(self, request: Request, pk: str) -> Response:
        """Under a rubric: scores by axis, the criteria that lose most points, and worst-of-k."""
        run = self.get_object()
        return Response(criteria_report(by_criterion(run, find_grading(run, self.grading_id))))

    @extend_schema(
        parameters=[
            GRADING,
            OpenApiParameter("sampling", enum=["random"]),
            OpenApiParameter("criterion", int, description="An id."),
        ],
        responses=Calibration,
    )
    @action(detail=True)
    def calibration(self, request: Request, pk: str) -> Response:
        """How far its judge agrees with people, over every run that the judge graded by this rubric version."""
        return Response(calibration_for(find_grading(self.get_object(), self.grading_id), request.query_params))

    @extend_schema(responses=RecordSerializer)
    @action(detail=True)
    def record(self, request: Request, pk: str) -> Response:
        """What is needed to repeat the run."""
        return Response(RecordSerializer(run_record(self.get_object())).data)

    @extend_schema(
        parameters=[
            OpenApiParameter(
                "format",
                str,
                required=True,
                description="rollouts, csv or bundle. For training: sft, preference, grpo or failures.",
            ),
            OpenApiParameter("sort", str, description=f"For rollouts and csv, in place of suite order: {SORT_HELP}."),
            *parameters_of(DataQuery),
            *WHERE,
        ],
        responses={(200, "application/x-ndjson"): OpenApiTypes.STR, (200, "text/csv"): OpenApiTypes.STR},
    )
    @action(detail=True, content_negotiation_class=AnyAccept)
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        """Training data comes with the header EvalHub-Export, which counts in JSON what it holds and leaves out."""
        return export_response(self.get_object(), request.query_params)
