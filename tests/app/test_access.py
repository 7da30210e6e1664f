import re
from copy import deepcopy
from datetime import timedelta

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone

from evalhub.accounts.models import Role, SignInLink, Token, User
from evalhub.accounts.services import create_link_path, create_token, find_user
from runs.execution.endpoints import choose_model
from runs.jobs.caller import Caller
from runs.models import Endpoint
from tests.support.populated import populate
from tests.support.routes import every_route, on_one_database
from tests.support.runs import suite_of

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
OPEN = {"/healthz", "/sign-in/", "/sign-in/{}/", "/sign-on/", "/sign-on/callback/", "/api/v1/"}
"""The last only says that there is no such route."""
LEAST_ROLES = {
    # (to read, to change), by the first pattern that fits. A new route gets the rule of the part that it is in.
    r"/(account|sign-out|api/v1/tokens)/": ("viewer", "viewer"),
    r"/api/v1/users/": ("admin", "admin"),
    r"/api/v1/(rubrics|taxonomies)/": ("viewer", "curator"),
    r"/api/v1/(suites|runs|rollouts|sweeps|gradings|imports|notes|labels)/|/v1/\w+$": ("viewer", "researcher"),
    r"/api/v1/(benchmarks|reruns|rewards|trainings|table)/": ("viewer", "researcher"),
    r"/api/": ("viewer", "admin"),
    r"/admin/password_change/$": ("viewer", "researcher"),
    r"/admin/(\w+/\w+/{}|runs/suite/add)/$": ("curator", "curator"),  # these only redirect
    r"/admin/(accounts|runs)/\w": ("admin", "admin"),
    r"/admin/": ("curator", "curator"),
    r"/audits/propose/": ("viewer", "curator"),
    r"/projects/{}/webhooks/": ("admin", "admin"),
    r"/projects/": ("viewer", "admin"),
    r"/(runs|suites)/{}/delete/": ("viewer", "admin"),
    r"/suites/{}/rows/{}/rubric/": ("curator", "curator"),
    r"/runs/((un)?archive|label|rename|rerun)/$|/rollouts/{}/try/$": ("researcher", "researcher"),
    r"/\w+/(new|draft)/$|/review/{}/$|.*/(missing|grade|fork)/$": ("researcher", "researcher"),
    r"/": ("viewer", "researcher"),
}
NOT_BY_ROLE = {"/admin/accounts/token/add/", "/admin/autocomplete/", "/admin/logout/"}
"""Nobody may use the first two."""


def least_role(route, method):
    if method == "DELETE" and route in ("/api/v1/runs/{}/", "/api/v1/suites/{}/"):  # neither is a researcher's own
        return "admin"
    return next(roles for pattern, roles in LEAST_ROLES.items() if re.match(pattern, route))[method != "GET"]


def methods_of(view):
    if not hasattr(view, "cls"):
        return ("GET", "POST")
    return [
        method
        for method in METHODS
        if hasattr(view.cls, getattr(view, "actions", {}).get(method.lower(), method.lower()))
    ]


