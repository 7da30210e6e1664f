"""Every route answers an outsider exactly as it would if the private project did not exist."""

import re
from collections import Counter
from copy import deepcopy

from django.db import connection, transaction
from django.http import QueryDict
from django.test import Client

from evalhub.accounts.scope import DEFAULT_ID
from evalhub.accounts.services import create_token
from evalhub.operations.base import declared
from frontend import scoping
from runs.results import cache
from tests.support import two_projects
from tests.support.routes import body_of, on_one_database
from tests.support.traces import chat_span, otlp, span
from tests.support.two_projects import PRIVATE, Asked, named_routes, path_of, requests_of, user_named

VARYING = re.compile(
    r'\b[A-Za-z0-9]{64}\b(?=")|evh_[\w-]+|\d{4}-\d\d-\d\d[T ][\d:.+]+|just now|\d+\sminutes? ago'
    r'|"(latency_s|bytes|free_bytes)":[\d.e-]+'
)
"""CSRF tokens, new API tokens, times, and the database's own speed and size."""
SAME_FOR_ALL = ("/api/v1/schema/", "/api/v1/docs/", "/admin/jsi18n/")
"""They are slow, and read no table."""


def answer(client, asked, check=lambda: None):
    """A response's status, address and text. What the request changed is checked, and then undone."""
    cookies, statements = deepcopy(client.cookies), []

    def record(execute, sql, *arguments):
        statements.append(sql)
        return execute(sql, *arguments)

    with transaction.atomic():
        with connection.execute_wrapper(record):
            response = asked.send(client)
            text = body_of(response)
        if any(sql.startswith(("INSERT", "UPDATE", "DELETE")) for sql in statements):
            check()
        transaction.set_rollback(True)
    client.cookies = cookies
    if asked.path == "/status/":
        text = re.sub(r"(&lt;)?[\d.,]+\s(ms|s|[kKMG]i?B)\b", "", text)
    return response.status_code, response.get("Location"), VARYING.sub("", text)


def parameters_read(client, asked, monkeypatch):
    """A page's answer, and the names that it looks for in its query or its form."""
    names = set()
    with monkeypatch.context() as patch:
        patch.setattr(scoping, "FIELDS", {})
        for method in ("__getitem__", "__contains__", "getlist"):

            def spy(self, name, *more, original=getattr(QueryDict, method)):  # noqa: B008
                names.add(name)
                return original(self, name, *more)

            patch.setattr(QueryDict, method, spy)
        return answer(client, asked), names


def page_requests(route, shared, private, member, seen, monkeypatch):
    """A page's requests. `seen` gets the status of its private address for a member."""
    own_path, private_path = path_of(route, shared), path_of(route, private)
    assert private_path, f"Give tests/support/two_projects.py a value for each parameter of {route}"
    got = None
    for method in ("GET", "POST"):

        def asked(path, fields, method=method):
            return Asked(method, path, fields, fields if method == "POST" else None)

        given, read = parameters_read(member, asked(private_path, {}), monkeypatch)
        if given[0] == 405 or (given[0] == 200 and given == got):  # it takes a POST for a GET
            continue
        if method == "GET":
            got, seen[private_path] = given, given[0]
        yield asked(private_path, {})
        names = sorted(read & private.keys() - {"project"} - set(re.findall(r"\{(\w+)_id\}", route)))
        usual = {name: shared[name] for name in names if name in ("run", "base", "candidate", "suite")}
        if own_path and method == "GET":
            yield asked(own_path, usual | ({"project": PRIVATE} if own_path == private_path else {}))
        yield from (asked(own_path, usual | {name: private[name]}) for name in names if own_path)


def signed_in(name):
    client = Client()
    client.force_login(user_named(name))
    return client


def with_token(name, project=None):
    return Client(headers={"Authorization": f"Bearer {create_token(user_named(name), 'walk', project=project)}"})


@on_one_database
def test_no_route_shows_or_changes_anything_of_a_private_project(model, monkeypatch, django_db_reset_sequences):
    shared, private = two_projects.build(model)
    member, outsider = signed_in("member"), signed_in("curator")
    own_token, limited = with_token("curator"), with_token("admin", DEFAULT_ID)
    routes = dict(reversed(list(named_routes())))  # of two views at one address, the first answers
    operations = [asked for kind in declared() for asked in requests_of(kind, shared, private)]
    spans = otlp(span("root"), chat_span("call", "root"), service="live")  # the private project has this very trace
    others = [route for route, view in routes.items() if hasattr(view, "cls") and not hasattr(view.cls, "operations")]
    assert set(others) - set(SAME_FOR_ALL) == {"/v1/traces", "/v1/logs"}
    traces = [
        Asked("POST", path, query, spans, False)
        for path in others
        if path.startswith("/v1/")
        for query in ({}, {"project": PRIVATE})
    ]
    operations += traces
    pages = [route for route, view in routes.items() if not hasattr(view, "cls") and route not in SAME_FOR_ALL]
    seen = {}
    cases = [
        (outsider, each) for route in pages for each in page_requests(route, shared, private, member, seen, monkeypatch)
    ]
    cases += [(own_token, asked) for asked in operations]
    # Both tokens have the same scope, so the second names the private project only in the main ways.
    main = ("project", "run", "runs", "rollout", "grading")
    briefly = [asked for kind in declared() for asked in requests_of(kind, shared, private, main)]
    cases += [(limited, asked) for asked in briefly + traces if not re.search(r"/\d{1,4}/", asked.path)]
    assert len(declared()) > 120 and len(pages) > 130

    # The control comes first, so that whatever a member's requests leave in this process is there for the outsiders'.
    reads = [asked for asked in operations if asked.method == "GET" and re.search(r"/\d{5}/", asked.path)]
    seen |= {asked.path: answer(member, asked)[0] for asked in reads}
    seen = {path: status for path, status in seen.items() if re.search(r"/\d{5}/|/\w{64}/", path)}
    assert Counter(seen.values())[200] > 0.7 * len(seen), {path: s for path, s in seen.items() if s != 200}
    assert "judged" in answer(member, Asked("GET", "/api/v1/search/", {"q": "café"}))[2]

    tables = two_projects.tables()
    before, changed = two_projects.private_rows(tables), []

    def check(asked):
        return lambda: changed.append(asked) if two_projects.private_rows(tables) != before else None

    beside_it = [answer(client, asked, check(asked)) for client, asked in cases]
    with transaction.atomic():
        two_projects.remove_private_rows(tables)
        cache._results.clear()
        without_it = [answer(client, asked) for client, asked in cases]
        transaction.set_rollback(True)
    answers = list(zip(cases, beside_it, without_it, strict=True))
    problems = [f"{asked} changed the private project" for asked in changed]
    problems += [f"{asked} failed" for (_, asked), given, _ in answers if given[0] >= 500]
    problems += [f"{asked}: {difference(given, usual)}" for (_, asked), given, usual in answers if given != usual]
    # A request that is refused for its form reaches no table, and so would show nothing.
    reached = {route_of(asked) for (_, asked), given, _ in answers if given[0] != 400}
    problems += [f"{each} was always invalid" for each in set(map(route_of, operations)) - reached]
    assert not problems, "\n".join(dict.fromkeys(problems))


def route_of(asked):
    return asked.method, re.sub(r"\d+", "", asked.path)


def difference(given, usual):
    at = next((n for n, (one, other) in enumerate(zip(given[2], usual[2], strict=False)) if one != other), 0)
    return [(*each[:2], each[2][max(at - 60, 0) : at + 100]) for each in (given, usual)]
