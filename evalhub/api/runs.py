from django.conf import settings
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.access import caller_of
from evalhub.api.analysis import BreakdownSerializer, parameters_of
from evalhub.api.audits import RunAudits
from evalhub.api.base import GRADING
from evalhub.api.comparisons import GATE_PARAMETERS, GateSerializer
from evalhub.api.rubric_shapes import Calibration, CriteriaReport
from evalhub.api.strategies import StrategyReportSerializer
from evalhub.api.summaries import SuiteSerializer, SummarySerializer
from evalhub.api.training_shapes import Signal
from evalhub.api.views import AnyAccept
from evalhub.engine.core.errors import InputError
from evalhub.gate_reports import junit, markdown
from evalhub.operations.analysis import GateRequest, NewBuffer
from evalhub.operations.training import SignalQuery
from runs.analysis.breakdown import breakdown
from runs.analysis.buffers import save_buffer
from runs.analysis.criteria import by_criterion, criteria_report
from runs.analysis.gate import gate
from runs.analysis.strategy import strategy_report
from runs.http import calibration_for, query_fields
from runs.results.lookup import all_runs, find_grading
from runs.suites.operations import suite_result
from runs.training.signal import signal_report


class Runs(RunAudits):
    queryset = all_runs()
    serializer_class = SummarySerializer
    order = "-id"
    write_role = Role.RESEARCHER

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
            suite_result(save_buffer(run, find_grading(run, self.grading_id), wanted, caller_of(request))).model_dump(
                mode="json"
            ),
            201,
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
