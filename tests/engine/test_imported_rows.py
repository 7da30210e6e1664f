"""Plain rows and chats: their outputs, figures, options and reasoning."""

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.formats.importers.options import UNKNOWN_BASE
from tests.support.traces import FIXTURES, chat_span, otlp, rollouts_in, saved
from tests.support.values import read

FILES = FIXTURES / "imports"
THOUGHT = "<think>Perhaps the answer is 12. No.</think>\n15"
ASKED, SAID = {"role": "user", "content": "3 x 5?"}, {"role": "assistant", "content": THOUGHT}
COLOURS = ["red", "green", "blue"]


def outputs(rollouts):
    return [Transcript(rollout.events).output for rollout in rollouts]


def details(rollout):
    return next(event.body["attributes"] for event in rollout.events if event.name == "details")


@pytest.mark.parametrize(
    "source",
    [
        FILES / "think-rows.jsonl",
        FILES / "think-chat.jsonl",
        {"input": "3 x 5?", "output": "[THINK]Perhaps the answer is 12. No.[/THINK]15"},
        {"input": "3 x 5?", "output": "Perhaps the answer is 12. No.</think>15"},
        {"prompt": [ASKED], "completion": [SAID], "reward": 1},
        {"task_id": 0, "traj": [ASKED, SAID], "reward": 1},
        {"schema_version": "ATIF-v1.7", "steps": [{"source": "agent", "message": THOUGHT}]},
        {"status": "success", "eval": {}, "samples": [{"messages": [ASKED, SAID], "output": {"completion": THOUGHT}}]},
        {"provider": "p", "prompt": {"raw": "Q"}, "success": True, "testIdx": 0, "response": {"output": THOUGHT}},
        {"doc_id": 0, "doc": {"question": "3 x 5?"}, "resps": [[THOUGHT]]},
        otlp(chat_span("call", said=THOUGHT)),
    ],
)
def test_inline_reasoning_is_split_off_in_every_format(tmp_path, source):
    [rollout] = rollouts_in(saved(tmp_path, [source]) if isinstance(source, dict) else source)
    [reply] = [message for message in Transcript(rollout.events).messages if message.role == "assistant"]
    assert (reply.reasoning, reply.content) == ("Perhaps the answer is 12. No.", "15")


def test_tags_stay_in_a_scenario_in_a_users_message_and_in_a_patch(tmp_path):
    messages = [{"role": "user", "content": THOUGHT}, SAID, ASKED]
    [rollout] = rollouts_in(saved(tmp_path, [{"input": messages, "output": "15"}]))
    assert [message.content for message in rollout.row.scenario.input] == [THOUGHT, THOUGHT, "3 x 5?"]
    assert rollout.events[0].text == THOUGHT
    [rollout] = rollouts_in(saved(tmp_path, [{"history": [ASKED], "info": {"submission": f"+{THOUGHT}"}}]))
    assert rollout.events[-1].text == f"+{THOUGHT}"


def test_a_list_of_outputs_is_samples():
    rollouts = rollouts_in(FILES / "rows-output-list.jsonl")
    assert outputs(rollouts) == ["Work:\nAnswer: 15\nChecked in 2 ways", "10", "11"]
    assert [rollout.row.scenario.target for rollout in rollouts] == ["15", "10", "10"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"output": [10, 11], "target": 10}, ["10", "11"]),
        ({"output": [10, 11], "target": [10, 11]}, ["[10, 11]"]),
        ({"output": [[SAID], [SAID]]}, ["15", "15"]),
        ({"output": [{"generated_text": "a"}, {"message": SAID}]}, ["a", "15"]),
        ({"output": [{"name": "f", "arguments": {}}]}, ['[{"name": "f", "arguments": {}}]']),
        ({"output": '["a", "b"]'}, ['["a", "b"]']),
        ({"responses": "['a', 'b']"}, ["a", "b"]),
    ],
)
def test_a_list_is_one_output_only_where_it_is_a_structured_reply(tmp_path, fields, expected):
    assert outputs(rollouts_in(saved(tmp_path, [{"input": "Q", **fields}]))) == expected


def test_samples_take_their_own_scores_and_share_the_rows_totals(tmp_path):
    usage = {"prompt_tokens": 11, "completion_tokens": 4}
    row = {"input": "Q", "outputs": ["a", "b"], "scores": [1, 0], "cost_usd": 0.5, "usage": usage}
    found = [(r.scores["score"].value, r.cost, r.usage.total) for r in rollouts_in(saved(tmp_path, [row]))]
    assert found == [(1, 0.25, 8), (0, 0.25, 7)]
    with pytest.raises(InputError, match='line 1: "score" lists 3 scores for 2 outputs'):
        rollouts_in(saved(tmp_path, [row | {"score": [1, 0, 1]}]))


