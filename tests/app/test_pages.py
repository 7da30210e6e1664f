import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalhub import display
from evalhub.engine.core.text import dumps
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source
from evalhub.environment import package_folder
from frontend.templatetags.display import markdown
from runs.jobs import stages
from runs.models import Event, Run, Suite
from runs.suites.storing import store_suite
from tests.support.runs import finished, rubric_of, start, suite_of, summary_of, work

pytestmark = pytest.mark.usefixtures("stored")


def queries_for(pages, url):
    pages.get(url)
    with CaptureQueriesContext(connection) as captured:
        assert pages.get(url).status_code == 200
    return [query["sql"] for query in captured]


def test_one_file_is_one_suite_by_every_door(pages, api):
    data = "Title\r\nID;Question;Answer\r\n007;Café?;1\r\n".encode("cp1252")
    from_disk = store_suite(read_suite(Source("a.csv", data)))
    assert pages.get("/admin/runs/suite/add/").url == "/suites/new/"
    assert pages.post("/suites/new/", {"file": SimpleUploadedFile("a.csv", data)}).url == from_disk.get_absolute_url()
    assert api.post("/api/v1/suites/", {"file": SimpleUploadedFile("a.csv", data)}).json()["id"] == from_disk.pk
    assert Suite.objects.count() == 1


def test_the_form_estimates_and_then_starts_a_run_for_each_model(pages):
    form = {"suite": suite_of([{"input": "x" * 40, "target": "1"}]).pk, "models": ["agent", "judge"], "samples": 2}
    assert "about $0.20" in pages.post("/runs/new/estimate/", form | {"max_tokens": 90}).text
    assert not Run.objects.exists()
    assert pages.post("/runs/new/", form).url.startswith("/compare/?run=")
    assert sorted(Run.objects.values_list("model", "size")) == [
        ("openai-compatible/agent", 2),
        ("openai-compatible/judge", 2),
    ]


def test_one_bad_model_starts_no_run_and_the_form_keeps_its_values(pages):
    form = {"suite": suite_of(1).pk, "models": ["agent"], "other_models": "nonsense", "system": "Keep me"}
    page = pages.post("/runs/new/", form).text
    assert "no stored model" in page
    assert "Keep me" in page
    assert not Run.objects.exists()


def test_a_paused_run_says_why_and_resumes_from_its_page(pages):
    run = finished(3, budget=0.1)
    assert "The budget of $0.1 is spent" in pages.get(run.get_absolute_url()).text
    pages.post(f"/runs/{run.pk}/resume/", {"budget": "5", "grading": run.grading_id})
    work()
    assert summary_of(run)["status"] == "completed"


def test_every_page_renders_for_a_run_that_has_not_begun(pages):
    run = start(2)
    rubric_of(right=1)
    paths = ["/runs/", "/suites/", "/rubrics/", "/account/", "/api/v1/docs/", f"/runs/{run.pk}/grade/"]
    paths += [each.get_absolute_url() for each in (run, run.suite, run.rollouts.first())]
    paths += [f"/admin/{name}/" for name in ("runs/endpoint/add", "accounts/user/add", "accounts/token", "runs/suite")]
    assert {path: pages.get(path).status_code for path in paths} == dict.fromkeys(paths, 200)


def test_lists_load_no_bodies_and_their_queries_do_not_grow_with_rows(pages):
    small, large = finished(2), finished(40)
    few, many = (queries_for(pages, run.get_absolute_url()) for run in (small, large))
    assert len(few) == len(many)
    assert not any('"body"' in sql for sql in many + queries_for(pages, "/runs/"))
    before = len(queries_for(pages, "/runs/"))
    finished(3)
    assert len(queries_for(pages, "/runs/")) == before


