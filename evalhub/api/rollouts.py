from evalhub.accounts.models import Role
from evalhub.api.base import Resource
from runs.models import Rollout


class Rollouts(Resource):
    queryset = Rollout.objects.filter(parent=None, run__draft_of=None)
    write_role = Role.RESEARCHER
