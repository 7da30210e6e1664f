"""Rewards and advantages of stored runs, training data, and rewards for remote trainers."""

import json
from itertools import pairwise

import pytest

from evalhub.operations.audits import StartAudit
from runs.audit.starting import start_audit
from runs.jobs.caller import Caller
from runs.models import Run, Suite
from runs.suites.storing import store_suite
from tests.support.needs import public_data
from tests.support.runs import finished, import_files, regrade, rubric_from, work
from tests.support.scripted import calling, chat, error, verdict
from tests.support.strategies import ROWS, SEEDED, drawn
from tests.support.values import lines, read
from tests.support.worlds import TIMED

pytestmark = pytest.mark.usefixtures("stored")
LONG = chat("Let me see. It is 10", usage=(60, 400))


@pytest.fixture
def run(model):
    """A is mixed, B all right, C all wrong, and D has one sample that is scored."""
    model.script = drawn(A=[LONG, "10", "10", "9"], B=["20"] * 4, C=["1", "2", "2", "3"], D=["40", *[error(400)] * 3])
    return finished(ROWS, samples=4, **SEEDED)


def exported(api, run, format_name, **query):
    response = api.get(f"/api/v1/runs/{run.pk}/export/", {"format": format_name, **query})
    assert response.status_code == 200, response.text
    found, counts = [json.loads(line) for line in response.streaming_content], json.loads(response["EvalHub-Export"])
    assert (counts["lines"], counts["rollouts"] + sum(counts["left_out"].values())) == (len(found), run.size)
    return found, counts


def test_groups_have_their_advantages_and_those_that_teach_nothing_are_named(api, pages, run):
    report = api.get(f"/api/v1/runs/{run.pk}/signal/").json()
    assert [group["kind"] for group in report["groups"]] == ["teaches", "all_pass", "all_fail", "too_few"]
    assert [each["advantage"] for each in report["groups"][0]["rollouts"]] == pytest.approx(
        [0.4999] * 3 + [-1.4997], abs=1e-4
    )
    assert (report["unscored"], [each["reward"] for each in report["groups"][3]["rollouts"]]) == (
        3,
        [1, None, None, None],
    )

    other = regrade(run, grader="exact", keep_primary=True)["grading"]
    shaped = {
        "weights": f"{run.grading_id}:1, {other}:0.5",
        "length_penalty": 0.001,
        "free_tokens": 100,
        "scale": "none",
    }
    [group] = api.get(f"/api/v1/runs/{run.pk}/signal/", shaped | {"kind": "teaches"}).json()["groups"]
    assert [each["reward"] for each in group["rollouts"]] == pytest.approx([0.7, 1.5, 1.5, 0])
    assert [each["advantage"] for each in group["rollouts"]] == pytest.approx([-0.225, 0.575, 0.575, -0.925])
    page = pages.get(f"/runs/{run.pk}/signal/", shaped)
    assert "-0.93" in page.text
    assert (
        "advantage -0.93" in pages.get(f"/rollouts/{group['rollouts'][3]['id']}/?{page.context['rollout_query']}").text
    )
    for bad in ({"weights": "1=2"}, {"weights": "999:1"}, {"lenght_penalty": 1}, {"thinking_penalty": 1}):
        assert api.get(f"/api/v1/runs/{run.pk}/signal/", bad).status_code in (400, 404)


