"""One row of a suite in full, and editing its own rubric."""

import json

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evalhub.accounts.models import Role
from evalhub.engine.core.criteria import Criterion, Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.grader import graders
from frontend.forms.rubrics import RowRubricForm, cells_of
from frontend.views.coding import task_in
from frontend.views.common import caller_of
from runs.models import SuiteRow
from runs.suites.row_rubrics import change_row_rubric, latest_version
from runs.suites.storing import find_suite


def _row(suite_id: int, position: int) -> SuiteRow:
    return get_object_or_404(
        find_suite(suite_id).rows.select_related("scenario", "rubric"), position=min(position, 2**31 - 1)
    )


def row_page(request: HttpRequest, suite_id: int, position: int) -> HttpResponse:
    stored = _row(suite_id, position)
    suite, row, latest = stored.suite, stored.as_value(), latest_version(stored.suite)
    context = {"suite": suite, "stored": stored, "row": row, "task": task_in(row.scenario.world)}
    context["input"] = json.loads(stored.scenario.body)["input"]
    context["newer"] = latest != suite and latest.rows.filter(key=stored.key).order_by("position").first()
    context["may_edit"] = latest == suite and suite.digest and not suite.imported
    return render(request, "frontend/suite_row.html", context)


def edit_rubric(request: HttpRequest, suite_id: int, position: int) -> HttpResponse:
    (caller := caller_of(request)).require(Role.CURATOR, "Editing a rubric")
    row = _row(suite_id, position)
    criteria, rules = (row.rubric.as_values(), row.rubric.rules) if row.rubric else ([Criterion("")], Rules())
    form = RowRubricForm(request.POST if request.method == "POST" else None, criteria, rules)
    if form.is_valid():
        try:
            saved = change_row_rubric(row, form.criteria, caller)
            said = f"Saved as {saved}. New runs use it, and so does Grade again on the runs of earlier versions."
            messages.success(request, said if saved != row.suite else "Nothing has changed.")
            return redirect("suite-row", saved.pk, position)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"form": form, "stored": row, "blank": cells_of(Criterion("")), "graders": graders.names()}
    return render(request, "frontend/row_rubric.html", context)
