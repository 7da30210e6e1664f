"""A run with several graders has a grading for each, and is over when all of them are."""

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.operations.runs import ForkRollout, NewRun
from runs.execution.control import cancel_run
from runs.execution.forks import fork_rollout
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.jobs.workers import no_worker_on
from runs.models import Run, Score, Stage, Status
from runs.results.lookup import find_run
from runs.results.progress import progress_of
from tests.support.runs import finished, regrade, resume, start, suite_of, summary_of, work

pytestmark = pytest.mark.usefixtures("stored")
ROWS = [{"input": f"Question {n}", "target": target} for n, target in enumerate(["10", "10.4", "11", "12"])]


@pytest.fixture(autouse=True)
def replies(model):
    model.replies("10")


def means(summary):
    return {name: score["mean"] for name, score in summary["scores"].items()}


def test_each_grader_has_its_score_and_its_own_options_and_the_model_is_asked_once(model):
    summary = summary_of(finished(ROWS, graders=["exact", "numeric", "exact"], grader_options={"tolerance": 0.5}))
    assert (summary["status"], summary["grader"], summary["score"]["mean"]) == ("completed", "exact", 0.25)
    assert (means(summary), len(model.calls)) == ({"exact": 0.25, "numeric": 0.5}, 4)


def test_a_run_is_not_over_until_its_last_grader_is():
    run = start(ROWS, graders=["exact", "numeric"])
    last = Stage.objects.filter(grading__grader="numeric")
    last.update(queue="gpu")
    work(("default", "grading"))
    progress = progress_of(run.pk, None)
    assert (summary_of(run)["status"], progress.status, progress.finished, progress.graded) == (
        "running",
        "running",
        4,
        0,
    )
    assert summary_of(run)["reason"] == progress.reason == no_worker_on(["gpu"])
    with stages.locked_run(run.pk) as locked:
        stages.stop(last, Status.PAUSED, "Interrupted.")
        stages.settle(locked)
    assert summary_of(run)["status"] == "paused"
    assert means(resume(run)) == {"exact": 0.25, "numeric": 0.25}


def test_a_cancelled_run_resumes_with_all_its_graders():
    run = start(ROWS, graders=["exact", "numeric"])
    cancel_run(run.pk, Caller())
    summary = resume(run)
    assert (summary["status"], means(summary)) == ("completed", {"exact": 0.25, "numeric": 0.25})


def test_a_regrading_adds_its_graders_and_replaces_one_of_the_same_name():
    run = finished(ROWS, graders=["exact", "numeric"])
    regrade(run, graders=["contains", "numeric"], grader_options={"tolerance": 0.5}, keep_primary=True)
    assert means(summary_of(run)) == {"exact": 0.25, "numeric": 0.5, "contains": 0.25}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"graders": ["exact", "numric"]}, 'no grader "numric"'),
        ({"graders": ["exact", "numeric"], "grader_options": {"tolerence": 1}}, '"tolerence" is not an option'),
        ({"graders": ["exact", "numeric"], "judge": "judge"}, "needs a rubric"),
        ({"graders": ["exact", "choice"]}, "choice grader"),
        ({"graders": ["exact", "numeric"], "grader": "json"}, "but not both"),
        ({"graders": ["exact", ""]}, "has no name"),
    ],
)
def test_a_fault_of_any_grader_refuses_the_run(fields, cause):
    with pytest.raises(InputError, match=cause):
        start(ROWS, **fields)
    assert not Run.objects.exists()


def test_one_grader_in_a_list_is_the_same_request_as_that_grader():
    assert (
        NewRun(suite=1, model="m", graders=["exact"]).model_dump()
        == NewRun(suite=1, model="m", grader="exact").model_dump()
    )


def test_the_form_starts_several_graders_and_the_page_shows_each(pages):
    form = {"suite": suite_of(ROWS).pk, "models": ["agent"], "grading": "grader:numeric", "graders": ["exact"]}
    page = pages.post("/runs/new/", form)["Location"]
    work()
    assert list(means(summary_of(find_run(Run.objects.get().pk)))) == ["numeric", "exact"]
    assert "exact 25.0%" in pages.get(page).content.decode()


def test_an_empty_name_alone_means_the_suites_own_grader():
    assert summary_of(finished(ROWS, graders=[""]))["grader"] == "answer"


def test_a_partial_grading_says_so_and_does_not_hide_a_whole_one():
    run = finished(ROWS, graders=["exact", "numeric"])
    regrade(run, graders=["contains", "numeric"], grader_options={"tolerance": 0.5}, keep_primary=True)
    Score.objects.filter(grading__in=run.gradings.order_by("-id")[:2], rollout__row__position__gt=2).delete()
    stages.results_changed(run)
    summary = summary_of(run)
    assert means(summary) == {"exact": 0.25, "numeric": 0.25, "contains": 0.5}
    assert summary["warnings"] == ["The score by contains covers only 2 of 4 completed rollouts."]


def test_resuming_tops_up_the_budget_of_a_further_grader_that_has_run_out_and_not_the_runs(judge):
    run = finished(ROWS, grader="exact", budget=0.25, concurrency=1)
    fields = {"graders": ["contains", "answer"], "budget": 5}
    grading = find_run(run.pk).gradings.get(pk=regrade(run, **fields)["grading"])
    Stage.objects.filter(grading__lead=grading).update(status=Status.PAUSED)
    resume(run, budget=7)
    assert (find_run(run.pk).budget_usd, find_run(run.pk).grading.budget.budget_usd) == (0.25, 7)


def test_a_further_reference_free_grader_is_labelled():
    summary = summary_of(finished(ROWS, graders=["answer", "synthesis-answer"], strategy="synthesis", attempts=2))
    assert any("by synthesis-answer is reference-free" in each for each in summary["warnings"])
    run = start(ROWS, graders=["answer", "synthesis-rubric"], strategy="synthesis", attempts=2, judge="judge")
    assert [each.grader for each in run.grading.with_followers] == ["answer", "synthesis-rubric"]


def test_a_fork_has_all_its_runs_graders():
    rollout = finished(ROWS, graders=["exact", "numeric"]).rollouts.order_by("id").first()
    fork = fork_rollout(ForkRollout(rollout=rollout.pk, event=2), Caller())
    work()
    assert means(summary_of(find_run(fork.run))) == {"exact": 1, "numeric": 1}
