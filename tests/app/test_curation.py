import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.engine.core.errors import ConflictError
from frontend.forms.rubrics import cells_of
from rubrics.models import Rubric, RubricVersion
from rubrics.queries import find_version
from rubrics.services import page_stamp
from runs.models import Run
from tests.app.test_bundles import bundle
from tests.engine.test_rubrics import RICH
from tests.support.runs import finished, regrade, rubric_from, rubric_of, summary_of, work
from tests.support.scripted import by_criterion, error, sums

pytestmark = pytest.mark.usefixtures("stored")
JUDGED = {"rubric": "quality", "judge": "judge"}


def form_of(version=None, *rows, **fields):
    """What the admin's page posts, with these changes to its rows."""
    cells = [cells_of(criterion) for criterion in version.as_values()] if version else []
    blank = {"depth": 0, "about": "trajectory"} | dict.fromkeys(
        ("category", "tags", "grader", "grader_options", "target"), ""
    )
    cells = [
        (cells[n] if n < len(cells) else blank) | (rows[n] if n < len(rows) else {})
        for n in range(max(len(cells), len(rows)))
    ]
    lists = {name: [row[name] for row in cells] for name in ("text", "weight", *blank)}
    lists |= {"row": list(range(len(cells))), "must_pass": [n for n, row in enumerate(cells) if row.get("must_pass")]}
    head = {"name": version.rubric.name, "description": version.rubric.description} if version else {"name": "quality"}
    return (
        lists
        | head
        | {
            "scoring": "points",
            "verdicts": version.verdicts if version else "binary",
            "stamp": page_stamp(version.rubric_id) if version else "",
        }
        | fields
    )


def statuses():
    return list(RubricVersion.objects.exclude(number=0).order_by("number").values_list("status", flat=True))


def test_a_rubric_whose_weights_are_all_zero_is_refused_and_stays_in_the_form(pages):
    page = pages.post(
        "/admin/rubrics/rubric/add/", form_of(None, {"text": "Keep me", "weight": 0}, {"text": "b", "weight": 0})
    ).text
    assert ("weight above 0" in page, "Keep me</textarea>" in page, Rubric.objects.exists()) == (True, True, False)


def test_a_version_goes_from_draft_to_published_to_retired_and_only_a_published_one_grades(pages, api, judge):
    judge.script = by_criterion(right="met")
    page = pages.post("/admin/rubrics/rubric/add/", form_of(None, {"text": "right", "weight": 1})).url
    with pytest.raises(ConflictError, match="is a draft"):
        finished(1, **JUDGED)
    pages.post(page, form_of(find_version("quality"), {"weight": "2"}, _publish=""))
    run = finished(1, **JUDGED)
    pages.post(page, form_of(first := find_version("quality"), {}, {"text": "rude", "weight": -1}))
    assert (statuses(), find_version("quality"), len(first.as_values())) == (["published", "draft"], first, 1)
    assert api.post(f"/api/v1/rubrics/{first.pk}/retire/").json()["status"] == "retired"
    with pytest.raises(ConflictError, match="is retired"):
        regrade(run, rubric="quality@1", judge="judge")
    assert (summary_of(run)["score"]["mean"], api.delete(f"/api/v1/rubrics/{first.pk}/").status_code) == (1, 409)
    history = api.get(f"/api/v1/rubrics/{first.pk}/history/").json()["changes"]
    assert [(each["author"], each["action"], each["details"]) for each in history[:4]] == [
        ("api-admin", "Retired", []),
        ("admin", "Edited the draft", ["Added 2. rude"]),
        ("admin", "Published", []),
        ("admin", "Edited the draft", ["Changed 1. right (weight 1 → 2)"]),
    ]


def test_saving_a_rubric_untouched_changes_nothing_in_any_field(pages, api):
    stored = api.post("/api/v1/rubrics/", {"file": SimpleUploadedFile("r.yaml", RICH.encode())}).json()
    version = RubricVersion.objects.get()
    assert pages.get(version.rubric.get_absolute_url()).status_code == 200
    assert pages.post(version.rubric.get_absolute_url(), form_of(version)).status_code == 302
    exported = b"".join(api.get(f"/api/v1/rubrics/{version.pk}/export/").streaming_content)
    assert api.post("/api/v1/rubrics/", {"file": SimpleUploadedFile("x.yaml", exported)}).json() == stored
    assert api.post("/api/v1/rubrics/", stored, "application/json").json() == stored
    assert statuses() == ["published"]


def test_one_curator_does_not_overwrite_another_unawares(pages):
    version = rubric_of(right=1)
    mine, page = form_of(version, {"weight": 5}), version.rubric.get_absolute_url()
    pages.post(page, form_of(version, {"weight": 2}))
    assert "Somebody else has changed" in pages.post(page, mine).text
    assert find_version("quality@draft").as_values()[0].weight == 2


def test_publishing_a_file_keeps_somebodys_draft_as_the_last_version():
    rubric_of(right=1)
    draft = rubric_from("mine", draft=True)
    assert (rubric_of(right=2).number, find_version("quality@3"), statuses()[-1]) == (2, draft, "draft")


@pytest.fixture
def two_runs(model, judge):
    """The first is right and long, and the second short and wrong."""
    rubric_of(right=2, short=1)
    says = {"right": "Long", "short": "Brief", "short enough": "g"}
    judge.script = by_criterion(
        **{
            text: lambda call, mark=mark: "met" if f"{mark}!" in call.prompt else "not_met"
            for text, mark in says.items()
        }
    )
    runs = []
    for reply in ("Long!", "Brief!"):
        model.replies(reply)
        runs.append(finished(sums(3), **JUDGED))
    judge.calls.clear()
    return runs


