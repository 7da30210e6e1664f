"""Each strategy on scripted models. A call is 100 tokens and ten cents."""

import json
import re
from collections import Counter

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.operations.strategies import GetStrategyReport
from rubrics.queries import find_version
from runs.analysis.step_trees import steps_of
from runs.analysis.strategy import strategy_report
from runs.jobs.caller import Caller
from runs.models import Rollout
from runs.results.lookup import find_run
from runs.results.transcripts import load_transcripts
from tests.support.runs import finished, regrade, resume, rubric_from, rubric_of, start, subset, summary_of, work
from tests.support.scripted import by_criterion, calling, chat, error, verdict
from tests.support.strategies import ROWS, SEEDED, drawn, task_in

pytestmark = pytest.mark.usefixtures("stored")
ALL = ["majority", "best-of:self", "best-of:rubric", "best-of:perplexity", "synthesis", "retry", "reflect", "iterate"]


def run_with(strategy, attempts, rows=ROWS, **fields):
    return finished(rows, strategy=strategy, attempts=attempts, **SEEDED | fields)


def report_of(run):
    return strategy_report(GetStrategyReport(run=run.pk), Caller()).model_dump()


def curve(points):
    return {point["attempts"]: round(point["score"]["mean"], 4) for point in points}


def counts(run):
    return {name: (figure["count"], figure["of"]) for name, figure in report_of(run)["figures"].items()}


def tops(run):
    return list(run.rollouts.filter(parent=None).order_by("id"))


def answers(run):
    return [load_transcripts([rollout.pk])[rollout.pk].output for rollout in tops(run)]


def test_majority_votes_over_equivalent_answers_and_pays_for_every_attempt(model):
    model.script = drawn(A=["9", "10.0", "It is 10."], B=["20", "7", "7"], C=["1", "2", "30"], D=["Dunno", "?", "40"])
    run = run_with("majority", 3)
    assert answers(run) == ["10.0", "7", "1", "40"]
    summary, report = summary_of(run), report_of(run)
    assert subset(summary, "rollouts", "finished", "model_calls", "uses_feedback") == (4, 4, 12, False)
    assert (summary["score"]["mean"], summary["cost_usd"], summary["tokens"]["total"]) == (0.5, 1.2, 1200)
    assert curve(report["points"]) == {1: 0.25, 2: 0.25, 3: 0.5}
    assert curve(report["ceiling"]) == {1: 0.25, 2: 0.5, 3: 1}
    assert [point["each"]["cost"] for point in report["points"]] == pytest.approx([0.1, 0.2, 0.3])
    steps = steps_of(tops(run)[0], run.grading)
    assert [(s.score, s.chosen, s.remark) for s in steps] == [
        *((0, False, "1 of 3 agree"), (1, True, "2 of 3 agree"), (1, False, "2 of 3 agree"))
    ]
    assert tops(run)[0].latency == pytest.approx(sum(step.latency for step in steps))


def test_majority_knows_equal_maths_and_equal_calls(model):
    model.script = drawn(A=[r"\boxed{3}", r"\boxed{\frac{1}{2}}", r"\boxed{0.5}"])
    assert answers(run_with("majority", 3, [{"input": "Task A.", "target": "1/2"}], grader="math")) == [
        r"\boxed{\frac{1}{2}}"
    ]
    model.script = drawn(A=[calling("f", text) for text in ('{"a": 9}', '{"a": 1, "b": 2}', '{"b":2,"a":1}')])
    row = {"input": "Task A.", "tools": [{"name": "f"}], "target": [{"name": "f", "arguments": {"a": 1, "b": 2}}]}
    assert summary_of(run_with("majority", 3, [row], grader="function-call"))["score"]["mean"] == 1


def test_the_model_chooses_its_best_and_an_unreadable_choice_is_said(model):
    choices = {"A": "Answer 1 is off. Best: 2", "B": "**Best answer: 1**", "C": "Best: 7", "D": "2"}
    model.script = drawn(
        lambda call: choices[task_in(call)], A=["1", "10"], B=["20", "2"], C=["3", "30"], D=["4", "40"]
    )
    run = run_with("best-of", 2)
    assert answers(run) == ["10", "20", "3", "40"]
    assert summary_of(run)["cost_usd"] == pytest.approx(1.2)
    assert "Some choices could not be read, and the first attempt stood." in summary_of(run)["warnings"]


