from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.analysis import parameters_of
from evalhub.api.base import Resource
from evalhub.operations.training import CreditQuery
from runs.http import query_fields
from runs.models import Rollout
from runs.results.rollouts import find_rollout
from runs.training.credit import Credit, credit_of


class Rollouts(Resource):
    queryset = Rollout.objects.filter(parent=None, run__draft_of=None)
    write_role = Role.RESEARCHER

    @extend_schema(parameters=parameters_of(CreditQuery), responses=Credit)
    @action(detail=True)
    def credit(self, request: Request, pk: str) -> Response:
        """Its advantage in its scenario's group, and that of each of its turns."""
        return Response(credit_of(find_rollout(int(pk)), CreditQuery.parse(query_fields(request.query_params))))
