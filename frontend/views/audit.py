"""A run's Audit tab, and audits across runs."""

from typing import Any

from django.contrib import messages
from django.db.models import F, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.operations.audits import CompareAudits, EstimateAudit, GetAudit, ListCheats, ProposeTaxonomy, StartAudit
from evalhub.operations.labels import AddLabel, RemoveLabel
from frontend.forms.audits import AuditForm
from frontend.views.common import asked, caller_of, page_of, posted
from frontend.views.run import run_context
from runs.audit.model_tasks import propose_taxonomy
from runs.audit.modes import across_runs
from runs.audit.probing import list_cheats
from runs.audit.report import audit_progress, audit_report, audited_grading
from runs.audit.starting import estimate_audit, start_audit
from runs.http import whole_number
from runs.models import ACTIVE, Grading, Run
from runs.results.lookup import find_run, find_runs
from runs.results.run_filters import listed_runs
from runs.review.labelling import add_label, remove_label

SHOWN = 10


def audit_page(request: HttpRequest, run_id: int) -> HttpResponse:
    run, grading = find_run(run_id), whole_number(request.GET, "grading")
    if grading and (audited := audited_grading(run, grading)) and audited.pk != grading:
        return redirect("audit", run_id)
    if request.headers.get("HX-Request") and (progress := audit_progress(run, grading)).status in ACTIVE:
        return render(request, "frontend/audit/progress.html", {"audit": progress})
    if request.headers.get("HX-Request") and not run.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    wanted = GetAudit(run=run.pk, grading=grading, limit=SHOWN)
    report = audit_report(wanted, caller_of(request), asked(request, "taxonomy"))
    found = [each for each in report.findings if each.rollout]
    context = {"tab": "audit", "audit": report, "found": found, "failures": report.failures, "run_ids": [run.pk]}
    context["total"] = sum(each.findings for each in report.scanners)
    if cheats := report.cheats:
        totals = sorted(cheats.totals, key=lambda each: (-each.scores, -each.unguarded))
        context["cheat_rows"] = [(each, cheats.scoring_unguarded(each.name)) for each in totals]
        context["notable"] = [each for each in cheats.notable if not (each.is_error and report.status in ACTIVE)]
    return render(request, "frontend/audit/run.html", run_context(request, run_id) | context)


def cheats_page(request: HttpRequest, run_id: int) -> HttpResponse:
    fields = {name: asked(request, name) for name in ("cheat", "scenario")}
    wanted = ListCheats.parse(fields | {"run": run_id, "grading": whole_number(request.GET, "grading")})
    page = page_of(request, list_cheats(wanted, caller_of(request)).cheats, 25)
    return render(request, "frontend/audit/cheats.html", {"run": find_run(run_id), "wanted": wanted, "page": page})


def _runs(request: HttpRequest) -> CompareAudits:
    return CompareAudits.parse({"run": request.GET.getlist("run"), "taxonomy": asked(request, "taxonomy")})


def audits_page(request: HttpRequest) -> HttpResponse:
    if not request.GET.get("run"):
        audits = Grading.with_previews.filter(run=OuterRef("pk")).exclude(purpose="")
        runs = listed_runs().annotate(audited_at=Subquery(audits.order_by("-id").values("created_at")[:1]))
        page = page_of(request, runs.order_by(F("audited_at").desc(nulls_last=True), "-id"))
        return render(request, "frontend/audit/list.html", {"page": page})
    found = across_runs(wanted := _runs(request), caller_of(request))
    is_live = any(audit_progress(run, None).status in ACTIVE for run in find_runs(wanted.run))
    context = {"failures": found, "run_ids": wanted.run, "is_live": is_live}
    return render(request, "frontend/audit/runs.html", context)


def new_audit(request: HttpRequest) -> HttpResponse:
    """The form that starts audits. A costly one shows its estimate first, and starts if the form is sent unchanged."""
    (caller := caller_of(request)).require(Role.RESEARCHER, "Auditing a run")
    runs = find_runs(_runs(request).run)
    form, grading = AuditForm(request.POST if request.method == "POST" else None), whole_number(request.GET, "grading")
    context: dict[str, Any] = {"form": form, "runs": runs}
    with form.showing_errors():
        if form.is_valid():
            fields = form.request_fields(len(runs)) | {"grading": grading}
            wanted = {run: StartAudit.parse(fields | {"run": run.pk}) for run in runs}
            estimates = [(run, estimate_audit(wanted[run].part(EstimateAudit), caller)) for run in runs]
            context |= {"estimates": estimates, "agreed": wanted[runs[0]].model_dump_json()}
            is_costly = any(each.calls or each.cheat_rollouts for _, each in estimates)
            if request.POST.get("agreed") == context["agreed"] or not is_costly:
                for run in runs:
                    start_audit(wanted[run], caller)
                return redirect(_page_of(runs, grading))
    return render(request, "frontend/audit/new.html", context)


def _page_of(runs: list[Run], grading: int | None) -> str:
    if len(runs) > 1:
        return "/audits/?" + "&".join(f"run={run.pk}" for run in runs)
    return f"{runs[0].get_absolute_url()}audit/" + (f"?grading={grading}" if grading else "")


@require_POST
def label(request: HttpRequest, run_id: int) -> HttpResponse:
    add_label(AddLabel.parse(posted(request, "grading", "rollout", "criterion", "verdict")), caller_of(request))
    return redirect(_page_of([find_run(run_id)], whole_number(request.GET, "grading")) + "#findings")


@require_POST
def undo_label(request: HttpRequest, run_id: int) -> HttpResponse:
    remove_label(RemoveLabel.parse(posted(request, "label")), caller_of(request))
    return redirect(_page_of([find_run(run_id)], whole_number(request.GET, "grading")) + "#findings")


@require_POST
def propose(request: HttpRequest) -> HttpResponse:
    caller_of(request).require(Role.CURATOR, "Drafting a taxonomy")
    wanted = ProposeTaxonomy.parse(posted(request, "name", "model", "budget") | {"run": _runs(request).run})
    run = propose_taxonomy(wanted, caller_of(request))
    messages.info(request, "The modes will be a draft under Rubrics. Edit and publish it, and then audit by it.")
    return redirect(run.url)
