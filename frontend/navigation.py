"""The navigation bar: its sections, their tabs, and the project switcher."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import HttpRequest
from django.urls import reverse

from evalhub.accounts.models import Role, includes
from evalhub.accounts.scope import DEFAULT_ID, current_scope


class Section(NamedTuple):
    label: str
    page: str
    """The name of its first page's URL."""
    paths: tuple[str, ...]
    """How the addresses of its pages begin."""
    tabs: tuple[tuple[str, str], ...] = ()
    """The labels and URL names of its further lists."""


class Link(NamedTuple):
    label: str
    url: str
    is_current: bool


SECTIONS = (
    Section("Overview", "overview", ("/overview/",)),
    Section(
        "Runs",
        "runs",
        ("/runs/", "/rollouts/", "/imports/", "/audits/", "/trainings/", "/notes/"),
        (("Imports", "imports"), ("Audits", "audits"), ("Training", "trainings")),
    ),
    Section("Compare", "compare", ("/compare/", "/outputs/")),
    Section("Suites", "suites", ("/suites/", "/benchmarks/"), (("Benchmarks", "benchmarks"),)),
    Section("Rubrics", "rubrics", ("/rubrics/", "/admin/rubrics/")),
    Section("Review", "reviews", ("/review/",)),
)


def navigation(request: HttpRequest) -> dict[str, Any]:
    """A context processor. Its value is a function, so that a part of a page, which has no bar, does not pay for it."""
    return {"navigation": lambda: _bar(request.path)}


def _bar(path: str) -> dict[str, Any]:
    scope = current_scope()
    is_alone = list(scope.names) in ([], [DEFAULT_ID])
    here = next((each for each in SECTIONS if path.startswith(each.paths)), None)

    def url(page: str, project: str = scope.name) -> str:
        return reverse(page) + ("" if is_alone else f"?{urlencode({'project': project})}")

    lists = [(here.label, here.page), *here.tabs] if here and here.tabs else []
    tabs = [Link(label, url(page), reverse(page) == path) for label, page in lists]
    # Switching keeps to the list that is open. From anything else it goes to that section's first page.
    page = next((page for _, page in lists if reverse(page) == path), here.page if here else "runs")
    others = ((id_, name) for id_, name in scope.names.items() if id_ != scope.project)
    return {
        "sections": [Link(each.label, url(each.page), each is here) for each in SECTIONS],
        "tabs": tabs if any(tab.is_current for tab in tabs) else [],
        "project": None if is_alone else {"id": scope.project, "name": scope.name},
        "move_targets": [name for id_, name in others if includes(scope.roles[id_], Role.RESEARCHER)],
        "projects": [Link(name, url(page, name), name == scope.name) for name in scope.names.values()],
    }
