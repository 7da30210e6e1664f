"""Overview in a browser, and sweeping, printing and filling the table from the command line and Python."""

import subprocess
import sys

from playwright.sync_api import expect

import evalhub
from tests.support.browser import serious_violations
from tests.support.needs import ROOT
from tests.support.scripted import sums


def test_from_overview_to_a_drop_to_the_rows_that_flipped_to_one_diff(hub, page):
    fill = "import evalhub.wsgi, benchmarks.checkpoints; benchmarks.checkpoints.team(80)"
    subprocess.run([sys.executable, "-c", fill], cwd=ROOT, env=hub.environment, check=True)
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(hub.serve("--no-demo")[1])
    expect(page.locator("h1")).to_have_text("Overview")
    expect(page.locator(".standings td a")).to_have_count(200)
    expect(page.locator(".multiples circle")).to_have_count(200)
    expect(page.locator(".marker:not(.gradual)")).to_have_count(1)

    page.get_by_role("link", name="geometry, step 13000: down").click()
    expect(page.locator("main")).to_contain_text("12000")
    flipped = page.locator("#flipped tbody tr").first
    expect(flipped).to_be_in_viewport()
    expect(flipped).to_contain_text("Worse")
    flipped.get_by_role("link", name="Diff").click()
    expect(page.locator(".divide").first).to_have_text("First difference")

    page.goto(f"{hub.url}/overview/")
    page.get_by_role("combobox", name="Score against").select_option("date")
    expect(page.locator(".multiples svg").first).to_have_attribute("aria-label", "counting: score against date")
    page.get_by_label("Filter by label").select_option("step=13000")
    expect(page.locator(".standings td a")).to_have_count(10)
    page.goto(f"{hub.url}/overview/?" + "&".join(f"run={run}" for run in (103, 113, 123, 124)))
    expect(page.locator(".marker")).to_have_count(1)
    assert serious_violations(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_sweep_prints_the_table_and_fill_shows_the_cost_before_it_starts(hub, model):
    access = ("--base-url", model.url, "--label", "step=1")
    files = hub.suite(4, "one.jsonl"), hub.suite(2, "two.jsonl")
    printed, _ = hub.text("sweep", *files, "--model", "openai-compatible/a", "--model", "openai-compatible/b", *access)
    assert [line.split()[:2] for line in printed.splitlines() if "75.0%" in line] == [
        [f"openai-compatible/{name}", "75.0%"] for name in "ab"
    ]
    hub.json("run", files[0], "--model", "openai-compatible/c", "--price", "1000,,0", *access)
    _, said = hub.text("fill", "--yes")
    assert "1 run of 2 rollouts in all: about $0.0080." in said
    hub.text("table", "--output", "table.tex")
    assert (hub.folder / "table.tex").read_text().count(r"100.0\%") == 6


def test_python_sweeps_with_its_own_grader_and_reads_the_table(hub, model):
    def short(output):
        return len(output) < 100

    hub.serve("--no-demo")
    client, access = evalhub.Client(hub.url, hub.token), {"base_url": model.url, "progress": False}
    files = [hub.folder / hub.suite(4, "one.jsonl"), sums(2)]
    runs = client.sweep(files, models=["openai-compatible/a"], graders=["numeric", short], labels={"step": 1}, **access)
    assert [(run.suite, run.score.mean, run.scores["short"].mean) for run in runs] == [("one", 0.75, 1), ("rows", 1, 1)]
    for suite, step in (("one", 2), ("rows", 3)):
        client.run(suite, model="openai-compatible/a", grader="numeric", labels={"step": step}, **access)
    assert client.estimate_fill().runs == 2
    [filled] = client.fill(suite="rows", progress=False)
    assert (filled.labels, filled.status) == ({"step": "2"}, "completed")
    assert "75.0% (30.1% to 95.4%)" in repr(client.table(runs))
    assert client.table().export("csv").count("\n") == 7
    assert [len(series.points) for series in client.trend("step").series] == [2, 3]