def test_no_pages_queries_grow_with_its_rows(pages, api):
    def counts(size):
        runs = [finished(size, samples=2) for _ in range(size)]
        rollout = runs[0].rollouts.earliest("id")
        for _ in range(size):
            api.post("/api/v1/notes/", {"rollout": rollout.pk, "event": 1, "text": "x"}, "application/json")
        urls = ["/search/?q=what", "/suites/", f"/runs/{runs[0].pk}/breakdown/", rollout.get_absolute_url()]
        urls += [runs[0].suite.get_absolute_url(), "/compare/?" + "&".join(f"run={run.pk}" for run in runs)]
        return [len(queries_for(pages, url)) for url in urls]

    assert counts(2) == counts(5)


def test_a_long_rollout_is_paged_and_its_blob_is_folded(pages):
    rollout = finished(1).rollouts.get()
    bodies = [
        dumps({"id": "c", "arguments": "{}", "result": "y" * (5_000_000 if n == 3 else 5)}) for n in range(3, 5001)
    ]
    Event.objects.bulk_create(
        Event(rollout=rollout, seq=seq, kind="tool_call", actor="tools", is_error=False, size=len(body), body=body)
        for seq, body in enumerate(bodies, 3)
    )
    page = pages.get(f"{rollout.get_absolute_url()}?event=3").text
    assert (page.count("data-seq="), len(page) < 200_000) == (50, True)
    assert "Load all 5,000,0" in page
    assert 'data-seq="4321"' in pages.get(f"{rollout.get_absolute_url()}?event=4321").text


def test_markdown_is_rendered_but_markup_and_arithmetic_stay_text():
    html = markdown(r"**Bold** 2*3*4 <script>1</script> ![i](http://h.example/i.png) [j](javascript:go())")
    assert "<strong>Bold</strong> 2*3*4 &lt;script&gt;" in html
    assert "<img" not in html
    assert 'href="javascript' not in html


def test_latex_is_drawn_but_prices_and_what_cannot_be_drawn_stay_text():
    assert all("<mfrac>" in markdown(text) for text in (r"$\frac12$", r"\(\frac{a}{b}\)", "$$\n\\frac12\n$$"))
    for text in ("From $5 to $10.", "echo $HOME/$USER", r"$\frac{$", r"$\def\a{\a}\a$"):
        assert markdown(text) == f"<p>{text}</p>\n"
    assert "<img" not in markdown(r"$\text{<img src=x>}$")


def test_small_figures_are_not_shown_as_zero_and_unknown_ones_are_a_dash():
    assert [display.dollars(value) for value in (None, 0, 0.000012, 1234.5)] == ["–", "$0", "$0.000012", "$1,234.50"]
    assert [display.seconds(value) for value in (0.0002, 0.25, 59.99)] == ["<1 ms", "250 ms", "1 min 0 s"]
    assert [display.percent(value) for value in (0.0001, 0.9999, 1)] == ["<0.1%", ">99.9%", "100.0%"]


def test_the_admin_names_the_runs_that_keep_a_suite_and_deletes_one_that_has_none(pages):
    run, spare = start(3, name="nightly"), suite_of(1)
    text = pages.get(f"/admin/runs/suite/{run.suite_id}/delete/").text
    assert (f"Run {run.pk}: nightly" in text, "Rollout" in text) == (True, False)
    pages.post(f"/admin/runs/suite/{spare.pk}/delete/", {"post": "yes"})
    assert list(Suite.objects.all()) == [run.suite]


def test_a_key_named_items_does_not_break_a_loop_over_its_dict(pages):
    run = finished(2, graders=["exact", "numeric"])
    run.gradings.filter(grader="numeric").update(grader="items")
    stages.results_changed(run)
    page = pages.get(run.get_absolute_url(), {"items": "all"}).text
    assert '<span class="item">items ' in page
    assert '<input type="hidden" name="items" value="all">' in page


def test_no_template_asks_a_dict_for_its_items_by_a_lookup_that_a_key_can_answer():
    templates = list((package_folder("frontend") / "templates").rglob("*.html"))
    assert templates
    assert [each.name for each in templates if re.search(r"\.(items|keys)\b", each.read_text())] == []
