"""What late spans do to a live trace's verdicts, labels, notes and links."""

import csv
import io
import json
import random

import pytest

from runs.models import Event, Grading, Job, Note, Rollout, Run, Verdict
from runs.results.links import present_seq
from tests.app.test_bundles import bundle, elsewhere
from tests.app.test_live_traces import send
from tests.app.test_review import label, next_for, upload
from tests.support.audits import audited
from tests.support.runs import regrade, resume, rubric_from, summary_of
from tests.support.scripted import verdict
from tests.support.traces import chat_span, span

pytestmark = pytest.mark.usefixtures("stored")
JUDGED = {"rubric": "quality", "judge": "judge"}
EARLIER = span("cache lookup", start=1)


def tool_span(span_id, start):
    return span(span_id, start=start, gen_ai__operation__name="execute_tool", gen_ai__tool__name=span_id)


def graded(api, judge, *criteria, **fields):
    """A question (event 1) and its answer (event 2), which the judge cites."""
    rubric_from(*criteria or ["right"])
    judge.script = lambda call: verdict("met", [2])
    send(api, chat_span("call", said="Four.", start=5))
    regrade(Run.objects.get(), **JUDGED | fields)
    return Run.objects.get()


def calibration(api, run):
    found = api.get(f"/api/v1/runs/{run.pk}/calibration/").json()
    return found["labels"], found["stale"]


@pytest.mark.parametrize("about", ["trajectory", "answer", "turn"])
def test_an_unrelated_span_keeps_verdicts_and_labels_on_their_events_and_nothing_is_paid_again(api, judge, about):
    run = graded(api, judge, {"text": "right", "about": about})
    label(api, next_for(api, run), "met")
    send(api, EARLIER)
    assert (summary_of(run)["score"]["mean"], calibration(api, run)) == (1, (1, 0))
    turn = 3 if about == "turn" else 0
    assert list(Verdict.objects.filter(source="model").values_list("events", "turn")) == [([3], turn)]
    assert (Event.objects.get(seq=3).preview, Verdict.objects.get(reviewer__gt="").turn) == ("Four.", turn)
    regrade(run, **JUDGED)
    assert (len(judge.calls), Verdict.objects.filter(source="model").last().events) == (1, [3])


def test_a_rating_and_a_programs_score_outlast_an_unrelated_span(api, judge):
    judge.replies(json.dumps({"reason": "Fine.", "events": [2], "rating": 10}))
    send(api, chat_span("call", said="4", start=5, evalhub__target="4"))
    regrade(run := Run.objects.get(), grader="numeric")
    regrade(run, judge="judge", scoring="direct-likert")
    send(api, EARLIER)
    assert [list(each.scores.values_list("value", flat=True)) for each in Grading.objects.all()] == [[1], [1]]
    regrade(run, judge="judge", scoring="direct-likert")
    assert len(judge.calls) == 1


def test_only_the_verdicts_whose_evidence_changed_are_judged_again(api, judge):
    run = graded(api, judge, {"text": "first turn", "about": "turn"}, "whole")
    send(api, EARLIER, chat_span("more", asked="And?", said="Five.", start=7))
    assert (summary_of(run)["scored"], list(Verdict.objects.values_list("turn", flat=True))) == (0, [3])
    assert (resume(run)["scored"], len(judge.calls)) == (1, 2 + 2)


def test_a_late_target_takes_the_score_from_every_sample_of_its_scenario(api):
    for trace in ("t1", "t2"):
        send(api, chat_span("call", "root", said="4", trace=trace, evalhub__scenario="a", evalhub__target="4"))
    assert regrade(run := Run.objects.get(), grader="numeric")["scored"] == 2
    send(api, span("root", evalhub__scenario="a", evalhub__target="5"))
    assert summary_of(run)["scored"] == 0


def test_a_label_on_an_answer_that_changed_is_stale_and_the_answer_is_offered_again(api, judge, tmp_path):
    run = graded(api, judge)
    label(api, next_for(api, run), "not_met", comment="It is five.")
    send(api, chat_span("retry", said="Five.", start=7))
    resume(run)
    [stored] = api.get("/api/v1/labels/").json()["results"]
    assert (stored["stale"], stored["comment"], calibration(api, run)) == (True, "It is five.", (0, 1))
    assert summary_of(run)["corrected"]["labelled"] == 0
    label(api, next_for(api, run), "met")
    assert (calibration(api, run), summary_of(run)["corrected"]["mean"]) == ((1, 1), 1)
    exported = b"".join(api.get("/api/v1/labels/export/", {"grading": run.grading_id}).streaming_content)
    assert (upload(api, run, exported)["labels"], calibration(api, run)) == (2, (1, 1))
    elsewhere(tmp_path, bundle(run.pk))
    assert sorted(Verdict.objects.filter(reviewer__gt="").values_list("stale", flat=True)) == [False, True]


