"""A reply that the source did not record is unscored. One that was empty is wrong."""

import json

import pytest

from runs.models import Run, Score
from tests.support.runs import imported, regrade, rubric_from, rubric_of, subset
from tests.support.traces import FIXTURES, chat_span, otlp, saved, span

FILES = FIXTURES / "imports"
ASKED = {"role": "user", "content": "3 x 5?"}
VERCEL = {"ai.operationId": "ai.generateText.doGenerate", "ai.prompt.messages": json.dumps([ASKED])}
LANGFUSE = {"langfuse.observation.type": "generation", "langfuse.observation.input": "3 x 5?"}
INFERENCE = {"openinference.span.kind": "LLM", "llm.output_messages.0.message.role": "assistant"}
PROMPTFOO = {"provider": "p", "prompt": {"raw": "Q"}, "success": False, "testIdx": 0, "failureReason": 1}
MISSING_AND_EMPTY = {
    "rows": [{"input": "Q", "output": output} for output in (None, "")],
    "chat": [{"messages": [ASKED, *reply]} for reply in ([], [{"role": "assistant", "content": ""}])],
    "verifiers": [{"prompt": "Q", "completion": said, "reward": 0} for said in ([], [{"role": "assistant"}])],
    "promptfoo": [PROMPTFOO | {"response": {"output": said}} for said in ("[output stripped]", "")],
    "no model call": [otlp(span("root")), otlp(chat_span("call", trace="t2", said=""))],
    "tokens": [
        otlp(span("call", trace=f"t{n}", gen_ai__usage__input_tokens=9, gen_ai__usage__output_tokens=n)) for n in (5, 0)
    ],
    "vercel": [otlp(span("a", **VERCEL), span("a", trace="t2", **VERCEL, ai__response__text=""))],
    "langfuse": [otlp(span("a", **LANGFUSE), span("a", trace="t2", **LANGFUSE, langfuse__observation__output=""))],
    "openinference": [
        otlp(span("a", trace=f"t{said}", **INFERENCE, **{"llm.output_messages.0.message.content": said}))
        for said in ("__REDACTED__", "")
    ],
}


def run_of(path):
    return Run.objects.get(pk=imported(path)["id"])


@pytest.mark.parametrize("grader", ["answer", "exact", "numeric", "contains"])
def test_a_trace_without_content_is_unscored_with_the_reason(grader):
    summary = regrade(run_of(FILES / "otel-nocontent.json"), grader=grader)
    assert (summary["score"]["mean"], *subset(summary, "scored", "rollouts")) == (None, 0, 1)
    assert "did not capture the model's reply" in Score.objects.get().error


def test_no_judge_is_paid_for_a_reply_that_was_not_captured(stored, judge):
    rubric_of(right=1)
    summary = regrade(run_of(FILES / "openai-logs-capture-off.jsonl"), rubric="quality", judge="judge")
    assert (summary["scored"], judge.calls) == (0, [])


@pytest.mark.parametrize("records", MISSING_AND_EMPTY.values(), ids=MISSING_AND_EMPTY)
def test_a_missing_reply_is_unscored_and_an_empty_one_fails(tmp_path, records):
    rubric_from({"text": "says something", "grader": "regex", "target": "."})
    regrade(run_of(saved(tmp_path, records)), rubric="quality")
    scores = Score.objects.filter(grading__imported=False).order_by("rollout")
    assert [(score.value, "did not capture" in score.error) for score in scores] == [(None, True), (0, False)]
