"""What a report holds, and what it must not."""

import re
from base64 import b64decode
from html.parser import HTMLParser

import pytest

from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message
from evalhub.engine.formats.traces.conversation import Conversation
from frontend.reports import report as making
from frontend.reports import rollouts as showing
from runs.db.columns import event_values
from runs.execution.writer import add_events
from runs.models import Event, Rollout, Run
from tests.support.browser import MARKUP
from tests.support.coding import GUARD, coding_events
from tests.support.page_text import texts_in
from tests.support.pictures import RED, picture, seen
from tests.support.runs import imported, start
from tests.support.traces import saved, scored_rows

HOSTILE = f'</style></title></pre></svg>" onload="alert(5)" {MARKUP}'


@pytest.fixture
def run_of(tmp_path):
    def make(scores, about="Task", name="", labels=(), **fields):
        rows = [
            row | {"input": f"{about} {n}", "id": f"{about}{n}"} for n, row in enumerate(scored_rows(scores, **fields))
        ]
        return imported(saved(tmp_path, rows, f"{about[:4].strip('</')}.jsonl"), name=name, labels=dict(labels))["id"]

    return make


def with_events(run, events):
    rollout = Rollout.objects.filter(run=run).earliest("id")
    Event.objects.filter(rollout=rollout).delete()
    add_events((rollout.pk, event_values(event)) for event in events)
    return run


def said(*parts):
    (talk := Conversation("scripted")).tell(Message("user", parts=list(parts)))
    return talk.events


def report(api, *runs, **query):
    response = api.get("/api/v1/reports/export/", {"run": runs, **query})
    return response.getvalue().decode() if response.status_code == 200 else response.json()["error"]["message"]


def shown(html):
    """The run and the row of each rollout in a report."""
    rollouts = Rollout.objects.in_bulk(ids := list(map(int, re.findall(r'<article id="rollout-(\d+)"', html))))
    return [(rollouts[id_].run_id, rollouts[id_].row.name) for id_ in ids]


def tags_in(html):
    parser, found = HTMLParser(), []
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_a_report_is_a_download_with_scores_differences_and_charts_to_scale(api, signed_in_as, run_of):
    base, candidate = run_of([1] * 10, name="old", cost_usd=0.5), run_of([0] * 6 + [1] * 4, name="new", cost_usd=0.25)
    for client, path in ((api, "/api/v1/reports/export/"), (signed_in_as("viewer"), "/report/export/")):
        response = client.get(path, {"run": [candidate, base], "title": 'Week 3: "final"'})
        assert response["Content-Disposition"] == 'attachment; filename="week-3-final.html"'
    html = response.getvalue().decode()
    assert re.search(rf"Made on \d{{4}}-\d\d-\d\d \d\d:\d\d UTC by EvalHub \S+ from runs {base}, {candidate} of", html)
    for text in (
        "<strong>40.0%</strong>",
        "$5.00",
        "<strong>-60.0 points</strong>",
        "p = 0.0312",
        "Score against cost",
    ):
        assert text in html
    scores = re.search(r"<svg.*?</svg>", html, re.DOTALL)[0]
    ticks = {text: float(x) for x, text in re.findall(r'<text x="([\d.]+)"[^>]*>(\d+%)<', scores)}
    assert list(map(float, re.findall(r'cx="([\d.]+)"', scores))) == [ticks["100%"], ticks["40%"]]
    assert "<strong>+60.0 points</strong>" in report(api, base, candidate, baseline=candidate)


def test_rollouts_are_flips_and_failures_unless_they_are_named_or_filtered(api, run_of):
    base, candidate = run_of([1, 0, 1, 0]), run_of([0, 1, 1, 0])
    assert shown(report(api, base, candidate)) == [
        *((run, row) for row in ("Task0", "Task1") for run in (base, candidate)),
        (candidate, "Task3"),
        (base, "Task3"),
    ]
    passed = Rollout.objects.get(run=base, row__name="Task2").pk
    assert shown(report(api, base, candidate, rollouts=passed)) == [(base, "Task2")]
    assert shown(report(api, base, candidate, outcome="passed", examples=2)) == [(candidate, "Task1"), (base, "Task0")]
    assert shown(report(api, base, candidate, examples=0)) == []
    assert "No rollout passes the filter" in report(api, base, tag="absent")
    assert f"Rollout {passed} is of run {base}, which is not in the report" in report(api, candidate, rollouts=passed)


def test_requests_past_the_limits_are_refused_with_the_way_out(api, pages, run_of, monkeypatch):
    run = run_of([0])
    assert "at most 500 runs, and these are 501" in report(api, *range(1, 502))
    assert "at most 50 rollouts" in report(api, run, rollouts=range(1, 52))
    assert "is not one of the report's runs" in report(api, run, baseline=run + 1)
    assert "tick the runs" in pages.get("/report/export/").text
    monkeypatch.setattr(making, "MAX_BYTES", 1000)
    assert "Choose fewer runs or rollouts" in report(api, run)


def test_a_coding_rollout_has_its_terminal_tests_and_diff_unfolded(api, run_of):
    html = report(api, with_events(run_of([0]), coding_events()))
    assert texts_in(html, "typed") == ["pytest -q", "seq 100", "sleep 999"]
    assert "+    return sum(prices) * (1 + tax)" in "".join(texts_in(html, "hunks"))
    assert [text in html for text in ("assert 10 == 12", GUARD, "<kbd>r</kbd>")] == [True, True, False]
    assert {"open" in attributes for tag, attributes in tags_in(html) if tag == "details"} == {True}


