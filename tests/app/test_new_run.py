"""The New run page: its preview against what a run then sends, its groups, and the links that fill it in."""

import json
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pydantic.fields import FieldInfo

from evalhub.accounts.models import Project
from evalhub.accounts.scope import working_in
from evalhub.engine.core.images import Image
from evalhub.operations.runs import StartSweep
from runs.execution.run_requests import request_of
from runs.models import Endpoint, Run, Suite
from runs.models.settings import run_settings
from runs.suites.storing import store_suite
from tests.support.pictures import data_url, picture
from tests.support.runs import finished, rubric_of, start, suite_of, work
from tests.support.values import lines, read
from tests.support.worlds import TIMED

pytestmark = pytest.mark.usefixtures("stored")
QUIZ = [
    {"id": f"q{n}", "input": f"Which is {n}?", "choices": [f"{n}", "x", "y", "z"], "target": "A", "tags": [f"t{n % 2}"]}
    for n in range(150)
]
TOOLS = [{"input": "Look it up.", "target": "1", "tools": [{"name": "look", "description": "Looks.", "result": "1"}]}]
PICTURE = [{"input": "What is in <image 1>?", "image": data_url(picture()), "target": "1"}]


def named(name, rows):
    return store_suite(read(f"{name}.jsonl", lines(*rows)))


def submitted(response):
    """What a browser would post, of a form as a page shows it."""
    form = response.context["form"]
    values = {field.name: field.value() for field in form}
    return {name: value for name, value in values.items() if value not in (None, False, "", [])}


def with_shots():
    suite, examples = named("quiz", QUIZ), named("examples", QUIZ[-3:])
    file = {"name": "quiz", "prompt": "Q: {input}", "system": "Think.", "shots": 2, "grader": "", "grader_options": {}}
    Suite.objects.filter(pk=suite.pk).update(
        examples=examples, benchmark={"file": file, "source": "x", "origin": "part"}
    )
    return suite


@pytest.mark.parametrize(
    ("make", "fields"),
    [
        (lambda: suite_of(2), {"system": " Be brief.\r\n\r\nVery.", "template": "Task: {input}"}),
        (lambda: named("quiz", QUIZ), {"shuffle_options": "on", "data_seed": 3, "limit": 2, "subsets": "t1"}),
        (with_shots, {"limit": 2}),
        (lambda: suite_of(TOOLS), {}),
        (lambda: suite_of(TOOLS), {"protocol": "react", "system": "Be brief."}),
        (lambda: suite_of(PICTURE), {"template": "See: {input}"}),
        (lambda: suite_of([TIMED]), {"noise": "high", "seed": 4, "max_steps": 1}),
    ],
)
def test_the_preview_is_what_the_run_then_sends_and_stores_nothing(pages, model, make, fields):
    form = {"suite": make().pk, "models": "agent", "concurrency": 1} | fields
    with CaptureQueriesContext(connection) as queries:
        shown = pages.post("/runs/new/estimate/", form | {"models": []}).context
    assert [each["sql"] for each in queries if not each["sql"].startswith("SELECT")] == []
    pages.post("/runs/new/", form)
    work()
    sent, prompt = model.calls[0].body, shown["prompt"]

    def parts(content):
        return [content] if isinstance(content, str) else [p.get("text") or p["image_url"]["url"] for p in content]

    assert [(each.role, [p.url if isinstance(p, Image) else p for p in each.parts]) for each in prompt.messages] == [
        (each["role"], parts(each["content"])) for each in sent["messages"]
    ]
    assert [(t.name, t.description) for t in prompt.tools] == [
        (t["function"]["name"], t["function"]["description"]) for t in sent.get("tools", [])
    ]


def test_each_system_prompt_and_template_gets_a_run_and_can_be_previewed(pages):
    form = {
        "suite": suite_of(1).pk,
        "models": "agent",
        "system": ["Be brief.", "Think.", " "],
        "template": "Q: {input}",
    }
    form |= {"without_template": "on"}
    shown = pages.post("/runs/new/estimate/", form | {"shown": "suite, system 2, template 1"}).context
    assert [each.content for each in shown["prompt"].messages] == ["Think.", "Q: What is 1 + 100?"]
    assert (len(shown["variants"]), shown["runs"]) == (4, 4)
    pages.post("/runs/new/", form)
    asked = {(each.system, each.template) for each in map(run_settings, Run.objects.all())}
    assert asked == {(system, template) for system in ("Be brief.", "Think.") for template in ("Q: {input}", "")}


def test_the_preview_of_likelihood_scoring_has_the_context_and_what_is_scored(pages):
    prompt = pages.get(f"/runs/new/?suite={suite_of(QUIZ[1:2]).pk}&likelihood=on").context["prompt"]
    assert prompt.messages[0].content == "Which is 1?\nA. 1\nB. x\nC. y\nD. z\nAnswer:"
    assert prompt.scored == [" A", " B", " C", " D"]


def test_it_says_how_a_run_is_graded_and_what_all_its_runs_cost(pages):
    rubric_of(right=1, kind=1)
    form = {"suite": [named(name, [{"input": "x" * 40, "target": "1"}]).pk for name in "ab"], "models": "agent"}
    page = pages.post("/runs/new/", form | {"preview": "true", "max_tokens": 90}).text
    assert "here as a number" in page
    assert "About $0.20" in page
    judged = pages.post("/runs/new/estimate/", form | {"grading": "rubric:quality@1", "judge": "judge"}).text
    assert "Each rollout is judged by judge, on the 2 criteria of quality@1." in judged
    assert not Run.objects.exists()
    assert pages.post("/runs/new/", form).url.startswith("/overview/?run=")
    assert sorted(Run.objects.values_list("suite__name", flat=True)) == ["a", "b"]


