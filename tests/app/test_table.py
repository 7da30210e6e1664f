"""The table of models against suites: its rows, columns, cells and ties, and its exports."""

import csv
import json
import shutil
import subprocess

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.checkpoints import sums_suite
from evalhub import table_exports
from evalhub.operations.comparisons import CompareRuns
from runs.dispatch import dispatch
from runs.execution.run_labels import change_labels
from runs.jobs.caller import Caller
from runs.jobs.stages import results_changed
from runs.models import Placement, Run, Score, Standing, Status
from runs.overview import standings
from tests.support.overview import cells, scored, short, started, table, trend
from tests.support.runs import finished, imported, regrade


@pytest.fixture
def sums():
    return sums_suite("sums", 4)


@pytest.fixture
def more():
    return sums_suite("more", 4)


def test_a_cell_is_the_newest_completed_run_and_the_others_say_why_a_cell_is_missing(api, sums, more):
    scored(sums, 1)
    newest, archived, cancelled = scored(sums, [1, 1, 0, None]), scored(sums, 4), started(sums)
    scored(sums, [None] * 4)
    queued, failed, given_up = started(more), started(sums, "b"), started(sums, "c")
    other = scored(more, 3, "b")
    Run.objects.filter(pk=archived).update(archived=True)
    Run.objects.filter(pk__in=[cancelled.pk, given_up.pk]).update(status=Status.CANCELLED)
    Run.objects.filter(pk=failed.pk).update(status=Status.FAILED)

    found = api.get("/api/v1/table/").json()
    assert (list(map(short, found["models"])), found["suites"]) == (["a", "b"], ["more", "sums"])
    assert [(cell["run"], cell["score"]["mean"], cell["errors"], cell["earlier"]) for cell in found["cells"]] == [
        (newest, pytest.approx(2 / 3), 1, 1),
        (other, 0.75, 0, 0),
    ]
    assert found["cells"][0]["score"] == api.get(f"/api/v1/runs/{newest}/").json()["score"]
    assert [(gap["run"], gap["status"]) for gap in found["missing"]] == [(queued.pk, "queued"), (failed.pk, "failed")]
    assert cells(run=[archived]) == {("a", "sums"): archived}
    assert api.get("/api/v1/table/?run=999").status_code == 404


def test_endpoints_efforts_prompts_and_strategies_are_rows_and_samples_are_not(sums):
    scored(sums)
    runs = {
        "a (at example.invalid/v1)": scored(sums, samples=2, seed=3, concurrency=2),
        "a (at other.invalid/v1)": scored(sums, base_url="https://other.invalid/v1"),
        "a (effort high)": scored(sums, reasoning_effort="high"),
        'a (system prompt "Be brief.")': scored(sums, system="Be brief."),
        'a (template "Q: {input}")': scored(sums, template="Q: {input}"),
        "a (majority with 3 attempts)": scored(sums, strategy="majority", attempts=3, grader="answer"),
        "a (temperature 0.5)": scored(sums, temperature=0.5),
    }
    assert cells() == {(name, "sums"): run for name, run in runs.items()}
    for ending in "12":
        scored(sums, system="A long prompt that differs only at its very end: " + ending)
    assert len(set(table().models)) == 9


def test_limits_that_are_set_by_suite_keep_one_row(sums, more):
    runs = scored(sums, max_tokens=100), scored(more, max_tokens=4000)
    assert cells() == {("a", "sums"): runs[0], ("a", "more"): runs[1]}
    assert [cell.settings for cell in table().cells] == [["max tokens 4000"], ["max tokens 100"]]


def test_each_checkpoint_is_a_row_whatever_else_labels_its_runs(sums, more):
    runs = {
        (f"a (step={step})", suite.name): scored(suite, labels={"step": step, "team": "x", "job": f"{step}{suite.pk}"})
        for step in (900, 1000)
        for suite in (sums, more)
    }
    late = scored(sums, labels={"step": 2000, "team": "x"})
    assert cells() == runs | {("a (step=2000)", "sums"): late}
    assert list(map(short, table().models)) == ["a (step=2000)", "a (step=1000)", "a (step=900)"]
    assert [(short(gap.model), gap.suite) for gap in table().missing] == [("a (step=2000)", "more")]
    change_labels([late], {"step": "900"})
    assert len(table().models) == 3  # it has no job, so it does not hide the run that has one
    assert set(cells(labels={"step": 1000}).values()) == {runs["a (step=1000)", name] for name in ("sums", "more")}