def test_a_rubric_chooses_and_its_judge_counts_in_the_cost(model, judge):
    model.script = drawn(A=["11", "I checked: 10", "12"])
    judge.script = by_criterion(checks=lambda call: "met" if "I checked" in call.prompt else "not_met")
    options = {"rubric": str(rubric_of(checks=1))}
    run = run_with("best-of:rubric", 3, ROWS[:1], strategy_options=options, helper_model="judge")
    assert (answers(run), len(judge.calls)) == (["I checked: 10"], 3)
    assert [point["each"]["cost"] for point in report_of(run)["points"]] == pytest.approx([0.1, 0.4, 0.6])


def with_logprobs(text, *logprobs):
    reply = chat(text)
    reply.body["choices"][0]["logprobs"] = {"content": [{"token": "x", "logprob": each} for each in logprobs]}
    return reply


def test_the_lowest_perplexity_wins_and_not_the_highest_total(model):
    model.script = drawn(A=[with_logprobs("9", -0.3), with_logprobs("10", -0.1, -0.4, -0.25)])
    run = run_with("best-of:perplexity", 2, ROWS[:1])
    assert [(step.remark, step.chosen) for step in steps_of(tops(run)[0], None)] == [
        *(("perplexity 1.35", False), ("perplexity 1.28", True))
    ]
    model.script = drawn(A=["9", "10"])
    assert "gave no logprobs" in summary_of(run_with("best-of:perplexity", 2, ROWS[:1]))["reason"]


ATTEMPTS = {"A": ["a 10", "a 10", "a 3"], "B": ["b 1", "b 1", "b 20"], "C": ["c 1", "c 2", "c 2"], "D": ["d 5"] * 3}
SYNTHESES = {"a": "So 10", "b": "So 20", "c": "So 30", "d": "So 5"}


def anchor(call):
    if "criteria" in call.prompt:
        return json.dumps({"criteria": [f"The reply has {word}" for word in ("a", "b", "10", "20", "1")]})
    return SYNTHESES[re.search(r"\b([a-d]) \d", call.prompt)[1]]


def test_synthesis_is_counted_against_the_majority_and_never_sees_the_question(model, judge):
    model.script, judge.script = drawn(**ATTEMPTS), anchor
    run = run_with("synthesis", 3, helper_model="judge", system="Be brief.")
    assert answers(run) == list(SYNTHESES.values())
    assert summary_of(run)["score"]["mean"] == 0.75
    assert counts(run) == {"departs": (2, 4), "right_alone": (1, 2)}
    assert len(judge.calls) == 4
    assert not any(re.search("Task [A-D]|Be brief", json.dumps(call.body)) for call in judge.calls)
    assert [step.after for step in steps_of(tops(run)[0], None)] == [[], [], [], [1, 2, 3]]


UNLABELLED = [{"id": row["id"], "input": row["input"]} for row in ROWS]


def test_a_suite_without_targets_is_graded_against_the_synthesis_and_labelled_so(model, judge, api, pages):
    model.script, judge.script = drawn(**ATTEMPTS), anchor
    run = run_with(
        "synthesis",
        3,
        UNLABELLED,
        helper_model="judge",
        grader="synthesis-answer",
        grader_options={"read_as": "numeric"},
    )
    summary = api.get(f"/api/v1/runs/{run.pk}/").json()
    assert summary["score"]["mean"] == pytest.approx((2 / 3 + 1 / 3 + 0 + 1) / 4)
    assert (summary["reference_free"], summary["grader"]) == (True, "synthesis-answer (reference-free)")
    assert {each["reference_free"] for each in api.get("/api/v1/rollouts/").json()["results"]} == {True}
    first, export = tops(run)[0], f"/runs/{run.pk}/export/?format="
    for path in (
        *("/runs/", f"/runs/{run.pk}/", f"/runs/{run.pk}/strategy/", f"/compare/?run={run.pk}"),
        *(first.get_absolute_url(), first.attempts.first().get_absolute_url(), f"/compare.csv?run={run.pk}"),
        *(f"{export}csv", f"{export}rollouts", f"/api/v1/runs/{run.pk}/gate/?min_score=0.1"),
    ):
        assert re.search(b"reference[-_]free", (api if "api" in path else pages).get(path).getvalue()), path
    assert counts(run) == {"departs": (2, 4)}


