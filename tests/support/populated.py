"""An installation with rows in every table. It is what gets frozen, and what the walk of every route runs on.

To cover a new table, add a function with `@step`. They run in order, and may use what earlier ones stored.
"""

from django.db import transaction

from evalhub.accounts.models import Role, User
from evalhub.accounts.services import add_user, create_link_path, create_token
from evalhub.engine.formats.otel.requests import spans_in_json
from evalhub.engine.grading.decision import Decision, Marked
from evalhub.engine.training.samples import Group, Pick, Problem, Sample
from evalhub.operations.curation import NewPreview
from evalhub.operations.labels import AddLabel
from evalhub.operations.notes import AddNote
from evalhub.operations.runs import NewRun
from evalhub.operations.training_jobs import StartTraining
from runs.curation.previews import start_preview
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Run
from runs.review.labelling import add_label
from runs.review.notes import add_note
from runs.search.indexing import catch_up
from runs.training.jobs import cancel_training
from runs.training.starting import create_training
from runs.training.storing import store_step
from runs.transfer.imports import live
from tests.support.audits import audited
from tests.support.runs import finished, imported, regrade, rubric_from, suite_of, work
from tests.support.scripted import add_up, calling, error, sums, verdict
from tests.support.traces import FIXTURES, chat_span, otlp, span
from tests.support.values import transcript
from tests.support.worlds import TIMED, TIMED_STEPS, over_http

STEPS = []
step = STEPS.append
TREE = {"text": "Helps", "criteria": [{"text": "Is right", "weight": 3}, {"text": "Is brief"}]}


def populate(model):
    """`model` is a `ScriptedModel`. Returns a token of the admin's."""
    for each in STEPS:
        model.script = add_up
        each(model)
    catch_up()
    return create_token(User.objects.get(username="admin"), "frozen")


def as_user(name):
    return Caller(User.objects.get(username=name))


@step
def users_and_models(model):
    for role in Role.values:
        create_link_path(add_user(role, role))
    for name in ("agent", "judge"):
        settings = {"price_input": 1000, "price_output": 1000, "requests_per_minute": 600_000}
        Endpoint.objects.create(name=name, provider="openai-compatible", model=name, base_url=model.url, **settings)


@step
def a_judged_run_with_tools_an_error_and_odd_text(model):
    rows = [row | {"tags": ["é"], "cluster": "all", "z": 1, "a": 2} for row in sums(4)]
    rows[0] |= {"input": "Look up the café\u2028 in 東京 \\u0000", "tools": [{"name": "look", "result": "101"}]}
    replies = {"Look": calling("look", '{"b": 1,  "a": 2}'), "What is 3": error(400)}

    def script(call):
        if call.body["model"] == "judge":
            return verdict("not_met" if "It is 105" in str(call.body) else "met", [2])
        return next((reply for text, reply in replies.items() if call.prompt.startswith(text)), add_up(call))

    model.script = script
    rubric_from(TREE, name="quality")
    fields = {"name": "judged", "suite": suite_of(rows).pk, "model": "agent", "rubric": "quality", "judge": "judge"}
    run = create_run(NewRun.parse(fields | {"samples": 2, "cache": True}), as_user("admin"), key="once")
    work()
    regrade(run, grader="numeric", keep_primary=True)


@step
def a_label_and_a_note(model):
    run = Run.objects.get(name="judged")
    rollout = run.rollouts.earliest("id").pk
    add_label(AddLabel(grading=run.grading_id, rollout=rollout, criterion=2, verdict="not_met"), as_user("researcher"))
    add_note(AddNote(rollout=rollout, event=2, text="It guessed.", tags=["odd"]), as_user("researcher"))


@step
def a_draft_with_its_preview_and_an_audit(model):
    model.replies(verdict("met", [1]))
    start_preview(rubric_from(TREE, "Is kind", name="quality", draft=True), NewPreview(), as_user("curator"))
    audited(Run.objects.get(name="judged"), paid_probes=True, scenarios=1, questions=["Does it guess?"])


@step
def a_strategy(model):
    finished(2, name="strategy", strategy="majority", attempts=3, temperature=1, grader="numeric")


@step
def a_world(model):
    model.script = over_http(TIMED_STEPS)
    finished([TIMED], name="world", latency="instant")


@step
def a_run_paused_by_its_budget(model):
    finished(4, name="paused", budget=0.1)


@step
def an_import_and_a_live_trace(model):
    imported(FIXTURES / "inspect" / "rivers-0.3.298.eval", name="imported")
    spans = otlp(span("root", evalhub__score=1), chat_span("call", "root"), service="live")
    live.receive(spans_in_json(spans), as_user("researcher"))


@step
def a_training_with_one_step(model):
    """Its samples are scripted, so that no model is loaded."""
    fields = {"suite": suite_of(4).pk, "model": "local/owner/model", "hold_out": 0.25, "name": "training"}
    training = create_training(StartTraining.parse(fields), as_user("researcher"))
    samples = [
        Sample(transcript(text).events, "stop", marks=[Marked.by(Decision(score))], reward=score, turns=[2])
        for text, score in (("101", 1.0), ("7", 0.0))
    ]
    with transaction.atomic():
        store_step(training, 1, [Group(Problem(Pick(training.rows[0]), None, []), samples)], {"loss": 0.5}, [{}])
    cancel_training(training, as_user("researcher"))
