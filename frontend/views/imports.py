"""Uploading traces, and watching them come in."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from evalhub.engine.core.errors import InputError
from evalhub.operations.imports import PART_OF_JOB, StartImport
from frontend.advice import advice
from frontend.views.common import caller_of, page_of
from runs.http import form_fields, status_of
from runs.transfer.imports.jobs import all_imports, import_result, import_uploads


def import_list(request: HttpRequest) -> HttpResponse:
    problem, status = "", 200
    is_script = request.headers.get("Accept") == "application/json"
    if request.method == "POST":
        try:
            wanted = StartImport.parse(form_fields(StartImport, request.POST, request.FILES))
            url = import_uploads(wanted, caller_of(request)).url
            return JsonResponse({"url": url}, headers={"Location": url}) if is_script else redirect(url)
        except InputError as error:
            problem, status = str(error), status_of(error)
    if problem and is_script:
        return JsonResponse({"error": {"message": advice(problem)}}, status=status)
    context = {"page": page_of(request, all_imports().select_related("created_by"), 15), "problem": problem}
    return render(request, "frontend/imports.html", context, status=status)


def import_page(request: HttpRequest, import_id: int) -> HttpResponse:
    job = get_object_or_404(all_imports(), pk=import_id)
    summaries = {summary.id: summary for summary in import_result(job).runs}
    shown = [each for each in job.files if each["message"] != PART_OF_JOB]
    files = [each | {"runs": [summaries[id_] for id_ in each["runs"] if id_ in summaries]} for each in shown]
    return render(request, "frontend/import.html", {"job": job, "files": files, "in_jobs": len(job.files) - len(shown)})
