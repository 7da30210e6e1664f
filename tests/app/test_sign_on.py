"""Single sign-on, against a real OpenID Connect server."""

import base64
import hashlib
import html
import logging
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
from django.conf import settings as django_settings
from django.contrib.sessions.models import Session
from django.test import Client, override_settings

from evalhub import environment
from evalhub.accounts.identities import GOOGLE, user_for
from evalhub.accounts.models import Identity, User
from evalhub.accounts.services import add_user
from evalhub.engine.core.errors import ForbiddenError, InputError
from tests.support.issuer import issuing

ADA = {"email": "Ada@example.com", "email_verified": True, "preferred_username": "ada"}


@pytest.fixture(scope="module")
def issuer():
    apps = [*django_settings.INSTALLED_APPS, *django_settings.SIGN_ON_APPS]
    with issuing() as server, override_settings(INSTALLED_APPS=apps):
        server.variables = server.register("http://testserver/sign-on/callback/")
        yield server


@pytest.fixture
def configure(issuer, settings, monkeypatch):
    def configure(**more):
        for name, value in (issuer.variables | {f"EVALHUB_OIDC_{name}": each for name, each in more.items()}).items():
            monkeypatch.setenv(name, value)
        settings.SIGN_ON = environment.sign_on()

    configure()
    return configure


@pytest.fixture
def sign_on(issuer, configure):
    """Returns the name of the user who is then signed in, or else the page's text."""

    def sign_on(subject, **claims):
        issuer.knows(subject, **claims)
        client = Client()
        response = client.get(issuer.authorize(client.get("/sign-on/").url, sub=subject))
        if response.status_code == 302:
            return User.objects.get(pk=client.session["_auth_user_id"]).username
        assert response.status_code in (400, 403) and "_auth_user_id" not in client.session
        return html.unescape(response.text)

    return sign_on


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


def test_without_an_issuer_there_is_no_button_and_no_page(client):
    assert "/sign-on/" not in client.get("/sign-in/").text
    assert [client.get(path).status_code for path in ("/sign-on/", "/sign-on/callback/")] == [404, 404]


def test_by_default_nobody_unknown_is_let_in(sign_on):
    assert 'ada@example.com (subject "a1") signed in at Acme ID, but that gives no access' in sign_on("a1", **ADA)
    assert not User.objects.exists()


def test_a_domain_admits_its_verified_addresses_as_viewers(sign_on, configure):
    configure(DOMAINS="example.com, example.org")
    for claims in (
        {"email": "bob@example.com"},
        {"email": "bob@example.com", "email_verified": "false"},
        {"email": "bob@notexample.com", "email_verified": True},
        {"email": "bob@example.com@example.net", "email_verified": True},
    ):
        assert "gives no access" in sign_on("b", **claims)
    assert sign_on("a1", **ADA) == "ada@example.com"
    [user] = User.objects.all()
    assert (user.role, user.has_usable_password()) == ("viewer", False)


def test_with_groups_and_domains_both_must_fit(sign_on, configure):
    configure(GROUPS="Eval team", ROLE="researcher")
    assert "gives no access" in sign_on("b", groups="Eval team alumni")
    assert sign_on("b", groups=["x", "Eval team"], preferred_username="admin").startswith("admin-")
    assert User.objects.get().role == "researcher"
    configure(DOMAINS="example.com")
    assert "gives no access" in sign_on("a1", **ADA)
    assert sign_on("a1", groups=["Eval team"], **ADA) == "ada@example.com"


def test_a_personal_google_account_with_a_work_address_is_not_in_the_domain(configure, settings):
    config = replace(settings.SIGN_ON, issuer=GOOGLE, domains=["example.com"])
    with pytest.raises(ForbiddenError):
        user_for({"sub": "1", **ADA}, config)
    assert user_for({"sub": "1", "hd": "example.com", **ADA}, config).username == "ada@example.com"


def test_the_identity_is_the_issuer_and_the_subject(sign_on, configure):
    configure(DOMAINS="example.com")
    assert sign_on("a1", **ADA) == sign_on("a1", email="married@example.net") == "ada@example.com"
    assert "may be a user that is here already" in sign_on("a2", **ADA)
    Identity.objects.update(issuer="https://earlier.example.com")
    assert "gives no access" in sign_on("a1")


@pytest.mark.parametrize("fields", [{"username": "ada@example.com"}, {"username": "boss", "email": "ada@example.com"}])
def test_a_matching_name_or_address_takes_over_no_user(sign_on, configure, fields):
    configure(DOMAINS="example.com")
    User.objects.create(role="admin", **fields)
    assert "Ask an admin to link it" in sign_on("a1", **ADA)
    assert not Identity.objects.exists()


