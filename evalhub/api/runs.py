from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.analysis import parameters_of
from evalhub.api.audits import RunAudits
from evalhub.api.summaries import SummarySerializer
from evalhub.api.training_shapes import Signal
from evalhub.operations.training import SignalQuery
from runs.http import query_fields
from runs.results.lookup import all_runs
from runs.training.signal import signal_report


class Runs(RunAudits):
    queryset = all_runs()
    serializer_class = SummarySerializer
    order = "-id"
    write_role = Role.RESEARCHER

    @extend_schema(parameters=parameters_of(SignalQuery), responses=Signal)
    @action(detail=True)
    def signal(self, request: Request, pk: str) -> Response:
        """Each scenario's rewards and GRPO advantages, and the groups that teach nothing."""
        return Response(signal_report(self.get_object(), SignalQuery.parse(query_fields(request.query_params))))