def test_versions_graders_and_parts_of_a_suite_are_columns_of_their_own(sums):
    runs = {
        "sums (graded by answer)": scored(sums),
        "sums (graded by contains)": scored(sums, grader="contains"),
        "sums (2 of 4 rows, graded by answer)": scored(sums, limit=2),
        "sums@2": scored(sums_suite("sums", 5)),
    }
    assert cells() == {("a", name): run for name, run in runs.items()}


def test_checkpoints_imported_from_files_of_their_own_are_one_column_and_one_line(tmp_path):
    def log(name, right, task="Task", **options):
        rows = [{"input": f"{task} {n}", "output": "A", "score": int(n < right)} for n in range(12)]
        (file := tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return imported(file, **options)["id"]

    runs = [log(f"step{step}-sums", right, labels={"step": step}) for step, right in ((100, 11), (200, 12), (1000, 2))]
    [(series, point, drop)] = trend("step").drops
    assert (series.suite, [each.run for each in series.points]) == ("step*-sums (imported)", runs)
    assert (drop.base, point.run, drop.p_value) == (runs[1], runs[2], 2 / 2**10)
    exported = csv.DictReader(table_exports.written(table(), "csv").splitlines())
    assert [row["labels"] for row in exported] == ["step=1000", "step=200", "step=100"]
    unnamed = [log("ours", 3, "Riddle"), log("theirs", 4, "Riddle")]
    assert cells(run=unnamed) == {
        ("unknown (file ours)", "tasks (imported)"): unnamed[0],
        ("unknown (file theirs)", "tasks (imported)"): unnamed[1],
    }


def test_the_oracle_that_validates_tasks_is_no_row_and_never_the_best(sums):
    run, oracle = scored(sums), scored(sums, 4, "b")
    Run.objects.filter(pk=oracle).update(model="agent/oracle")
    Placement.objects.all().delete()
    assert cells() == {("a", "sums"): run}
    assert table(run=[oracle]).warnings == [f"Run {oracle} checks its tasks, and no model, so it is left out."]


def test_imports_of_the_same_tasks_share_a_column_in_any_order(tmp_path):
    runs = {}
    for model, order in (("x", range(12)), ("y", reversed(range(12)))):
        (tmp_path / model).mkdir()
        rows = [{"input": f"Task {n}", "output": "A", "score": int(n < (11 if model == "x" else 2))} for n in order]
        (file := tmp_path / model / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
        runs[model, "log (imported)"] = imported(file, model=model)["id"]
    assert cells() == runs
    assert [cell.adjusted_p_value for cell in table().cells] == [None, 2 / 2**9]


def test_forks_and_runs_with_no_grading_are_left_out_and_say_so_when_named(api, stored):
    run = finished(2)
    fork = api.post(f"/api/v1/rollouts/{run.rollouts.first().pk}/fork/", {"event": 1}, "application/json").json()["run"]
    ungraded = finished([{"input": "Say 1."}])
    assert list(cells().values()) == [run.pk]
    assert table().missing == []
    assert table(run=[fork, ungraded.pk]).warnings == [
        f"Run {fork} is a fork, so it is left out.",
        f"Run {ungraded.pk} has no grading, so it is left out.",
    ]


def test_ties_come_from_paired_tests_that_allow_for_their_number():
    suite = sums_suite("sums", 40)
    best, close, _ = (scored(suite, right, model) for right, model in ((30, "a"), (24, "b"), (20, "c")))
    flattered = scored(suite, [1] * 10 + [None] * 30, "d")
    assert [(cell.best, cell.tied) for cell in table(run=[best, close]).cells] == [(True, False), (False, False)]
    marks = [(cell.best, cell.tied, cell.adjusted_p_value) for cell in table().cells]
    # Six scenarios flip for b and ten for c, and four runs make six pairs.
    assert marks == [(True, False, None), (False, True, 5 * 2 / 2**6), (False, False, 6 * 2 / 2**10), (False, True, 1)]
    assert table().cells[3].run == flattered


def test_clusters_and_samples_are_tested_as_compare_tests_them():
    suite = sums_suite("sums", 30, cluster=lambda n: f"c{n // 3}")
    base = scored(suite, [n % 7 > 0 for n in range(60)], "a", samples=2)
    candidate = scored(suite, [None if n == 5 else n % 4 == 1 for n in range(90)], "b", samples=3)
    comparison, cell = dispatch(CompareRuns(base=base, candidate=candidate), Caller()), table().cells[1]
    assert comparison.clustered_p_value != comparison.p_value
    assert (cell.difference, cell.adjusted_p_value) == pytest.approx(
        (comparison.difference, comparison.clustered_p_value)
    )


def test_what_is_kept_is_never_out_of_date(stored):
    first, second = finished(8), finished(8, model="judge")
    assert [cell.difference for cell in table().cells] == [0, None]
    Score.objects.filter(grading=first.grading).update(value=0)
    results_changed(first)
    assert [(cell.score.mean, cell.difference, cell.tied) for cell in table().cells] == [
        (0, -0.75, False),
        (0.75, None, False),
    ]
    regrade(second, grader="exact")
    assert table().suites == ["suite (graded by answer)", "suite (graded by exact)"]
    before = table()
    Placement.objects.all().delete()  # as after an upgrade or a restore
    Standing.objects.all().delete()
    assert table() == before


def test_a_view_makes_as_many_queries_with_more_runs_and_repeats_no_test(pages, sums, more, monkeypatch):
    def queries():
        Run.objects.update(revised_at=0, created_at="2020-01-01T00:00Z")
        standings.keep_up(standings.due(), lambda: False)  # as a worker does
        assert standings.due() == []
        with CaptureQueriesContext(connection) as first:
            assert pages.get("/overview/").status_code == 200
        with monkeypatch.context() as patch, CaptureQueriesContext(connection) as again:
            patch.delattr(standings, "change_of")
            assert pages.get("/overview/").status_code == 200
        return len(first), len(again)

    counts = []
    for steps in (range(3), range(3, 8)):
        for step, suite in ((step, suite) for step in steps for suite in (sums, more)):
            scored(suite, [step / 10, 0, 0, 1], labels={"step": step})
        counts.append(queries())
    assert counts[1][0] <= counts[0][0] < 25
    assert counts[1][1] == counts[0][1] < counts[0][0]


def test_a_limit_keeps_the_models_that_ran_last(sums, more):
    for model, suite in ((model, suite) for model in "abc" for suite in (sums, more)):
        scored(suite, 1, model)
    found = table(limit=4)
    assert (list(map(short, found.models)), found.suites, found.hidden_models) == (["b", "c"], ["more", "sums"], 1)


HOSTILE = r"=1+1 | `x` <b> $a_b$ 5% \input{x} & [1] ~^# ü 中"


@pytest.fixture
def hostile():
    suite = sums_suite(HOSTILE, 4)
    scored(suite, 3, "a", {"note": HOSTILE})
    scored(suite, 2, "b")
    scored(sums_suite("more", 4), [1, 0, 0, None], "b")


def test_exports_keep_users_text_as_text(api, pages, hostile):
    def export(format):
        sent = b"".join(api.get("/api/v1/table/", {"format": format}).streaming_content)
        assert b"".join(pages.get("/overview/export/", {"format": format}).streaming_content) == sent
        return sent.decode()

    rows = list(csv.DictReader(export("csv").removeprefix("\ufeff").splitlines()))
    assert [(row["suite"], row["score"][:4], row["best"], row["status"]) for row in rows] == [
        (f"'{HOSTILE}", "0.75", "yes", "completed"),
        (f"'{HOSTILE}", "0.5", "", "completed"),
        ("more", "0.33", "yes", "completed"),
        ("more", "", "", "missing"),
    ]
    markdown = export("markdown").splitlines()
    assert markdown[0] == r"| Model | `=1+1 \| 'x' <b> $a_b$ 5% \input{x} & [1] ~^# ü 中` | `more` |"
    assert markdown[3] == "| `openai-compatible/b` | _50.0% (15.0% to 85.0%)_ | 33.3% (6.1% to 79.2%), 1 error |"
    assert r"\$a\_b\$ 5\% \textbackslash{}input\{x\} \& {[}1{]}" in export("latex")
    assert r"\textbf{75.0\% (30.1\% to 95.4\%)} & -- \\" in export("latex")
    assert "<b>" not in pages.get("/overview/").text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_with_no_package(hostile, tmp_path):
    body = table_exports.written(table(), "latex")
    (tmp_path / "t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8")
    ended = subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout
