import pytest
from django.db.models import F
from django.test import Client

from evalhub.accounts import throttle
from evalhub.accounts.models import FailedSignIn
from evalhub.accounts.services import add_user, create_link_path

PASSWORD = "a long enough phrase"


@pytest.fixture(autouse=True)
def ana(settings, monkeypatch, database):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow on purpose
    monkeypatch.setattr(throttle, "MAX_TRIES_PER_USER", 2)
    monkeypatch.setattr(throttle, "MAX_TRIES_PER_ADDRESS", 3)
    user = add_user("ana", "admin")
    user.set_password(PASSWORD)
    user.save()
    return user


def tried(password, name="ana", client=None, address="10.0.0.1"):
    return (client or Client()).post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address)


def test_wrong_passwords_shut_strangers_out_for_a_while_and_never_the_user(ana):
    own = Client()
    assert [tried(PASSWORD, client=own).status_code for _ in range(3)] == [302] * 3
    assert [tried("wrong", address=f"10.0.0.{n}").status_code for n in range(3)] == [200, 200, 429]
    assert "Try again in 15 minutes" in tried(PASSWORD).text
    assert tried(PASSWORD, client=own).status_code == 302
    assert Client().get(create_link_path(ana)).url == "/"
    FailedSignIn.objects.update(at=F("at") - throttle.WINDOW)
    assert tried(PASSWORD).status_code == 302


def test_one_address_cannot_try_name_after_name_even_from_a_known_browser():
    tried(PASSWORD, client=(own := Client()))
    assert [tried("wrong", f"user{n}", own).status_code for n in range(4)] == [200, 200, 200, 429]
    assert tried(PASSWORD, address="10.0.0.2").status_code == 302
    assert "user" not in str(list(FailedSignIn.objects.values_list()))


def test_no_other_form_checks_a_password_without_a_limit(client):
    client.post("/admin/login/", {"username": "ana", "password": PASSWORD})
    assert client.get("/runs/").status_code == 302
    tried(PASSWORD, client=client)
    change = {"action": "password", "new_password1": "another long phrase", "new_password2": "another long phrase"}
    assert client.post("/admin/password_change/", change | {"old_password": PASSWORD}).url == "/account/"
    answers = [client.post("/account/", change | {"old_password": old}).text for old in ("a", "b", PASSWORD)]
    assert ["too many wrong passwords" in text for text in answers] == [False, False, True]
