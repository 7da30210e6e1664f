import csv
import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from runs.models import Rollout, Verdict
from runs.results.correction import people_scores, random_order
from runs.results.lookup import find_run
from tests.app.test_bundles import bundle, elsewhere
from tests.app.test_pages import queries_for
from tests.support.runs import finished, regrade, resume, rubric_from, rubric_of, summary_of
from tests.support.scripted import by_criterion, calling

pytestmark = pytest.mark.usefixtures("stored")
JUDGED = {"rubric": "quality", "judge": "judge"}


def number_in(text):
    return int(re.search(r"What is (\d+)", text)[1])


@pytest.fixture
def run(judge):
    """Three in four are right. The judge passes half of the others too, and finds none of them rude."""
    rubric_from("right", {"text": "rude", "weight": -1}, verdicts="binary")
    judge.script = by_criterion(
        right=lambda call: "not_met" if number_in(call.prompt) % 8 == 0 else "met", rude="not_met"
    )
    return finished(40, **JUDGED)


def truth(rollout, criterion):
    return "met" if criterion == 1 and Rollout.objects.get(pk=rollout).row.position % 4 else "not_met"


def next_for(api, run, **query):
    return api.get("/api/v1/labels/next/", {"grading": run.grading_id, **query}).json()["item"]


def label(api, item, verdict=None, **fields):
    body = {name: item[name] for name in ("grading", "rollout", "criterion", "turn", "sampling") if name in item}
    return api.post(
        "/api/v1/labels/",
        body | {"verdict": verdict or truth(item["rollout"], item["criterion"])} | fields,
        "application/json",
    )


def upload(api, run, text, **fields):
    data = text if isinstance(text, bytes) else text.encode()
    return api.post(
        f"/api/v1/labels/import/?grading={run.grading_id}", {"file": SimpleUploadedFile("l.csv", data), **fields}
    ).json()


def filled_in(api, run, rollouts):
    sheet = api.get("/api/v1/labels/sheet/", {"grading": run.grading_id, "rollouts": rollouts})
    rows = list(csv.DictReader(io.StringIO(b"".join(sheet.streaming_content).decode("utf-8-sig"))))
    assert {row["verdict"] for row in rows} == {""}
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(row | {"verdict": truth(row["rollout"], int(row["criterion"]))} for row in rows)
    return text.getvalue()


def test_the_score_is_corrected_only_by_enough_whole_rollouts_drawn_at_random(api, run):
    def corrected():
        return summary_of(run)["corrected"]

    assert (summary_of(run)["score"]["mean"], corrected()["mean"], corrected()["needed"]) == (35 / 40, None, 30)
    assert upload(api, run, filled_in(api, run, 29)) == {"labels": 58, "random": 58, "blank": 0}
    label(api, item := next_for(api, run))
    label(api, item | {"criterion": 2, "sampling": "chosen"})
    assert (corrected()["mean"], corrected()["needed"]) == (None, 1)
    label(api, next_for(api, run))
    assert (corrected()["labelled"], corrected()["low"] < 0.75 < corrected()["high"]) == (30, True)
    upload(api, run, filled_in(api, run, 100))
    assert (corrected()["mean"], summary_of(run)["score"]["mean"], next_for(api, run)) == (0.75, 35 / 40, None)

    found = api.get(f"/api/v1/runs/{run.pk}/calibration/").json()
    assert found["confusion"] == {"met": {"met": 30, "not_met": 5}, "not_met": {"met": 0, "not_met": 45}}
    right = found["criteria"][0]
    assert (right["macro_f1"], right["kappa"]) == pytest.approx(((60 / 65 + 10 / 15) / 2, 0.6))
    assert (right["met"]["judged"], right["met"]["mean"], len(found["disagreements"])) == (
        0.875,
        pytest.approx(0.75),
        5,
    )
    assert found["criteria"][1]["met"]["needed"] == 10


