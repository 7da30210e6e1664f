"""Trying an edited prompt on a few rows, and then on all."""

import json
from datetime import timedelta

import pytest
from django.db.models import F

from runs.models import Rollout, Run, Suite
from runs.results.lookup import find_run
from tests.support.page_text import texts_in
from tests.support.runs import export_text, finished, imported, rubric_of, start, summary_of, work
from tests.support.scripted import by_criterion

pytestmark = pytest.mark.usefixtures("stored")


def post(api, run, **body):
    return api.post(f"/api/v1/runs/{run.pk}/rerun/", body, content_type="application/json")


def again(api, run, **body):
    response = post(api, run, **body)
    assert response.status_code == 201, response.json()
    work()
    return find_run(response.json()["id"])


def scores(run):
    return dict(run.grading.scores.values_list("rollout__row__name", "value"))


def sent(calls):
    return sorted([message["content"] for message in call.body["messages"]] for call in calls)


def test_a_trial_mixes_rows_and_never_passes_for_the_suite(api, model, tmp_path):
    run = finished(12, budget=5)
    trial = again(api, run, system="Be careful.", scenarios=["s4"], others=4)
    assert "s4" in scores(trial)
    assert sorted(scores(run)[name] for name in scores(trial)) == [0, 0, 0, 1, 1]
    summary = summary_of(trial)
    assert (summary["trial"], summary["rerun_of"], summary["budget_usd"]) == (True, run.pk, 5)
    assert summary["covers"]["score"] == "5 chosen of the suite's 12 scenarios"
    assert [each["id"] for each in api.get("/api/v1/runs/").json()["results"]] == [run.pk]
    assert [each["id"] for each in api.get("/api/v1/runs/?trials=true").json()["results"]] == [trial.pk]
    assert [cell["run"] for cell in api.get(f"/api/v1/table/?run={run.pk}&run={trial.pk}").json()["cells"]] == [run.pk]
    assert api.get(f"/api/v1/runs/{trial.pk}/gate/?min_score=0").json()["outcome"] == "inconclusive"
    outputs = api.get(f"/api/v1/outputs/?run={run.pk}&run={trial.pk}").json()
    assert (outputs["scenarios"], [each["score"]["mean"] for each in outputs["columns"]]) == (5, [0.75, None])

    repeated = again(api, trial, system="Be quick.")
    assert (repeated.is_trial, repeated.rerun_of, scores(repeated).keys()) == (True, run, scores(trial).keys())
    (path := tmp_path / "trial.jsonl").write_text(export_text(repeated, "bundle"))
    api.delete(f"/api/v1/runs/{repeated.pk}/")
    assert imported(path)["trial"]


def test_running_on_all_pays_only_for_rows_not_yet_tried_with_that_prompt(api, model, judge):
    rubric_of(Right=1)
    judge.script = by_criterion(Right="met")
    run = finished(4, rubric="quality", judge="judge")
    model.script = lambda call: "First try."
    again(api, run, system="Other.", scenarios=["s3"])
    trial = again(api, run, system="New.", scenarios=["s1", "s2"])
    model.script = lambda call: "Later."
    lucky = again(api, trial)
    del model.calls[:], judge.calls[:]
    whole = again(api, lucky, all_scenarios=True)
    assert sent(model.calls) == [["New.", "What is 3 + 100?"], ["New.", "What is 4 + 100?"]]
    assert list(whole.rollouts.order_by("id").values_list("preview", flat=True)) == ["First try."] * 2 + ["Later."] * 2
    summary = summary_of(whole)
    assert (len(judge.calls), summary["scored"], summary["spent_usd"]) == (2, 4, pytest.approx(0.4))
    assert (whole.is_trial, whole.rerun_of, whole.suite) == (False, run, run.suite)
    assert whole.name == 'suite on agent, system "New."'

    del model.calls[:]
    again(api, lucky, all_scenarios=True, temperature=0.5)
    Run.objects.update(created_at=F("created_at") - timedelta(days=2))
    again(api, lucky, all_scenarios=True)
    assert len(model.calls) == 8


def test_a_trial_of_every_row_leaves_nothing_to_pay_even_with_a_strategy_and_shuffled_options(api, model):
    model.script = lambda call: "Answer: A"
    rows = [{"id": "q", "input": "Pick.", "choices": ["x", "y"], "target": "A"}]
    run = start(rows, strategy="majority", attempts=2, shuffle_options=True, samples=2)
    trial = again(api, run, system="New.", scenarios=["q#2"])
    del model.calls[:]
    whole = again(api, trial, all_scenarios=True)
    assert (whole.status, model.calls, whole.rollouts.count(), scores(whole)) == ("completed", [], 6, scores(trial))