def test_criteria_from_the_synthesis_are_judged_apart_and_kept_as_drafts(model, judge):
    def judging(call):
        said, _, criterion = call.prompt.rpartition("Criterion: The reply has ")
        return verdict("met" if criterion in re.findall(r"\b[a-d] \d+", said)[-1].split() else "not_met")

    model.script, judge.script = drawn(anchor, **ATTEMPTS), judging
    run = run_with("synthesis", 3, UNLABELLED[:2], judge="judge", grader="")
    # Of five criteria, A's attempts meet 2, 2 and 1, and B's 2 each.
    assert summary_of(run)["score"]["mean"] == pytest.approx((5 / 15 + 6 / 15) / 2)
    assert summary_of(run)["grader"] == "synthesis-rubric (reference-free)"
    assert summary_of(run)["judge_cost_usd"] == pytest.approx(len(judge.calls) * 0.1)
    draft = find_version(report_of(run)["drafts"]["first"][0])
    assert (draft.status, draft.criteria.count()) == ("draft", 5)


def test_too_few_criteria_are_a_grading_error(model):
    model.script = drawn(lambda call: '{"criteria": ["The reply is kind"]}', A=["1", "2"])
    summary = summary_of(run_with("synthesis", 2, UNLABELLED[:1], judge="judge", grader=""))
    assert (summary["grading_errors"], summary["score"]["mean"]) == (1, None)


FIRST_TRIES = {"A": ["10"], "B": ["No idea"], "C": ["3"], "D": ["4"]}


def reflecting(call):
    if "it failed" in call.prompt:
        return f"Think harder about {task_in(call)}."
    return {"B": "20", "C": "31", "D": "40" if "harder about D" in call.prompt else "41"}[task_in(call)]


def test_reflect_retries_only_failures_and_retry_is_its_control(model):
    model.script = drawn(reflecting, **FIRST_TRIES)
    reflect = run_with("reflect", 2)
    assert counts(reflect) == {"first_try": (1, 4), "second_try": (3, 4), "recovered": (2, 3)}
    assert subset(summary_of(reflect), "model_calls", "uses_feedback") == (10, True)
    report = report_of(reflect)
    assert [each["text"] for each in report["reflections"]] == ["Think harder about B.", "Think harder about D."]
    assert [(each["before"], each["after"]) for each in report["mistakes"]] == [(1, 0), (2, 1)]
    model.calls.clear()
    retry = run_with("retry", 2)
    assert counts(retry) == {"first_try": (1, 4), "second_try": (2, 4), "recovered": (1, 3)}
    assert Counter(call.prompt for call in model.calls) == {"Task A.": 1, "Task B.": 2, "Task C.": 2, "Task D.": 2}


def test_a_judge_that_told_a_strategy_is_not_paid_again_to_grade_it(model, judge):
    model.script = drawn(lambda call: "second", A=["first"])
    judge.script = by_criterion(good=lambda call: "met" if "second" in call.prompt else "not_met")
    summary = summary_of(run_with("retry", 2, ROWS[:1], grader="", rubric=str(rubric_of(good=1)), judge="judge"))
    assert (summary["score"]["mean"], len(judge.calls)) == (1, 2)
    assert subset(summary, "cost_usd", "judge_cost_usd", "spent_usd") == pytest.approx((0.3, 0.1, 0.4))


NEXT = {"1": "10", "10": "10", "20": "2", "2": "20", "3": "4", "4": "30", "40": "40"}


