"""An open project beside a private one that has rows in every table, and the requests that reach for the private one.

Every row of the private project has an id from FIRST and under LAST. So it can be fingerprinted, and taken away.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from django.contrib.contenttypes.models import ContentType
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import get_resolver

from evalhub.accounts.models import Member, Project, User
from evalhub.accounts.scope import working_in
from evalhub.accounts.services import add_user
from evalhub.engine.core.images import Image
from evalhub.operations.notes import AddNote
from evalhub.operations.shapes import shape_of
from rubrics.models import Criterion, Rubric, RubricVersion
from runs.jobs.caller import Caller
from runs.jobs.deliveries import new_delivery
from runs.models import Blob, Endpoint, Event, Import, Note, Run, Training, Verdict, Webhook
from runs.operations.models import Heartbeat
from runs.review.notes import add_note
from runs.search.indexing import catch_up
from tests.support.pictures import picture
from tests.support.populated import STEPS, TREE
from tests.support.routes import PARAMETER
from tests.support.runs import finished, rubric_from, suite_of
from tests.support.scripted import add_up, sums, verdict
from tests.support.values import lines

FIRST, LAST = 10_000, 50_000
PRIVATE = "hidden-project"
OF_RUNS = ("run", "runs", "base", "candidate", "baseline", "from", "from_run", "attempts_from")
PLAIN = {
    **dict.fromkeys(["model", "models", "judge"], "agent"),
    **dict.fromkeys(["event", "seq", "number", "position", "budget", "id", "token", "timeout"], 1),
    **dict.fromkeys(["secret", "url"], "x"),
    "grader": "numeric",
    "user": "viewer",
    "to": "default",
    "for_training": False,
    "min_score": 0.5,
    "verdict": "met",
    "by": "step",
    "labels": "step=1",
    "app_label": "runs",
    "items": {"prompt": "1 + 1?", "completion": "2", "target": "2"},
    "documents": {"name": "a", "text": "Some text."},
}
"""Values for the fields and path parameters that name nothing of a project's."""
ALSO_SENT = ("model", "suite", "text", "timeout", "q")
"""The fields that are sent where a request has them, although it does not require them."""
ONE_OF = {
    "GateRun": ["min_score"],
    "StoreBenchmark": ["name", "data"],
    "EditRun": ["name"],
    "ListCheats": ["scenario"],
    "EditRuns": ["runs", "labels"],
    "RerunMany": ["runs"],
}
"""The fields to send for the operations that need one of several."""


def tables():
    """The tables whose rows are numbered."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%'")
        return [name for (name,) in cursor.fetchall()]


def give_ids_from(first):
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM sqlite_sequence")
        cursor.executemany("INSERT INTO sqlite_sequence VALUES (%s, %s)", [(name, first - 1) for name in tables()])


def private_rows(names):
    with connection.cursor() as cursor:
        return [
            cursor.execute(f"SELECT * FROM {name} WHERE id >= {FIRST} AND id < {LAST}").fetchall() for name in names
        ]


def remove_private_rows(names):
    with connection.cursor() as cursor:
        for name in names:
            cursor.execute(f"DELETE FROM {name} WHERE id >= {FIRST} AND id < {LAST}")
    Blob.objects.all()._raw_delete("default")


def build(model):
    """Returns the values that name things of the open project, and those that name things of the private one."""
    users_and_models, *steps = STEPS
    users_and_models(model)
    member = add_user("member", "viewer")
    # Its rows, and its suite's and rubric's names, are also the private project's.
    model.script = lambda call: verdict("met", [2]) if call.body["model"] == "judge" else add_up(call)
    rubric_from(TREE, name="quality")
    run = finished(4, name="open", rubric="quality", judge="judge")
    add_note(AddNote(rollout=run.rollouts.earliest("id").pk, text="It guessed."), Caller())
    catch_up()
    shared = _values_of(run) | {"project": "default", "q": "what", "reference": "suite", "name": "new"}
    give_ids_from(FIRST)
    project = Project.objects.create(name=PRIVATE)
    Member.objects.create(project=project, user=member, role="admin")
    with working_in(project.pk):
        for step in steps:
            model.script = add_up
            step(model)
        image = Image.of(picture())
        suite_of([sums(1)[0] | {"images": [image.url]}])
        rubric_from("Is secret", name="hidden-rubric")
        Endpoint.objects.create(name="hidden-checkpoint", provider="local", model="owner/model", project=project)
        catch_up()
        private = _values_of(Run.objects.get(name="judged"))
        private |= {"training": Training.objects.get().pk, "job": Import.objects.earliest("id").pk}
        private |= {"label": Verdict.objects.exclude(reviewer="").earliest("id").pk, "digest": image.digest}
        webhook = Webhook.objects.create(name="hidden-webhook", url=f"{model.url}/hook", may_be_private=True)
        new_delivery(webhook, project.pk, "run.completed", run=private["run"], status="sent").save()
        private["webhook"] = webhook.pk
        private["webhook"] = Webhook.objects.create(name="hidden-hook", url=model.url).pk
    give_ids_from(LAST)
    Heartbeat.objects.all().delete()  # the status page says how long ago each was seen
    texts = {"project": PRIVATE, "q": "café", "reference": "hidden-rubric", "name": "judged", "to": PRIVATE}
    texts |= {"model": "hidden-checkpoint", "finding": "Does it guess?", "note": private["note"]}
    return shared, private | texts | {"import": private["job"], "id": Endpoint.objects.get(project=project).pk}


def _values_of(run):
    rollout = run.rollouts.earliest("id")
    criterion = Criterion.objects.filter(version=run.grading.rubric_id).last().pk
    return {
        **dict.fromkeys(OF_RUNS, run.pk),
        **dict.fromkeys(["rollout", "rollouts", "other"], rollout.pk),
        **dict.fromkeys(["suite", "suites", "against"], run.suite_id),
        **dict.fromkeys(["grading", "like"], run.grading_id),
        **dict.fromkeys(["criterion", "missed", "mode"], criterion),
        **dict.fromkeys(["rubric", "before"], run.grading.rubric_id),
        "rubric_row": Rubric.objects.get(versions=RubricVersion.objects.get(pk=run.grading.rubric_id)).pk,
        "project_row": run.project_id,
        "event_row": Event.objects.filter(rollout=rollout).earliest("id").pk,
        "verdict_row": Verdict.objects.filter(rollout=rollout, grading=run.grading_id).earliest("id").pk,
        "note": Note.objects.filter(rollout__run=run).earliest("id").pk,
    }


class Asked(NamedTuple):
    method: str
    path: str
    query: dict
    body: dict | None = None
    is_form: bool = True

    def send(self, client):
        files = {name: _file(name) for name, value in (self.body or {}).items() if value is FILE}
        if self.body is not None and self.is_form:
            return client.post(self.path, self.body | files, query_params=self.query)
        content = json.dumps(self.body) if self.body is not None else ""
        return client.generic(self.method, self.path, content, "application/json", query_params=self.query)


FILE = object()


def _file(name):
    content = lines(*sums(4))
    return SimpleUploadedFile("suite.jsonl", content.encode() if isinstance(content, str) else content)


def named_routes(patterns=None, prefix="/"):
    """(route, view), with "{NAME}" for each parameter."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        text = PARAMETER.sub(lambda found: "{" + re.search(r"(\w+)>", found[0])[1] + "}", str(pattern.pattern))
        if hasattr(pattern, "url_patterns"):
            yield from named_routes(pattern.url_patterns, prefix + text.strip("^$"))
        else:
            yield prefix + text.strip("^$"), pattern.callback


