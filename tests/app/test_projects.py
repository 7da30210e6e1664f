import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.http import StreamingHttpResponse
from django.test import Client

from evalhub.accounts.models import Member, Project, User
from evalhub.accounts.scope import CLOSED, ScopedManager, scoped, working_in
from evalhub.accounts.services import add_user, create_token
from evalhub.cli.in_process import LocalTransport
from evalhub.client.keywords import storing
from evalhub.engine.core.criteria import Criterion
from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.engine.core.images import REFERENCE, Image
from evalhub.operations.projects import MoveRun
from evalhub.operations.runs import GradeRun, ListRuns, StartRun
from frontend.scoping import ProjectScope
from rubrics.models import Rubric
from rubrics.queries import reference_to
from runs.dispatch import dispatch
from runs.jobs.caller import Caller
from runs.models import Blob, Endpoint, Event, Run, Suite, Trace, Training
from runs.models.blobs import store_blobs
from runs.suites.row_rubrics import change_row_rubric
from runs.transfer.imports.jobs import claimable, work_on
from tests.support.pictures import RED
from tests.support.routes import body_of
from tests.support.runs import export_text, finished, regrade, rubric_of, start, suite_of, summary_of, work
from tests.support.scripted import add_up, sums, verdict
from tests.support.strategies import ROWS, SEEDED, drawn
from tests.support.traces import FIXTURES, chat_span, otlp, span

JSON = "application/json"


@pytest.fixture
def lab(stored, model, judge):
    """A private project."""
    model.script = add_up
    judge.replies(verdict("met", [2]))
    return Project.objects.create(name="lab")


def user_in(project, role, own_role="viewer", limited=False):
    """A client with the token of a new user, who has `role` in the project."""
    user = add_user(f"user-{User.objects.count()}", own_role)
    if role:
        Member.objects.create(project=project, user=user, role=role)
    secret = create_token(user, "tests", project=project.pk if limited else None)
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    client.user = user
    return client


def post(client, route, **body):
    return client.post(f"/api/v1/{route}", body, JSON)


def listed(client, route, field="name", **query):
    return [each[field] for each in client.get(f"/api/v1/{route}", query).json()["results"]]


def run_in(project, rows=2, **fields):
    with working_in(project.pk):
        return finished(rows, **fields)


def links_between_projects():
    """The foreign keys by which some row refers to one of another project."""
    keys = [(table, key) for table in apps.get_models() if hasattr(table, "PROJECT") for key in table._meta.fields]
    return [
        str(key)
        for table, key in keys
        if (theirs := getattr(key.related_model, "PROJECT", None))
        and any(
            other not in (None, own)
            for own, other in table._base_manager.values_list(table.PROJECT, f"{key.name}__{theirs}")
        )
    ]


def test_every_table_that_hangs_off_a_project_is_scoped():
    def is_owned(table):
        return any(hasattr(key.related_model, "PROJECT") for key in table._meta.fields)

    unscoped = {
        each.__name__
        for each in apps.get_models()
        if is_owned(each) and not isinstance(each._default_manager, ScopedManager)
    }
    # Each of these is reached only by a secret, by a worker, or through a row that is scoped.
    assert unscoped == {"IdempotencyKey", "BudgetShare", "FunctionCall", "Passage", "SpanBatch"}


def test_a_role_in_a_project_decides_what_a_user_may_do_there_and_nowhere_else(lab):
    run, suite = run_in(lab), suite_of(1)
    researcher, reader = user_in(lab, "researcher"), user_in(lab, "viewer", "curator")
    note = {"rollout": run.rollouts.first().pk, "text": "Odd."}
    assert post(researcher, "notes/", **note).status_code == 201
    assert post(researcher, "runs/", suite=suite.pk, model="agent").status_code == 403
    assert post(reader, "runs/", suite=suite.pk, model="agent").status_code == 201
    refusal = post(reader, "notes/", **note).json()["error"]["message"]
    assert refusal == "That needs the researcher role, and yours in the project lab is viewer."


