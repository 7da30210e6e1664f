"""Runs and gradings of rows with images: who is sent them, and who is refused."""

import json

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.operations.runs import NewRun
from runs.execution.estimates import estimate_cost
from runs.execution.sight_checks import WITHOUT_IMAGES
from runs.execution.starting import plan_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Run
from tests.support.pictures import BLUE, RED, data_url, picture
from tests.support.runs import finished, imported, regrade, rubric_of, start, suite_of, summary_of
from tests.support.scripted import error, verdict
from tests.support.training import queued
from tests.support.values import lines

pytestmark = pytest.mark.usefixtures("stored")
ROWS = [
    {"id": "plain", "input": "What colour is grass?", "target": "green"},
    {"id": "red", "input": "What colour is this?", "image": data_url(RED), "target": "red"},
]


def images_sent(call):
    parts = [part for turn in call.body["messages"] if isinstance(turn["content"], list) for part in turn["content"]]
    return [part["image_url"]["url"] for part in parts if "image_url" in part]


def make_blind(name):
    Endpoint.objects.filter(name=name).update(options={"sees_images": False})


def test_a_blind_model_is_refused_only_if_the_runs_rows_have_an_image(model):
    make_blind("agent")
    with pytest.raises(InputError, match=r'row "red" has an image\. openai-compatible/agent cannot see images'):
        start(ROWS)
    assert (Run.objects.count(), model.calls) == (0, [])
    assert summary_of(finished(ROWS, limit=1))["status"] == "completed"


def test_a_servers_refusal_of_images_pauses_the_run_and_scores_nothing(model):
    model.replies(error(400, "agent is not a multimodal model"))
    run = finished([ROWS[1] | {"id": str(number)} for number in range(5)])
    summary = summary_of(run)
    assert (summary["status"], run.grading.scores.count(), len(model.calls)) == ("paused", 0, 1)
    assert "cannot see images" in json.dumps(summary)


def test_a_judge_sees_the_rows_image_and_a_blind_one_is_refused_unless_it_is_kept_from_it(model, judge):
    model.replies("Red.")
    judge.replies(verdict("met"))
    judged = {"rubric": str(rubric_of(Right=1)), "judge": "judge"}
    run = finished(ROWS[1:], **judged)
    assert list(map(images_sent, judge.calls)) == [[data_url(RED)]]
    make_blind("judge")
    for attempt in (lambda: start(ROWS, **judged), lambda: regrade(run, **judged)):
        with pytest.raises(InputError, match=r"judge cannot see images.*--judge-without-images"):
            attempt()
    summary = regrade(run, **judged, judge_without_images=True)
    assert (summary["score"]["mean"], images_sent(judge.calls[1])) == (1, [])
    assert WITHOUT_IMAGES in json.dumps(summary)


def test_an_imported_traces_images_reach_its_judge(tmp_path, judge):
    asked = [{"type": "text", "text": "Colour?"}, {"type": "image_url", "image_url": {"url": data_url(BLUE)}}]
    messages = [{"role": "user", "content": asked}, {"role": "assistant", "content": "Blue."}]
    (path := tmp_path / "chats.jsonl").write_text(lines({"messages": messages}))
    run, judged = Run.objects.get(pk=imported(path)["id"]), {"rubric": str(rubric_of(Right=1)), "judge": "judge"}
    judge.replies(verdict("met"))
    regrade(run, **judged)
    assert list(map(images_sent, judge.calls)) == [[data_url(BLUE)]]
    make_blind("judge")
    with pytest.raises(InputError, match=r"Rollout \d+ has an image"):
        regrade(run, **judged)


def test_an_extractor_reads_the_reply_alone_and_need_not_see(model, judge):
    make_blind("judge")
    judge.replies("Answer: NO ANSWER")
    model.replies("It is hard to tell")
    finished([ROWS[1] | {"target": "11"}], grader="numeric", extractor="judge")
    assert list(map(images_sent, judge.calls)) == [[]]


@pytest.mark.parametrize(
    ("strategy", "with_image"),
    [("reflect", [1, 1, 1]), ("best-of", [1, 1, 1]), ("iterate", [1, 1]), ("synthesis", [1, 1, 0])],
)
def test_a_strategys_steps_have_the_image_wherever_they_have_the_task(model, strategy, with_image):
    model.replies("Answer: blue")
    finished(ROWS[1:], strategy=strategy, attempts=2)
    assert list(map(images_sent, model.calls)) == [[data_url(RED)] * count for count in with_image]


def test_an_estimate_counts_an_image_by_its_pixels():
    def tokens(**cells):
        request = NewRun.parse({"suite": suite_of([ROWS[0] | cells]).pk, "model": "anthropic/claude-sonnet-4-5"})
        return estimate_cost(plan_run(request, Caller())).input_tokens

    assert tokens(image=data_url(picture(size=(1000, 750)))) - tokens() == pytest.approx(1000, rel=0.05)


def test_training_on_images_is_refused():
    with pytest.raises(InputError, match=r'row "red" has an image\. Training takes text alone'):
        queued("some/model", ROWS)