def test_reviewers_share_the_sample_out_and_meet_only_if_they_ask_to(api, run):
    def labelled_by(name, count, flip=False, **query):
        rollouts = []
        for _ in range(2 * count):
            item = next_for(api, run, reviewer=name, **query)
            label(api, item, "met" if flip and item["criterion"] == 2 else None, reviewer=name)
            rollouts.append(item["rollout"])
        return rollouts[::2]

    first, second = labelled_by("a", 5), labelled_by("b", 5)
    assert (set(first) & set(second), first == sorted(first)) == (set(), False)
    assert labelled_by("b", 1, flip=True, overlap=True) == first[:1]
    people = api.get(f"/api/v1/runs/{run.pk}/calibration/").json()["people"]
    assert (people["verdicts"], people["agreement"]) == (2, 0.5)


def test_the_disagreement_queue_has_what_another_judging_saw_otherwise_and_labels_serve_both(api, judge, run):
    assert next_for(api, run, by="disagreement") is None
    judge.script = by_criterion(
        right=lambda call: "not_met" if number_in(call.prompt) % 4 == 0 else "met", rude="not_met"
    )
    better = regrade(run, judge_temperature=0, keep_primary=True, **JUDGED)["grading"]
    seen = []
    while item := next_for(api, run, by="disagreement"):
        seen.append(label(api, item).json()["sampling"])
    assert seen == ["disagreement"] * 5
    found = [
        api.get(f"/api/v1/runs/{run.pk}/calibration/", query).json()
        for query in ({}, {"grading": better}, {"sampling": "random"})
    ]
    assert [(each["labels"], each["agreement"]) for each in found] == [(5, 0), (5, 1), (0, None)]
    assert ("not drawn at random" in found[0]["warnings"][0], found[0]["corrected"]["labelled"]) == (True, 0)


def test_the_review_page_does_not_show_the_judges_verdict_and_a_label_can_be_undone(pages, api, run):
    url, item = f"/review/{run.grading_id}/", next_for(api, run, reviewer="admin")
    assert not re.search(r"It is (not_)?met\.|Passed|Failed", pages.get(url).text)
    assert "rude</p>" in pages.post(url, item | {"verdict": "met"}).text
    assert "This rubric is binary" in pages.post(url, item | {"verdict": "partial"}).text
    assert "right</p>" in pages.post(url, {"undo": Verdict.objects.get(source="person").pk}).text
    assert not Verdict.objects.filter(source="person").exists()


def test_each_turn_is_labelled_by_itself(api, model, judge):
    model.script = lambda call: "Done." if call.body["messages"][-1]["role"] == "tool" else calling("look", "{}")
    rubric_from({"text": "useful", "about": "turn"})
    judge.script = by_criterion(useful="met")
    run = finished([{"input": text, "tools": [{"name": "look", "result": "5"}]} for text in "AB"], **JUDGED)
    while item := next_for(api, run):
        label(api, item, "met" if item["turn"] == 2 else "not_met")
    assert (summary_of(run)["score"]["mean"], summary_of(run)["corrected"]["mean"]) == (1, 0.5)


def test_labels_come_from_a_spreadsheet_as_people_write_them_and_go_out_again(api, run):
    text = "My labels\r\n\r\nScenario ;Criterion;Label;Reviewer\r\ns1;Right ;YES;Zoé\r\ns2;2;Not met;=1+1\r\ns3;1;;\r\n"
    assert upload(api, run, text.encode("cp1252"), sampling="random") == {"labels": 2, "random": 2, "blank": 1}
    before = list(Verdict.objects.filter(source="person").order_by("id").values_list("reviewer", "label", "sampling"))
    exported = b"".join(api.get("/api/v1/labels/export/", {"grading": run.grading_id}).streaming_content)
    assert (before, b",'=1+1," in exported) == ([("Zoé", "met", "random"), ("=1+1", "not_met", "random")], True)
    upload(api, run, exported)
    assert Verdict.objects.filter(source="person").count() == 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("s2,1,maybe", 'row 3: the verdict "maybe"'),
        ("s99,1,met", "no such rollout"),
        ("s2,7,met", "no verdict on criterion 7"),
        ("s2,polite,met", "does not name one criterion"),
        ("s1,1,no", "row 2 has another verdict"),
    ],
)
def test_a_file_with_one_bad_row_stores_no_label(api, judge, row, cause):
    rubric_of(right=1, kind=1)
    judge.script = by_criterion(right="met", kind="met")
    assert (
        cause
        in upload(api, finished(2, **JUDGED), f"scenario,criterion,verdict\ns1,1,met\n{row}\n")["error"]["message"]
    )
    assert not Verdict.objects.filter(source="person").exists()