def test_a_projects_admin_manages_it_and_nothing_of_the_installation(lab):
    run, other, admin = run_in(lab), finished(1), user_in(lab, "admin")
    add_user("ada", "viewer")
    assert post(admin, f"projects/{lab.pk}/members/", user="ada", role="curator").json()["role"] == "curator"
    assert admin.delete(f"/api/v1/runs/{run.pk}/").status_code == 204
    refused = [
        admin.delete(f"/api/v1/runs/{other.pk}/"),
        post(admin, "projects/1/members/", user="ada", role="admin"),
        post(admin, "projects/", name="mine"),
        admin.patch(f"/api/v1/projects/{lab.pk}/", {"name": "other"}, JSON),
        post(admin, "users/", name="eve", role="admin"),
        post(admin, "runs/", suite="suite", model="agent", project="lab", base_url="http://127.0.0.1:1"),
    ]
    assert [each.status_code for each in refused] == [403] * 6
    assert admin.delete(f"/api/v1/projects/{lab.pk}/members/?user=ada").status_code == 204
    assert listed(admin, f"projects/{lab.pk}/members/", "user") == [admin.user.username]


def test_a_curator_of_one_project_edits_its_rubrics_in_the_admin_and_not_anothers(lab, client):
    with working_in(lab.pk):
        own = rubric_of(Right=1).rubric
    other = rubric_of(Brief=1).rubric
    client.force_login(user_in(lab, "curator").user)
    assert client.get(own.get_absolute_url()).status_code == 200
    assert (
        client.get(
            other.get_absolute_url(),
        ).status_code
        == 403
    )
    assert client.get("/admin/accounts/user/").status_code == 403


def test_a_limited_token_acts_in_its_project_and_makes_no_wider_one(lab):
    run_in(lab, name="inside"), finished(1, name="outside")
    limited = user_in(lab, None, "admin", limited=True)
    wide = limited.user.tokens.create(name="wide", digest="0")
    assert listed(limited, "runs/") == ["inside"]
    assert post(limited, "runs/", suite="suite", model="agent").json()["project"] == "lab"
    assert post(limited, "tokens/", name="next").json()["project"] == "lab"
    assert post(limited, "tokens/", name="next", project="default").status_code == 404
    assert limited.delete(f"/api/v1/tokens/{wide.pk}/").status_code == 404
    for route, body in (
        (f"users/{limited.user.pk}/link/", {}),
        ("users/", {"name": "eve"}),
        ("projects/", {"name": "x"}),
    ):
        assert post(limited, route, **body).status_code == 403


def test_removing_a_member_or_closing_a_project_takes_effect_at_once(lab, api):
    run, member, other = run_in(lab), user_in(lab, "viewer", limited=True), user_in(lab, None)
    statuses = lambda: [each.get(f"/api/v1/runs/{run.pk}/").status_code for each in (member, other)]  # noqa: E731
    assert statuses() == [200, 404]
    api.patch(f"/api/v1/projects/{lab.pk}/", {"private": False}, JSON)
    assert statuses() == [200, 200]
    api.patch(f"/api/v1/projects/{lab.pk}/", {"private": True}, JSON)
    api.delete(f"/api/v1/projects/{lab.pk}/members/?user={member.user.username}")
    assert statuses() == [404, 404]
    assert listed(member, "runs/") == []


def test_a_user_in_no_project_is_told_so(lab, client):
    Project.objects.update(is_private=True)
    nobody = user_in(lab, None, "researcher")
    client.force_login(nobody.user)
    assert [client.get(page).status_code for page in ("/runs/", "/suites/", "/account/")] == [200] * 3
    assert "You are in no project" in client.get("/projects/").text
    assert post(nobody, "runs/", suite="starter", model="agent").status_code == 403