def path_of(route, values):
    """The route with these values for its parameters, or None if the values lack one."""

    def value(name):
        if name == "object_id":
            name = "run" if route.startswith("/admin/r/") else route.split("/")[3]
            return values.get(f"{name}_row") or values.get({"endpoint": "id"}.get(name, name), 1)
        if name in ("table", "content_type_id"):
            return ContentType.objects.get_for_model(Run).pk
        if name in ("rubric_id", "project_id", "project", "event", "verdict"):
            return values.get(name.removesuffix("_id") + "_row")
        return values.get(name.removesuffix("_id"), PLAIN.get(name))

    found = {name: 1 if name == "user" else value(name) for name in re.findall(r"\{(\w+)\}", route)}
    return None if None in found.values() else route.format(**found)


def requests_of(kind, shared, private, only=None) -> Iterator[Asked]:
    """An operation's requests: one about the open project, and one for each field that can name the private one.

    `only` has the names of the fields to try, if not all.
    """
    route, names = "/api/v1/" + kind.route.path, [*kind.fields_in("query"), *kind.fields_in("body")]
    wanted = (*ALSO_SENT, *ONE_OF.get(kind.__name__, ()))
    needed = [name for name in names if kind.model_fields[name].is_required() or name in wanted]
    usual = {name: FILE if name in kind.uploads() else (PLAIN | shared).get(name, "new") for name in needed}
    own_path, private_path = path_of(route, shared), path_of(route, private)
    assert private_path, f"Give tests/support/two_projects.py a value for the path of {kind.__name__}."
    cases = [(path, usual) for path in {own_path, private_path} - {None}]
    cases += [(own_path, usual | {name: private[name]}) for name in names if name in (only or private) and own_path]
    for path, fields in cases:
        fields.pop("min_score" if "baseline" in fields else "suite" if "suites" in fields else "", None)
        shaped = {name: _shaped(kind, name, value) for name, value in fields.items()}
        query, body = ({n: v for n, v in shaped.items() if n in kind.fields_in(at)} for at in ("query", "body"))
        yield Asked(kind.route.method, path, query, body if kind.fields_in("body") else None, FILE in body.values())


def _shaped(kind, name, value):
    shape = shape_of(kind.model_fields[name])
    if name in ("rubric", "against") and shape.kind is str:
        value = "hidden-rubric" if name == "rubric" else "suite@2"
    elif type(value) is int and "int" not in repr(kind.model_fields[name].annotation) and shape.kind is str:
        value = str(value)
    return [value] if shape.is_list and value is not FILE else value


def user_named(name):
    return User.objects.get(username=name)
