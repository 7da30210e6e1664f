"""A suite that is made from another, or from a run, takes no name that is in use without being told to."""

from contextlib import suppress

import click
import pytest

from evalhub.cli.suite_audit import confirming_name
from evalhub.operations.suite_audits import SaveSubset
from runs.models import Run, Suite
from runs.suites.derived import NameTakenError
from runs.suites.storing import find_suite
from tests.app.test_bundles import bundle
from tests.app.test_strategies import drawn, revising, run_with
from tests.support.audits import quiz
from tests.support.runs import finished, imported, suite_of
from tests.support.traces import saved

pytestmark = pytest.mark.usefixtures("stored")
ROWS = [row | {"tags": ["odd" if n % 2 else "even"]} for n, row in enumerate(quiz(4))]


def post(api, route, **body):
    return api.post(f"/api/v1/{route}", body, "application/json")


@pytest.fixture(params=["subset", "cues", "failures", "buffer"])
def way(request, model):
    """A route that makes a suite from the one named "suite", and its other fields."""
    if request.param == "buffer":
        model.script = drawn(revising, A=["1"], B=["20"], C=["3"], D=["40"])
        return f"runs/{run_with('iterate', 3, strategy_options={'diverge': 0}).pk}/buffer/", {}
    if request.param == "failures":
        return f"runs/{finished(4).pk}/suite/?outcome=failed", {}
    return f"suites/{suite_of(ROWS).pk}/{request.param}/", {"tag": "odd"} if request.param == "subset" else {}


def test_the_sources_name_is_refused_until_it_is_confirmed(api, pages, way):
    (route, fields), source = way, Suite.objects.get()
    refusal = post(api, route, name=f" {source.name} ", **fields)
    assert (refusal.status_code, "new_version" in refusal.text) == (409, True)
    question = pages.post(f"/{route}", {"name": source.name, **fields})
    assert ("That name is in use" in question.text, list(Suite.objects.all())) == (True, [source])
    assert post(api, route, name=source.name, new_version=True, **fields).json()["version"] == 2


def test_only_the_person_who_made_a_subset_makes_its_next_version_unasked(api, api_as):
    route = f"suites/{suite_of(ROWS).pk}/subset/"
    assert [post(api, route, name="part", tag=tag).json()["version"] for tag in ("odd", "even", "odd")] == [1, 2, 3]
    assert post(api_as("researcher"), route, name="part").status_code == 409
    assert post(api, f"suites/{find_suite('part').pk}/subset/", name="suite").status_code == 409
    assert (post(api, route, name="starter").status_code, find_suite("starter").version) == (409, 1)


def test_drafting_under_a_name_in_use_is_refused_before_anything_is_paid_for(api):
    body = {"name": suite_of(1).name, "model": "agent", "documents": [{"name": "a.txt", "text": "Oslo is a city."}]}
    assert (post(api, "suites/draft/", **body).status_code, Run.objects.count()) == (409, 0)
    assert post(api, "suites/draft/", **body, new_version=True).status_code == 201


def test_a_bundles_suite_does_not_become_the_latest_version_of_another(tmp_path):
    text = bundle(finished(1).pk)
    Run.objects.all().delete()
    Suite.objects.all().delete()
    own = suite_of(4)
    imported(saved(tmp_path, text))
    assert (find_suite("suite"), Run.objects.get().suite.name) == (own, "suite (imported)")


@pytest.mark.parametrize(("answer", "versions"), [("y", 2), ("n", 1)])
def test_a_terminal_is_asked(monkeypatch, answer, versions):
    source = suite_of(ROWS)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("click.termui.visible_prompt_func", lambda prompt: answer)
    with click.Context(click.Command("save")), suppress(NameTakenError):
        confirming_name(SaveSubset(suite=source.pk, name=source.name, tag="odd"))
    assert Suite.objects.count() == versions


def test_adding_an_earlier_versions_rows_again_makes_them_the_latest(api):
    def added(text, query=""):
        body = {"name": "again", "rows": [{"input": text, "target": "1"}]}
        return api.post(f"/api/v1/suites/{query}", body, "application/json").json()["version"]

    assert [added("a"), added("b"), added("a")] == [1, 2, 1]
    assert [added("a", "?latest=true"), added("a", "?latest=true")] == [3, 3]
