"""Messages in the browser name controls: no flag and no validator's words reach a page."""

import ast
import re

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.environment import package_folder
from evalhub.operations.runs import StartSweep
from frontend.advice import Advice, advice
from runs.models import Endpoint, Run
from tests.support.runs import finished, suite_of

pytestmark = pytest.mark.usefixtures("stored")

FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
OF_OTHER_PROGRAMS = {"--depth", "--security-opt", "--user", "--now", "--mount", "--chown", "--git"}
NOT_MESSAGES = ("/cli/", "/client/", "/migrations/", "/guards/", "/cheats.py", "/containers/scripts.py")
SHOWN = re.compile(
    r"\{\{ *((?:\w+\.)*(?:\w*problem|warning|error|grading_error)|note|(?:summary|audit|report)\.reason)(\|.*?)? *\}\}"
)


def texts_in(tree):
    """A module's strings that are no docstrings, with 7 for whatever an f-string fills in."""
    inner = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    inner |= {id(part) for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in (each for each in ast.walk(tree) if id(each) not in inner):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "7" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def messages_with_flags():
    for file in (each for name in ("evalhub", "runs", "rubrics") for each in package_folder(name).rglob("*.py")):
        if not any(part in file.as_posix() for part in NOT_MESSAGES) and FLAG.search(source := file.read_text()):
            is_of_programs = "/sandboxes/" in file.as_posix() or "/tasks/" in file.as_posix()
            for text in texts_in(ast.parse(source)):
                if FLAG.search(text) and not (is_of_programs and not re.search("[a-z]+ [a-z]+ [a-z]+|Leave out", text)):
                    yield file.name, text


def test_none_of_the_projects_messages_shows_a_flag():
    messages = list(messages_with_flags())
    assert len(messages) > 120
    shown = ((file, advice(text).partition("Only the command line can start one")[0]) for file, text in messages)
    assert [(file, text) for file, text in shown if set(FLAG.findall(text)) - OF_OTHER_PROGRAMS] == []


def test_every_template_words_the_messages_that_it_shows():
    templates = (package_folder("frontend") / "templates").rglob("*.html")
    shown = [(each.name, *found) for each in templates for found in SHOWN.findall(each.read_text())]
    assert len(shown) > 30
    assert [each for each in shown if "advice" not in each[2]] == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Name one (--judge).", "Name one (“Judge”)."),
        ("Use --grader answer.", "Use “Grade with: answer”."),
        ("Change --template.", "Change “Prompt template”."),
        ("If these are not options: --column choices=none", "If these are not options: “Options column: none”"),
        ("Try --agent oracle.", "Try “Agent: oracle” (only on the command line)."),
        ("Run it with --sandbox none.", "Run it with “Sandbox: none” (only on the command line)."),
        ("Name it (--api-key-env).", "Name it (“Key variable”, of a stored model, in the admin)."),
        (
            "Not used, because there is no judge: judge_max_tokens.",
            "Not used, because there is no judge: “Judge max tokens”.",
        ),
    ],
)
def test_a_flag_becomes_its_controls_label(message, shown):
    assert advice(message) == shown


@pytest.mark.parametrize(
    "text",
    [
        'There is no stored model "use --model".',
        "grade.py: error: unrecognized arguments: --limit 3",
        "usage: grade.py [--timeout SECONDS]",
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
        "flags--limit.csv, row 2: it is empty.",
        "sums.csv: the file is empty.",
    ],
)
def test_other_peoples_text_is_left_alone(text):
    assert advice(text) == text


def test_a_name_that_reads_like_advice_is_left_alone():
    name = "with --limit 5"
    assert (
        Advice(own_texts=[name])(f"{name} has no world. Raise --timeout.") == f"{name} has no world. Raise “Timeout”."
    )


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"samples": 5000}, "“Samples” should be at most 1000."),
        ({"name": "x" * 300}, "“Name” should have at most 200 characters."),
        ({"sizes": [1]}, "“Attempts” should be at least 2."),
        ({"price": "1,x,2"}, "“Price” (cached) should be a number."),
        ({"panel": list("abcdefghi")}, "“More judges” should have at most 8 items, not 9."),
        ({"grader_options": [1]}, '“Grader options” should be a JSON object, such as {"name": "value"}.'),
        ({"top_p": 0, "seed": 0.5}, "“Top p” should be greater than 0. “Seed” should be a whole number."),
    ],
)
def test_a_refused_field_is_named_by_its_label_in_plain_words(fields, shown):
    with pytest.raises(InputError) as refusal:
        StartSweep.parse({"suite": 1, "models": ["agent"]} | fields)
    assert advice(refusal.value) == shown


@pytest.mark.parametrize(
    ("fields", "control", "said"),
    [
        ({"samples": 5000}, "samples", "“Samples” should be at most 1000."),
        ({"grading": "grader:simpleqa"}, "judge", "Name one (“Judge”)."),
        ({"other_models": "nonsense"}, "other_models", 'There is no stored model "nonsense".'),
        ({"price": "cheap"}, "price", 'The price "cheap" should be IN,CACHED,OUT'),
        ({"likelihood": "on", "samples": 2}, "samples", "“Samples: 2”: a likelihood is the same every time."),
    ],
)
def test_an_error_stands_by_its_control(pages, fields, control, said):
    response = pages.post("/runs/new/", {"suite": suite_of(1).pk, "models": "agent"} | fields)
    errors = response.context["form"].errors
    assert list(errors) == [control]
    assert said in errors[control][0]
    assert not FLAG.search(response.text)


def test_a_runs_warnings_and_its_reason_for_pausing_name_controls_and_the_api_keeps_flags(pages, api):
    run = finished(1)
    Run.objects.update(status="paused", reason="It sent nothing. Raise --timeout.", notes=["Raise --temperature."])
    page = pages.get(run.get_absolute_url()).text
    assert "Raise “Timeout”." in page
    assert "Raise “Temperature”." in page
    assert not FLAG.search(page + pages.get("/runs/").text)
    assert "Raise --temperature." in api.get(f"/api/v1/runs/{run.pk}/").json()["warnings"]


def test_a_stored_name_may_have_dots_at_every_door(pages, api, model):
    fields = {"provider": "openai-compatible", "model": "m", "base_url": model.url, "options": "{}"}
    assert pages.post("/admin/runs/endpoint/add/", fields | {"name": "qwen2.5-7b"}).status_code == 302
    body = {"model": "openai-compatible/m", "base_url": model.url}
    for name in ("llama3.1:8b", "run+v2@step_100"):
        assert api.post("/api/v1/models/", body | {"name": name}, "application/json").status_code == 201
    for name in ("owner/name", " padded", "two\nlines"):
        refusal = api.post("/api/v1/models/", body | {"name": name}, "application/json").json()["error"]["message"]
        assert "letters, digits" in refusal
    pages.post("/runs/new/", {"suite": suite_of(1).pk, "models": "qwen2.5-7b"})
    assert Run.objects.get().endpoint == Endpoint.objects.get(name="qwen2.5-7b")
