"""System prompts and templates as axes of a sweep."""

import pytest

from evalhub.client.keywords import python_keywords, request_fields
from evalhub.engine.core.errors import InputError
from evalhub.operations.runs import StartSweep
from runs.execution.sweeps import start_sweep
from runs.jobs.caller import Caller
from runs.models import Run
from tests.support.runs import suite_of, work

pytestmark = pytest.mark.usefixtures("stored")
OPENING = "You are a careful assistant who checks each step twice. "


def swept(**fields):
    return start_sweep(StartSweep.parse({"suite": suite_of(1).pk, "models": ["agent"]} | fields), Caller()).runs


def test_each_combination_of_prompts_is_a_run_of_its_own_name_and_row(model, api):
    runs = swept(systems=["", "Be brief.", " ", "Be brief."], templates=["", "Q: {input}"])
    work()
    sent = sorted([message["content"] for message in call.body["messages"]] for call in model.calls)
    question = "What is 1 + 100?"
    assert sent == [["Be brief.", f"Q: {question}"], ["Be brief.", question], [f"Q: {question}"], [question]]
    assert [run.name.removeprefix("suite on agent, ") for run in runs] == [
        "no system prompt, no template",
        'no system prompt, template 2 "Q: {input}"',
        'system 2 "Be brief.", no template',
        'system 2 "Be brief.", template 2 "Q: {input}"',
    ]
    assert len(api.get("/api/v1/table/").json()["cells"]) == 4


def test_names_quote_where_long_prompts_part_and_survive_a_long_name():
    runs = swept(systems=[f"{OPENING}Answer in French.", f"{OPENING}Answer in Dutch."], name="n" * 200)
    assert [run.name.partition(", ")[2] for run in runs] == [
        'system 1 "…Answer in French."',
        'system 2 "…Answer in Dutch."',
    ]


def test_a_single_system_prompt_holds_for_every_run_and_is_in_no_name(model):
    [run] = swept(system="Be brief.")
    work()
    assert (run.name, model.calls[0].body["messages"][0]["content"]) == ("suite on agent", "Be brief.")
    with pytest.raises(InputError, match='one "system" or several "systems"'):
        swept(system="a", systems=["b"])


def test_one_bad_template_or_too_many_combinations_start_nothing():
    with pytest.raises(InputError, match="no placeholder"):
        swept(templates=["{input}", "Hello"])
    with pytest.raises(InputError, match="900 runs or more"):
        swept(systems=list(map(str, range(30))), templates=[f"{n} {{input}}" for n in range(30)])
    assert not Run.objects.exists()


def test_texts_and_files_of_prompts_add_up_in_python(tmp_path):
    (path := tmp_path / "terse.txt").write_text("Be terse.\n")
    keywords = python_keywords(StartSweep, {"system": ["", "Be kind."], "system_file": path, "template": "Q: {input}"})
    assert request_fields(keywords) == {"systems": ["", "Be kind.", "Be terse."], "templates": ["Q: {input}"]}