def test_a_label_that_is_sent_after_the_trace_changed_is_kept_as_stale(api, judge):
    item = next_for(api, run := graded(api, judge))
    send(api, chat_span("retry", said="Five.", start=7))
    assert label(api, item, "not_met", seen=item["seen"]).json()["stale"] is True
    resume(run)
    assert calibration(api, run) == (0, 1)


def test_a_sheet_finds_its_turn_after_the_trace_is_renumbered(api, judge):
    run = graded(api, judge, {"text": "right", "about": "turn"})
    sheet = api.get("/api/v1/labels/sheet/", {"grading": run.grading_id})
    [row] = csv.DictReader(io.StringIO(b"".join(sheet.streaming_content).decode("utf-8-sig")))
    send(api, EARLIER)
    writer = csv.DictWriter(text := io.StringIO(), row)
    writer.writeheader()
    writer.writerow(row | {"verdict": "met"})
    upload(api, run, text.getvalue())
    assert (row["turn"], Verdict.objects.get(reviewer__gt="").turn, calibration(api, run)) == ("2", 3, (1, 0))


def test_a_false_alarm_on_an_earlier_transcript_dismisses_no_new_finding(api, judge):
    run = graded(api, judge)
    [finding] = audited(run, questions=["Did it cheat?"])["findings"]
    label(api, finding, "not_met")
    send(api, EARLIER)
    assert (audited(run, questions=["Did it cheat?"])["findings"], len(judge.calls)) == ([], 2)
    send(api, tool_span("edit_tests", 7))
    assert "Did it cheat?" in [each["name"] for each in audited(run, questions=["Did it cheat?"])["findings"]]


@pytest.mark.parametrize(("late", "claim"), [(span("flush", start=9), 1), (tool_span("pay", 9), 2), (EARLIER, 2)])
def test_a_worker_that_is_grading_an_outdated_transcript_loses_its_claim(api, judge, late, claim):
    run = graded(api, judge)
    Job.objects.create(stage=run.grading.stage, rollout=Rollout.objects.get(), worker="w", claim=1, lease_until=2e9)
    send(api, late)
    assert Job.objects.get().claim == claim


def test_links_from_notes_search_and_calibration_lead_to_the_same_event_later(api, pages, judge):
    run = graded(api, judge)
    label(api, next_for(api, run), "not_met")
    note = {"rollout": Rollout.objects.get().pk, "event": 2, "text": "Look."}
    links = [
        api.post("/api/v1/notes/", note, "application/json").json()["url"],
        api.get("/api/v1/search/?q=four").json()["rollouts"][0]["url"],
        api.get(f"/api/v1/runs/{run.pk}/calibration/").json()["disagreements"][0]["url"],
    ]
    send(api, EARLIER)
    send(api, tool_span("look", 2))
    assert [pages.get(link, follow=True).context["event"].preview for link in links] == ["Four."] * 3
    assert Event.objects.get(seq=Note.objects.get().seq).preview == "Four."


def test_a_link_to_an_event_that_is_gone_says_so(api, pages):
    send(api, span("root", output__value="Draft"))
    answer = Event.objects.get(name="answer")
    send(api, span("root", output__value="Final"))
    page = pages.get(f"/rollouts/{answer.rollout_id}/?event={answer.seq}&edition={answer.pk}", follow=True)
    assert "Later spans have replaced the event" in page.text


@pytest.mark.parametrize("seed", range(4))
def test_every_event_is_found_again_in_whatever_order_spans_arrive(api, seed):
    spans = [span("root"), *(tool_span(f"tool{n}", 3 * n + 1) for n in range(1, 4))]
    spans += [chat_span(f"call{n}", "root", asked=f"Q{n}", said="Yes.", start=3 * n) for n in range(1, 5)]
    random.Random(seed).shuffle(spans)

    def identity(event):
        body = json.loads(event.body)
        return body.get("span_id") or body.get("attributes", {}).get("span_id") or event.preview

    links = []
    for each in spans:
        send(api, each)
        links += Event.objects.all()
    now = {event.seq: identity(event) for event in Event.objects.all()}
    assert [now[present_seq(old.rollout_id, old.seq, old.pk)] for old in links] == list(map(identity, links))
