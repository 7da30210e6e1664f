"""Reading and deleting suites, rows' own rubrics, notes, false alarms and the event graph, from their pages."""

import pytest

from evalhub.engine.core.criteria import Criterion
from frontend.forms.rubrics import cells_of
from rubrics.models import Rubric
from runs.models import Event, Run, Scenario, Suite
from runs.results.lookup import find_run
from runs.suites.storing import store_suite
from tests.support.runs import export_text, finished, imported, regrade, rubric_from, start, suite_of, work
from tests.support.scripted import calling
from tests.support.traces import saved
from tests.support.values import lines, read
from tests.support.worlds import TIMED

pytestmark = pytest.mark.usefixtures("stored")


def has(text, **more):
    return {"criterion": f"It says {text}.", "grader": "contains", "target": text} | more


def with_own_rubrics(*texts):
    return [{"id": f"r{n}", "input": f"Question {n}", "rubric": [has(text)]} for n, text in enumerate(texts)]


def editor_fields(*criteria):
    rows = [cells_of(each) for each in criteria]
    return {name: [row[name] for row in rows] for name in rows[0] if name != "must_pass"} | {"row": range(len(rows))}


def test_a_row_can_be_read_in_full(pages):
    row = {"input": "word " * 900 + "<b>end</b>", "target": "t" * 500 + "!", "level": "hard", "rubric": ["Is kind."]}
    suite = suite_of([row | {"tools": [{"name": "look", "description": "Looks about."}]}])
    link = f"/suites/{suite.pk}/rows/1/"
    assert link in pages.get(suite.get_absolute_url()).text
    page = pages.get(link).text
    assert all(text in page for text in ("&lt;b&gt;end", row["target"], "hard", "Is kind.", "Looks about."))
    assert pages.get(f"/suites/{suite.pk}/rows/2/").status_code == 404


def test_its_runs_are_those_of_the_suite_itself_and_of_samples_of_it(pages, api):
    whole, sampled = start(3), start(3, limit=1, data_seed=1)
    start(2, name="suite again")
    assert f'/runs/?suite={whole.suite_id}">Its runs (2)' in pages.get(whole.suite.get_absolute_url()).text
    listed = api.get(f"/api/v1/runs/?suite={whole.suite_id}").json()["results"]
    assert [each["id"] for each in listed] == [sampled.pk, whole.pk]
    page = pages.get(f"/runs/?suite={whole.suite_id}").text
    assert sampled.name in page
    assert "suite again" not in page


def test_a_suite_is_deleted_only_when_no_run_uses_it(pages, api, api_as):
    other = store_suite(read("other.jsonl", lines(*with_own_rubrics("a"))))
    run = finished(with_own_rubrics("a", "b"), limit=1, data_seed=1)
    url = f"/api/v1/suites/{run.selected_from_id}/"
    assert f"is used by run {run.pk}." in api.delete(url).json()["error"]["message"]
    assert pages.post(f"/suites/{run.selected_from_id}/delete/").status_code == 409
    api.delete(f"/api/v1/runs/{run.pk}/")
    assert api_as("researcher").delete(url).status_code == 403
    assert pages.post(f"/suites/{run.selected_from_id}/delete/").url == "/suites/"
    assert (list(Suite.with_drafts.all()), Scenario.objects.count(), Rubric.objects.count()) == ([other], 1, 1)
    assert api.delete(url).status_code == 404


def test_a_rows_rubric_is_edited_into_a_new_version_which_a_regrade_uses(pages, signed_in_as, model):
    model.replies("apple")
    run = finished(with_own_rubrics("apple", "pear"))
    url = f"/suites/{run.suite_id}/rows/2/rubric/"
    assert "It says pear." in pages.get(url).text
    edited = editor_fields(*(Criterion(f"It says {t}.", grader="contains", target=t) for t in ("apple", "plum")))
    assert signed_in_as("researcher").post(url, edited).status_code == 403
    landing = pages.post(url, edited).url
    assert "It says plum." in pages.get(landing).text
    assert "There is a newer version, suite@2" in pages.post(url, edited).text

    summary = regrade(run, rubric="scenario")
    assert summary["score"]["mean"] == 0.75
    assert "The newer rubrics of suite@2 are used, for 1 row." in summary["warnings"]
    pages.post(f"/suites/{Suite.objects.get(version=2).pk}/delete/")
    assert Suite.objects.count() == 1
    assert "It says plum." in pages.get(f"/runs/{run.pk}/criteria/").text


