"""The page on which a project's admin manages its webhooks, and sees their deliveries."""

from typing import get_args

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from evalhub.engine.core.errors import InputError
from evalhub.operations.projects import GetProject
from evalhub.operations.webhooks import AddWebhook, EventName, ListDeliveries, ListWebhooks, PingWebhook, RemoveWebhook
from frontend.views.common import caller_of, posted
from runs.admin.projects import get_project
from runs.http import status_of
from runs.webhooks import operations

RECENT = 50


@never_cache
def webhooks_page(request: HttpRequest, project_id: int) -> HttpResponse:
    caller, problem = caller_of(request), None
    project = get_project(GetProject.parse({"project": project_id}), caller)
    caller.require_project_admin("Managing webhooks")
    if request.method == "POST":
        try:
            _change(request)
            return redirect("webhooks", project_id)
        except InputError as error:
            problem = error
    webhooks = operations.list_webhooks(ListWebhooks(), caller)
    sent = operations.list_deliveries(ListDeliveries(), caller)
    context = {
        "project": project,
        "problem": problem,
        "events": get_args(EventName),
        "ticked": request.POST.getlist("events") if request.POST.get("action") == "add" else get_args(EventName),
        "webhooks": list(map(webhooks.result_of, webhooks.queryset.filter(project=project_id).order_by("id"))),
        "deliveries": list(map(sent.result_of, sent.queryset.filter(project=project_id).order_by("-id")[:RECENT])),
    }
    return render(request, "frontend/projects/webhooks.html", context, status=status_of(problem) if problem else 200)


def _change(request: HttpRequest) -> None:
    caller = caller_of(request)
    match request.POST.get("action"):
        case "add":
            if not (events := request.POST.getlist("events")):
                raise InputError("Tick at least one event.")
            # With all of them ticked it is also sent those that a later release adds.
            fields = {"url": "", "events": [] if set(events) == set(get_args(EventName)) else events}
            added = operations.add_webhook(AddWebhook.parse(fields | posted(request, "url", "name", "secret")), caller)
            messages.success(request, f"Webhook {added.id} is added. Send it a test.")
        case "test":
            if error := operations.ping_webhook(PingWebhook.parse(posted(request, "webhook")), caller).error:
                messages.error(request, f"The test failed. {error}")
            else:
                messages.success(request, "The test was delivered.")
        case "remove":
            operations.remove_webhook(RemoveWebhook.parse(posted(request, "webhook")), caller)
            messages.success(request, "The webhook is removed.")
