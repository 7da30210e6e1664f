"""For each recipe: which tokens carry which advantage, and that TRL's loss and the weights follow."""

import re
from statistics import fmean, stdev

import pytest

from evalhub.engine.core.events import Transcript
from evalhub.engine.grading.checkers.numeric import Numeric
from evalhub.engine.training.samples import NOT_WRITTEN
from evalhub.operations.training import CreditQuery, GetSignal
from runs.jobs.caller import Caller
from runs.models import Endpoint, Rollout, Run, Training
from runs.results.rollouts import find_rollout
from runs.results.transcripts import load_transcripts
from runs.training.credit import credit_of
from runs.training.signal import signal_report
from tests.support.examples import example
from tests.support.runs import finished, rubric_from
from tests.support.scripted import by_criterion, verdict
from tests.support.tiny import CALL, token
from tests.support.training import SEVENS, trained, weights_of

pytestmark = pytest.mark.usefixtures("stored")
LOOK = {"name": "look", "description": "Looks.", "result": "found 7"}


def standardised(rewards):
    return [(reward - fmean(rewards)) / (stdev(rewards) + 1e-4) for reward in rewards]


def in_groups(items, size=4):
    return [items[start : start + size] for start in range(0, len(items), size)]


def trained_tokens(batch):
    """For each sample, (token, advantage) for those in the loss."""
    masks = (batch["completion_mask"] * batch["tool_mask"]).tolist()
    rows = zip(batch["completion_ids"].tolist(), batch["advantages"].tolist(), masks, strict=True)
    return [[(id_, advantage) for id_, advantage, is_in in zip(*row, strict=True) if is_in] for row in rows]


def assert_whole_samples_carry(batch, rewards):
    expected = [advantage for group in in_groups(rewards) for advantage in standardised(group)]
    for pairs, sample, advantage in zip(trained_tokens(batch), batch["samples"], expected, strict=True):
        assert [id_ for id_, _ in pairs] == sample.tokens.completion
        assert [own for _, own in pairs] == pytest.approx([advantage] * len(pairs), abs=1e-5)


def assert_it_learned_from(report, batches, tiny):
    """On-policy, the loss is minus the mean advantage of the tokens in it."""
    assert any(batch["advantages"].any() for batch in batches)
    for batch, point in zip(batches, report["points"], strict=True):
        if "old_per_token_logps" not in batch:
            advantages = [advantage for pairs in trained_tokens(batch) for _, advantage in pairs]
            assert point["loss"] == pytest.approx(-fmean(advantages), abs=1e-4)
    before, after = weights_of(tiny), weights_of(Endpoint.objects.get(name=report["checkpoints"][-1]["model"]).model)
    assert before.keys() == after.keys()
    assert any(not before[name].equal(after[name]) for name in before)


def has_seven(sample):
    return float(token("7") in sample.tokens.completion)


def test_the_grader_is_the_reward_and_the_dashboard_shows_the_advantages_that_trl_used(tiny, batches):
    report = trained(tiny, length_penalty=0.1, free_tokens=3)
    for batch, point in zip(batches, report["points"], strict=True):
        rewards = [has_seven(s) - 0.1 * max(len(s.tokens.completion) - 3, 0) for s in batch["samples"]]
        assert_whole_samples_carry(batch, rewards)
        assert (point["reward"], point["score"]) == pytest.approx(
            (fmean(rewards), fmean(map(has_seven, batch["samples"])))
        )
        groups = signal_report(GetSignal(run=point["run"]), Caller()).model_dump()["groups"]
        shown = {each["id"]: each["advantage"] for group in groups for each in group["rollouts"]}
        assert [shown[id_] for id_ in sorted(shown)] == pytest.approx(batch["advantages"][:, 0].tolist(), abs=1e-5)
    assert_it_learned_from(report, batches, tiny)