def previewed(api, draft, **body):
    assert api.post(f"/api/v1/rubrics/{draft.pk}/preview/", body, "application/json").status_code == 201
    work()
    return api.get(f"/api/v1/rubrics/{draft.pk}/preview/").json()


def test_a_preview_of_new_weights_calls_nobody_and_shows_the_ranking_change(api, judge, two_runs):
    before = [summary_of(run) for run in two_runs], bundle(two_runs[0].pk)
    found = previewed(api, rubric_from({"text": "right"}, {"text": "short", "weight": 3}, draft=True), scenarios=1)
    ranks = [(run["id"], run["rollouts"], run["rank_before"], run["rank_after"], run["after"]) for run in found["runs"]]
    assert ranks == [(two_runs[1].pk, 3, 2, 1, 0.75), (two_runs[0].pk, 3, 1, 2, 0.25)]
    assert (found["ranking_changed"], found["flipped"], judge.calls) == (True, 0, [])
    assert ([summary_of(run) for run in two_runs], bundle(two_runs[0].pk)) == before
    assert len(api.get("/api/v1/gradings/").json()["results"]) == 2


def test_a_preview_of_new_words_judges_a_sample_shows_its_flips_and_is_not_paid_for_again(api, pages, judge, two_runs):
    draft = rubric_from({"text": "right", "weight": 2}, "short enough", draft=True)
    found = previewed(api, draft, scenarios=2)
    flips = sorted((flip["run"], flip["before"], flip["after"]) for flip in found["flips"])
    assert flips == [(two_runs[0].pk, "not_met", "met")] * 2 + [(two_runs[1].pk, "met", "not_met")] * 2
    calls = 4 * (1 + 2 * 2)  # each flip is checked twice in each wording
    assert (found["judged"], found["reused"], found["cost_usd"], len(judge.calls)) == (4, 4, pytest.approx(2), calls)
    assert "4 verdicts flip" in pages.get(f"/admin/rubrics/rubric/{draft.rubric_id}/preview/").text
    assert previewed(api, draft, scenarios=2)["judged"] == 0
    api.post(f"/api/v1/rubrics/{draft.pk}/publish/")
    assert (regrade(two_runs[0], **JUDGED)["score"]["mean"], len(judge.calls)) == (1, calls + 1)
    assert api.delete(f"/api/v1/runs/{two_runs[0].pk}/").status_code == 204


def test_each_criterion_shows_its_rate_whether_it_separates_and_what_it_repeats(api, judge):
    def when(test):
        return lambda call: "met" if test(int(call.prompt.split("What is ")[1].split()[0])) else "not_met"

    even, texts = (
        when(lambda n: n % 2 == 0),
        ("even", "twin", "odd", "the reply is always fine", "the reply is always so fine"),
    )
    judge.script = by_criterion(**dict(zip(texts, (even, even, when(lambda n: n % 4 == 1), "met", "met"), strict=True)))
    version = rubric_from(*texts)
    finished(20, **JUDGED)
    found = api.get(f"/api/v1/rubrics/{version.pk}/health/").json()["criteria"]
    assert [(each["met"], each["duplicate_of"], each["duplicate_in"]) for each in found] == [
        *((0.5, None, None), (0.5, 1, "verdicts"), (0.25, None, None), (1, None, None), (1, 4, "words"))
    ]
    assert [each["separation"] for each in found] == pytest.approx([3**-0.5, 3**-0.5, -(3**-0.5), None, None])


def test_a_model_adds_criteria_to_the_draft_and_a_useless_reply_adds_none(api, pages, model):
    rubric_of(right=1)
    body = {"name": "quality", "model": "agent", "task": "Capital?", "reference": "Oslo, on its fjord."}
    model.replies(json.dumps({"criteria": [{"criterion": "It says Bergen.", "category": "Pitfall"}]}), "No.")
    waiting = pages.post("/admin/rubrics/rubric/draft/", body | {"count": 1}).url
    work()
    assert "Oslo, on its fjord." in model.calls[0].prompt
    assert pages.get(waiting).url == Rubric.objects.get().get_absolute_url()
    assert [(each.text, each.weight) for each in find_version("quality@draft").as_values()] == [
        ("right", 1),
        ("It says Bergen.", -2),
    ]
    run = api.post("/api/v1/rubrics/draft/", body | {"name": "other"}, "application/json").json()["id"]
    work()
    assert ("no criteria" in summary_of(Run.objects.get(pk=run))["warnings"][0], Rubric.objects.count()) == (True, 1)


def test_a_group_whose_text_is_cleared_is_refused_and_not_dropped(pages):
    version = rubric_from({"text": "one", "criteria": ["a"]}, {"text": "two", "criteria": ["b"]})
    assert (
        "Criterion 3 has no text"
        in pages.post(version.rubric.get_absolute_url(), form_of(version, {}, {}, {"text": ""})).text
    )


def test_a_preview_compares_a_criterion_in_wholly_new_words_and_fails_with_its_judge(api, judge, two_runs):
    earlier, new = judge.script, by_criterion(brevity="met", other=error(400))
    judge.script = lambda call: (earlier if call.prompt.endswith("short") else new)(call)
    assert previewed(api, rubric_from({"text": "right", "weight": 2}, "brevity", draft=True))["flipped"] == 3
    found = previewed(api, rubric_from("right", "short", "other", draft=True))
    assert (found["status"], found["ranking_changed"], "no earlier verdict" in found["warnings"][-1]) == (
        "failed",
        None,
        True,
    )