def test_newer_rubrics_survive_a_bundle_also_where_its_suite_is_already(model, api, tmp_path):
    model.replies("apple")
    first, second = (finished(with_own_rubrics("apple", "pear"), name=name) for name in ("first", "second"))
    suite_of(with_own_rubrics("plum", "pear"))
    assert regrade(first, rubric="scenario", original_rubrics=True)["score"]["mean"] == 0.5
    assert [regrade(run, rubric="scenario")["score"]["mean"] for run in (first, second)] == [0, 0]
    bundles = [export_text(find_run(run.pk), "bundle") for run in (first, second)]
    for path in (
        *(f"runs/{run.pk}" for run in (first, second)),
        *(f"suites/{each.pk}" for each in Suite.objects.all()),
    ):
        assert api.delete(f"/api/v1/{path}/").status_code == 204
    for bundle in bundles:
        run = find_run(imported(saved(tmp_path, bundle))["id"])
        asked = [
            sorted(each.verdicts.values_list("criterion__text", flat=True)) for each in run.gradings.order_by("id")
        ]
        assert (asked[0], asked[-1]) == (["It says apple.", "It says pear."], ["It says pear.", "It says plum."])
        assert export_text(run, "bundle").splitlines()[1:] == bundle.splitlines()[1:]
    assert Suite.with_drafts.count() == 1


def test_a_failed_must_pass_loses_all_that_the_others_had_earned(api, model):
    model.replies("apple")
    rubric_from(has("apple", weight=6), has("pear", weight=3), has("plum", weight=1, must_pass=True))
    run = finished(1, rubric="quality")
    criteria = api.get(f"/api/v1/runs/{run.pk}/criteria/").json()["criteria"]
    assert [(each["number"], each["lost"]) for each in criteria] == [(3, pytest.approx(0.7)), (2, 0.3), (1, 0)]


def test_notes_are_listed_by_run_tag_and_text(pages, api):
    runs = [finished(1), finished(2)]
    for run, text, tags in ((runs[0], "Invents a flight.", ["slip"]), (runs[1], "Rounds badly.", [])):
        body = {"rollout": run.rollouts.first().pk, "event": 1, "text": text, "tags": tags}
        api.post("/api/v1/notes/", body, "application/json")

    def listed(url):
        return [note.text for note in pages.get(url).context["page"]]

    assert f"/runs/{runs[0].pk}/notes/" in pages.get(runs[0].get_absolute_url()).text
    assert listed("/notes/") == ["Rounds badly.", "Invents a flight."]
    assert listed(f"/runs/{runs[0].pk}/notes/") == listed("/notes/?tag=slip") == ["Invents a flight."]
    assert listed("/notes/?q=ROUND") == ["Rounds badly."]
    assert f"{runs[0].rollouts.get().get_absolute_url()}?notes=open&amp;event=1" in pages.get("/notes/").text


def test_a_false_alarm_can_be_undone_from_the_page_and_the_api(signed_in_as, api, model):
    model.replies(calling("look", "{}"))
    looping = [{"input": "Look it up.", "target": "1", "tools": [{"name": "look", "result": "Nothing yet."}]}]
    run, ana = finished(looping, max_steps=6), signed_in_as("researcher")
    api.post(f"/api/v1/runs/{run.pk}/audit/", {}, "application/json")
    work()

    def report():
        found = api.get(f"/api/v1/runs/{run.pk}/audit/").json()
        return [each for each in found["findings"] if each["rollout"]], found["false_alarms"]

    [finding, *others], _ = report()
    dismissal = {name: finding[name] for name in ("grading", "rollout", "criterion")} | {"verdict": "not_met"}
    for undo in (
        lambda label: ana.post(f"/runs/{run.pk}/audit/undo/", {"label": label}),
        lambda label: api.delete(f"/api/v1/labels/{label}/"),
    ):
        ana.post(f"/runs/{run.pk}/audit/label/", dismissal)
        standing, [dismissed] = report()
        label = dismissed["dismissals"][0]["label"]
        assert standing == others
        assert f'value="{label}">Undo' in ana.get(f"/runs/{run.pk}/audit/").text
        undo(label)
        assert report() == ([finding, *others], [])


def test_the_event_graph_button_is_there_before_during_and_after_grading_and_on_a_fork(pages):
    run = start([TIMED], max_steps=1)
    rollout = run.rollouts.get().get_absolute_url()
    assert "Event graph</a>" in pages.get(rollout).text
    work()
    fork = pages.post(f"{rollout}events/2/fork/", {"text": "Call Ana."}).url
    work()
    steps = finished([TIMED], max_steps=1, strategy="retry", attempts=2).rollouts.all()
    for url in (rollout, f"{rollout}head/", fork, *(each.get_absolute_url() for each in steps)):
        assert "Event graph</a>" in pages.get(url).text
    Event.objects.update(sim_time=None)  # as in a trace that was imported
    assert "Event graph</a>" in pages.get(rollout).text
    assert pages.get(f"{fork}world/").status_code == 200
    assert Run.objects.count() == 3