def test_it_learns_with_lora_too_and_the_checkpoint_needs_no_adapter(tiny, batches):
    report = trained(tiny, steps=12, learning_rate=0.05, lora_rank=4, samples=8, batch_size=24, beta=0.001)
    scores = [point["score"] for point in report["points"]]
    assert fmean(scores[-3:]) > scores[0] + 0.3
    assert report["points"][-1]["kl"] > 0
    assert weights_of(Endpoint.objects.get(provider="local").model).keys() == weights_of(tiny).keys()


def test_a_rubric_is_the_reward_and_a_grading_error_is_left_out_of_its_group(tiny, batches, judge):
    def script(call):
        reply = call.prompt.partition("assistant:")[2].partition("=== ")[0]
        return "No verdict." if "Hint:" in reply else verdict("met" if "8" in reply else "not_met")

    judge.script = script
    rubric = rubric_from({"criterion": "It says eight.", "weight": 1})
    report = trained(tiny, grader="", rubric=str(rubric), judge="judge", rewards=[{"name": "contains", "weight": 0.5}])
    for batch in batches:
        for group, rows in zip(in_groups(batch["samples"]), in_groups(trained_tokens(batch)), strict=True):
            said = [sample.tokens.completion for sample in group]
            rewards = [None if token("Hint:") in s else (token("8") in s) + 0.5 * (token("7") in s) for s in said]
            known = [reward for reward in rewards if reward is not None]
            expected = iter(standardised(known) if len(known) > 1 else [0])
            assert [sample.reward for sample in group] == rewards
            assert [row[0][1] for row in rows] == pytest.approx(
                [0 if r is None else next(expected) for r in rewards], abs=1e-5
            )
    assert sum(point["unscored"] for point in report["points"]) > 0
    assert report["spent_usd"] == pytest.approx(0.1 * len(judge.calls))
    assert_it_learned_from(report, batches, tiny)


def test_synthesis_rewards_agreement_with_an_anchor_that_sees_neither_question_nor_target(tiny, batches, model):
    model.script = lambda call: "8"
    report = trained(tiny, recipe="synthesis", grader="numeric", helper_model="agent")
    assert len(model.calls) == 6
    assert not any("Question" in call.prompt for call in model.calls)
    for batch, point in zip(batches, report["points"], strict=True):
        answers = [Numeric().answer_in(Transcript(sample.events)) for sample in batch["samples"]]
        assert_whole_samples_carry(batch, [float(each == "8/1") for each in answers])
        assert point["score"] == pytest.approx(fmean(each == "7/1" for each in answers))
    assert_it_learned_from(report, batches, tiny)


def test_synthesis_needs_no_targets_and_by_default_its_anchor_is_the_base(tiny, batches, judge, model):
    untargeted = [{"input": row["input"]} for row in SEVENS]
    report = trained(tiny, untargeted, recipe="synthesis", grader="", steps=1)
    anchors = [e.name for s in batches[0]["samples"] for e in s.events if e.actor == "judge:anchor" and e.name]
    assert anchors == [f"local/{tiny}"] * 3
    assert Run.objects.get(pk=report["points"][0]["run"]).grading.is_reference_free

    criteria = [f"The reply is good in way {n}." for n in range(5)]
    model.script = lambda call: str({"criteria": criteria}).replace("'", '"') if "criteria" in call.prompt else "8"
    judge.script = by_criterion(**dict(zip(criteria, ["met"] * 2 + ["not_met"] * 3, strict=True)))
    trained(
        tiny, untargeted, recipe="synthesis", grader="synthesis-rubric", judge="judge", helper_model="agent", steps=1
    )
    assert {sample.reward for sample in batches[1]["samples"]} == {0.4}


