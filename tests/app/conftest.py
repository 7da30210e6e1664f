"""These tests use the services, the worker and the pages in one process, on SQLite or with --postgres."""

import pytest
from django.conf import settings
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.test import Client, TransactionTestCase

from evalhub.accounts.models import Project
from evalhub.accounts.scope import DEFAULT_ID
from evalhub.accounts.services import add_user, create_token
from runs.models import Endpoint
from tests.support.needs import need


@pytest.fixture(scope="session")
def django_db_modify_db_settings(tmp_path_factory):
    if connection.vendor == "sqlite":  # a file, because the worker has a connection of its own
        settings.DATABASES["default"]["TEST"]["NAME"] = str(tmp_path_factory.mktemp("database") / "test.sqlite3")
        settings.DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # no power cut here


def _empty_tables(test_case):
    """Django's own way also makes every permission again, and truncates, which together outlast most tests."""
    with transaction.atomic(), connection.cursor() as cursor:
        for table in connection.introspection.django_table_names(only_existing=True):
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        Project.objects.create(pk=DEFAULT_ID, name="default", is_private=False)
    ContentType.objects.clear_cache()


TransactionTestCase._fixture_teardown = _empty_tables
PBKDF2PasswordHasher.iterations = 1000  # or each password that is set or tried takes a third of a second
settings.WHITENOISE_AUTOREFRESH = True  # finds a static file when it is asked for, or each `Client` would list them all


@pytest.fixture(autouse=True)
def database(request, transactional_db):
    if request.config.getoption("--postgres"):
        need(connection.vendor == "postgresql", "PostgreSQL's initdb")


@pytest.fixture
def stored(model, judge):
    """The scripted models, stored as "agent" and "judge". A call costs ten cents."""
    for name, server in (("agent", model), ("judge", judge)):
        prices = {"price_input": 1000, "price_output": 1000}
        Endpoint.objects.create(name=name, provider="openai-compatible", model=name, base_url=server.url, **prices)


@pytest.fixture
def api_as():
    def make(role):
        token = create_token(add_user(f"api-{role}", role), "tests")
        return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    return make


@pytest.fixture
def api(api_as):
    return api_as("admin")


@pytest.fixture
def signed_in_as():
    def make(role):
        client = Client()
        client.force_login(add_user(role, role))
        return client

    return make


@pytest.fixture
def pages(signed_in_as):
    return signed_in_as("admin")
