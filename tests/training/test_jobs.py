"""A training job's life: holding out, checkpoints, stopping, resuming and evaluating."""

from pathlib import Path

import pytest
from django.db import OperationalError

from evalhub.engine.core.errors import InputError
from runs.db import outages
from runs.jobs import lease
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.models import Endpoint, Rollout, Run, Suite, Training, TrainingRun
from runs.suites.storing import allow_training, store_suite
from runs.training import host, jobs
from runs.training.host import StoredHost
from runs.training.working import work_on
from tests.support.runs import rubric_of, summary_of, work
from tests.support.scripted import error, verdict
from tests.support.training import queued, report_of, trained, weights_of
from tests.support.values import lines, read

pytestmark = pytest.mark.usefixtures("stored")
MANY = [{"id": f"q{n}", "input": f"Question {n}", "target": "7", "cluster": n // 2} for n in range(20)]


def stored_as(name, rows):
    return store_suite(read(f"{name}.jsonl", lines(*rows)))


def final_weights(report):
    return weights_of(Endpoint.objects.get(name=report["checkpoints"][-1]["model"]).model)


def assert_same_weights(one, other):
    assert all(one[name].allclose(other[name], atol=1e-5) for name in one)


def test_a_checkpoint_is_compared_with_its_base_on_what_it_never_saw(tiny, api):
    stored_as("other", [MANY[0], {"input": "Another", "target": "8"}])
    allow_training(stored_as("exam", MANY[2:4]), False)
    report = trained(tiny, MANY, hold_out=0.25, evaluate_on=["other"], steps=10, scenarios=4, learning_rate=0.05)
    assert report["warnings"] == [
        "Left out: 2 scenarios in a suite that is not for training.",
        "Left out: 1 scenario overlapping with other.",
    ]
    work()
    held_out, other = api.get(f"/api/v1/trainings/{report['id']}/").json()["evaluations"]
    seen, unseen = (
        set(Rollout.objects.filter(**which).values_list("row__name", flat=True))
        for which in ({"run__training__role": "step"}, {"run": held_out["checkpoint"]["run"]})
    )
    assert (len(unseen), seen & unseen, seen | unseen | {"q0", "q2", "q3"}) == (4, set(), {row["id"] for row in MANY})
    assert all(f"q{int(name[1:]) ^ 1}" in unseen for name in unseen)
    assert (held_out["is_held_out"], held_out["checkpoint"]["score"]["mean"], held_out["pairs"]) == (True, 1, 4)
    assert held_out["difference"] == 1 - held_out["base"]["score"]["mean"]
    assert (other["suite"], other["status"], other["is_trained_on"]) == ("other", "completed", False)

    last = report["points"][-1]["run"]
    assert api.get(f"/api/v1/compare/?base={last}&candidate={last}").json()["pairs"] == 4
    assert len(api.get("/api/v1/runs/").json()["results"]) == 4
    assert len(api.get(f"/api/v1/runs/?training={report['id']}").json()["results"]) == 14
    again = api.post(f"/api/v1/trainings/{report['id']}/evaluate/", {"suites": ["suite"]}, "application/json").json()
    assert [row["is_trained_on"] for row in again["evaluations"]] == [False, False, True]
    work()
    folder = Path(Endpoint.objects.get(provider="local").model)
    assert [each.name for each in folder.parent.iterdir()] == ["step-10"]
    assert api.delete(f"/api/v1/trainings/{report['id']}/").status_code == 204
    assert (folder.parent.exists(), Run.objects.count(), Endpoint.objects.count()) == (False, 6, 2)


@pytest.mark.parametrize("fields", [{"recipe": "iterate"}, {"lora_rank": 2}])
def test_one_that_is_stopped_or_killed_goes_on_to_the_same_weights(tiny, monkeypatch, fields):
    whole, training = trained(tiny, steps=5, **fields), queued(tiny, steps=5, save_every=3, **fields)
    shown = []
    work_on(training.pk, lambda: bool(shown), lambda *step: shown.append(step))
    assert [report_of(training)[name] for name in ("status", "step", "in_flight")] == ["queued", 1, False]

    def die_after_four(step, figures):
        if step == 4:
            raise SystemExit

    with pytest.raises(SystemExit):
        work_on(training.pk, bool, die_after_four)
    monkeypatch.setattr(lease, "liveness", lambda name: lease.Liveness.DEAD)
    sweep()
    assert jobs.claimable() == training.pk
    monkeypatch.undo()
    work_on(training.pk, bool)
    report = report_of(training)
    assert [each["step"] for each in report["checkpoints"]] == [1, 3, 5]
    assert [(p["step"], p["reward"]) for p in report["points"]] == [(p["step"], p["reward"]) for p in whole["points"]]
    assert_same_weights(final_weights(whole), final_weights(report))


def test_a_process_that_has_lost_its_claim_stores_nothing_more(tiny):
    training = queued(tiny, steps=3)
    work_on(training.pk, bool, lambda *_: Training.objects.update(claim=99, worker="another"))
    training.refresh_from_db()
    assert (TrainingRun.objects.count(), training.checkpoints, training.worker) == (1, [], "another")


def test_a_spent_budget_or_a_refused_key_pauses_it_with_a_checkpoint(tiny, judge, api):
    judge.script = lambda call: verdict("met")
    training = queued(tiny, steps=3, grader="", rubric=str(rubric_of(good=1)), judge="judge", budget=1.5)
    work_on(training.pk, bool)
    report = report_of(training)
    assert (report["status"], report["reason"], len(report["checkpoints"])) == (
        "paused",
        "The budget of $1.5 is spent.",
        1,
    )
    assert report["spent_usd"] == pytest.approx(0.1 * len(judge.calls))

    resume = f"/api/v1/trainings/{training.pk}/resume/"
    assert "gpu queue" in api.post(resume, {"budget": 10}, "application/json").json()["reason"]
    judge.script = lambda call: error(401, "Bad key.")
    work_on(training.pk, bool)
    assert "Bad key" in report_of(training)["reason"]
    judge.script = lambda call: verdict("met")
    api.post(resume, {}, "application/json")
    work_on(training.pk, bool)
    assert [report_of(training)[name] for name in ("status", "step")] == ["completed", 3]
    assert api.post(resume, {}, "application/json").status_code == 409


def test_a_cancel_is_kept(tiny, monkeypatch, settings):
    settings.LEASE_SECONDS, training, stepped = 0.03, queued(tiny, steps=10_000), StoredHost.stepped

    def cancelling(host, *step):
        stepped(host, *step)
        jobs.cancel_training(training, Caller())

    monkeypatch.setattr(StoredHost, "stepped", cancelling)
    work_on(training.pk, bool)
    report = report_of(training)
    assert (report["status"], report["checkpoints"][-1]["step"]) == ("cancelled", report["step"])


def test_when_memory_runs_out_the_batches_shrink_and_the_result_is_the_same(tiny, monkeypatch):
    import torch

    from evalhub.engine.training.trainer import RecipeTrainer

    whole, sizes, compute = trained(tiny), [], RecipeTrainer.compute_loss

    def short_of_memory(trainer, model, inputs, *others, **named):
        sizes.append(len(inputs["advantages"]))
        if len(sizes) > 3 and sizes[-1] > 3:
            raise torch.OutOfMemoryError
        return compute(trainer, model, inputs, *others, **named)

    monkeypatch.setattr(RecipeTrainer, "compute_loss", short_of_memory)
    assert_same_weights(final_weights(whole), final_weights(trained(tiny)))
    assert sizes == [6, 6, 6, 6, 3, 3, 3, 3]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"model": "agent"}, "not a local model"),
        ({"recipe": "ppo"}, "Choose from: grader, guided"),
        ({"recipe": "reflect"}, "--from-run"),
        ({"recipe": "turns"}, "no tools that run"),
        ({"from_run": 1}, "takes nothing from a run"),
        ({"samples": 1}, "samples: should be greater"),
        ({"rewards": [{"name": "nothing"}]}, "nothing"),
        ({"thinking_penalty": 1}, "--thinking-target"),
        ({"evaluate_on": ["suite"]}, "No scenario of suite is left"),
        ({"rows": [{"input": "Why?"}], "grader": ""}, "--recipe synthesis"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_stored(tiny, fields, said):
    with pytest.raises(InputError, match=said):
        queued(tiny, **fields)
    assert not Training.objects.exists()


def test_a_repeated_task_is_held_out_whole_and_a_checkpoints_past_counts_as_trained_on(tiny):
    rows = [{"input": text.format(n), "target": "7"} for n in range(8) for text in ("Is it {}?", "is it {} ?")]
    first = trained(tiny, rows, hold_out=0.25, steps=4)
    held_out = Suite.objects.get(name="suite held out").rows.order_by("position")
    numbers = [row.scenario.preview[6] for row in held_out]
    assert (len(numbers), numbers[::2]) == (4, numbers[1::2])
    second = trained(tiny, rows, model=first["checkpoints"][0]["model"], hold_out=0.75, steps=1)
    assert [each["evaluations"][0]["is_trained_on"] for each in (first, second)] == [False, True]
    with pytest.raises(InputError, match=f"Training {second['id']} uses"):
        jobs.delete_training(Training.objects.get(pk=first["id"]), Caller())


def test_an_outage_is_waited_out_and_any_other_error_loses_no_step(tiny, monkeypatch):
    failures, store = [None, OperationalError("down"), None, KeyError("oops")], host.store_step

    def failing(*step):
        if failures and (failure := failures.pop(0)):
            raise failure
        store(*step)

    monkeypatch.setattr(host, "store_step", failing)
    monkeypatch.setattr(outages, "RETRY_SECONDS", 0)
    work_on((training := queued(tiny, steps=5)).pk, bool)
    report = report_of(training)
    assert (report["status"], len(report["points"]), report["checkpoints"][0]["step"]) == ("paused", 2, 3)
    assert "oops" in report["reason"]


def test_a_prompt_at_the_end_of_the_context_does_not_cut_the_others_short(tiny, batches):
    rows = [{"input": " ".join("8" * words), "target": "7"} for words in (1, 2043, 3000)]
    report = trained(tiny, rows, steps=1, samples=2, batch_size=2, max_tokens=20)
    by_prompt = {len(sample.tokens.prompt): sample for sample in batches[0]["samples"]}
    assert len(by_prompt[2046].tokens.completion) <= 2 < max(len(s.tokens.completion) for s in batches[0]["samples"])
    assert (by_prompt[0].reward, report["warnings"][1][:28]) == (None, "2 of 6 samples had no reward")


def test_an_evaluation_does_not_warn_of_a_setting_that_another_reward_used(tiny, judge):
    judge.script = lambda call: verdict("met")
    judging = {"rewards": [{"name": str(rubric_of(good=1))}], "judge": "judge", "judge_max_tokens": 900}
    report = trained(tiny, MANY, hold_out=0.1, steps=1, scenarios=1, **judging)
    work()
    runs = Run.objects.filter(training__training=report["id"], training__role="evaluation")
    assert ["Not used" in str(summary_of(run)["warnings"]) for run in runs] == [False, False]


def test_the_evaluation_keeps_to_what_is_left_of_the_budget(tiny, judge):
    judge.script = lambda call: verdict("met")
    judging = {"grader": "", "rubric": str(rubric_of(good=1)), "judge": "judge", "budget": 1}
    training = trained(tiny, MANY, hold_out=0.5, steps=1, scenarios=1, **judging)
    work()
    report = report_of(Training.objects.get(pk=training["id"]))
    assert report["evaluations"][0]["status"] == "paused"
    assert report["spent_usd"] == pytest.approx(0.1 * len(judge.calls))
    assert report["spent_usd"] < 1.2
