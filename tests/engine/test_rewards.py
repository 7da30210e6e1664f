import json

import pytest

from evalhub.engine.core.errors import HaltError, InputError
from evalhub.rewards import reward_function
from tests.support.scripted import error, verdict


def said(*texts):
    return [[{"role": "assistant", "content": text}] for text in texts]


def test_a_grader_reads_the_data_sets_columns_and_gives_none_for_a_row_that_it_cannot_grade():
    reward = reward_function("numeric", length_penalty=0.01)
    found = reward(
        prompts=["2 + 3?"] * 5,
        completions=["<think>4?</think>5", "6", "", "5", "5"],
        completion_ids=[[1] * 10] * 5,
        Answer=[5, 5, 5, "five or so", None],
        trainer_state=object(),
        picture=[object()] * 5,
    )
    assert found == [0.9, -0.1, -0.1, None, None]
    assert (reward.__name__, "no target" in reward.reasons[4]) == ("numeric", True)
    reward.close()


def test_published_rows_and_tool_calls_are_read_as_a_suites_are():
    row = {"question": ["How many?"], "answer": ["2 + 3 = <<2+3=5>>5\n#### 5"]}
    assert reward_function("numeric")([[{"role": "user", "content": "How many?"}]], said("So 5."), **row) == [1]
    call = {"name": "look", "arguments": {"for": "it"}}
    parsed = [{"role": "assistant", "tool_calls": [{"type": "function", "function": call}]}]
    completions = [parsed, *said(f"<tool_call>{json.dumps(call)}</tool_call>", "No.")]
    columns = {"target": [[call]] * 3, "tools": [[{"name": "look"}]] * 3}
    assert reward_function("function-call")(["Find it."] * 3, completions, **columns) == [1, 1, 0]


async def test_a_rubric_gives_none_where_its_judge_fails_even_inside_an_event_loop(tmp_path, judge):
    (rubric := tmp_path / "kind.yaml").write_text("criteria:\n- {criterion: It is kind., weight: 2}")
    judge.script = lambda call: (
        "Hm." if "Odd" in call.prompt else verdict("met" if "Please" in call.prompt else "not_met")
    )
    judging = {"judge": "openai-compatible/judge", "judge_base_url": judge.url}
    reward = reward_function(rubric=rubric, **judging)
    assert reward(["Hi"] * 3, said("Please", "No", "Odd")) == [1, 0, None]
    own = [[{"criterion": "It is kind.", "weight": 1}], None]
    assert reward_function(rubric="scenario", **judging)(["Hi"] * 2, said("Please", "Please"), rubric=own) == [1, None]
    judge.script = lambda call: error(401, "Bad key.")
    with pytest.raises(HaltError, match="Bad key"):
        reward(["Hi"] * 4, said(*"abcd"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "a grader or a rubric"),
        ({"rubric": "clear-answer"}, "needs a model to judge"),
        ({"rubric": "missing.yaml"}, "cannot be read"),
        ({"grader": "exact", "lenght_penalty": 1}, "not an option"),
        ({"grader": "synthesis-answer"}, "--recipe synthesis"),
    ],
)
def test_a_reward_function_that_cannot_work_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        reward_function(**given)