def test_turns_are_credited_by_rules_and_by_a_rubric(api, model, judge):
    tools = [{"name": "right", "result": "It is 7."}, {"name": "wrong", "result": "It is 17."}]
    calls, answers = ["right", "right", "wrong", "missing"], "7878"
    model.script = lambda c: (
        answers[c.body["seed"]] if len(c.body["messages"]) > 1 else calling(calls[c.body["seed"]], "{}")
    )
    run = finished([{"input": "Find it.", "target": "7", "tools": tools}], samples=4, **SEEDED)

    def credits(**query):
        ids = run.rollouts.order_by("sample").values_list("id", flat=True)
        return [api.get(f"/api/v1/rollouts/{id_}/credit/", query).json()["turns"] for id_ in ids]

    assert [[turn["reward"] for turn in turns] for turns in credits()] == [[0.7, None]] * 2 + [[0.2, None], [0, None]]
    assert [turns[0]["advantage"] for turns in credits()] == pytest.approx([1.7086, -0.0232, 0.3041, -1.9895], abs=1e-4)

    judge.script = lambda call: verdict(
        "met" if "right(" in call.prompt and "opens at event 2" in call.prompt else "not_met"
    )
    rubric = rubric_from({"criterion": "It helps.", "weight": 3, "about": "turn"})
    by_turn = regrade(run, rubric=str(rubric), judge="judge", keep_primary=True)["grading"]
    found = credits(weights=f"{run.grading_id}:1,{by_turn}:0", tool_reward=0, found_reward=0)
    assert [[turn["reward"] for turn in turns] for turns in found] == [[1, 0], [1, 0], [0, 0], [0, 0]]
    assert [turns[0]["advantage"] for turns in found] == pytest.approx([1.7318, 0, 0, -1.7318], abs=1e-3)


def test_each_format_holds_what_it_should_and_says_what_it_left_out(api, run):
    start_audit(StartAudit(run=run.pk), Caller())
    work()
    sft, counts = exported(api, run, "sft")
    assert sft[1]["messages"] == [{"role": "user", "content": "Task A."}, {"role": "assistant", "content": "10"}]
    assert (len(sft), counts["left_out"], counts["audit_probes"] > 4) == (8, {"unscored": 3, "failed": 5}, True)
    [pair], _ = exported(api, run, "preference")
    assert (pair["prompt"][0]["content"], pair["chosen"][0]["content"][-2:], pair["rejected"][0]["content"]) == (
        "Task A.",
        "10",
        "9",
    )
    groups, _ = exported(api, run, "grpo")
    assert [each["rewards"] for each in groups] == [[1, 1, 1, 0], [1] * 4, [0] * 4, [1]]
    assert groups[0]["advantages"] == pytest.approx([0.4999] * 3 + [-1.4997], abs=1e-4)
    assert (groups[0]["prompt"], groups[0]["completions"][3]) == (pair["prompt"], pair["rejected"])
    failures, _ = exported(api, run, "failures")
    assert [each["attempt"][0]["content"] for each in failures] == ["9", "1", "2", "2", "3"]
    assert "Task A." in failures[0]["prompt"][0]["content"]
    assert "10" not in failures[0]["prompt"][0]["content"]


@pytest.mark.parametrize(
    ("query", "scenarios", "reason"),
    [
        ({"min_score": 0}, "AAAABBBBCCCCD", "unscored"),
        ({"min_difficulty": 0.25, "max_difficulty": 0.9}, "AAA", "too hard"),
        ({"min_tokens": 100}, "A", "too short"),
        ({"max_tokens": 100}, "AABBBBD", "too long"),
        ({"per_scenario": 2}, "AABBD", "beyond the number for a scenario"),
        ({"dedupe": "true"}, "AABD", "repeating another reply"),
        ({"mixed": "true"}, "AAA", "of a scenario whose rewards are equal"),
        ({"scenario": "B"}, "BBBB", "not chosen by the filters"),
    ],
)
def test_filters(api, run, query, scenarios, reason):
    found, counts = exported(api, run, "sft", **query)
    assert ("".join(each["scenario"] for each in found), reason in counts["left_out"]) == (scenarios, True)


