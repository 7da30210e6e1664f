from evalhub.accounts.models import Role
from evalhub.api.audits import SuiteAudits
from evalhub.api.summaries import SuiteSerializer
from runs.models import Suite


class Suites(SuiteAudits):
    queryset = Suite.objects.all()
    serializer_class = SuiteSerializer
    write_role = Role.RESEARCHER
