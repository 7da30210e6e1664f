"""TRL's own trainers on what EvalHub gives them."""

import pytest

from evalhub.engine.training.advantages import advantages, deviation
from evalhub.rewards import reward_function
from tests.support.runs import export_text, finished
from tests.support.scripted import calling
from tests.support.training import SEVENS, weights_of

LOOK = {"name": "look", "parameters": {"type": "object", "properties": {"for": {"type": "string"}}}, "result": "found"}
ONE_STEP = {"max_steps": 1, "use_cpu": True, "bf16": False, "report_to": "none", "learning_rate": 0.01}
GROUPS = {"num_generations": 4, "per_device_train_batch_size": 16, "max_completion_length": 5}


@pytest.fixture
def exported(stored, model, tmp_path, tiny):
    from datasets import load_dataset

    def script(call):
        if call.body.get("tools") and len(call.body["messages"]) == 1:
            return calling("look", '{"for": "it"}')
        return "78"[call.body["seed"] % 2]

    model.script = script
    rows = [row | ({"tools": [LOOK]} if n % 2 else {}) for n, row in enumerate(SEVENS)]
    run = finished(rows, grader="contains", samples=2, seed=0, temperature=1)

    def load(name):
        (path := tmp_path / f"{name}.jsonl").write_text(export_text(run, name))
        return load_dataset("json", data_files=str(path), split="train", cache_dir=tmp_path / "cache")

    return load


def stepped(kind, tiny, tmp_path, data, config=None, **given):
    import trl

    args = getattr(trl, f"{kind}Config")(tmp_path / "out", save_strategy="no", **ONE_STEP, **config or {})
    trainer = getattr(trl, f"{kind}Trainer")(str(tiny), args=args, train_dataset=data, **given)
    trainer.train()
    before, after = weights_of(tiny), trainer.model.state_dict()
    assert any(not before[name].equal(after[name]) for name in before)
    return trainer


@pytest.mark.parametrize(("kind", "name"), [("SFT", "sft"), ("DPO", "preference")])
def test_sft_and_dpo_take_a_step_on_their_exports(tiny, tmp_path, exported, kind, name):
    data = exported(name)
    messages = data[1]["messages" if name == "sft" else "chosen"]
    assert len(data) == 6
    assert messages[-3]["tool_calls"] == [
        {"type": "function", "function": {"name": "look", "arguments": {"for": "it"}}}
    ]
    assert stepped(kind, tiny, tmp_path, data).state.global_step == 1


@pytest.mark.parametrize(("name", "scale"), [("grpo", "group"), ("failures", "batch"), ("failures", "none")])
def test_grpo_takes_a_step_on_its_exports_with_a_grader_as_reward_and_has_our_advantages(
    tiny, tmp_path, exported, name, scale
):
    data, reward, given = exported(name), reward_function("contains"), []

    def one_fails(**batch):
        given.extend([None, *reward(**batch)[1:]])
        return given

    data = data.remove_columns("completions") if name == "grpo" else data
    trainer = stepped("GRPO", tiny, tmp_path, data, GROUPS | {"scale_rewards": scale}, reward_funcs=one_fails)
    ours = [each for start in range(0, 16, 4) for each in advantages(given[start : start + 4], scale, deviation(given))]
    assert list(trainer._logs["advantages"]) == pytest.approx(ours, abs=1e-5)
    assert given[1:] == [float("7" in each[0]["content"]) for each in list(trainer._logs["completion"])[1:]]