def revising(call):
    return NEXT[re.search(r"^(\d+)$", call.prompt, re.MULTILINE)[1]]


def test_iterate_gives_accuracy_by_step_net_corrections_and_a_buffer_that_becomes_a_suite(model, api):
    model.script = drawn(revising, A=["1"], B=["20"], C=["3"], D=["40"])
    run = run_with("iterate", 3, strategy_options={"diverge": 0})
    report = report_of(run)
    assert curve(report["points"]) == {1: 0.5, 2: 0.5, 3: 1}
    assert (counts(run), report["net_corrections"]) == ({"corrected": (3, 8), "spoiled": (1, 8)}, 2)
    assert [(each["scenario"], each["step"], each["variance"]) for each in report["buffer"]] == [
        ("B", 1, 0.25),
        ("C", 1, 0.25),
    ]
    suite = api.post(f"/api/v1/runs/{run.pk}/buffer/", {"name": "hard"}, content_type="application/json").json()
    assert subset(suite, "size", "grader") == (2, "numeric")
    api.post("/api/v1/runs/", {"suite": "hard", "model": "agent", "seed": 1000}, content_type="application/json")
    work()
    assert answers(find_run(run.pk + 1)) == ["2", "4"]


def test_branches_rank_histories_by_the_variance_of_their_group_and_a_step_may_diverge(model):
    groups = {"A": ["10"] * 4, "B": ["20", "0", "0", "0"], "C": ["30", "30", "0", "0"]}
    model.script = drawn(lambda call: groups[task_in(call)].pop(), A=["1"], B=["2"], C=["3"])
    run = run_with("iterate", 2, ROWS[:3], strategy_options={"branches": 4, "diverge": 1})
    assert [(each["scenario"], each["variance"]) for each in report_of(run)["buffer"]] == [("C", 0.25), ("B", 0.1875)]
    assert sum("clearly different way" in call.prompt for call in model.calls) == 12


def test_guided_hints_only_where_all_failed_and_keeps_that_out_of_the_score(model, judge):
    rows = [ROWS[0], ROWS[1] | {"hint": "Two tens."}, ROWS[2], ROWS[3]]
    model.script = drawn(
        lambda call: {"B": "20", "C": "0"}[task_in(call)], A=["1", "10"], B=["2"] * 2, C=["3"] * 2, D=["4"] * 2
    )
    hints = {"C": ["Three tens.", "It is 30."], "D": ["40!"] * 3}
    judge.script = lambda call: hints[task_in(call)].pop()
    run = run_with("guided", 2, rows, helper_model="judge")
    assert summary_of(run)["score"]["mean"] == 0
    assert counts(run) == {"stuck": (3, 4), "hinted": (2, 4), "solved_with_hint": (1, 2)}
    assert Counter(call.prompt for call in model.calls if "Hint" in call.prompt) == {
        "Task B.\n\nHint: Two tens.": 2,
        "Task C.\n\nHint: Three tens.": 2,
    }
    assert any("got no hint" in warning for warning in summary_of(run)["warnings"])


@pytest.mark.parametrize("strategy", [*ALL, "guided"])
def test_no_request_has_the_target_but_the_one_that_writes_a_hint(model, judge, strategy):
    model.script = judge.script = lambda call: with_logprobs(verdict("not_met") + " Best: 1", -1)
    options = {"rubric": str(rubric_of(sound=1))} if "rubric" in strategy else {}
    rows = [{"input": "Task A.", "target": "8675309"}]
    run = run_with(strategy, 3, rows, helper_model="judge", strategy_options=options)
    assert subset(summary_of(run), "status", "scored") == ("completed", 1)
    assert len(model.calls) >= 3
    assert not any("8675309" in json.dumps(call.body) for call in model.calls)
    leaks = [call.prompt for call in judge.calls if "8675309" in json.dumps(call.body)]
    assert ["Write a hint" in prompt for prompt in leaks] == [True] * (strategy == "guided")