def test_a_bad_trial_is_refused_and_stores_nothing(api):
    run = start(2)
    for body, said in (
        ({"scenarios": ["s9"]}, 'has no scenario "s9". Name one by its id, such as "s1"'),
        ({"scenarios": ["s1"], "template": "Hello"}, "no placeholder"),
        ({"scenarios": ["s1"], "all_scenarios": True}, "but not both"),
        ({"others": 2, "mix": "failed"}, "has no such rows"),
        ({"all_scenarios": True}, "is no trial"),
    ):
        assert said in post(api, run, **body).json()["error"]["message"]
    assert (Run.objects.count(), Suite.objects.count()) == (1, 1)


def test_a_trace_is_tried_from_its_recorded_prompt_on_a_chosen_model(pages, model, tmp_path):
    chats = [["Be a cat.", "Hi", "Meow", "What is 1 + 1?", "2"], ["Be a dog.", "What is 2 + 1?", "3"]]
    roles = ["system", *["user", "assistant"] * 2]
    records = ({"messages": [{"role": r, "content": c} for r, c in zip(roles, chat, strict=False)]} for chat in chats)
    (path := tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, records)))
    run = imported(path)["id"]
    url, form = f"/rollouts/{Rollout.objects.earliest('id').pk}/try/", {"others": 5, "mix": "mixed", "model": "agent"}
    page = pages.get(url)
    assert (page.context["form"]["system"].value(), "Choose a model" in page.text) == ("Be a cat.", True)
    assert "Name the model" in pages.post(url, form | {"model": ""}).text

    def tried(system):
        del model.calls[:]
        shown = pages.post(url, form | {"system": system}).url
        work()
        return sent(model.calls), shown

    cat, dog = chats[0][1:4], chats[1][1:2]
    assert tried("Be a cat.")[0] == [["Be a cat.", *cat], ["Be a dog.", *dog]]
    assert tried("")[0] == [cat, dog]
    calls, shown = tried("Be\r\nkind.")
    assert calls == [["Be\nkind.", *cat], ["Be\nkind.", *dog]]
    assert texts_in(pages.get(shown).text, "said")[1:3] == ["2", "It is 2."]
    compared = pages.post(f"/runs/{Run.objects.latest('id').pk}/all/").url
    work()
    whole = Run.objects.latest("id")
    assert (compared, whole.size, len(model.calls)) == (f"/compare/?base={run}&candidate={whole.pk}", 2, 2)


def test_the_page_shows_the_prompt_and_cost_first_and_says_where_it_cannot_work(pages, signed_in_as, model):
    run = finished(4, system="Old.", max_tokens=10)
    url = f"/rollouts/{run.rollouts.get(row__name='s4').pk}/try/"
    form = {"system": "New.", "template": "Q: {input}", "model": "agent", "others": 9, "mix": "mixed"}
    preview = pages.post(f"{url}preview/", form)
    assert [each["content"] for each in preview.context["sent"]] == ["New.", "Q: What is 4 + 100?"]
    assert all(each in preview.text for each in ("and 3 others", "for 4 rollouts", "These rows cost $0.40"))
    assert (Run.objects.count(), Suite.objects.count(), len(model.calls)) == (1, 1, 4)
    shown = pages.post(url, form | {"others": 1}).url
    work()
    page, trial = pages.get(shown), Run.objects.latest("id")
    assert (page.context["rows"][0].row.scenario, page.context["whole"]) == ("s4", (4, 2, pytest.approx(0.2)))
    assert pages.get(f"/rollouts/{trial.rollouts.get(row__name='s4').pk}/try/").url == f"{url}?trial={trial.pk}"
    assert signed_in_as("viewer").get(url).status_code == 403
    for settings, said in (({"agent": "my-agent"}, "your own agent"), ({"likelihood": True}, "scored by likelihood")):
        Run.objects.filter(pk=run.pk).update(settings=json.dumps(settings))
        assert said in pages.get(url).text


def test_a_bundles_run_is_tried_with_its_prompts_and_grader_but_never_its_model(api, model, tmp_path):
    run = finished(4, template="Q: {input}", grader="contains", limit=3)
    (path := tmp_path / "run.jsonl").write_text(export_text(run, "bundle"))
    api.delete(f"/api/v1/runs/{run.pk}/")
    run = find_run(imported(path)["id"])
    assert "Name the model" in post(api, run, scenarios=["s2"]).json()["error"]["message"]
    del model.calls[:]
    whole = again(api, again(api, run, model="agent", system="New.", scenarios=["s2"]), all_scenarios=True)
    assert sent(model.calls) == [["New.", f"Q: What is {n} + 100?"] for n in (1, 2, 3)]
    assert whole.grading.grader == "contains"
