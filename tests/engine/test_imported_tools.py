"""Files of verifiers, promptfoo and lm-eval. Those in the lm_eval folder are its own, on a scripted model."""

import json

from evalhub.engine.core.events import Transcript
from tests.support.traces import FIXTURES, rollouts_in, saved

FILES = FIXTURES / "imports"


def values(rollout):
    return {name: score.value for name, score in rollout.scores.items()}


def lm_eval(task):
    return rollouts_in(next(FILES.glob(f"lm_eval/samples_{task}_*")))


def test_only_another_role_is_a_sub_agent_and_a_failed_attempt_fails_alone(tmp_path):
    episode = json.loads((FILES / "verifiers-best-of-n.jsonl").read_text())
    first, second, *_ = episode["traces"]
    errors = [{"type": "ProviderError", "message": "HTTP 500"}]
    judge, broken = first | {"agent": {"name": "judge"}, "rewards": {}}, first | {"ok": False, "rewards": {}}
    traces = [broken | {"errors": errors}, second, judge]
    failed, passed = rollouts_in(saved(tmp_path, [episode | {"ok": False, "errors": errors, "traces": traces}]))
    assert (failed.error, passed.error, values(passed)) == ("HTTP 500", "", {"reward": 1})
    assert [{e.actor for e in each.events if e.is_aside} for each in (failed, passed)] == [set(), {"agent:judge"}]


def test_promptfoos_lines_give_the_runs_and_scores_of_its_json(tmp_path):
    rows = [json.loads(line) for line in (FILES / "promptfoo-lines.jsonl").read_text().splitlines()]
    rows += [row | {"provider": {"id": "other"}} for row in rows]
    whole = saved(tmp_path, [{"results": {"results": rows, "stats": {}}}], "results.json")
    lines = saved(tmp_path, [{name: value for name, value in row.items() if name != "vars"} for row in reversed(rows)])
    one, other = (
        sorted((r.run.name, r.task, r.row.metadata, values(r), r.events) for r in rollouts_in(path))
        for path in (whole, lines)
    )
    assert one == other
    assert sorted((name, scores["pass"]) for name, _, _, scores, _ in other) == [
        (f"{provider}: {{{{q}}}}", score) for provider in ("echo", "other") for score in (0, 1)
    ]


def test_an_lm_eval_sample_without_arguments_is_asked_its_documents_question():
    [rollout] = rollouts_in(FILES / "lm-eval-samples.jsonl")
    assert (rollout.row.scenario.prompt, rollout.row.scenario.target) == ("3 x 5?", "15")
    assert (Transcript(rollout.events).output, values(rollout)) == ("It is 15.", {"exact_match": 1})


def test_lm_evals_filters_are_scores_of_one_rollout():
    right, wrong = lm_eval("sums")
    assert values(right) == {"exact_match,strict-match": 0, "exact_match,flexible-extract": 1}
    assert (wrong.row.scenario.prompt, wrong.row.scenario.target) == ("Question: 2 x 5?\nAnswer:", "10")


def test_the_reply_to_a_log_likelihood_question_is_its_likeliest_option():
    found = [(r.row.scenario.target, Transcript(r.events).output, values(r)["acc"]) for r in lm_eval("capitals")]
    assert found == [("B", "B", 1), ("C", "B", 0)]
    assert lm_eval("capitals")[0].row.scenario.choices == ["Bergen", "Oslo", "Rome"]


def test_a_likelihood_is_neither_a_score_nor_a_reply():
    for task, scores in (("last_word", {"acc": 1}), ("rolling", {})):
        rollout = lm_eval(task)[0]
        assert (values(rollout), "wrote no reply" in Transcript(rollout.events).not_captured) == (scores, True)


def test_older_lm_eval_lists_and_a_chat_prompt_are_read(tmp_path):
    letters = {
        "arguments": [["Q\nA. x\nB. y", " A"], ["Q\nA. x\nB. y", " B"]],
        "resps": [[[-2.0, False]], [[-0.5, True]]],
    }
    chat = {"arguments": {"gen_args_0": {"arg_0": ['[{"role": "user", "content": "Q"}]'], "arg_1": {}}}}
    lines = [
        {"doc_id": 0, "doc": {}, "target": 1, **letters, "acc": 1.0},
        {"doc_id": 1, "doc": {}, "target": "['a', 'b']", **chat, "resps": [["a", "c"]], "exact_match": 1},
    ]
    first, second = rollouts_in(saved(tmp_path, lines))
    assert (first.row.scenario.choices, first.row.scenario.target, values(first)) == ([], "B", {"acc": 1})
    assert (second.row.scenario.prompt, second.row.scenario.target) == ("Q", ["a", "b"])
    assert [Transcript(each.events).output for each in (first, second)] == ["B", "a"]
