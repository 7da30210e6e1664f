"""The catalogue of benchmarks, from which one is downloaded, or stored from a local copy."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import ForbiddenError, InputError
from evalhub.operations.benchmarks import FetchSuite, ListBenchmarks, StoreBenchmark
from frontend.views.common import caller_of
from runs.execution.catalogue import list_benchmarks
from runs.execution.endpoints import stored_models
from runs.http import form_fields
from runs.suites.benchmarks import add_benchmark, fetch_suite


def catalogue(request: HttpRequest) -> HttpResponse:
    """The page. Its forms store a suite, and lead to the New run form with that suite chosen."""
    caller, problem = caller_of(request), ""
    try:
        if request.method == "POST":
            caller.require(Role.RESEARCHER, "Adding a benchmark")
            if "reference" in request.POST:
                suite = fetch_suite(FetchSuite.parse(form_fields(FetchSuite, request.POST)), caller)
            else:
                fields = form_fields(StoreBenchmark, request.POST, request.FILES)
                suite = add_benchmark(StoreBenchmark.parse(fields), caller)
            return redirect(f"{reverse('new-run')}?suite={suite.id}")
        found = list_benchmarks(ListBenchmarks.parse(form_fields(ListBenchmarks, request.GET)), caller)
    except ForbiddenError:
        raise
    except InputError as error:
        problem, found = str(error), list_benchmarks(ListBenchmarks(), caller)
    context = {"benchmarks": found.benchmarks, "problem": problem, "stored_models": stored_models()}
    return render(request, "frontend/benchmarks.html", context, status=400 if problem else 200)
