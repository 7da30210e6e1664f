"""Downloading a report."""

import re

from django.http import HttpRequest, StreamingHttpResponse

from evalhub.engine.core.errors import InputError
from evalhub.operations.reports import MakeReport
from frontend.views.common import caller_of
from runs.dispatch import dispatch
from runs.http import form_fields, respond_with


def report_download(request: HttpRequest) -> StreamingHttpResponse:
    fields = form_fields(MakeReport, request.GET)
    if "run" not in fields:
        raise InputError("No run is chosen. Go back, and tick the runs for the report.")
    # The form has one box for the ids of all the rollouts.
    fields["rollouts"] = re.findall(r"[^\s,]+", " ".join(fields.get("rollouts", ())))
    return respond_with(dispatch(MakeReport.parse(fields), caller_of(request)))
