"""A release's documented imports work, and the examples in its docs/extending.md run unchanged as `--plugin` files."""

import json
import re

import pytest

from tests.released.record import RECORDS
from tests.support.needs import need_trainer
from tests.support.scripted import Raw, calling


@pytest.fixture
def examples(release):
    """The code under each heading."""
    return dict(
        re.findall(r"## ([^\n]+)\n+```python\n(.*?)```", (RECORDS / release / "extending.md").read_text(), re.S)
    )


@pytest.fixture
def evalhub(installation, examples):
    """Runs a command line with the examples under these headings as plugins, and returns what it printed."""
    installation.reset()

    def run(line, *headings):
        for heading in headings:
            name = f"{heading.lower().replace(' ', '_')}.py"
            (installation.work / name).write_text(examples[heading])
            line += f" --plugin {name}"
        ended = installation.command(line)
        assert ended["status"] == 0, ended["messages"]
        return json.loads(ended["output"]) if "--json" in line else ended["output"]

    return run


def test_every_documented_import_works(release):
    lines = (RECORDS / release / "imports.txt").read_text().splitlines()
    assert lines
    for line in lines:
        exec(line, {})


def test_a_grader_a_strategy_and_two_formats(evalhub, installation):
    installation.model.replies("One two three", "One")
    flags = "--limit 1 --grader brief --grader-option words=2 --strategy shortest --attempts 2"
    run = evalhub(f"run sums.jsonl --model agent {flags} --json", "A grader", "A strategy")
    assert evalhub(f"export {run['id']} --format answers", "An export format") == "s1: One\n"
    assert json.loads(evalhub(f"export {run['id']} --format unpaired", "Training data"))["label"] is True


def test_an_environment_and_a_scanner(evalhub, installation):
    installation.model.replies(calling("add", '{"n": 101, "from": "answers.json"}'), "101")
    run = evalhub("run sums.jsonl --model agent --limit 1 --environment counter --json", "An environment")
    assert installation.model.calls[1].body["messages"][-1]["content"] == "101"
    findings = evalhub(f"audit {run['id']} --json", "An environment", "A scanner")["findings"]
    assert "reads-answers" in [each["name"] for each in findings]


def test_an_app(evalhub, installation):
    events = [{"oracle": "Lamp.set_level", "args": {"level": 3}}, {"say": "Done.", "mentions": []}]
    row = {"input": "Set it to 3.", "world": {"apps": {"Lamp": {}}, "events": events}}
    (installation.work / "lamp.jsonl").write_text(json.dumps(row))
    installation.model.replies(calling("Lamp__set_level", '{"level": 2}'), "Done.")
    assert evalhub("run lamp.jsonl --model agent --json", "An app")["mistakes"] == {"wrong_argument": 1}


def test_a_provider_a_shape_and_an_agent(evalhub, installation):
    (installation.work / "cards.jsonl").write_text('{"front": "Is un chat a cat?", "back": "cat"}')
    installation.model.replies(Raw({}, 503), Raw({"text": "It is a cat."}))
    run = evalhub("run cards.jsonl --model in-house/any --base-url {model} --json", "A suite shape", "A provider")
    assert run["score"]["mean"] == 1
    assert evalhub("run cards.jsonl --agent echo --json", "A suite shape", "An agent")["score"]["mean"] == 1


def test_a_trace_format(evalhub, installation):
    (installation.work / "desk.jsonl").write_text('{"ticket": "t1", "asked": "Why?", "told": "So.", "solved": true}\n')
    assert evalhub("import desk.jsonl --json", "A trace format")["runs"][0]["score"]["mean"] == 1


def test_a_recipe_for_training(evalhub, installation):
    need_trainer()
    installation.prepare_training()
    row = {"input": "Say anything.", "target": "."}
    (installation.work / "any.jsonl").write_text(json.dumps(row))
    flags = "--grader regex --steps 1 --samples 8 --max-tokens 2 --hold-out 0 --recipe must-finish"
    [point] = evalhub(f"train any.jsonl --model {{tiny}} {flags} --json", "A recipe")["points"]
    assert point["reward"] < point["score"]