def test_an_admin_links_a_user_by_a_verified_address_or_a_subject(sign_on, api):
    added = api.post("/api/v1/users/", {"name": "ada", "email": "ADA@example.com"}, "application/json").json()
    path = f"/api/v1/users/{added['id']}/identities/"
    assert "gives no access" in sign_on("other", email="ada@example.com", preferred_username="ada")
    assert sign_on("a1", **ADA) == "ada"
    assert "gives no access" in sign_on("a2", **ADA)
    assert api.get(path).json()["results"][0]["subject"] == "a1"

    taken = api.post("/api/v1/users/", {"name": "twin", "email": "ada@example.com"}, "application/json")
    assert "is linked to ada" in taken.text and not User.objects.filter(username="twin").exists()
    assert api.post(path, {"email": "ada"}, "application/json").status_code == 400
    assert api.post(path, {"subject": "a2"}, "application/json").status_code == 201
    assert sign_on("a2") == "ada" and "gives no access" in sign_on("a1")
    assert api.delete(path).status_code == 204
    assert "gives no access" in sign_on("a2")


def test_a_deactivated_user_stays_out_and_a_user_can_be_deleted(sign_on, configure):
    configure(DOMAINS="example.com")
    sign_on("a1", **ADA)
    User.objects.update(is_active=False)
    assert "deactivated" in sign_on("a1", **ADA)
    User.objects.get().delete()
    User.objects.filter(pk=add_user("ada", "viewer").pk).update(is_active=False)
    assert "Ask an admin" in sign_on("a1", **ADA)


def test_the_flow_has_pkce_and_a_state_that_works_once_in_one_browser(issuer, configure, client, monkeypatch):
    configure(DOMAINS="example.com")
    issuer.knows("a1", **ADA)
    address = client.get("/sign-on/?scope=admin&auth_params=prompt%3Dnone&process=connect").url
    asked, back = query_of(address), issuer.authorize(address, sub="a1")
    assert sorted(asked["scope"].split()) == ["email", "openid", "profile"] and "prompt" not in asked
    assert Client().get(back).status_code == 400

    bodies, send = [], requests.Session.send
    monkeypatch.setattr(requests.Session, "send", lambda *given, **k: bodies.append(given[1].body) or send(*given, **k))
    assert client.get(back).url == "/"
    [verifier] = [dict(parse_qsl(body))["code_verifier"] for body in bodies if body]
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    assert (asked["code_challenge_method"], asked["code_challenge"]) == ("S256", challenge)
    assert "has been used" in client.get(back).text


def test_a_code_from_another_sign_in_is_refused(issuer, configure, client):
    configure(DOMAINS="example.com")
    issuer.knows("a1", **ADA)
    code = query_of(issuer.authorize(Client().get("/sign-on/").url, sub="a1"))["code"]
    response = client.get("/sign-on/callback/", {"code": code, "state": query_of(client.get("/sign-on/").url)["state"]})
    assert "cannot be used" in response.text and not User.objects.exists()


def test_next_cannot_leave_the_site(issuer, configure):
    configure(DOMAINS="example.com")
    issuer.knows("a1", **ADA)
    for path in ("/suites/?q=a", "https://example.net/", "//example.net", "/\\example.net", "/\t/example.net", "runs"):
        client = Client()
        back = issuer.authorize(client.get("/sign-on/", {"next": path}).url, sub="a1")
        assert client.get(back).url == (path if path == "/suites/?q=a" else "/")


def test_failures_are_explained_and_the_secret_is_never_logged_or_stored(issuer, configure, sign_on, client, caplog):
    caplog.set_level(logging.DEBUG)
    denied = client.get(issuer.authorize(client.get("/sign-on/").url, action="deny"))
    assert "You were not signed in" in denied.text
    configure(CLIENT_SECRET="a-wrong-client-secret")
    page = sign_on("a1", **ADA)
    assert "(invalid_client)" in page
    ours = [each.getMessage() for each in caplog.records if not each.name.startswith(("authlib", "oidc_provider"))]
    assert "a-wrong-client-secret" not in repr([page, ours, [each.get_decoded() for each in Session.objects.all()]])
    configure(ISSUER=issuer.url + "/absent")
    assert "Acme ID could not be reached" in client.get("/sign-on/").text


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"CLIENT_SECRET": ""}, "also needs EVALHUB_OIDC_CLIENT_SECRET"),
        ({"ISSUER": "http://id.example.com"}, "should be like https://"),
        ({"ROLE": "admin"}, "viewer, researcher or curator"),
        ({"DOMAINS": "*"}, "whole domains"),
    ],
)
def test_unsafe_or_partial_settings_are_refused(configure, variables, message):
    with pytest.raises(InputError, match=message):
        configure(**variables)
