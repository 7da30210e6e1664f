"""Benchmarks that need a judge, run by name against scripted servers."""

import json
import math
import re

import pytest

from tests.support.needs import public_data
from tests.support.preferences import replies_in, weighted
from tests.support.resuming import step_of


def run(hub, model, judge, *arguments):
    agent = ("--model", "openai-compatible/scripted", "--base-url", model.url)
    return hub.json("run", *arguments, *agent, "--judge", "openai-compatible/judge", "--judge-base-url", judge.url)


def test_alpaca_evals_recorded_probabilities_give_its_published_win_rate(hub, model, judge):
    text = public_data("alpaca_eval/gpt-3.5-turbo-1106_preferences.jsonl").read_text()
    recorded = list(map(json.loads, text.splitlines()))
    # The texts were removed. A record with no logprobs is of two equal replies.
    rows = [
        {
            "instruction": f"Task {number}",
            "dataset": each["dataset"],
            "output": "Theirs" if each["logprobs"] else "Mine",
        }
        for number, each in enumerate(recorded)
    ]
    (hub.folder / "baseline.json").write_text(json.dumps(rows))

    def play_back(call):
        record = recorded[int(re.search(r"Task (\d+)", call.prompt)[1])]
        # The order in which the two were shown was not kept, so the preference says whose the likelier label was.
        likelier, other = sorted(map(math.exp, record["logprobs"].values()), reverse=True)
        if (replies_in(call.prompt)[0] == "Mine") == (record["preference"] > 1.5):
            return weighted("first", first=likelier, second=other)
        return weighted("second", first=other, second=likelier)

    model.replies("Mine")
    judge.script = play_back
    summary = run(hub, model, judge, "alpaca-eval", "--data", "baseline.json")
    figures = [100 * summary["score"][name] for name in ("mean", "stderr")]
    assert figures == pytest.approx([9.177964561962735, 0.8904117511864436], abs=1e-9, rel=0)
    counts = [805 * summary["scores"][name]["mean"] for name in ("wins", "losses", "ties", "inconsistent")]
    assert (counts, summary["mistakes"]) == (pytest.approx([64, 737, 4, 0]), {"loss": 737, "tie": 4})
    assert len(judge.calls) == 2 * 801


def test_mt_bench_asks_both_turns_and_shows_the_judge_their_references(hub, model, judge):
    model.script = lambda call: f"Reply {step_of(call) + 1}"
    judge.script = lambda call: json.dumps({"rating": 5 if "Reply 2" in call.prompt else 8})
    summary = run(hub, model, judge, "mt-bench", "--data", public_data("mt_bench/question.jsonl"), "--subset", "math")
    assert [summary["scores"][name]["mean"] for name in ("rating", "turn_1", "turn_2")] == pytest.approx([6.5, 8, 5])
    assert (len(model.calls), sum("Reference answer" in call.prompt for call in judge.calls)) == (20, 20)