def test_each_project_has_its_own_names_keys_imports_and_cached_replies(lab, api, model):
    with working_in(lab.pk):
        theirs, _ = suite_of(3), suite_of(2)
    ours = suite_of(2)
    assert (theirs.reference, ours.reference) == ("suite@1", "suite@1")
    started = []
    for project in ("lab", "default"):
        body = {"suite": "suite", "model": "agent", "cache": True, "idempotency_key": "k", "project": project}
        started.append(post(api, "runs/", **body).json()["id"])
        log = SimpleUploadedFile("a.eval", (FIXTURES / "inspect" / "rivers-0.3.298.eval").read_bytes())
        api.post("/api/v1/imports/", {"file": log, "project": project})
        work()
    for job in claimable():
        work_on(job)
    assert len(set(started)) == 2 and len(model.calls) == 4
    assert sorted(listed(api, "runs/", "project")) == ["default", "default", "lab", "lab"]
    assert not [run for run in Run.objects.all() if run.suite.project_id != run.project_id]


def test_a_run_cannot_take_a_suite_a_rubric_or_attempts_from_another_project(lab, api):
    with working_in(lab.pk):
        rubric_of(Right=1)
    source, own = run_in(lab, temperature=1), suite_of(2)
    wrong = [
        {"suite": source.suite_id, "project": "default"},
        {"suite": own.pk, "rubric": "quality", "judge": "judge"},
        {"suite": own.pk, "attempts_from": source.pk, "strategy": "majority", "attempts": 2, "temperature": 1},
    ]
    assert [post(api, "runs/", model="agent", **body).status_code for body in wrong] == [404] * 3
    assert post(api, "runs/", model="agent", suite=source.suite_id).json()["project"] == "lab"


def test_the_local_command_line_makes_a_private_project_and_a_server_refuses_a_typo(lab, api, tmp_path):
    (suite := tmp_path / "sums.jsonl").write_text("\n".join(map(json.dumps, sums(1))))
    (rubric := tmp_path / "secret.yaml").write_text("criteria:\n- Is right\n")
    local = LocalTransport()
    with pytest.raises(NotFoundError):
        local.call(StartRun(suite="absent", model="agent", project="typo"))
    with pytest.raises(NotFoundError, match="Yours are: default, lab"):
        local.call(ListRuns(project="typo"))
    assert post(api, "runs/", suite="starter", model="agent", project="typo").status_code == 404
    with storing(local, StartRun, {"suite": str(suite), "model": "agent", "project": "new"}) as fields:
        run = local.call(StartRun.parse(fields))
    with storing(local, GradeRun, {"run": run.id, "rubric": str(rubric), "judge": "judge"}):
        assert Rubric.objects.get(name="secret").project.name == run.project == "new"
    assert dict(Project.objects.values_list("name", "is_private")) == {"default": False, "lab": True, "new": True}


def test_a_runs_name_means_the_default_projects_and_is_never_guessed_among_others(lab):
    local, first = LocalTransport(), run_in(lab, 1, name="nightly")
    assert local.run_id("nightly") == first.pk
    run_in(Project.objects.create(name="other"), 1, name="nightly")
    with pytest.raises(InputError, match="Several projects have a run nightly: lab, other"):
        local.run_id("nightly")
    usual, _ = finished(1, name="nightly"), run_in(lab, 1, name="nightly")
    assert (local.run_id("nightly"), local.run_id("nightly", "other")) == (usual.pk, usual.pk - 1)


def test_live_traces_name_their_project_by_a_header_or_by_their_token(lab, api):
    spans = otlp(span("root"), chat_span("call", "root"), service="live")
    senders = [(api, {}), (api, {"EvalHub-Project": "lab"}), (user_in(lab, "researcher", limited=True), {})]
    assert [each.post("/v1/traces", spans, JSON, headers=sent).status_code for each, sent in senders] == [200] * 3
    assert sorted(Trace.objects.values_list("rollout__run__project__name", flat=True)) == ["default", "lab"]
    assert user_in(lab, "researcher").post("/v1/traces", spans, JSON).status_code == 403