def asked(client, method, route):
    """With whatever it changes undone. Every id is 1."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        response = client.generic(method, route.replace("{}", "1"), "{}", "application/json")
        transaction.set_rollback(True)
    client.cookies = cookies
    return response


@on_one_database
def test_no_route_is_open_but_health_and_sign_in(client):
    routes = {route: view for route, view in every_route() if route not in OPEN}
    assert len(routes) > 150
    for route, view in routes.items():
        for method in methods_of(view):
            response = asked(client, method, route)
            is_sent_on = response.get("Location", "").startswith(("/sign-in/?next=", "/admin/login/?next="))
            assert response.status_code == 401 or is_sent_on, (method, route)
    assert client.get("/healthz").json() == {"status": "ok"}


@on_one_database
def test_every_route_holds_each_role_to_what_it_may_do(model, django_db_reset_sequences):
    populate(model)
    users, wrong = {role: User.objects.get(username=role) for role in Role.values}, []
    read_only = Client(headers={"Authorization": f"Bearer {create_token(users['admin'], 'ci', read_only=True)}"})
    clients = {role: Client() for role in users}
    for role, client in clients.items():
        client.force_login(users[role])
    routes = dict(reversed(list(every_route())))  # of two views at one address, the first answers
    for route in sorted(routes.keys() - OPEN - NOT_BY_ROLE):
        for method in methods_of(routes[route]):
            # A role may do all that those below it may, so the first that is let in stands for the rest.
            least = least_role(route, method)
            for role in Role.values[: Role.values.index(least) + 1]:
                response = asked(clients[role], method, route)
                is_refused = response.status_code == 403 or response.get("Location", "").startswith("/admin/login/")
                if response.status_code >= 500 or (is_refused != (role != least) and response.status_code != 405):
                    wrong.append((role, method, route, response.status_code))
            if method != "GET" and hasattr(routes[route], "cls") and asked(read_only, method, route).status_code != 403:
                wrong.append(("a read-only token", method, route))
    assert not wrong, "\n".join(map(str, wrong))
    assert read_only.get("/api/v1/users/").status_code == 200


def test_users_manage_only_their_own_tokens_and_a_revoked_one_is_refused(api_as):
    viewer, admin = api_as("viewer"), api_as("admin")
    assert viewer.post("/api/v1/tokens/", {"name": "x", "user": "api-admin"}, "application/json").status_code == 403
    [own], everyone = (client.get("/api/v1/tokens/").json()["results"] for client in (viewer, admin))
    assert viewer.delete(f"/api/v1/tokens/{everyone[0]['id']}/").status_code == 404
    assert viewer.delete(f"/api/v1/tokens/{own['id']}/").status_code == 204
    assert viewer.get("/api/v1/runs/").status_code == 401


@pytest.mark.parametrize(
    "fields",
    [
        {"base_url": "http://127.0.0.1:1"},
        {"api_key_env": "HOME"},
        {"model_options": {"extra_body": {"model": "dearer"}}},
        {"model": "local/./folder"},
    ],
)
def test_only_an_admin_chooses_where_calls_and_keys_go(stored, api_as, fields):
    body, curator = {"suite": suite_of(1).pk, "model": "agent"}, api_as("curator")
    assert curator.post("/api/v1/runs/", body | fields, content_type="application/json").status_code == 403
    assert curator.post("/api/v1/runs/", body, content_type="application/json").status_code == 201


def test_a_stored_models_key_does_not_follow_it_to_another_address(stored):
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
    assert [Client().get(link).url for _ in range(2)] == ["/", "/sign-in/"]
    SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(late).url == "/sign-in/"


def test_a_token_is_stored_as_a_hash_and_dies_with_its_user(client):
    secret = create_token(find_user(), "ci")
    headers = {"Authorization": f"Bearer {secret}"}
    assert secret not in str(list(Token.objects.values()))
    assert client.get("/api/v1/runs/", headers=headers).status_code == 200
    User.objects.update(is_active=False)
    assert client.get("/api/v1/runs/", headers=headers).status_code == 401


def test_a_link_lets_a_user_who_forgot_their_password_set_another_once(client):
    (user := find_user()).set_password("the one that was forgotten")
    user.save()
    client.get(create_link_path(user))
    fields = {"action": "password", "new_password1": "a long enough phrase", "new_password2": "a long enough phrase"}
    assert [client.post("/account/", fields).status_code for _ in range(2)] == [302, 200]


def test_a_user_sets_a_password_and_signs_in_with_it(pages, client):
    password = "a long enough phrase"
    pages.post("/account/", {"action": "password", "new_password1": password, "new_password2": password})
    assert client.post("/sign-in/", {"username": "admin", "password": password}).url == "/"
