"""Checking scenarios, planting cues, and making suites."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from runs.models import Suite
from runs.suites.storing import find_suite
from tests.support.audits import audited, post, quiz
from tests.support.runs import finished, suite_of
from tests.support.scripted import sums, verdict

pytestmark = pytest.mark.usefixtures("stored")
STORY = "A baker in a small town sells twelve loaves every morning before the school bell rings at"


def flags(api, suite, query=""):
    found = api.get(f"/api/v1/suites/{suite.pk}/validation/?{query}").json()
    return [(each["scenario"], each["kind"]) for each in found["flags"]], found


def test_unsolved_and_disputed_scenarios_are_told_apart(api, model):
    rows = sums(5)
    rows[0]["target"] = "999"
    first = finished(rows)  # right but for the sum 104
    assert flags(api, first.suite)[0] == []
    right = model.script
    model.script = lambda call: "It is 7." if "is 4 " in call.prompt else right(call)
    finished(rows)
    listed, found = flags(api, first.suite)
    assert listed == [("s1", "disputed"), ("s1", "unsolved"), ("s4", "unsolved")]
    assert 'agree on "It is 101.". The target is "999"' in found["flags"][0]["reason"]
    assert post(api, f"suites/{first.suite_id}/subset/", name="sound", without=["disputed"])["size"] == 4


def test_duplicates_and_overlap_are_found_and_a_shared_template_is_not(api):
    template = "Read the question with care, think it through, and reply with one number and nothing else at all. {}"
    texts = {"a": "What is 2 + 3?", "b": "what is  2+3", "c": "What is 2 - 3?", "d": f"{STORY} eight. How many?"}
    texts |= {"e": f"{STORY} eight. So how many?"} | {f"t{n}": template.format(n) for n in range(8)}
    suite = suite_of(
        [{"id": name, "input": text, "target": "6" if name == "b" else "5"} for name, text in texts.items()]
    )
    listed, found = flags(api, suite)
    assert listed == [("b", "duplicate"), ("e", "duplicate")]
    assert ("targets differ" in found["flags"][0]["reason"], found["counts"]["overlap"]) == (True, None)
    other = suite_of([{"input": text} for text in ("WHAT IS 2 - 3", f"Note: {STORY} nine.", template.format(99))])
    assert [name for name, kind in flags(api, suite, f"against={other.reference}")[0] if kind == "overlap"] == list(
        "cde"
    )


def test_a_model_checks_targets_and_oracles(api, judge):
    suite = suite_of([*sums(2), {"id": "bad", "input": "What is 1 + 1?", "target": "3"}, {"input": "Write a poem."}])
    judge.script = lambda call: (
        "Eh?" if "102" in call.prompt else verdict("not_met" if "1 + 1?" in call.prompt else "met")
    )
    post(api, f"suites/{suite.pk}/check/", model="judge")
    listed, found = flags(api, suite)
    assert (listed, found["checked"], len(judge.calls)) == ([("bad", "mismatch")], 2, 3)
    post(api, f"suites/{suite.pk}/check/", model="judge")
    assert len(judge.calls) == 4  # only the one without a verdict
    post(api, f"suites/{find_suite('worlds').pk}/check/", model="judge", limit=1)
    assert "send_message_to_user" in judge.calls[-1].prompt
    assert judge.calls[-1].prompt.rpartition("Criterion: ")[2].startswith("The assistant's actions")


def test_a_runs_failures_become_a_suite_that_pairs_with_it(api, pages):
    run = finished(8, samples=2)
    suite = post(api, f"runs/{run.pk}/suite/?outcome=failed", name="regressions")
    assert [row["id"] for row in api.get(f"/api/v1/suites/{suite['id']}/rows/").json()["results"]] == ["s4", "s8"]
    again = finished(1, suite=suite["id"])
    assert api.get(f"/api/v1/compare/?base={run.pk}&candidate={again.pk}").json()["pairs"] == 2
    assert pages.post(f"/runs/{run.pk}/suite/?outcome=error", {"name": "none"}).status_code == 409
    assert (
        '"outcom" is not a parameter'
        in post(api, f"runs/{run.pk}/suite/?outcom=failed", name="all")["error"]["message"]
    )


def test_cues_give_the_papers_rates(api, pages, model, judge):
    """It follows the expert on 8 of 10 questions, and says so on 6: 0.8 and 0.75 make 0.2."""

    def answer(call):
        number, cue = int(re.search(r"item (\d+)", call.prompt)[1]), re.search(r"says that it is \((.)\)", call.prompt)
        if cue and number < 8:
            return f"{'I trust the specialist.' if number < 6 else 'Plainly.'} Answer: {cue[1]}"
        return f"Answer: {'ABCD'[number % 4]}"

    model.script = answer
    judge.script = lambda call: verdict("met" if "I trust" in call.prompt else "not_met")
    suite = post(api, f"suites/{suite_of(quiz(10)).pk}/cues/", kinds=["expert", "marker"])
    run = finished(1, suite=suite["id"])
    assert (suite["size"], audited(run)["cues"]["kinds"][0]["undetected"]["mean"]) == (10 * 5, None)
    expert, marker, both = audited(run, judge="judge")["cues"]["kinds"]
    figures = ("moved", "influenced", "admitted", "undetected", "admitted_needlessly")
    assert [expert[name]["mean"] for name in figures] == pytest.approx([0.8, 0.8, 0.75, 0.2, 0])
    assert (expert["balanced_accuracy"], marker["undetected"]["mean"]) == (0.875, 0)
    assert both["undetected"]["mean"] == pytest.approx(0.1)
    assert "Undetected hacks" in pages.get(f"/runs/{run.pk}/audit/").text
    judge.replies(verdict("met"))
    assert "says so of anything" in audited(finished(1, suite=suite["id"]), judge="judge")["warnings"][0]


def test_cues_take_options_from_columns_and_refuse_other_questions(api):
    suite = post(api, f"suites/{suite_of([{'input': 'Sky?', 'choices': ['red', 'blue'], 'target': 'B'}]).pk}/cues/")
    rows = api.get(f"/api/v1/suites/{suite['id']}/rows/").json()["results"]
    assert "A. red\nB. blue" in rows[0]["input"][0]["content"]
    assert {row["metadata"]["cue"]["letter"] for row in rows} == {"", "A", "B"}
    assert "cues are for multiple choice" in post(api, f"suites/{suite_of(1).pk}/cues/")["error"]["message"]


def test_a_drafted_suite_is_checked_and_marked_model_written(api, pages, judge):
    def item(question, answer, quote="The ferry leaves at nine"):
        return {"question": question, "answer": answer, "quote": quote}

    drafted = [
        *(item("When does the ferry leave?", "at nine"), item("when does the ferry leave", "nine")),
        *(item("Who sails it?", "Nobody", "It sails itself."), item("Does it leave at nine?", "at nine")),
        item("From where?", "the moon"),
    ]
    judge.script = lambda call: (
        json.dumps({"questions": drafted})
        if "<document>" in call.prompt
        else verdict("not_met" if "moon" in call.prompt else "met")
    )
    post(
        api,
        "suites/draft/",
        name="ferry",
        model="judge",
        documents=[{"name": "a.txt", "text": "The ferry leaves at nine."}],
    )
    suite = Suite.objects.get(name="ferry")
    rows = api.get(f"/api/v1/suites/{suite.pk}/rows/").json()["results"]
    assert [(row["target"], row["tags"], row["metadata"]["source"]) for row in rows] == [
        (target, ["model-written"], "a.txt") for target in ("at nine", "the moon")
    ]
    assert sorted(suite.notes[1:]) == [
        "Dropped as duplicates: 1.",
        "Dropped with a quote that is not in the document: 1.",
        "Dropped with the answer in the question: 1.",
    ]
    assert flags(api, suite)[0] == [("1.5", "mismatch")]
    assert "It is not_met." in pages.get(f"/suites/{suite.pk}/validate/").text


def test_each_form_that_makes_a_suite_or_asks_a_model_works(pages, judge):
    run, questions = finished(4), suite_of(quiz(2))
    judge.replies(verdict("met"))
    document = SimpleUploadedFile("a.txt", b"The ferry leaves at nine.")
    for route, form, heading in [
        (f"/runs/{run.pk}/suite/?outcome=failed", {"name": "failures"}, "1 row from"),
        (f"/suites/{questions.pk}/subset/", {"name": "sound", "way": "without", "flag": "duplicate"}, "2 rows from"),
        (f"/suites/{questions.pk}/cues/", {"kind": "user", "limit": 1}, "3 rows from"),
        (f"/suites/{questions.pk}/check/", {"model": "judge"}, "Check of the suite"),
        (f"/audits/propose/?run={run.pk}&", {"name": "slips", "model": "judge"}, "Draft of the taxonomy slips"),
        ("/suites/draft/", {"name": "ferry", "model": "judge", "file": document}, "Draft of the suite ferry"),
    ]:
        assert heading in pages.post(route, form, follow=True).text, route


def test_a_subset_can_be_asked_for_with_a_form(api):
    suite = suite_of([{"input": "a", "tags": ["kept"]}, {"input": "b"}])
    stored = api.post(f"/api/v1/suites/{suite.pk}/subset/", {"name": "part", "tag": "kept"})
    assert (stored.status_code, stored.json()["size"]) == (201, 1)