def test_naming_a_private_image_by_its_hash_does_not_fetch_it(lab):
    with working_in(lab.pk):
        suite_of([sums(1)[0] | {"images": [Image.of(RED).url]}])
    digest = Blob.objects.get().digest
    with working_in(1), transaction.atomic():
        assert store_blobs({digest: Image(REFERENCE + digest)}) == set()
        assert store_blobs({digest: Image.of(RED)}) == {digest}


def test_a_moved_run_is_whole_and_refers_to_nothing_in_the_project_that_it_left(lab, api):
    with working_in(lab.pk):
        rubric_of(Right=3, Brief=1)
        run = finished([row | {"rubric": ["Is kind", "Is short"]} for row in sums(2)], judge="judge")
        change_row_rubric(run.suite.rows.first(), [Criterion("Is polite")], Caller())
        regrade(run, rubric="scenario", judge="judge")
        regrade(run, rubric="quality", judge="judge")
        again = finished(4, limit=2, data_seed=1)
    Run.objects.filter(pk=again.pk).update(rerun_of=run)
    assert run.gradings.exclude(row_rubrics=None) and again.selected_from
    suite_of(3)
    before, text = summary_of(run), export_text(run, "rollouts")
    after = post(api, f"runs/{run.pk}/move/", to="default").json()
    assert {name for name in before if before[name] != after[name]} == {"project", "suite"}
    assert after["suite"] == "suite (moved)"  # and so not the next version of the one that was there
    assert export_text(run, "rollouts").replace(" (moved)", "") == text
    assert links_between_projects() == []
    assert post(api, f"runs/{again.pk}/move/", to="default").status_code == 200
    assert links_between_projects() == []
    assert api.delete(f"/api/v1/projects/{lab.pk}/").status_code == 204
    assert summary_of(run)["score"] == before["score"]
    assert regrade(run, rubric="quality", judge="judge")["score"]["mean"] == 1
    assert not Suite.with_drafts.exclude(project=1) and not Rubric.objects.exclude(project=1)


@pytest.mark.parametrize("theirs", [None, "Other"])
def test_a_moved_run_is_repeated_by_its_own_rubric_and_compared_by_its_criteria(lab, api, theirs):
    rubric_of(Right=1)
    run, mover = finished(1, rubric="quality", judge="judge"), user_in(lab, "researcher", "researcher")
    Run.objects.update(created_by=mover.user)
    if theirs:
        with working_in(lab.pk):
            rubric_of(**{theirs: 1})
            other = finished(1, rubric="quality", judge="judge")
        compared = api.get("/api/v1/compare/", {"base": run.pk, "candidate": other.pk}).json()
        assert [each["name"] for each in compared["setup"]] == ["rubric"]
    assert post(mover, f"runs/{run.pk}/move/", to="lab").status_code == 200
    again = Run.objects.get(pk=post(mover, f"runs/{run.pk}/rerun/").json()["id"])
    assert [each.text for each in again.grading.rubric.as_values()] == ["Right"]
    exact = {"reference": reference_to(again.grading.rubric)}
    assert api.get("/api/v1/rubrics/find/", exact | {"project": "default"}).status_code == 404
    assert links_between_projects() == []


def test_criteria_that_a_worker_derives_from_a_synthesis_stay_in_the_runs_project(lab, model):
    model.script = drawn(lambda call: json.dumps({"criteria": [f"The reply has {n}" for n in range(5)]}), A=["1", "2"])
    rows = [{"id": ROWS[0]["id"], "input": ROWS[0]["input"]}]
    with working_in(lab.pk):
        start(rows, strategy="synthesis", attempts=2, judge="judge", **SEEDED | {"grader": ""})
    work()
    assert list(Rubric.objects.values_list("project", flat=True)) == [lab.pk]


def test_a_run_that_drafts_a_rubric_is_not_moved_to_where_its_owner_is_no_curator(lab):
    curator = user_in(lab, "researcher", "curator")
    run = post(curator, "rubrics/draft/", name="quality", reference="It is 4.", model="agent").json()["id"]
    assert post(curator, f"runs/{run}/cancel/").json()["status"] == "cancelled"
    assert 'drafts "quality"' in post(curator, f"runs/{run}/move/", to="lab").json()["error"]["message"]


