"""Scores against a label or the date: their order, their families and their drops."""

import pytest

from benchmarks.checkpoints import sums_suite
from evalhub.accounts.models import Project
from evalhub.engine.core.errors import InputError
from runs.models import Run
from tests.support.overview import lines, scored, started, table, trend


@pytest.fixture
def sums():
    return sums_suite("sums", 2)


def test_points_are_in_the_order_of_their_numbers_and_a_repeat_replaces_its_run(api, sums):
    runs = {step: scored(sums, labels={"step": step}) for step in ("10k", "900", "step-2000", "1e3")}
    again = scored(sums, 2, labels={"step": "900"})
    started(sums, labels={"step": "20k"})
    scored(sums)
    found = api.get("/api/v1/trend/?by=step").json()
    [series] = found["series"]
    assert series["suite"] == "sums"
    assert [(point["x"], point["run"], point["score"]["mean"]) for point in series["points"]] == [
        ("900", again, 1),
        *((step, runs[step], 0.5) for step in ("1e3", "step-2000", "10k")),
    ]
    assert found["warnings"] == ['Left out for want of the label "step": 1 run.']
    with pytest.raises(InputError, match=r'the label "stpe"\. Choose from: date, step'):
        trend("stpe")


def test_checkpoints_with_names_addresses_and_job_numbers_of_their_own_are_one_line(sums):
    runs = [
        scored(sums, 1, name, {"step": n, "job": 70 - n, "host": n % 2}, base_url=f"https://h{n % 2}.invalid/v1")
        for n, name in enumerate(("ab12", "9f3c", "77de", "final", "best", "e0"))
    ]
    runs[2] = scored(sums, 1, "77de", {"step": 2, "job": 99, "host": 1}, base_url="https://h0.invalid/v1")
    assert lines("step") == {("sums", ""): runs}
    assert trend("step").warnings == []
    scored(sums, 1, "other", {"step": 3})
    assert "Not shown: 1 run whose step" in trend("step").warnings[0]


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        ({"labels": {"arm": "x"}}, {"labels": {"arm": "y"}}, ["arm=x", "arm=y"]),
        ({"model": "7b-0{}"}, {"model": "70b-0{}"}, ["7b-*", "70b-*"]),
        ({"reasoning_effort": "low"}, {}, ["effort low", "the others"]),
        ({}, {"base_url": "https://b.invalid"}, ["at example.invalid/v1", "at b.invalid"]),
    ],
)
def test_runs_that_share_steps_are_a_line_for_each_family(sums, one, other, names):
    def line(model="a", labels=(), **fields):
        return [scored(sums, 1, model.format(step), {"step": step, **dict(labels)}, **fields) for step in (100, 200)]

    runs = [line(**one), line(**other)]
    assert lines("step") == {("sums", name): own for name, own in zip(names, runs, strict=True)}


@pytest.mark.parametrize("name", ["llama-3-8b", "epoch{}-llama-3-8b"])
def test_a_number_that_a_name_shares_with_one_step_by_chance_does_not_break_the_line(sums, name):
    runs = [scored(sums, 1, name.format(epoch), {"epoch": epoch}) for epoch in range(1, 5)]
    assert lines("epoch") == lines("date") == {("sums", ""): runs}
    assert [cell.run for cell in table().cells] == runs[::-1]


def test_two_projects_checkpoints_of_one_name_share_no_line_and_no_cell(sums):
    ours, theirs = ([scored(sums, 1, labels={"step": step}) for step in steps] for steps in ((1, 3, 5), (2, 4, 5)))
    Run.objects.filter(pk__in=theirs).update(project=Project.objects.create(name="other"))
    assert lines("step") == {("sums", "project default"): ours, ("sums", "project other"): theirs}
    assert sorted(cell.run for cell in table().cells) == ours + theirs
    assert lines("step", project="other") == {("sums", ""): theirs}


def test_two_models_are_never_joined_although_they_share_no_x(sums):
    runs = [scored(sums, 1, "ab"[step % 2], {"step": step}) for step in range(4)]
    assert lines("step") == lines("date") == {("sums", "a"): runs[::2], ("sums", "b"): runs[1::2]}


def test_by_date_checkpoints_stay_one_line_among_runs_with_no_label(sums):
    runs = [scored(sums, 1, model, {"step": n} if n % 2 else {}) for n, model in enumerate("baaaca")]
    assert lines("date") == {("sums", "a"): [*runs[1:4], runs[5]], ("sums", "b"): runs[:1], ("sums", "c"): [runs[4]]}


def test_by_date_a_run_stands_at_the_time_that_it_was_made(sums):
    runs = [scored(sums, 1, f"ckpt-{step}", {"step": step}) for step in (10, 20, 30)]
    Run.objects.filter(pk=runs[2]).update(created_at="2020-05-01T12:00Z")
    [series] = trend("date").series
    assert [point.run for point in series.points] == [runs[2], *runs[:2]]
    assert series.points[0].x == "2020-05-01T12:00:00+00:00"


def test_a_drop_and_a_slow_decline_are_marked_and_lead_to_compare(api, pages):
    falls, slides = sums_suite("falls", 40), sums_suite("slides", 40)
    fell = [scored(falls, right, labels={"step": n}) for n, right in enumerate((30, 27, 31, 15, 16))]
    slid = [scored(slides, right, labels={"step": n}) for n, right in enumerate((30, 32, 27, 22, 17))]
    found = trend("step")
    # Sixteen scenarios flip in one of 8 steps, and fifteen between two of 12 distant points.
    assert [
        (drop.base, point.run, drop.gradual, drop.difference, drop.adjusted_p_value) for _, point, drop in found.drops
    ] == [
        (fell[2], fell[3], False, -0.4, pytest.approx(8 * 2 / 2**16)),
        (slid[1], slid[4], True, -0.375, pytest.approx(12 * 2 / 2**15)),
    ]
    page = pages.get("/overview/").text
    assert page.count(f'href="/compare/?base={fell[2]}&amp;candidate={fell[3]}#flipped"') == 2
    assert all(page.count(f'href="/runs/{run}/"') == 2 for run in fell + slid)  # its cell, and its point
    markdown = b"".join(api.get("/api/v1/trend/?by=step&format=markdown").streaming_content).decode()
    assert "down 40.0 points from 2 (p = 0.000244)" in markdown
    limited = trend("step", limit=3)
    assert ([point.run for point in limited.series[0].points], limited.hidden_points) == (slid[2:], 7)


def test_overview_is_the_home_page_once_two_runs_have_scores(pages, sums):
    assert "No graded runs yet" in pages.get("/overview/").text
    scored(sums)
    assert pages.get("/").url == "/runs/"
    assert "No suite has two points" in pages.get("/overview/").text
    scored(sums, [3, -2])  # on a scale of its own
    assert pages.get("/").url == "/overview/"
    assert "<figure" in pages.get("/overview/").text
    assert "No graded run passes this filter" in pages.get("/overview/?labels=a=b").text
    assert pages.get("/overview/?labels=a").status_code == 400