def test_only_the_reflection_is_trained_and_by_whether_the_retry_passes(tiny, batches, model):
    model.script = lambda call: "7" if "Question 0" in call.prompt else "My wrong answer."
    failures = finished(SEVENS, grader="contains")
    report = trained(tiny, recipe="reflect", from_run=failures.pk)
    for batch in batches:
        passes = []
        for sample, pairs in zip(batch["samples"], trained_tokens(batch), strict=True):
            asked, reflection, again, retry = sample.events
            assert "My wrong answer." in asked.text
            assert "Question 0" not in asked.text
            assert reflection.text.strip() in again.text
            assert (len(pairs), sample.turns) == (reflection.usage.output, [reflection.seq])
            passes.append(float("7" in retry.text))
        assert_whole_samples_carry(batch, passes)
    assert any(has_seven(sample) != sample.reward for batch in batches for sample in batch["samples"])
    assert_it_learned_from(report, batches, tiny)


def test_self_improvement_goes_on_from_the_buffer_and_rewards_progress(tiny, batches):
    rubric = rubric_from(*({"criterion": f"It has {n}.", "grader": "contains", "target": n} for n in "78"))
    report, olds = trained(tiny, recipe="iterate", steps=6, learning_rate=1e-4, grader="", rubric=str(rubric)), set()

    def score(text):
        return ("7" in text) / 2 + ("8" in text) / 2

    for batch in batches:
        rewards = []
        for sample in batch["samples"]:
            new, before = (
                score(sample.events[-1].text),
                re.search("<attempt>(.*)</attempt>", sample.events[0].text, re.S),
            )
            olds.add(old := before and score(before[1]))
            rewards.append(new if old in (None, 1) else max(0, (new - old) / (1 - old)))
        assert_whole_samples_carry(batch, rewards)
    assert olds >= {None, 0, 0.5}
    assert_it_learned_from(report, batches, tiny)


def test_a_stored_iterating_run_fills_the_buffer_at_the_start(tiny, batches, model):
    model.script = lambda call: f"Stored {7 + call.body['seed'] % 2}"
    settings = {"strategy": "iterate", "attempts": 2, "strategy_options": {"branches": 2}, "seed": 0, "temperature": 1}
    trained(tiny, recipe="iterate", from_run=finished(SEVENS, grader="contains", **settings).pk, steps=1, scenarios=6)
    assert any("Stored" in sample.events[0].text for sample in batches[0]["samples"])


def test_each_turn_has_its_own_advantage_and_tool_results_are_masked(tiny, batches):
    report = trained(
        tiny, [row | {"tools": [LOOK]} for row in SEVENS], recipe="turns", max_steps=2, samples=8, max_tokens=6
    )
    differ = 0
    for batch in batches:
        for group, rows in zip(in_groups(batch["samples"], 8), in_groups(trained_tokens(batch), 8), strict=True):
            replies = [[e for e in sample.events if e.kind == "model_call"] for sample in group]
            calls = [[bool(reply.message.tool_calls) for reply in own] for own in replies]
            outcomes = [float("7" in own[-1].message.content) for own in replies]
            # A call that the token limit cut off is not run, and earns nothing.
            ran = [[[not call.fault for call in reply.message.tool_calls] or [0] for reply in own] for own in replies]
            first = [0.2 * fmean(own[0]) + 0.5 * any(own[0]) for own in ran]
            second = [0.2 * fmean(own[1]) + 0.5 * (any(own[1]) and not any(own[0])) if own[1:] else 0 for own in ran]
            total = standardised([sum(each) for each in zip(outcomes, first, second, strict=True)])
            outcome, first, second = map(standardised, (outcomes, first, second))
            for n, own in enumerate(replies):
                later = outcome[n] + second[n] * (calls[n] == [True, True])
                by_turn = [later + first[n], later] if calls[n][0] else [total[n]]
                expected = [each for reply, each in zip(own, by_turn, strict=True) for _ in range(reply.usage.output)]
                assert [advantage for _, advantage in rows[n]] == pytest.approx(expected, abs=1e-5)
                differ += len(set(by_turn)) > 1
    whole = ((s, n) for n, s in enumerate(batches[0]["samples"]) if not any(e.is_error for e in s.events))
    sample, row = next((s, n) for s, n in whole if len(s.turns) == 2)
    unwritten = [place for place, turn in enumerate(sample.tokens.turns) if turn == NOT_WRITTEN]
    told = [sample.tokens.completion[place] for place in unwritten]
    assert told[-5:] == [token(word) for word in ("<user>", "?", "?", "<end>", "<assistant>")]
    assert token(CALL) in sample.tokens.completion[: unwritten[0]]
    assert not batches[0]["tool_mask"][row, unwritten].any()
    credit = credit_of(find_rollout(Rollout.objects.order_by("id")[row].pk), CreditQuery()).model_dump()
    assert (credit["trained"], [turn["advantage"] for turn in credit["turns"]]) == (True, sample.turn_advantages)
    assert differ
    assert_it_learned_from(report, batches, tiny)


