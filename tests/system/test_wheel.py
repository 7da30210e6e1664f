import re
import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path

from tests.support.hub import Hub
from tests.support.needs import ROOT
from tests.support.python_api import as_openai, examples_in, start_script


def test_the_wheel_runs_and_serves_from_an_empty_folder(tmp_path, model):
    def python(*arguments):
        subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, cwd=tmp_path, capture_output=True)

    python("build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    python("venv", "--without-pip", "venv")
    python("pip", "--python", "venv/bin/python", "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    # This lends it the dependencies. A folder added so has its own .pth files ignored, and with them the checkout.
    (packages,) = Path(tmp_path).glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    hub = Hub(tmp_path / "empty", program=tmp_path / "venv/bin/evalhub")
    try:
        summary = hub.json("run", "starter", "--model", "openai-compatible/m", "--base-url", model.url, "--limit", 9)
        assert (summary["scored"], hub.json("grade", 1, "--grader", "math")["status"]) == (9, "completed")
        browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
        browser.open(hub.serve("--no-demo")[1]).close()
        with browser.open(f"{hub.url}/runs/1/") as response:
            assets = set(re.findall(r'"(/static/[^"]+)"', response.read().decode()))
        assert {Path(asset).name for asset in assets} >= {"tokens.css", "chart.js", "plotly.min.js", "htmx-2.min.js"}
        for asset in assets:
            with urllib.request.urlopen(hub.url + asset) as response:
                assert response.read()

        hub.environment |= as_openai(model)
        output = hub.finish(start_script(hub, examples_in("README.md")[0], tmp_path / "venv/bin/python"))[0]
        assert re.search(r"By answer +75.0%.*\nBy brief +100.0%", output)
        assert f"{hub.url}/runs/2/" in output
        assert (packages / "evalhub/py.typed").exists()
    finally:
        hub.close()