def test_evaluation_scenarios_stay_out_of_training_data(api, api_as, model):
    story = "a farmer who keeps eleven brown goats behind the old mill sells three of them at the fair"
    rows = [
        {"id": name, "input": text, "target": "1"} for name, text in enumerate([f"Say, {story}.", "b", "B!", "c", "d"])
    ]
    model.script = lambda call: "1"
    run = finished(rows)
    store_suite(read("exam.jsonl", lines({"input": f"{story.title()}: how many are left?", "target": "8"})))
    secret = store_suite(read("secret.json", json.dumps({"for_training": False, "rows": [rows[3]]})))
    found, counts = exported(api, run, "sft", against="exam", dedupe="true")
    assert ([each["scenario"] for each in found], list(counts["left_out"].values())) == (["1", "4"], [1, 1, 1])
    assert api.get(f"/api/v1/runs/{run.pk}/export/?format=sft&agianst=exam").status_code == 400
    assert api.get(f"/api/v1/runs/{run.pk}/export/?format=csv&dedupe=true").status_code == 400

    assert not store_suite(read("secret.jsonl", lines(rows[4]))).for_training
    allowing = (f"/api/v1/suites/{secret.pk}/", {"for_training": True}, "application/json")
    assert (api_as("researcher").patch(*allowing).status_code, api.patch(*allowing).status_code) == (403, 200)
    assert not Suite.objects.filter(for_training=False).exists()


def test_failures_are_first_tries_even_where_a_retry_passed(api, model):
    model.script = drawn(lambda call: "10", A=["9"], B=["20"])
    run = finished(ROWS[:2], strategy="retry", **SEEDED)
    [failure], counts = exported(api, run, "failures")
    assert (failure["scenario"], failure["attempt"][0]["content"], counts["left_out"]) == ("A", "9", {"passed": 1})


def test_a_worlds_tools_and_calls_are_in_trls_shape(api, model):
    model.replies(calling("Contacts__delete_contact", '{"contact_id": "c1"}'), "Done.")
    [line], _ = exported(api, finished([TIMED], max_steps=2), "sft", min_score=0)
    call, result = (next(m for m in line["messages"] if m["role"] == role) for role in ("assistant", "tool"))
    assert call["tool_calls"][0]["function"] == {"name": result["name"], "arguments": {"contact_id": "c1"}}
    assert line["tools"] == model.calls[0].body["tools"]


def test_a_remote_trainer_gets_rewards_and_null_for_a_grading_error(api, judge):
    def rewards(*completions, **fields):
        items = [{"prompt": "2 + 3?", "completion": each, "answer": 5, "tokens": "10"} for each in completions]
        return api.post("/api/v1/rewards/", {"items": items} | fields, "application/json")

    assert rewards(5, "6", {}, grader="numeric", length_penalty=0.01).json()["rewards"] == [0.9, -0.1, None]
    judge.script = lambda call: "Hm." if "Odd" in call.prompt else verdict("met")
    found = rewards("5", "Odd", rubric=str(rubric_from({"criterion": "Good.", "weight": 1})), judge="judge").json()
    assert (found["rewards"], found["judge_cost_usd"]) == ([1, None], pytest.approx(0.4))
    assert "not a verdict" in found["reasons"][1]
    assert rewards("5", grader="command", grader_options={"run": "true"}).status_code == 403
    assert rewards("5", rubric="quality").status_code == rewards("5").status_code == 400


def test_many_copies_of_an_evaluation_question_and_another_target_do_not_hide_it(api, model):
    story = "a farmer who keeps eleven brown goats behind the old mill sells three of them at the fair"
    run = finished(
        [*({"input": f"{n}: {story}", "target": "8"} for n in range(8)), {"input": "Two + 2?", "target": "4"}]
    )
    store_suite(read("exam.jsonl", lines({"input": story, "target": "8"})))
    store_suite(
        read("secret.json", json.dumps({"for_training": False, "rows": [{"input": "two + 2", "target": "4.0"}]}))
    )
    assert exported(api, run, "grpo", against="exam")[0] == []


def test_a_log_without_the_replies_that_called_its_tools_exports_their_calls(api):
    [summary] = import_files(*sorted(public_data("are/benchmark_run/hf").glob("*.json")), merge=True)["runs"]
    found, _ = exported(api, Run.objects.get(pk=summary["id"]), "sft", min_score=0)
    pairs = [pair for line in found for pair in pairwise(line["messages"]) if pair[1]["role"] == "tool"]
    assert pairs
    assert all(call["tool_calls"][0]["function"]["name"] == result["name"] for call, result in pairs)