def test_a_group_that_all_fails_is_hinted_and_the_ratio_corrects_for_the_hint(tiny, batches):
    import torch
    from transformers import AutoModelForCausalLM

    report = trained(
        tiny, [row | {"hint": "found"} for row in SEVENS], recipe="guided", steps=1, scenarios=6, max_tokens=2
    )
    [batch], [point], network = batches, report["points"], AutoModelForCausalLM.from_pretrained(tiny)
    assert_whole_samples_carry(batch, list(map(has_seven, batch["samples"])))

    def logprobs(prompt, completion):
        logits = network(torch.tensor([prompt + completion])).logits[0, len(prompt) - 1 : -1].detach()
        return logits.log_softmax(-1)[range(len(completion)), completion]

    losses, hinted = [], [sample for sample in batch["samples"] if sample.sampled_prompt]
    for row, sample in enumerate(batch["samples"]):
        prompt, completion = (
            batch["prompt_ids"][row][batch["prompt_mask"][row].bool()].tolist(),
            sample.tokens.completion,
        )
        assert token("Hint:") not in prompt
        old = logprobs(sample.sampled_prompt or prompt, completion)
        assert batch["old_per_token_logps"][row, : len(old)].tolist() == pytest.approx(old.tolist(), abs=1e-4)
        ratio = (logprobs(prompt, completion) - old).exp()
        losses += (-torch.min(ratio * sample.advantage, ratio.clamp(0.8, 1.2) * sample.advantage)).tolist()
    assert point["loss"] == pytest.approx(fmean(losses), abs=1e-4)
    assert all(token("Hint:") in sample.sampled_prompt for sample in hinted)
    assert any(sample.advantage for sample in hinted)
    assert 0 < len(hinted) < len(batch["samples"])

    apart = Run.objects.get(pk=point["hinted_run"]).rollouts
    failed = Rollout.objects.filter(run=point["run"], row__in=apart.values("row"), scores__grading__purpose="")
    assert (apart.count(), set(failed.values_list("scores__value", flat=True))) == (len(hinted), {0})
    assert not any(
        "Hint" in each.events[0].text for each in load_transcripts(failed.values_list("id", flat=True)).values()
    )
    assert_it_learned_from(report, batches, tiny)


def test_random_rewards_ignore_the_grader_whose_score_is_still_kept(tiny, batches):
    report = trained(tiny, recipe="random")
    samples = [sample for batch in batches for sample in batch["samples"]]
    assert {(has_seven(sample), sample.reward) for sample in samples} == {(0, 0), (0, 1), (1, 0), (1, 1)}
    for batch, point in zip(batches, report["points"], strict=True):
        assert_whole_samples_carry(batch, [sample.reward for sample in batch["samples"]])
        assert point["score"] == pytest.approx(fmean(map(has_seven, batch["samples"])))
    assert_it_learned_from(report, batches, tiny)
    assert Training.objects.get().spent_usd == 0


def test_the_docs_own_recipe(tiny, batches):
    exec(example("A recipe"), {})
    trained(tiny, recipe="must-finish", steps=1, samples=16)
    assert {(s.stop_reason, s.reward) for s in batches[0]["samples"] if has_seven(s)} == {("length", 0), ("stop", 1)}
