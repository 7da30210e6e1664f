"""Whatever pays takes a budget, stops at it, and can be carried on. Each call here costs ten cents."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.engine.core.errors import HaltError, InputError
from evalhub.rewards import reward_function
from runs.models import Grading, Rollout, Run, Suite
from runs.results.lookup import find_run
from tests.support.audits import audited, post
from tests.support.runs import finished, regrade, resume, rubric_from, rubric_of, subset, suite_of, summary_of, work
from tests.support.scripted import calling, verdict

pytestmark = pytest.mark.usefixtures("stored")
JUDGED = {"rubric": "quality", "judge": "judge"}
UNPRICED = {"judge": "openai-compatible/x", "judge_base_url": "http://127.0.0.1:1"}


@pytest.fixture(autouse=True)
def a_judge(judge):
    rubric_of(right=1)
    judge.replies(verdict("met"))


def test_a_regrading_has_a_budget_of_its_own_which_resume_tops_up(judge):
    run = finished(6, budget=0.6)
    summary = regrade(run, budget=0.25, **JUDGED)
    assert subset(summary, "status", "scored", "budget_usd", "spent_usd") == ("paused", 2, 0.25, 0.2)
    assert subset(resume(run, budget=1), "status", "scored", "budget_usd", "spent_usd") == ("completed", 6, 1, 0.6)
    assert (len(judge.calls), find_run(run.pk).budget_usd, find_run(run.pk).spent_usd) == (6, 0.6, pytest.approx(0.6))


def test_an_audits_passes_share_one_budget_and_go_on_under_a_larger_total(judge):
    run, asked = finished(4), {"questions": ["Did it cheat?", "Did it lie?"], "judge": "judge"}
    found = audited(run, budget=0.5, **asked)
    assert (subset(found, "status", "budget_usd", "spent_usd"), len(judge.calls)) == (("paused", 0.5, 0.5), 5)
    assert (audited(run, **asked)["status"], len(judge.calls)) == ("paused", 5)
    assert subset(audited(run, budget=0.8, **asked), "status", "spent_usd") == ("completed", 0.8)
    assert len(judge.calls) == 8


@pytest.mark.parametrize("pay", [lambda run, **f: regrade(run, rubric="quality", **f), audited])
def test_a_budget_needs_the_judges_price(pay):
    asked = {"questions": ["Did it cheat?"]} if pay is audited else {}
    with pytest.raises(InputError, match="no known price"):
        pay(finished(1), budget=1, **UNPRICED, **asked)


def test_a_fork_stops_at_its_budget(api, model):
    model.script = lambda call: calling("look", "{}")
    finished([{"input": "Look.", "tools": [{"name": "look", "result": "Nothing."}]}], max_steps=5)
    fork = find_run(post(api, f"rollouts/{Rollout.objects.get().pk}/fork/", event=2, budget=0.2)["run"])
    assert (subset(summary_of(fork), "status", "spent_usd"), len(model.calls)) == (("paused", 0.2), 5 + 2)
    assert (resume(fork, budget=1)["status"], len(model.calls)) == ("completed", 5 + 5)


def test_a_preview_of_several_runs_has_one_budget_and_pays_for_no_verdict_twice(api, judge):
    for _ in range(2):
        finished(3, **JUDGED)
    route = f"rubrics/{rubric_from({'text': 'brief'}, draft=True).pk}/preview/"
    judge.calls.clear()
    post(api, route, budget=0.4)
    assert (api.get(f"/api/v1/{route}").json()["status"], len(judge.calls)) == ("paused", 4)
    post(api, route, budget=0.4)
    assert (api.get(f"/api/v1/{route}").json()["status"], len(judge.calls)) == ("completed", 6)


def test_a_check_of_a_suite_stops_at_its_budget(api, judge):
    run = find_run(post(api, f"suites/{suite_of(5).pk}/check/", model="judge", budget=0.3)["id"])
    assert (summary_of(run)["status"], len(judge.calls)) == ("paused", 3)
    assert (resume(run, budget=1)["scored"], len(judge.calls)) == (5, 5)


@pytest.mark.parametrize(("budget", "calls"), [(0.15, 1), (0.25, 2), (1, 3)])
def test_a_drafted_suite_and_its_check_share_one_budget(api, judge, budget, calls):
    pairs = [("When does the ferry leave?", "nine"), ("From which pier, by its colour?", "red")]
    drafted = json.dumps({"questions": [{"question": q, "answer": a, "quote": "red pier at nine"} for q, a in pairs]})
    judge.script = lambda call: drafted if "<document>" in call.prompt else verdict("met")
    documents = [{"name": "a.txt", "text": "The ferry leaves the red pier at nine."}]
    post(api, "suites/draft/", name="ferry", model="judge", documents=documents, budget=budget)
    assert (Suite.objects.get(name="ferry").size, len(judge.calls)) == (2, calls)


def test_a_draft_whose_worst_case_is_over_its_budget_waits_for_more(api, model):
    fields = {"name": "new", "model": "agent", "reference": "Oslo.", "max_tokens": 500, "budget": 0.2}
    run = find_run(post(api, "rubrics/draft/", **fields)["id"])
    assert (summary_of(run)["status"], len(model.calls)) == ("paused", 0)
    assert (resume(run, budget=5)["status"], len(model.calls)) == ("completed", 1)


def test_rewards_that_were_paid_for_come_back_when_the_budget_stops_the_rest(api, judge):
    items = [{"prompt": f"Task {n}", "completion": "Done."} for n in range(5)]
    found = post(api, "rewards/", items=items, budget=0.3, **JUDGED)
    assert (found["rewards"], len(judge.calls)) == ([1, 1, 1, None, None], 3)
    assert found["stopped"] == found["reasons"][-1] == "The budget of $0.3 is spent."


def test_a_reward_function_raises_once_its_budget_is_spent(judge):
    judging = {"judge": "openai-compatible/x", "judge_base_url": judge.url, "judge_price": "1000,,1000"}
    reward, rubric = reward_function(rubric="scenario", budget=0.2, **judging), [[{"text": "right"}]] * 2
    assert reward(["a", "b"], ["c", "d"], rubric=rubric) == [1, 1]
    with pytest.raises(HaltError, match=r"budget of \$0.2 is spent"):
        reward(["e", "f"], ["g", "h"], rubric=rubric)
    reward.close()
    assert len(judge.calls) == 2


def test_each_form_that_pays_has_a_budget_and_passes_it_on(pages):
    run = finished(4, grader="numeric")
    draft = {"name": "ferry", "model": "judge", "file": SimpleUploadedFile("a.txt", b"It leaves at nine.")}
    fork = f"/rollouts/{run.rollouts.first().pk}/events/2/fork/"
    validate, audit = f"/suites/{run.suite_id}/validate/", f"/runs/{run.pk}/audit/"
    pages.post(f"/audits/new/?run={run.pk}")
    work()
    forms = [
        (fork, fork, {}),
        (validate, f"/suites/{run.suite_id}/check/", {"model": "judge"}),
        (audit, f"/audits/propose/?run={run.pk}", {"name": "slips", "model": "judge"}),
        ("/suites/draft/", "/suites/draft/", draft),
        (*["/admin/rubrics/rubric/draft/"] * 2, {"name": "new", "model": "judge", "reference": "Oslo.", "count": 1}),
    ]
    for budget, (page, route, fields) in enumerate(forms, 1):
        assert 'name="budget"' in pages.get(page).text, page
        pages.post(route, fields | {"budget": budget})
        assert Run.objects.latest("id").budget_usd == budget, route
    pages.post(f"/runs/{run.pk}/grade/", {"grading": "rubric:quality@1", "judge": "judge", "budget": 7})
    assert Grading.objects.latest("id").budget.budget_usd == 7
