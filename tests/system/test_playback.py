"""Published rows, run with no flag but the model, against a scripted server that plays back recorded replies."""

import gzip
import json
import unicodedata
from collections import defaultdict
from string import ascii_uppercase

import pytest

from evalhub.engine.rollouts.prompt import ASK_FOR_LETTER
from tests.support.needs import public_data


def squeezed(text):
    return "".join(unicodedata.normalize("NFC", text).split())


@pytest.mark.parametrize(
    ("name", "question", "reply", "published"),
    [
        ("mmlu_pro/Meta-Llama-3-70B_5shots.jsonl.gz", "question", "generated_text", 0.520),
        ("bbh/code-davinci-002_cot.jsonl.gz", "input", "prediction", 0.740),
    ],
)
def test_recorded_replies_get_their_published_score(hub, model, name, question, reply, published):
    recorded = defaultdict(list)
    with gzip.open(path := public_data(name), "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            options = (
                f"{letter}.{text}" for letter, text in zip(ascii_uppercase, row.get("options", ()), strict=False)
            )
            recorded[squeezed(row[question] + "".join(options))].append(row[reply])
    model.script = lambda call: recorded[squeezed(call.prompt.removesuffix(ASK_FOR_LETTER))].pop()
    run = hub.json("run", path, "--model", "openai-compatible/scripted", "--base-url", model.url)
    assert (run["errors"], run["grading_errors"], run["score"]["mean"]) == (0, 0, pytest.approx(published, abs=0.002))


def test_a_system_file_that_is_one_code_fence_is_sent_as_written(hub, model):
    (hub.folder / "system.md").write_text(fence := "```json\n{}\n```")
    hub.json(*hub.run_on(model, 1, "--system-file", "system.md"))
    assert model.calls[0].body["messages"][0] == {"role": "system", "content": fence}