def test_figures_with_decimal_commas_are_read():
    found = [(r.scores["score"].value, r.latency, r.cost) for r in rollouts_in(FILES / "rows-decimal-comma.csv")]
    assert found == [(0.5, 1.25, 0.002), (1, 2, 0.001)]


@pytest.mark.parametrize(
    "text",
    [
        "input;output;score;latency_s;cost_usd\nq;a;1,000;1,250;2,5E-05\n",
        "input\toutput\tscore\tlatency_s\tcost_usd\nq\ta\t1,000\t1,250\t0,000025\n",
    ],
)
def test_the_file_shows_what_an_ambiguous_comma_is(tmp_path, text):
    [rollout] = rollouts_in(saved(tmp_path, text, "rows.csv"))
    assert (rollout.scores["score"].value, rollout.latency, rollout.cost) == (1, 1.25, 0.000025)


@pytest.mark.parametrize("name", ["rows-ragas.csv", "rows-ragas2.csv"])
def test_in_ragas_rows_the_answer_is_the_models(name):
    [rollout] = rollouts_in(FILES / name)
    scenario = rollout.row.scenario
    assert (scenario.prompt, *outputs([rollout]), scenario.target) == ("Capital of Norway?", "Bergen", "Oslo")


def test_every_score_column_is_a_score_and_no_column_is_lost(tmp_path):
    kept = {"contexts": ["Oslo is."], "cost_usd": "$2", "trial": 3, "correct": "B"}
    row = {"question": "Q", "answer": "A", "ground_truth": "T", "score": 1, "passed": False, "faithfulness": 0.5}
    [rollout] = rollouts_in(saved(tmp_path, [row | kept]))
    assert {name: score.value for name, score in rollout.scores.items()} == {
        "score": 1,
        "passed": 0,
        "faithfulness": 0.5,
    }
    assert (details(rollout), rollout.row.scenario.prompt) == (kept, "Q")


@pytest.mark.parametrize(
    "rows",
    [
        [{"choices": COLOURS, "answer": answer} for answer in (2, 0)],
        [{"options": COLOURS, "answer": answer} for answer in ("blue", "red")],
        [{"A": "red", "B": "green", "C": "blue", "answer": answer} for answer in "CA"],
        [{"choices": {"text": COLOURS, "label": list("ABC")}, "answerKey": answer} for answer in "CA"],
    ],
)
def test_rows_with_options_are_the_scenarios_that_a_suite_makes_of_them(tmp_path, rows):
    path = saved(tmp_path, [{"question": f"Colour {n}?", **row, "output": "C"} for n, row in enumerate(rows)])
    scenarios = [rollout.row.scenario for rollout in rollouts_in(path)]
    assert [(each.choices, each.target) for each in scenarios] == [(COLOURS, "C"), (COLOURS, "A")]
    assert scenarios == [row.scenario for row in read(path.name, path.read_text()).rows]


def test_chats_and_inspect_samples_keep_their_options(tmp_path):
    chat = {"messages": [ASKED, SAID], "choices": COLOURS, "answer": "green"}
    log = {"status": "success", "eval": {}, "samples": [{"id": 1, "input": "Q", "choices": COLOURS, "target": "B"}]}
    for record in (chat, log):
        [rollout] = rollouts_in(saved(tmp_path, [record]))
        assert (rollout.row.scenario.choices, rollout.row.scenario.target) == (COLOURS, "B")


def test_an_index_of_unknown_base_is_never_graded_as_a_number(tmp_path):
    [rollout] = rollouts_in(
        saved(tmp_path, [{"input": "Q", "options": COLOURS, "answer": 1, "output": "A", "score": 1}])
    )
    assert (rollout.row.scenario.target, details(rollout)["answer"], rollout.run.notes) == (None, 1, [UNKNOWN_BASE])


@pytest.mark.parametrize(
    "fields", [{"options": {"temperature": 0}}, {"choices": [{"message": SAID}] * 2}, {"a": 3, "b": 5}]
)
def test_columns_that_only_look_like_options_leave_the_scenario_as_it_is(tmp_path, fields):
    row = {"input": "3 x 5?", "target": "15", "output": "15"}
    plain, other = rollouts_in(saved(tmp_path, [row, row | fields]))
    assert other.row.scenario == plain.row.scenario
