import re
from datetime import timedelta

import pytest
import yaml
from django.test import Client
from django.urls import get_resolver
from django.utils import timezone

from evalhub.accounts.models import Role, SignInLink, Token, User
from evalhub.accounts.services import create_link_path, create_token, find_user
from runs.models import Endpoint
from runs.services.endpoints import Caller, choose_model
from tests.support.needs import ROOT
from tests.support.runs import finished, suite_of

pytestmark = pytest.mark.usefixtures("stored")
OPEN = {"/healthz", "/sign-in/"}
WRITERS = {
    "tokens": "viewer",
    **dict.fromkeys(
        ("suites", "runs", "rollouts", "sweeps", "gradings", "imports", "traces", "notes", "labels"), "researcher"
    ),
    **dict.fromkeys(("rubrics", "taxonomies"), "curator"),
    **dict.fromkeys(("models", "users", "cache"), "admin"),
}


def every_path(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + re.sub(r"\(\?P<\w+>[^)]*\)|<[\w:]+>", "1", str(pattern.pattern)).strip("^$")
        yield from every_path(pattern.url_patterns, path) if hasattr(pattern, "url_patterns") else [path]


def test_no_route_is_open_but_health_and_sign_in(client):
    paths = set(every_path()) - OPEN
    assert len(paths) > 60
    for path in paths:
        response = client.get(path, follow=True)
        is_refused = response.status_code == 401 or response.request["PATH_INFO"] == "/sign-in/"
        assert is_refused or "There is no route" in response.text, path
    assert client.get("/healthz").json() == {"status": "ok"}


def operations():
    """Every method and path in the schema, with the least role that may use it."""
    for path, methods in yaml.safe_load((ROOT / "docs" / "openapi.yaml").read_text())["paths"].items():
        resource = path.removeprefix("/api").split("/")[2]
        for method in methods:
            least = WRITERS[resource] if method != "get" or resource == "users" else "viewer"
            yield method.upper(), path.replace("{id}", "999999"), least


@pytest.mark.parametrize("role", Role.values)
def test_every_api_route_holds_each_role_to_what_it_may_do(api_as, role):
    client = api_as(role)
    for method, path, least in operations():
        status = client.generic(method, path, "{}", "application/json").status_code
        assert (status == 403) == (Role.values.index(role) < Role.values.index(least)), (method, path, status)
        assert status < 500


def test_a_read_only_token_reads_everything_and_changes_nothing():
    client = Client(headers={"Authorization": f"Bearer {create_token(find_user(), 'ci', read_only=True)}"})
    for method, path, _ in operations():
        assert (client.generic(method, path, "{}", "application/json").status_code == 403) == (method != "GET"), path


def test_users_manage_only_their_own_tokens_and_a_revoked_one_is_refused(api_as):
    viewer, admin = api_as("viewer"), api_as("admin")
    assert viewer.post("/api/v1/tokens/", {"name": "x", "user": "api-admin"}, "application/json").status_code == 403
    [own], everyone = (client.get("/api/v1/tokens/").json()["results"] for client in (viewer, admin))
    assert viewer.delete(f"/api/v1/tokens/{everyone[0]['id']}/").status_code == 404
    assert viewer.delete(f"/api/v1/tokens/{own['id']}/").status_code == 204
    assert viewer.get("/api/v1/runs/").status_code == 401


def test_a_viewer_can_change_nothing_from_a_page(signed_in_as):
    run = finished(1)
    viewer = signed_in_as("viewer")
    writable = [path for path in every_path() if re.search("cancel|resume|grade/|primary|/new/|runs/1/delete", path)]
    writable += ["/audits/propose/", "/suites/draft/"]
    for path in [*writable, "/imports/", "/review/1/import/"]:
        assert viewer.post(path.replace("runs/1/", f"runs/{run.pk}/")).status_code == 403, path
    assert viewer.get(run.get_absolute_url()).status_code == 200


@pytest.mark.parametrize(
    "fields",
    [
        {"base_url": "http://127.0.0.1:1"},
        {"api_key_env": "HOME"},
        {"model_options": {"extra_body": {"model": "dearer"}}},
        {"model": "local/./folder"},
    ],
)
def test_only_an_admin_chooses_where_calls_and_keys_go(api_as, fields):
    body, curator = {"suite": suite_of(1).pk, "model": "agent"}, api_as("curator")
    assert curator.post("/api/v1/runs/", body | fields, content_type="application/json").status_code == 403
    assert curator.post("/api/v1/runs/", body, content_type="application/json").status_code == 201


def test_a_stored_models_key_does_not_follow_it_to_another_address():
    Endpoint.objects.update(api_key_env="ITS_KEY")
    assert choose_model("agent", Caller()).spec.api_key_env == "ITS_KEY"
    assert choose_model("agent", Caller(), base_url="http://127.0.0.1:1").spec.api_key_env == ""


def test_the_admin_shows_a_curator_only_rubrics(signed_in_as):
    curator = signed_in_as("curator")
    assert curator.get("/admin/rubrics/rubric/").status_code == 200
    assert curator.get("/admin/runs/endpoint/").status_code == curator.get("/admin/accounts/user/").status_code == 403
    assert signed_in_as("researcher").get("/admin/", follow=True).status_code == 403


def test_a_sign_in_link_works_once_and_expires():
    link, late = (create_link_path(find_user()) for _ in range(2))
    assert Client().head(link).status_code == 405
    assert [Client().get(link).url for _ in range(2)] == ["/runs/", "/sign-in/"]
    SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(late).url == "/sign-in/"


def test_a_token_is_stored_as_a_hash_and_dies_with_its_user(client):
    secret = create_token(find_user(), "ci")
    headers = {"Authorization": f"Bearer {secret}"}
    assert secret not in str(list(Token.objects.values()))
    assert client.get("/api/v1/runs/", headers=headers).status_code == 200
    User.objects.update(is_active=False)
    assert client.get("/api/v1/runs/", headers=headers).status_code == 401


def test_a_user_sets_a_password_and_signs_in_with_it(pages, client):
    password = "a long enough phrase"
    pages.post("/account/", {"action": "password", "new_password1": password, "new_password2": password})
    assert client.post("/sign-in/", {"username": "admin", "password": password}).url == "/runs/"