def test_a_suites_validation_counts_only_its_own_projects_checks(lab, api):
    with working_in(lab.pk):
        own = suite_of(2)
    post(api, f"suites/{own.pk}/check/", model="judge")
    work()
    assert [api.get(f"/api/v1/suites/{each.pk}/validation/").json()["checked"] for each in (own, suite_of(2))] == [2, 0]


def test_an_upgrade_puts_checkpoints_in_the_default_project_and_leaves_other_models_shared(stored):
    Endpoint.objects.create(name="tuned-1-step-5", provider="local", model="owner/model")
    about = {"model_spec": {}, "anchor_spec": {}, "settings": {}, "parts": [], "rows": []}
    Training.objects.create(suite=suite_of(1), checkpoints=[{"step": 5, "model": "tuned-1-step-5"}], **about)
    import_module("runs.migrations.0023_projects").place_checkpoints(apps, None)
    assert dict(Endpoint.objects.values_list("name", "project")) == {"agent": None, "judge": None, "tuned-1-step-5": 1}


def test_only_its_admins_move_a_run_out_of_a_private_project(lab):
    member, suite = user_in(lab, "researcher", "researcher"), suite_of(1)
    run = post(member, "runs/", suite=suite.pk, model="agent").json()["id"]
    assert post(member, f"runs/{run}/move/", to="lab").status_code == 409  # it is still queued
    work()
    assert post(member, f"runs/{run}/move/", to="lab").json()["project"] == "lab"
    assert post(member, f"runs/{run}/move/", to="default").status_code == 403
    assert dispatch(MoveRun(run=run, to="default"), Caller()).project == "default"
    assert Run.objects.get().suite == suite


def test_a_project_with_runs_and_the_default_one_are_not_deleted(lab, api):
    run_in(lab)
    refusals = [api.delete(f"/api/v1/projects/{id_}/").json()["error"]["message"] for id_ in (lab.pk, 1)]
    assert refusals == ["lab has 1 run. Move or delete those first.", "The default project cannot be deleted."]
    assert [post(api, "projects/", name=name).status_code for name in ("lab", "a/b", " ", "läb 2")] == [
        409,
        400,
        400,
        201,
    ]


def test_the_switcher_shows_with_a_second_project_and_a_shared_link_works_under_any(stored, model, pages):
    model.script = add_up
    first = finished(1, name="in-default")
    assert "switcher" not in pages.get("/runs/").text
    assert pages.post("/projects/", {"name": "lab", "access": "private"}).status_code == 302
    second = run_in(Project.objects.get(name="lab", is_private=True), 1, name="in-lab")

    def shown(address, **headers):
        text = body_of(pages.get(address, headers=headers))
        return [name for name in ("in-default", "in-lab") if name in text]

    assert [shown("/runs/"), shown("/runs/?project=lab"), shown("/runs/")] == [["in-default"], ["in-lab"], ["in-lab"]]
    assert shown("/runs/?status=completed", sec_fetch_site="none") == ["in-default"]
    assert shown("/runs/?project=lab", sec_fetch_site="none") == ["in-lab"]
    assert shown(f"/compare/?run={first.pk}&run={second.pk}") == ["in-default", "in-lab"]
    assert [shown(f"/runs/{first.pk}/"), shown("/runs/")] == [["in-default"], ["in-default"]]


def test_a_request_with_no_scope_of_its_own_finds_nothing_and_a_download_keeps_its_scope(lab, rf):
    run_in(lab)
    with scoped(CLOSED):
        assert not (Run.objects.exists() or Event.objects.exists() or Project.objects.exists())
    counts = (str(Run.objects.count()) for _ in range(2))
    assert body_of(ProjectScope(lambda _: StreamingHttpResponse(counts))(rf.get("/"))) == "00"