def test_nobody_but_an_admin_changes_anothers_label(api_as, run):
    mine, theirs = api_as("researcher"), api_as("curator")
    stored = label(mine, item := next_for(mine, run)).json()
    assert label(theirs, item, reviewer="api-researcher").status_code == 403
    assert [client.delete(f"/api/v1/labels/{stored['id']}/").status_code for client in (theirs, mine)] == [403, 204]


def test_a_bundle_carries_labels_and_gives_the_same_correction(api, run, tmp_path):
    upload(api, run, filled_in(api, run, 30))
    before = summary_of(run)["corrected"]
    copy = elsewhere(tmp_path, text := bundle(run.pk))
    assert (copy["corrected"], bundle(find_run(copy["id"]).pk)) == (before, text)


def test_these_pages_queries_do_not_grow_with_rollouts_criteria_or_labels(api, pages, judge):
    def counts(size):
        version = rubric_of(**{f"c{n}": 1 for n in range(size)})
        judge.script = by_criterion(**{f"c{n}": "met" for n in range(size)})
        run = finished(size * 2, **JUDGED)
        upload(api, run, filled_in(api, run, size))
        urls = [f"/runs/{run.pk}/{tab}" for tab in ("", "criteria/", "calibration/")]
        return [
            len(queries_for(pages, url))
            for url in (*urls, "/review/", f"/review/{run.grading_id}/", version.rubric.get_absolute_url())
        ]

    counts(1)
    assert counts(2) == counts(4)


def test_labels_on_the_start_of_a_run_do_not_stand_for_the_whole(api, judge):
    rubric_of(right=1)
    judge.script = by_criterion(right="met")
    run = finished(120, budget=7, concurrency=1, **JUDGED)
    upload(api, run, filled_in(api, run, 30))
    assert summary_of(run)["corrected"]["needed"] == 0
    assert resume(run, budget=100)["corrected"]["labelled"] < 5
    upload(api, run, filled_in(api, run, 30))
    sample = people_scores(run.grading)
    assert (set(sample), 30 < len(sample) < 60) == (set(random_order(run.grading)[: len(sample)]), True)


def test_second_thoughts_on_a_disagreement_leave_the_blind_labels_and_the_correction_alone(api, run):
    upload(api, run, filled_in(api, run, 40))
    url, before = f"/api/v1/runs/{run.pk}/calibration/", summary_of(run)["corrected"]
    for each in api.get(url).json()["disagreements"]:
        label(
            api, {"grading": run.grading_id, "rollout": each["rollout"], "criterion": 1}, "met", sampling="disagreement"
        )
    assert [api.get(url, query).json()["agreement"] for query in ({}, {"sampling": "random"})] == [1, 75 / 80]
    assert summary_of(run)["corrected"] == before


def test_a_skip_goes_to_another_reviewer_and_labels_follow_their_criterion_into_an_export(api, judge):
    rubric_of(right=1)
    judge.script = by_criterion(right="met", new="met")
    run = finished(1, **JUDGED)
    label(api, item := next_for(api, run), "skipped")
    assert (next_for(api, run), next_for(api, run, reviewer="other")) == (None, item)
    label(api, item, "not_met", reviewer="other")
    assert summary_of(run)["corrected"]["mean"] == 0
    rubric_of(new=1, right=2)
    exported = api.get("/api/v1/labels/export/", {"grading": regrade(run, **JUDGED)["grading"]})
    assert b",s1,1,2,,random,not_met,other," in b"".join(exported.streaming_content)
