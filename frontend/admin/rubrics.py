"""A rubric's edit page in the admin, with its draft, versions and history, in the dashboard's layout."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from evalhub.engine.core.criteria import Criterion
from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.grader import graders
from evalhub.operations.curation import GetRubricHealth, NewPreview
from frontend.admin import curation
from frontend.forms.rubrics import RubricForm, cells_of
from frontend.views.common import caller_of, user_of
from rubrics.models import Rubric, VersionStatus
from rubrics.queries import curated
from rubrics.services import publish, record, save_draft
from runs.curation.criterion_health import get_health
from runs.curation.operations import history_of
from runs.curation.previews import start_preview
from runs.http import form_fields
from runs.models import Grading

RECENT = 6


@admin.register(Rubric)
class Rubrics(admin.ModelAdmin):
    form = RubricForm
    view_on_site = False
    change_form_template = "admin/rubrics/edit.html"
    change_list_template = "admin/rubrics/list.html"
    fields = ["name", "description"]
    list_display = ["name", "published_version", "draft", "description"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rubric]:
        newest = {
            f"{name}_number": Max("versions__number", filter=Q(versions__status=name))
            for name in ("published", "draft")
        }
        return Rubric.objects.filter(shared=True).annotate(**newest).order_by("name")

    def published_version(self, rubric: Any) -> int | None:
        return rubric.published_number

    def draft(self, rubric: Any) -> int | None:
        return rubric.draft_number

    def get_urls(self) -> list[URLPattern]:
        pages = (
            ("import/", curation.import_file, "import"),
            ("draft/", curation.draft_with_model, "draft"),
            ("draft/<int:run_id>/", curation.drafting, "drafting"),
            ("<int:rubric_id>/preview/", curation.preview, "preview"),
            ("<int:rubric_id>/history/", curation.history, "changes"),
            ("<int:rubric_id>/versions/<int:number>/", curation.version, "version"),
        )
        own = [path(route, self.admin_site.admin_view(view), name=f"rubric-{name}") for route, view, name in pages]
        return own + super().get_urls()

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        form = context["adminform"].form
        context |= {"form": form, "blank": cells_of(Criterion("")), "graders": graders.names()}
        if latest := form.latest:
            found = get_health(GetRubricHealth(rubric=latest.pk), caller_of(request))
            health = {(each.number, each.text): each for each in found.criteria}
            for number, row in enumerate(form.rows, 1):
                row["health"] = health.get((number, row["text"]))
            versions = list(curated(latest.rubric.versions))
            newest = next((each for each in versions if each.status == VersionStatus.PUBLISHED), None)
            context |= {"versions": versions, "changes": history_of(latest.rubric)[:RECENT], "newest": newest}
            context["is_used"] = Grading.objects.filter(rubric__rubric=latest.rubric_id).exists()
            context["behind"] = curation.runs_behind(newest) if newest else []
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Rubric, form: Any, change: bool) -> None:
        obj.save()
        user = user_of(request)
        version = save_draft(obj, form.criteria, form.rules, user)
        if change and (renamed := [name for name in ("name", "description") if name in form.changed_data]):
            details = [
                f"{name.capitalize()}: {form.initial[name] or 'none'} → {form.cleaned_data[name] or 'none'}"
                for name in renamed
            ]
            record(obj, version.number, "Changed its " + " and ".join(renamed), user, details)
        if "_publish" in request.POST:
            messages.success(request, f"{publish(version, user)} is published. Earlier gradings keep their version.")
        elif version.status != VersionStatus.DRAFT:
            messages.info(request, f"The criteria are those of {version}, so there is no draft.")
        elif "_preview" not in request.POST:
            messages.success(request, f"Saved as the draft, {version}. Nothing is graded by it until it is published.")

    def response_change(self, request: HttpRequest, obj: Rubric) -> HttpResponse:
        if "_preview" in request.POST and (draft := obj.versions.filter(status=VersionStatus.DRAFT).first()):
            try:
                start_preview(draft, NewPreview.parse(form_fields(NewPreview, request.POST)), caller_of(request))
                return redirect("admin:rubric-preview", obj.pk)
            except InputError as error:
                messages.warning(request, f"The draft is saved, but has no preview. {error}")
        return redirect(obj)

    def response_add(self, request: HttpRequest, obj: Rubric, post_url_continue: str | None = None) -> HttpResponse:
        return redirect(obj)