@pytest.mark.parametrize(
    ("rows", "more", "shown"),
    [
        (1, "", set()),
        (1, "&grading=rubric:scenario", {"judges"}),
        (1, "&noise=high", {"worlds"}),
        (QUIZ[:2], "", {"protocol", "likelihood"}),
        (TOOLS, "", {"tools"}),
        ([TIMED], "", {"tools", "worlds", "judges"}),
        ([{"input": "Hello", "rubric": ["Kind"]}], "", {"judges"}),
        (1, "&grading=grader:code", {"sandbox"}),
    ],
)
def test_only_the_groups_that_apply_or_hold_a_value_are_shown(pages, rows, more, shown):
    groups = pages.get(f"/runs/new/?suite={suite_of(rows).pk}{more}").context["form"].groups
    always = {"prompt", "grading", "sampling", "strategies", "rest"}
    assert {each.key for each in groups if each.applies or each.changed} == always | shown


def test_a_group_with_a_changed_value_or_an_error_is_open_and_says_so(pages):
    form = {"suite": suite_of(1).pk, "models": "agent", "temperature": 0.5, "max_retries": 999, "timeout": 600}
    response = pages.post("/runs/new/", form)
    groups = {each.key: (each.changed, each.errors) for each in response.context["form"].groups if each.is_open}
    assert groups == {"sampling": (["Temperature"], 0), "rest": (["Max retries"], 1)}
    assert "Changed: Temperature" in response.text
    assert "1 to correct" in response.text


def test_each_field_is_drawn_once_and_a_new_one_appears_by_itself(pages, monkeypatch):
    monkeypatch.setitem(StartSweep.model_fields, "patience", FieldInfo(annotation=int, default=3, description="Waits."))
    response = pages.get("/runs/new/")
    assert [f.name for f in response.context["form"] if response.text.count(f'id="{f.auto_id}"') != 1] == []
    assert '<label for="id_patience">Patience</label>' in response.text


def test_a_link_chooses_suites_and_models_by_name_and_fetches_nothing(pages):
    old = suite_of(1)
    suite_of(2)
    query = urlencode({"suite": ["suite@1", "gsm8k", "starter", "absent"], "model": ["agent", "openai/x"]}, doseq=True)
    response = pages.get(f"/runs/new/?{query}")
    assert submitted(response) == {
        "suite": [str(old.pk), "benchmark:gsm8k", "starter"],
        "models": ["agent"],
        "other_models": "openai/x",
    }
    assert 'There is no suite "absent" here.' in response.text
    assert Suite.objects.count() == 2
    fetched = pages.post("/runs/new/", {"suite": "starter", "system": "Keep me", "fetch": "true"})
    assert fetched.context["prompt"].messages[0].content == "Keep me"
    assert not Run.objects.exists()


def test_a_rerun_opens_filled_in_and_repeats_the_run_unless_it_is_changed(pages, model):
    rubric_of(right=1)
    fields = {
        "system": "Be brief.\n",
        "stop": ["\n\n", " Q:", '"quoted"', "END"],
        "labels": {"step": "100"},
        "limit": 1,
    }
    fields |= {"rubric": "quality", "judge": "judge", "price": "1,,2", "temperature": 0.0, "reasoning_effort": "low"}
    fields |= {"strategy": "best-of:self", "attempts": 2, "json_schema": {"b": 1, "a": 2}, "cache": True}
    run = start(2, model="openai-compatible/own", base_url=model.url, **fields)
    suite_of(3)
    form = submitted(pages.get(f"/runs/new/?from={run.pk}")) | {"from": run.pk}
    for changes in ({}, {"samples": 2}):
        assert pages.post("/runs/new/", form | changes).status_code == 302
        again = Run.objects.latest("id")
        assert json.dumps(request_of(again), sort_keys=True) == json.dumps(request_of(run) | changes, sort_keys=True)
        assert again.rerun_of_id == run.pk


def test_a_run_gets_its_labels_and_goes_to_the_chosen_project(pages):
    with working_in(Project.objects.create(name="vision").pk):
        suite = suite_of(1)
    assert "vision</option>" in pages.get("/runs/new/").text
    pages.post("/runs/new/", {"suite": suite.pk, "models": "agent", "project": "vision", "labels": "step=1\r\narm=b"})
    run = Run.objects.get()
    assert (run.project.name, run.labels) == ("vision", {"step": "1", "arm": "b"})


def test_nothing_starts_without_a_suite_and_a_model(pages):
    errors = pages.post("/runs/new/", {}).context["form"].errors
    assert errors == {"suite": ["Choose at least one suite."], "models": ["Choose at least one model."]}
    Endpoint.objects.all().delete()
    assert list(pages.post("/runs/new/", {"suite": suite_of(1).pk}).context["form"].errors) == ["other_models"]


def test_suites_that_evalhub_made_are_in_no_list_or_menu(pages):
    suite = with_shots()
    run = finished(1, suite=suite.pk, limit=2)
    pages.post(f"/rollouts/{run.rollouts.first().pk}/events/2/fork/", {"text": "Hello"})
    assert Run.objects.count() == 2
    assert [each.name for each in pages.get("/suites/").context["page"]] == ["suite", "quiz"]
    assert [each.name for each in pages.get("/runs/new/").context["form"].offers if each.suite] == ["suite", "quiz"]
    assert [label for _, label in pages.get("/trainings/new/").context["form"].suites] == ["quiz", "suite"]
    assert [each.name for each in pages.get(f"/suites/{suite.pk}/validate/").context["others"]] == ["suite"]
    assert len(pages.get("/suites/?made=true").context["page"]) == 3