def test_hostile_text_stays_text_and_nothing_leads_out_of_the_file(api, run_of):
    fields = {"about": HOSTILE, "name": HOSTILE[:150], "tags": [HOSTILE[:90]], "model": HOSTILE, "cost_usd": 1}
    runs = [with_events(run_of(scores, **fields), coding_events(HOSTILE)) for scores in ([1, 0], [0, 0])]
    html = report(api, *runs, title=HOSTILE)
    tags = tags_in(html)
    assert not {tag for tag, _ in tags} & {"script", "img", "link", "iframe", "form", "object", "base"}
    attributes = [pair for _, each in tags for pair in each.items()]
    assert [pair for pair in attributes if pair[0].startswith(("on", "hx-", "src"))] == []
    assert {value[0] for name, value in attributes if name == "href"} == {"#"}
    assert f"pytest -q {HOSTILE}" in texts_in(html, "typed")
    assert tags[3] == ("meta", {"http-equiv": "Content-Security-Policy", "content": making.POLICY})
    assert "url(" not in html


SECRETS = {
    "export OPENAI_API_KEY=sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8tUv": "export OPENAI_API_KEY=[hidden]",
    "\x1b[31msk-\x1b[0mproj-Zb3dEf6hIj9kLm2nOp5qRs8tUv": "[hidden]",
    "Authorization: Bearer abc123def456ghi789": "Authorization: [hidden]",
    '{"password": "tr0ub4dor33"}': '{"password": "[hidden]"}',
    "the value was only-in-the-environment.": "the value was [hidden].",
    "-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n-----END": "[hidden]-----END",
    "postgres://me:pw@db:5432/x": "postgres://[private address]/x",
    "GET http://gpu7.internal:8000/v1 failed": "GET http://[private address]/v1 failed",
    "ssh 10.20.30.40, or [fd12:3456::1]": "ssh [private address], or [[private address]]",
    "cut at sk-proj-Ab3…, only-in-the-en… or …168.7.2/ but not in ordinary…": "cut at …, … or … but not in ordinary…",
    "llm.example.com is down": "[address 1] is down",
    "See https://docs.python.org/3/ on threading.local, 8.8.8.8, 127.0.0.1 and max_tokens=10000000": None,
}


def test_keys_and_private_addresses_are_hidden_wherever_they_stand(api, stored, run_of, monkeypatch):
    monkeypatch.setenv("OUR_GATEWAY", "only-in-the-environment")
    runs = [start(1, system=f"Ask http://192.168.7.{n}/ first.") for n in (1, 2)]
    for run, host in zip(runs, ("llm.example.com", "a-very-long-name-for-a-host.example.com:8443"), strict=True):
        spec = {"base_url": f"https://{host}/v1", "api_key_env": "OUR_GATEWAY", "stored_model": ""}
        Run.objects.filter(pk=run.pk).update(model_spec=run.model_spec | spec, name=f"On {host}")
    told = with_events(run_of([0]), said("\n\n".join(SECRETS)))
    html = report(api, *(run.pk for run in runs), told)
    assert "\n\n".join(safe or text for text, safe in SECRETS.items()) in texts_in(html, "raw")
    assert not re.search(r"example\.|very-long|192\.168|OUR_GATEWAY", html)
    assert {"[address 1]", "[address 2]"} <= set(texts_in(html, "raw"))


def test_images_are_inline_and_shrunk_until_their_room_is_full(api, run_of, monkeypatch):
    run = with_events(run_of([0]), said("Look:", Image.of(picture(size=(1600, 400))), "and", Image.of(RED)))
    sources = [attributes["src"] for tag, attributes in tags_in(report(api, run)) if tag == "img"]
    assert [seen(b64decode(each.removeprefix("data:image/webp;base64,"))).size for each in sources] == [
        (800, 200),
        (8, 6),
    ]
    monkeypatch.setattr(showing, "IMAGE_BYTES", len(sources[0]))
    assert ((html := report(api, run)).count("<img"), html.count("An image is left out")) == (1, 1)


def test_a_long_rollout_keeps_both_its_ends_within_its_room(api, run_of, monkeypatch):
    talk = Conversation("scripted")
    for n in range(40):
        talk.tell(Message("user", f"start{n} {'word ' * 1000}end{n}"))
    run = with_events(run_of([0]), talk.events)
    assert "left out" not in report(api, run)
    monkeypatch.setattr(making, "ROLLOUT_BYTES", 30_000)
    monkeypatch.setattr(showing, "MAX_STEPS", 60)
    html = re.search(r"<article.*</article>", report(api, run), re.DOTALL)[0]
    assert len(html.encode()) <= 30_000
    assert [text in html for text in ("start0 ", "end39", "characters are left out", "steps left out")] == [True] * 4


def test_runs_on_several_suites_get_the_table_and_the_trend_and_are_compared_within_each(api, run_of):
    steps = {"Sums": ([1] * 10, [0] * 10), "Maps": ([1, 0], [1, 1])}
    runs = [
        run_of(scores, about, labels={"step": step}, model=f"m-{step}")
        for about, both in steps.items()
        for step, scores in zip((100, 200), both, strict=True)
    ]
    html = report(api, *runs, by="step")
    table = re.search('<table class="standings.*?</table>', html, re.DOTALL)[0]
    assert sorted(re.findall(r"[\d.]+%", re.sub("<[^>]*>", " ", table))) == ["0.0%", "100.0%", "100.0%", "50.0%"]
    [drop] = texts_in(html, "drops")
    assert "Sums (imported) dropped at step 200: down 100.0 points" in drop
    assert re.findall(r"Paired differences from run (\d+)", html) == [str(runs[0]), str(runs[2])]
    assert {attributes["href"][0] for _, attributes in tags_in(html) if "href" in attributes} == {"#"}
    assert 'class="standings"' not in report(api, *runs[:2])
    assert 'has the label "epoch". Choose from: date, step.' in report(api, *runs, by="epoch")