def test_a_prompt_can_be_replaced_and_what_is_filled_in_stays_text(model):
    model.script = drawn(lambda call: "10", A=["{task} {target}"])
    run_with("iterate", 2, ROWS[:1], prompts={"improve": "Again {x}: {previous}"}, strategy_options={"diverge": 0})
    assert re.fullmatch(r"Again \{x\}: .*\{task\} \{target\}.*", model.calls[1].prompt, re.DOTALL)


def test_finished_steps_are_not_repeated_after_a_pause_or_an_error(model):
    model.script = drawn(lambda call: error(401), A=["1", "2", "3"])
    run = run_with("synthesis", 3, ROWS[:1])
    assert (summary_of(run)["status"], Rollout.objects.exclude(parent=None).count()) == ("paused", 3)
    model.script = lambda call: error(400)
    assert resume(run)["errors"] == 1
    model.calls.clear()
    model.script = lambda call: "10"
    summary = resume(run, retry_errors=True)
    assert (len(model.calls), summary["score"]["mean"], summary["cost_usd"]) == (1, 1, pytest.approx(0.4))


def test_attempts_from_a_plain_run_count_in_the_cost_and_are_not_paid_for(model):
    model.script = drawn(A=["1", "10", "10"], B=["20", "2", "20"])
    source = finished(ROWS[:2], samples=2, **SEEDED)
    model.calls.clear()
    run = run_with("majority", 3, ROWS[:2], attempts_from=source.pk, budget=5)
    assert len(model.calls) == 2
    assert subset(summary_of(run), "cost_usd", "spent_usd") == pytest.approx((0.6, 0.2))
    assert (summary_of(run)["score"]["mean"], report_of(run)["reused"]) == (1, 4)
    with pytest.raises(InputError, match="has another temperature"):
        start(ROWS, strategy="majority", attempts_from=source.pk, **SEEDED | {"temperature": 0.1})


def test_grading_again_scores_every_step_again(model):
    model.script = drawn(A=["About 10", "10", "10"])
    run = run_with("majority", 3, ROWS[:1])
    regrade(run, grader="exact")
    assert [step.score for step in steps_of(tops(run)[0], find_run(run.pk).grading)] == [0, 1, 1]
    assert [step.score for step in steps_of(tops(run)[0], run.grading)] == [1, 1, 1]


WORLD = {"input": "Say hi.", "world": {"apps": ["Contacts"], "events": [{"say": "hi", "mentions": ["hi"]}]}}


def test_a_retry_in_a_world_starts_afresh(model):
    model.script = drawn(lambda call: "hi", A=["Bye"])
    run = finished([WORLD | {"input": "Task A."}], strategy="retry", seed=0)
    assert counts(run)["recovered"] == (1, 1)


@pytest.mark.parametrize(
    ("rows", "fields", "message"),
    [
        (ROWS, {"strategy": "majority", "attempts": 1}, "needs 2 or more"),
        (ROWS, {"attempts": 3}, "use --samples"),
        (ROWS, {"strategy": "best-of:luck"}, "predictability"),
        (ROWS, {"strategy": "best-of:predictability"}, "needs a local/ model"),
        (ROWS, {"strategy": "best-of:rubric"}, "needs a rubric to choose by"),
        (ROWS, {"strategy": "iterate", "prompts": {"improve": "{target}"}}, "cannot have {target}"),
        (ROWS, {"strategy": "synthesis", "prompts": {"synthesis": "{task} {attempts}"}}, "cannot have {task}"),
        (ROWS, {"grader": "synthesis-answer"}, "is for a run of --strategy synthesis"),
        (UNLABELLED, {"strategy": "reflect"}, "Name a grader or a rubric"),
        ([WORLD], {"strategy": "majority"}, "the task is to act"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(model, rows, fields, message):
    with pytest.raises(InputError, match=re.escape(message)):
        start(rows, **fields)


def test_a_rubric_that_compares_with_the_target_may_not_choose():
    rubric = rubric_from({"criterion": "Right", "grader": "numeric"})
    with pytest.raises(InputError, match="may not be used to choose"):
        start(ROWS, strategy="best-of:rubric", rubric=str(rubric))
