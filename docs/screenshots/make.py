"""Writes the README's screenshots again, from real runs of local models.

    python -m docs.screenshots.make [FOLDER]

The runs are kept in FOLDER, if one is given, and are not made again while it has them. They need the local and dev
extras, bubblewrap, 7 GB of weights and about ten minutes on two cores. The pictures need Chromium.
"""

import json
import shutil
import sys
from pathlib import Path
from string import ascii_uppercase

from playwright.sync_api import sync_playwright

from benchmarks.processes import EVALHUB, environment_for, evalhub, scratch_folder, serving

HERE = Path(__file__).parent.absolute()
MODELS = [f"local/HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M")]
PROMPTS = ["Answer in one short sentence.", "You are a careful teacher."]
SUITES = {
    "addition": [{"input": f"What is {n * 7 + 3} + {n * 4 + 9}?", "target": n * 11 + 12} for n in range(24)],
    "alphabet": [
        {"input": f"Which letter comes right after {letter} in the alphabet?", "target": ascii_uppercase[n + 1]}
        for n, letter in enumerate(ascii_uppercase[:24])
    ],
}


def make_runs(folder: Path) -> None:
    environment, agent = environment_for(folder), "local/HuggingFaceTB/SmolLM3-3B"
    limits = ("--reasoning-effort", "none", "--max-steps", 6, "--max-tokens", 300)
    task = evalhub(environment, "run", HERE / "median", "--model", agent, "--sandbox", "bubblewrap", *limits)
    evalhub(environment, "archive", task["id"])
    for name, rows in SUITES.items():
        (folder / f"{name}.json").write_text(json.dumps(rows))
    axes = [word for model in MODELS for word in ("--model", model)]
    axes += [word for prompt in PROMPTS for word in ("--system", prompt)]
    evalhub(environment, "sweep", "starter", *(folder / f"{name}.json" for name in SUITES), *axes, "--max-tokens", 64)


def take_pictures(folder: Path) -> None:
    environment = environment_for(folder)
    runs = evalhub(environment, "list", "--suite", "starter")["runs"]
    chosen = "&".join(f"run={run['id']}" for run in reversed(runs))
    with sync_playwright() as playwright, serving([*EVALHUB, "serve", "--no-demo"], environment, folder) as url:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        page = browser.new_page()
        page.goto(evalhub(environment, "user", "link")["sign_in"])
        for picture, path, height, drawn in (
            ("overview", "/overview/", 356, "table"),
            ("rollout", "/rollouts/1/?event=7", 800, "#timeline[data-drawn]"),
            ("outputs", f"/outputs/?{chosen}&only=scores-differ", 700, "table"),
        ):
            page.set_viewport_size({"width": 1280, "height": height})
            page.goto(url + path)
            page.wait_for_selector(drawn)
            page.screenshot(path=HERE / f"{picture}.png")


def main() -> None:
    with scratch_folder() as scratch:
        folder = Path(sys.argv[1]).absolute() if sys.argv[1:] else scratch
        if not evalhub(environment_for(folder), "list")["runs"]:
            make_runs(folder)
        take_pictures(folder)


if __name__ == "__main__":
    main()
