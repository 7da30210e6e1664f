import json
import logging

from django.conf import settings

from evalhub.engine.formats.dataset import datasets
from evalhub.engine.formats.exporter import exporters
from evalhub.engine.formats.traces.zstd import decompress
from runs.admin.backup import Backup
from runs.models import Endpoint, Rollout
from tests.support.routes import body_of, every_route, on_one_database
from tests.support.runs import finished, rubric_of, summary_of
from tests.support.scripted import Raw, error, sums, verdict

KEY = "sk-planted0123456789abcdefghij"
ECHOES = (
    lambda key: error(400, f"Bad request for {key}", code=key),
    lambda key: error(400, "x" * 480 + key),  # where a message is cut
    lambda key: Raw(f"<html>Authorization: {key}</html>", 502),
    lambda key: Raw({"error": {"message": key, "type": "invalid_request_error"}}),
    lambda key: Raw({"headers": {"authorization": key}}),
)


@on_one_database
def test_a_key_that_providers_echo_is_in_no_row_log_page_error_or_export(
    stored, model, judge, pages, monkeypatch, caplog, django_db_reset_sequences
):
    monkeypatch.setenv("PLANTED_KEY", KEY)
    Endpoint.objects.update(api_key_env="PLANTED_KEY")
    caplog.set_level(logging.DEBUG)
    rows = sums(len(ECHOES) + 2)
    echoes = {row["input"]: echo for row, echo in zip(rows, ECHOES, strict=False)}
    model.script = lambda call: echoes.get(call.prompt, lambda key: f"101, {key}")(call.headers["authorization"])
    judge.replies(verdict("met"), ECHOES[0](KEY))
    failing = finished(rows, rubric=rubric_of(right=1).rubric.name, judge="judge", cache=True, max_retries=1)
    model.replies(error(401, f"Incorrect API key provided: {KEY}"))
    refused = finished(1)
    assert {call.headers["authorization"] for call in model.calls + judge.calls} == {f"Bearer {KEY}"}
    assert (summary_of(failing)["errors"], summary_of(failing)["grading_errors"], refused.status) == (5, 1, "paused")

    paths = {route.replace("{}", "1") for route, _ in every_route() if not route.startswith("/admin/")}
    paths |= {"/runs/2/", "/admin/runs/endpoint/", f"/admin/runs/endpoint/{failing.endpoint_id}/change/"}
    paths |= {rollout.get_absolute_url() for rollout in Rollout.objects.all()}
    paths |= {
        f"/runs/{run}/export/?format={name}"
        for run in (1, 2)
        for name in (*exporters.names(), *datasets.names(), "bundle")
    }
    seen = {path: body_of(pages.get(path)) for path in paths - {"/api/v1/schema/"}}
    seen |= {"rows": decompress(b"".join(Backup().pieces())).decode(), "log": caplog.text}
    seen |= {str(path): path.read_bytes().decode("latin-1") for path in settings.HOME.rglob("*") if path.is_file()}
    assert [place for place, text in seen.items() if "planted0" in text] == []
    assert all("[key]" in seen[place] for place in ("rows", "/runs/2/", "/runs/1/export/?format=bundle"))
    assert json.loads(seen["/api/v1/models/"])["results"][0]["api_key_env"] == "PLANTED_KEY"
